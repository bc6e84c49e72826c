package evaluate

import (
	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// ProblemToExplain gives the problem that belongs in the diagnosis, or nil. A pod that is merely starting explains
// something only if time ran out on it: ours, which it has not if the wait was cut short by a failure, or a Job's own.
func (r *Result) ProblemToExplain(id target.ID, cutShort bool) *diagnose.Problem {
	state := r.Verdict.Status
	if r.Hidden || state == status.Current || state == status.Unknown {
		return nil
	}
	outOfTime := state == status.InProgress && !cutShort || state == status.Failed && isJob(id.GroupKind)
	if r.Problem.IsFault() || outOfTime {
		return r.Problem
	}
	return nil
}

// Diagnose says why a resource has not met its goal, by in.Previous and a problem, which may be nil. It also gives
// the message to show with that.
func (s *State) Diagnose(in Input, problem *diagnose.Problem) (*status.Diagnosis, string) {
	e := &evaluation{Input: in, State: s}
	result, self := in.Previous, e.ref()
	objects := []workload.Ref{self}
	if s.object.pods != nil {
		for _, owner := range s.object.pods.owners {
			if owner != self {
				objects = append(objects, owner)
			}
		}
	}
	diagnosis := diagnose.Explain(e.store(), result.Verdict, problem, objects, e.rolloutStart())
	diagnosis.Details = append(diagnosis.Details, result.Details...)
	if result.Overdue && in.Spec.Timeout > 0 {
		diagnosis.Details = append(diagnosis.Details, "it has a timeout of its own, "+text.Duration(in.Spec.Timeout))
	}
	isOwnPod := problem != nil && problem.Pod != nil && problem.Pod.Ref == self
	if isOwnPod && result.Verdict.Status == status.Failed {
		return diagnosis, diagnosis.Cause // A failed Pod's own verdict says the same, less well.
	}
	return diagnosis, result.Verdict.Message
}
