package saved

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/target"
)

var (
	podKind      = kindOf(workload.Pods)
	eventKind    = kindOf(workload.Events)
	setKind      = kindOf(workload.ReplicaSets)
	revisionKind = kindOf(workload.ControllerRevisions)
)

func kindOf(resource workload.Resource) schema.GroupKind { return resource.Info().GVK.GroupKind() }

// store is the input, as a cluster would hold it.
type store struct {
	objects []manifest.Object
	// versions has more than one entry for an object that the input repeats.
	versions   map[target.ID][]*unstructured.Unstructured
	namespaced map[schema.GroupKind]bool
	// shared has what all runs of the resolver have in common, which is everything but the objects.
	shared kube.Saved
}

func newStore(objects []manifest.Object) *store {
	s := &store{
		objects: objects, versions: map[target.ID][]*unstructured.Unstructured{},
		namespaced: map[schema.GroupKind]bool{},
	}
	for _, kind := range argument.BuiltIn() {
		s.namespaced[kind.GVK.GroupKind()] = kind.Namespaced
	}
	lacksStatus := map[schema.GroupVersionKind]bool{}
	for _, object := range objects {
		if object.ID.Namespace != "" {
			s.namespaced[kinds.Successor(object.ID.GroupKind)] = true
		}
		for _, kind := range argument.Defined(object.Content) {
			lacksStatus[kind.GVK] = !kind.HasStatus
		}
	}

	for _, object := range objects {
		id := s.idOf(object.ID)
		if object.Skip != "" {
			continue
		}
		object.Content.SetNamespace(id.Namespace)
		s.versions[id] = append(s.versions[id], object.Content)
		s.shared.Time = workload.Latest(s.shared.Time, lastActivity(object))

		version := id.GroupKind.WithVersion(object.Version)
		if !slices.ContainsFunc(s.shared.Kinds, func(kind kube.Kind) bool { return kind.GVK == version }) {
			kind := kube.Kind{GVK: version, Namespaced: s.namespaced[id.GroupKind], HasStatus: !lacksStatus[version]}
			s.shared.Kinds = append(s.shared.Kinds, kind)
		}
	}
	return s
}

// idOf returns the ID that a cluster would have for an object of the input.
func (s *store) idOf(id target.ID) target.ID {
	id.GroupKind = kinds.Successor(id.GroupKind)
	if s.namespaced[id.GroupKind] {
		id.Namespace = cmp.Or(id.Namespace, metav1.NamespaceDefault)
	}
	return id
}

// cluster returns a cluster with the given repeat of each object, or with the last if an object has fewer.
func (s *store) cluster(repeat int) *kube.Saved {
	cluster := s.shared
	cluster.Objects = map[schema.GroupKind][]*unstructured.Unstructured{}
	for _, object := range s.objects {
		id := s.idOf(object.ID)
		if versions := s.versions[id]; len(versions) > 0 && versions[min(repeat, len(versions)-1)] == object.Content {
			cluster.Objects[id.GroupKind] = append(cluster.Objects[id.GroupKind], object.Content)
		}
	}
	return &cluster
}

// subjects returns the objects to give a result for. It leaves out those that only explain another: the Events, and the
// pods and revisions of the input's workloads. It leaves out nothing if the input has neither pods nor Events, or if no
// object would be left.
func (s *store) subjects() []manifest.Object {
	explains := func(kind kube.Kind) bool { return kind.GVK.GroupKind() == podKind || kind.GVK.GroupKind() == eventKind }
	if !slices.ContainsFunc(s.shared.Kinds, explains) {
		return s.objects
	}
	subjects := slices.DeleteFunc(slices.Clone(s.objects), s.onlyExplains)
	if len(subjects) == 0 {
		return s.objects
	}
	return subjects
}

func (s *store) onlyExplains(object manifest.Object) bool {
	switch object.ID.GroupKind {
	case eventKind:
		return true
	case podKind, setKind, revisionKind:
		return s.hasController(object)
	default:
		return false
	}
}

// hasController reports whether the input has the workload that controls the object. A later workload of the same name
// does not count.
func (s *store) hasController(object manifest.Object) bool {
	owner := metav1.GetControllerOfNoCopy(object.Content)
	if owner == nil {
		return false
	}
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	if kinds.IsBuiltInGroup(kind.Group) && workload.Describe(kind) == nil {
		return false // A Node controls its static pods, and its verdict says nothing of them.
	}
	id := s.idOf(target.ID{GroupKind: kind, Namespace: object.ID.Namespace, Name: owner.Name})
	return slices.ContainsFunc(s.versions[id], func(found *unstructured.Unstructured) bool {
		return found.GetUID() == owner.UID
	})
}

// lastActivity returns a time before which the object cannot have been saved. Only pods and events are searched: other
// kinds also have times that lie ahead, such as a certificate's expiry.
func lastActivity(object manifest.Object) time.Time {
	switch object.ID.GroupKind {
	case podKind:
		return latestIn(object.Content.Object["status"])
	case eventKind:
		return latestIn(object.Content.Object)
	default:
		return object.Content.GetCreationTimestamp().Time
	}
}

func latestIn(value any) (latest time.Time) {
	switch value := value.(type) {
	case string:
		latest, _ = time.Parse(time.RFC3339, value) // Other text gives zero.
	case []any:
		for _, item := range value {
			latest = workload.Latest(latest, latestIn(item))
		}
	case map[string]any:
		for _, field := range value {
			latest = workload.Latest(latest, latestIn(field))
		}
	}
	return latest
}
