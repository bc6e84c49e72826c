package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
)

// A situation is the state in which a tool finds its targets.
type situation int

const (
	allReady situation = iota
	lastOneLate
	parentsOneByOne
	podsChanging
	rollingOut
)

// A benchCase waits for some targets out of a fleet.
type benchCase struct {
	name, title               string
	situation                 situation
	kinds                     []kind
	targets, size, namespaces int
	// roundTrip is the delay between the tool and the server and back.
	roundTrip time.Duration
	// contexts, unless zero, is the number of contexts in which the same targets are waited for.
	contexts int
	// pods and changes are for podsChanging.
	pods, changes int
	parents       parents
}

const far = 100 * time.Millisecond

// The order keeps the small cases off a server that the large ones have filled. Those that roll out come last.
var cases = []benchCase{
	{name: "1", title: "1", targets: 1},
	{name: "latency", title: "From the last one ready to exit", situation: lastOneLate, targets: 5},
	{
		name: "far", title: "30 objects of three kinds, 100 ms away",
		kinds: []kind{deployment, service, configMap}, targets: 30, roundTrip: far,
	},
	{
		name: "far-latency", title: "The same, from the last one ready to exit", situation: lastOneLate,
		kinds: []kind{deployment, service, configMap}, targets: 30, roundTrip: far,
	},
	{
		name: "contexts-50", title: "30 objects in each of 50 contexts, 100 ms away",
		kinds: []kind{deployment, service, configMap}, targets: 30, roundTrip: far, contexts: 50,
	},
	{name: "100", title: "100", targets: 100},
	{name: "spread-100", title: "100 in 20 namespaces", targets: 100, namespaces: 20},
	{name: "pods-500", title: "500 pods", situation: podsChanging, targets: 1, pods: 500, changes: 500},
	{
		name: "nested-211", title: "211 nested Kustomizations that turn ready one by one", situation: parentsOneByOne,
		targets: 200, parents: parents{branches: 10},
	},
	{name: "cycle", title: "7 Kustomizations that all list each other", targets: 7, parents: parents{inCycle: true}},
	{
		name: "helm-50", title: "50 Helm releases of three objects",
		kinds: []kind{deployment, service, configMap}, targets: 150, parents: parents{inReleases: true},
	},
	{name: "1000", title: "1,000", targets: 1000},
	{name: "spread-1000", title: "1,000 in 200 namespaces", targets: 1000, namespaces: 200},
	{name: "nested-2101", title: "2,101 nested Kustomizations", targets: 2000, parents: parents{branches: 100}},
	{name: "pods-5000", title: "5,000 pods", situation: podsChanging, targets: 1, pods: 5000, changes: 500},
	{name: "10000", title: "10,000", targets: 10000},
	{name: "among", title: "10 among 10,000", targets: 10, size: 10000},
	{name: "custom-10000", title: "10,000 custom resources", kinds: []kind{database}, targets: 10000},
	{name: "rollout-100", title: "100 rolling out", situation: rollingOut, targets: 100},
	{name: "rollout-1000", title: "1,000 rolling out", situation: rollingOut, targets: 1000},
}

// withDefaults makes the targets Deployments, alone in one namespace, unless the case says otherwise.
func (c benchCase) withDefaults() benchCase {
	if c.kinds == nil {
		c.kinds = []kind{deployment}
	}
	c.size, c.namespaces = max(c.size, c.targets), max(c.namespaces, 1)
	return c
}

// shrunk is the same case at a size that only shows that it runs.
func (c benchCase) shrunk() benchCase {
	others := min(c.size-c.targets, 8)
	c.targets, c.namespaces = min(c.targets, max(c.targets/1000, 3)), min(c.namespaces, 2)
	c.size = c.targets + others
	c.pods, c.changes = min(c.pods, 3), min(c.changes, 4)
	c.parents.branches, c.contexts = min(c.parents.branches, 2), min(c.contexts, 2)
	c.title = c.name + ", shrunk"
	return c
}

func (c benchCase) hasParents() bool { return c.parents != parents{} }

func (c benchCase) fits(t tool) bool {
	switch {
	case c.situation == podsChanging, c.hasParents(), c.contexts > 0: // no other tool does any of these
		return t.name == subject
	case t.name == floor: // a list does not wait
		return c.situation == allReady
	case t.name == kubectl: // a Service or a ConfigMap has no condition to wait for
		return len(c.kinds) == 1
	default:
		return true
	}
}

// A stage is a case with its objects in the cluster and their manifests in a file.
type stage struct {
	benchCase
	lab
	fleet     *fleet
	podList   []*corev1.Pod
	tree      *tree
	manifests string
}

// prepare creates the objects, unless those of the stage before will do.
func (c benchCase) prepare(ctx context.Context, l lab, before *stage) (s *stage, err error) {
	s = &stage{benchCase: c, lab: l}
	if before != nil && c.sharesFleetWith(before.benchCase) {
		s.fleet = before.fleet
	} else {
		if s.fleet, err = newFleet(ctx, l.Cluster, c.kinds, c.size, c.namespaces); err != nil {
			return nil, err
		}
		if err := s.fleet.create(ctx, c.situation != rollingOut); err != nil {
			return nil, err
		}
	}
	if c.situation == podsChanging {
		if s.podList, err = s.fleet.createPods(ctx, c.pods); err != nil {
			return nil, err
		}
	}
	if c.hasParents() {
		s.tree, err = c.parents.create(ctx, s.fleet)
		return s, err
	}
	s.manifests, err = s.fleet.writeManifests(c.targets)
	return s, err
}

func (c benchCase) sharesFleetWith(other benchCase) bool {
	bothReady := c.situation == allReady && other.situation == allReady && !c.hasParents() && !other.hasParents()
	return bothReady && c.size == other.size && c.namespaces == other.namespaces && slices.Equal(c.kinds, other.kinds)
}

func (s *stage) args(t tool) []string {
	if s.tree != nil {
		return s.tree.args
	}
	return t.args(s.manifests, s.fleet)
}

type runFunc func(context.Context) (sample, error)

func (s *stage) measure(ctx context.Context, t tool, limit time.Duration) (sample, error) {
	args := s.args(t)
	runAt := func(roundTrip time.Duration) runFunc {
		return func(ctx context.Context) (sample, error) {
			if s.contexts > 0 {
				return s.runInContexts(ctx, roundTrip, args, limit)
			}
			if s.roundTrip > 0 {
				return s.runThroughProxy(ctx, roundTrip, t.name, args, limit)
			}
			return s.run(ctx, s.path("measured"), t.name, args, limit)
		}
	}
	run := runAt(s.roundTrip)
	switch {
	case s.situation == lastOneLate:
		return s.measureLatency(ctx, run)
	case s.situation == parentsOneByOne:
		return s.tree.measureOneByOne(ctx, run)
	case s.situation == rollingOut:
		return s.measureRollout(ctx, run)
	case s.situation == podsChanging:
		return withBaseline(ctx,
			func(ctx context.Context) (sample, error) { return s.measurePodChanges(ctx, run, s.changes) },
			func(ctx context.Context) (sample, error) { return s.measurePodChanges(ctx, run, 0) })
	case s.roundTrip > 0:
		return withBaseline(ctx, run, runAt(0))
	default:
		return run(ctx)
	}
}

func withBaseline(ctx context.Context, run, baseline runFunc) (sample, error) {
	result, err := run(ctx)
	if err != nil {
		return result, err
	}
	base, err := baseline(ctx)
	result.baseline, result.Cut = &base, result.Cut || base.Cut
	return result, err
}

// measureLatency counts from just before the last Deployment's status is written.
func (s *stage) measureLatency(ctx context.Context, run runFunc) (sample, error) {
	return s.holdLastBack(ctx, run, func(context.Context) error {
		// Long enough for every tool to settle, and at any point of the poller's interval.
		time.Sleep(2*time.Second + 10*s.roundTrip + rand.N(time.Second))
		return nil
	})
}

// holdLastBack runs a tool, and keeps the last Deployment from being ready until meanwhile returns.
func (s *stage) holdLastBack(ctx context.Context, run runFunc, meanwhile func(context.Context) error) (sample, error) {
	late, err := s.fleet.last(ctx)
	if err != nil {
		return sample{}, err
	}
	if late, err = s.fleet.setReady(ctx, late, false); err != nil {
		return sample{}, err
	}
	return runWhile(ctx, run, func(ctx context.Context) (readyAt time.Time, err error) {
		if err = meanwhile(ctx); err == nil {
			readyAt = time.Now()
			_, err = s.fleet.setReady(ctx, late, true)
		}
		return readyAt, err
	})
}

// runWhile runs a tool while its targets are made ready. The sample starts when makeReady began its last write.
func runWhile(ctx context.Context, run runFunc, makeReady func(context.Context) (time.Time, error)) (result sample, err error) {
	var readyAt time.Time
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		result, err = run(ctx)
		return err
	})
	group.Go(func() (err error) {
		readyAt, err = makeReady(ctx)
		return err
	})
	if err = group.Wait(); err == nil && result.End.Before(readyAt) {
		err = errors.New("it ended before the last object was ready")
	}
	result.Start = readyAt
	return result, err
}

// measureRollout returns with the rollout over, so that it does not slow the next.
func (s *stage) measureRollout(ctx context.Context, run runFunc) (sample, error) {
	result, err := run(ctx)
	if err != nil {
		return result, err
	}
	if result.Cut {
		return result, s.fleet.awaitReady(ctx)
	}
	ready, err := s.fleet.countReady(ctx)
	if err == nil && ready < s.size {
		err = fmt.Errorf("it passed with %d of %d ready", ready, s.size)
	}
	return result, err
}
