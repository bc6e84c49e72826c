// Package revision tells whether a live object is the one that its manifest
// describes, or still an earlier one.
package revision

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/pkg/target"
)

// Result is the outcome of Compare.
type Result struct {
	ImagesMatch bool
	// MarksMatch is about the manifest's labels and annotations.
	MarksMatch bool
	// Message shows the first difference, with both sides.
	Message string
	// Warning is set when the images match only on the assumption that a
	// webhook moved one to another registry or path.
	Warning string
}

// Compare checks that live carries the images, labels and annotations of want,
// which may be nil. It may carry more, as admission webhooks add to it.
func Compare(want *target.Manifest, live runtime.Object, strict bool) Result {
	if want == nil {
		return Result{ImagesMatch: true, MarksMatch: true}
	}
	var images, marks, warning string
	if len(want.Images) > 0 {
		images, warning = compareImages(want.Images, Images(live), strict)
	}
	if len(want.Labels)+len(want.Annotations) > 0 {
		meta, ok := live.(metav1.Object)
		if !ok {
			meta = &metav1.ObjectMeta{}
		}
		marks = cmp.Or(compareMarks("label", want.Labels, meta.GetLabels()), compareMarks("annotation", want.Annotations, meta.GetAnnotations()))
	}
	return Result{ImagesMatch: images == "", MarksMatch: marks == "", Message: cmp.Or(images, marks), Warning: warning}
}

func compareImages(wanted, live []target.Image, strict bool) (difference, warning string) {
	for _, want := range wanted {
		got, likeness := closest(want, live)
		if likeness == same {
			continue
		}
		container := "a container"
		if want.Container != "" {
			container = "container " + want.Container
		}
		if got == "" {
			return fmt.Sprintf("%s with image %s is in the manifest, but not yet in the cluster", container, want.Reference), ""
		}
		both := fmt.Sprintf("%s has image %s, but the manifest says %s", container, got, want.Reference)
		switch {
		case likeness == moved && !strict:
			warning = cmp.Or(warning, both+"; taken to be a mirror of it")
		case likeness == untagged:
			return both + "; if a webhook replaces tags with digests, use --check-images=false", ""
		default:
			return both, ""
		}
	}
	return "", warning
}

// closest gives the image of the same container, or of any if it has no name.
func closest(want target.Image, live []target.Image) (string, likeness) {
	found, best := "", different
	for _, got := range live {
		if want.Container != "" && got.Container != want.Container {
			continue
		}
		if l := compareReferences(want.Reference, got.Reference); found == "" || l > best {
			found, best = got.Reference, l
		}
	}
	return found, best
}

func compareMarks(what string, want, live map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		got, found := live[key]
		if !found {
			return fmt.Sprintf("%s %s is not set, but the manifest says %.100q", what, key, want[key])
		}
		if got != want[key] {
			return fmt.Sprintf("%s %s is %.100q, but the manifest says %.100q", what, key, got, want[key])
		}
	}
	return ""
}
