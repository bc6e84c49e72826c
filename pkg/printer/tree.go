package printer

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	maxTreeLines = 10
	pathArrow    = " → "
)

// lineage is the path from a target down to a resource, both included.
type lineage []*resolver.ResourceResult

func (l lineage) last() *resolver.ResourceResult { return l[len(l)-1] }

// String returns "release/shop in shop → deployment/web".
func (l lineage) String() string {
	name := label(l[0])
	for i, child := range l[1:] {
		name += pathArrow + labelBeneath(l[i], child)
	}
	return name
}

// descendants returns all that is beneath a resource, each parent before its children. Clone a lineage to keep it.
func descendants(root *resolver.ResourceResult) iter.Seq[lineage] {
	var visit func(above lineage, yield func(lineage) bool) bool
	visit = func(above lineage, yield func(lineage) bool) bool {
		children := above.last().Children.All()
		path := append(slices.Clip(above), nil)
		for i := range children {
			path[len(above)] = &children[i]
			if !yield(path) || children[i].Children != nil && !visit(path, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(lineage) bool) {
		if root.Children != nil {
			visit(lineage{root}, yield)
		}
	}
}

// branch is an unfinished child that gets a line in the tree.
type branch struct {
	status    status.Status
	name, why string
	beneath   []branch
}

// tree returns a safe line for each unfinished descendant of an unfinished resource, the failed ones first, in at most
// limit lines. It leaves out the cause if that is part of said, the text that the reader has just seen.
func tree(parent *resolver.ResourceResult, said string, limit int) []string {
	if parent.Status == status.Current || limit < 1 {
		return nil
	}
	isTold := func(child *resolver.ResourceResult) bool {
		return child.ResourceIdentifier == diagnosed(parent) && strings.Contains(said, cause(child))
	}
	lines := drawBranches(branches(parent, isTold), "")
	if len(lines) > limit {
		lines = append(lines[:limit-1], fmt.Sprintf("… and %d more unfinished", len(lines)-limit+1))
	}
	return lines
}

// branches returns the tree of a parent's unfinished children. A child with no message of its own gets no branch, and
// its name is put in front of its children's names instead.
func branches(parent *resolver.ResourceResult, isTold func(*resolver.ResourceResult) bool) []branch {
	var children []*resolver.ResourceResult
	for i := range parent.Children.All() {
		child := &parent.Children.Results[i]
		if child.Status != status.Current && !child.Removed && child.Reason != reason.NotRead {
			children = append(children, child)
		}
	}
	slices.SortStableFunc(children, func(a, b *resolver.ResourceResult) int {
		return cmp.Compare(rankOf(a), rankOf(b))
	})

	var all []branch
	for _, child := range children {
		b := branch{child.Status, labelBeneath(parent, child), cause(child), branches(child, isTold)}
		switch own := ownMessage(child); {
		case own != message(child):
			b.why = own
		case isStillReading(child), isTold(child):
			b.why = ""
		}
		if b.why == "" {
			for _, beneath := range b.beneath {
				beneath.name = b.name + pathArrow + beneath.name
				all = append(all, beneath)
			}
			continue
		}
		if child.Diagnosis != nil { // Only a result in the summary has a diagnosis, and only there does the source fit.
			b.name = withSource(b.name, child.Source)
		}
		all = append(all, b)
	}
	return all
}

func drawBranches(all []branch, indent string) (lines []string) {
	for i, b := range all {
		fork, below := "├ ", "│ "
		if i == len(all)-1 {
			fork, below = "└ ", "  "
		}
		lines = append(lines, indent+fork+mark(b.status)+" "+safe(text.Join(b.name, b.why)))
		lines = append(lines, drawBranches(b.beneath, indent+below)...)
	}
	return lines
}

// ownMessage returns a parent's message without the part about the child that is the cause, since that child has its
// own line.
func ownMessage(r *resolver.ResourceResult) string {
	path := causePath(r)
	if len(path) == 0 {
		return message(r)
	}
	for i := range r.Children.All() {
		if child := &r.Children.Results[i]; child.ResourceIdentifier == path[0] && child.Status != status.Current {
			own, _, _ := strings.Cut("; "+message(r), "; "+bareName(path[0]))
			return strings.TrimPrefix(own, "; ")
		}
	}
	return message(r)
}
