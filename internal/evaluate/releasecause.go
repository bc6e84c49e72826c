package evaluate

import (
	"fmt"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// releaseFault is the last fault seen beneath a release.
type releaseFault struct {
	cause *Cause
	// problem is nil unless the fault is in the pods of the release's own child.
	problem   *diagnose.Problem
	lastSaved Run
	savedLogs int
}

// keepCause explains a failure by the last fault seen, once Helm has deleted the hook or rolled the workload back.
func (e *evaluation) keepCause(verdict status.Verdict) status.Verdict {
	if cause := e.result.Cause; cause != nil && cause.isFault && !e.isAftermath(cause) {
		e.rememberFault(cause)
		return verdict
	}
	kept := e.generation.releaseFault
	if kept == nil {
		return verdict
	}
	if verdict.Status != status.Failed {
		if result := e.Family.ResultOf(kept.cause.Child); result != nil && result.IsCurrent() {
			e.generation.releaseFault = nil
		}
		return verdict
	}

	path := PathText(kept.cause.Path...)
	e.result.Cause, e.result.Problem = nil, kept.problem
	e.result.Details = append(e.result.Details,
		fmt.Sprintf("that was seen in %s (%s)", path, kept.cause.Child.Source), verdict.Message)
	verdict.Message = text.Clauses(verdict.Message, text.Join(path, kept.cause.message))
	return verdict
}

// isAftermath tells a child that only shows Helm's clearing up after the fault that is remembered.
func (e *evaluation) isAftermath(cause *Cause) bool {
	result := e.Family.ResultOf(cause.Child)
	isUndone := result.Verdict.Reason == reason.Superseded || result.Verdict.Reason == reason.Deleted
	return e.generation.releaseFault != nil && isUndone && !result.Problem.IsFault()
}

// rememberFault asks for the log of a crash at once, as its pod may be gone by the end of the wait.
func (e *evaluation) rememberFault(cause *Cause) {
	fault, last := &releaseFault{cause: cause}, e.generation.releaseFault
	if problem := e.Family.ResultOf(cause.Child).Problem; problem.IsFault() {
		fault.problem = problem
	}
	if last != nil {
		fault.lastSaved, fault.savedLogs = last.lastSaved, last.savedLogs
	}
	if hasLog, _ := fault.problem.Logs(); hasLog && fault.problem.Crashed() && RunOf(fault.problem) != fault.lastSaved {
		if fault.savedLogs == maxSavedLogs {
			return // The last one has its log.
		}
		e.needs.Log, fault.lastSaved = fault.problem, RunOf(fault.problem)
		fault.savedLogs++
	}
	e.generation.releaseFault = fault
}
