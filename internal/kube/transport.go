package kube

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	clienttransport "k8s.io/client-go/transport"
)

const (
	// A dead connection is found after twice this; client-go would take 45 s.
	pingAfter = 5 * time.Second
	// How long a connection with no request on it stays open.
	idleTimeout = 10 * time.Second
	// The Date header counts whole seconds, so a smaller skew is noise.
	leastSkew = 2 * time.Second
	// The first watch of a new custom kind gets a 429 while the server fills its
	// cache. That is no trouble, and over long before the second that it asks for.
	cacheFilling      = "storage is (re)initializing"
	cacheFillingTries = 10
	cacheFillingPause = 100 * time.Millisecond
)

// client-go silently retries some errors ten times. A feed must know at once that it is not reading, so the transport
// replaces those errors with these, which client-go does not recognise.
var (
	errConnectionLost = errors.New("the connection was reset or lost")
	errNoConnection   = errors.New("the connection timed out")
)

// transport is all that lies between client-go's requests and the network.
type transport struct {
	config *rest.Config
	login  loginFunc

	mu sync.Mutex
	// usual takes all requests. spare takes the copies of hedged requests, and becomes the usual pool if it answers first.
	usual, spare *pool
	// fastest is the shortest time that the server has taken to answer, or zero.
	fastest time.Duration

	skew     atomic.Int64
	skewOnce sync.Once
}

// A pool is a set of connections.
type pool struct {
	next    http.RoundTripper
	created time.Time
	// answers counts the responses so far.
	answers atomic.Int64
}

func (p *pool) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.next.RoundTrip(request)
	if err == nil {
		p.answers.Add(1)
	}
	return response, err
}

func newTransport(config *rest.Config) (t *transport, err error) {
	t = &transport{config: config}
	t.usual, err = t.newPool()
	return t, err
}

// newPool gives a pool whose settings are safe to change: client-go shares no transport for a config that has a dialer.
func (t *transport) newPool() (*pool, error) {
	config := rest.CopyConfig(t.config)
	if config.Transport == nil {
		dials := newDialQueue(config.Dial)
		config.Dial = dials.dial
		config.WrapTransport = clienttransport.Wrappers(func(base http.RoundTripper) http.RoundTripper {
			tune(base)
			return dials.wrap(base)
		}, config.WrapTransport)
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) { return t.send(next, request) })
	})
	build := rest.TransportFor
	if config.ExecProvider != nil {
		build = guardPlugin
	}
	roundTripper, err := build(config)
	return &pool{next: roundTripper, created: time.Now()}, err
}

func tune(base http.RoundTripper) {
	switch base := base.(type) {
	case *http.Transport:
		base.IdleConnTimeout = idleTimeout
		base.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter}
	case utilnet.RoundTripperWrapper:
		tune(base.WrappedRoundTripper())
	}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.login.await(request.Context()); err != nil {
		return nil, err
	}
	t.mu.Lock()
	usual, fastest := t.usual, t.fastest
	t.mu.Unlock()
	if request.Context().Value(hedgedKey{}) != nil {
		return t.hedge(request, usual, 2*fastest+hedgeMargin)
	}
	return usual.RoundTrip(request)
}

// send is the innermost step of a request, after client-go has added the credentials. It measures latency and clock
// skew, and turns the answers that client-go would retry into errors.
func (t *transport) send(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	for try := 1; ; try++ {
		sent := time.Now()
		response, err := next.RoundTrip(request)
		if err != nil {
			return nil, unretried(request.Context(), err)
		}
		t.noteLatency(time.Since(sent))
		t.skewOnce.Do(func() { t.noteSkew(response) })
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		response.Header.Del("Retry-After")
		if response.StatusCode != http.StatusTooManyRequests {
			return response, nil
		}
		body, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
		_ = response.Body.Close()
		if try == cacheFillingTries || !bytes.Contains(body, []byte(cacheFilling)) {
			return nil, apierrors.NewTooManyRequests("the server is busy (429 Too Many Requests)", seconds)
		}
		if !Pause(request.Context(), cacheFillingPause) {
			return nil, request.Context().Err()
		}
	}
}

// unretried replaces the errors that client-go would retry.
func unretried(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return err
	case utilnet.IsConnectionReset(err), utilnet.IsProbableEOF(err), utilnet.IsHTTP2ConnectionLost(err):
		return errConnectionLost
	case utilnet.IsTimeout(err):
		return errNoConnection
	}
	return err
}

func (t *transport) noteLatency(took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.fastest == 0 || took < t.fastest {
		t.fastest = took
	}
}

func (t *transport) noteSkew(response *http.Response) {
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		if skew := time.Until(date.Add(time.Second / 2)); skew.Abs() > leastSkew {
			t.skew.Store(int64(skew))
		}
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
