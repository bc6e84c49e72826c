package evaluate

import (
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// failOnPods shows the pods' problem in place of the counters, and fails on one that will not heal.
func (e *evaluation) failOnPods(verdict status.Verdict) status.Verdict {
	earlier, problem := e.generation.podFailure, e.object.pods.problem()
	if verdict.Status == status.Current {
		// A container with no readiness probe makes its workload look ready between two crashes.
		isUnsettled := e.pods.owned != nil && e.needsMinReady() && e.isTooUnsettled(e.object.pods.assessment.Unsettled)
		if !isUnsettled && !e.isFailingLiveness() || earlier == nil && !problem.IsFault() {
			e.generation.podFailure = nil
			return verdict
		}
		verdict = pending(verdict, reason.Settling, "")
	}
	if !e.pods.matter || verdict.Status != status.InProgress {
		return verdict
	}
	if !problem.IsFault() {
		if earlier != nil {
			return *earlier
		}
		return verdict
	}

	e.watchEventsToExplain()
	// An operator's message says more than counters do, and so does an unmet goal.
	if verdict.Reason != reason.GoalNotMet && e.snapshot.custom == nil {
		verdict.Message = ""
	}
	verdict.Reason, verdict.Message = problem.Reason, text.Clauses(verdict.Message, problem.String())
	isFatal := e.object.pods.assessment.Fatal && e.pods.owned != nil
	if earlier == nil && (!isFatal || !e.confirmFailure(e.pods.watches)) {
		return e.nameDependency(verdict)
	}
	verdict.Status = status.Failed
	e.generation.podFailure = &verdict
	return verdict
}

// nameDependency says which other target keeps the grace from running.
func (e *evaluation) nameDependency(verdict status.Verdict) status.Verdict {
	if e.rarelyHeals && e.Peers.HeldBy != "" && !e.Policy.Saved {
		verdict.Message = text.Clauses(verdict.Message, "not a failure while "+e.Peers.HeldBy+" is on its way")
	}
	return verdict
}
