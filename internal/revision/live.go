package revision

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/jsonview"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/internal/writes"
)

const clientSideApply = "kubectl-client-side-apply"

// liveObject is an object from the cluster, with what it tells of how it was written.
type liveObject struct {
	object runtime.Object
	meta   metav1.Object
	kind   schema.GroupKind
	// appliedByHelm tells that Helm's record has the manifest as applied.
	appliedByHelm bool
	// managers is decoded on first use, so an object that equals its manifest never pays for it.
	managers []manager
}

// manager is an entry of managedFields.
type manager struct {
	writes.Write
	fields map[string]any
	// ofCustomKind tells that a list is owned as a whole, unless the schema gives its items keys.
	ofCustomKind bool
}

func newLiveObject(object runtime.Object) *liveObject {
	meta, ok := object.(metav1.Object)
	if !ok {
		meta = &metav1.ObjectMeta{}
	}
	return &liveObject{object: object, meta: meta, kind: object.GetObjectKind().GroupVersionKind().GroupKind()}
}

// lastApplied gives the manifest that kubectl recorded. It is nil if there is
// none, or if a tool that leaves the record as it is has deployed the object since.
func (o *liveObject) lastApplied() map[string]any {
	record := o.meta.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	if record == "" || o.appliedByHelm || o.isRecordOutdated() {
		return nil
	}
	return decodeObject(record)
}

// decodeObject gives nil for text that is not a JSON object.
func decodeObject(text string) map[string]any {
	var fields map[string]any
	if json.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// isRecordOutdated tells whether a tool that does not update kubectl's record has deployed the object since the record
// was written.
func (o *liveObject) isRecordOutdated() bool {
	return slices.ContainsFunc(writes.Of(o.meta), func(write writes.Write) bool {
		isCovered := func(recorder manager) bool {
			isSame := recorder.Manager == write.Manager && recorder.IsApply == write.IsApply
			return isSame || !write.Time.IsZero() && write.Time.Before(&recorder.Time)
		}
		return keepsNoRecord(write) &&
			!slices.ContainsFunc(o.ownersOfAnnotation(corev1.LastAppliedConfigAnnotation), isCovered)
	})
}

// keepsNoRecord holds for a write that may be a deploy, but not by kubectl. For
// kubectl's own server-side apply, the server keeps the record up to date.
func keepsNoRecord(write writes.Write) bool {
	mayDeploy := write.IsApply || isDeployTool(write.Manager)
	return mayDeploy && write.Subresource == "" && !strings.HasPrefix(write.Manager, "kubectl")
}

func isDeployTool(name string) bool {
	switch strings.TrimSuffix(name, ".exe") {
	case clientSideApply, "kubectl", "kubectl-create", "kubectl-replace", "before-first-apply",
		"helm", "helm-controller", "kustomize-controller", "argocd-controller", "argocd-application-controller",
		"kapp", "fleetagent", "Terraform", "HashiCorp":
		return true
	}
	return strings.HasPrefix(name, "pulumi") || strings.HasPrefix(name, "terraform-provider")
}

// isUndo holds for kubectl rollout undo, which names no manager of its own.
func isUndo(m manager) bool { return m.Manager == "kubectl" && !m.IsApply }

func isKubectl(m manager) bool { return strings.HasPrefix(m.Manager, "kubectl") }

func (o *liveObject) allManagers() []manager {
	if o.managers == nil {
		for _, write := range writes.Of(o.meta) {
			if write.Subresource != "status" {
				o.managers = append(o.managers, manager{write, write.Fields(), !kinds.IsBuiltInGroup(o.kind.Group)})
			}
		}
	}
	return o.managers
}

func (o *liveObject) ownersOf(field fieldPath) []manager {
	var owners []manager
	for _, m := range o.allManagers() {
		if m.owns(field) {
			owners = append(owners, m)
		}
	}
	return owners
}

func (o *liveObject) ownersOfAnnotation(key string) []manager {
	return o.ownersOf(pathOf("metadata", "annotations", key))
}

// isAtomic tells whether an identifying field is owned as a whole. managedFields cannot show that: an atomic field
// and a map whose manager has lost all of its keys are both written as {}.
func isAtomic(key string) bool {
	return key == "envFrom" || key == "sources" || strings.HasSuffix(key, "Ref")
}

// owns tells whether the manager owns a field. It can follow a list only by the names of its items, or as a whole.
func (m manager) owns(field fieldPath) bool {
	fields := m.fields
	for _, s := range field {
		key := "f:" + s.key
		if s.key == "" && m.ofCustomKind && len(fields) == 0 {
			return true
		}
		if s.key == "" {
			key = `k:{"name":` + strconv.Quote(s.name) + `}`
		}
		inner, found := fields[key].(map[string]any)
		if !found || isAtomic(s.key) {
			return found
		}
		fields = inner
	}
	return true
}

// applier names the tool that has recorded what it applied, or gives "" if none has.
func (o *liveObject) applier() string {
	switch {
	case o.appliedByHelm:
		return "Helm"
	case o.lastApplied() != nil:
		return "kubectl"
	default:
		return ""
	}
}

// laterWriters gives the owners of a field other than the applier. A program that has Helm or kubectl built in writes
// under its own name, and is known by the annotation that it owns.
func (o *liveObject) laterWriters(field fieldPath) []manager {
	annotation := corev1.LastAppliedConfigAnnotation
	if o.appliedByHelm {
		annotation = "meta.helm.sh/release-name"
	}
	annotators := o.ownersOfAnnotation(annotation)
	return slices.DeleteFunc(o.ownersOf(field), func(owner manager) bool {
		annotated := slices.ContainsFunc(annotators, func(m manager) bool { return m.Manager == owner.Manager })
		if o.appliedByHelm {
			return strings.HasPrefix(owner.Manager, "helm") || annotated && !isKubectl(owner)
		}
		return (annotated || owner.Manager == clientSideApply || owner.Manager == "kubectl") && !isUndo(owner)
	})
}

// isRewritten tells whether admission changed a field that differs from what was applied. That is so if the applier
// still owns the field, since any later write would have taken it over.
func (o *liveObject) isRewritten(field fieldPath) bool {
	return len(o.ownersOf(field)) > 0 && len(o.laterWriters(field)) == 0
}

// isSucceededHook tells whether the object is a Helm hook that has succeeded. Helm waits only for a Job or a Pod, so a
// hook of any other kind has succeeded once it exists.
func (o *liveObject) isSucceededHook() bool {
	if _, isHook := o.meta.GetAnnotations()[marker.HelmHook]; !isHook {
		return false
	}
	status := jsonview.Of(o.object).Get("status")
	switch o.kind.String() {
	case "Pod":
		return status.Get("phase").Text() == string(corev1.PodSucceeded)
	case "Job.batch":
		return slices.ContainsFunc(status.Get("conditions").Items(), func(condition jsonview.Value) bool {
			return condition.Get("type").Text() == "Complete" && condition.Get("status").Text() == "True"
		})
	default:
		return true
	}
}

// isAutoscaled holds for spec.replicas if a controller has set it through /scale.
func (o *liveObject) isAutoscaled(field fieldPath) bool {
	return field.String() == "spec.replicas" && slices.ContainsFunc(o.ownersOf(field), func(m manager) bool {
		return m.Subresource == "scale" && !isKubectl(m)
	})
}

// isTaken tells whether a ConfigMap's key belongs to another program than the one that deploys the ConfigMap. A change
// with kubectl does not take a key over.
func (o *liveObject) isTaken(field fieldPath) bool {
	if o.kind != configMapKind || !isDataField(field[0].key) {
		return false
	}
	// If no known deploy tool has written the ConfigMap, the manager that created its data is taken to deploy it.
	hasTool := slices.ContainsFunc(o.allManagers(), func(m manager) bool { return isDeployTool(m.Manager) })
	deploys := func(m manager) bool {
		data, found := m.fields["f:"+field[0].key].(map[string]any)
		isCreator := data["."] != nil || found && len(data) == 0
		return isDeployTool(m.Manager) || isCreator && !hasTool
	}
	owners := o.ownersOf(field)
	if len(owners) == 0 || slices.ContainsFunc(owners, deploys) || slices.ContainsFunc(owners, isKubectl) {
		return false
	}
	// A server-side apply under an unknown name is taken to be the deploy, unless another manager may have deployed.
	applies := func(m manager) bool { return m.IsApply }
	return !slices.ContainsFunc(owners, applies) || slices.ContainsFunc(o.allManagers(), func(m manager) bool {
		return !m.owns(field) && (deploys(m) || applies(m) && m.owns(field[:1]))
	})
}
