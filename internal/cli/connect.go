package cli

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// connections holds a connection to each of a command's clusters, in the order of clusters.all.
type connections struct {
	all []*connection
	// logger discards everything unless -v is given.
	logger  logr.Logger
	closers []func()
}

// connection is a cluster and its client, which is nil if the kubeconfig cannot be used.
type connection struct {
	*cluster
	client *kube.Client
	// discovered is nil until discovery has begun. The fields below may be read once it is closed.
	discovered chan struct{}
	err        error
	at         time.Time
}

// connect makes a client for each cluster. It sends no request.
func (f *connectionFlags) connect(to []*cluster, s streams, stdinTaken bool) *connections {
	c := &connections{}
	var log *requestLog
	if f.verbosity > 0 {
		log = startRequestLog(s.err)
		c.logger, c.closers = log.logger(), append(c.closers, log.flush)
	}
	hasPlugin := func(next *cluster) bool { return next.unusable == nil && next.config.ExecProvider != nil }
	if slices.ContainsFunc(to, hasPlugin) {
		c.closers = append(c.closers, relayPluginErrors(s.err))
	}
	var logins *kube.Logins
	if len(to) > 1 {
		logins = &kube.Logins{}
	}
	for _, next := range to {
		opened := &connection{cluster: next, err: next.unusable}
		c.all = append(c.all, opened)
		if opened.err != nil {
			continue
		}
		next.config.UserAgent = "kwait/" + buildVersion()
		if log != nil {
			next.config.Wrap(log.wrapFor(next.context))
		}
		if plugin := next.config.ExecProvider; plugin != nil {
			plugin.StdinUnavailable, plugin.StdinUnavailableMessage = stdinTaken, "kwait reads manifests from it"
		}
		opened.client, opened.err = logins.Connect(next.config)
	}
	return c
}

// unusable returns the error of the first cluster that has no client.
func (c *connections) unusable() error {
	for _, next := range c.all {
		if next.client == nil {
			return next.about(next.err)
		}
	}
	return nil
}

// clients returns the clients by context. It leaves out the clusters that have none.
func (c *connections) clients() map[string]*kube.Client {
	clients := map[string]*kube.Client{}
	for _, next := range c.all {
		if next.client != nil {
			clients[next.context] = next.client
		}
	}
	return clients
}

func (c *connections) newResolver(options resolver.Options) *resolver.Resolver {
	clients := map[string]client.Client{}
	for name, next := range c.clients() {
		clients[name] = next
	}
	options.Logger = c.logger
	r, _ := resolver.NewForClients(clients, options) // Each destination has a client, or the wait would not have begun.
	return r
}

func (c *connections) close() {
	for _, closer := range c.closers {
		closer()
	}
}

// discover begins discovery in the background, unless it has begun, so that the input can be read meanwhile.
func (c *connection) discover(ctx context.Context) {
	if c.discovered != nil {
		return
	}
	c.discovered = make(chan struct{})
	go func() {
		defer close(c.discovered)
		if c.client != nil {
			c.err = c.client.Catalog.Load(ctx)
		}
		c.at = time.Now()
	}()
}

// catalog waits for discovery and returns its result. If the input took long to read, it runs discovery again: the
// command that wrote the input may have installed CRDs, or the cluster may have come up since.
func (c *connection) catalog(ctx context.Context) (*kube.Catalog, error) {
	c.discover(ctx)
	<-c.discovered
	if c.client == nil {
		return nil, c.err
	}
	switch stale := time.Since(c.at) > 2*time.Second; {
	case stale && c.err != nil:
		c.err = c.client.Catalog.Load(ctx)
	case stale:
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		// If this fails the earlier answer is used, and the wait reports the error when it meets it.
		_ = c.client.Catalog.Refresh(ctx)
	}
	return c.client.Catalog, c.err
}

// relayPluginErrors keeps a credential plugin from inheriting standard error, since a plugin that hangs would keep a CI
// step's pipe open long after kwait has exited. client-go offers no other way than to change os.Stderr.
func relayPluginErrors(to io.Writer) (stop func()) {
	if printer.IsTerminal(to) {
		return func() {}
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	original, done := os.Stderr, make(chan struct{})
	os.Stderr = writer
	go func() {
		defer close(done)
		_, _ = io.Copy(to, reader)
	}()
	return func() {
		os.Stderr = original
		_ = writer.Close()
		select {
		case <-done:
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// skipChild returns the function for Options.SkipChild, which goes by the kinds of the child's own cluster.
func skipChild(skips argument.Skips, all *connections) func(target.ID) bool {
	byContext := map[string]func(target.ID) bool{}
	for name, client := range all.clients() {
		byContext[name] = skips.ForChildren(client.Catalog)
	}
	return func(id target.ID) bool { return byContext[id.Context](id) }
}
