package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// Nothing dials this host: the tests that name it bring their own transport.
const host = "https://cluster.invalid"

var documents = map[string]string{
	"/api": `{"versions": ["v1"]}`,
	"/api/v1": `{"groupVersion": "v1", "resources": [
		{"name": "pods", "kind": "Pod", "namespaced": true}, {"name": "pods/status", "kind": "Pod"}]}`,
	"/apis": `{"groups": [
		{"name": "example.com", "versions": [{"groupVersion": "example.com/v2", "version": "v2"}, {"groupVersion": "example.com/v1", "version": "v1"}]},
		{"name": "down.example.com", "versions": [{"groupVersion": "down.example.com/v1", "version": "v1"}]}]}`,
	"/apis/example.com/v2": `{"groupVersion": "example.com/v2", "resources": [
		{"name": "widgets/scale", "kind": "Scale"}, {"name": "widgets", "kind": "Widget", "shortNames": ["wg"]}]}`,
	"/apis/example.com/v1": `{"groupVersion": "example.com/v1", "resources": [{"name": "widgets", "kind": "Widget"}]}`,
	"/api/v1/pods":         `{"apiVersion": "v1", "kind": "PodList"}`,
}

func serveDocuments(w http.ResponseWriter, r *http.Request) {
	document, ok := documents[r.URL.Path]
	if !ok {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, document)
}

func handledBy(handler http.HandlerFunc) roundTripFunc {
	return func(r *http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		handler(recorder, r)
		return recorder.Result(), nil
	}
}

func answering(code int, body string) roundTripFunc {
	return handledBy(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "2")
		http.Error(w, body, code)
	})
}

func failing(err error) roundTripFunc {
	return func(*http.Request) (*http.Response, error) { return nil, err }
}

func silent(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

// during has the trouble from now, for that long.
func during(length time.Duration, trouble roundTripFunc) roundTripFunc {
	end := time.Now().Add(length)
	return func(r *http.Request) (*http.Response, error) {
		if time.Now().Before(end) {
			return trouble(r)
		}
		return handledBy(serveDocuments)(r)
	}
}

func connect(t *testing.T, config *rest.Config) *Client {
	t.Helper()
	c, err := Connect(config)
	must(t, err)
	return c
}

func through(t *testing.T, network roundTripFunc) *Client {
	t.Helper()
	return connect(t, &rest.Config{Host: host, Transport: network})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestLoadGivesUp(t *testing.T) {
	for name, test := range map[string]struct {
		network roundTripFunc
		within  time.Duration
		want    string
	}{
		"closed port":       {failing(syscall.ECONNREFUSED), 5 * time.Second, "connection refused"},
		"reset":             {failing(syscall.ECONNRESET), 5 * time.Second, "reset or lost"},
		"silence":           {silent, 9 * time.Second, "no answer"},
		"unknown authority": {failing(&tls.CertificateVerificationError{Err: errors.New("unknown authority")}), 0, "unknown authority"},
		"401":               {answering(http.StatusUnauthorized, ""), 5 * time.Second, "did not accept the credentials"},
		"403":               {answering(http.StatusForbidden, ""), 5 * time.Second, "refused discovery"},
		"429":               {answering(http.StatusTooManyRequests, ""), 30 * time.Second, "busy"},
		"503":               {answering(http.StatusServiceUnavailable, ""), 30 * time.Second, "busy or unwell"},
	} {
		bubble(t, name, func(t *testing.T) {
			start := time.Now()
			err := through(t, test.network).Catalog.Load(t.Context())
			if text := fmt.Sprint(err); !strings.Contains(text, test.want) || !strings.Contains(text, host) || errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want %q and the host", err, test.want)
			}
			if took := time.Since(start); took > test.within {
				t.Errorf("took %s, want at most %s", took, test.within)
			}
		})
	}
	bubble(t, "when cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		if err := through(t, silent).Catalog.Load(ctx); !errors.Is(err, context.Canceled) || time.Since(start) != time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestLoadOutlasts(t *testing.T) {
	for name, test := range map[string]struct {
		length  time.Duration
		trouble roundTripFunc
	}{
		"a closed port":   {4 * time.Second, failing(syscall.ECONNREFUSED)},
		"a moment of 403": {4 * time.Second, answering(http.StatusForbidden, "")},
		"429":             {25 * time.Second, answering(http.StatusTooManyRequests, "")},
		"502":             {25 * time.Second, answering(http.StatusBadGateway, "")},
	} {
		bubble(t, name, func(t *testing.T) {
			start := time.Now()
			must(t, through(t, during(test.length, test.trouble)).Catalog.Load(t.Context()))
			if late := time.Since(start) - test.length; late > 2*time.Second {
				t.Errorf("loaded %s after the trouble", late)
			}
		})
	}
}

func TestCatalog(t *testing.T) {
	catalog := through(t, handledBy(serveDocuments)).Catalog
	must(t, catalog.Load(t.Context()))
	catalog.Discover(t.Context(), catalog.Groups()...)
	want := "[{/v1, Kind=Pod pods pod [] [] true true false} {example.com/v2, Kind=Widget widgets widget [wg] [] false false true}]"
	if got := fmt.Sprint(catalog.Kinds()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	for asked, want := range map[string]string{"": "v2", "v1": "v1", "v1beta1": "v2"} {
		if kind, err := catalog.Lookup(widget, asked); err != nil || kind.GVK.Version != want {
			t.Errorf("version %q: got %v and %v, want %s", asked, kind.GVK, err, want)
		}
	}
	if mapping, err := catalog.RESTMapping(widget, "v1"); err != nil || mapping.Resource.Resource != "widgets" {
		t.Errorf("got %v and %v", mapping, err)
	}
	if _, err := catalog.Lookup(schema.GroupKind{Group: "example.com", Kind: "Gadget"}, ""); !meta.IsNoMatchError(err) {
		t.Errorf("an unknown kind gave %v", err)
	}
	if _, err := catalog.Lookup(schema.GroupKind{Group: "down.example.com", Kind: "Gadget"}, ""); err == nil || meta.IsNoMatchError(err) {
		t.Errorf("a kind of an API that is down gave %v", err)
	}
}

func TestTroubleReachesTheCallerAtOnce(t *testing.T) {
	for name, trouble := range map[string]roundTripFunc{
		"429":     answering(http.StatusTooManyRequests, ""),
		"503":     answering(http.StatusServiceUnavailable, ""),
		"reset":   failing(syscall.ECONNRESET),
		"EOF":     failing(io.EOF),
		"timeout": failing(syscall.ETIMEDOUT),
		"lost":    failing(errors.New("http2: client connection lost")),
	} {
		bubble(t, name, func(t *testing.T) {
			var faulty atomic.Int32
			c := through(t, func(r *http.Request) (*http.Response, error) {
				if r.URL.Path != "/api/v1/pods" {
					return handledBy(serveDocuments)(r)
				}
				faulty.Add(1)
				return trouble(r)
			})
			must(t, c.Catalog.Load(t.Context()))
			listErr := c.List(t.Context(), &corev1.PodList{})
			_, watchErr := c.Watch(t.Context(), &corev1.PodList{})
			if listErr == nil || watchErr == nil || faulty.Load() != 2 {
				t.Errorf("got %v and %v from %d requests", listErr, watchErr, faulty.Load())
			}
			if delay := RetryDelay(watchErr, time.Millisecond); (delay == 2*time.Second) != (name == "429") {
				t.Errorf("the delay is %s", delay)
			}
		})
	}
}

func TestCacheThatIsFilling(t *testing.T) {
	filling := answering(http.StatusTooManyRequests, "storage is (re)initializing")
	bubble(t, "is no error for a moment", func(t *testing.T) {
		must(t, through(t, during(500*time.Millisecond, filling)).Catalog.Refresh(t.Context()))
	})
	bubble(t, "is a 429 after that", func(t *testing.T) {
		if err := through(t, during(time.Second, filling)).Catalog.Refresh(t.Context()); !apierrors.IsTooManyRequests(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNothingIsLogged(t *testing.T) {
	var logged int
	klog.SetLogger(funcr.New(func(string, string) { logged++ }, funcr.Options{}))
	defer klog.ClearLogger()
	c := through(t, func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(iotest.ErrReader(syscall.ECONNRESET))}, nil
	})
	_, logsErr := c.Logs(t.Context(), "shop", "web", "app", false, 1)
	if err := c.Catalog.Refresh(t.Context()); err == nil || logsErr == nil || logged > 0 {
		t.Errorf("got %v and %v, and %d lines", err, logsErr, logged)
	}
	if c.raw.Get().Do(t.Context()); logged == 0 {
		t.Error("client-go no longer logs this fault, so it tests nothing")
	}
}

func TestSkew(t *testing.T) {
	for ahead, want := range map[time.Duration]time.Duration{time.Second: 0, time.Hour: time.Hour, -time.Hour: -time.Hour} {
		bubble(t, ahead.String(), func(t *testing.T) {
			c := through(t, handledBy(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
				serveDocuments(w, r)
			}))
			must(t, c.Catalog.Load(t.Context()))
			if (c.Skew() - want).Abs() >= time.Second {
				t.Errorf("got %s, want %s", c.Skew(), want)
			}
		})
	}
}
