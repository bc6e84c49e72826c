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

type scaleUpdate struct {
	resource *targetset.Resource
	read     *evaluate.ScaleRead
	of       *evaluate.Snapshot
	scale    *autoscalingv1.Scale
	err      error
}

// Scale gives how the reading of a resource's /scale stands.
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
	update := scaleUpdate{resource: r, read: c.requests.scales[r], of: r.State.Snapshot()}
	update.read.Running, update.read.AskedAt = true, c.now
	c.requests.running++

	kind := kube.Kind{GVK: r.Target.Kind.GVK, Plural: r.Target.Kind.Plural, Namespaced: r.Target.Kind.Namespaced}
	c.request(func(ctx context.Context) answer {
		update.scale, update.err = c.Client.Scale(ctx, kind, update.of.ID.Namespace, update.of.ID.Name)
		return update
	})
}

func (u scaleUpdate) applyTo(c *Cache) {
	c.requests.running--
	c.Set.Enqueue(u.resource)
	read := u.read
	// A server that restarts refuses everyone for a moment, so only a refusal that is repeated counts as one.
	read.Running, read.Forbidden = false, apierrors.IsForbidden(u.err) && read.Errors > 0
	switch {
	case u.err == nil:
		read.Last, read.Errors = newScale(u.scale, u.of), 0
	case hasNoReplicas(u.err):
		read.Last, read.Errors = &evaluate.Scale{Of: u.of, Unset: true}, 0
	case read.Forbidden:
		c.noticeForbidden(u.resource.Target.Kind.Plural + "/scale")
	default:
		read.Errors++
	}
}

// hasNoReplicas knows the server's answer for an object that leaves out its replicas, which is a 500.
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
