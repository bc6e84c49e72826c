package cluster

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
)

func (k *relatedKind) useStandIn() {
	k.standIn = &watch{reader: k, Access: evaluate.Access{Subject: k.groupKind.String()}}
}

// loseRelatedKind closes the watches of a kind that answers 404. A proxy's 404 cannot be told from that for a deleted
// CRD, so the kind counts as failing until discovery has told which it is.
func (c *Cache) loseRelatedKind(k *relatedKind, err error) {
	for _, w := range k.watches {
		w.close()
	}
	clear(k.watches)
	k.useStandIn()
	c.markTrouble(k.standIn, evaluate.Failing, err)
}

// resolveRelated looks up kinds. Without refresh there must be only one, which is looked up in the wait's first
// discovery if that has it.
func (c *Cache) resolveRelated(kinds []*relatedKind, refresh bool) {
	began, asked := c.now, make([]schema.GroupVersionKind, len(kinds))
	for i, k := range kinds {
		k.isResolving, asked[i] = true, k.groupKind.WithVersion(k.version)
	}
	go func() {
		ctx, cancel := c.discoveryContext()
		defer cancel()
		var resolutions []kube.Resolution
		if refresh {
			resolutions, _ = kube.Resolve(ctx, c.Client.Mapper(), asked, true) // Each resolution has the error too.
		} else {
			resolutions = []kube.Resolution{kube.ResolveMore(ctx, c.Client.Mapper(), asked[0])}
		}
		c.send(func() { c.applyRelatedKinds(kinds, resolutions, began) })
	}()
}

func (c *Cache) applyRelatedKinds(kinds []*relatedKind, resolutions []kube.Resolution, began time.Time) {
	for i, k := range kinds {
		k.isResolving = false
		standIn := k.standIn
		switch resolution := resolutions[i]; {
		case resolution.Err == nil:
			k.enqueue(c, standIn)
			k.kind, k.standIn = c.kindOf(resolution.Kind), nil
			unplaced := k.unplaced
			k.unplaced = nil
			for _, t := range unplaced {
				c.attach(t)
			}
		case meta.IsNoMatchError(resolution.Err):
			standIn.KindMissing, k.requests = true, nil
			k.replaceObjects(c, standIn, nil)
			for t := range k.childrenIn(scope{}) {
				c.Set.Observe(t, nil, c.now)
			}
			for _, t := range k.unplaced {
				c.Set.Observe(t, nil, c.now)
			}
			c.markSynced(standIn, began)
		default:
			k.requests = nil
			c.markFailing(standIn, resolution.Err)
		}
	}
}

// retryRelatedKinds looks up again the kinds that have failed, and those that are missing and awaited.
func (c *Cache) retryRelatedKinds() {
	var kinds []*relatedKind
	for _, k := range c.related.kinds {
		w := k.standIn
		if w == nil || k.isResolving {
			continue
		}
		isAwaited := len(k.unplaced) > 0 || k.byName && k.hasPending(w)
		isDue := isAwaited && c.now.Sub(w.SyncedAt) >= rediscoverAfter
		if w.State == evaluate.Failing || !w.syncAskedAt.IsZero() || isDue {
			kinds = append(kinds, k)
		}
	}
	if len(kinds) > 0 {
		c.resolveRelated(kinds, true)
	}
}
