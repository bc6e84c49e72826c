package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

// A situation is the state in which a tool finds its Deployments.
type situation int

const (
	allReady situation = iota
	lastOneLate
	rollingOut
)

// A benchCase waits for some targets out of a fleet.
type benchCase struct {
	name                      string
	situation                 situation
	targets, size, namespaces int
}

// The order keeps the small cases off a server that the large ones have filled. Those that roll out come last.
var cases = []benchCase{
	{"1", allReady, 1, 1, 1},
	{"latency", lastOneLate, 5, 5, 1},
	{"100", allReady, 100, 100, 1},
	{"spread-100", allReady, 100, 100, 20},
	{"1000", allReady, 1000, 1000, 1},
	{"spread-1000", allReady, 1000, 1000, 200},
	{"10000", allReady, 10000, 10000, 1},
	{"among", allReady, 10, 10000, 1},
	{"rollout-100", rollingOut, 100, 100, 1},
	{"rollout-1000", rollingOut, 1000, 1000, 1},
}

// shrunk is the same case at a size that only shows that it runs.
func (c benchCase) shrunk() benchCase {
	others := min(c.size-c.targets, 8)
	c.targets, c.namespaces = min(c.targets, max(c.targets/1000, 2)), min(c.namespaces, 2)
	c.size = c.targets + others
	return c
}

func (c benchCase) title() string {
	switch {
	case c.situation == lastOneLate:
		return "From the last one ready to exit"
	case c.situation == rollingOut:
		return thousands(c.targets) + " rolling out"
	case c.namespaces > 1:
		return fmt.Sprintf("%s in %d namespaces", thousands(c.targets), c.namespaces)
	case c.targets < c.size:
		return fmt.Sprintf("%s among %s", thousands(c.targets), thousands(c.size))
	default:
		return thousands(c.targets)
	}
}

// fits leaves the floor out where a list would not wait.
func (c benchCase) fits(t tool) bool { return t.name != floor || c.situation == allReady }

// A stage is a case with its Deployments in the cluster and their manifests in a file.
type stage struct {
	benchCase
	lab
	fleet     *fleet
	manifests string
}

// prepare creates the Deployments, unless those of the stage before will do.
func (c benchCase) prepare(ctx context.Context, l lab, before *stage) (s *stage, err error) {
	s = &stage{benchCase: c, lab: l}
	if before != nil && c.situation == allReady && before.situation == allReady && before.size == c.size && before.namespaces == c.namespaces {
		s.fleet = before.fleet
	} else {
		if s.fleet, err = newFleet(ctx, l.Cluster, c.size, c.namespaces); err != nil {
			return nil, err
		}
		if err := s.fleet.create(ctx, c.situation != rollingOut); err != nil {
			return nil, err
		}
	}
	s.manifests, err = s.fleet.writeManifests(c.targets)
	return s, err
}

func (s *stage) measure(ctx context.Context, t tool, limit time.Duration) (sample, error) {
	run := func(ctx context.Context) (sample, error) {
		return s.run(ctx, t.name, t.args(s.manifests, s.fleet), limit)
	}
	switch s.situation {
	case lastOneLate:
		return s.measureLatency(ctx, run)
	case rollingOut:
		return s.measureRollout(ctx, run)
	default:
		return run(ctx)
	}
}

// measureLatency counts from just before the last Deployment's status is written.
func (s *stage) measureLatency(ctx context.Context, run func(context.Context) (sample, error)) (result sample, err error) {
	late, err := s.fleet.last(ctx)
	if err != nil {
		return result, err
	}
	if late, err = s.fleet.setReady(ctx, late, false); err != nil {
		return result, err
	}
	var readyAt time.Time
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		result, err = run(ctx)
		return err
	})
	group.Go(func() error {
		// Long enough for every tool to settle, and at any point of the poller's interval.
		time.Sleep(2*time.Second + rand.N(time.Second))
		readyAt = time.Now()
		_, err := s.fleet.setReady(ctx, late, true)
		return err
	})
	if err := group.Wait(); err != nil {
		return result, err
	}
	if result.Start = readyAt; result.elapsed() < 0 {
		return result, errors.New("it passed before the last Deployment was ready")
	}
	return result, nil
}

// measureRollout returns with the rollout over, so that it does not slow the next.
func (s *stage) measureRollout(ctx context.Context, run func(context.Context) (sample, error)) (sample, error) {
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
