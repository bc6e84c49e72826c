package resolver_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// simulation is a world in which objects and faults come and go at random.
type simulation struct {
	*world
	random *rand.Rand
	// met tells of each named object, and of each pod that exists, whether it is ready.
	met map[string]bool
	// lastMet is the last moment at which all goals were met together.
	lastMet time.Time
}

func (s *simulation) allMet() bool {
	pods := 0
	for name, met := range s.met {
		if !met {
			return false
		}
		if name[0] == 'p' {
			pods++
		}
	}
	return pods >= 2
}

func (s *simulation) note() {
	if s.allMet() {
		s.lastMet = time.Now()
	}
}

func (s *simulation) step() {
	s.note()
	defer s.note()
	good := s.random.IntN(4) > 0
	switch n := s.random.IntN(12); {
	case n < 3:
		name := fmt.Sprint("deployment", n)
		if s.met[name] = good; good {
			s.put(ready(name))
		} else {
			s.put(deployment(name))
		}
	case n == 3:
		if s.met["config"] = good; good {
			s.put(configMap("config"))
		} else {
			s.remove(configMap("config"))
		}
	case n < 7:
		pod := barePod(fmt.Sprint("pod", n))
		if s.met[pod.Name] = good; good {
			s.put(edited(pod, running))
		} else if s.put(pod); s.random.IntN(2) == 0 {
			s.remove(pod)
			delete(s.met, pod.Name)
		}
	case n == 7:
		s.cut(nil)
	case n == 8:
		s.cut(apierrors.NewResourceExpired("too old"))
	case n == 9:
		s.hold(!good)
	case good:
		s.fail(nil, "*", "Pod", "Deployment", "ConfigMap")
	default:
		s.fail([]error{errDown, errHang}[s.random.IntN(2)], []string{"*", "Pod", "Deployment", "ConfigMap"}[s.random.IntN(4)])
	}
}

// checkEvents reads slowly, and checks each event against a recount.
func checkEvents(t *testing.T, events <-chan resolver.Event, pause time.Duration) (summaries []*resolver.Summary) {
	known := map[target.ID]status.Status{}
	for event := range events {
		time.Sleep(pause)
		if len(summaries) > 0 {
			t.Error("an event follows the summary")
		}
		if event.Summary != nil {
			summaries = append(summaries, event.Summary)
			continue
		}
		result := event.EventResource
		if known[result.ResourceIdentifier] = result.Status; result.Removed {
			delete(known, result.ResourceIdentifier)
		}
		var recount aggregate.Counts
		for _, s := range known {
			recount.Add(s)
		}
		for recount.Total < event.Counts.Total {
			recount.Add(status.Unknown)
		}
		expect(t, "the counts", event.Counts, recount)
		if event.AggregateStatus == status.Current && recount.Status() != status.Current {
			t.Errorf("the aggregate is Current for %+v", recount)
		}
	}
	return summaries
}

func TestSimulation(t *testing.T) {
	outcomes := map[resolver.Outcome]int{}
	for seed := range uint64(150) {
		scenario(t, fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &simulation{world: newWorld(), random: rand.New(rand.NewPCG(seed, 0)), met: map[string]bool{}}
			objects := []client.Object{ready("deployment0"), ready("deployment1"), ready("deployment2"), configMap("config")}
			for _, object := range objects {
				s.met[object.GetName()] = false
			}
			options := resolver.Options{PollInterval: time.Duration(seed%3/2) * time.Second}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			start, ended := time.Now(), make(chan []*resolver.Summary, 1)
			events := resolver.New(s, s.mapper(), options).WaitForTargets(ctx, append(targetsOf(objects), podsOfWeb(2)))
			go func() { ended <- checkEvents(t, events, time.Duration(seed%2)*200*time.Millisecond) }()

			// Each moment is kept, since a slow receiver learns of the end only later.
			type moment struct{ at, lastMet time.Time }
			var past []moment
			for len(ended) == 0 && time.Since(start) < time.Minute+2*time.Second {
				s.step()
				past = append(past, moment{time.Now(), s.lastMet})
				synctest.Wait()
				time.Sleep(time.Duration(1+s.random.IntN(1500)) * time.Millisecond)
			}
			summaries := <-ended
			if len(summaries) != 1 {
				t.Fatalf("%d summaries", len(summaries))
			}
			summary := summaries[0]
			if outcomes[summary.Outcome]++; summary.Elapsed > time.Minute+2*time.Second {
				t.Errorf("it took %s", summary.Elapsed)
			}
			if summary.Outcome != resolver.OutcomeMet {
				return
			}
			var last moment
			for _, m := range past {
				if !m.at.After(start.Add(summary.Elapsed)) {
					last = m
				}
			}
			if last.at.After(last.lastMet) {
				t.Errorf("success after %s, though all goals were last met together after %s", summary.Elapsed, last.lastMet.Sub(start))
			}
		})
	}
	t.Log(outcomes)
	if len(outcomes) < 3 && !t.Failed() {
		t.Errorf("the seeds reach too few outcomes: %v", outcomes)
	}
}
