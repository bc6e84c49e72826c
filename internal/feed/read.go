package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	pageSize = 500
	// A request gets firstPatience, and twice as long each time that was too short.
	firstPatience = 5 * time.Second
	lastPatience  = 80 * time.Second
)

var errCrowded = errors.New("too many objects")

// reading is one consistent read of a query.
type reading[T any] struct {
	items   []T
	version string
	// watch is the rest of a streaming list.
	watch watch.Interface
}

// read tries a streaming list, a paged list and, for one name, a get.
func (f *Feed[T]) read(ctx context.Context, distrustWatch bool) (reading[T], error) {
	if err := f.checkCrowding(ctx); err != nil {
		return reading[T]{}, err
	}
	onlyWay := f.mayNotList && f.Query.Name == ""
	if !f.polling && !f.Source.noStreaming.Load() && (!distrustWatch || onlyWay) {
		read, err := f.stream(ctx)
		if err == nil || apierrors.IsTooManyRequests(err) { // A busy server is not helped by a list.
			return read, err
		}
		if apierrors.IsInvalid(err) {
			f.Source.noStreaming.Store(true)
		}
	}
	if !f.mayNotList || onlyWay {
		read, err := f.list(ctx)
		f.listed = f.listed || err == nil
		f.mayNotList = !f.listed && apierrors.IsForbidden(err)
		// A fake client rejects a name selector, with an error of no particular type.
		_, fromServer := errors.AsType[*apierrors.StatusError](err)
		if err == nil || f.Query.Name == "" || fromServer && !f.mayNotList || errors.Is(err, errNoAnswer) {
			return read, err
		}
	}
	return f.get(ctx)
}

// checkCrowding asks for one object, to learn how many there are.
func (f *Feed[T]) checkCrowding(ctx context.Context) error {
	if f.Query.MaxObjects == 0 {
		return nil
	}
	probe := f.Query
	probe.Form = Metadata
	list := probe.blankList()
	err := f.patiently(ctx, func(ctx context.Context) error {
		return f.Source.reader.List(ctx, list, probe.options(metav1.ListOptions{}), client.Limit(1))
	})
	if err != nil {
		return err
	}
	if remaining := list.GetRemainingItemCount(); remaining != nil && *remaining >= f.Query.MaxObjects {
		return errCrowded
	}
	f.Query.MaxObjects = 0
	return nil
}

// list names no resource version: version "0" could be older than the apply just made.
func (f *Feed[T]) list(ctx context.Context) (reading[T], error) {
	var read reading[T]
	for next := ""; ; {
		page := f.Query.blankList()
		err := f.patiently(ctx, func(ctx context.Context) error {
			return f.Source.reader.List(ctx, page, f.Query.options(metav1.ListOptions{}), client.Limit(pageSize), client.Continue(next))
		})
		if err != nil {
			return read, err
		}
		err = meta.EachListItem(page, func(object runtime.Object) error {
			item, kept, err := f.keep(object)
			if kept {
				read.items = append(read.items, item)
			}
			return err
		})
		read.version, next = page.GetResourceVersion(), page.GetContinue()
		if err != nil || next == "" {
			return read, err
		}
	}
}

func (f *Feed[T]) get(ctx context.Context) (reading[T], error) {
	object, _ := f.Query.blank("").(client.Object)
	err := f.patiently(ctx, func(ctx context.Context) error {
		return f.Source.reader.Get(ctx, client.ObjectKey{Namespace: f.Query.Namespace, Name: f.Query.Name}, object)
	})
	if err != nil {
		// A 404 that is not the API server's own, such as a proxy's, proves nothing.
		if apierrors.IsUnexpectedServerError(err) {
			return reading[T]{}, err
		}
		return reading[T]{}, client.IgnoreNotFound(err)
	}
	item, kept, err := f.keep(object)
	if !kept {
		return reading[T]{}, err
	}
	return reading[T]{items: []T{item}}, nil
}

func (f *Feed[T]) keep(raw runtime.Object) (item T, kept bool, err error) {
	object, ok := raw.(client.Object)
	if !ok {
		return item, false, fmt.Errorf("the server sent a %T in place of an object", raw)
	}
	if f.Query.Name != "" && object.GetName() != f.Query.Name {
		return item, false, nil
	}
	if object, err = f.Query.inForm(object); err != nil {
		return item, false, err
	}
	item, kept = f.Keep(object)
	return item, kept, nil
}

var errNoAnswer = errors.New("no answer from the server")

// patiently gives up a request that hangs, and allows a slow server more time on the next try.
func (f *Feed[T]) patiently(ctx context.Context, request func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, f.patience)
	defer cancel()
	err := request(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return f.losePatience()
	}
	return err
}

func (f *Feed[T]) losePatience() error {
	err := fmt.Errorf("%w in %s", errNoAnswer, f.patience)
	f.patience = min(2*f.patience, lastPatience)
	return err
}
