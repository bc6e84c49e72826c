package feed

import (
	"net/http"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

// retried is long enough for the first retry, whatever its jitter, and too short for a second.
const retried = 2 * firstBackoff

func TestStreamingList(t *testing.T) {
	bubble(t, "is synced only by the closing bookmark", func(t *testing.T) {
		s := newServer()
		r := run(t, sourceOf(s, 0), allConfigMaps)
		s.send(watch.Added, "a=1")
		r.want()
		s.sendBookmark("11", "")
		r.want()
		s.sendBookmark("11", "false")
		r.want()
		s.send(watch.Added, "b=1")
		s.sendBookmark("12", "true")
		r.want("synced a=1 b=1")
		s.wantRequests(t, "stream")
	})
	bubble(t, "folds in updates and deletes", func(t *testing.T) {
		s := newServer()
		r := run(t, sourceOf(s, 0), allConfigMaps)
		for _, object := range []string{"a=1", "b=1", "c=1", "unwanted=1"} {
			s.send(watch.Added, object)
		}
		s.send(watch.Modified, "a=2")
		s.send(watch.Deleted, "b=1")
		s.send(watch.Deleted, "c=1")
		s.send(watch.Added, "c=2")
		s.sendBookmark("20", "true")
		r.want("synced a=2 c=2")
	})
	bubble(t, "goes on as the watch", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		time.Sleep(time.Hour)
		s.send(watch.Added, "b=1")
		s.send(watch.Modified, "unwanted=2")
		s.sendBookmark("30", "")
		s.send(watch.Modified, "b=2")
		s.send(watch.Deleted, "a=last")
		r.want("changed b=1", "changed b=2", "deleted a=last")
		s.wantRequests(t)
	})
	bubble(t, "may be slow while it goes on", func(t *testing.T) {
		s := newServer()
		r := run(t, sourceOf(s, 0), allConfigMaps)
		for range 100 {
			time.Sleep(stallAfter - time.Millisecond)
			s.send(watch.Added, "a=1")
		}
		s.sendBookmark("200", "true")
		r.want("synced a=1")
		s.wantRequests(t, "stream")
	})
	bubble(t, "is tried again after a 429, when the server says and with no list", func(t *testing.T) {
		s := newServer().fail(apierrors.NewTooManyRequests("busy", 7), "stream")
		r := run(t, sourceOf(s, 0), allConfigMaps)
		r.want("failing")
		s.fail(nil, "stream")
		time.Sleep(7*time.Second - time.Millisecond)
		s.wantRequests(t, "stream")
		time.Sleep(time.Millisecond)
		s.sendBookmark("10", "true")
		r.want("synced")
		s.wantRequests(t, "stream")
	})
}

func TestStreamingListFallsBackToAList(t *testing.T) {
	for name, spoil := range map[string]func(*server){
		"cut before the bookmark": (*server).cut,
		"error inside the stream": func(s *server) { s.sendError(errInternal) },
		"410":                     func(s *server) { s.sendError(errExpired) },
		"stall":                   func(*server) { time.Sleep(stallAfter) },
		"only other bookmarks": func(s *server) {
			time.Sleep(stallAfter / 2)
			s.sendBookmark("11", "false")
			time.Sleep(stallAfter / 2)
		},
	} {
		bubble(t, name, func(t *testing.T) {
			s := newServer("a=listed")
			r := run(t, sourceOf(s, 0), allConfigMaps)
			stream := s.newest()
			stream.events <- watch.Event{Type: watch.Added, Object: configMap("partial", "1")}
			spoil(s)
			r.want("synced a=listed")
			s.wantRequests(t, "stream", "list", "watch from 11")
			if !stream.Stopping() {
				t.Error("the stream is still open")
			}
			s.send(watch.Modified, "a=2")
			r.want("changed a=2")
		})
	}
	bubble(t, "no answer, which is waited for only once", func(t *testing.T) {
		s := newServer("a=1").fail(errHang, "stream")
		r := run(t, sourceOf(s, 0), allConfigMaps)
		time.Sleep(stallAfter)
		r.want("synced a=1")
		s.wantRequests(t, "stream", "list", "watch from 11")
		s.sendError(errExpired)
		time.Sleep(retried)
		r.want("failing", "synced a=1")
		s.wantRequests(t, "list", "watch from 11")
	})
	bubble(t, "a server with no such feature, which is asked only once", func(t *testing.T) {
		s := newServer("a=1").fail(errNoStreams, "stream")
		source := sourceOf(s, 0)
		run(t, source, allConfigMaps).want("synced a=1")
		s.wantRequests(t, "stream", "list", "watch from 11")
		run(t, source, onlyA()).want("synced a=1")
		s.wantRequests(t, "list", "watch from 11")
	})
}

func TestWatchThatEnds(t *testing.T) {
	bubble(t, "resumes from the closing bookmark, the last event or the last bookmark", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.cut()
		s.send(watch.Modified, "a=2")
		s.cut()
		s.sendBookmark("99", "")
		s.cut()
		r.want("resumed", "changed a=2", "resumed", "resumed")
		s.wantRequests(t, "watch from 11", "watch from 12", "watch from 99")
	})
	bubble(t, "resumes each time that an idle timeout closes it", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		for range 10 {
			time.Sleep(time.Minute)
			s.cut()
			r.want("resumed")
			s.wantRequests(t, "watch from 11")
		}
	})
	bubble(t, "resumes when client-go reports a broken stream", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		report := apierrors.NewClientErrorReporter(http.StatusInternalServerError, "GET", "ClientWatchDecoding")
		s.newest().events <- watch.Event{Type: watch.Error, Object: report.AsObject(errCut)}
		r.want("resumed")
		s.wantRequests(t, "watch from 11")
	})
	bubble(t, "is failing if the next one is empty", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.cut()
		s.cut()
		r.want("resumed", "failing")
	})
	bubble(t, "is failing if the next one does not open", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.fail(errHang, "watch").cut()
		r.want("resumed")
		time.Sleep(watchOpensWithin)
		r.want("failing")
	})
	bubble(t, "reads again after a 410", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.sendError(errExpired)
		if err := r.want("failing")[0].Err; !apierrors.IsResourceExpired(err) {
			t.Errorf("got %v, want the 410", err)
		}
		time.Sleep(retried)
		s.send(watch.Added, "b=1")
		s.sendBookmark("50", "true")
		r.want("synced b=1")
		s.wantRequests(t, "stream")
	})
}
