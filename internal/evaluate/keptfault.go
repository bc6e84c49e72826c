package evaluate

import (
	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// keptFault is the last fault seen beneath a release that Helm may roll back.
type keptFault struct {
	revision string
	cause    *Cause
	// problem is nil unless the fault is in the pods of the release's own child.
	problem   *diagnose.Problem
	lastSaved Run
	savedLogs int
}

// recallFault explains a failure by the last fault seen, once Helm has deleted the hook or rolled the workload back.
func (e *evaluation) recallFault(verdict status.Verdict) string {
	release := e.release
	if release == nil || release.Inputs == nil && !e.ID.IsHelmRelease() {
		return verdict.Message
	}
	if cause := e.result.Cause; cause != nil && cause.isFault && !e.isClearedUp(cause) {
		e.keepFault(cause)
		return verdict.Message
	}
	kept := e.generation.keptFault
	if kept == nil || kept.revision != release.Revision.Name {
		return verdict.Message
	}
	if verdict.Status != status.Failed && release.Problem.Message == "" {
		if result := e.Family.ResultOf(kept.cause.Child); result != nil && result.IsCurrent() {
			e.generation.keptFault = nil
		}
		return verdict.Message
	}
	path := PathText(kept.cause.Path...)
	e.result.Cause, e.result.Path, e.result.Problem = nil, kept.cause.Path, kept.problem
	seenIn := "that was seen in " + path
	if source := kept.cause.Child.Source.String(); source != "" {
		seenIn += " (" + source + ")"
	}
	e.result.Details = append(e.result.Details, seenIn, verdict.Message)
	return text.Clauses(verdict.Message, text.Join(path, kept.cause.message))
}

// isClearedUp reports whether the child failed only because Helm deleted it or rolled it back.
func (e *evaluation) isClearedUp(cause *Cause) bool {
	result := e.Family.ResultOf(cause.Child)
	isUndone := result.Verdict.Reason == reason.Superseded || result.Verdict.Reason == reason.Deleted
	return e.generation.keptFault != nil && isUndone && !result.Problem.IsFault()
}

// keepFault asks for the log of a crash at once, as its pod may be gone by the end of the wait.
func (e *evaluation) keepFault(cause *Cause) {
	fault, last := &keptFault{revision: e.release.Revision.Name, cause: cause}, e.generation.keptFault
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
	e.generation.keptFault = fault
}
