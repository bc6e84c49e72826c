package feed

import (
	"context"
	"errors"
	"fmt"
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
	stallAfter       = 2 * time.Second
	watchOpensWithin = 5 * time.Second
	// A watch that ends sooner, with nothing said, never really opened: client-go
	// turns a cut connection into an empty watch.
	shortestWatch = time.Second
)

var (
	errStalled = errors.New("the watch stalled")
	errCut     = errors.New("the connection was cut")
)

func watchFrom(version string) metav1.ListOptions {
	return metav1.ListOptions{ResourceVersion: version, AllowWatchBookmarks: true}
}

// open starts a watch, which the caller must stop.
func (f *Feed[T]) open(ctx context.Context, options metav1.ListOptions, within time.Duration) (*stopper, error) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(within, cancel)
	watcher, err := f.Source.client.Watch(ctx, f.Query.blankList(), f.Query.options(options))
	if inTime := timer.Stop(); !inTime {
		if err == nil {
			watcher.Stop()
		}
		err = unlessPlugin(err, fmt.Errorf("%w: %w in %s", errStalled, errNoAnswer, within))
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return &stopper{watcher, cancel}, nil
}

// stopper releases a watch's context along with the watch.
type stopper struct {
	watch.Interface
	cancel context.CancelFunc
}

func (s *stopper) Stop() {
	s.cancel()
	s.Interface.Stop()
}

// stream reads a streaming list up to the bookmark that closes its initial events.
func (f *Feed[T]) stream(ctx context.Context) (read reading[T], err error) {
	options := watchFrom("")
	options.SendInitialEvents, options.ResourceVersionMatch = new(true), metav1.ResourceVersionMatchNotOlderThan
	watcher, err := f.open(ctx, options, stallAfter)
	if err != nil {
		return read, err
	}
	if read, err = f.initialEvents(ctx, watcher); err != nil {
		watcher.Stop()
		return reading[T]{}, err
	}
	read.watch = watcher
	return read, nil
}

func (f *Feed[T]) initialEvents(ctx context.Context, watcher watch.Interface) (read reading[T], err error) {
	items, count := map[client.ObjectKey]T{}, 0
	stall := time.NewTimer(stallAfter)
	defer stall.Stop()
	for {
		select {
		case <-ctx.Done():
			return read, ctx.Err()
		case <-stall.C:
			return read, errStalled
		case event, open := <-watcher.ResultChan():
			object, err := objectOf(event, open)
			if err != nil {
				return read, err
			}
			if event.Type == watch.Bookmark {
				if object.GetAnnotations()[metav1.InitialEventsAnnotationKey] != "true" {
					continue
				}
				read.items, read.version = slices.Collect(maps.Values(items)), object.GetResourceVersion()
				return read, nil
			}
			if event.Type == watch.Added {
				count++
			}
			if f.Query.isCrowdedBy(count) {
				return read, errCrowded
			}
			item, kept, err := f.keep(object)
			if err != nil {
				return read, err
			}
			if key := client.ObjectKeyFromObject(object); kept && event.Type != watch.Deleted {
				items[key] = item
			} else {
				delete(items, key)
			}
			stall.Reset(stallAfter)
		}
	}
}

// follow passes on changes, and resumes a watch that is cut. It tells whether
// any watch brought news or lasted. With no error, it is time to read again.
func (f *Feed[T]) follow(ctx context.Context, from sequel) (worked bool, err error) {
	if from.noWatch != nil {
		return false, from.noWatch
	}
	watcher, version := from.watch, from.version
	for resumed := false; ; watcher, resumed = nil, true {
		if watcher == nil {
			if watcher, err = f.open(ctx, watchFrom(version), watchOpensWithin); err != nil {
				return worked, err
			}
		}
		f.watched = true
		opened, before := time.Now(), version
		err = f.forward(ctx, watcher, &version)
		watcher.Stop()
		useful := version != before || time.Since(opened) >= shortestWatch
		worked = worked || useful
		if !errors.Is(err, errCut) || ctx.Err() != nil || version == "" || resumed && !useful {
			return worked, err
		}
		f.Send(Update[T]{Type: Resumed, Err: err})
	}
}

func (f *Feed[T]) forward(ctx context.Context, watcher watch.Interface, version *string) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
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
			case event.Type == watch.Deleted:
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
	if object, ok := event.Object.(client.Object); ok && event.Type != watch.Error {
		return object, nil
	}
	err := apierrors.FromObject(event.Object)
	// client-go makes up a server's error when the stream breaks under it.
	if cause, ok := apierrors.StatusCause(err, "ClientWatchDecoding"); ok {
		return nil, fmt.Errorf("%w: %s", errCut, cause.Message)
	}
	return nil, err
}
