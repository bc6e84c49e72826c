package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// ObserveDeletion takes the last version of an object whose deletion a watch saw, so that none can have been missed.
func (s *State) ObserveDeletion(spec *Spec, last *Snapshot, now time.Time) {
	s.Observe(spec, last, now) // A Job may end and be deleted in one step.
	s.Observe(spec, nil, now)

	job := s.object.last
	if s.snapshot != nil || job == nil || job.workload == nil || !isJob(spec.ID.GroupKind) {
		return
	}
	// A Job that was already being deleted, or is of another revision, is only making room for the wanted Job.
	wasOurs := s.object.seenStanding && job.revision.isWanted()
	if wasOurs && !job.workload.Finished && !spec.Goal.Delete() && !spec.Goal.CreateOnly() {
		s.object.final = new(failed(reason.Deleted, "deleted before it finished"))
	}
}

// findRemovedJob asks the events about a Job that is absent, and may have run and been removed with its end unseen.
func (e *evaluation) findRemovedJob(absent status.Verdict) status.Verdict {
	if !isJob(e.ID.GroupKind) || !e.mayHaveRunUnseen() {
		return absent
	}
	if events := e.watchEvents(); events.State == Syncing || events.State == Failing {
		if e.isChild() { // An absent child may be skipped, which its Events must first allow.
			return e.reading(absent, "looking for its Events")
		}
		return e.whileReading(absent)
	}
	job, last := e.ref(), e.object.last
	sawOtherRevision := last != nil && !last.revision.isWanted()
	if sawOtherRevision {
		job.UID = ""
	}
	end := diagnose.JobEnd(e.store(), job)
	if end != nil && (sawOtherRevision && end.About.UID == last.UID || end.Last.Before(e.Terms.Began)) {
		end = nil
	}
	hasFailed := end != nil && end.Reason != reason.Completed

	switch {
	case e.isChild() && !hasFailed: // Its parent says that it was applied.
		return e.skip(absent, "it has been removed since it was applied")
	case end == nil && !sawOtherRevision && e.Spec.hasTTL() && e.mayAssumeLast(e.absentSince):
		return e.assume(absent, warning.JobRemoved,
			"no Event tells how the Job ended; it is assumed to have succeeded, and been removed by its TTL")
	case end == nil:
		return absent
	}
	// An Event that may be of an earlier deploy counts only once our Job has had its chance to appear.
	mayBeEarlier := job.UID == "" && e.mayBeOfEarlierDeploy(end)
	switch {
	case hasFailed && (!mayBeEarlier || !e.isWithin(e.absentSince, e.Policy.Grace) && e.confirmFailure(nil)):
		return failed(end.Reason, text.Join("failed, and since removed", end.Reason, end.Message))
	case hasFailed:
		absent.Message = text.Clauses(absent.Message, "the last Job of this name failed")
	case !mayBeEarlier:
		return current(reason.Completed, "completed, and since removed")
	case e.mayAssumeLast(e.absentSince):
		return e.assume(absent, warning.JobRemoved,
			"a Job of this name completed before the wait began, and is assumed to be this one")
	}
	return absent
}

func (e *evaluation) mayHaveRunUnseen() bool {
	if !e.Spec.wantsOnlyReady() || e.Policy.StatusFunc != nil {
		return false
	}
	if last := e.object.last; last != nil && last.revision.isWanted() {
		return last.workload == nil || !last.workload.Finished
	}
	// With no TTL it cannot have come and gone, and an event would be of an earlier deploy.
	stays := e.Spec.Manifest != nil && !e.Spec.hasTTL() && !e.isChild()
	isHook := e.Spec.SkipIfAbsent != "" && (e.Spec.Manifest != nil || e.Spec.Role != parent.Listed)
	return !stays && !isHook && !e.Policy.IgnoreNotFound
}

func (e *evaluation) mayBeOfEarlierDeploy(end *workload.Event) bool {
	if !end.Seen.IsZero() {
		return false
	}
	m := e.Spec.Manifest
	hasMarks := m != nil && len(m.Labels)+len(m.Annotations) > 0 // An Event cannot show them.
	return hasMarks || e.Start.Sub(end.Last) > e.Policy.Grace
}

func (s *Spec) hasTTL() bool { return s.Manifest != nil && s.Manifest.HasTTL }
