package diagnose

import (
	"cmp"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/workload"
)

// ledger holds a finding for each of some pods, and the totals of those findings. The zero value is empty.
type ledger struct {
	byName map[string]*podState
	// dirty are the pods to assess at the next update.
	dirty  []*podState
	timers sortedSet[podTimer]

	sums podSums
	// deaths are the problems of pods that have been replaced.
	problems, deaths problemIndex
	timelines        sortedSet[Timeline]
}

// podState is one pod with its history and its last finding.
type podState struct {
	pod            *workload.Pod
	containers     map[string]*containerHistory
	trigger        restartTrigger
	finding        podFinding
	dirty, removed bool
}

// podSums counts pods. The finding of one pod has 0 or 1 in each field but restarts and steps.
type podSums struct {
	// counted counts the pods that have not been replaced.
	counted int
	// faulty counts the pods with a problem that rarely heals. expired counts those of them whose grace period is over,
	// and bad adds the others that are not running again now.
	faulty, bad, expired int
	// viable counts the pods that are ready, or still starting.
	viable int
	// unsettled counts the pods in which a container with no probe is down or within its minimum ready time. settling
	// counts the pods that have not ended and are not yet available.
	unsettled, settling                       int
	pulling, restarts, steps, failingLiveness int
}

func (s *podSums) add(other podSums, factor int) {
	s.counted += factor * other.counted
	s.faulty += factor * other.faulty
	s.bad += factor * other.bad
	s.expired += factor * other.expired
	s.viable += factor * other.viable
	s.unsettled += factor * other.unsettled
	s.settling += factor * other.settling
	s.failingLiveness += factor * other.failingLiveness
	s.pulling += factor * other.pulling
	s.steps += factor * other.steps
	s.restarts += factor * other.restarts
}

type podTimer struct {
	at   time.Time
	name string
}

func (t podTimer) compare(other podTimer) int {
	return cmp.Or(t.at.Compare(other.at), strings.Compare(t.name, other.name))
}

// put adds a pod, or notes that it has changed.
func (l *ledger) put(pod *workload.Pod) {
	state := l.byName[pod.Name]
	if state == nil || state.pod.UID != pod.UID {
		l.remove(pod.Name)
		if l.byName == nil {
			l.byName = map[string]*podState{}
		}
		state = &podState{containers: map[string]*containerHistory{}}
		l.byName[pod.Name] = state
	}
	state.pod = pod
	l.mark(state)
}

func (l *ledger) remove(name string) {
	if state := l.byName[name]; state != nil {
		l.count(state, false)
		state.removed = true
		delete(l.byName, name)
	}
}

func (l *ledger) mark(state *podState) {
	if !state.dirty {
		state.dirty = true
		l.dirty = append(l.dirty, state)
	}
}

func (l *ledger) markAll() {
	for _, state := range l.byName {
		l.mark(state)
	}
}

// update assesses the pods that have changed or whose timer is due, and asks clock for an assessment at the next timer.
func (l *ledger) update(in *Input, clock *timer) {
	for due := range l.timers.all() {
		if due.at.After(in.Now) {
			break
		}
		l.mark(l.byName[due.name])
	}
	for _, state := range l.dirty {
		if state.removed {
			continue
		}
		l.count(state, false)
		state.finding, state.dirty = state.assess(in), false
		l.count(state, true)
	}
	l.dirty = nil
	clock.await(l.timers.first().at)
}

// count adds a pod's finding to the sums, or with false takes it out.
func (l *ledger) count(state *podState, add bool) {
	found := &state.finding
	l.sums.add(found.sums, sign(add))
	if !found.requeueAt.IsZero() {
		l.timers.set(podTimer{found.requeueAt, state.pod.Name}, add)
	}
	if len(found.timeline.Phases) > 0 {
		l.timelines.set(found.timeline, add)
	}
	switch {
	case found.problem == nil:
	case found.replaced:
		l.deaths.set(found.problem, add)
	default:
		l.problems.set(found.problem, add)
	}
}

// rootCause gives a copy of the problem that best explains the pods, or nil.
func (l *ledger) rootCause() *Problem {
	root := l.problems.rootCause(l.sums.counted)
	// Pods that have been replaced explain a wait only when nothing else does.
	if root.IsFault() {
		return root
	}
	if death := l.deaths.rootCause(l.sums.counted + l.deaths.total); death.IsFault() {
		return death
	}
	return root
}
