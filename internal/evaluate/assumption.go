package evaluate

import (
	"fmt"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// assumption is a way to pass with no proof. Its text is the format of the warning.
type assumption string

// The assumptions. None is made under Strict.
const (
	unreadExists   assumption = "not allowed to read %s, so it is assumed to exist"
	unreadPodsGone assumption = "not allowed to read %s, so %s are assumed to be gone"
	unreadScale    assumption = "its /scale cannot be read, so its pods are not counted"
	needsNoStatus  assumption = "nothing has given it a status, so it is assumed to need none; " +
		"to settle it, add a rule for %s with --rules, or use --strict"
	needsNoCABundle  assumption = "it has no caBundle, so its server is assumed to have a publicly trusted certificate"
	onlyLostNodes    assumption = "its pods are missing only on nodes that are not Ready: %s"
	jobRemovedByTTL  assumption = "no Event tells how the Job ended; it is assumed to have succeeded, and been removed by its TTL"
	earlierJobIsOurs assumption = "a Job of this name completed before the wait began, and is assumed to be this one"
	rollbackIsWanted assumption = "it was rolled back during the wait, and the earlier revision is assumed to be the one wanted"
	sameRevision     assumption = "%s"
	childWasAssumed  assumption = "%s"
)

func (p *Policy) mayAssume() bool { return !p.Strict }

// assume passes a verdict. Under Strict it makes the verdict wait, and says what would have been assumed.
func (e *evaluation) assume(a assumption, verdict status.Verdict, details ...any) status.Verdict {
	warning := fmt.Sprintf(string(a), details...)
	if !e.Policy.mayAssume() {
		return pending(verdict, reason.Pending, "--strict does not pass on this: "+warning)
	}
	verdict.Status, verdict.Basis = status.Current, status.BasisAssumed
	verdict.Warning = text.Clauses(warning, verdict.Warning)
	return verdict
}

// assumable is how near a resource is to an assumption that has to wait.
type assumable int

const (
	notAssumable assumable = iota
	assumableLater
	// assumableNow waits only for the other targets.
	assumableNow
)

// assumeLast is for what another target may yet provide. It passes once the grace since that time is over and all
// the others are done.
func (e *evaluation) assumeLast(a assumption, verdict status.Verdict, since time.Time, details ...any) status.Verdict {
	if !e.Policy.mayAssume() {
		return verdict
	}
	if until := since.Add(e.Policy.Grace); e.Now.Before(until) {
		e.assumable = assumableLater
		e.requeueAt(until)
		return verdict
	}
	e.assumable = assumableNow
	if e.Peers.Blocked {
		return verdict
	}
	return e.assume(a, verdict, details...)
}

// assumeNothingToWaitFor passes what waits for a controller that the cluster may not have.
func (e *evaluation) assumeNothingToWaitFor(verdict status.Verdict) status.Verdict {
	if verdict.Status == status.Current {
		return verdict
	}
	switch verdict.Reason {
	case reason.NoCABundle:
		return e.assumeLast(needsNoCABundle, verdict, upperBound(e.snapshot.written, e.object.firstSeen))
	case reason.NoStatus:
		passed := e.assumeLast(needsNoStatus, verdict, upperBound(e.snapshot.created, e.object.firstSeen), e.ID.GroupKind)
		// The target that last turned ready may be its operator, which has yet to look.
		if until := e.Peers.LastReady.Add(e.Policy.Grace); passed.Status == status.Current && e.Now.Before(until) {
			e.requeueAt(until)
			return verdict
		}
		return passed
	default:
		return verdict
	}
}
