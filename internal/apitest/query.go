package apitest

import (
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// query is a request for objects. The type of its list is the form to answer in.
type query struct {
	kind    schema.GroupVersionKind
	name    string
	options *client.ListOptions
	list    runtime.Object
}

func newQuery(list client.ObjectList, options []client.ListOption) *query {
	q := &query{kind: list.GetObjectKind().GroupVersionKind(), list: list}
	q.kind.Kind, q.options = strings.TrimSuffix(q.kind.Kind, "List"), new(client.ListOptions).ApplyOptions(options)
	if q.options.FieldSelector != nil {
		q.name, _ = q.options.FieldSelector.RequiresExactMatch(metav1.ObjectNameField)
	}
	return q
}

func (q *query) request(verb string) Request {
	return Request{verb, q.kind.GroupKind(), q.options.Namespace, q.name}
}

func (q *query) matches(o client.Object) bool {
	return o.GetObjectKind().GroupVersionKind().GroupKind() == q.kind.GroupKind() &&
		(q.name == "" || q.name == o.GetName()) &&
		(q.options.Namespace == "" || q.options.Namespace == o.GetNamespace()) &&
		(q.options.LabelSelector == nil || q.options.LabelSelector.Matches(labels.Set(o.GetLabels())))
}

func (q *query) blank() client.Object {
	var object runtime.Object
	switch q.list.(type) {
	case *unstructured.UnstructuredList:
		object = &unstructured.Unstructured{}
	case *metav1.PartialObjectMetadataList:
		object = &metav1.PartialObjectMetadata{}
	default:
		var err error
		object, err = scheme.Scheme.New(q.kind)
		utilruntime.Must(err)
	}
	object.GetObjectKind().SetGroupVersionKind(q.kind)
	blank, _ := object.(client.Object)
	return blank
}

func (q *query) inForm(stored client.Object) client.Object {
	object := q.blank()
	convert(stored, object)
	return object
}

// convert fills an object of any form with a copy of a stored one. The first two cases only save time.
func convert(stored, into client.Object) {
	partial, isPartial := into.(*metav1.PartialObjectMetadata)
	typed, isTyped := stored.(metav1.ObjectMetaAccessor)
	switch {
	case reflect.TypeOf(stored) == reflect.TypeOf(into):
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(stored.DeepCopyObject()).Elem())
	case isPartial && isTyped:
		metadata, _ := typed.GetObjectMeta().(*metav1.ObjectMeta)
		metadata.DeepCopyInto(&partial.ObjectMeta)
	default:
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(stored)
		utilruntime.Must(err)
		utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(content, into))
	}
}
