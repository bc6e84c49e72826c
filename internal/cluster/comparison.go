package cluster

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
)

// comparisonRead is the reading of the release before. It is made once, and any trouble only leaves it out.
type comparisonRead struct {
	answered bool
	found    *changes.Comparison
	askers   []*targetset.Resource
}

type comparisonUpdate struct {
	read  *comparisonRead
	found *changes.Comparison
}

func (u comparisonUpdate) applyTo(c *Cache) {
	u.read.answered, u.read.found = true, u.found
	for _, r := range u.read.askers {
		c.Set.Enqueue(r)
	}
	u.read.askers = nil
}

// Compared gives how a revision differs from the one before, once that has been read. It is nil if it cannot be told.
func (c *Cache) Compared(wanted evaluate.Comparison) (found *changes.Comparison, answered bool) {
	if read := c.requests.comparisons[wanted]; read != nil {
		return read.found, read.answered
	}
	return nil, false
}

// Compare asks for that, unless it has been asked for.
func (c *Cache) Compare(r *targetset.Resource, wanted evaluate.Comparison) {
	read := c.requests.comparisons[wanted]
	if read == nil {
		read = &comparisonRead{}
		c.requests.comparisons[wanted] = read
		c.request(func(ctx context.Context) answer {
			if wanted.ID.IsHelmRelease() {
				return comparisonUpdate{read, c.compareRecords(kube.Quietly(ctx), wanted)}
			}
			return comparisonUpdate{read, c.compareRevisions(kube.Quietly(ctx), wanted)}
		})
	}
	if !read.answered && !slices.Contains(read.askers, r) {
		read.askers = append(read.askers, r)
	}
}

func (c *Cache) compareRecords(ctx context.Context, wanted evaluate.Comparison) *changes.Comparison {
	id := wanted.ID
	for _, driver := range helm.Drivers() {
		histories := listRecords(ctx, c.Client, driver, id.Namespace, helm.EverySelector(id.Name))
		history := histories[client.ObjectKey{Namespace: id.Namespace, Name: id.Name}]
		ours, previous := history[wanted.Revision], history.LastDeployedBefore(wanted.Revision)
		if ours == nil {
			continue
		}
		if previous == nil {
			return nil
		}
		before, beforeErr := previous.Contents(ctx)
		after, afterErr := ours.Contents(ctx)
		if beforeErr != nil || afterErr != nil {
			return nil
		}
		return changes.OfRelease(id, before, after, wanted.Focus)
	}
	return nil
}

func (c *Cache) compareRevisions(ctx context.Context, wanted evaluate.Comparison) *changes.Comparison {
	selector, _ := labels.Parse(wanted.Labels) // It was made of a valid set.
	var revisions []changes.Revision
	for _, object := range listBuiltIn(ctx, c.Client, wanted.History.WithVersion("v1"), wanted.ID.Namespace, selector) {
		owner := metav1.GetControllerOfNoCopy(object)
		if found, isRevision := changes.RevisionOf(object); isRevision && owner != nil && owner.UID == wanted.UID {
			revisions = append(revisions, found)
		}
	}
	var earliest time.Time
	if !c.Policy.Saved { // Nothing tells when the deploy of saved objects began.
		earliest = c.Start.Add(-c.Policy.EarlierDeploy)
	}
	return changes.OfWorkload(wanted.ID, revisions, wanted.Focus.Container, earliest)
}

// listBuiltIn reads a kind once, and gives none of what cannot be read.
func listBuiltIn(
	ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace string, selector labels.Selector,
) (objects []client.Object) {
	kind.Kind += "List"
	blank, _ := scheme.Scheme.New(kind) // The kind is built in.
	list, _ := blank.(client.ObjectList)
	list.GetObjectKind().SetGroupVersionKind(kind)
	if reader == nil || reader.List(ctx, list, &client.ListOptions{Namespace: namespace, LabelSelector: selector}) != nil {
		return nil
	}
	_ = meta.EachListItem(list, func(item runtime.Object) error { // It fails only if this does.
		object, _ := item.(client.Object)
		objects = append(objects, object)
		return nil
	})
	return objects
}

func listRecords(
	ctx context.Context, reader client.Reader, driver helm.Driver, namespace string, selector labels.Selector,
) helm.Histories {
	histories := helm.Histories{}
	for _, object := range listBuiltIn(ctx, reader, driver.Kind, namespace, selector) {
		if stored, isRecord := helm.StoredIn(object); isRecord {
			histories.Put(stored)
		}
	}
	return histories
}
