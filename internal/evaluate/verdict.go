package evaluate

import (
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

func notRead() status.Verdict {
	return status.Verdict{Status: status.Unknown, Reason: reason.NotRead, Message: "not read yet"}
}

func current(why, message string) status.Verdict {
	return status.Verdict{Status: status.Current, Reason: why, Message: message, Basis: status.BasisRule}
}

func inProgress(why, message string) status.Verdict {
	return status.Verdict{Status: status.InProgress, Reason: why, Message: message, Basis: status.BasisRule}
}

func failed(why, message string) status.Verdict {
	return status.Verdict{Status: status.Failed, Reason: why, Message: message, Basis: status.BasisRule}
}

// pending makes a verdict wait, and adds to its message what for.
func pending(verdict status.Verdict, why, more string) status.Verdict {
	verdict.Status, verdict.Reason, verdict.Warning = status.InProgress, why, ""
	verdict.Message = text.Clauses(verdict.Message, more)
	return verdict
}

// isDecided tells that there is nothing more to wait for.
func isDecided(verdict status.Verdict) bool {
	return verdict.Status == status.Current || verdict.Status == status.Failed
}
