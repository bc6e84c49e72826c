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
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/jsonview"
	"github.com/kwait/kwait/internal/marker"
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
	// Field is the path of that difference, in the form that --ignore-field takes. It is empty if ignoring the field is
	// unlikely to be what the user wants.
	Field string
	// Assumption is what admission, or a chart, must have done for the object to match.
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
	live.appliedByHelm = want.AppliedByHelm
	var result Result
	if !want.HelmHook || !live.isSucceededHook() {
		result = compareImages(want.Images, live, strict)
		if want.Fingerprint != "" && !result.ImagesDiffer {
			ofImages := result.Assumption
			result = compareConfig(want, live, strict)
			result.Assumption = text.Clauses(ofImages, result.Assumption)
		}
	}
	marks := cmp.Or(
		compareMarks("label", want.Labels, live, "metadata", "labels"),
		compareMarks("annotation", want.Annotations, live, "metadata", "annotations"))
	// An object that was read as metadata alone does not show its pod template.
	_, isPartial := object.(*metav1.PartialObjectMetadata)
	if marks == "" && len(want.PodAnnotations) > 0 && !isPartial {
		path := podAnnotationsPath(live.kind)
		marks = compareMarks("the pod template's annotation", want.PodAnnotations, live, path...)
	}
	result.MarksDiffer, result.Message = marks != "", cmp.Or(result.Message, marks)
	return result
}

// Hint tells the user how to ignore the difference, or gives "".
func (r Result) Hint() string {
	if r.Field == "" {
		return ""
	}
	quoted := "'" + strings.ReplaceAll(r.Field, "'", `'\''`) + "'"
	return "if it is meant to differ in this, use --ignore-field " + quoted +
		", or the annotation " + marker.IgnoreFields
}

func compareMarks(what string, want map[string]string, live *liveObject, path ...string) string {
	if len(want) == 0 {
		return ""
	}
	entries := jsonview.Of(live.object).Get(path...)
	for _, key := range slices.Sorted(maps.Keys(want)) {
		switch got := entries.Get(key); {
		case got.IsAbsent():
			return fmt.Sprintf("%s %s is not set, but the manifest says %.100q", what, key, want[key])
		case got.Text() != want[key]:
			return fmt.Sprintf("%s %s is %.100q, but the manifest says %.100q", what, key, got.Text(), want[key])
		}
	}
	return ""
}

// RuleOlderGeneration is the Rule of a Stale verdict when the whole object, and not only its status, is older than its
// manifest. No goal is met by it.
const RuleOlderGeneration = "manifest generation"
