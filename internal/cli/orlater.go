package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kwait/kwait/internal/ancestry"
)

// openClone opens the git clone in the working directory, for --or-later. The clone must have one of the commits at
// least: the others may be those of an Application's other sources.
func openClone(ctx context.Context, commits []string) (*ancestry.Clone, error) {
	if len(commits) == 0 {
		return nil, errors.New("--or-later needs a commit to start from; give one with --revision")
	}
	clone, err := ancestry.Open(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("--or-later needs git, and a clone of the repository as the working directory: %w", err)
	}
	hasAny := false
	for _, commit := range commits {
		has, err := clone.Has(ctx, commit)
		if err != nil {
			return nil, fmt.Errorf("--or-later: %w", err)
		}
		hasAny = hasAny || has
	}
	if !hasAny {
		return nil, fmt.Errorf("--or-later: the git clone in the working directory has no commit %s; "+
			"run kwait in the clone that you pushed from, or fetch the commit first", strings.Join(commits, " or "))
	}
	return clone, nil
}
