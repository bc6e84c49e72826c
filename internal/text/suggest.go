package text

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the known word that typed may be a misspelling of, or "". It ignores case, and
// allows one edit in a short word and up to three in a long one. Of equals, the first wins.
func Closest(known []string, typed string) string {
	const longestWord = 320 // A resource and its group; comparing more would only cost time.
	if len(typed) > longestWord {
		return ""
	}
	allowedEdits := min(len(typed)/4+1, 3)
	best, fewestEdits := "", allowedEdits+1
	for _, word := range known {
		if edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word)); edits < fewestEdits {
			best, fewestEdits = word, edits
		}
	}
	return best
}

// DidYouMean returns the question `did you mean "word"?`, or "" for no word.
func DidYouMean(word string) string {
	if word == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", word)
}
