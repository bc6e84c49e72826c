package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// WatchBroken is the cause in the error event that ends a watch whose stream broke, as client-go names it.
const WatchBroken = "ClientWatchDecoding"

// List decodes unstructured objects itself: client-go parses the same bytes several times, to find their kind.
func (c *Client) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := c.Catalog.loadForRead(ctx); err != nil {
		return err
	}
	loose, ok := list.(*unstructured.UnstructuredList)
	if !ok {
		return c.WithWatch.List(ctx, list, opts...)
	}
	body, err := c.openCollection(ctx, list, false, opts)
	if err != nil {
		return err
	}
	defer body.Close()
	var content struct {
		Kind     string       `json:"kind"`
		Metadata jsonObject   `json:"metadata"`
		Items    []jsonObject `json:"items"`
	}
	if err := json.UnmarshalDecode(newJSONDecoder(body), &content); err != nil {
		return fmt.Errorf("reading the list: %w", err)
	}
	if content.Kind == "" || content.Kind == "Status" { // A proxy's answer must not pass for an empty list.
		return errors.New("the server's answer is not a list")
	}
	loose.Object["metadata"] = map[string]any(content.Metadata)
	loose.Items = make([]unstructured.Unstructured, len(content.Items))
	for i, item := range content.Items {
		loose.Items[i].Object = item
	}
	return nil
}

// Watch decodes unstructured objects itself, for the same reason as List.
func (c *Client) Watch(
	ctx context.Context, list client.ObjectList, opts ...client.ListOption,
) (watch.Interface, error) {
	if err := c.Catalog.loadForRead(ctx); err != nil {
		return nil, err
	}
	if _, ok := list.(*unstructured.UnstructuredList); !ok {
		return c.WithWatch.Watch(ctx, list, opts...)
	}
	body, err := c.openCollection(ctx, list, true, opts)
	if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, WatchBroken)
	logger := logr.FromContextOrDiscard(ctx)
	decoder := eventDecoder{body, newJSONDecoder(body)}
	return watch.NewStreamWatcherWithLogger(logger, decoder, reporter), nil
}

func (c *Client) openCollection(
	ctx context.Context, list client.ObjectList, watches bool, opts []client.ListOption,
) (io.ReadCloser, error) {
	kind := itemKind(list)
	mapping, err := c.Catalog.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	options := new(client.ListOptions).ApplyOptions(opts)
	parameters := *options.AsListOptions()
	parameters.Watch = watches
	return c.getJSON(kind.GroupVersion(), mapping.Resource.Resource).
		NamespaceIfScoped(options.Namespace, mapping.Scope.Name() == meta.RESTScopeNameNamespace).
		SpecificallyVersionedParams(&parameters, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		Stream(ctx)
}

// eventDecoder is a watch.Decoder.
type eventDecoder struct {
	body   io.Closer
	events *jsontext.Decoder
}

func (d eventDecoder) Close() { _ = d.body.Close() }

func (d eventDecoder) Decode() (watch.EventType, runtime.Object, error) {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object jsonObject      `json:"object"`
	}
	err := json.UnmarshalDecode(d.events, &event)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "", nil, io.ErrUnexpectedEOF // The watcher knows a cut stream only by this very value.
	}
	if err != nil {
		return "", nil, err
	}
	if event.Object == nil {
		return "", nil, errors.New("the event has no object")
	}
	switch event.Type {
	case watch.Added, watch.Modified, watch.Deleted, watch.Bookmark:
		return event.Type, &unstructured.Unstructured{Object: event.Object}, nil
	case watch.Error:
		status := &metav1.Status{}
		return event.Type, status, runtime.DefaultUnstructuredConverter.FromUnstructured(event.Object, status)
	default:
		return "", nil, fmt.Errorf("the event has the unknown type %q", event.Type)
	}
}
