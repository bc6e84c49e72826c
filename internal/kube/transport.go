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
	usualIdle = 10 * time.Second
	freshIdle = 500 * time.Millisecond
	// The Date header counts whole seconds, so a smaller skew is noise.
	leastSkew = 2 * time.Second
	// The first watch of a new custom kind gets a 429 while the server fills its
	// cache. That is no trouble, and over long before the second that it asks for.
	cacheFilling      = "storage is (re)initializing"
	cacheFillingTries = 10
	cacheFillingPause = 100 * time.Millisecond
)

// client-go retries some errors ten times and tells nobody. The caller must know
// that it is not reading, so it gets these, which client-go does not recognise.
var (
	errConnectionLost = errors.New("the connection was reset or lost")
	errNoConnection   = errors.New("the connection timed out")
)

type freshKey struct{}

// OnFreshConnection keeps a Client's requests off the connection that carries
// its watches, which may have died unnoticed. It is for short requests.
func OnFreshConnection(ctx context.Context) context.Context {
	return context.WithValue(ctx, freshKey{}, true)
}

// transport is all that lies between client-go's requests and the network.
type transport struct {
	usual http.RoundTripper
	fresh func() (http.RoundTripper, error)

	skew     atomic.Int64
	skewOnce sync.Once
}

func newTransport(config *rest.Config) (t *transport, err error) {
	t = &transport{}
	t.fresh = sync.OnceValues(func() (http.RoundTripper, error) { return t.newPool(config, freshIdle) })
	t.usual, err = t.newPool(config, usualIdle)
	return t, err
}

// newPool gives a transport with connections of its own. client-go shares none
// for a config that has a dialer, so it is also ours to tune.
func (t *transport) newPool(config *rest.Config, idle time.Duration) (http.RoundTripper, error) {
	config = rest.CopyConfig(config)
	if config.Transport == nil {
		config.WrapTransport = clienttransport.Wrappers(func(base http.RoundTripper) http.RoundTripper {
			tune(base, idle)
			return base
		}, config.WrapTransport)
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) { return t.send(next, request) })
	})
	if config.ExecProvider == nil {
		return rest.TransportFor(config)
	}
	return guardPlugin(config)
}

func tune(base http.RoundTripper, idle time.Duration) {
	switch base := base.(type) {
	case *http.Transport:
		base.IdleConnTimeout = idle
		base.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter}
	case utilnet.RoundTripperWrapper:
		tune(base.WrappedRoundTripper(), idle)
	}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Context().Value(freshKey{}) == nil {
		return t.usual.RoundTrip(request)
	}
	fresh, err := t.fresh()
	if err != nil {
		return nil, err
	}
	return fresh.RoundTrip(request)
}

// send sits below the credentials. It turns what client-go would retry into errors.
func (t *transport) send(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	for try := 1; ; try++ {
		response, err := next.RoundTrip(request)
		if err != nil {
			return nil, unretried(request.Context(), err)
		}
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
		select {
		case <-time.After(cacheFillingPause):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}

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

func (t *transport) noteSkew(response *http.Response) {
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		if skew := time.Until(date.Add(time.Second / 2)); skew.Abs() > leastSkew {
			t.skew.Store(int64(skew))
		}
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
