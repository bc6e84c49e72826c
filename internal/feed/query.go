package feed

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Form is how much of an object is read.
type Form int

// The forms, from the cheapest to the fullest.
const (
	// Metadata is enough where only existence matters.
	Metadata Form = iota
	// Typed travels as protobuf. A kind with no Go type is read as Unstructured.
	Typed
	// Unstructured keeps fields that this build's types do not know.
	Unstructured
)

// Query is what one feed reads.
type Query struct {
	Kind schema.GroupVersionKind
	// Resource is the kind's plural, for messages.
	Resource string
	Form     Form
	// An empty Namespace or Name means all.
	Namespace, Name string
	// Labels and Fields may be nil.
	Labels labels.Selector
	Fields fields.Selector
	// MaxObjects, when positive, makes the feed end as Crowded if its first read would
	// bring more, kept or not.
	MaxObjects int64
}

// Scope gives the query's namespace and name.
func (q Query) Scope() client.ObjectKey {
	return client.ObjectKey{Namespace: q.Namespace, Name: q.Name}
}

// explainRefusal wraps a 403 with the verbs that would have served the query.
func (q Query) explainRefusal(err error) error {
	verbs := "list or watch"
	if q.Name != "" {
		verbs = "get, list or watch"
	}
	return fmt.Errorf("not allowed to %s %s: %w; `kwait rbac` prints the rights needed", verbs, q, err)
}

// String gives the form "deployments.apps in namespace shop".
func (q Query) String() string {
	text := schema.GroupResource{Group: q.Kind.Group, Resource: q.Resource}.String()
	if q.Namespace != "" {
		text += " in namespace " + q.Namespace
	}
	return text
}

func (q Query) options(raw metav1.ListOptions) *client.ListOptions {
	options := &client.ListOptions{Namespace: q.Namespace, LabelSelector: q.Labels, FieldSelector: q.Fields, Raw: &raw}
	if q.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name)
	}
	return options
}

func (q Query) hasSelector() bool {
	return q.Labels != nil && !q.Labels.Empty() || q.Fields != nil && !q.Fields.Empty()
}

func (q Query) isCrowdedBy(objects int) bool {
	return q.MaxObjects > 0 && int64(objects) > q.MaxObjects
}

// blank makes an empty object, or with the suffix "List" an empty list.
func (q Query) blank(suffix string) runtime.Object {
	kind := q.Kind.GroupVersion().WithKind(q.Kind.Kind + suffix)
	var object runtime.Object
	switch list := suffix != ""; {
	case q.Form == Typed:
		object, _ = scheme.Scheme.New(kind) // Run has checked that it can.
	case q.Form == Metadata && list:
		object = &metav1.PartialObjectMetadataList{}
	case q.Form == Metadata:
		object = &metav1.PartialObjectMetadata{}
	case list:
		object = &unstructured.UnstructuredList{}
	default:
		object = &unstructured.Unstructured{}
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	return object
}

func (q Query) blankList() client.ObjectList {
	list, _ := q.blank("List").(client.ObjectList)
	return list
}
