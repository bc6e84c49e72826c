package parent

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
)

// Revision is what a parent is working on.
type Revision struct {
	// Name is as the parent writes it, and empty before its first attempt.
	Name    string
	Commits Commits
	// NoCommits, unless empty, says why the parent will never report a commit.
	NoCommits string
}

// Commits holds hashes by the source that they come from: a repository and branch for Argo CD, and a source object for
// Flux. A source that has reported no commit has a key and no hash.
type Commits map[string][]string

// With gives the commits of both sets. It changes neither, and gives c itself if the other set adds nothing.
func (c Commits) With(others Commits) Commits {
	for source, hashes := range others {
		for _, hash := range hashes {
			if !slices.Contains(c[source], hash) {
				more := Commits{}
				maps.Copy(more, c)
				more[source] = append(slices.Clone(c[source]), hash)
				c = more
			}
		}
	}
	return c
}

// Only gives the commits of those sources that the others have too.
func (c Commits) Only(others Commits) Commits {
	shared := Commits{}
	for source, hashes := range c {
		if _, has := others[source]; has {
			shared[source] = hashes
		}
	}
	return shared
}

// String lists the hashes, cut short.
func (c Commits) String() string {
	return Short(text.List(slices.Concat(slices.Collect(maps.Values(c))...)))
}

// Wanted is the commits that a parent must have deployed. At most one field is set.
type Wanted struct {
	// AnyOf is what the user asked for. An entry with commas asks for all of its commits.
	AnyOf []string
	// BySource is what a parent above has deployed. Each source must be at one of its commits.
	BySource Commits
}

// IsZero tells that any commit will do.
func (w Wanted) IsZero() bool { return len(w.AnyOf)+len(w.BySource) == 0 }

// String lists the commits, cut short.
func (w Wanted) String() string { return Short(text.List(w.AnyOf)) + w.BySource.String() }

// Match gives those of the reported commits that meet the demand, or nil if they do not meet it. accepts tells
// whether a reported commit can stand for a wanted one.
func (w Wanted) Match(reported Commits, accepts func(wanted, commit string) bool) Commits {
	// find adds the commits of one source, or with "" of any, that stand for one of those wanted.
	find := func(matched Commits, only string, wanted []string) (found bool) {
		for source, hashes := range reported {
			if (only == "" || only == source) && slices.ContainsFunc(hashes, func(commit string) bool {
				return slices.ContainsFunc(wanted, func(one string) bool { return accepts(one, commit) })
			}) {
				matched[source], found = hashes, true
			}
		}
		return found
	}
	for _, entry := range w.AnyOf {
		matched, lacks := Commits{}, false
		for one := range strings.SplitSeq(entry, ",") {
			lacks = !find(matched, "", []string{one}) || lacks
		}
		if !lacks {
			return matched
		}
	}
	if len(w.BySource) == 0 {
		return nil
	}
	matched := Commits{}
	for source, wanted := range w.BySource {
		if !find(matched, source, wanted) {
			return nil
		}
	}
	return matched
}

// shortest is the fewest digits that git abbreviates a commit to.
const shortest = 7

// SameCommit tells whether two hashes, either of which may be cut short, name one commit.
func SameCommit(a, b string) bool {
	digits := min(len(a), len(b))
	return digits >= shortest && strings.EqualFold(a[:digits], b[:digits])
}

// A hash ends a revision: "main@sha1:HEX", "main/HEX" in early Flux, "1.2.3+HEX" for a chart, or "HEX" alone.
var hash = regexp.MustCompile(`(?:^|[:/+])([0-9a-f]{7,64})(?:\.\d+)?$`)

func hashesOf(revisions ...string) []string {
	var hashes []string
	for _, name := range revisions {
		if match := hash.FindStringSubmatch(name); match != nil {
			hashes = append(hashes, match[1])
		}
	}
	return hashes
}

var longHash = regexp.MustCompile(`\b([0-9a-f]{7})[0-9a-f]{33,57}\b`)

// Short cuts each whole hash in a message to seven digits.
func Short(message string) string { return longHash.ReplaceAllString(message, "$1") }

// Source gives the source of a revision that has only one.
func (r Revision) Source() string {
	for source := range r.Commits {
		return source
	}
	return ""
}

// IsDigest tells that a wanted hash is too long for SHA-1, so that it may name an artifact and not a commit.
func IsDigest(wanted string) bool { return len(wanted) > 40 && !strings.Contains(wanted, ",") }
