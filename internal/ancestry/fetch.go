package ancestry

import (
	"context"
	"slices"
	"strings"
)

// A question is a pair of commits that the clone cannot yet put in order. The ancestor's hash is whole.
type question struct {
	ancestor, descendant string
	known                relation
}

// fetches are tried in turn until the question is settled, the cheapest first. The first two ask for a commit by its
// hash. A remote may refuse that, or not have the commit, and git tells neither from an outage. So their errors are
// dropped, and the fetch of all branches decides whether the remote can be reached.
var fetches = []func(context.Context, *Clone, question) error{
	fetchRecentPast, fetchDescendant, fetchBranches, fetchWholePast,
}

// fetchRecentPast settles the usual question, which is about the commit that was deployed before. Fetching that
// commit into a shallow clone would bring its whole history.
func fetchRecentPast(ctx context.Context, c *Clone, q question) error {
	shallow, err := c.isShallow(ctx)
	if shallow {
		_ = c.fetch(ctx, []string{q.ancestor}, "--deepen="+recentHistory)
	}
	return err
}

func fetchDescendant(ctx context.Context, c *Clone, q question) error {
	// Git can fetch only a whole hash.
	if q.known == absent && len(q.descendant) == len(q.ancestor) {
		_ = c.fetch(ctx, []string{q.descendant})
	}
	return nil
}

func fetchBranches(ctx context.Context, c *Clone, q question) error {
	if q.known != absent {
		return nil
	}
	return c.fetchTips(ctx)
}

func fetchWholePast(ctx context.Context, c *Clone, q question) error {
	if q.known != cutOff {
		return nil
	}
	return c.fetchTips(ctx, "--unshallow")
}

// fetchTips fetches the remote's branches and tags by their hashes, since a pattern would need local refs to write to.
func (c *Clone) fetchTips(ctx context.Context, options ...string) error {
	refs, err := c.git(ctx, nil, "ls-remote", "--heads", "--tags", "--refs", "--", c.remote)
	if refs == "" {
		return err
	}
	var tips []string
	for line := range strings.Lines(refs) {
		hash, _, _ := strings.Cut(line, "\t")
		tips = append(tips, hash)
	}
	return c.fetch(ctx, tips, options...)
}

// fetch turns off all that the user's configuration could add to a fetch, beyond the objects.
func (c *Clone) fetch(ctx context.Context, hashes []string, options ...string) error {
	_, err := c.git(ctx, hashes, slices.Concat([]string{
		"fetch", "--quiet", "--stdin", "--no-tags", "--no-prune", "--no-prune-tags", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-gc",
	}, options, []string{"--", c.remote})...)
	return err
}
