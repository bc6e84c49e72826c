package feed

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
)

// Form is how much of an object is read.
type Form int

// The forms, from the cheapest to the fullest.
const (
	// Metadata is enough where only existence matters. Not every reader can give it for every kind.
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
	// MaxObjects, when positive, makes the feed end as Crowded rather than read more.
	MaxObjects int64
}

// RefusedError is a read that the user has no right to.
type RefusedError struct {
	Query Query
	Err   error
}

func (e *RefusedError) Error() string {
	verbs := "list or watch"
	if e.Query.Name != "" {
		verbs = "get, list or watch"
	}
	return fmt.Sprintf("not allowed to %s %s: %v; `kwait rbac` prints the rights needed", verbs, e.Query, e.Err)
}

func (e *RefusedError) Unwrap() error { return e.Err }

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

// matches repeats the server's filter by label, for readers that ignore a watch's options.
func (q Query) matches(object client.Object) bool {
	return q.Labels == nil || q.Labels.Matches(labels.Set(object.GetLabels()))
}

// formFor gives the nearest form that the reader can decode.
func formFor(q Query, reader client.Reader) Form {
	withScheme, ok := reader.(interface{ Scheme() *runtime.Scheme })
	if ok && withScheme.Scheme().Recognizes(q.Kind) && scheme.Scheme.Recognizes(q.Kind) {
		return q.Form
	}
	// A fake client cannot list the metadata of a kind that has no Go type.
	if _, ours := reader.(*kube.Client); ours && q.Form == Metadata {
		return Metadata
	}
	return Unstructured
}

// blank makes an empty object, or with the suffix "List" an empty list.
func (q Query) blank(suffix string) runtime.Object {
	kind := q.Kind.GroupVersion().WithKind(q.Kind.Kind + suffix)
	var object runtime.Object
	switch list := suffix != ""; {
	case q.Form == Typed:
		object, _ = scheme.Scheme.New(kind) // formFor has checked that it can.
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

// inForm gives an object the kind, which protobuf leaves out, and the form that
// was asked for: a fake client's watch sends whichever form it has stored.
func (q Query) inForm(object client.Object) (client.Object, error) {
	loose, isLoose := object.(*unstructured.Unstructured)
	_, isMetadata := object.(*metav1.PartialObjectMetadata)
	switch {
	case q.Form == Metadata && !isMetadata:
		object = meta.AsPartialObjectMetadata(object)
	case q.Form == Unstructured && !isLoose:
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
		if err != nil {
			return nil, err
		}
		object = &unstructured.Unstructured{Object: content}
	case q.Form == Typed && isLoose:
		object, _ = q.blank("").(client.Object)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, object); err != nil {
			return nil, err
		}
	}
	object.GetObjectKind().SetGroupVersionKind(q.Kind)
	return object, nil
}
