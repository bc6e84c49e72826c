package evaluate

import (
	"fmt"
	"strings"

	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// Matches is how many objects of one kind a selector matches.
type Matches struct {
	Kind   string
	Source Access
	Read   bool
	Count  int
}

// countMatches is the verdict on a selector's own row, which is hidden while the selector has enough members.
func (e *evaluation) countMatches() (status.Verdict, bool) {
	if e.ID.Name != "" {
		return goOn()
	}
	count := 0
	var kinds []string
	for _, matches := range e.Matches {
		if !isReadable(matches.Source, matches.Read) {
			return e.unreadable(matches.Source), true
		}
		count += matches.Count
		kinds = append(kinds, strings.ToLower(matches.Kind))
	}
	least := max(e.Spec.Selector.MinCount, 1)
	none := "no " + strings.Join(kinds, " or ") + " matches"
	switch {
	case count >= least || count > 0 && e.Spec.Goal.Delete():
		e.result.Hidden = true
		return current(reason.GoalMet, "enough objects match"), true
	case e.Spec.Goal.Delete():
		return current(reason.Deleted, none), true
	case count > 0:
		return inProgress(reason.TooFew, fmt.Sprintf("only %d of the %d wanted match", count, least)), true
	default:
		return e.notFound(none), true
	}
}
