package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// ObserveDeletion takes the last version of an object whose deletion a watch saw, so that none can have been missed.
func (s *State) ObserveDeletion(spec *Spec, last *Snapshot, now time.Time) {
	s.Observe(spec, last, now) // A Job may end and be deleted in one step.
	s.Observe(spec, nil, now)

	job := s.object.last
	if s.snapshot != nil || job == nil || job.workload == nil || !isJob(spec.ID.GroupKind) {
		return
	}
	// One that was already on its way out, or of another revision, is making room for ours.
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
		return e.whileReading(absent)
	}
	job, last := e.ref(), e.object.last
	sawOtherRevision := last != nil && !last.revision.isWanted()
	if sawOtherRevision {
		job.UID = ""
	}
	end := diagnose.JobEnd(e.store(), job)
	switch {
	case sawOtherRevision && (end == nil || end.About.UID == last.UID):
		return absent
	case end == nil && e.Spec.hasTTL():
		return e.assumeLast(jobRemovedByTTL, absent, e.absentSince)
	case end == nil:
		return absent
	}

	told := current(reason.Completed, "completed, and since removed")
	if end.Reason != reason.Completed {
		told = failed(end.Reason, text.Join("failed, and since removed", end.Reason, end.Message))
	}
	if job.UID != "" || !e.mayBeOfEarlierDeploy(end) {
		return told
	}
	// It counts only once our Job has had its chance to appear.
	passed := e.assumeLast(earlierJobIsOurs, absent, e.absentSince)
	if passed.Status == status.Current && told.Status == status.Failed {
		return told
	}
	return passed
}

func (e *evaluation) mayHaveRunUnseen() bool {
	if !e.Spec.wantsOnlyReady() || e.Policy.StatusFunc != nil {
		return false
	}
	if last := e.object.last; last != nil && last.revision.isWanted() {
		return last.workload == nil || !last.workload.Finished
	}
	// With no TTL it cannot have come and gone, and an event would be of an earlier deploy.
	stays := e.Spec.Manifest != nil && !e.Spec.hasTTL()
	return !stays && e.Spec.SkipIfAbsent == "" && !e.Policy.IgnoreNotFound
}

func (e *evaluation) mayBeOfEarlierDeploy(end *workload.Event) bool {
	if !end.Seen.IsZero() {
		return false
	}
	m := e.Spec.Manifest
	hasMarks := m != nil && len(m.Labels)+len(m.Annotations) > 0 // An Event cannot show them.
	return hasMarks || e.Start.Sub(end.Last) > e.Policy.EarlierDeploy
}

func (s *Spec) hasTTL() bool { return s.Manifest != nil && s.Manifest.HasTTL }
