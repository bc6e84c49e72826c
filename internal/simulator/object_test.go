package simulator

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// apiVersions has every kind that a story writes.
var apiVersions = map[string]string{
	"Pod": "v1", "Secret": "v1", "ConfigMap": "v1", "Service": "v1", "Event": "v1", "Node": "v1",
	deployment: "apps/v1", statefulSet: "apps/v1", daemonSet: "apps/v1", "ReplicaSet": "apps/v1", "ControllerRevision": "apps/v1",
	job: "batch/v1", webhook: "admissionregistration.k8s.io/v1", "EndpointSlice": "discovery.k8s.io/v1",
	database: "example.com/v1", gateway: "example.com/v1", shard: "example.com/v1", cache: "example.org/v1",
	kustomization: "kustomize.toolkit.fluxcd.io/v1", helmRelease: "helm.toolkit.fluxcd.io/v2",
	"GitRepository": "source.toolkit.fluxcd.io/v1", "HelmChart": "source.toolkit.fluxcd.io/v1",
	application: "argoproj.io/v1alpha1", applicationSet: "argoproj.io/v1alpha1",
}

func kindOf(kind string) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(apiVersions[kind], kind)
}

// fields is a part of an unstructured object. Writes share their parts, so a part is replaced and never changed.
type fields = map[string]any

// applier is who writes an object's spec, and the marks that it leaves.
type applier struct {
	manager             string
	labels, annotations map[string]string
	owner               *object
}

var kubectl = applier{manager: "kubectl"}

// object is the metadata of an object, which it keeps as the API server does.
type object struct {
	c    *cluster
	kind string
	metav1.ObjectMeta
}

func (c *cluster) newObject(kind, namespace, name string) object {
	return object{c, kind, metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// timestamp is the present, in the whole seconds of the API.
func (c *cluster) timestamp() metav1.Time {
	return metav1.NewTime(c.deployed.Add(c.now).Truncate(second))
}

func (c *cluster) timestampText() string { return c.timestamp().Format(time.RFC3339) }

func (o *object) exists() bool { return o.UID != "" }

// changeSpec creates the object if need be, and gives it a new generation.
func (o *object) changeSpec(by applier) {
	if !o.exists() {
		o.c.serial++
		o.UID, o.CreationTimestamp = types.UID("uid-"+strconv.Itoa(o.c.serial)), o.c.timestamp()
	}
	o.Generation++
	o.Labels, o.Annotations = merged(o.Labels, by.labels), merged(o.Annotations, by.annotations)
	if owner := by.owner; owner != nil {
		o.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, kindOf(owner.kind))}
	}
	o.manage(by.manager, "", "f:spec")
}

func merged[V any](base, more map[string]V) map[string]V {
	if len(more) == 0 {
		return base
	}
	all := make(map[string]V, len(base)+len(more))
	maps.Copy(all, base)
	maps.Copy(all, more)
	return all
}

func (o *object) changeStatus(manager string) { o.manage(manager, "status", "f:status") }

func (o *object) manage(manager, subresource, field string) {
	entries := slices.DeleteFunc(slices.Clone(o.ManagedFields), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == manager && entry.Subresource == subresource
	})
	entries = append(entries, metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, Subresource: subresource, Time: new(o.c.timestamp()),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"` + field + `":{}}`),
	})
	o.ManagedFields = entries
}

// write records a typed object, which must have this metadata and must not be changed afterwards.
func (o *object) write(whole client.Object) { o.record(watch.Modified, whole) }

func (o *object) record(verb watch.EventType, whole client.Object) {
	whole.GetObjectKind().SetGroupVersionKind(kindOf(o.kind))
	o.c.writes = append(o.c.writes, write{o.c.now, verb, whole})
}

// remove records the deletion, and forgets all but the name.
func (o *object) remove(whole client.Object) {
	o.record(watch.Deleted, whole)
	*o = o.c.newObject(o.kind, o.Namespace, o.Name)
}

// writeCustom records a custom resource with that content.
func (o *object) writeCustom(content fields) {
	metadata := fields{
		"namespace": o.Namespace, "name": o.Name, "uid": string(o.UID), "generation": o.Generation,
		"creationTimestamp": o.CreationTimestamp.Format(time.RFC3339),
	}
	var managed []any
	for _, entry := range o.ManagedFields {
		var field string
		_, _ = fmt.Sscanf(entry.FieldsV1.GetRawString(), "{%q", &field)
		managed = append(managed, fields{
			"manager": entry.Manager, "operation": string(entry.Operation), "subresource": entry.Subresource,
			"time": entry.Time.Format(time.RFC3339), "fieldsType": entry.FieldsType, "fieldsV1": fields{field: fields{}},
		})
	}
	metadata["managedFields"] = managed
	whole := &unstructured.Unstructured{Object: merged(content, fields{"metadata": metadata})}
	whole.SetLabels(o.Labels)
	whole.SetAnnotations(o.Annotations)
	whole.SetOwnerReferences(o.OwnerReferences)
	o.write(whole)
}

// custom is a custom resource with a status subresource.
type custom struct {
	object
	manager      string
	spec, status fields
	conditions   []fields
}

func (c *cluster) newCustom(n *node, manager string) custom {
	return custom{object: c.newObject(n.kind, n.namespace, n.name), manager: manager}
}

func (r *custom) writeSpec(spec fields, by applier) {
	r.changeSpec(by)
	r.spec = spec
	r.writeWhole()
}

// writeStatus writes the conditions as they have been set, and these other fields.
func (r *custom) writeStatus(changes fields) {
	r.changeStatus(r.manager)
	r.status = merged(r.status, changes)
	conditions := make([]any, len(r.conditions))
	for i, condition := range r.conditions {
		conditions[i] = condition
	}
	r.status = merged(r.status, fields{"conditions": conditions})
	r.writeWhole()
}

func (r *custom) writeWhole() {
	content := fields{"spec": r.spec}
	if r.status != nil {
		content["status"] = r.status
	}
	r.writeCustom(content)
}

// setCondition leaves out a generation of zero.
func (r *custom) setCondition(name, status, reason, message string, generation int64) {
	condition := fields{"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": r.c.timestampText()}
	if generation > 0 {
		condition["observedGeneration"] = generation
	}
	if before := r.condition(name); before["status"] == status {
		condition["lastTransitionTime"] = before["lastTransitionTime"]
	}
	r.dropCondition(name)
	r.conditions = append(r.conditions, condition)
}

func (r *custom) dropCondition(name string) {
	r.conditions = slices.DeleteFunc(r.conditions, func(condition fields) bool { return condition["type"] == name })
}

func (r *custom) condition(name string) fields {
	for _, condition := range r.conditions {
		if condition["type"] == name {
			return condition
		}
	}
	return nil
}

// isHealthy is the verdict of kstatus, which Helm and Flux go by.
func (r *custom) isHealthy() bool {
	observed, isReported := r.status["observedGeneration"].(int64)
	return r.exists() && (!isReported || observed == r.Generation) && r.condition("Reconciling") == nil &&
		r.condition("Ready")["status"] == "True"
}
