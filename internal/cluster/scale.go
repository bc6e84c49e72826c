package cluster

import (
	"context"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
)

// Scale gives the state of the read of a resource's /scale subresource.
func (c *Cache) Scale(r *targetset.Resource) evaluate.ScaleRead {
	if read := c.requests.scales[r]; read != nil {
		return *read
	}
	return evaluate.ScaleRead{}
}

func (c *Cache) readScale(r *targetset.Resource) {
	if c.requests.scales[r] == nil {
		c.requests.scales[r] = &evaluate.ScaleRead{}
	}
	read, of := c.requests.scales[r], r.State.Snapshot()
	read.Running, read.AskedAt = true, c.now
	c.requests.running++

	kind := kube.Kind{GVK: r.Target.Kind.GVK, Plural: r.Target.Kind.Plural, Namespaced: r.Target.Kind.Namespaced}
	c.request(func(ctx context.Context) Update {
		scale, err := c.Client.Scale(ctx, kind, of.ID.Namespace, of.ID.Name)
		return func() { c.applyScale(r, read, of, scale, err) }
	})
}

func (c *Cache) applyScale(
	r *targetset.Resource, read *evaluate.ScaleRead, of *evaluate.Snapshot, scale *autoscalingv1.Scale, err error,
) {
	c.requests.running--
	c.Set.Enqueue(r)
	// A server that restarts refuses everyone for a moment, so only a refusal that is repeated counts as one.
	read.Running, read.Forbidden = false, apierrors.IsForbidden(err) && read.Errors > 0
	switch {
	case err == nil:
		read.Last, read.Errors = newScale(scale, of), 0
	case hasNoReplicas(err):
		read.Last, read.Errors = &evaluate.Scale{Of: of, Unset: true}, 0
	case read.Forbidden:
		c.noticeForbidden(r.Target.Kind.Plural + "/scale")
	default:
		read.Errors++
	}
}

// hasNoReplicas recognises the 500 with which the server answers for an object whose spec leaves out its replicas.
func hasNoReplicas(err error) bool {
	return apierrors.IsInternalError(err) && strings.Contains(err.Error(), "the spec replicas field")
}

func newScale(scale *autoscalingv1.Scale, of *evaluate.Snapshot) *evaluate.Scale {
	reduced := &evaluate.Scale{Of: of, Wanted: scale.Spec.Replicas, Actual: scale.Status.Replicas}
	if selector, err := labels.Parse(scale.Status.Selector); err == nil && !selector.Empty() {
		reduced.Selector = selector
		if set, err := labels.ConvertSelectorToLabelsMap(scale.Status.Selector); err == nil {
			reduced.PodLabels = set
		}
	}
	return reduced
}
