package resolver

import (
	"fmt"
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/status"
)

// judge is one judging of one entry: the verdict on the object alone, adjusted
// by what only the loop knows, which is time, pods, events and the other targets.
type judge struct {
	*entry
	loop    *loop
	options *Options
	now     time.Time

	// These are results besides the verdict.
	err              error
	hidden, assessed bool
	nextWake         time.Time
	assumable        assumable
}

func (l *loop) evaluate(e *entry) {
	j := &judge{entry: e, loop: l, options: &l.options, now: l.now}
	verdict := j.verdict()
	before := &e.result
	if l.ending && before.Status == status.Failed {
		verdict = before.Verdict
	}
	overdue := j.isOverdue(verdict)

	if !before.Removed {
		l.counts.Remove(before.Status)
		if before.Status != status.Current && before.Reason != reason.NotRead {
			l.lastPending = e.want
		}
	}
	if !j.hidden {
		l.counts.Add(verdict.Status)
	}
	if verdict.Status != before.Status {
		e.result.Elapsed = l.now.Sub(l.start)
		if verdict.Status == status.Current && before.Status != status.Unknown && verdict.Basis != status.BasisAssumed && !j.hidden {
			l.patience.noteReady(l)
		}
	}
	e.result.Verdict, e.result.Error, e.result.Removed = verdict, j.err, j.hidden
	if e.seen != nil {
		e.result.Zone = e.seen.zone
	}
	l.overdue += count(overdue) - count(e.overdue)
	e.overdue = overdue
	l.patience.update(l, e, j.roleFor(verdict))
	e.wakeAt(l, j.nextWake)
	l.queue.publish(&e.result)
	if e.dropped && l.entries[e.id] == e {
		delete(l.entries, e.id)
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (j *judge) verdict() status.Verdict {
	switch {
	case j.dropped:
		j.hidden = true
		return j.result.Verdict
	case j.want.invalid != nil:
		return j.unknown(j.want.invalid)
	case j.id.Name == "":
		return j.quorumVerdict()
	case j.life.final != nil:
		return *j.life.final
	}
	if verdict, unreadable := j.unreadable(j.want, j.read); unreadable && (j.seen == nil || !j.seen.ended) {
		return verdict
	}
	j.err = nil
	switch {
	case j.want.goal.Delete():
		return j.deletion()
	case j.seen == nil:
		return j.absence()
	case j.seen.err != nil:
		return j.unknown(j.seen.err)
	default:
		return j.presence()
	}
}

// unreadable gives the verdict for a want whose stream has nothing to go by.
func (j *judge) unreadable(w *want, read bool) (status.Verdict, bool) {
	switch s := w.stream; {
	case s.state == refused && s.lasting && w.unreadPasses:
		return assumed(current(reason.Exists, "not checked"), "not allowed to read "+s.query.String()+", so it is assumed to exist"), true
	case s.state == refused && s.lasting, s.state == broken && (!read || s.polling || s.lasting):
		return j.unknown(s.err), true
	default:
		return notRead(), !read
	}
}

func (j *judge) absence() status.Verdict {
	verdict := j.notFound("not found")
	if isJob(j.id.GroupKind) {
		verdict = j.vanishedJob(verdict)
	}
	switch {
	case verdict.Status != status.NotFound:
	case j.want.SkipIfAbsent != "":
		j.hidden = true
	case j.options.IgnoreNotFound:
		verdict.Status, verdict.Message = status.Current, verdict.Message+", which is ignored"
	}
	return verdict
}

// notFound says where it was looked for, so that a typo shows.
func (j *judge) notFound(message string) status.Verdict {
	if j.want.stream.reread == nil {
		message = fmt.Sprintf("the kind %s is not served, so its CRD may be missing", j.id.GroupKind)
	} else if j.id.Namespace != "" {
		message += fmt.Sprintf(" in namespace %q", j.id.Namespace)
	}
	if j.options.ContextName != "" {
		message += fmt.Sprintf(" (context %q)", j.options.ContextName)
	}
	return status.Verdict{Status: status.NotFound, Reason: reason.NotFound, Message: message, Basis: status.BasisRule}
}

func (j *judge) presence() status.Verdict {
	seen, verdict := j.seen, j.seen.verdict
	j.life.details = nil
	if !seen.isWantedRevision() && verdict.Status != status.Terminating {
		j.life.assessment = diagnose.Assessment{}
		if j.life.matchedImages && !seen.revision.ImagesMatch {
			return failed(reason.Superseded, "superseded by another rollout: "+seen.revision.Message)
		}
		return waiting(reason.OtherRevision, "not this revision yet: "+seen.revision.Message)
	}
	switch {
	case j.options.StatusFunc != nil || j.want.goal.CreateOnly():
	case seen.workload != nil:
		verdict = j.withPods(verdict)
	default:
		j.life.failure, j.life.assessment = nil, diagnose.Assessment{}
		verdict = j.withoutPods(j.withScale(verdict))
	}
	if verdict = j.steady(verdict); verdict.Status == status.Current && seen.revision.Warning != "" {
		return assumed(verdict, seen.revision.Warning)
	}
	return verdict
}

// withoutPods is for the kinds that have only their own events to explain them.
func (j *judge) withoutPods(verdict status.Verdict) status.Verdict {
	if verdict.Status == status.Current {
		return verdict
	}
	switch verdict.Reason {
	case reason.Unbound:
		if waitsForConsumer, known := j.claimWaitsForConsumer(); !known {
			return j.stillReading(verdict)
		} else if waitsForConsumer {
			return current(reason.Pending, "not bound until a pod uses it (WaitForFirstConsumer)")
		}
	case reason.NoStatus:
		verdict = j.assumeWhenQuiet(verdict, j.since(j.seen.created),
			"nothing has given it a status, so it is assumed to need none; to settle it, add a rule for "+j.id.GroupKind.String()+" with --rules, or use --strict")
	case reason.NoCABundle:
		verdict = j.assume(verdict, j.since(j.seen.specWritten), "it has no caBundle, so its server is assumed to have a publicly trusted certificate")
	}
	if verdict.Status == status.Current || j.life.assessment.Problem.IsFault() {
		return verdict
	}
	j.follow(sideEvents)
	if event := diagnose.MostRelevantEvent(&j.scope().Store, j.ref(), j.rolloutStart(j.loop.start)); event != nil {
		verdict.Message = diagnose.WithEvent(verdict.Message, event)
	}
	return verdict
}

// since gives the later bound of a timestamp, which is cut to whole seconds, or else when the object was first seen.
func (j *judge) since(timestamp time.Time) time.Time {
	if bound := timestamp.Add(time.Second); !timestamp.IsZero() && bound.Before(j.life.firstSeen) {
		return bound
	}
	return j.life.firstSeen
}

// rolloutStart is the time before which events belong to an earlier rollout.
func (e *entry) rolloutStart(waitStart time.Time) time.Time {
	start := waitStart.Add(-time.Second)
	if last := e.life.last; last != nil && last.specWritten.Before(start) {
		return last.specWritten
	}
	return start
}

// isOverdue tells whether the entry has outlasted a timeout of its own.
func (j *judge) isOverdue(verdict status.Verdict) bool {
	j.wasMet = j.wasMet || verdict.Status == status.Current && !j.hidden
	if j.hidden || j.wasMet || verdict.Status == status.Failed || !j.outOfTime() {
		return false
	}
	return j.overdue || j.read && j.loop.confirm(j.want.stream, j.loop.start.Add(j.want.Timeout)) || j.id.Name == "" && verdict.Status != status.Unknown
}

func (j *judge) outOfTime() bool {
	return j.want.Timeout > 0 && !j.wasMet && j.reached(j.loop.start.Add(j.want.Timeout))
}

// reached tells whether a moment has come, and if not asks to be judged again then.
func (j *judge) reached(moment time.Time) bool {
	if !j.now.Before(moment) {
		return true
	}
	if j.nextWake.IsZero() || moment.Before(j.nextWake) {
		j.nextWake = moment
	}
	return false
}

// stillReading keeps an entry unreported while a side read that may decide it is on its way.
func (j *judge) stillReading(otherwise status.Verdict) status.Verdict {
	if j.result.Reason == reason.NotRead && !j.loop.ending && !j.reached(j.readAt.Add(time.Second)) {
		return notRead()
	}
	return otherwise
}

func (j *judge) unknown(err error) status.Verdict {
	j.err = err
	return status.Verdict{Status: status.Unknown, Reason: reason.Unreadable, Message: text.Brief(err.Error())}
}

func notRead() status.Verdict {
	return status.Verdict{Status: status.Unknown, Reason: reason.NotRead, Message: "not read yet"}
}

func current(why, message string) status.Verdict {
	return status.Verdict{Status: status.Current, Reason: why, Message: message, Basis: status.BasisRule}
}

func waiting(why, message string) status.Verdict {
	return status.Verdict{Status: status.InProgress, Reason: why, Message: message, Basis: status.BasisRule}
}

func failed(why, message string) status.Verdict {
	return status.Verdict{Status: status.Failed, Reason: why, Message: message, Basis: status.BasisRule}
}

// pending turns a verdict that would be Current into one that waits, and keeps what it rests on.
func pending(verdict status.Verdict, why, more string) status.Verdict {
	verdict.Status, verdict.Reason, verdict.Warning = status.InProgress, why, ""
	verdict.Message = joinClauses(verdict.Message, more)
	return verdict
}

func assumed(verdict status.Verdict, warning string) status.Verdict {
	verdict.Status, verdict.Basis, verdict.Warning = status.Current, status.BasisAssumed, joinClauses(warning, verdict.Warning)
	return verdict
}

func joinClauses(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
