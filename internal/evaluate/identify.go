package evaluate

import (
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/status"
)

// goOn is the answer of an identifying step that has no objection.
func goOn() (status.Verdict, bool) { return status.Verdict{}, false }

func (e *evaluation) rejectInvalid() (status.Verdict, bool) {
	if e.Spec.Invalid == nil {
		return goOn()
	}
	return e.unknown(e.Spec.Invalid), true
}

func (e *evaluation) keepFinalVerdict() (status.Verdict, bool) {
	if e.object.final == nil {
		return goOn()
	}
	return *e.object.final, true
}

func (e *evaluation) requireRead() (status.Verdict, bool) {
	if hasEnded := e.snapshot != nil && e.snapshot.Ended; hasEnded || isReadable(e.Source, e.isRead()) {
		return goOn()
	}
	return e.unreadable(e.Source), true
}

// requireObject stops at an object that is absent, asks to be skipped, or cannot be judged.
func (e *evaluation) requireObject() (status.Verdict, bool) {
	switch s := e.snapshot; {
	case s == nil && e.Policy.Saved:
		e.result.Hidden = e.isChild() // A child that was not saved may well exist.
		return e.notFound("not saved"), true
	case s == nil:
		return e.absent(), true
	case s.verdict.Status == status.NotFound: // A Helm release has a snapshot also when it has no record.
		verdict := e.absent()
		verdict.Message = text.Clauses(verdict.Message, s.verdict.Message)
		return verdict, true
	case s.skipped && !e.Policy.Saved:
		return e.skip(s.verdict, "its annotations say so"), true
	case s.err != nil:
		return e.unknown(s.err), true
	default:
		return goOn()
	}
}

// skip leaves the resource out of the wait for now, and has the summary list it with the reason.
func (e *evaluation) skip(verdict status.Verdict, why string) status.Verdict {
	e.result.Hidden, e.result.Skipped = true, why
	return verdict
}
