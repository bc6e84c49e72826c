package text

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// ListSorted is List for names that are sorted and have no repeats. It reads only those that it shows.
func ListSorted(names iter.Seq[string], total int) string {
	var shown []string
	for name := range names {
		if len(shown) == maxListed {
			return fmt.Sprintf("%s and %d more", List(shown), total-maxListed)
		}
		shown = append(shown, name)
	}
	return List(shown)
}

// ContainsAny tells whether a message has any of the parts.
func ContainsAny(message string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(message, part) })
}
