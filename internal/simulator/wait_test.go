package simulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/apitest"
	"github.com/kwait/kwait/pkg/manifest"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// wait is one run of kwait on a history.
type wait struct {
	*story
	*history
	// named are the nodes that are its targets.
	named   []*node
	targets []target.Target
	// faults are the story's, or none.
	faults []fault

	hub, edge *apitest.Server
	// requests are those to the first cluster.
	requests []apitest.Request
	events   []resolver.Event
	summary  *resolver.Summary
	// end is when it came to its outcome.
	end time.Duration
	// leak tells of what was left running after that.
	leak string
}

func newWait(s *story, h *history, which twin) *wait {
	w := &wait{story: s, history: h, named: s.roots, faults: slices.Clone(s.faults)}
	switch which {
	case withoutFaults:
		w.faults = nil
	case namingChildren:
		w.named = slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool {
			return len(n.children) > 0 || n.skipped || n.role == backup
		})
	}
	for _, n := range w.named {
		wanted := s.targetOf(n, n.byName && which != namingChildren)
		wanted.ID.Context = s.idOf(n).Context
		w.targets = append(w.targets, wanted)
	}
	return w
}

// hub names the first cluster, in a wait on two.
const hub = "hub"

func (s *story) idOf(n *node) target.ID {
	id := target.ID{GroupKind: kindOf(n.kind).GroupKind(), Namespace: n.namespace, Name: n.name}
	switch n.kind {
	case helm:
		id = target.HelmRelease(n.namespace, n.name).ID
	case application, applicationSet:
		id.Namespace = argoNamespace
	case webhook:
		id.Namespace = ""
	}
	if s.knowsEdge && id.Namespace == edge {
		id.Context = edge
	} else if s.knowsEdge {
		id.Context = hub
	}
	return id
}

// neverFetched is a commit between the old one and ours.
var neverFetched = strings.Repeat("0", 40)

func isAncestor(ctx context.Context, ancestor, descendant string) (bool, error) {
	select {
	case <-time.After(100 * ms):
	case <-ctx.Done():
		return false, ctx.Err()
	}
	return strings.HasPrefix(neverFetched, ancestor) && !strings.HasPrefix(commit(old), descendant), nil
}

func (s *story) targetOf(n *node, byName bool) target.Target {
	switch {
	case n.kind == helm:
		return target.Target{ID: s.idOf(n), Revisions: strings.Fields(n.revision)}
	case n.isGitOps() && s.orLater:
		return target.Target{ID: s.idOf(n), Revisions: []string{neverFetched}}
	case n.isGitOps():
		return target.Target{ID: s.idOf(n), Revisions: []string{commit(ours)}}
	case byName && n.bySelector:
		id := s.idOf(n)
		id.Name = ""
		return target.Target{ID: id, Selector: &target.Selector{Labels: "app=" + n.name}}
	case byName:
		return target.Target{ID: s.idOf(n)}
	}
	targets, err := manifest.FromObjects(nil, &unstructured.Unstructured{Object: manifestOf(n, ours)})
	utilruntime.Must(err)
	if n.isOperator() {
		targets[0].Manifest.Labels = releaseLabel(ours)
	}
	return targets[0]
}

func (w *wait) run(t *testing.T) {
	defer func() {
		// That is how synctest tells of a goroutine that is left.
		if cause := recover(); cause != nil {
			if w.leak = fmt.Sprint(cause); !strings.Contains(w.leak, "deadlock") {
				panic(cause)
			}
		}
	}()
	synctest.Test(t, func(*testing.T) {
		w.hub, w.edge = newServer(w.latency, w.denied), newServer(w.latency, w.denied)
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		steps := w.script()
		for ; len(steps) > 0 && steps[0].at <= w.start; steps = steps[1:] {
			steps[0].do()
		}
		time.Sleep(time.Until(w.deployed.Add(w.start)))
		go w.play(ctx, steps)

		limited, cancel := context.WithTimeout(context.Background(), w.timeout)
		defer cancel()
		for event := range w.resolver().WaitForTargets(limited, w.targets) {
			w.events, w.summary = append(w.events, event), event.Summary
		}
		w.end = w.start + w.summary.Elapsed
		stop()
		synctest.Wait()
		for _, server := range []*apitest.Server{w.hub, w.edge} {
			if open := server.Watching(apitest.AllKinds); len(open) > 0 {
				w.leak = fmt.Sprint(len(open), " watches are still open")
			}
		}
		// kwait rbac reads the first cluster next, with all rights.
		w.hub.With(func() { w.requests, w.hub.Faults, w.hub.Delays, w.hub.OnRequest = w.hub.Requests, nil, nil, nil })
	})
}

func (w *wait) resolver() *resolver.Resolver {
	if !w.knowsEdge {
		return resolver.New(w.hub, w.hub.Discovery(), w.options)
	}
	r, err := resolver.NewForClients(map[string]client.Client{hub: w.hub.AsClient(), edge: w.edge.AsClient()}, w.options)
	utilruntime.Must(err)
	return r
}

func newServer(latency time.Duration, denied string) *apitest.Server {
	server := apitest.New()
	for kind := range apiVersions {
		scope := meta.RESTScopeNamespace
		if kind == webhook || kind == "Node" {
			scope = meta.RESTScopeRoot
		}
		server.Serve(kindOf(kind), scope)
	}
	server.Delays[apitest.AllKinds] = latency
	if denied != "" {
		for _, namespace := range []string{"", "shop", "store", argoNamespace, edge} {
			server.Faults[denied+" in "+namespace] = errForbidden
		}
	}
	return server
}

type scriptStep struct {
	at time.Duration
	do func()
}

var (
	errForbidden = apierrors.NewForbidden(schema.GroupResource{Resource: "things"}, "", errors.New("no rights"))
	faultErrors  = map[trouble]error{
		forbidden:   errForbidden,
		notFound:    apierrors.NewGenericServerResponse(404, "get", schema.GroupResource{}, "", "", 0, false),
		throttled:   apierrors.NewTooManyRequests("slow down", 1),
		serverError: apierrors.NewInternalError(errors.New("etcd has no leader")),
		restart:     &url.Error{Op: "Get", URL: "https://cluster.example.com", Err: &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}},
	}
)

// refusesAfterRestart is how long a server that has restarted answers 403, while it loads its roles.
const refusesAfterRestart = 400 * ms

// script gives the writes and the faults in their order.
func (w *wait) script() []scriptStep {
	steps := make([]scriptStep, 0, len(w.writes)+8)
	for _, next := range w.writes {
		server := w.hub
		if next.object.GetNamespace() == edge {
			server = w.edge
		}
		steps = append(steps, scriptStep{next.at, func() { server.Write(next.verb, next.object) }})
	}
	server := w.hub
	if w.faultsOnEdge {
		server = w.edge
	}
	for i, f := range w.faults {
		begin, end := func() { server.Fail(faultErrors[f.what], f.kind) }, func() { server.Fail(nil, f.kind) }
		if f.at == atFirstRead {
			var once sync.Once
			server.OnRequest = func(request apitest.Request) {
				if request.Kind.Kind == f.kind {
					once.Do(func() {
						w.faults[i].at = time.Since(w.deployed)
						begin()
						time.AfterFunc(f.lasts, end)
					})
				}
			}
			continue
		}
		switch f.what {
		case cut:
			begin, end = func() { server.Cut(f.kind, nil) }, func() {}
		case expired:
			begin, end = func() { server.Cut(f.kind, apierrors.NewResourceExpired("too old resource version")) }, func() {}
		case silent:
			begin, end = func() { server.Silence(f.kind) }, func() {}
		case lagging:
			begin = func() { server.With(func() { server.Lags[f.kind] = f.lasts }) }
			end = func() { server.With(func() { server.Lags[f.kind] = 0 }) }
		case restart:
			steps = append(steps, scriptStep{f.at + f.lasts - refusesAfterRestart, func() {
				server.Compact()
				server.Fail(errForbidden, f.kind)
			}})
		}
		steps = append(steps, scriptStep{f.at, begin}, scriptStep{f.at + f.lasts, end})
	}
	slices.SortStableFunc(steps, func(a, b scriptStep) int { return cmp.Compare(a.at, b.at) })
	return steps
}

func (w *wait) play(ctx context.Context, steps []scriptStep) {
	for _, s := range steps {
		if early := time.Until(w.deployed.Add(s.at)); early > 0 {
			select {
			case <-time.After(early):
			case <-ctx.Done():
				return
			}
		}
		s.do()
	}
}

// timeline tells the truth and what kwait made of it, side by side.
func (w *wait) timeline() string {
	type line struct {
		at   time.Duration
		text string
	}
	const minor = drained | working
	var lines []line
	before := make([]facts, len(w.nodes))
	for _, m := range w.moments {
		for i, now := range m.facts {
			if now&^minor != before[i]&^minor && m.at <= w.end {
				lines = append(lines, line{m.at, fmt.Sprintf("truth  %s: %s", w.nodes[i], now&^minor)})
			}
		}
		before = m.facts
	}
	for _, event := range w.events {
		if r := event.EventResource; r != nil {
			text := fmt.Sprintf("kwait  %s: %s: %s", r.ResourceIdentifier, r.Status, r.Message)
			lines = append(lines, line{event.Time.Sub(w.deployed), strings.TrimSuffix(text+"; warning: "+r.Warning, "; warning: ")})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.at, b.at) })
	lines = append(lines, line{w.end, fmt.Sprintf("kwait  %s; error: %v; notices: %q", w.summary.Outcome, w.summary.Error, w.summary.Notices)})
	var text strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&text, "%8.2f %s\n", l.at.Seconds(), l.text)
	}
	return text.String()
}
