package cluster

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
)

// comparisonRead reads a revision and the one before it, to tell what a release has changed. It is tried only once,
// since an error merely leaves the comparison out of the diagnosis.
type comparisonRead struct {
	answered bool
	found    *changes.Comparison
	waiters  resourceSet
}

// Compared gives how a revision differs from the one before it. found is nil if the read could not tell.
func (c *Cache) Compared(wanted evaluate.Comparison) (found *changes.Comparison, answered bool) {
	if read := c.requests.comparisons[wanted]; read != nil {
		return read.found, read.answered
	}
	return nil, false
}

// Compare starts the read for Compared, once, and has the resource evaluated again when the answer comes.
func (c *Cache) Compare(r *targetset.Resource, wanted evaluate.Comparison) {
	read := c.requests.comparisons[wanted]
	if read == nil {
		read = &comparisonRead{}
		c.requests.comparisons[wanted] = read
		compare := c.compareRevisions
		if wanted.ID.IsHelmRelease() {
			compare = c.compareRecords
		}
		c.request(func(ctx context.Context) Update {
			found := compare(kube.Quietly(ctx), wanted)
			return func() {
				read.answered, read.found = true, found
				c.wake(&read.waiters)
			}
		})
	}
	if !read.answered {
		read.waiters.add(r)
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

// listBuiltIn lists a built-in kind once. It gives no objects if the reader is nil or the list fails.
func listBuiltIn(
	ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, namespace string, selector labels.Selector,
) []client.Object {
	kind.Kind += "List"
	blank, _ := scheme.Scheme.New(kind) // The kind is built in.
	list, _ := blank.(client.ObjectList)
	list.GetObjectKind().SetGroupVersionKind(kind)
	if reader == nil || reader.List(ctx, list, &client.ListOptions{Namespace: namespace, LabelSelector: selector}) != nil {
		return nil
	}
	return kube.Items(list)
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
