package resolver

import (
	"context"
	"fmt"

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

// FetchAndResolve looks once, and gives one result for each identifier, in their
// order. One that cannot be read is Unknown, with the error.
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

func targetsOf(ids []ResourceIdentifier) []target.Target {
	targets := make([]target.Target, len(ids))
	for i, id := range ids {
		targets[i].ID = id
	}
	return targets
}

// Err gives nil if the wait succeeded, and otherwise a [*WaitError].
func (s *Summary) Err() error {
	if s.Outcome == OutcomeMet {
		return nil
	}
	return &WaitError{Summary: s}
}

// WaitError is a wait that did not succeed.
type WaitError struct {
	Summary *Summary
}

// Error names the resource that matters most, and its cause.
func (e *WaitError) Error() string {
	if e.Summary.Outcome == OutcomeError {
		return fmt.Sprintf("no verdict: %v", e.Summary.Error)
	}
	var worst *ResourceResult
	others := -1
	for i := range e.Summary.Resources {
		result := &e.Summary.Resources[i]
		if result.Status == status.Current {
			continue
		}
		if others++; worst == nil || result.Status == status.Failed && worst.Status != status.Failed {
			worst = result
		}
	}
	text := string(e.Summary.Outcome)
	if worst == nil {
		return text
	}
	cause := worst.Message
	if worst.Diagnosis != nil {
		cause = worst.Diagnosis.Cause
	}
	text += fmt.Sprintf(": %s: %s", worst.ResourceIdentifier, cause)
	if others > 0 {
		text += fmt.Sprintf(" (and %d more)", others)
	}
	return text
}

// Unwrap gives the error that ended the wait, and those of its resources.
func (e *WaitError) Unwrap() []error {
	var causes []error
	if e.Summary.Error != nil {
		causes = append(causes, e.Summary.Error)
	}
	for i := range e.Summary.Resources {
		if err := e.Summary.Resources[i].Error; err != nil {
			causes = append(causes, err)
		}
	}
	return causes
}
