// Package proxy stands between a client and the API server, on loopback, to record requests and to cause faults.
//
// It speaks TLS and HTTP/2 to the client, as an API server does, and passes the client's own token on.
package proxy

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
)

// maxStreams is how many requests an API server takes on one connection, by default.
const maxStreams = 100

// Proxy is a running proxy. It is safe for concurrent use.
type Proxy struct {
	server   *httptest.Server
	listener *listener
	upstream *http.Transport
	target   *url.URL

	mu       sync.Mutex
	requests []Request
	faults   []*Fault
	watches  map[*watch]struct{}
	changed  chan struct{} // closed and replaced whenever any of the above changes
}

// Start starts a proxy to the server of a config, whose credentials it does not use.
func Start(upstream *rest.Config) (*Proxy, error) {
	target, err := url.Parse(upstream.Host)
	if err != nil {
		return nil, err
	}
	tlsConfig, err := rest.TLSConfigFor(rest.AnonymousClientConfig(upstream))
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		upstream: &http.Transport{
			TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true, DisableCompression: true,
			MaxConnsPerHost: 1, // With HTTP/2 this only makes a burst of requests dial one at a time.
		},
		target:  target,
		watches: map[*watch]struct{}{},
		changed: make(chan struct{}),
	}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.listener = &listener{Listener: p.server.Listener}
	p.server.Listener, p.server.EnableHTTP2, p.server.Config.ErrorLog = p.listener, true, quiet()
	p.server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: maxStreams}
	p.server.StartTLS()
	return p, nil
}

// ForTest starts a proxy that stops with the test.
func ForTest(tb testing.TB, upstream *rest.Config) *Proxy {
	tb.Helper()
	p, err := Start(upstream)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(p.Close)
	return p
}

// quiet drops the complaints about broken connections, which are what this package is for.
func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

// Close ends every connection and stops the proxy.
func (p *Proxy) Close() {
	p.Refuse()
	p.server.Close()
	p.upstream.CloseIdleConnections()
}

// Config returns a copy of a config that goes through the proxy.
func (p *Proxy) Config(direct *rest.Config) *rest.Config {
	config := rest.CopyConfig(direct)
	config.Host = p.server.URL
	config.TLSClientConfig = rest.TLSClientConfig{
		CAData: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw}),
	}
	return config
}

// Requests returns the matching requests so far, in order, those that met a fault too.
func (p *Proxy) Requests(match Match) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return !match(r) })
}

// AwaitRequests returns once that many matching requests have arrived since the proxy started.
func (p *Proxy) AwaitRequests(ctx context.Context, match Match, count int) error {
	return p.await(ctx, func() bool { return len(p.Requests(match)) >= count })
}

func (p *Proxy) await(ctx context.Context, done func() bool) error {
	for {
		changed := p.nextChange()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Proxy) nextChange() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.changed
}

// update runs change under the lock, and wakes whoever waits.
func (p *Proxy) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	request := describe(r)
	p.update(func() { p.requests = append(p.requests, request) })
	if fault := p.hit(func(f *Fault) bool { return f.answer != nil && f.match(request) }); fault != nil {
		if answered := fault.answer(w, r); answered {
			return
		}
	}
	forward := &httputil.ReverseProxy{
		Transport: p.upstream, FlushInterval: -1, ErrorLog: quiet(),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(p.target)
			r.Out.Header.Del("Accept-Encoding") // so that watch events can be told apart
		},
		ModifyResponse: func(response *http.Response) error {
			if request.Verb == "watch" && response.StatusCode == http.StatusOK {
				response.Body = p.newWatch(r.Context(), request, response)
			}
			return nil
		},
	}
	forward.ServeHTTP(w, r)
}
