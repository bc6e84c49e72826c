// Package rbac writes what a wait may read, as internal/evaluate tells it, as the least roles that allow that.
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

func rightsFor(wanted Target, options resolver.Options) ([]right, error) {
	compiled, err := goal.Compile(wanted.Goal)
	if err != nil || wanted.Skip != "" {
		return nil, err
	}
	if wanted.ID.IsHelmRelease() {
		records := schema.GroupResource{Resource: wanted.Kind.Plural}
		return []right{{namespace: wanted.ID.Namespace, resource: records, purpose: "Helm's records of a release"}}, nil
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
			rights = append(rights, right{read.Namespace, read.Resource, read.Name, read.ExplainsOnly, read.Purpose})
		}
	}
	return rights, nil
}

// hasNoClaims is known only from the manifest of a built-in workload.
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
