package feed

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"
)

// slowList is the time that a bigFeed's five pages take.
const slowList = 2 * quickList

// bigFeed watches from version 5000, and was slow to list.
func bigFeed(t *testing.T) (*server, *running) {
	t.Helper()
	return listedFeed(t, fewObjects+1, slowList/5)
}

func listedFeed(t *testing.T, objects int, pageTime time.Duration) (*server, *running) {
	t.Helper()
	s := newServer().fail(errNoStreams, "stream")
	for i := range objects {
		s.set(fmt.Sprint(i, "=1"))
	}
	s.version, s.listTime = 5000, pageTime
	r := run(t, sourceOf(s, 0), allConfigMaps)
	r.untilSynced()
	s.takeRequests()
	return s, r
}

func (r *running) wantTypes(want ...Type) {
	r.t.Helper()
	var got []Type
	for _, update := range r.take() {
		got = append(got, update.Type)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("types of the updates: got %v, want %v", got, want)
	}
}

func TestCatchUp(t *testing.T) {
	bubble(t, "takes one request if nothing has happened", func(t *testing.T) {
		s, r := bigFeed(t)
		r.sync <- struct{}{}
		r.want("resumed", "caught up")
		s.wantRequests(t, "probe", "watch from 5000")
	})
	bubble(t, "sends what was missed, and waits for the present version", func(t *testing.T) {
		s, r := bigFeed(t)
		missed := s.set("7=missed")
		s.version = 10000 // Before 5001 as text.
		asked := time.Now()
		r.sync <- struct{}{}
		s.newest().events <- watch.Event{Type: watch.Modified, Object: missed}
		s.sendBookmark("9999", "")
		time.Sleep(time.Second)
		r.want("resumed", "changed 7=missed")
		s.sendBookmark("10000", "")
		if began := r.want("caught up")[0].Began; !began.Equal(asked) {
			t.Errorf("it began at %s, want %s", began, asked)
		}
		s.wantRequests(t, "probe", "short watch from 5000", "watch from 10000")
	})
	bubble(t, "goes on from a watch that ended halfway", func(t *testing.T) {
		s, r := bigFeed(t)
		s.version = 6000
		r.sync <- struct{}{}
		s.sendBookmark("5500", "")
		s.cut()
		s.send(watch.Modified, "7=2")
		r.want("resumed", "changed 7=2", "caught up")
		s.wantRequests(t, "probe", "short watch from 5000", "short watch from 5500", "watch from 6001")
	})
	for name, spoil := range map[string]func(*server){
		"is held":                  func(*server) { time.Sleep((shortWatchSeconds + 1) * time.Second) },
		"ends with no bookmark":    (*server).cut,
		"starts from too long ago": func(s *server) { s.sendError(errExpired) },
	} {
		bubble(t, "lists if the watch "+name+", and at last stops trying", func(t *testing.T) {
			s, r := bigFeed(t)
			for range maxFailedCatchUps {
				s.set("7=missed")
				r.sync <- struct{}{}
				r.want("resumed")
				spoil(s)
				time.Sleep(slowList)
				r.wantTypes(Synced)
			}
			r.sync <- struct{}{}
			time.Sleep(slowList)
			r.wantTypes(Synced)
		})
	}
	bubble(t, "lists if versions cannot be compared", func(t *testing.T) {
		s, r := bigFeed(t)
		s.sendBookmark("opaque", "")
		r.want()
		r.sync <- struct{}{}
		s.cut()
		time.Sleep(slowList)
		r.wantTypes(Resumed, Synced)
	})
	bubble(t, "does not end a failure", func(t *testing.T) {
		s, r := bigFeed(t)
		s.sendError(errInternal)
		r.want("failing")
		r.sync <- struct{}{}
		time.Sleep(slowList)
		r.wantTypes(Synced)
	})
	bubble(t, "is not for a feed that was quick to list", func(t *testing.T) {
		_, r := listedFeed(t, fewObjects+1, 0)
		r.sync <- struct{}{}
		r.wantTypes(Synced)
	})
	bubble(t, "is not for few objects on a slow server", func(t *testing.T) {
		_, r := listedFeed(t, 1, slowList)
		r.sync <- struct{}{}
		time.Sleep(slowList)
		r.wantTypes(Synced)
	})
	bubble(t, "reports a server that does not answer", func(t *testing.T) {
		s, r := bigFeed(t)
		s.fail(errHang, "probe")
		r.sync <- struct{}{}
		time.Sleep(minTimeout)
		r.want("failing")
	})
	bubble(t, "is for a feed that has grown big too", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		events := s.newest().events
		for i := range manyObjects {
			events <- watch.Event{Type: watch.Added, Object: s.set(strconv.Itoa(i))}
		}
		r.take()
		r.sync <- struct{}{}
		r.want("resumed", "caught up")
	})
}
