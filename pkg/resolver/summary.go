package resolver

import (
	"cmp"
	"slices"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

func (l *loop) summarize(outcome Outcome, cause error) *Summary {
	summary := &Summary{
		Outcome: outcome, Error: cause, Elapsed: l.now.Sub(l.start), Notices: l.notices,
		Resources: make([]ResourceResult, 0, l.counts.Total),
	}
	for _, w := range l.wants {
		if w.Skip != "" && w.repeats == nil {
			summary.Skipped = append(summary.Skipped, Skipped{w.ID, w.Source, w.Skip})
		}
		for _, e := range slices.SortedFunc(l.rowsOf(w), inInputOrder) {
			if e.result.Removed {
				if w.selection == nil {
					summary.Skipped = append(summary.Skipped, Skipped{w.ID, w.Source, w.SkipIfAbsent})
				}
				continue
			}
			if e.result.Status != status.Current {
				l.conclude(e, summary)
			}
			summary.Resources = append(summary.Resources, e.result)
		}
	}
	return summary
}

// isExplainedBy holds for a pod that is merely starting only if time ran out on it, ours or a Job's own.
func (e *entry) isExplainedBy(problem *diagnose.Problem, outcome Outcome) bool {
	waited := outcome != OutcomeFailed && e.result.Status == status.InProgress || isJob(e.id.GroupKind) && e.result.Status == status.Failed
	return e.result.Status != status.Unknown && (problem.IsFault() || waited)
}

// conclude completes the result of an entry that did not meet its goal.
func (l *loop) conclude(e *entry, summary *Summary) {
	result := &e.result
	if result.Status != status.Failed {
		result.Elapsed = summary.Elapsed
	}
	if result.Reason == reason.NotRead {
		result.Error = firstError(e.want.stream.err, summary.Error)
	}
	facts := &workload.Store{}
	if scope := l.sides.scopes[e.scopeName()]; scope != nil {
		facts = &scope.Store
	}
	problem := cmp.Or(e.explained, e.life.assessment.Problem)
	if !e.isExplainedBy(problem, summary.Outcome) {
		problem = nil
	}
	objects := []workload.Ref{e.ref()}
	for _, maker := range e.life.makers {
		if maker != objects[0] {
			objects = append(objects, maker)
		}
	}
	result.Diagnosis = diagnose.Explain(facts, result.Verdict, problem, objects, e.rolloutStart(l.start))
	result.Diagnosis.Details = append(result.Diagnosis.Details, e.life.details...)
	if problem != nil && problem.Pod != nil && problem.Pod.Ref == objects[0] && result.Status == status.Failed {
		result.Message = result.Diagnosis.Cause // A failed Pod's own verdict says the same, less well.
	}
	if e.overdue {
		result.Diagnosis.Details = append(result.Diagnosis.Details, "it has a timeout of its own, "+text.Duration(e.want.Timeout))
	}
	if read := l.logOf(problem); read != nil {
		result.Diagnosis.Logs = read.lines
	}
}
