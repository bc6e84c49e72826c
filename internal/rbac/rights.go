// Package rbac writes the least roles that allow a wait's reads, which internal/evaluate lists.
package rbac

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// Target is a target with its kind, and its manifest if it has one. A Helm release has the kind of its records.
type Target struct {
	target.Target
	Kind    kube.Kind
	Content *unstructured.Unstructured
	// IsChild is true if the wait reads the object only because a parent lists it, and can pass without it.
	IsChild bool
	// input is set for an object that is read but not waited for, and says why it is read. explainsOnly is true if the
	// wait can pass without that object.
	input        string
	explainsOnly bool
}

var secretKind = schema.GroupKind{Kind: "Secret"}

// need is what a wait loses without a right.
type need int

const (
	// needed is a right that a verdict rests on.
	needed need = iota
	// optional is a right to the data of Secrets that a wait reads only because a parent lists them.
	optional
	// diagnosisOnly is a right that only helps to explain a problem. A wait can pass without it.
	diagnosisOnly
)

func (n need) String() string { return [...]string{"needed", "optional", "diagnosis only"}[n] }

func needOf(explainsOnly bool) need {
	if explainsOnly {
		return diagnosisOnly
	}
	return needed
}

// right is the permission to read one object, or all the objects of a resource if it has no name.
type right struct {
	// An empty namespace means the whole cluster.
	namespace string
	resource  schema.GroupResource
	name      string
	need      need
	purpose   string
}

func rightsFor(wanted Target, options resolver.Options) ([]right, error) {
	compiled, err := goal.Compile(wanted.Goal)
	if err != nil || wanted.Skip != "" {
		return nil, err
	}
	if wanted.ID.IsHelmRelease() {
		records := schema.GroupResource{Resource: wanted.Kind.Plural}
		return []right{{namespace: wanted.ID.Namespace, resource: records, purpose: "Helm's records of a release"}}, nil
	}
	own := right{
		wanted.ID.Namespace, schema.GroupResource{Group: wanted.Kind.GVK.Group, Resource: wanted.Kind.Plural},
		wanted.ID.Name, needOf(wanted.explainsOnly), wanted.input,
	}
	if wanted.IsChild && wanted.ID.GroupKind == secretKind {
		own.need, own.purpose = optional, "whether a parent's Secrets exist; this is also a right to their data"
	}
	if own.purpose != "" {
		return []right{own}, nil
	}
	spec := &evaluate.Spec{Target: wanted.Target, Goal: compiled, Kind: cluster.KindOf(wanted.Kind)}
	spec.ID.GroupKind = spec.Kind.GVK.GroupKind()
	if !spec.Kind.Namespaced {
		spec.ID.Namespace = ""
	}
	policy := evaluate.Policy{
		Timing: evaluate.Timing{StableFor: options.StableFor}, Drain: options.Drain, Strict: options.Strict,
		Children: !options.IgnoreChildren, Rules: options.Rules, FollowLogs: options.FollowLogs,
	}

	var rights []right
	for _, read := range policy.Reads(spec) {
		isUnusedLog := read.Resource == evaluate.PodLogs && options.LogLines == resolver.Off && !options.FollowLogs
		isUnusedClaim := read.Resource.Resource == workload.Claims.Info().Plural && read.ExplainsOnly && wanted.hasNoClaims()
		if !isUnusedLog && !isUnusedClaim {
			rights = append(rights, right{read.Namespace, read.Resource, read.Name, needOf(read.ExplainsOnly), read.Purpose})
		}
	}
	return rights, nil
}

// hasNoClaims reports whether the target is known to use no volume claims. Only the manifest of a built-in workload can
// show that.
func (t Target) hasNoClaims() bool {
	isWorkload := workload.Describe(t.Kind.GVK.GroupKind()) != nil
	return isWorkload && t.Content != nil && !mentionsClaims(t.Content.Object["spec"])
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
