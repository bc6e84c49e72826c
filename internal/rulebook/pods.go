package rulebook

import (
	"errors"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/expr"
)

// PodExpressions are the keys under a rule's "pods". All but Labels may be nil.
type PodExpressions struct {
	Labels, RevisionLabels, Image, Replicas *Expression
}

// Pods describes the pods of one object. They are in its namespace.
type Pods struct {
	// Labels are on all of the object's pods, of any revision. If it is empty, the pods are found by owner reference.
	Labels map[string]string
	// RevisionKnown is false until the operator has named the revision for the present spec. No pod is current then.
	RevisionKnown bool
	// RevisionLabels are on the pods of the current revision. It may be empty.
	RevisionLabels map[string]string
	// Image, if set, is that of one container in each pod of the current revision.
	Image string
	// Replicas is how many pods of the current revision a ready object has, or nil.
	Replicas *int
}

// HasPods tells whether the rule names the pods of its kinds. The Rule may be nil.
func (r *Rule) HasPods() bool {
	return r != nil && r.Pods.Labels != nil
}

// PodsOf evaluates the rule's "pods" on an object. A field that the object lacks is no error: it leaves that part of
// the result unset, and the revision unknown unless only the replicas need it.
func (r *Rule) PodsOf(object map[string]any) (Pods, error) {
	if !r.HasPods() {
		return Pods{}, nil
	}
	all, hasLabels, labelsErr := evaluate(r, r.Pods.Labels, object, (*expr.Program).Labels)
	revision, hasRevision, revisionErr := evaluate(r, r.Pods.RevisionLabels, object, (*expr.Program).Labels)
	image, hasImage, imageErr := evaluate(r, r.Pods.Image, object, (*expr.Program).Text)
	replicas, hasReplicas, replicasErr := evaluate(r, r.Pods.Replicas, object, (*expr.Program).Int)
	stale, _, staleErr := evaluate(r, r.Stale, object, (*expr.Program).Bool)
	if err := errors.Join(labelsErr, revisionErr, imageErr, replicasErr, staleErr); err != nil {
		return Pods{}, err
	}
	if _, err := labels.ValidatedSelectorFromSet(all); err != nil {
		return Pods{}, r.ErrorIn(r.Pods.Labels, err)
	}

	pods := Pods{Labels: all}
	if hasReplicas {
		pods.Replicas = &replicas
	}
	switch {
	case !hasLabels, stale:
	case !r.IgnoreGeneration && convention.StaleStatus(object) != "":
	case r.Pods.RevisionLabels != nil && (!hasRevision || !isComplete(revision)):
	case r.Pods.Image != nil && (!hasImage || image == ""):
	default:
		pods.RevisionKnown, pods.RevisionLabels, pods.Image = true, revision, image
	}
	return pods, nil
}

// isComplete tells whether there are labels, each with a value.
func isComplete(set map[string]string) bool {
	return len(set) > 0 && !slices.Contains(slices.Collect(maps.Values(set)), "")
}
