package kube

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
)

// pipes is a network in memory, so that real TLS and HTTP/2 run on a fake clock.
type pipes struct {
	accepted chan net.Conn
	close    func()
	dialTime atomic.Int64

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
	time.Sleep(time.Duration(p.dialTime.Load()))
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
func overPipes(t *testing.T, protocols ...string) (*Client, *pipes) {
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
	server.TLS = &tls.Config{NextProtos: protocols}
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
	bubble(t, "close when they are no longer used", func(t *testing.T) {
		_, network := overPipes(t)
		time.Sleep(idleTimeout + time.Second)
		if conns := network.all(); len(conns) != 1 || !conns[0].closed.Load() {
			t.Errorf("want 1 closed connection, got %d, or an open one", len(conns))
		}
	})
	bubble(t, "are no more than the watches need", func(t *testing.T) {
		c, network := overPipes(t)
		network.dialTime.Store(int64(200 * time.Millisecond))
		atOnce(600, func() { watchPods(t, c) })
		time.Sleep(2 * maxDialTurn)
		if got := len(network.all()); got > 6 { // Each takes at least 100.
			t.Errorf("got %d connections", got)
		}
	})
	bubble(t, "open side by side for a server with only HTTP/1", func(t *testing.T) {
		c, network := overPipes(t, "http/1.1")
		network.dialTime.Store(int64(200 * time.Millisecond))
		start := time.Now()
		atOnce(50, func() { watchPods(t, c) })
		if took := time.Since(start); took != 200*time.Millisecond {
			t.Errorf("took %s", took)
		}
	})
	bubble(t, "one that hangs in opening does not stop the next", func(t *testing.T) {
		c, network := overPipes(t)
		time.Sleep(2 * idleTimeout)
		network.dialTime.Store(int64(time.Minute))
		go func() { _ = c.List(t.Context(), &corev1.PodList{}) }()
		synctest.Wait()
		network.dialTime.Store(0)
		must(t, listWithin(t.Context(), c, maxDialTurn+time.Millisecond))
		time.Sleep(time.Minute)
	})
}

func watchPods(t *testing.T, c *Client) {
	t.Helper()
	watcher, err := c.Watch(t.Context(), &corev1.PodList{})
	if err != nil {
		t.Error(err)
		return
	}
	t.Cleanup(watcher.Stop)
}

func atOnce(count int, action func()) {
	var running sync.WaitGroup
	for range count {
		running.Go(action)
	}
	running.Wait()
}

func listWithin(ctx context.Context, c *Client, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return c.List(ctx, &corev1.PodList{})
}

func TestHedged(t *testing.T) {
	bubble(t, "uses the usual connection while that answers", func(t *testing.T) {
		c, network := overPipes(t)
		must(t, listWithin(Hedged(t.Context()), c, time.Millisecond))
		time.Sleep(time.Second)
		if got := len(network.all()); got != 1 {
			t.Errorf("got %d connections", got)
		}
	})
	bubble(t, "gets round dead connections with one new one, which later requests use", func(t *testing.T) {
		c, network := overPipes(t)
		for round := range 3 {
			for _, conn := range network.all() {
				conn.forgotten.Store(true)
			}
			atOnce(20, func() {
				if err := listWithin(Hedged(t.Context()), c, hedgeMargin+time.Millisecond); err != nil {
					t.Error(err)
				}
			})
			must(t, listWithin(t.Context(), c, time.Millisecond))
			if got := len(network.all()); got != round+2 {
				t.Fatalf("got %d connections in round %d", got, round)
			}
		}
	})
	bubble(t, "is sent again at once if its connection is reset", func(t *testing.T) {
		var reset atomic.Bool
		c := through(t, func(r *http.Request) (*http.Response, error) {
			if reset.Swap(false) {
				return nil, syscall.ECONNRESET
			}
			return handledBy(serveDocuments)(r)
		})
		_, err := c.Logs(t.Context(), "shop", "web", "app", false, 1)
		want := err.Error()
		reset.Store(true)
		start := time.Now()
		if _, err = c.Logs(t.Context(), "shop", "web", "app", false, 1); err.Error() != want || time.Since(start) > 0 {
			t.Errorf("got %v after %s, want the server's answer: %s", err, time.Since(start), want)
		}
	})
	bubble(t, "is not sent again while the server answers others", func(t *testing.T) {
		var sent atomic.Int64
		c := through(t, func(r *http.Request) (*http.Response, error) {
			time.Sleep(time.Duration(sent.Add(1)) * hedgeMargin / 2)
			return answering(http.StatusOK, "the log")(r)
		})
		atOnce(20, func() { _, _ = c.Logs(t.Context(), "shop", "web", "app", false, 1) })
		if sent.Load() != 20 {
			t.Errorf("got %d requests", sent.Load())
		}
	})
	bubble(t, "takes a slow answer if the second copy fails", func(t *testing.T) {
		var sent atomic.Int32
		c := through(t, func(r *http.Request) (*http.Response, error) {
			if sent.Add(1) > 1 {
				return nil, syscall.ECONNREFUSED
			}
			time.Sleep(time.Second)
			return answering(http.StatusOK, "the log")(r)
		})
		if text, err := c.Logs(t.Context(), "shop", "web", "app", false, 1); text != "the log\n" || sent.Load() != 2 {
			t.Errorf("got %q and %v from %d requests", text, err, sent.Load())
		}
	})
}
