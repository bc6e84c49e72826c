package kube

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"
	"testing/synctest"
	"time"
)

// Other requests may fill a new connection before the one that dialed it gets a stream. That one then dials again.
func TestARequestDoesNotWaitForItsOwnTurnToDial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dialed []time.Time
		queue := newDialQueue(func(context.Context, string, string) (net.Conn, error) {
			dialed = append(dialed, time.Now())
			return &net.TCPConn{}, nil
		})
		const handshake = 400 * time.Millisecond
		dialThrice := roundTripFunc(func(request *http.Request) (*http.Response, error) {
			trace := httptrace.ContextClientTrace(request.Context())
			for range 3 {
				trace.GetConn(request.Host)
				if _, err := queue.dial(request.Context(), "tcp", request.Host); err != nil {
					return nil, err
				}
				time.AfterFunc(handshake, func() { trace.TLSHandshakeDone(tls.ConnectionState{}, nil) })
			}
			return &http.Response{ProtoMajor: 2, Body: http.NoBody}, nil
		})

		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "https://cluster.invalid/api", nil)
		response, err := queue.wrap(dialThrice).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		for i := 1; i < len(dialed); i++ {
			if pause := dialed[i].Sub(dialed[i-1]); pause != handshake+dialHandover {
				t.Errorf("dial %d came %s after the one before, want %s", i+1, pause, handshake+dialHandover)
			}
		}
	})
}
