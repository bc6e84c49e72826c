package apitest

import (
	"context"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// openWatch is under the server's lock.
type openWatch struct {
	*watch.ProxyWatcher

	query *query
	// version is the resource version up to which changes have been queued.
	version       int
	queue         []queuedEvent
	wake          chan struct{}
	silent, isCut bool
}

type queuedEvent struct {
	watch.Event
	due time.Time
}

// Watch starts from a resource version, or with none as a streaming list.
func (s *Server) Watch(ctx context.Context, list client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	q := newQuery(list, options)
	if err := s.Receive(ctx, q.request("watch")); err != nil {
		return nil, err
	}
	events := make(chan watch.Event)
	open := &openWatch{ProxyWatcher: watch.NewProxyWatcher(events), query: q, wake: make(chan struct{}, 1)}
	s.With(func() {
		var err error
		if open.version, err = strconv.Atoi(q.options.Raw.ResourceVersion); err != nil {
			s.sendInitialEvents(open)
		} else if open.version < s.compacted {
			open.cut(apierrors.NewResourceExpired("too old resource version"))
		}
		s.watches = append(s.watches, open)
	})
	go s.deliver(open, events)
	s.DelayAnswer(ctx, q.kind.Kind)
	return open.ProxyWatcher, nil
}

func (s *Server) sendInitialEvents(open *openWatch) {
	open.version = s.version()
	for _, item := range s.matching(open.query) {
		open.push(watch.Event{Type: watch.Added, Object: item}, 0)
	}
	bookmark := open.query.blank()
	bookmark.SetResourceVersion(strconv.Itoa(open.version))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	open.push(watch.Event{Type: watch.Bookmark, Object: bookmark}, 0)
}

// deliver passes on the queued events, each when it is due, until the watch is stopped or has been cut.
func (s *Server) deliver(open *openWatch, events chan<- watch.Event) {
	defer close(events)
	for isCut := false; !isCut; {
		select {
		case <-open.wake:
		case <-open.StopChan():
			return
		}
		s.mu.Lock()
		queue := open.queue
		open.queue, isCut = nil, open.isCut
		s.mu.Unlock()
		for _, next := range queue {
			if early := time.Until(next.due); early > 0 {
				select {
				case <-time.After(early):
				case <-open.StopChan():
					return
				}
			}
			select {
			case events <- next.Event:
			case <-open.StopChan():
				return
			}
		}
	}
}

func (w *openWatch) hasEnded() bool { return w.isCut || w.Stopping() }

// send queues the changes as this watch sees them: an object that comes to match is added, and one that ceases to is
// deleted.
func (w *openWatch) send(changes []change, lag time.Duration) {
	for _, c := range changes {
		matched := c.before != nil && w.query.matches(c.before)
		switch matches := c.verb != watch.Deleted && w.query.matches(c.object); {
		case matches && matched:
			w.push(watch.Event{Type: watch.Modified, Object: w.query.inForm(c.object)}, lag)
		case matches:
			w.push(watch.Event{Type: watch.Added, Object: w.query.inForm(c.object)}, lag)
		case matched:
			w.push(watch.Event{Type: watch.Deleted, Object: w.query.inForm(c.object)}, lag)
		}
	}
}

func (w *openWatch) push(event watch.Event, lag time.Duration) {
	w.queue = append(w.queue, queuedEvent{event, time.Now().Add(lag)})
	w.signal()
}

func (w *openWatch) cut(err *apierrors.StatusError) {
	if err != nil {
		w.push(watch.Event{Type: watch.Error, Object: &err.ErrStatus}, 0)
	}
	w.isCut = true
	w.signal()
}

func (w *openWatch) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}
