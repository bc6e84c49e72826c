package resolver

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Resolver reads one cluster, or several. It is safe for concurrent use, and each call is independent.
type Resolver struct {
	// clients are by context.
	clients map[string]kube.Interface
	options Options
}

// New makes a Resolver that watches if the reader is a [client.WithWatch], and
// polls otherwise. The reader should not be a cache, which may be behind an apply.
func New(reader client.Reader, mapper meta.RESTMapper, options Options) *Resolver {
	clients := map[string]kube.Interface{"": kube.Adapt(reader, mapper)}
	return &Resolver{clients: clients, options: options.withDefaults()}
}

// withOriginalText gives the caller's function the object as the cluster has it, and redacts what it says instead.
func withOriginalText(judge status.Func) status.Func {
	return func(object *unstructured.Unstructured) (status.Verdict, error) {
		verdict, err := judge(&unstructured.Unstructured{Object: redact.Original(object.Object)})
		verdict.Message, verdict.Warning = redact.Text(verdict.Message), redact.Text(verdict.Warning)
		return verdict, redact.Error(err)
	}
}

// NewForConfig makes a Resolver with a connection of its own. It makes no request.
func NewForConfig(config *rest.Config, options Options) (*Resolver, error) {
	cluster, err := kube.Connect(config)
	if err != nil {
		return nil, err
	}
	return New(cluster, cluster.Catalog, options), nil
}

// FetchAndResolve reads the objects once, and gives one result for each identifier, in their order. An object that
// cannot be read is Unknown, with the error.
func (r *Resolver) FetchAndResolve(ctx context.Context, ids []ResourceIdentifier) []ResourceResult {
	once := *r
	once.options.Once = true
	l := newLoop(&once, targetsOf(ids), newEventQueue(nil))
	summary := l.run(ctx)
	byID := make(map[ResourceIdentifier]ResourceResult, len(ids))
	for _, result := range summary.Resources {
		byID[result.ResourceIdentifier] = result
	}
	results := make([]ResourceResult, len(ids))
	for i, t := range l.set.Targets {
		results[i] = byID[t.Original().Resource.ID]
	}
	return results
}

// Wait returns nil once all the objects are ready, and otherwise a [*WaitError].
func (r *Resolver) Wait(ctx context.Context, ids []ResourceIdentifier) error {
	return r.Run(ctx, targetsOf(ids), nil).Err()
}

// WaitForStatus waits until all the objects are ready. Receive until the channel
// is closed, or cancel the context.
func (r *Resolver) WaitForStatus(ctx context.Context, ids []ResourceIdentifier) <-chan Event {
	return r.WaitForTargets(ctx, targetsOf(ids))
}

// WaitForTargets is WaitForStatus for targets. An object counts once, with the
// goal of the first target that names it, or else of a selector that matches it.
// Targets that share one *target.Selector count their members together.
func (r *Resolver) WaitForTargets(ctx context.Context, targets []target.Target) <-chan Event {
	events := make(chan Event, eventBuffer)
	queue := newEventQueue(events)
	l := newLoop(r, targets, queue)
	go func() { queue.finishOrGiveUp(ctx, events, l.run(ctx).Event()) }()
	return events
}

// Run waits for the targets, as [Resolver.WaitForTargets] does, and gives the summary.
//
// If events is not nil, it gets the events of the wait, and is then closed. A slow receiver does not delay Run: the
// events that are left when it returns, the summary's last, are sent in the background. That event holds the same
// *Summary, so copy it to change it.
//
// Receive until the channel is closed, or cancel the context. The remaining events are dropped if the receiver takes
// none for a second after a cancellation, or for a minute after the deadline.
func (r *Resolver) Run(ctx context.Context, targets []target.Target, events chan<- Event) *Summary {
	queue := newEventQueue(events)
	summary := newLoop(r, targets, queue).run(ctx)
	if events != nil {
		go queue.finish(ctx, summary.Event())
	}
	return summary
}

func targetsOf(ids []ResourceIdentifier) []target.Target {
	targets := make([]target.Target, len(ids))
	for i, id := range ids {
		targets[i].ID = id
	}
	return targets
}
