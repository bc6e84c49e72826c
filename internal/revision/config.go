package revision

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// configResult is what the fields other than images say.
type configResult struct {
	// difference is why the manifest has not been applied.
	difference string
	assumption string
	drift      []string
}

// compareConfig weighs each difference between a fingerprint and the live object.
func compareConfig(manifest *target.Manifest, live *liveObject, strict bool) configResult {
	want := decodeObject(manifest.Fingerprint)
	// Other fields may be laid out differently in another version of the kind.
	identityOnly := want["apiVersion"] != live.object.GetObjectKind().GroupVersionKind().GroupVersion().String()
	delete(want, "apiVersion")

	differences := diff(live.kind, want, live.content())
	applied := live.lastApplied()
	notApplied := map[string]mismatch{}
	if applied != nil && len(differences) > 0 {
		for _, d := range diff(live.kind, want, applied) {
			notApplied[d.field.String()] = d.how
		}
	}

	var lacking, rewritten, drift []string
	for _, d := range differences {
		identifying := identifies(live.kind, d.field)
		if d.how == omitted || identityOnly && !identifying || live.isAutoscaled(d.field) {
			continue
		}
		inRecord, recordDiffers := notApplied[d.field.String()]
		switch name := live.describe(d.field); {
		case recordDiffers && (inRecord != omitted || d.how != defaulted):
			lacking = append(lacking, name)
		case d.how == defaulted, live.isTaken(d.field):
		case !identifying:
			drift = append(drift, name)
		case applied != nil && !strict && live.isRewritten(d.field):
			rewritten = append(rewritten, name)
		default:
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 {
		return configResult{difference: "it differs from the manifest in " + text.List(lacking)}
	}

	var leftOver []string
	for _, field := range removedFields(want, applied, live) {
		if identifies(live.kind, field) && !wasInjected(want, applied, live) {
			leftOver = append(leftOver, live.describe(field))
		} else if !identityOnly {
			drift = append(drift, live.describe(field))
		}
	}
	if len(leftOver) > 0 {
		return configResult{difference: "it still has " + text.List(leftOver) + ", which the manifest has dropped"}
	}

	slices.Sort(drift)
	result := configResult{drift: slices.Compact(drift)}
	if len(rewritten) > 0 {
		result.assumption = "kubectl applied the manifest, so admission is taken to have rewritten " + text.List(rewritten)
	}
	return result
}

// removedFields gives the fields that kubectl last applied and the object still
// has, but the manifest does not. Applying the manifest would have removed them.
func removedFields(want, applied map[string]any, live *liveObject) []fieldPath {
	if applied == nil {
		return nil
	}
	before := comparedFields(live.kind, applied)
	var removed []fieldPath
	for _, d := range diff(live.kind, before, want) {
		// Tools add labels and annotations on the way to kubectl.
		if d.how == missing && !slices.Contains(d.field.keys(), "metadata") {
			removed = append(removed, d.field)
		}
	}
	if len(removed) == 0 || isOutline(want, before) {
		return nil
	}
	gone := map[string]bool{}
	for _, d := range diff(live.kind, before, live.content()) {
		gone[d.field.String()] = true
	}
	return slices.DeleteFunc(removed, func(field fieldPath) bool { return gone[field.String()] })
}

// isOutline holds for a manifest that was written only to name an object or its
// images: it has no body, or lacks a selector, which cannot be removed.
func isOutline(want, applied map[string]any) bool {
	hasSelector := func(fields map[string]any) bool {
		_, found, _ := unstructured.NestedFieldNoCopy(fields, "spec", "selector")
		return found
	}
	return !hasBody(want) || hasSelector(applied) && !hasSelector(want)
}

// wasInjected tells whether kubectl applied more containers than the manifest has,
// as after istioctl kube-inject. Such a tool adds variables and volumes too.
func wasInjected(want, applied map[string]any, live *liveObject) bool {
	return len(containersOf(podSpecOf(live.kind, applied))) > len(containersOf(podSpecOf(live.kind, want)))
}

// describe names a field: from the pod spec on if it is in one, and a variable as a whole.
func (o *liveObject) describe(field fieldPath) string {
	inPod := field.below(podSpecPath(o.kind))
	if len(inPod) < 2 || !isContainerList(inPod[0].key) && inPod[0].key != "volumes" {
		return field.String()
	}
	if len(inPod) > 4 && inPod[2].key == "env" {
		return inPod[:4].String()
	}
	return inPod.String()
}
