// Package kube connects to a cluster. It supplies what a controller-runtime
// reader and mapper cannot: subresources in discovery, logs, /scale and the
// server's clock.
package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/redact"
)

// Client reads one cluster.
type Client struct {
	client.WithWatch
	Catalog *Catalog

	raw       rest.Interface
	transport *transport
}

// Connect prepares a client. It makes no request.
func Connect(config *rest.Config) (*Client, error) { return (*Logins)(nil).Connect(config) }

// Connect prepares the client for one of several clusters. It makes no request, and runs no plugin.
func (l *Logins) Connect(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	// Feeds bound their own concurrency and time; a client timeout would cut watches.
	config.QPS, config.Timeout = -1, 0
	config.WarningHandler, config.WarningHandlerWithContext = nil, rest.NoWarnings{}
	if config.UserAgent == "" {
		config.UserAgent = "kwait"
	}
	if config.Dial == nil {
		config.Dial = (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 15 * time.Second}).DialContext
	}
	network, err := newTransport(config)
	if err == nil {
		network.login, err = l.loginFor(config)
	}
	if err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", config.Host, err)
	}
	httpClient := &http.Client{Transport: network}
	discoverer, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", config.Host, err)
	}
	dialed := make(chan struct{})
	catalog := &Catalog{
		discoverer: discoverer, host: config.Host, mayPrompt: mayPrompt(config.ExecProvider), login: network.login,
		loading: make(chan struct{}, 1), dialed: dialed, setDialed: sync.OnceFunc(func() { close(dialed) }),
	}
	reader, err := client.NewWithWatch(config, client.Options{HTTPClient: httpClient, Mapper: catalog})
	if err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", config.Host, err)
	}
	return &Client{WithWatch: reader, Catalog: catalog, raw: discoverer.RESTClient(), transport: network}, nil
}

// CanWatch is always true.
func (c *Client) CanWatch() bool { return true }

// Mapper gives the Catalog.
func (c *Client) Mapper() meta.RESTMapper { return c.Catalog }

// Skew is how far the server's clock is ahead of ours.
func (c *Client) Skew() time.Duration {
	return time.Duration(c.transport.skew.Load())
}

// Scale reads an object's /scale subresource.
func (c *Client) Scale(ctx context.Context, kind Kind, namespace, name string) (*autoscalingv1.Scale, error) {
	result := c.getJSON(kind.GVK.GroupVersion(), kind.Plural).
		NamespaceIfScoped(namespace, kind.Namespaced).Name(name).SubResource("scale").Do(Quietly(ctx))
	if err := result.Error(); err != nil {
		return nil, redact.Error(err)
	}
	body, _ := result.Raw()
	scale := &autoscalingv1.Scale{}
	return scale, json.Unmarshal(body, scale)
}

func (c *Client) getJSON(version schema.GroupVersion, resource string) *rest.Request {
	root := "/apis"
	if version.Group == "" {
		root = "/api"
	}
	return c.raw.Get().AbsPath(root, version.Group, version.Version).Resource(resource).
		SetHeader("Accept", runtime.ContentTypeJSON)
}

// Quietly stops client-go from writing to standard error about requests made
// with the context, unless the caller has put a logger in it.
func Quietly(ctx context.Context) context.Context {
	if _, err := logr.FromContext(ctx); err == nil {
		return ctx
	}
	return logr.NewContext(ctx, logr.Discard())
}
