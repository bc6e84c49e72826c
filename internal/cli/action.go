package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/pkg/target"
)

// emptyRevisionVariable is set by the GitHub action if its revision input was given, and is empty.
const emptyRevisionVariable = "KWAIT_ACTION_EMPTY_REVISION"

// checkActionRevision refuses an empty input where a commit belongs, since the wait would judge the previous one. Only
// the targets tell: a workflow may pass an optional revision on to a wait for anything else.
func (p *plan) checkActionRevision(targets []target.Target) error {
	if os.Getenv(emptyRevisionVariable) == "" || len(p.revisions) > 0 {
		return nil
	}
	if anyCommit, _ := argument.ParseRevisions([]string{"0000000"}); anyCommit.Apply(slices.Clone(targets)) != nil {
		return nil // No target takes a commit.
	}
	return errors.New("the action's revision is empty, so the previous commit could pass; " +
		"check the expression that should give it, or leave the input out")
}
