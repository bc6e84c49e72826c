package evaluate

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/target"
)

var (
	claimKind     = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
	nodeKind      = schema.GroupKind{Kind: "Node"}
	podKind       = schema.GroupKind{Kind: "Pod"}
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
)

// Spec is what is asked of a target.
type Spec struct {
	target.Target
	// Goal is the target's own, compiled.
	Goal *goal.Goal
	// Invalid is why the target cannot be waited for.
	Invalid error
	// Kind is zero until the cluster has been seen to serve it.
	Kind Kind
	Role parent.Role
}

// Kind is how the cluster serves a kind.
type Kind struct {
	GVK                             schema.GroupVersionKind
	Plural                          string
	Namespaced, HasStatus, HasScale bool
	// Context names the cluster.
	Context string
}

func (k Kind) idOf(object Object) target.ID {
	return target.ID{
		GroupKind: k.GVK.GroupKind(), Namespace: object.GetNamespace(), Name: object.GetName(), Context: k.Context,
	}
}

// Detail is how much of an object is read.
type Detail int

// The details, from the cheapest to the fullest.
const (
	Metadata Detail = iota
	Typed
	Unstructured
)

// DetailFor gives the least that must be read of a target's object.
func (p *Policy) DetailFor(spec *Spec) Detail {
	kind := spec.ID.GroupKind
	switch {
	case p.Saved, spec.Goal.NeedsFields() || len(spec.Revisions) > 0 && parent.ListsChildren(kind):
		return Unstructured
	case spec.Goal.Delete() && (traitsOf(kind).ControlsPods || kind == namespaceKind):
		return Typed
	case spec.Goal.Delete() || spec.Goal.CreateOnly():
		return Metadata
	case isCustom(kind) || p.HasUserJudgement(kind):
		return Unstructured
	case spec.mayBeToken():
		return Typed // Only its type tells whether a Secret waits for a token.
	case kinds.OnlyExists(kind) && !revision.NeedsBody(spec.Manifest):
		return Metadata
	default:
		return Typed
	}
}

func (s *Spec) mayBeToken() bool {
	return s.ID.GroupKind == secretKind && (s.Manifest == nil || s.Manifest.ServiceAccountToken)
}

// wantsOnlyReady is false as soon as the goal asks about the object's fields.
func (s *Spec) wantsOnlyReady() bool { return s.Goal.Ready() && !s.Goal.NeedsFields() }

func (s *Spec) isScalable() bool { return s.Kind.HasScale && isCustom(s.ID.GroupKind) }

func (s *Spec) scalesPods() bool { return s.isScalable() && s.Kind.Namespaced }

func isCustom(kind schema.GroupKind) bool { return !kinds.IsBuiltInGroup(kind.Group) }

// traitsOf gives none for a kind that runs no pods.
func traitsOf(kind schema.GroupKind) workload.Traits {
	if descriptor := workload.Describe(kind); descriptor != nil {
		return descriptor.Traits
	}
	return workload.Traits{}
}

func isJob(kind schema.GroupKind) bool {
	traits := traitsOf(kind)
	return traits.RunsToEnd && traits.ControlsPods
}
