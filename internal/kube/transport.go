package kube

import (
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
	// The Date header counts whole seconds, so a smaller skew is noise.
	leastSkew = 2 * time.Second
)

// transport sits below the credentials and learns from the traffic.
type transport struct {
	next http.RoundTripper
	// asked tells a silent server from a credential plugin that never returned.
	asked    atomic.Bool
	skew     atomic.Int64
	skewOnce sync.Once
}

func (t *transport) install(config *rest.Config) {
	ownsBase := config.Transport == nil
	config.WrapTransport = clienttransport.Wrappers(func(base http.RoundTripper) http.RoundTripper {
		if ownsBase {
			enablePings(base)
		}
		return base
	}, config.WrapTransport, func(next http.RoundTripper) http.RoundTripper {
		t.next = next
		return t
	})
}

func enablePings(base http.RoundTripper) {
	switch base := base.(type) {
	case *http.Transport:
		base.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter}
	case utilnet.RoundTripperWrapper:
		enablePings(base.WrappedRoundTripper())
	}
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.asked.Store(true)
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	t.skewOnce.Do(func() {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			if skew := time.Until(date.Add(time.Second / 2)); skew.Abs() > leastSkew {
				t.skew.Store(int64(skew))
			}
		}
	})
	// Given Retry-After, client-go retries ten times and tells nobody. The
	// caller must know that it is not reading, and sets its own pace.
	if response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		_ = response.Body.Close()
		return nil, apierrors.NewTooManyRequests("the server is busy (429 Too Many Requests)", seconds)
	}
	response.Header.Del("Retry-After")
	return response, nil
}

func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }
