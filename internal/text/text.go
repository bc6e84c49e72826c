// Package text holds the small pieces that kwait's messages are made of.
package text

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

const (
	maxLine   = 1000
	maxListed = 5
)

// Brief puts a message from the cluster on one line of bounded length.
func Brief(message string) string {
	return Clip(strings.Join(strings.Fields(message), " "))
}

// Clip bounds the length of a line.
func Clip(line string) string { return ClipTo(line, maxLine) }

// ClipTo cuts a line that is longer than limit bytes, between characters, and adds "...".
func ClipTo(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit], "") + "..."
}

// Join puts the parts that are not empty together with colons: each explains the one before.
func Join(parts ...string) string { return JoinWith(": ", parts...) }

// Clauses puts the parts that are not empty together with semicolons.
func Clauses(parts ...string) string { return JoinWith("; ", parts...) }

// JoinWith puts the parts that are not empty together.
func JoinWith(separator string, parts ...string) string {
	present := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(present, separator)
}

// Count returns "1 pod" or "3 pods".
func Count[N ~int | ~int32 | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Duration returns 90 seconds as "1m30s", and an hour as "1h".
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// List returns the first few names, sorted and with no repeats.
func List(names []string) string {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return ListSorted(slices.Values(names), len(names))
}

// ListSorted is List for names that are sorted and have no repeats. It reads only those that it shows.
func ListSorted[Name ~string](names iter.Seq[Name], total int) string {
	var shown []string
	for name := range names {
		if len(shown) == maxListed {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), total-maxListed)
		}
		shown = append(shown, string(name))
	}
	return strings.Join(shown, ", ")
}

// ContainsAny reports whether a message has any of the parts.
func ContainsAny(message string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(message, part) })
}
