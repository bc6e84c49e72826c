package evaluate

import (
	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// ProblemToExplain gives the problem that belongs in the diagnosis, or nil. A pod that is merely starting is a cause
// only if time ran out while it was starting. That is the wait's time, unless another failure cut the wait short, or a
// Job's own deadline.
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

// Diagnose says why a resource has not met its goal, from its last result and a problem in its pods, which may be nil.
// It also gives the message to show above that diagnosis.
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
	if result.Verdict.Status == status.Failed && problem.Crashed() && s.generation.podFailure != nil {
		diagnosis.Details = append(diagnosis.Details,
			"to let "+PathText(e.ID)+" crash for longer while it starts, give it the annotation "+marker.Grace)
	}
	isOwnPod := problem != nil && problem.Pod != nil && problem.Pod.Ref == self
	if isOwnPod && result.Verdict.Status == status.Failed {
		return diagnosis, diagnosis.Cause // A failed Pod's own verdict says the same, less well.
	}
	return diagnosis, result.Verdict.Message
}

// nameOldPod is for a rollout that makes its next pod only once an old one is gone.
func (e *evaluation) nameOldPod(verdict status.Verdict) string {
	if e.pods.owned == nil || !e.snapshot.workload.RollsOut || e.isReady || e.object.pods.problem().IsFault() {
		return verdict.Message
	}
	pod, counts := e.pods.owned.ShuttingDown(), e.pods.owned.Counts()
	if pod == nil || counts.Active >= int(e.snapshot.workload.Wanted) || counts.Ready < counts.Active {
		return verdict.Message
	}
	told := "the old " + pod.String() + " is still shutting down"
	return text.Clauses(verdict.Message, text.JoinWith(" on ", told, pod.Node))
}

// suggestGoal is for a pod that is meant to run to an end, and serves meanwhile. It may have been started to stay.
func (e *evaluation) suggestGoal(verdict status.Verdict) string {
	if w := e.snapshot.workload; w != nil && verdict.Reason == reason.Running && !e.isChild() {
		switch {
		case w.IsPod && w.Pod.Ready:
			e.result.Details = append(e.result.Details,
				"its restartPolicy makes it ready only once it has ended; "+
					"if it is meant to keep running, use --for=condition=Ready")
		case !w.IsPod && e.pods.owned != nil && e.pods.owned.Counts().Ready > 0:
			e.result.Details = append(e.result.Details,
				"a Job is ready only once it has ended; "+
					"if it is meant to keep running, use --for=jsonpath='{.status.ready}'=1")
		}
	}
	return verdict.Message
}
