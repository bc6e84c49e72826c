package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A dial that hangs holds up the next for no longer than this.
	maxDialTurn = 2 * time.Second
	// The time that waiting requests get to take a new connection, before one of them dials the next.
	dialHandover = 20 * time.Millisecond
)

var errDialNotNeeded = errors.New("the request has another connection")

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// dialQueue opens one connection at a time. net/http dials for each request that finds no free connection, though the
// first HTTP/2 connection to open can then serve a hundred of them.
type dialQueue struct {
	next dialFunc
	turn chan struct{}
	// http1 is set if the server turns out to need a connection for each request.
	http1 atomic.Bool
}

// dialingRequest is the state of the request that a dial is for. net/http keeps a request's values in the
// context of its dial, and lets the dial go on when the request no longer needs it.
type dialingRequest struct {
	needsConn atomic.Bool
	ended     chan struct{}
	// turn is the timer that lets the next dial begin. It is nil until this request has dialed.
	turn atomic.Pointer[time.Timer]
}

func (r *dialingRequest) endTurnIn(delay time.Duration) {
	if turn := r.turn.Load(); turn != nil {
		turn.Reset(delay)
	}
}

type dialingRequestKey struct{}

func newDialQueue(next dialFunc) *dialQueue {
	return &dialQueue{next: next, turn: make(chan struct{}, 1)}
}

// wrap must be put around the transport that uses q.dial, so that each dial knows the state of its request.
func (q *dialQueue) wrap(next http.RoundTripper) http.RoundTripper {
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		if request.URL.Scheme != "https" {
			return next.RoundTrip(request) // With no TLS there is no HTTP/2.
		}
		state := &dialingRequest{ended: make(chan struct{})}
		defer close(state.ended)
		defer state.needsConn.Store(false)
		ctx := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
			GetConn: func(string) { state.needsConn.Store(true) },
			GotConn: func(httptrace.GotConnInfo) { state.needsConn.Store(false) },
			// The request itself may not get the new connection: others can fill it first.
			TLSHandshakeDone: func(tls.ConnectionState, error) { state.endTurnIn(dialHandover) },
		})
		response, err := next.RoundTrip(request.WithContext(context.WithValue(ctx, dialingRequestKey{}, state)))
		if err == nil {
			q.http1.Store(response.ProtoMajor == 1)
		} else if ctx.Err() == nil {
			state.endTurnIn(0) // No handshake will come, as when a proxy refuses the tunnel.
		}
		return response, err
	})
}

func (q *dialQueue) dial(ctx context.Context, network, address string) (net.Conn, error) {
	request, known := ctx.Value(dialingRequestKey{}).(*dialingRequest)
	if !known || q.http1.Load() {
		return q.next(ctx, network, address)
	}
	select {
	case q.turn <- struct{}{}:
	case <-request.ended:
		return nil, errDialNotNeeded
	}
	switch {
	case !request.needsConn.Load():
		q.endTurn()
		return nil, errDialNotNeeded
	case q.http1.Load():
		q.endTurn()
	default:
		request.turn.Store(time.AfterFunc(maxDialTurn, sync.OnceFunc(q.endTurn)))
	}
	return q.next(ctx, network, address)
}

func (q *dialQueue) endTurn() { <-q.turn }
