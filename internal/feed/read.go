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

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/redact"
)

const (
	pageSize = 500
	// A request gets minTimeout, and twice as long each time that was too short.
	minTimeout = 5 * time.Second
	maxTimeout = 80 * time.Second
)

var errNoAnswer = errors.New("no answer from the server")

// listing is one consistent read of a query.
type listing[T any] struct {
	items []T
	// objects counts all that were read, also those that Keep dropped.
	objects int
	version string
	began   time.Time
	took    time.Duration
	byGet   bool
	// caughtUp tells that there are no items, since the changes up to version were sent in their place.
	caughtUp bool

	// watch is the rest of a streaming list.
	watch watch.Interface
	// noWatch is an error which shows that opening a watch would be of no use.
	noWatch error
}

// readInTurn reads once the source has room for another read.
func (f *Feed[T]) readInTurn(ctx context.Context, forSync bool) (read listing[T], err error) {
	select {
	case f.Source.reads <- struct{}{}:
		defer func() { <-f.Source.reads }()
	case <-ctx.Done():
		return read, ctx.Err()
	}
	began := time.Now()
	switch {
	case f.Query.MaxObjects > 0:
		read, err = f.readUnlessCrowded(ctx, forSync)
	case forSync && f.canCatchUp():
		read, err = f.catchUpOrRead(ctx)
	default:
		read, err = f.read(ctx, forSync)
	}
	read.began, read.took = began, time.Since(began)
	if err == nil {
		f.timeout = min(max(minTimeout, 2*read.took), maxTimeout)
	}
	return read, err
}

// read prefers a streaming list. For a Sync it prefers a plain list, since whatever holds back a watch would hold back
// a streaming list too. It hedges that request, since the watch's connection may be dead.
func (f *Feed[T]) read(ctx context.Context, forSync bool) (listing[T], error) {
	listCtx := ctx
	if forSync {
		listCtx = kube.Hedged(ctx)
	}
	if f.polling {
		return f.listOrGet(listCtx)
	}
	preferList := forSync || f.streamStalls || f.Source.noStreaming.Load()
	if preferList && !f.cannotResume {
		read, err := f.listOrGet(listCtx)
		if read.byGet || isRefusal(err) { // The user may still have the right to watch.
			if streamed, err := f.stream(ctx); err == nil || errors.Is(err, errCrowded) {
				return streamed, err
			}
		}
		return read, err
	}

	streamed, streamErr := f.stream(ctx)
	listIsNoHelp := apierrors.IsTooManyRequests(streamErr) || errors.Is(streamErr, errCrowded) || ctx.Err() != nil
	if streamErr == nil || listIsNoHelp {
		return streamed, streamErr
	}
	if apierrors.IsInvalid(streamErr) {
		f.Source.noStreaming.Store(true)
	}
	read, err := f.listOrGet(listCtx)
	f.streamStalls = err == nil && errors.Is(streamErr, errStalled)
	if isRefusal(streamErr) && !f.hasWatched {
		read.noWatch = streamErr
	}
	return read, err
}

func (f *Feed[T]) listOrGet(ctx context.Context) (listing[T], error) {
	if f.onlyGet {
		return f.get(ctx)
	}
	read, listErr := f.list(ctx)
	if f.Query.Name == "" || !isRefusal(listErr) {
		return read, listErr
	}
	read, err := f.get(ctx)
	read.noWatch = listErr // A get gives no version to watch from.
	return read, err
}

// list names no resource version: version "0" could be older than the apply just made.
func (f *Feed[T]) list(ctx context.Context) (listing[T], error) {
	var read listing[T]
	for next := ""; ; {
		page, options := f.Query.blankList(), f.Query.options(metav1.ListOptions{})
		err := f.withTimeout(ctx, func(ctx context.Context) error {
			return f.Source.client.List(ctx, page, options, client.Limit(pageSize), client.Continue(next))
		})
		if err != nil {
			return read, err
		}
		read.version, next = page.GetResourceVersion(), page.GetContinue()
		read.objects += meta.LenList(page)
		if f.Query.isCrowdedBy(read.objects) {
			return read, errCrowded
		}
		err = meta.EachListItem(page, func(object runtime.Object) error {
			item, kept, err := f.keep(object)
			if kept {
				read.items = append(read.items, item)
			}
			return err
		})
		if err != nil || next == "" {
			return read, err
		}
	}
}

// peek lists the metadata of one object, for what the list itself tells: its version and how many objects follow.
func (f *Feed[T]) peek(ctx context.Context) (metav1.ListInterface, error) {
	query := f.Query
	query.Form = Metadata
	list := query.blankList()
	return list, f.Source.client.List(ctx, list, query.options(metav1.ListOptions{}), client.Limit(1))
}

func (f *Feed[T]) get(ctx context.Context) (listing[T], error) {
	read := listing[T]{byGet: true}
	object, _ := f.Query.blank("").(client.Object)
	err := f.withTimeout(ctx, func(ctx context.Context) error {
		return f.Source.client.Get(ctx, f.Query.Scope(), object)
	})
	if kube.IsAbsent(err, f.Query.Name) {
		return read, nil
	}
	if err != nil {
		return read, err
	}
	item, kept, err := f.keep(object)
	if kept {
		read.items = []T{item}
	}
	return read, err
}

func (f *Feed[T]) keep(raw runtime.Object) (item T, kept bool, err error) {
	object, ok := raw.(client.Object)
	if !ok {
		return item, false, fmt.Errorf("the server sent a %T in place of an object", raw)
	}
	if f.Query.Name != "" && object.GetName() != f.Query.Name {
		return item, false, nil
	}
	object.GetObjectKind().SetGroupVersionKind(f.Query.Kind) // Protobuf leaves it out.
	item, kept = f.Keep(redact.Object(object))
	return item, kept, nil
}

// withTimeout gives up a request that hangs, and allows a slow server more time on the next try.
func (f *Feed[T]) withTimeout(ctx context.Context, request func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	err := request(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = unlessPlugin(err, fmt.Errorf("%w in %s", errNoAnswer, f.timeout.Round(time.Second)))
		f.timeout = min(2*f.timeout, maxTimeout)
	}
	return err
}

// unlessPlugin gives the explanation for a request that was given up, or err if a credential plugin held the request
// up.
func unlessPlugin(err, explanation error) error {
	if _, ok := errors.AsType[*kube.PluginError](err); ok {
		return err
	}
	return explanation
}
