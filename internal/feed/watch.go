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

	"github.com/kwait/kwait/internal/kube"
)

const (
	// A streaming list that is silent for this long, at its start or later, is given up for a plain list.
	stallAfter       = 2 * time.Second
	watchOpensWithin = 5 * time.Second
	// A watch that ends sooner than this with no event never really opened: client-go turns a cut connection into an empty
	// watch.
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
func (f *Feed[T]) open(ctx context.Context, options metav1.ListOptions, within time.Duration) (watch.Interface, error) {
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
	return &cancelWatch{watcher, cancel}, nil
}

// cancelWatch releases a watch's context along with the watch.
type cancelWatch struct {
	watch.Interface
	cancel context.CancelFunc
}

func (s *cancelWatch) Stop() {
	s.cancel()
	s.Interface.Stop()
}

// stream reads a streaming list up to the bookmark that closes its initial events.
func (f *Feed[T]) stream(ctx context.Context) (listing[T], error) {
	options := watchFrom("")
	options.SendInitialEvents, options.ResourceVersionMatch = new(true), metav1.ResourceVersionMatchNotOlderThan
	watcher, err := f.open(ctx, options, stallAfter)
	if err != nil {
		return listing[T]{}, err
	}
	read, err := f.initialEvents(ctx, watcher)
	if err != nil {
		watcher.Stop()
		return listing[T]{}, err
	}
	// A reader with no resource versions, such as a fake client, cannot start a watch where a list ended. Only a streaming
	// list misses no change there.
	f.cannotResume = read.version == ""
	read.watch = watcher
	return read, nil
}

func (f *Feed[T]) initialEvents(ctx context.Context, watcher watch.Interface) (read listing[T], err error) {
	items := map[client.ObjectKey]T{}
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
			read.objects += countChange(event.Type)
			if f.Query.isCrowdedBy(read.objects) {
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

// follow passes on the changes after a read, and resumes a watch that is cut. It tells whether any of the watches
// worked, that is, sent an event or lasted for shortestWatch.
func (f *Feed[T]) follow(ctx context.Context, read listing[T]) (worked bool, err error) {
	if read.noWatch != nil {
		return false, read.noWatch
	}
	for watcher, resumed := read.watch, false; ; watcher, resumed = nil, true {
		if watcher == nil {
			if watcher, err = f.open(ctx, watchFrom(f.version), watchOpensWithin); err != nil {
				return worked, err
			}
		}
		f.hasWatched = true
		opened, before := time.Now(), f.version
		for err = nil; err == nil; {
			err = f.forwardNext(ctx, watcher)
		}
		watcher.Stop()
		useful := f.version != before || time.Since(opened) >= shortestWatch
		worked = worked || useful
		resumable := errors.Is(err, errCut) && ctx.Err() == nil && f.version != ""
		if !resumable || resumed && !useful {
			return worked, err
		}
		f.Send(Update[T]{Type: Resumed, Err: err})
	}
}

// forwardNext waits for one event, and sends what it changes.
func (f *Feed[T]) forwardNext(ctx context.Context, watcher watch.Interface) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case event, open := <-watcher.ResultChan():
		object, err := objectOf(event, open)
		if err != nil {
			return err
		}
		f.version = object.GetResourceVersion()
		if event.Type == watch.Bookmark {
			return nil
		}
		f.objects += countChange(event.Type)
		item, kept, err := f.keep(object)
		switch {
		case !kept:
		case event.Type == watch.Deleted:
			f.Send(Update[T]{Type: Deleted, Items: []T{item}})
		default:
			f.Send(Update[T]{Type: Changed, Items: []T{item}})
		}
		return err
	}
}

// countChange is what an event adds to the number of objects.
func countChange(event watch.EventType) int {
	switch event {
	case watch.Added:
		return 1
	case watch.Deleted:
		return -1
	default:
		return 0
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
	// A stream that breaks is reported in the form of a server's error.
	if cause, ok := apierrors.StatusCause(err, kube.WatchBroken); ok {
		return nil, fmt.Errorf("%w: %s", errCut, cause.Message)
	}
	return nil, err
}
