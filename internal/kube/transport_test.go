package kube

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
)

// pipes is a network in memory, so that real TLS and HTTP/2 run on a fake clock.
type pipes struct {
	accepted chan net.Conn
	close    func()

	mu    sync.Mutex
	conns []*forgettable
}

// forgettable is a client's connection that can lose all that it sends, without closing.
type forgettable struct {
	net.Conn
	forgotten, closed atomic.Bool
}

func (c *forgettable) Write(b []byte) (int, error) {
	if c.forgotten.Load() {
		return len(b), nil
	}
	return c.Conn.Write(b)
}

func (c *forgettable) Close() error {
	c.closed.Store(true)
	return c.Conn.Close()
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	p.accepted <- far
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = append(p.conns, &forgettable{Conn: near})
	return p.conns[len(p.conns)-1], nil
}

func (p *pipes) all() []*forgettable {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.conns
}

func (p *pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p.accepted; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p *pipes) Close() error   { p.close(); return nil }
func (p *pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 443} }

// overPipes gives a client that has run discovery. The server's watches stay open and say nothing.
func overPipes(t *testing.T) (*Client, *pipes) {
	t.Helper()
	network := &pipes{accepted: make(chan net.Conn)}
	network.close = sync.OnceFunc(func() { close(network.accepted) })
	server := &httptest.Server{Listener: network, EnableHTTP2: true, Config: &http.Server{
		ReadHeaderTimeout: time.Hour, ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !r.URL.Query().Has("watch") {
				serveDocuments(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}),
	}}
	server.StartTLS()
	t.Cleanup(func() {
		for _, conn := range network.all() {
			_ = conn.Close()
		}
		server.Close()
	})
	config := &rest.Config{Host: server.URL, Dial: network.dial, Timeout: time.Second}
	config.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	c := connect(t, config)
	must(t, c.Catalog.Load(t.Context()))
	c.Catalog.Discover(t.Context(), corev1.GroupName)
	return c, network
}

func TestConnections(t *testing.T) {
	bubble(t, "a quiet watch lasts, and one on a dead connection ends within 10 s", func(t *testing.T) {
		c, network := overPipes(t)
		watcher, err := c.Watch(t.Context(), &corev1.PodList{})
		must(t, err)
		defer watcher.Stop()
		select {
		case event := <-watcher.ResultChan():
			t.Fatalf("the watch ended: %v", event)
		case <-time.After(time.Minute + time.Millisecond):
		}
		network.all()[0].forgotten.Store(true)
		select {
		case <-watcher.ResultChan():
		case <-time.After(10 * time.Second):
			t.Error("the watch is still open")
		}
	})
	bubble(t, "a fresh one gets round those that are dead", func(t *testing.T) {
		c, network := overPipes(t)
		for range 3 {
			for _, conn := range network.all() {
				conn.forgotten.Store(true)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			err := c.List(OnFreshConnection(ctx), &corev1.PodList{})
			cancel()
			must(t, err)
			time.Sleep(time.Second)
		}
	})
	bubble(t, "close when they are no longer used", func(t *testing.T) {
		c, network := overPipes(t)
		must(t, c.List(OnFreshConnection(t.Context()), &corev1.PodList{}))
		time.Sleep(usualIdle + time.Second)
		if conns := network.all(); len(conns) != 2 || !conns[0].closed.Load() || !conns[1].closed.Load() {
			t.Errorf("want 2 closed connections, got %d, or open ones", len(conns))
		}
	})
}
