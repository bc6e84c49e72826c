package kube

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Saved is an Interface over objects in memory. A resolver that is given one assumes nothing, lets no time pass, and
// takes what is not among the objects as unknown. Its fields must not change while it is read.
type Saved struct {
	// An adapter with no reader refuses watches, streams of logs and /scale.
	adapter

	// Kinds may have several versions of a kind.
	Kinds   []Kind
	Objects map[schema.GroupKind][]*unstructured.Unstructured
	// Time is when the objects were saved, by the cluster's clock, or zero.
	Time time.Time
	// ReadLog is nil if no logs were saved.
	ReadLog func(namespace, pod, container string, previous bool) (string, error)
}

// Mapper implements Interface.
func (s *Saved) Mapper() meta.RESTMapper {
	catalog := &Catalog{}
	catalog.current.Store(servedOf(s.Kinds))
	return catalog
}

// List gives all in one page. It leaves out an object that does not fit the Go type of the list.
func (s *Saved) List(_ context.Context, into client.ObjectList, opts ...client.ListOption) error {
	options, kind := new(client.ListOptions).ApplyOptions(opts), itemKind(into)
	name, named := selectedName(options)
	var items []runtime.Object
	for _, object := range s.Objects[kind.GroupKind()] {
		switch {
		case options.Namespace != "" && options.Namespace != object.GetNamespace():
		case named && name != object.GetName():
		case options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(object.GetLabels())):
		default:
			item := newItem(into, kind)
			if loose, isLoose := item.(*unstructured.Unstructured); isLoose {
				loose.Object = maps.Clone(object.Object) // A feed sets the kind of what it reads.
			} else if runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, item) != nil {
				continue
			}
			items = append(items, item)
		}
	}
	return meta.SetList(into, items)
}

// Logs gives the whole of a saved log.
func (s *Saved) Logs(_ context.Context, namespace, pod, container string, previous bool, _ int) (string, error) {
	if s.ReadLog == nil {
		return "", ErrUnsupported
	}
	return s.ReadLog(namespace, pod, container, previous)
}

// Skew makes the moment of saving the present.
func (s *Saved) Skew() time.Duration {
	if s.Time.IsZero() {
		return 0
	}
	return time.Until(s.Time)
}

// Get is not supported. A feed calls it only when a list is refused, and List never refuses.
func (*Saved) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return ErrUnsupported
}
