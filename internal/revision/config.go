package revision

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/text"
)

// configResult is what the fields other than images say.
type configResult struct {
	// difference is why the manifest has not been applied.
	difference string
	assumption string
	drift      []string
}

// compareConfig weighs each difference between a fingerprint and the live object.
func compareConfig(want tree, live *liveObject, strict bool) configResult {
	// Other fields may be laid out differently in another version of the kind.
	version := live.object.GetObjectKind().GroupVersionKind().GroupVersion()
	identityOnly := want.get("apiVersion").text() != version.String()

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
	recorded := fingerprint(live.kind, applied, identityOnly)
	for _, field := range removedFields(want, recorded, live) {
		if identifies(live.kind, field) && !wasInjected(live.kind, want, recorded) {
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
		result.assumption = "kubectl applied the manifest, so admission is taken to have rewritten " +
			text.List(rewritten)
	}
	return result
}

// removedFields gives the fields that kubectl last applied and the object still
// has, but the manifest does not. Applying the manifest would have removed them.
func removedFields(want, recorded tree, live *liveObject) []fieldPath {
	if recorded == "" || recorded == want || isOutline(want, recorded) {
		return nil
	}
	var removed []fieldPath
	for _, d := range diff(live.kind, recorded, want.content()) {
		// Tools add labels and annotations on the way to kubectl.
		if d.how == missing && !slices.Contains(d.field.keys(), "metadata") {
			removed = append(removed, d.field)
		}
	}
	if len(removed) == 0 {
		return nil
	}
	gone := map[string]bool{}
	for _, d := range diff(live.kind, recorded, live.content()) {
		gone[d.field.String()] = true
	}
	return slices.DeleteFunc(removed, func(field fieldPath) bool { return gone[field.String()] })
}

// isOutline holds for a manifest that was written only to name an object or its
// images: it has no body, or lacks a selector, which cannot be removed.
func isOutline(want, recorded tree) bool {
	return !hasBody(want) || recorded.get("spec", "selector") != "" && want.get("spec", "selector") == ""
}

// wasInjected tells whether kubectl applied more containers than the manifest has,
// as after istioctl kube-inject. Such a tool adds variables and volumes too.
func wasInjected(kind schema.GroupKind, want, recorded tree) bool {
	count := func(fingerprint tree) int {
		spec := fingerprint.get(podSpecPath(kind)...)
		return len(spec.get("containers").items()) + len(spec.get("initContainers").items())
	}
	return count(recorded) > count(want)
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
