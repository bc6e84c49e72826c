package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/pkg/target"
)

// emptyRevisionVariable is set by the GitHub action if its revision input was given, and is empty.
const emptyRevisionVariable = "KWAIT_ACTION_EMPTY_REVISION"

// checkActionRevision refuses an empty revision input if a target takes a commit, since the wait would then judge the
// previous commit. With other targets it is allowed, since a workflow may pass an optional revision to every wait.
func (p *plan) checkActionRevision(targets []target.Target) error {
	if os.Getenv(emptyRevisionVariable) == "" || len(p.revisions) > 0 {
		return nil
	}
	if !slices.ContainsFunc(targets, func(t target.Target) bool { return parent.TakesCommit(t.ID.GroupKind) }) {
		return nil
	}
	return errors.New("the action's revision is empty, so the previous commit could pass; " +
		"check the expression that should give it, or leave the input out")
}
