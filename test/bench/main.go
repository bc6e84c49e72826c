// Command bench measures kwait and its peers as whole processes on a real API server, and prints Markdown tables.
// docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kwait/kwait/test/cluster"
)

// A first run that takes longer than this is not a warm-up, but the only sample.
const longRun = 10 * time.Second

type settings struct {
	cases []benchCase
	tools []tool
	runs  int
	limit time.Duration
	keep  bool
	smoke bool
}

func main() {
	log.SetFlags(0)
	s, err := parseFlags()
	if err == nil {
		err = s.bench()
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags() (s settings, err error) {
	caseNames := flag.String("case", "", "run only these `cases`, with commas")
	toolNames := flag.String("tool", "", "run only these `tools`, with commas")
	flag.BoolVar(&s.smoke, "smoke", false, "run once and at tiny sizes, to check the benchmark itself")
	flag.IntVar(&s.runs, "runs", 9, "the number of runs of which the median is shown")
	flag.DurationVar(&s.limit, "limit", time.Minute, "when a tool is killed; three times as long in a rollout")
	flag.BoolVar(&s.keep, "keep", false, "keep the last cluster up until Ctrl-C, and print the commands of each case")
	flag.Parse()
	if s.runs < 1 || flag.NArg() > 0 {
		return s, errors.New("-runs must be at least 1, and there are no arguments; see -help")
	}
	if s.cases, err = choose(cases, *caseNames, func(c benchCase) string { return c.name }); err != nil {
		return s, fmt.Errorf("-case: %w", err)
	}
	if s.tools, err = choose(tools, *toolNames, func(t tool) string { return t.name }); err != nil {
		return s, fmt.Errorf("-tool: %w", err)
	}
	for i, c := range s.cases {
		s.cases[i] = c.withDefaults()
		if s.smoke {
			s.cases[i] = s.cases[i].shrunk()
		}
	}
	s.cases = slices.DeleteFunc(s.cases, func(c benchCase) bool { return !slices.ContainsFunc(s.tools, c.fits) })
	if len(s.cases) == 0 {
		return s, errors.New("none of these tools can run these cases; change -case or -tool")
	}
	return s, nil
}

// choose returns the items that a list names, in their own order. An empty list names all.
func choose[T any](items []T, list string, nameOf func(T) string) ([]T, error) {
	var known []string
	for _, item := range items {
		known = append(known, nameOf(item))
	}
	wanted := known
	if list != "" {
		wanted = strings.Split(list, ",")
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(wanted, nameOf(item)) }), nil
}

func (s settings) bench() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// Controllers would start on the Deployments whose status the benchmark writes, so rollouts get another cluster.
	ready, rolling := s.cases, []benchCase(nil)
	if i := slices.IndexFunc(s.cases, func(c benchCase) bool { return c.situation == rollingOut }); i >= 0 {
		ready, rolling = s.cases[:i], s.cases[i:]
	}
	r := &report{tools: s.tools}
	for _, group := range [][]benchCase{ready, rolling} {
		if len(group) > 0 {
			if err := s.benchOnOneCluster(ctx, group, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s settings) benchOnOneCluster(ctx context.Context, group []benchCase, r *report) (err error) {
	log.Print("Starting a cluster and building the tools")
	c, err := cluster.Start(ctx, cluster.Options{Bare: group[0].situation != rollingOut})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	l := lab{c}
	if err := l.install(ctx, s.tools); err != nil {
		return err
	}
	var current *stage
	for _, one := range group {
		log.Printf("Case %s", one.name)
		var samples map[string][]sample
		if current, samples, err = s.benchCase(ctx, l, one, current); err != nil {
			return fmt.Errorf("case %s: %w", one.name, err)
		}
		if err := r.add(ctx, current, samples); err != nil {
			return err
		}
		for _, t := range s.tools {
			if s.keep && one.fits(t) {
				args := strings.Join(current.args(t), " ")
				log.Printf("  KUBECONFIG=%s %s %s", l.path("measured"), l.path(t.name), args)
			}
		}
	}
	if len(r.rows) < len(s.cases) {
		return nil
	}
	fmt.Print(r)
	if s.keep {
		log.Printf("The cluster stays up until process %d is interrupted. Its logs are in %s.", os.Getpid(), l.Dir())
		<-ctx.Done()
	}
	return nil
}

// benchCase lets the tools take turns, so that a drift of the machine falls on all alike.
func (s settings) benchCase(ctx context.Context, l lab, c benchCase, before *stage) (current *stage, samples map[string][]sample, err error) {
	rounds, limit := s.runs+1, s.limit
	if c.situation == rollingOut {
		rounds, limit = 1, 3*s.limit
	}
	if s.smoke {
		rounds = 1
	}
	samples = map[string][]sample{}
	for round := range rounds {
		for _, t := range s.tools {
			if !c.fits(t) || round > 0 && !isWarmUp(samples[t.name][0]) {
				continue
			}
			if current == nil || c.situation == rollingOut {
				if current, err = c.prepare(ctx, l, before); err != nil {
					return nil, nil, err
				}
			}
			result, err := current.measure(ctx, t, limit)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", t.title, err)
			}
			samples[t.name] = append(samples[t.name], result)
		}
	}
	for name, all := range samples {
		if len(all) > 1 {
			samples[name] = all[1:]
		}
	}
	return current, samples, nil
}

func isWarmUp(first sample) bool { return !first.Cut && first.elapsed() < longRun }
