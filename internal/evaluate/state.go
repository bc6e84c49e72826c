package evaluate

import (
	"cmp"
	"time"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/status"
)

// State is what is remembered of one resource. The zero value has not been read.
type State struct {
	readAt, absentSince time.Time
	// snapshot is nil while the object is absent.
	snapshot *Snapshot
	// wasMet ends a timeout of the target's own.
	wasMet     bool
	progress   *progressState
	object     objectState
	generation generationState
}

// objectState starts afresh with each UID.
type objectState struct {
	firstSeen time.Time
	// last stays when the object goes.
	last *Snapshot
	// final is a verdict that nothing about this object can change.
	final *status.Verdict
	// seenPending tells that the object was seen absent or short of its goal, so the wait has watched it get there.
	seenPending bool
	// seenStanding tells that the object was seen before its deletion began.
	seenStanding bool

	revision revisionState
	routing  routingState
	config   configState
	// pods is nil until they matter, which for most of a large wait is never.
	pods     *podState
	follow   *followState
	deletion *deletionState
	// commit is set for a parent that lists its children.
	commit *commitState
}

// generationState starts afresh with each change of the spec.
type generationState struct {
	firstSeen time.Time
	// failureDue is when a failure by the clock fell due. A read that began since confirms it.
	failureDue time.Time
	// podFailure keeps the failed verdict, since a crash loop does not look fatal while the next run is alive.
	podFailure *status.Verdict

	ready readyPeriod
	// lastReadyFor is the length of the period before.
	lastReadyFor time.Duration

	deadline  deadlineState
	retry     retryState
	stage     stageState
	owner     ownerState
	lostSince time.Time

	keptFault *keptFault
	// applied is the last release whose objects were all seen to be written.
	applied *parent.Release
	// chart is the version that a HelmRelease was found to have of the wanted commit.
	chart string
}

// readyPeriod is one unbroken time for which the object's own status met the goal.
type readyPeriod struct {
	since     time.Time
	drained   bool
	stability stabilityState
}

// Snapshot gives the object's latest version, or nil if it is absent or unread.
func (s *State) Snapshot() *Snapshot { return s.snapshot }

// Zone gives a Node's topology zone, and "" for any other kind.
func (s *State) Zone() string {
	if s.object.last == nil {
		return ""
	}
	return s.object.last.zone
}

// Observe takes each version of the object that is seen, or nil when it is absent.
func (s *State) Observe(spec *Spec, snapshot *Snapshot, now time.Time) {
	wasRead := s.isRead()
	if !wasRead {
		s.readAt = now
	}
	if spec.Goal.Delete() {
		snapshot = s.observeUnderDelete(spec, snapshot)
	}
	hasEnded := s.snapshot != nil && s.snapshot.Ended
	if hasEnded && (snapshot == nil || snapshot.UID == s.snapshot.UID) {
		return
	}
	if snapshot == nil {
		if s.snapshot != nil || !wasRead {
			s.absentSince = now
		}
		s.snapshot, s.generation.ready = nil, readyPeriod{}
		return
	}

	last := s.object.last
	isFirst := last == nil || last.UID != snapshot.UID
	switch {
	case isFirst:
		s.object = objectState{firstSeen: now, seenPending: wasRead}
		s.generation = generationState{firstSeen: now}
	case last.specVersion != snapshot.specVersion:
		s.generation = generationState{firstSeen: now}
	}
	if !isFirst {
		s.object.config.observe(last, snapshot)
	}
	s.snapshot, s.object.last = snapshot, snapshot
	s.object.revision.observe(snapshot, isFirst, now)
	s.remember(snapshot, now)
}

// remember runs for every version, also one that is overtaken before it is evaluated.
func (s *State) remember(snapshot *Snapshot, now time.Time) {
	if snapshot.release != nil {
		s.object.commit = cmp.Or(s.object.commit, &commitState{first: snapshot.release})
		s.object.commit.observe(snapshot)
	}
	s.generation.deadline.observe(snapshot)
	if !snapshot.deleting {
		s.object.seenStanding = true
	}
	period := &s.generation.ready
	if snapshot.meetsGoal() {
		if period.since.IsZero() {
			*period = readyPeriod{since: now}
		}
		return
	}
	s.object.seenPending = true
	if !period.since.IsZero() {
		s.generation.lastReadyFor, *period = now.Sub(period.since), readyPeriod{}
	}
}

func (s *State) isRead() bool { return !s.readAt.IsZero() }

// upperBound gives the latest moment that a timestamp, which is cut to whole seconds, can stand for. Nothing
// happened later than it was seen.
func upperBound(timestamp, seen time.Time) time.Time {
	bound := timestamp.Add(time.Second)
	if timestamp.IsZero() || bound.After(seen) {
		return seen
	}
	return bound
}
