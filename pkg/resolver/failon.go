package resolver

import (
	"slices"

	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// failOnWarnings fails the targets whose goals forbid one of their warnings, and tells whether there are any. It runs
// only when the wait would otherwise succeed, since a warning may come and go until then.
func (l *loop) failOnWarnings() bool {
	for r := range l.set.All() {
		if r.IsChild() || r.Result.Hidden {
			continue
		}
		i := slices.IndexFunc(r.Result.Warnings, func(w evaluate.Warning) bool { return r.Target.Goal.FailsOn(w.Code) })
		if i < 0 {
			continue
		}
		before, verdict := r.Result, &r.Result.Verdict
		verdict.Status, verdict.Reason, verdict.Rule = status.Failed, reason.FailOn, "--fail-on"
		matched := before.Warnings[i]
		verdict.Message = text.Join("--fail-on matched the warning "+string(matched.Code), matched.Text(r.ID))
		l.count(r, &before)
		l.publish(r)
	}
	return l.counts.Failed > 0
}
