package evaluate

import "github.com/kwait/kwait/pkg/status"

// checkTimeout applies the target's own timeout. That limits only the time until the target first meets its goal.
func (e *evaluation) checkTimeout() {
	verdict := e.result.Verdict
	if verdict.Status == status.Current && !e.result.Hidden {
		e.wasMet = true
	}
	if e.Spec.Timeout <= 0 || e.wasMet || e.result.Hidden || verdict.Status == status.Failed {
		return
	}
	deadline := e.Start.Add(e.Spec.Timeout)
	switch {
	case !e.isOutOfTime():
		e.requeueAt(deadline)
	case e.Previous.Overdue, e.isRead() && e.Source.SyncedSince(deadline):
		e.result.Overdue = true
	case e.ID.Name == "":
		e.result.Overdue = verdict.Status != status.Unknown
	case e.needs.SyncSince.Before(deadline):
		e.needs.SyncSince = deadline
	}
}

func (e *evaluation) isOutOfTime() bool {
	return e.Spec.Timeout > 0 && !e.wasMet && !e.Now.Before(e.Start.Add(e.Spec.Timeout))
}
