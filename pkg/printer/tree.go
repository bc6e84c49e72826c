package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const maxTreeLines = 10

// tree gives a safe line for each unfinished descendant of an unfinished resource, the failed ones first, in at most
// limit lines. It leaves out a child's cause if that is part of said, the text that the reader has just seen.
func tree(parent *resolver.ResourceResult, said string, limit int) []string {
	if parent.Status == status.Current || limit < 1 {
		return nil
	}
	lines := branches(parent, "", said)
	if len(lines) > limit {
		lines = append(lines[:limit-1], fmt.Sprintf("… and %d more unfinished", len(lines)-limit+1))
	}
	return lines
}

func branches(parent *resolver.ResourceResult, indent, said string) []string {
	var children []*resolver.ResourceResult
	for _, child := range parent.Children.All() {
		if child.Status != status.Current && !child.Removed && child.Reason != reason.NotRead {
			children = append(children, &child)
		}
	}
	slices.SortStableFunc(children, func(a, b *resolver.ResourceResult) int {
		return cmp.Compare(rankOf(a), rankOf(b))
	})

	var lines []string
	for i, child := range children {
		branch, below := "├ ", "│ "
		if i == len(children)-1 {
			branch, below = "└ ", "  "
		}
		name, why := labelBeneath(parent, child), cause(child)
		if child.Diagnosis != nil { // Only the summary has room for it.
			name = withSource(name, child.Source)
		}
		switch {
		case isInnerStep(child):
			why = ""
		case ownMessage(child) != message(child):
			why = ownMessage(child)
		case isToldIn(said, child):
			why = ""
		}
		lines = append(lines, indent+branch+mark(child.Status)+" "+safe(text.Join(name, why)))
		lines = append(lines, branches(child, indent+below, said)...)
	}
	return lines
}

// ownMessage is a message without its last clause, if that is the path to a child's trouble.
func ownMessage(r *resolver.ResourceResult) string {
	own := message(r)
	for _, child := range r.Children.All() {
		if child.Status == status.Current {
			continue
		}
		for _, after := range []string{":", " "} {
			if at := strings.Index("; "+own, "; "+shortLabel(&child)+after); at >= 0 {
				own = strings.TrimSuffix(own[:at], "; ")
			}
		}
	}
	return own
}

// isToldIn needs the name too, since two children may have the same cause.
func isToldIn(said string, child *resolver.ResourceResult) bool {
	return strings.Contains(said, shortLabel(child)) && strings.Contains(said, cause(child))
}
