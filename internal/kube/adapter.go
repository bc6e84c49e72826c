package kube

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A controller-runtime cache ends every list with this token, and cuts it at the limit.
const cacheCannotContinue = "continue-not-supported"

// Adapt makes any reader answer as an API server does, even controller-runtime's cache and fake client. A request for
// which the reader has no method gives ErrUnsupported. An Interface is returned as it is.
func Adapt(reader client.Reader, mapper meta.RESTMapper) Interface {
	if ours, ok := reader.(Interface); ok {
		return ours
	}
	return &adapter{reader: reader, mapper: mapper}
}

type adapter struct {
	reader client.Reader
	mapper meta.RESTMapper
}

func (a *adapter) Mapper() meta.RESTMapper { return a.mapper }

// hasType tells whether the reader can give a kind as a Go type or as metadata. Any other is read as unstructured.
func (a *adapter) hasType(kind schema.GroupVersionKind) bool {
	reader, ok := a.reader.(interface{ Scheme() *runtime.Scheme })
	// Only built-in kinds count: a fake client adds others to its scheme as unstructured.
	return ok && scheme.Scheme.Recognizes(kind) && reader.Scheme().Recognizes(kind)
}

func (a *adapter) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	kind := into.GetObjectKind().GroupVersionKind()
	if _, loose := into.(runtime.Unstructured); loose || a.hasType(kind) {
		return a.reader.Get(ctx, key, into, opts...)
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := a.reader.Get(ctx, key, object, opts...); err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into)
}

func (a *adapter) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	options, kind := new(client.ListOptions).ApplyOptions(opts), itemKind(into)
	list := a.readableList(into)
	err := a.listWhole(ctx, list, options)
	// A fake client and a cache reject a name selector.
	if name, named := selectedName(options); named && isReadersOwn(err) && ctx.Err() == nil {
		return a.listByGet(ctx, into, kind, client.ObjectKey{Namespace: options.Namespace, Name: name})
	}
	if loose, ok := list.(*unstructured.UnstructuredList); ok && err == nil && list != into {
		return runtime.DefaultUnstructuredConverter.FromUnstructured(loose.UnstructuredContent(), into)
	}
	return err
}

// readableList gives the list itself, or an unstructured one if the reader could not fill it.
func (a *adapter) readableList(list client.ObjectList) client.ObjectList {
	if _, loose := list.(runtime.Unstructured); loose || a.hasType(itemKind(list)) {
		return list
	}
	loose := &unstructured.UnstructuredList{}
	loose.SetGroupVersionKind(list.GetObjectKind().GroupVersionKind())
	return loose
}

// listWhole gives a page, or all objects if the reader has no further pages.
func (a *adapter) listWhole(ctx context.Context, list client.ObjectList, options *client.ListOptions) error {
	kind := list.GetObjectKind().GroupVersionKind()
	err := a.reader.List(ctx, list, options)
	if err != nil || list.GetContinue() != cacheCannotContinue {
		return err
	}
	if options.Limit > 0 && int64(meta.LenList(list)) >= options.Limit {
		unlimited := *options
		unlimited.Limit, unlimited.Raw = 0, nil
		list.GetObjectKind().SetGroupVersionKind(kind)
		err = a.reader.List(ctx, list, &unlimited)
	}
	list.SetContinue("")
	return err
}

func (a *adapter) listByGet(
	ctx context.Context, into client.ObjectList, kind schema.GroupVersionKind, key client.ObjectKey,
) error {
	object := newItem(into, kind)
	err := a.Get(ctx, key, object)
	if IsAbsent(err, key.Name) {
		return meta.SetList(into, nil)
	}
	if err != nil {
		return err
	}
	return meta.SetList(into, []runtime.Object{object})
}

func (a *adapter) Logs(
	ctx context.Context, namespace, pod, container string, previous bool, lines int,
) (string, error) {
	if reader, ok := a.reader.(logReader); ok {
		return reader.Logs(ctx, namespace, pod, container, previous, lines)
	}
	return "", ErrUnsupported
}

func (a *adapter) FollowLogs(ctx context.Context, namespace, pod string, options LogOptions) (io.ReadCloser, error) {
	if reader, ok := a.reader.(logFollower); ok {
		return reader.FollowLogs(ctx, namespace, pod, options)
	}
	return nil, ErrUnsupported
}

func (a *adapter) Scale(ctx context.Context, kind Kind, namespace, name string) (*autoscalingv1.Scale, error) {
	if reader, ok := a.reader.(scaleReader); ok {
		return reader.Scale(ctx, kind, namespace, name)
	}
	return nil, ErrUnsupported
}

func (a *adapter) Skew() time.Duration {
	if reader, ok := a.reader.(skewReader); ok {
		return reader.Skew()
	}
	return 0
}

// isReadersOwn tells whether an error came from the reader itself, and from neither the server nor the network.
func isReadersOwn(err error) bool {
	_, fromServer := errors.AsType[*apierrors.StatusError](err)
	_, fromNetwork := errors.AsType[*url.Error](err)
	return err != nil && !fromServer && !fromNetwork
}

func selectedName(options *client.ListOptions) (name string, found bool) {
	if options.FieldSelector == nil {
		return "", false
	}
	return options.FieldSelector.RequiresExactMatch(metav1.ObjectNameField)
}

func itemKind(list client.ObjectList) schema.GroupVersionKind {
	kind := list.GetObjectKind().GroupVersionKind()
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	return kind
}

// Items gives the objects of a list, whatever its Go type.
func Items(list client.ObjectList) (objects []client.Object) {
	_ = meta.EachListItem(list, func(item runtime.Object) error { // It fails only for a type that is no list.
		object, _ := item.(client.Object)
		objects = append(objects, object)
		return nil
	})
	return objects
}

// newItem makes an empty object of the type that the list holds.
func newItem(list client.ObjectList, kind schema.GroupVersionKind) client.Object {
	var object client.Object = &unstructured.Unstructured{}
	switch list.(type) {
	case *unstructured.UnstructuredList:
	case *metav1.PartialObjectMetadataList:
		object = &metav1.PartialObjectMetadata{}
	default:
		if typed, err := scheme.Scheme.New(kind); err == nil {
			object, _ = typed.(client.Object)
		}
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	return object
}
