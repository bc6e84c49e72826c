package saved

import (
	"context"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
)

const (
	pageSize = 500
	// maxListed bounds what is kept of one list.
	maxListed   = 5000
	maxRequests = 16
)

// query is one object, or a list.
type query struct {
	kind                    schema.GroupKind
	namespace, name, labels string
}

// reader reads from one cluster, and notes what it could not read. It is safe for concurrent use.
type reader struct {
	client *kube.Client

	mutex sync.Mutex
	// missing has the first failure to read each kind of thing.
	missing map[string]string
}

// readAll returns the objects in the order of the queries. If keep is not nil, it returns only those that keep accepts.
func (r *reader) readAll(
	ctx context.Context, queries []query, keep func(*unstructured.Unstructured) bool,
) []*unstructured.Unstructured {
	found := make([][]*unstructured.Unstructured, len(queries))
	inParallel(len(queries), func(i int) {
		var err error
		found[i], err = r.read(ctx, queries[i], keep)
		r.noteFailure(ctx, strings.ToLower(queries[i].kind.Kind)+" objects", err)
	})
	return slices.Concat(found...)
}

func (r *reader) read(
	ctx context.Context, q query, keep func(*unstructured.Unstructured) bool,
) (found []*unstructured.Unstructured, err error) {
	r.client.Catalog.Discover(ctx, q.kind.Group)
	kind, err := r.client.Catalog.Lookup(q.kind, "")
	if err != nil {
		return nil, err
	}
	// Even one object is read with a list, since the roles that kwait rbac prints do not allow get.
	raw := &metav1.ListOptions{LabelSelector: q.labels}
	if q.name != "" {
		raw.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, q.name).String()
	}
	options := &client.ListOptions{Namespace: q.namespace, Limit: pageSize, Raw: raw}
	for {
		page := &unstructured.UnstructuredList{}
		page.SetGroupVersionKind(kind.GVK.GroupVersion().WithKind(kind.GVK.Kind + "List"))
		err := r.client.List(ctx, page, options)
		if q.name != "" && (apierrors.IsForbidden(err) || apierrors.IsMethodNotSupported(err)) {
			return r.get(ctx, kind, q)
		}
		for _, object := range page.Items {
			object.SetGroupVersionKind(kind.GVK) // The items of a built-in kind's list have none.
			if keep == nil || keep(&object) {
				found = append(found, &object)
			}
		}
		options.Continue = page.GetContinue()
		if err != nil || options.Continue == "" {
			return found, err
		}
		if len(found) >= maxListed {
			r.note(kind.Plural, "only the first "+text.Count(len(found), "object")+" of a namespace were looked at")
			return found, nil
		}
	}
}

func (r *reader) get(ctx context.Context, kind kube.Kind, q query) ([]*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind.GVK)
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: q.namespace, Name: q.name}, object); err != nil {
		return nil, err
	}
	return []*unstructured.Unstructured{object}, nil
}

// noteFailure notes an error, unless it only means that there is nothing to read. The kubelet answers with a bad
// request for the log of a run that it does not have.
func (r *reader) noteFailure(ctx context.Context, what string, err error) {
	switch {
	case err == nil, apierrors.IsNotFound(err), meta.IsNoMatchError(err), apierrors.IsBadRequest(err):
	case apierrors.IsForbidden(err):
		r.note(what, "not allowed to read them")
	case ctx.Err() != nil:
		r.note(what, "no answer in time")
	default:
		r.note(what, text.Brief(redact.Text(err.Error())))
	}
}

func (r *reader) note(what, why string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.missing[what] == "" {
		r.missing[what] = why
	}
}

// inParallel calls work with each number below count, a few at a time.
func inParallel(count int, work func(i int)) {
	var running sync.WaitGroup
	slots := make(chan struct{}, maxRequests)
	for i := range count {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			work(i)
		})
	}
	running.Wait()
}
