package evaluate

import (
	"slices"
	"strconv"
	"time"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/pkg/status"
)

// childrenOfRelease gives the hooks that ran for the wanted revision, and its objects.
func childrenOfRelease(r *helm.Release) []Child {
	ours := r.Ours
	isUnfinished := ours.Status.IsPending() || ours.Status == helm.Failed
	// Once Helm is done the objects are read anew. A watch may lag behind the record's, and what is left of the old
	// release gets its grace from then on.
	revision := strconv.Itoa(ours.Number)
	if isUnfinished {
		revision += " unfinished"
	}

	var children []Child
	for _, hook := range ours.Hooks {
		matters := !r.IsOvertaken() // A later revision runs its own, under the same names.
		if hook.Failed {
			matters = isUnfinished // Otherwise it has failed in a later run, by helm test.
		}
		if matters {
			children = append(children, Child{Target: hook.Target, Role: Listed, Revision: hook.Started.String()})
		}
	}
	if r.IsOvertaken() && !ours.Status.IsRemoval() {
		return children
	}
	for _, object := range ours.Objects {
		if !isUnfinished || !kinds.OnlyExists(object.ID.GroupKind) {
			children = append(children, Child{Target: object, Role: Listed, Revision: revision})
		}
	}
	return children
}

// judgeByWrittenChildren is for a revision that Helm has not deployed. An object that has not been written since that
// began is still the old release's, which this one may be about to repair.
func (e *evaluation) judgeByWrittenChildren(verdict status.Verdict, children []Child, began time.Time) status.Verdict {
	written := slices.DeleteFunc(slices.Clone(children), func(child Child) bool {
		result := e.Family.ResultOf(&child)
		return result == nil || result.written.Before(began)
	})
	verdict = e.judgeByChildren(verdict, written)
	// The others are read to see when they are written. Beside a fault they would only hold up its grace.
	if cause := e.result.Cause; cause == nil || !cause.isFault {
		e.needs.Children = e.withoutCycles(children)
	}
	return verdict
}
