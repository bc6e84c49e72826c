package feed

import (
	"context"
	"errors"
	"fmt"
	"net/url"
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
	// A controller-runtime cache ends every list with this token, and cuts it at the limit.
	cacheCannotContinue = "continue-not-supported"
)

var (
	errCrowded  = errors.New("too many objects")
	errNoAnswer = errors.New("no answer from the server")
)

// reading is one consistent read of a query.
type reading[T any] struct {
	items []T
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
	if read.took = time.Since(began); err == nil {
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
	if !f.fake && (reread || f.streamStalls || f.Source.noStreaming.Load()) {
		read, err := f.listOrGet(plainCtx)
		if read.byGet || isRefusal(err) { // The user may still have the right to watch.
			if streamed, err := f.stream(ctx); err == nil {
				return streamed, nil
			}
		}
		return read, err
	}

	streamed, streamErr := f.stream(ctx)
	if streamErr == nil || apierrors.IsTooManyRequests(streamErr) { // A busy server is not helped by a list.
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
	if f.Query.Name == "" || !isRefusal(listErr) && !isReadersOwn(listErr) {
		return read, listErr
	}
	read, err := f.get(ctx)
	read.noWatch = listErr // A get gives no version to watch from.
	return read, err
}

// isReadersOwn tells an error that came from neither the server nor the network.
// A fake client and a cache reject a name selector with one.
func isReadersOwn(err error) bool {
	_, fromServer := errors.AsType[*apierrors.StatusError](err)
	_, fromNetwork := errors.AsType[*url.Error](err)
	return err != nil && !fromServer && !fromNetwork && !errors.Is(err, errNoAnswer)
}

// checkCrowding asks for one object, to learn how many there are.
func (f *Feed[T]) checkCrowding(ctx context.Context) error {
	if f.Query.MaxObjects == 0 {
		return nil
	}
	probe := f.Query
	probe.Form = Metadata
	probe.Form = formFor(probe, f.Source.reader)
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
func (f *Feed[T]) list(ctx context.Context, limit int) (reading[T], error) {
	var read reading[T]
	for next := ""; ; {
		page := f.Query.blankList()
		err := f.patiently(ctx, func(ctx context.Context) error {
			return f.Source.reader.List(ctx, page, f.Query.options(metav1.ListOptions{}), client.Limit(limit), client.Continue(next))
		})
		if err != nil {
			return read, err
		}
		read.version, next = page.GetResourceVersion(), page.GetContinue()
		if next == cacheCannotContinue && limit > 0 && meta.LenList(page) >= limit {
			return f.list(ctx, 0)
		}
		err = meta.EachListItem(page, func(object runtime.Object) error {
			item, kept, err := f.keep(object)
			if kept {
				read.items = append(read.items, item)
			}
			return err
		})
		if err != nil || next == "" || next == cacheCannotContinue {
			return read, err
		}
	}
}

func (f *Feed[T]) get(ctx context.Context) (reading[T], error) {
	read := reading[T]{byGet: true}
	object, _ := f.Query.blank("").(client.Object)
	err := f.patiently(ctx, func(ctx context.Context) error {
		return f.Source.reader.Get(ctx, client.ObjectKey{Namespace: f.Query.Namespace, Name: f.Query.Name}, object)
	})
	if isAbsence(err, f.Query.Name) {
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

// isAbsence tells the API server's word that this object does not exist from
// any other 404, such as a proxy's or that for an unknown path.
func isAbsence(err error, name string) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) &&
		status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name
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
