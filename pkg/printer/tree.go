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
// limit lines. It does not repeat the cause if that is part of said, the text that the reader has just seen.
func tree(parent *resolver.ResourceResult, said string, limit int) []string {
	if parent.Status == status.Current || limit < 1 {
		return nil
	}
	isTold := func(child *resolver.ResourceResult) bool {
		return child.ResourceIdentifier == diagnosed(parent) && strings.Contains(said, cause(child))
	}
	lines := branches(parent, "", isTold)
	if len(lines) > limit {
		lines = append(lines[:limit-1], fmt.Sprintf("… and %d more unfinished", len(lines)-limit+1))
	}
	return lines
}

func branches(parent *resolver.ResourceResult, indent string, isTold func(*resolver.ResourceResult) bool) []string {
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
		case isTold(child):
			why = ""
		}
		lines = append(lines, indent+branch+mark(child.Status)+" "+safe(text.Join(name, why)))
		lines = append(lines, branches(child, indent+below, isTold)...)
	}
	return lines
}

// ownMessage is a message without what it repeats of the child that is the cause, which has a line of its own.
func ownMessage(r *resolver.ResourceResult) string {
	path := causePath(r)
	for _, child := range r.Children.All() {
		if len(path) > 0 && child.ResourceIdentifier == path[0] && child.Status != status.Current {
			name := resolver.ResourceIdentifier{GroupKind: path[0].GroupKind, Name: path[0].Name}
			own, _, _ := strings.Cut("; "+message(r), "; "+name.String())
			return strings.TrimPrefix(own, "; ")
		}
	}
	return message(r)
}
