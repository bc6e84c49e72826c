package feed

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
)

var everyVerb = []string{"stream", "watch", "list", "get"}

// untilSynced gives how long the feed takes to its next Synced, if that is within a minute.
func (r *running) untilSynced() time.Duration {
	r.t.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if slices.ContainsFunc(describe(r.take()), func(line string) bool { return strings.HasPrefix(line, "synced") }) {
			return time.Since(start)
		}
	}
	r.t.Fatal("the feed did not read again")
	return 0
}

func TestOutageOfAnyLengthEndsSoonAfterTheServerAnswers(t *testing.T) {
	for name, fault := range map[string]error{
		"connection refused": &url.Error{Op: "Get", Err: syscall.ECONNREFUSED},
		"500":                errInternal,
		"401":                apierrors.NewUnauthorized("expired"),
		"403":                errForbidden,
		"404":                apierrors.NewNotFound(schema.GroupResource{}, ""),
		"429":                apierrors.NewTooManyRequests("busy", 1),
	} {
		for _, outage := range []time.Duration{300 * time.Millisecond, 7 * time.Second, 10 * time.Minute} {
			bubble(t, fmt.Sprint(name, " for ", outage), func(t *testing.T) {
				s := newServer("a=1").fail(errNoStreams, "stream")
				r := run(t, sourceOf(s, 0), onlyA())
				r.want("synced a=1")
				s.takeRequests()
				s.fail(fault, everyVerb...).cut()
				time.Sleep(outage)
				if got := slices.Compact(describe(r.take())); !slices.Equal(got, []string{"resumed", "failing"}) {
					t.Errorf("got %q during the outage", got)
				}
				if count := len(s.takeRequests()); count > 3*(4+int(outage.Seconds())) {
					t.Errorf("%d requests during the outage", count)
				}
				s.fail(nil, everyVerb...)
				if took := r.untilSynced(); took > 1300*time.Millisecond {
					t.Errorf("synced %s after the outage", took)
				}
				s.send(watch.Modified, "a=2")
				r.want("changed a=2")
			})
		}
	}
}

func TestRights(t *testing.T) {
	bubble(t, "no watch: polls by list", func(t *testing.T) {
		s := newServer("a=1").fail(errForbidden, "stream", "watch")
		r := run(t, sourceOf(s, 0), allConfigMaps)
		if err := r.want("synced a=1", "polling")[1].Err; !apierrors.IsForbidden(err) {
			t.Errorf("got %v, want the 403", err)
		}
		s.set("a=2")
		time.Sleep(defaultPoll)
		r.want("synced a=2")
		s.wantRequests(t, "stream", "list", "list")
	})
	bubble(t, "no watch and no streaming lists", func(t *testing.T) {
		s := newServer("a=1").fail(errNoStreams, "stream").fail(errForbidden, "watch")
		run(t, sourceOf(s, 0), allConfigMaps).want("synced a=1", "polling")
	})
	bubble(t, "get alone: polls by get", func(t *testing.T) {
		s := newServer().fail(errForbidden, "stream", "watch", "list")
		r := run(t, sourceOf(s, 0), onlyA())
		r.want("synced", "polling")
		s.set("a=1")
		time.Sleep(defaultPoll)
		r.want("synced a=1")
		s.wantRequests(t, "stream", "list", "get", "get")
	})
	bubble(t, "watch alone: streams, also to read again", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.fail(errForbidden, "list", "get")
		r.sync <- struct{}{}
		s.send(watch.Added, "a=2")
		s.sendBookmark("12", "true")
		r.want("synced a=2")
	})
	bubble(t, "none: forbidden, until they are granted", func(t *testing.T) {
		s := newServer("a=1").fail(errForbidden, everyVerb...)
		r := run(t, sourceOf(s, 0), onlyA())
		err := r.want("forbidden")[0].Err
		if !apierrors.IsForbidden(err) ||
			!strings.Contains(err.Error(), "get, list or watch configmaps in namespace shop") {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Hour)
		if count := len(s.takeRequests()); count > 3*70 {
			t.Errorf("%d requests in an hour", count)
		}
		s.fail(nil, "list", "watch").fail(errNoStreams, "stream")
		r.take()
		time.Sleep(2 * maxForbiddenBackoff)
		r.want("synced a=1")
	})
	bubble(t, "a get is of no use without a name", func(t *testing.T) {
		s := newServer().fail(errForbidden, "stream", "watch", "list")
		run(t, sourceOf(s, 0), allConfigMaps).want("forbidden")
		s.wantRequests(t, "stream", "list")
	})
}

func TestWatchesThatNeverWorkTurnToPolling(t *testing.T) {
	for name, fault := range map[string]error{"error": errInternal, "no answer": errHang, "right taken away": errForbidden} {
		bubble(t, name, func(t *testing.T) {
			s, r := streaming(t, allConfigMaps)
			s.fail(fault, "stream", "watch").cut()
			time.Sleep(20 * time.Second)
			if got := describe(r.take()); !slices.Contains(got, "polling") {
				t.Fatalf("got %q", got)
			}
			s.set("a=2")
			time.Sleep(defaultPoll)
			r.want("synced a=2")
		})
	}
}

func TestPollInterval(t *testing.T) {
	bubble(t, "never watches", func(t *testing.T) {
		s := newServer("a=1")
		r := run(t, sourceOf(s, time.Minute), allConfigMaps)
		r.want("synced a=1")
		s.set("b=1")
		time.Sleep(time.Minute - time.Millisecond)
		r.want()
		time.Sleep(time.Millisecond)
		r.want("synced a=1 b=1")
		s.wantRequests(t, "list", "list")
	})
}

func TestSync(t *testing.T) {
	bubble(t, "lists, and watches from there", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.set("a=missed")
		r.sync <- struct{}{}
		r.want("synced a=missed")
		s.wantRequests(t, "list", "watch from 12")
	})
	for name, keepBusy := range map[string]func(*server){
		"a watch that does not open": func(s *server) { s.fail(errHang, "watch").cut() },
		"a stream that stalls":       func(s *server) { s.sendError(errExpired) },
		"a long Retry-After":         func(s *server) { s.sendError(apierrors.NewTooManyRequests("busy", 30)) },
		"a list that hangs": func(s *server) {
			s.fail(errInternal, "stream").fail(errHang, "list").sendError(errExpired)
		},
	} {
		bubble(t, "does not wait for "+name, func(t *testing.T) {
			s, r := streaming(t, allConfigMaps)
			keepBusy(s)
			time.Sleep(retried)
			r.take()
			s.fail(nil, "list").set("a=2")
			r.sync <- struct{}{}
			r.want("synced a=2")
		})
	}
	bubble(t, "does not wait for the next poll", func(t *testing.T) {
		r := run(t, sourceOf(newServer("a=1"), time.Hour), allConfigMaps)
		r.want("synced a=1")
		r.sync <- struct{}{}
		r.want("synced a=1")
	})
	bubble(t, "is not answered by a read that began before it", func(t *testing.T) {
		s := newServer()
		r := run(t, sourceOf(s, 0), allConfigMaps)
		s.send(watch.Added, "a=old")
		s.set("a=new")
		r.sync <- struct{}{}
		s.sendBookmark("11", "true")
		r.want("synced a=old", "synced a=new")
	})
	bubble(t, "that fails is reported", func(t *testing.T) {
		s, r := streaming(t, allConfigMaps)
		s.fail(errInternal, "list")
		r.sync <- struct{}{}
		r.want("failing")
	})
}

func TestPaging(t *testing.T) {
	crowd := func() *server {
		s := newServer().fail(errNoStreams, "stream")
		for i := range 2*pageSize + 1 {
			s.set(fmt.Sprint(i, "=1"))
		}
		return s
	}
	bubble(t, "gives one update for all pages", func(t *testing.T) {
		s := crowd()
		updates := run(t, sourceOf(s, 0), allConfigMaps).take()
		if len(updates) != 1 || len(updates[0].Items) != 2*pageSize+1 {
			t.Errorf("got %q", describe(updates))
		}
		s.wantRequests(t, "stream", "list", "list from 500", "list from 1000", "watch from 1011")
	})
	bubble(t, "gives nothing if a later page fails, and starts again", func(t *testing.T) {
		s := crowd().fail(errExpired, "list from 1000")
		r := run(t, sourceOf(s, 0), allConfigMaps)
		r.want("failing")
		s.fail(nil, "list from 1000").takeRequests()
		time.Sleep(retried)
		s.wantRequests(t, "list", "list from 500", "list from 1000", "watch from 1011")
	})
}

func TestCrowding(t *testing.T) {
	query := allConfigMaps
	query.MaxObjects = 2
	bubble(t, "over the limit ends the feed before any object has come", func(t *testing.T) {
		r := run(t, sourceOf(newServer("a=1", "b=1", "c=1"), 0), query)
		r.want("crowded")
		if !r.hasEnded() {
			t.Error("the feed goes on")
		}
	})
	bubble(t, "does not wait for the count, and watches on", func(t *testing.T) {
		s := newServer().fail(errHang, "probe")
		r := run(t, sourceOf(s, 0), query)
		s.send(watch.Added, "a=1")
		s.sendBookmark("11", "true")
		s.send(watch.Modified, "a=2")
		r.want("synced a=1", "changed a=2")
	})
	bubble(t, "asks for no Secret before the count has come", func(t *testing.T) {
		s, secrets := newServer("a=1", "b=1", "c=1"), query
		secrets.Kind.Kind = "Secret"
		run(t, sourceOf(s, 0), secrets).want("crowded")
		s.wantRequests(t, "probe")
	})
	selected := query
	selected.Labels = labels.SelectorFromSet(labels.Set{"state": "1"})
	bubble(t, "under a selector ends a stream that passes the limit", func(t *testing.T) {
		s := newServer()
		r := run(t, sourceOf(s, 0), selected)
		for _, object := range []string{"a=1", "unwanted=1", "c=1"} {
			s.send(watch.Added, object)
		}
		r.want("crowded")
		s.wantRequests(t, "stream")
	})
	bubble(t, "under a selector ends a list that passes the limit", func(t *testing.T) {
		s := newServer("a=1", "unwanted=1", "c=1")
		run(t, sourceOf(s, time.Second), selected).want("crowded")
		s.wantRequests(t, "list")
	})
	bubble(t, "at the limit is read, and not checked again", func(t *testing.T) {
		s := newServer("a=1", "b=1")
		r := run(t, sourceOf(s, time.Second), query)
		r.want("synced a=1 b=1")
		s.takeRequests()
		s.set("c=1")
		time.Sleep(time.Second)
		r.want("synced a=1 b=1 c=1")
		s.wantRequests(t, "list")
	})
}

func TestNotFound(t *testing.T) {
	unknownPath := apierrors.NewGenericServerResponse(http.StatusNotFound, "GET", schema.GroupResource{}, "a", "404 page not found", 0, true)
	for name, err := range map[string]error{"404": unknownPath, "no mapping": &meta.NoKindMatchError{}} {
		bubble(t, name+" for a custom kind ends the feed", func(t *testing.T) {
			r := run(t, sourceOf(newServer().fail(err, everyVerb...), 0), allWidgets)
			r.want("kind gone")
			if !r.hasEnded() {
				t.Error("the feed goes on")
			}
		})
	}
	for name, err := range map[string]error{"text": unknownPath, "a status": apierrors.NewNotFound(schema.GroupResource{}, "")} {
		bubble(t, "a 404 in "+name+" that is not about the object is no absence", func(t *testing.T) {
			s := newServer("a=1").fail(errForbidden, "stream", "list").fail(err, "get")
			run(t, sourceOf(s, 0), onlyA()).want("failing")
		})
	}
}

func TestRequestsThatHang(t *testing.T) {
	bubble(t, "get twice as long each time, until one is answered", func(t *testing.T) {
		s := newServer("a=1").fail(errHang, "list")
		r := run(t, sourceOf(s, time.Second), onlyA())
		wantGivenUpAfter := func(timeout string) {
			t.Helper()
			for {
				time.Sleep(time.Second)
				if updates := r.take(); len(updates) > 0 {
					if got := fmt.Sprint(updates[0].Err); got != "no answer from the server in "+timeout {
						t.Fatalf("got %q, want %s", got, timeout)
					}
					return
				}
			}
		}
		wantGivenUpAfter("5s")
		wantGivenUpAfter("10s")
		wantGivenUpAfter("20s")
		s.fail(nil, "list")
		r.untilSynced()
		s.fail(errHang, "list")
		wantGivenUpAfter("5s")
	})
	bubble(t, "are bounded in number, which open watches are not", func(t *testing.T) {
		s := newServer().fail(errHang, "stream")
		source := sourceOf(s, 0)
		var last *running
		for range 3 * maxAdaptedReads {
			last = run(t, source, allConfigMaps)
		}
		if count := len(s.takeRequests()); count != maxAdaptedReads {
			t.Errorf("%d requests at once", count)
		}
		time.Sleep(3 * stallAfter)
		last.want("synced")
	})
}
