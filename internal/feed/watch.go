package feed

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// A streaming list that takes longer to begin, or to go on, is given up for a plain one.
	streamBeginsWithin = time.Second
	streamGoesOnWithin = 3 * time.Second
	// A watch that ends sooner, with nothing said, never really opened: client-go
	// turns a cut connection into an empty watch.
	shortestWatch = time.Second
)

var (
	errStalled = errors.New("the streaming list stalled")
	errCut     = errors.New("the connection was cut")
)

func watchFrom(version string) metav1.ListOptions {
	return metav1.ListOptions{ResourceVersion: version, AllowWatchBookmarks: true}
}

// open starts a watch that lasts until ctx ends.
func (f *Feed[T]) open(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(f.patience, cancel)
	watcher, err := f.Source.watcher.Watch(ctx, f.Query.blankList(), f.Query.options(options))
	if inTime := timer.Stop(); !inTime {
		if err == nil {
			watcher.Stop()
		}
		return nil, f.losePatience()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, watcher.Stop)
	return stopper{watcher, cancel}, nil
}

// stopper releases a watch's context along with the watch.
type stopper struct {
	watch.Interface
	cancel context.CancelFunc
}

func (s stopper) Stop() { s.cancel() }

// stream reads a streaming list up to the bookmark that closes its initial events.
func (f *Feed[T]) stream(ctx context.Context) (reading[T], error) {
	options := watchFrom("")
	options.SendInitialEvents, options.ResourceVersionMatch = new(true), metav1.ResourceVersionMatchNotOlderThan
	watcher, err := f.open(ctx, options)
	if err != nil {
		return reading[T]{}, err
	}
	read, err := f.initialEvents(ctx, watcher)
	if err != nil {
		watcher.Stop()
	}
	return read, err
}

func (f *Feed[T]) initialEvents(ctx context.Context, watcher watch.Interface) (reading[T], error) {
	items := map[client.ObjectKey]T{}
	stall := time.NewTimer(streamBeginsWithin)
	defer stall.Stop()
	for {
		select {
		case <-ctx.Done():
			return reading[T]{}, ctx.Err()
		case <-stall.C:
			return reading[T]{}, errStalled
		case event, open := <-watcher.ResultChan():
			object, err := objectOf(event, open)
			if err != nil {
				return reading[T]{}, err
			}
			if event.Type == watch.Bookmark {
				if object.GetAnnotations()[metav1.InitialEventsAnnotationKey] != "true" {
					continue
				}
				f.watched = true
				return reading[T]{items: slices.Collect(maps.Values(items)), version: object.GetResourceVersion(), watch: watcher}, nil
			}
			item, kept, err := f.keep(object)
			if err != nil {
				return reading[T]{}, err
			}
			if key := client.ObjectKeyFromObject(object); kept && event.Type != watch.Deleted {
				items[key] = item
			} else {
				delete(items, key)
			}
			stall.Reset(streamGoesOnWithin)
		}
	}
}

// follow passes on changes, and resumes a watch that closes. watcher may be nil.
func (f *Feed[T]) follow(ctx context.Context, watcher watch.Interface, version string) error {
	for cuts := 0; ; watcher = nil {
		if watcher == nil {
			var err error
			if watcher, err = f.open(ctx, watchFrom(version)); err != nil {
				return err
			}
		}
		f.watched = true
		opened, from := time.Now(), version
		err := f.forward(ctx, watcher, &version)
		watcher.Stop()
		if !errors.Is(err, errCut) {
			return err
		}
		if cuts++; version != from || time.Since(opened) >= shortestWatch {
			cuts = 1
		}
		if cuts > 1 || version == "" {
			return err
		}
		f.Send(Update[T]{Type: Resumed, Err: err})
	}
}

func (f *Feed[T]) forward(ctx context.Context, watcher watch.Interface, version *string) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-f.Reread:
			return nil
		case event, open := <-watcher.ResultChan():
			object, err := objectOf(event, open)
			if err != nil {
				return err
			}
			*version = object.GetResourceVersion()
			if event.Type == watch.Bookmark {
				continue
			}
			item, kept, err := f.keep(object)
			switch {
			case err != nil:
				return err
			case !kept:
			case event.Type == watch.Deleted || !f.Query.matches(object):
				f.Send(Update[T]{Type: Deleted, Items: []T{item}})
			default:
				f.Send(Update[T]{Type: Changed, Items: []T{item}})
			}
		}
	}
}

func objectOf(event watch.Event, open bool) (client.Object, error) {
	if !open {
		return nil, errCut
	}
	object, ok := event.Object.(client.Object)
	if !ok || event.Type == watch.Error {
		return nil, apierrors.FromObject(event.Object)
	}
	return object, nil
}
