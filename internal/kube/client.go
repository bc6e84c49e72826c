// Package kube connects to a cluster. It supplies what a controller-runtime
// reader and mapper cannot: subresources in discovery, logs, /scale and the
// server's clock.
package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/term"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const maxLogBytes = 1 << 20

// Client reads one cluster.
type Client struct {
	client.WithWatch
	Catalog *Catalog

	raw       rest.Interface
	transport *transport
}

// Connect prepares a client. It makes no request.
func Connect(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	// Feeds bound their own concurrency and time; a client timeout would cut watches.
	config.QPS, config.Timeout = -1, 0
	config.WarningHandler, config.WarningHandlerWithContext = nil, rest.NoWarnings{}
	if config.UserAgent == "" {
		config.UserAgent = "kwait"
	}
	if config.Dial == nil {
		// With a dialer of its own, client-go shares this transport with nobody, so it is ours to tune.
		config.Dial = (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 15 * time.Second}).DialContext
	}
	observer := &transport{}
	observer.install(config)

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", config.Host, err)
	}
	discoverer, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", config.Host, err)
	}
	catalog := &Catalog{discoverer: discoverer, host: config.Host, transport: observer, plugin: config.ExecProvider}
	reader, err := client.NewWithWatch(config, client.Options{HTTPClient: httpClient, Mapper: catalog})
	if err != nil {
		return nil, fmt.Errorf("setting up the connection to %s: %w", config.Host, err)
	}
	return &Client{WithWatch: reader, Catalog: catalog, raw: discoverer.RESTClient(), transport: observer}, nil
}

// Skew is how far the server's clock is ahead of ours.
func (c *Client) Skew() time.Duration {
	return time.Duration(c.transport.skew.Load())
}

// Logs gives the last lines that a container wrote, in its current run or the one before.
func (c *Client) Logs(ctx context.Context, namespace, pod, container string, previous bool, lines int) (string, error) {
	result := c.raw.Get().AbsPath("/api/v1").Namespace(namespace).Resource("pods").Name(pod).SubResource("log").
		Param("container", container).Param("previous", strconv.FormatBool(previous)).
		Param("tailLines", strconv.Itoa(lines)).Param("limitBytes", strconv.Itoa(maxLogBytes)).
		Do(ctx)
	text, _ := result.Raw() // Error has the server's own words, Raw's error does not.
	return string(text), result.Error()
}

// Scale reads an object's /scale subresource.
func (c *Client) Scale(ctx context.Context, kind Kind, namespace, name string) (*autoscalingv1.Scale, error) {
	body, err := c.raw.Get().AbsPath("/apis", kind.GVK.Group, kind.GVK.Version).
		NamespaceIfScoped(namespace, kind.Namespaced).Resource(kind.Plural).Name(name).SubResource("scale").
		DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	scale := &autoscalingv1.Scale{}
	return scale, json.Unmarshal(body, scale)
}

// mayPrompt tells whether a credential plugin can be waiting for a person.
func mayPrompt(plugin *clientcmdapi.ExecConfig) bool {
	return plugin != nil && !plugin.StdinUnavailable && plugin.InteractiveMode != clientcmdapi.NeverExecInteractiveMode &&
		term.IsTerminal(int(os.Stdin.Fd()))
}
