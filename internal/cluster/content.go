package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/targetset"
	"github.com/kwait/kwait/pkg/target"
)

const holdersPerResource = 3

// contentRead lists the objects that are left in a namespace which is being deleted.
type contentRead struct {
	// report is the evaluate.Content.Report that the last list was made for. A new report calls for a new list.
	report  string
	running bool
	holders []evaluate.Holder
}

// Holders gives the objects that were last found in a namespace that is being deleted.
func (c *Cache) Holders(r *targetset.Resource) []evaluate.Holder {
	if read := c.requests.contents[r]; read != nil {
		return read.holders
	}
	return nil
}

func (c *Cache) readContent(r *targetset.Resource, wanted *evaluate.Content) {
	if c.requests.contents[r] == nil {
		c.requests.contents[r] = &contentRead{}
	}
	read, namespace := c.requests.contents[r], r.ID.Name
	if read.running || read.report == wanted.Report {
		return
	}
	read.report, read.running = wanted.Report, true
	c.request(func(ctx context.Context) Update {
		var holders []evaluate.Holder
		for _, resource := range wanted.Resources {
			holders = append(holders, c.listHolders(ctx, namespace, resource)...)
		}
		return func() {
			read.running, read.holders = false, holders
			c.Set.Enqueue(r)
		}
	})
}

func (c *Cache) isReadingContent() bool {
	for _, read := range c.requests.contents {
		if read.running {
			return true
		}
	}
	return false
}

// listHolders gives the first few objects of a resource. An error is dropped, since the namespace's own conditions
// still say how many objects are left.
func (c *Cache) listHolders(ctx context.Context, namespace string, resource schema.GroupResource) []evaluate.Holder {
	mapper := c.Client.Mapper()
	if catalog, isLazy := mapper.(*kube.Catalog); isLazy {
		catalog.Discover(ctx, resource.Group)
	}
	kinds, _ := mapper.KindsFor(resource.WithVersion(""))
	for _, kind := range kinds {
		// A mapper takes the core group's empty name to mean any group.
		if kind.Group != resource.Group {
			continue
		}
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if c.Client.List(ctx, list, client.InNamespace(namespace), client.Limit(holdersPerResource)) != nil {
			return nil
		}
		var holders []evaluate.Holder
		for _, object := range list.Items[:min(len(list.Items), holdersPerResource)] {
			id := target.ID{GroupKind: kind.GroupKind(), Namespace: namespace, Name: object.Name, Context: c.context}
			holders = append(holders, evaluate.Holder{ID: id, Finalizers: object.Finalizers})
		}
		return holders
	}
	return nil
}
