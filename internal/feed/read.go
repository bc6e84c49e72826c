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
)

const (
	pageSize = 500
	// A request gets firstPatience, and twice as long each time that was too short.
	firstPatience = 5 * time.Second
	lastPatience  = 80 * time.Second
)

var (
	errCrowded  = errors.New("too many objects")
	errNoAnswer = errors.New("no answer from the server")
)

// reading is one consistent read of a query.
type reading[T any] struct {
	items []T
	began time.Time
	took  time.Duration
	byGet bool
	sequel
}

// sequel is how to learn what changes after a reading.
type sequel struct {
	version string
	// watch is the rest of a streaming list.
	watch watch.Interface
	// noWatch is why there is no use in opening one.
	noWatch error
}

func (f *Feed[T]) readInTurn(ctx context.Context, reread bool) (reading[T], error) {
	select {
	case f.Source.reads <- struct{}{}:
		defer func() { <-f.Source.reads }()
	case <-ctx.Done():
		return reading[T]{}, ctx.Err()
	}
	began := time.Now()
	read, err := f.read(ctx, reread)
	read.began, read.took = began, time.Since(began)
	if err == nil {
		f.patience = min(max(firstPatience, 2*read.took), lastPatience)
	}
	return read, err
}

// read prefers a streaming list. A reread prefers a plain one, since whatever
// holds back a watch would hold back that too.
func (f *Feed[T]) read(ctx context.Context, reread bool) (reading[T], error) {
	if err := f.checkCrowding(ctx); err != nil {
		return reading[T]{}, err
	}
	plainCtx := ctx
	if reread {
		plainCtx = kube.OnFreshConnection(ctx)
	}
	if f.polling {
		return f.listOrGet(plainCtx)
	}
	if !f.onlyStreams && (reread || f.streamStalls || f.Source.noStreaming.Load()) {
		read, err := f.listOrGet(plainCtx)
		if read.byGet || isRefusal(err) { // The user may still have the right to watch.
			if streamed, err := f.stream(ctx); err == nil || errors.Is(err, errCrowded) {
				return streamed, err
			}
		}
		return read, err
	}

	streamed, streamErr := f.stream(ctx)
	// Neither a busy server nor a crowded query is helped by a list.
	if streamErr == nil || apierrors.IsTooManyRequests(streamErr) || errors.Is(streamErr, errCrowded) {
		return streamed, streamErr
	}
	if apierrors.IsInvalid(streamErr) {
		f.Source.noStreaming.Store(true)
	}
	read, err := f.listOrGet(plainCtx)
	f.streamStalls = err == nil && errors.Is(streamErr, errStalled)
	if isRefusal(streamErr) && !f.watched {
		read.noWatch = streamErr
	}
	return read, err
}

func (f *Feed[T]) listOrGet(ctx context.Context) (reading[T], error) {
	if f.onlyGet {
		return f.get(ctx)
	}
	read, listErr := f.list(ctx, pageSize)
	if f.Query.Name == "" || !isRefusal(listErr) {
		return read, listErr
	}
	read, err := f.get(ctx)
	read.noWatch = listErr // A get gives no version to watch from.
	return read, err
}

// checkCrowding asks for one object, to learn how many there are.
func (f *Feed[T]) checkCrowding(ctx context.Context) error {
	if f.Query.MaxObjects == 0 || f.Query.hasSelector() { // The server does not count what a selector matches.
		return nil
	}
	probe := f.Query
	probe.Form = Metadata
	list := probe.blankList()
	err := f.patiently(ctx, func(ctx context.Context) error {
		return f.Source.client.List(ctx, list, probe.options(metav1.ListOptions{}), client.Limit(1))
	})
	if err != nil {
		return err
	}
	if remaining := list.GetRemainingItemCount(); remaining != nil && *remaining >= f.Query.MaxObjects {
		return errCrowded
	}
	return nil
}

// list names no resource version: version "0" could be older than the apply just made.
func (f *Feed[T]) list(ctx context.Context, limit int) (reading[T], error) {
	var read reading[T]
	for next, count := "", 0; ; {
		page := f.Query.blankList()
		err := f.patiently(ctx, func(ctx context.Context) error {
			return f.Source.client.List(ctx, page, f.Query.options(metav1.ListOptions{}), client.Limit(limit), client.Continue(next))
		})
		if err != nil {
			return read, err
		}
		read.version, next = page.GetResourceVersion(), page.GetContinue()
		count += meta.LenList(page)
		if f.Query.isCrowdedBy(count) {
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

func (f *Feed[T]) get(ctx context.Context) (reading[T], error) {
	read := reading[T]{byGet: true}
	object, _ := f.Query.blank("").(client.Object)
	err := f.patiently(ctx, func(ctx context.Context) error {
		return f.Source.client.Get(ctx, client.ObjectKey{Namespace: f.Query.Namespace, Name: f.Query.Name}, object)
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
	item, kept = f.Keep(object)
	return item, kept, nil
}

// patiently gives up a request that hangs, and allows a slow server more time on the next try.
func (f *Feed[T]) patiently(ctx context.Context, request func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, f.patience)
	defer cancel()
	err := request(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = unlessPlugin(err, fmt.Errorf("%w in %s", errNoAnswer, f.patience.Round(time.Second)))
		f.patience = min(2*f.patience, lastPatience)
	}
	return err
}

// unlessPlugin explains a request that was given up, unless it never left a credential plugin.
func unlessPlugin(err, explanation error) error {
	if _, ok := errors.AsType[*kube.PluginError](err); ok {
		return err
	}
	return explanation
}
