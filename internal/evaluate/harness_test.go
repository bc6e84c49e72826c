package evaluate

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

var epoch = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func second(n float64) time.Time { return epoch.Add(time.Duration(n * float64(time.Second))) }

// scene is one resource and all that it can see. Every read has just been made, unless a test says otherwise.
type scene struct {
	Input
	state State
	store workload.Store
	// states are those of the related watches, by the plural of their facts or by their kind.
	states   map[string]ReadState
	related  []*Snapshot
	owners   parent.Index
	children map[string]*Result
	// stale tells that no read has begun since the start.
	stale bool
}

// moment is one row of a table: what happens at a time, and what must then come of an evaluation.
type moment struct {
	at     float64
	object Object
	gone   bool
	change func(*scene)

	want status.Status
	// says is part of the message or the warning.
	says string
	// requeue, unless zero, is when it must ask to be evaluated again.
	requeue float64
	check   func(*testing.T, Result, Needs)
}

// story is the moments of one resource, whose kind is that of the first object.
type story struct {
	name    string
	kind    Kind
	setup   func(*scene)
	moments []moment
}

func tell(t *testing.T, stories ...story) {
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			id := target.ID{GroupKind: story.kind.GVK.GroupKind(), Namespace: "shop", Name: "web"}
			s := &scene{states: map[string]ReadState{}, children: map[string]*Result{}}
			s.Input = Input{
				Policy: &Policy{Timing: DefaultTiming(), Children: true}, ID: id, Start: epoch, Previous: new(Unread()),
				Spec:   &Spec{Target: target.Target{ID: id}, Goal: goal.Default(), Kind: story.kind},
				Source: Access{State: Synced}, Related: s, Family: s,
			}
			if story.setup != nil {
				story.setup(s)
			}
			for _, m := range story.moments {
				s.play(t, m)
			}
		})
	}
}

func (s *scene) play(t *testing.T, m moment) {
	t.Helper()
	s.Now = second(m.at)
	if m.change != nil {
		m.change(s)
	}
	if m.object != nil {
		s.state.Observe(s.Spec, s.Policy.Reduce(s.Spec, s.Spec.Kind, m.object, 0), s.Now)
	} else if m.gone {
		s.state.Observe(s.Spec, nil, s.Now)
	}
	s.Source.SyncedAt = s.syncedAt()
	result, needs := new(Evaluator).Evaluate(&s.state, s.Input)
	s.Previous = &result

	said := result.Verdict.Message + "; " + result.Verdict.Warning
	if result.Verdict.Status != m.want || !strings.Contains(said, m.says) {
		t.Fatalf("at %gs it is %s: %s; want %s: %s", m.at, result.Verdict.Status, said, m.want, m.says)
	}
	if m.requeue != 0 && !result.RequeueAt.Equal(second(m.requeue)) {
		t.Errorf("at %gs it asks for %s; want %gs", m.at, result.RequeueAt.Sub(epoch), m.requeue)
	}
	if m.check != nil {
		m.check(t, result, needs)
	}
	s.checkWithinReads(t, needs)
}

// checkWithinReads keeps `kwait rbac` true.
func (s *scene) checkWithinReads(t *testing.T, needs Needs) {
	t.Helper()
	var needed []Read
	for _, w := range needs.Watches {
		needed = append(needed, Read{Resource: resourceOf(w.Kind), Namespace: w.Namespace})
	}
	if needs.Scale {
		resource := schema.GroupResource{Group: s.ID.GroupKind.Group, Resource: s.Spec.Kind.Plural + "/scale"}
		needed = append(needed, Read{Resource: resource, Namespace: s.ID.Namespace, Name: s.ID.Name})
	}
	if needs.Log != nil {
		needed = append(needed, Read{Resource: PodLogs, Namespace: s.ID.Namespace})
	}
	for _, need := range needed {
		if !slices.ContainsFunc(s.Policy.Reads(s.Spec), func(read Read) bool {
			return read.Resource == need.Resource && read.Namespace == need.Namespace && read.Name == need.Name
		}) {
			t.Errorf("it needs %s in %q, which is not among its Reads", need.Resource, need.Namespace)
		}
	}
}

func (s *scene) syncedAt() time.Time {
	if s.stale {
		return epoch
	}
	return s.Now
}

func (s *scene) Access(w Watch) Access {
	name := w.Kind.Kind
	if w.Keep == Facts {
		name = resourceOf(w.Kind).Resource
	}
	if state, set := s.states[name]; set {
		return Access{State: state, Persistent: true, Subject: name, Err: errors.New("trouble")}
	}
	return Access{State: Synced, SyncedAt: s.syncedAt()}
}

func (s *scene) Store(string) *workload.Store                    { return &s.store }
func (s *scene) Owners(string) *parent.Index                     { return &s.owners }
func (s *scene) Compared(Comparison) (*changes.Comparison, bool) { return nil, true }
func (s *scene) Descends(Ancestry) (descends, known bool)        { return false, false }
func (s *scene) Ancestors() map[target.ID]bool                   { return nil }
func (s *scene) ResultOf(child *parent.Child) *Result            { return s.children[child.ID.Name] }

func (s *scene) Snapshots(w Watch) []*Snapshot {
	return slices.DeleteFunc(slices.Clone(s.related), func(other *Snapshot) bool { return other.ID.GroupKind != w.Kind })
}

// put and remove give changes for a moment, or a setup.
func put(resource workload.Resource, object Object) func(*scene) {
	return func(s *scene) { s.store.Put(resource.Reduce(object, 0)) }
}

func remove(resource workload.Resource, object Object) func(*scene) {
	return func(s *scene) { s.store.Remove(resource.Reduce(object, 0)) }
}

func watchIs(name string, state ReadState) func(*scene) {
	return func(s *scene) { s.states[name] = state }
}

func all(changes ...func(*scene)) func(*scene) {
	return func(s *scene) {
		for _, change := range changes {
			change(s)
		}
	}
}

func strict(s *scene)      { s.Policy.Strict = true }
func staleReads(s *scene)  { s.stale = true }
func freshReads(s *scene)  { s.stale = false }
func heldByDB(s *scene)    { s.Peers.HeldBy = "deployment/db" }
func releasedNow(s *scene) { s.Peers = PeerView{Released: s.Now} }

func isAssumed(t *testing.T, result Result, _ Needs) {
	t.Helper()
	if result.Verdict.Basis != status.BasisAssumed {
		t.Errorf("the basis is %q; want an assumption", result.Verdict.Basis)
	}
}

func asksForNewRead(t *testing.T, _ Result, needs Needs) {
	t.Helper()
	if needs.SyncSince.IsZero() {
		t.Error("it asks for no new read")
	}
}
