package resolver

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// A Job that ended longer than this before the wait may well be of an earlier deploy.
const recentJob = 5 * time.Minute

// noteJobDeleted is for a deletion that a watch saw, so that no end can have been missed.
func (e *entry) noteJobDeleted() {
	last := e.life.last
	if !isJob(e.id.GroupKind) || e.seen != nil || last == nil || last.workload == nil || e.want.goal.Delete() || e.want.goal.CreateOnly() {
		return
	}
	// One that was already on its way out, or of another revision, is making room for ours.
	if !last.finished && e.life.seenStanding && last.isWantedRevision() {
		e.life.final = new(failed(reason.Deleted, "deleted before it finished"))
	}
}

// vanishedJob judges a Job that is absent, and may have run and been removed with its end unseen.
func (j *judge) vanishedJob(absent status.Verdict) status.Verdict {
	last, manifest := j.life.last, j.want.Manifest
	hasTTL := manifest != nil && manifest.HasTTL
	seenOurs := last != nil && last.isWantedRevision()
	switch {
	case !j.want.goal.Ready() || j.want.goal.NeedsFields() || j.options.StatusFunc != nil || seenOurs && last.finished:
		return absent
	// With no TTL it cannot have come and gone, and an event would be of an earlier deploy.
	case !seenOurs && (manifest != nil && !hasTTL || j.want.SkipIfAbsent != "" || j.options.IgnoreNotFound):
		return absent
	}
	if events := j.follow(sideEvents); events.state == opening || events.state == broken {
		return j.stillReading(absent)
	}
	job := j.ref()
	if last != nil && !seenOurs {
		job.UID = ""
	}
	end := diagnose.JobEnd(&j.scope().Store, job)
	switch {
	case last != nil && !seenOurs && (end == nil || end.About.UID == last.uid):
		return absent // All that has run is another revision.
	case end == nil && hasTTL:
		return j.assume(absent, j.absentSince, "no Event tells how the Job ended; it is assumed to have succeeded, and been removed by its TTL")
	case end == nil:
		return absent
	}
	told := current(reason.Completed, "completed, and since removed")
	if end.Reason != reason.Completed {
		told = failed(end.Reason, text.Join("failed, and since removed", end.Reason, end.Message))
	}
	if job.UID != "" || manifest == nil || !j.mayBeOfAnEarlierDeploy(end) {
		return told
	}
	// It counts only once our Job has had its chance to appear.
	passed := j.assume(absent, j.absentSince, "a Job of this name completed before the wait began, and is assumed to be this one")
	if passed.Status == status.Current && told.Status == status.Failed {
		return told
	}
	return passed
}

func (j *judge) mayBeOfAnEarlierDeploy(end *workload.Event) bool {
	mustMatch := len(j.want.Manifest.Labels)+len(j.want.Manifest.Annotations) > 0
	return end.Seen.IsZero() && (mustMatch || j.loop.start.Sub(end.Last) > recentJob)
}
