// Package rbac works out the least rights that a wait needs, and writes them as roles.
//
// It mirrors what pkg/resolver reads. The rbac-* scripts in test/e2e run waits
// with exactly these rights, and fail when the two drift apart.
package rbac

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// Target is a target with its kind, and its manifest if it has one.
type Target struct {
	target.Target
	Kind    kube.Kind
	Content *unstructured.Unstructured
}

// right is leave to read one object, or with no name all of a resource.
type right struct {
	// An empty namespace means the whole cluster.
	namespace string
	resource  schema.GroupResource
	name      string
	// diagnosis tells that a wait which succeeds with the right succeeds without it.
	diagnosis bool
	purpose   string
}

// reader gathers the rights for one target.
type reader struct {
	Target
	goal    *goal.Goal
	options resolver.Options
	rights  []right
}

func rightsFor(wanted Target, options resolver.Options) ([]right, error) {
	compiled, err := goal.Compile(wanted.Goal)
	if err != nil || wanted.Skip != "" {
		return nil, err
	}
	if !wanted.Kind.Namespaced {
		wanted.ID.Namespace = ""
	}
	r := reader{Target: wanted, goal: compiled, options: options}
	r.readOwn("", "the targets")
	switch {
	case compiled.Delete():
		r.readRemains()
	case !compiled.CreateOnly():
		r.readEvidence()
		r.readEvents()
	}
	return r.rights, nil
}

func (r *reader) is(names ...string) bool {
	return slices.Contains(names, r.Kind.GVK.GroupKind().String())
}

func (r *reader) rollsOutPods() bool {
	return r.is("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "ReplicationController")
}

func (r *reader) scales() bool {
	return r.Kind.HasScale && !kinds.IsBuiltInGroup(r.Kind.GVK.Group)
}

func (r *reader) readOwn(subresource, purpose string) {
	resource := schema.GroupResource{Group: r.Kind.GVK.Group, Resource: r.Kind.Plural + subresource}
	r.rights = append(r.rights, right{namespace: r.ID.Namespace, resource: resource, name: r.ID.Name, purpose: purpose})
}

func (r *reader) read(namespace, resource string, diagnosis bool, purpose string) {
	r.rights = append(r.rights, right{namespace: namespace, resource: schema.ParseGroupResource(resource), diagnosis: diagnosis, purpose: purpose})
}

func (r *reader) readRemains() {
	custom := r.scales() && r.Kind.Namespaced
	if custom {
		r.readOwn("/scale", "the selector of their pods")
	}
	if custom || r.rollsOutPods() || r.is("Job.batch", "CronJob.batch") {
		r.read(r.ID.Namespace, "pods", false, "the pods that must be gone")
	}
	if custom || r.is("Deployment.apps") {
		r.read(r.ID.Namespace, "replicasets.apps", false, "which pods belong to a target")
	}
}

func (r *reader) readEvidence() {
	switch {
	case r.rollsOutPods() || r.is("Job.batch"):
		r.readWorkload()
	case r.is("Pod"):
		r.readPodTroubles()
	case r.is("PersistentVolumeClaim"):
		r.read("", "storageclasses.storage.k8s.io", false, "whether a claim waits for its first pod")
	case r.scales() && r.goal.Ready():
		r.readOwn("/scale", "how many pods they want, and which")
		if r.Kind.Namespaced {
			r.read(r.ID.Namespace, "pods", false, "the pods of custom kinds that scale")
			r.readPodTroubles()
		}
	}
}

func (r *reader) readWorkload() {
	diagnosis, purpose := true, "why pods are not ready, and whether to fail early"
	passesLostNodes := r.is("DaemonSet.apps") && r.goal.Ready() && !r.options.Strict
	if r.rollsOutPods() && (r.options.Drain && r.goal.Ready() || r.options.StableFor > 0) {
		diagnosis, purpose = false, "old pods and restarts, for --drain and --stable-for"
	} else if passesLostNodes {
		diagnosis, purpose = false, "the nodes where a DaemonSet lags"
	}
	r.read(r.ID.Namespace, "pods", diagnosis, purpose)
	switch {
	case r.is("Deployment.apps"):
		r.read(r.ID.Namespace, "replicasets.apps", diagnosis, "which pods are of the new revision")
	case r.is("DaemonSet.apps"):
		r.read(r.ID.Namespace, "controllerrevisions.apps", diagnosis, "which pods are of the new revision")
		r.read("", "nodes", !passesLostNodes, "whether a DaemonSet lags only on nodes that are down")
	}
	r.readPodTroubles()
}

func (r *reader) readPodTroubles() {
	if r.options.LogLines != resolver.Off {
		r.read(r.ID.Namespace, "pods/log", true, "the last lines of a container that crashed")
	}
	if r.Content == nil || r.scales() || mentionsClaims(r.Content.Object["spec"]) {
		r.read(r.ID.Namespace, "persistentvolumeclaims", true, "the claims that a pod waits for")
	}
}

func mentionsClaims(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, mentionsClaims)
	case map[string]any:
		for key, inner := range value {
			if key == "persistentVolumeClaim" || key == "ephemeral" || key == "volumeClaimTemplates" || mentionsClaims(inner) {
				return true
			}
		}
	}
	return false
}

func (r *reader) readEvents() {
	kind := r.Kind.GVK.GroupKind()
	mayBeToken := r.is("Secret") && (r.Manifest == nil || r.Manifest.ServiceAccountToken)
	if kinds.OnlyExists(kind) && !mayBeToken && !r.goal.NeedsFields() && !r.options.Rules.HasUserRule(kind) {
		return // It is ready as soon as it is there.
	}
	namespace := r.ID.Namespace
	if !r.Kind.Namespaced {
		namespace = metav1.NamespaceDefault // That is where the events of cluster-scoped objects go.
	}
	mayVanish := r.is("Job.batch") && r.Selector == nil && cmp.Or(r.Manifest, &target.Manifest{HasTTL: true}).HasTTL
	if mayVanish && r.goal.Ready() && !r.goal.NeedsFields() {
		r.read(namespace, "events", false, "how a Job ended that its TTL has removed")
	} else {
		r.read(namespace, "events", true, "what controllers and kubelets report")
	}
}
