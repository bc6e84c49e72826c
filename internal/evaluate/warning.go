package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// Warning is something that a pass leaves unproved, or that is worth knowing about it.
type Warning struct {
	Code warning.Code
	// About is the resource itself, or one beneath it.
	About   target.ID
	Message string
}

// Text gives the message as a resource shows it, which names what it is about unless that is the resource itself.
func (w Warning) Text(shownBy target.ID) string {
	if w.About == shownBy {
		return w.Message
	}
	return text.Join(PathText(w.About), w.Message)
}

// warn is the one way to pass without proof. A step that passes on an assumption calls it and goes on as if all were
// well: settleWarnings then marks the verdict, or under Strict takes the pass back.
func (e *evaluation) warn(code warning.Code, message string) {
	if message != "" {
		e.result.Warnings = append(e.result.Warnings, Warning{code, e.ID, message})
	}
}

func (p *Policy) mayAssume() bool { return !p.Strict }

// settleWarnings makes the verdict's text and basis from the warnings.
func (e *evaluation) settleWarnings(verdict status.Verdict) status.Verdict {
	if verdict.Status != status.Current {
		e.result.Warnings = nil
	}
	e.warn(warning.Status, verdict.Warning)
	if s := e.snapshot; s != nil && verdict.Status == status.Current {
		e.warn(warning.Rewritten, s.revision.Assumption)
		e.warn(warning.Drift, s.revision.describeDrift())
	}
	var all, assumptions []string
	for _, w := range e.result.Warnings {
		message := w.Text(e.ID)
		if all = append(all, message); w.Code.IsAssumption() {
			assumptions = append(assumptions, message)
		}
	}
	verdict.Warning = text.Clip(text.Clauses(all...))
	switch {
	case len(assumptions) == 0:
	case e.Policy.mayAssume():
		verdict.Basis = status.BasisAssumed
	default:
		e.result.Warnings = nil
		return pending(verdict, reason.Pending, "--strict does not pass on this: "+text.Clauses(assumptions...))
	}
	return verdict
}

// assume passes a verdict that is not ready by itself.
func (e *evaluation) assume(verdict status.Verdict, code warning.Code, message string) status.Verdict {
	e.warn(code, message)
	verdict.Status = status.Current
	return verdict
}

// assumable tells whether a resource will pass on an assumption, and what that assumption still waits for.
type assumable int

const (
	notAssumable assumable = iota
	assumableLater
	// assumableNow waits only for the other targets.
	assumableNow
)

// mayAssumeLast reports whether it is time to assume something that another target might yet provide. That is once a
// grace period has passed since the given time, and all the other targets are done.
func (e *evaluation) mayAssumeLast(since time.Time) bool {
	if !e.Policy.mayAssume() {
		return false
	}
	if e.isWithin(since, e.Policy.Grace) {
		e.assumable = assumableLater
		return false
	}
	e.assumable = assumableNow
	return !e.Peers.Blocked
}

// assumeNothingToWaitFor passes what waits for a controller that the cluster may not have.
func (e *evaluation) assumeNothingToWaitFor(verdict status.Verdict) status.Verdict {
	s := e.snapshot
	switch {
	case verdict.Status == status.Current:
	case verdict.Reason == reason.NoCABundle && e.mayAssumeLast(upperBound(s.written, e.object.firstSeen)):
		return e.assume(verdict, warning.NoCABundle,
			"it has no caBundle, so its server is assumed to have a publicly trusted certificate")
	// The target that last turned ready may be the object's operator, which has yet to look at it.
	case verdict.Reason == reason.NoStatus && e.mayAssumeLast(upperBound(s.created, e.object.firstSeen)) &&
		!e.isWithin(e.Peers.LastReady, e.Policy.Grace):
		return e.assume(verdict, warning.NoStatus, "nothing has given it a status, so it is assumed to need none; "+
			"to settle it, add a rule for "+e.ID.GroupKind.String()+" with --rules, or use --strict")
	}
	return verdict
}
