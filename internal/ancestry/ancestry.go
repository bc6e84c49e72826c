// Package ancestry asks a git clone whether one commit descends from another.
//
// It fetches what the clone lacks from the clone's own remote, which adds objects and may deepen a shallow clone. It
// changes no branch, tag or file of the work tree. A commit's hash may come from the cluster, so only hexadecimal
// digits ever reach git.
package ancestry

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// answerTimeout bounds one answer with all its fetches, so that a remote that hangs is asked again.
	answerTimeout = 2 * time.Minute
	// recentHistory is how many commits a shallow clone is deepened by, before more of the history is fetched.
	recentHistory = "50"
)

var hashPattern = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// Clone is a git repository on disk. Its methods are safe for concurrent use.
type Clone struct {
	dir string
	// remote is empty if the clone has none, and can then answer only from the commits that it has.
	remote string
	// fetching is a lock that a caller can stop waiting for. Git refuses to deepen one clone twice at once.
	fetching chan struct{}
	// lifetime ends with Close.
	lifetime context.Context
	end      context.CancelFunc
}

// Open returns the clone that holds a folder. The empty name is the working directory.
func Open(ctx context.Context, dir string) (*Clone, error) {
	c := &Clone{dir: dir, fetching: make(chan struct{}, 1)}
	listed, err := c.git(ctx, nil, "remote")
	if err != nil {
		return nil, err
	}
	remotes := strings.Fields(listed)
	branch, err := c.git(ctx, nil, "branch", "--show-current")
	if err != nil {
		return nil, err
	}
	upstream, err := c.git(ctx, nil, "config", "--default=", "--get", "branch."+branch+".remote")
	if err != nil {
		return nil, err
	}
	for _, name := range append([]string{upstream, "origin"}, remotes...) {
		if slices.Contains(remotes, name) {
			c.remote = name
			break
		}
	}
	c.lifetime, c.end = context.WithCancel(context.Background())
	return c, nil
}

// Close stops a fetch that is under way, and waits for git to end. Otherwise git could outlive the program.
func (c *Clone) Close() {
	c.end()
	c.fetching <- struct{}{}
	<-c.fetching
}

// Has reports whether the clone has a commit, whose hash may be abbreviated. It fetches nothing.
func (c *Clone) Has(ctx context.Context, commit string) (bool, error) {
	hash, err := c.resolve(ctx, commit)
	return hash != "", err
}

// IsAncestor reports whether descendant is ancestor, or has it in its history. Either hash may be abbreviated. The
// answer is false if the clone lacks ancestor, or if neither the clone nor its remote has descendant. An error means
// that the answer is not known, as when the remote cannot be reached.
func (c *Clone) IsAncestor(ctx context.Context, ancestor, descendant string) (bool, error) {
	ancestor, err := c.resolve(ctx, ancestor)
	if ancestor == "" || !hashPattern.MatchString(descendant) {
		return false, err
	}
	known, err := c.compare(ctx, ancestor, descendant)
	if err != nil || known.isSettled() || c.remote == "" {
		return known == descends, err
	}

	select {
	case c.fetching <- struct{}{}:
		defer func() { <-c.fetching }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, fmt.Errorf("no answer in %s", answerTimeout))
	defer cancel()
	defer context.AfterFunc(c.lifetime, cancel)()
	for _, fetch := range fetches {
		if err := fetch(ctx, c, question{ancestor, descendant, known}); err != nil {
			return false, err
		}
		if known, err = c.compare(ctx, ancestor, descendant); err != nil || known.isSettled() {
			break
		}
	}
	return known == descends, err
}

// A relation is what the commits in the clone show of a possible descendant.
type relation int

const (
	// absent means that the clone does not have the commit.
	absent relation = iota
	// cutOff means that the clone is shallow, and the history between the two commits may be what it lacks.
	cutOff
	descends
	doesNotDescend
)

func (r relation) isSettled() bool { return r == descends || r == doesNotDescend }

func (c *Clone) compare(ctx context.Context, ancestor, descendant string) (relation, error) {
	descendant, err := c.resolve(ctx, descendant)
	if descendant == "" {
		return absent, err
	}
	base, err := c.git(ctx, nil, "merge-base", ancestor, descendant)
	// Exit code 1 means that the two have no commit in common.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return absent, err
	}
	switch base {
	case ancestor:
		return descends, nil
	case descendant:
		return doesNotDescend, nil
	}
	if shallow, err := c.isShallow(ctx); shallow || err != nil {
		return cutOff, err
	}
	return doesNotDescend, nil
}

// resolve returns the whole hash of a commit, or "" if the clone does not have it. Unlike a plain rev-parse, it takes
// no branch or tag of that name for the commit, and does not make a partial clone fetch.
func (c *Clone) resolve(ctx context.Context, commit string) (string, error) {
	if !hashPattern.MatchString(commit) {
		return "", nil
	}
	objects, err := c.git(ctx, nil, "rev-parse", "--disambiguate="+commit)
	if objects == "" {
		return "", err
	}
	described, err := c.git(ctx, strings.Fields(objects), "cat-file", "--batch-check=%(objecttype) %(objectname)")
	var found string
	for line := range strings.Lines(described) {
		if hash, isCommit := strings.CutPrefix(strings.TrimSpace(line), "commit "); isCommit {
			if found != "" {
				return "", fmt.Errorf("several commits of the git clone begin with %s; give more digits", commit)
			}
			found = hash
		}
	}
	return found, err
}

func (c *Clone) isShallow(ctx context.Context) (bool, error) {
	answer, err := c.git(ctx, nil, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}
