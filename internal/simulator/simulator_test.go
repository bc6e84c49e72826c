package simulator

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
)

var (
	stories   = flag.Uint64("stories", 0, "How many stories to run; by default a few thousand")
	firstSeed = flag.Uint64("first", 1, "The seed of the first story")
	oneSeed   = flag.Uint64("seed", 0, "Run only this story, and print it")
)

// simulate runs a story's wait and its twin, and gives the properties that they break. With GODEBUG=tracebacklabels=1,
// a panic or a hang shows the seed.
func simulate(t *testing.T, s *story) (w *wait, broken []violation) {
	pprof.Do(context.Background(), pprof.Labels("seed", strconv.FormatUint(s.choices.seed, 10)), func(context.Context) {
		h := act(s)
		w = newWait(s, h, "")
		w.run(t)
		broken = w.check()
		if s.twin != "" {
			twin := newWait(s, h, s.twin)
			twin.run(t)
			broken = slices.Concat(broken, twin.check(), w.checkTwin(twin))
		}
	})
	return w, broken
}

// explain shrinks a story that breaks a property, and tells what is left. kwait's goroutines and jitter make a few
// violations come and go, so each story gets some tries.
func explain(t *testing.T, s *story, found violation) string {
	s = shrink(s, func(smaller *story) bool {
		for range 3 {
			_, broken := simulate(t, smaller)
			if i := slices.IndexFunc(broken, func(v violation) bool { return v.kind == found.kind }); i >= 0 {
				found = broken[i]
				return true
			}
		}
		return false
	})
	return fmt.Sprintf("property %s: %s\nseed %d, shrunk:\n%s%s", found.kind, found.detail, s.choices.seed, s, found.wait.timeline())
}

// defaultStories takes under a minute of one core. The race detector makes a story about ten times as slow.
func defaultStories() uint64 {
	info, _ := debug.ReadBuildInfo()
	if testing.Short() || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return 300
	}
	return 3000
}

func TestStories(t *testing.T) {
	if *oneSeed > 0 {
		s := newStory(*oneSeed, nil)
		w, broken := simulate(t, s)
		t.Logf("\n%s%s", s, w.timeline())
		for _, found := range broken {
			t.Error(explain(t, s, found))
		}
		return
	}
	// The heap is small and short-lived, so the default would collect far too often.
	defer debug.SetGCPercent(debug.SetGCPercent(800))

	var results tally
	began, count := time.Now(), cmp.Or(*stories, defaultStories())
	failFast := flag.Lookup("test.failfast").Value.String() == "true"
	var taken atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			t.Run("worker", func(t *testing.T) {
				for i := taken.Add(1); i <= count && (!failFast || !results.hasViolation()); i = taken.Add(1) {
					results.add(simulate(t, newStory(*firstSeed+i-1, nil)))
				}
			})
		})
	}
	workers.Wait()
	t.Logf("%d stories in %s: %v", count, time.Since(began).Round(second), results.outcomes)
	results.report(t)
	if count >= 300 && len(results.outcomes) < 3 && !t.Failed() {
		t.Error("the stories reach too few outcomes to show anything")
	}
}

// Each of these is too rare for the default number of stories to reach.
func TestRareStories(t *testing.T) {
	for name, seed := range map[string]uint64{
		"many workloads change their templates":               813,
		"a migration Job comes before the workload":           25485,
		"Events go silent before a liveness probe fails":      27402,
		"a lagging workload meets a later release's pods":     31308,
		"a deleted child has an unchanged sibling":            33632,
		"a child with a warning is replaced":                  39436,
		"Flux retries a template that it has rolled back":     41291,
		"our commit is rolled back and then overtaken":        47649,
		"the server restarts as a liveness probe fails":       69200,
		"a nested release is rolled back":                     84650,
		"a child is replaced while its parent's watch is out": 89467,
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(seed, nil)
			_, broken := simulate(t, s)
			for _, found := range broken {
				t.Error(explain(t, s, found))
			}
		})
	}
}

type tally struct {
	mu       sync.Mutex
	outcomes map[resolver.Outcome]int
	// seeds and examples are by the kind of violation.
	seeds    map[string][]uint64
	examples map[string]violation
}

func (r *tally) add(w *wait, broken []violation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outcomes == nil {
		r.outcomes, r.seeds, r.examples = map[resolver.Outcome]int{}, map[string][]uint64{}, map[string]violation{}
	}
	r.outcomes[w.summary.Outcome]++
	for _, found := range broken {
		if !slices.Contains(r.seeds[found.kind], w.choices.seed) {
			r.seeds[found.kind] = append(r.seeds[found.kind], w.choices.seed)
		}
		if example, has := r.examples[found.kind]; !has || len(w.nodes) < len(example.wait.nodes) {
			r.examples[found.kind] = found
		}
	}
}

func (r *tally) hasViolation() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.seeds) > 0
}

func (r *tally) report(t *testing.T) {
	var table strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(r.seeds)) {
		seeds, example := r.seeds[kind], r.examples[kind]
		slices.Sort(seeds)
		fmt.Fprintf(&table, "%6d  %s; seeds %v\n", len(seeds), kind, seeds[:min(len(seeds), 6)])
		t.Error(explain(t, example.wait.story, example))
	}
	if table.Len() > 0 {
		t.Errorf("stories that break a property; see one with make simulate SEED=n:\n%s", &table)
	}
}
