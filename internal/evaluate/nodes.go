package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// excuseLostNodes names the nodes where a DaemonSet lags, and after the grace gives up on those that are down.
func (e *evaluation) excuseLostNodes(verdict status.Verdict) status.Verdict {
	// An earlier step may have made the DaemonSet wait for something other than its nodes.
	lags := e.snapshot.verdict.Status == status.InProgress && verdict.Status == status.InProgress
	if e.pods.owned == nil || !e.snapshot.workload.OnEveryNode || !lags {
		return verdict
	}
	lag := e.pods.owned.Lag(e.readNodes())
	if lag.Nodes != "" {
		e.result.Details = append(e.result.Details, "nodes with no ready, updated pod: "+lag.Nodes)
	}
	if lag.Lost != "" {
		e.result.Details = append(e.result.Details, "nodes that are not Ready: "+lag.Lost)
	}

	state := &e.generation
	if lag.OnlyLost && e.Policy.mayAssume() && e.Spec.Goal.Ready() && verdict.Reason != reason.GoalNotMet {
		if state.lostSince.IsZero() {
			state.lostSince = e.Now
		}
		if !e.isWithin(state.lostSince, e.Policy.Grace) {
			return e.assume(verdict, warning.LostNodes, "its pods are missing only on nodes that are not Ready: "+lag.Lost)
		}
	} else {
		state.lostSince = time.Time{}
	}
	if lag.Nodes != "" {
		verdict.Message += "; waiting on " + lag.Nodes
	}
	return verdict
}

// readNodes gives nil until they have been read.
func (e *evaluation) readNodes() *workload.Store {
	if e.Phase == Waiting && e.isWithin(e.object.firstSeen, e.Policy.ReadNodesAfter) {
		return nil
	}
	if e.watch(e.facts(workload.Nodes)).State != Synced {
		return nil
	}
	return e.Related.Store("")
}
