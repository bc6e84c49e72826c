// Package revision tells whether a live object is the one that its manifest
// describes, or still an earlier one.
//
// NewManifest reduces a manifest to its images and a fingerprint of the rest.
// Compare finds the values that the live object lacks (diff.go), and weighs each
// by its field (identity.go) and by who wrote it (live.go).
package revision

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// Result is the outcome of Compare.
type Result struct {
	// ImagesDiffer, ConfigDiffers and MarksDiffer each tell that the manifest has not been applied.
	// The marks are the labels and annotations of --match.
	ImagesDiffer, ConfigDiffers, MarksDiffer bool
	// Message names the first difference.
	Message string
	// Assumption is what admission must have done for the object to match.
	Assumption string
	// Drift names the fields that differ but decide nothing, in order.
	Drift []string
}

// Compare checks a live object against its manifest, which may be nil. The
// object needs its apiVersion and kind. With strict, nothing is assumed.
func Compare(want *target.Manifest, object runtime.Object, strict bool) Result {
	if want == nil {
		return Result{}
	}
	live := newLiveObject(object)
	var images, assumption string
	if len(want.Images) > 0 {
		images, assumption = compareImages(want.Images, live, strict)
	}
	var config configResult
	if want.Fingerprint != "" && images == "" {
		config = compareConfig(tree(want.Fingerprint), live, strict)
	}
	marks := cmp.Or(
		compareMarks("label", want.Labels, live.meta.GetLabels),
		compareMarks("annotation", want.Annotations, live.meta.GetAnnotations))
	return Result{
		ImagesDiffer:  images != "",
		ConfigDiffers: config.difference != "",
		MarksDiffer:   marks != "",
		Message:       cmp.Or(images, config.difference, marks),
		Assumption:    text.Clauses(assumption, config.assumption),
		Drift:         config.drift,
	}
}

func compareMarks(what string, want map[string]string, live func() map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		got, found := live()[key]
		if !found {
			return fmt.Sprintf("%s %s is not set, but the manifest says %.100q", what, key, want[key])
		}
		if got != want[key] {
			return fmt.Sprintf("%s %s is %.100q, but the manifest says %.100q", what, key, got, want[key])
		}
	}
	return ""
}

// RuleOlderGeneration is the Rule of a Stale verdict when the whole object, and not only its status, is older than its
// manifest. No goal is met by it.
const RuleOlderGeneration = "manifest generation"
