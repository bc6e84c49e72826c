package revision

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/target"
)

// compareConfig weighs each difference between a manifest's fingerprint and the live object.
func compareConfig(manifest *target.Manifest, live *liveObject, strict bool) Result {
	want := tree(manifest.Fingerprint)
	// If the manifest is of another API version, only the identifying fields are compared. The other fields may be laid
	// out differently.
	version := live.object.GetObjectKind().GroupVersionKind().GroupVersion()
	identityOnly := want.get("apiVersion").text() != version.String()

	differences := diff(live.kind, want, live.object)
	applied := live.lastApplied()
	isRecorded := applied != nil || live.appliedByHelm
	notApplied := map[string]mismatch{}
	if applied != nil && len(differences) > 0 {
		for _, d := range diff(live.kind, want, applied) {
			notApplied[d.field.String()] = d.how
		}
	}

	var lacking, rewritten, drift []string
	var rerendered string
	for _, d := range differences {
		identifying := identifies(live.kind, d.field)
		if d.how == omitted || identityOnly && !identifying || live.isAutoscaled(d.field) ||
			isIgnored(live.kind, d.field, manifest.IgnoreFields) {
			continue
		}
		inRecord, recordDiffers := notApplied[d.field.String()]
		// Some values differ each time that a chart is rendered: the checksum of a random password in the pod template,
		// and a new authority in a caBundle. With no record of what was applied, a caBundle that differs is only drift,
		// since an injector may have written it.
		mayBeRerendered := d.how == changed && (isPodAnnotation(live.kind, d.field) && (recordDiffers || !isRecorded) ||
			d.field[len(d.field)-1].key == "caBundle" && recordDiffers)
		switch name := live.describe(d.field); {
		case mayBeRerendered && !strict:
			drift, rerendered = append(drift, name), "it is taken to be of another rendering of the same chart"
		case mayBeRerendered, recordDiffers && (inRecord != omitted || d.how != defaulted):
			lacking = append(lacking, name)
		case d.how == defaulted, live.isTaken(d.field):
		case !identifying:
			drift = append(drift, name)
		// A patch merges variables by name, so it often leaves the wrong value of one that is repeated.
		case isRecorded && !strict && !d.repeated && live.isRewritten(d.field):
			rewritten = append(rewritten, name)
		default:
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 {
		return configDiffers("it differs from the manifest in %s", lacking)
	}

	var leftOver []string
	recorded := fingerprint(live.kind, applied, identityOnly)
	for _, field := range removedFields(want, recorded, live) {
		switch {
		case isIgnored(live.kind, field, manifest.IgnoreFields):
		case identifies(live.kind, field) && !wasInjected(live.kind, want, recorded):
			leftOver = append(leftOver, live.describe(field))
		case !identityOnly:
			drift = append(drift, live.describe(field))
		}
	}
	if len(leftOver) > 0 {
		return configDiffers("it still has %s, which the manifest has dropped", leftOver)
	}

	slices.Sort(drift)
	result := Result{Assumption: rerendered, Drift: slices.Compact(drift)}
	if len(rewritten) > 0 {
		excuse := live.applier() + " applied the manifest, so admission is taken to have rewritten "
		result.Assumption = text.Clauses(excuse+text.List(rewritten), rerendered)
	}
	return result
}

func configDiffers(format string, fields []string) Result {
	return Result{ConfigDiffers: true, Message: fmt.Sprintf(format, text.List(fields)), Field: slices.Min(fields)}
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
	for _, d := range diff(live.kind, recorded, live.object) {
		gone[d.field.String()] = true
	}
	return slices.DeleteFunc(removed, func(field fieldPath) bool { return gone[field.String()] })
}

// isOutline tells whether a manifest was written only to name an object or its images. Such a manifest has no body, or
// lacks the recorded selector, which no real apply could remove.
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

// describe names a field for a message. A field of a container or a volume is named from the pod spec on, and the path
// to a variable ends at the variable's name.
func (o *liveObject) describe(field fieldPath) string {
	inPod := field.below(podSpecPath(o.kind))
	if !isNamedFromPodSpec(inPod) {
		return field.String()
	}
	if len(inPod) > 4 && inPod[2].key == "env" {
		return inPod[:4].String()
	}
	return inPod.String()
}
