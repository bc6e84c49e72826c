package evaluate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// requireInputs holds a nested Flux HelmRelease whose chart or values have changed since it last acted. Its own spec is
// then as it was, so its status looks current.
func (e *evaluation) requireInputs() (status.Verdict, bool) {
	in := e.release.Inputs
	if in == nil || len(e.Terms.Commits) == 0 || e.release != e.snapshot.release || e.Policy.Saved {
		return goOn()
	}
	// The chart and all the values are asked for at once, so that their reads run side by side.
	var waiting, changed string
	find := func(id target.ID, detail Detail) *Snapshot {
		id.Context = e.ID.Context
		found, access := e.lookUp(id, detail, false)
		switch {
		case id.Name == "":
		case access.State == Forbidden:
			e.warn(warning.Unread, "not allowed to read "+PathText(id)+", so a change of it is not waited for")
		case !access.SyncedSince(e.Terms.Since):
			waiting = "reading " + PathText(id)
		}
		return found
	}
	// Once the release has had the chart that was built of our commit, any other is a later commit's.
	state := &e.generation
	if state.chart == "" {
		if chart := find(in.Chart, Unstructured); chart != nil && chart.artifact != nil {
			waiting = cmp.Or(waiting, e.chartChange(chart))
			isOfOurSource := len(e.Terms.Commits.Only(chart.artifact.BuiltFrom)) > 0
			if waiting == "" && e.release.Stage != parent.Preparing && isOfOurSource {
				state.chart = in.Version
			}
		}
	}
	isReplaced := state.chart != "" && state.chart != in.Version
	for _, id := range in.Values {
		if values := find(id, Metadata); values != nil {
			isReplaced = isReplaced || !e.Terms.OvertakenAt.IsZero() && values.written.After(e.Terms.AppliedBy)
			if !e.hasReadValues(values.written) {
				changed = PathText(id)
			}
		}
	}
	if isReplaced && !e.isOtherRevision {
		if verdict, stop := e.replaced(false); stop {
			return verdict, true
		}
	}
	switch {
	case waiting != "":
		return e.awaitDeployer(text.Clauses(waiting, e.release.Problem.Message), false)
	case changed == "":
		return goOn()
	case e.snapshot.verdict.Status == status.Failed: // The controller does not come back to a stalled release by itself.
		return e.awaitDeployer(fmt.Sprintf("it has stalled, and reads %s again only on: flux reconcile helmrelease %s -n %s",
			changed, e.ID.Name, e.ID.Namespace), false)
	}
	// The controller spreads its runs by a twentieth of the interval.
	due := e.snapshot.statusWritten.Add(in.Interval + in.Interval/20)
	isDueSoon := in.Interval > 0 && due.Before(e.Start.Add(e.Policy.DeployerInterval))
	message := fmt.Sprintf("waiting for it to read %s, which it does every %s", changed, text.Duration(in.Interval))
	return e.awaitDeployer(message, !isDueSoon)
}

// chartChange says what a release is waiting for if its chart is changing, and is empty otherwise. A source that is
// suspended or has failed brings no new chart.
func (e *evaluation) chartChange(chart *Snapshot) string {
	artifact, name := chart.artifact, PathText(chart.ID)
	wanted := parent.Wanted{BySource: e.Terms.Commits.Only(artifact.BuiltFrom)}
	switch {
	case !e.release.Inputs.HasAttempted(artifact):
		return "waiting for it to take the chart " + artifact.Revision + " from " + name
	case artifact.Suspended || chart.verdict.Status == status.Failed:
		return ""
	case chart.verdict.Reason == reason.Stale, artifact.Working:
		return text.Join("waiting for "+name, chart.verdict.Message)
	case !wanted.IsZero() && wanted.Match(artifact.BuiltFrom, e.standsFor) == nil:
		return text.Join("waiting for "+name+" to be built from commit "+wanted.String(), chart.verdict.Message)
	default:
		return ""
	}
}

// hasReadValues tells whether the controller has run on values that were written at that time. An action that was
// under way across the write has ended since, and had the old ones.
func (e *evaluation) hasReadValues(written time.Time) bool {
	s, in := e.snapshot, e.release.Inputs
	if e.release.Stage == parent.Applying {
		return !s.skew.Local(e.release.Began).Before(written)
	}
	foundNothingToDo := s.statusWritten.After(written) && s.skew.Local(in.Settled).Before(written)
	return foundNothingToDo || !s.skew.Local(in.Deployed).Before(written) || !s.specWritten.Before(written)
}

// lookUp gives the snapshot of an object that is no child, or nil if it is absent or unread.
func (e *evaluation) lookUp(id target.ID, detail Detail, explainsOnly bool) (*Snapshot, Access) {
	if id.Name == "" {
		return nil, Access{}
	}
	w := Watch{Kind: id.GroupKind, Namespace: id.Namespace, Name: id.Name, Keep: All, Detail: detail}
	w.ExplainsOnly = explainsOnly
	if !explainsOnly {
		w.SyncSince = e.Terms.Since
	}
	access := e.watch(w)
	if found := e.Related.Snapshots(w); len(found) > 0 {
		return found[0], access
	}
	return nil, access
}
