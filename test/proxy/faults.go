package proxy

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fault is trouble that lasts until it is cleared. Where several fit, the oldest applies.
type Fault struct {
	proxy *Proxy
	match Match
	hits  int

	// A fault is either of requests, or of watch events.
	answer  func(http.ResponseWriter, *http.Request) (answered bool)
	atEvent func(Event) bool
	effect  effect

	cleared chan struct{}
}

func (p *Proxy) add(f *Fault) *Fault {
	f.proxy, f.cleared = p, make(chan struct{})
	p.update(func() { p.faults = append(p.faults, f) })
	return f
}

// hit counts a hit on the first fault that fits, and returns it.
func (p *Proxy) hit(fits func(*Fault) bool) (fault *Fault) {
	p.update(func() {
		if i := slices.IndexFunc(p.faults, fits); i >= 0 {
			fault = p.faults[i]
			fault.hits++
		}
	})
	return fault
}

// Clear ends the fault. Requests and events that it held go on.
func (f *Fault) Clear() {
	f.proxy.update(func() {
		if i := slices.Index(f.proxy.faults, f); i >= 0 {
			f.proxy.faults = slices.Delete(f.proxy.faults, i, i+1)
			close(f.cleared)
		}
	})
}

// Hits is the number of requests or events that met the fault.
func (f *Fault) Hits() int {
	f.proxy.mu.Lock()
	defer f.proxy.mu.Unlock()
	return f.hits
}

// AwaitHits returns once the fault has been met that many times.
func (f *Fault) AwaitHits(ctx context.Context, count int) error {
	return f.proxy.await(ctx, func() bool { return f.Hits() >= count })
}

// Handle answers the matching requests with a handler of the test's own.
func (p *Proxy) Handle(match Match, handler http.HandlerFunc) *Fault {
	return p.add(&Fault{match: match, answer: func(w http.ResponseWriter, r *http.Request) bool {
		handler(w, r)
		return true
	}})
}

// Fail answers the matching requests with an HTTP status, and the Status object that an API server sends with it.
func (p *Proxy) Fail(match Match, code int) *Fault {
	return p.Handle(match, func(w http.ResponseWriter, _ *http.Request) { writeStatus(w, statusFor(code)) })
}

// Throttle answers the matching requests with 429 and Retry-After, in whole seconds.
func (p *Proxy) Throttle(match Match, retryAfter time.Duration) *Fault {
	seconds := int(retryAfter.Seconds())
	return p.Handle(match, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
		writeStatus(w, apierrors.NewTooManyRequests("Too many requests, please try again later.", seconds).Status())
	})
}

// RefuseStreamingLists answers as a server does that has the WatchList feature off.
func (p *Proxy) RefuseStreamingLists() *Fault {
	return p.Handle(StreamingList, func(w http.ResponseWriter, _ *http.Request) {
		status := statusFor(http.StatusUnprocessableEntity)
		status.Message = "sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled"
		writeStatus(w, status)
	})
}

// Abort resets the stream of the matching requests, with no answer.
func (p *Proxy) Abort(match Match) *Fault {
	return p.Handle(match, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

// Hang leaves the matching requests unanswered.
func (p *Proxy) Hang(match Match) *Fault {
	fault := &Fault{match: match}
	fault.answer = func(_ http.ResponseWriter, r *http.Request) bool {
		select {
		case <-fault.cleared:
			return false
		case <-r.Context().Done():
			return true
		}
	}
	return p.add(fault)
}

func statusFor(code int) metav1.Status {
	const message = "injected by the test proxy"
	if code == http.StatusGone {
		return apierrors.NewResourceExpired("too old resource version: " + message).Status()
	}
	return apierrors.NewGenericServerResponse(code, http.MethodGet, schema.GroupResource{}, "", message, 0, false).Status()
}

var statusType = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}

func writeStatus(w http.ResponseWriter, status metav1.Status) {
	status.TypeMeta = statusType
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // the client may have left
}
