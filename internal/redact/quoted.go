package redact

import (
	"regexp"
	"strings"
)

// dropped stands in place of a quoted object.
const dropped = "{...}"

// quotedPatch comes before a patch that kustomize quotes as a string.
const quotedPatch = "[patch: "

var (
	// harmless are braces that hold no object: a lone one, one word, a template, or JSON that begins as a server's
	// error report or as resource requests do. An object inside such JSON is still dropped.
	harmless = regexp.MustCompile(`^(?:\{(?:[\w./,|*-]*\}|\{[^{}":]*\}\}|\\*['"\x60](?:[\s,)]|$)| [a-z]+ |$)|` +
		`\{\s*\\*"(?i:errors?|code|message|msg|status|reason|details?|title|cpu|memory)\\*":)`)
	// A Go value has its type before the brace, and so is an object even if it holds one word.
	goType = regexp.MustCompile(`(?:&|\]\w+|\w\.[A-Za-z]\w*)$`)
	// The API server ends go-cmp's diff of two specs with a brace on a line of its own. The diff's strings are not
	// always escaped, so its braces cannot be counted.
	goDiffEnd = regexp.MustCompile(`(?:\n|\\+n)(?:[ \x{a0}]|\\+u00a0){2}\}`)
	// Since Kubernetes 1.34 that diff is a unified one, of JSON.
	hunk      = regexp.MustCompile(`^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@`)
	diffToken = regexp.MustCompile(`^(?:[\s\d{}\[\],:.+-]|\\+[nt]|null|true|false)+`)

	// excerpts are the other ways in which tools quote their input. The first group of each is kept.
	excerpts = []struct {
		hint    string
		pattern *regexp.Regexp
	}{
		{"|...", regexp.MustCompile(`(?s)(byte of )\.\.\.\|.*?bigger context \.\.\.\|.*?\|\.\.\.`)},
		{"cannot unmarshal !!", regexp.MustCompile("(cannot unmarshal !!\\w+ )`[^`]*`")},
		{"with config: `", regexp.MustCompile("(?s)(with config: )`.*?(?:(?:\n|\\\\+n)`|$)")},
		{"literal sources [", regexp.MustCompile(`(literal sources )\[.*?\]:`)},
		{":\n", regexp.MustCompile(`(\b(?:data|stringData|binaryData|env|values|literals):)(?:\n+[ \t-].*)+`)},
	}
)

// dropQuotedObjects replaces the objects one by one, so that the text between two of them stays. An object that has no
// end, as in a message that was cut, takes the rest of the text with it.
func dropQuotedObjects(text string) string {
	for _, excerpt := range excerpts {
		if strings.Contains(text, excerpt.hint) {
			text = excerpt.pattern.ReplaceAllString(text, "${1}"+dropped)
		}
	}
	var kept strings.Builder
	done := 0
	for i := 0; i < len(text); i++ {
		if c := text[i]; c != '{' && c != '[' && c != '@' {
			continue
		}
		if start, end := objectAt(text, i); start >= done && end > start {
			kept.WriteString(text[done:start] + dropped)
			done, i = end, end-1
		}
	}
	if done == 0 {
		return text
	}
	return kept.String() + text[done:]
}

// objectAt gives the bounds of the object that the character at i opens. They are equal if it opens none.
func objectAt(text string, i int) (start, end int) {
	before, rest := text[max(i-len("map[string]interface "), 0):i], text[i:]
	switch {
	case rest[0] == '@' && hunk.MatchString(rest):
		return i, endOfDiff(text, i)
	case rest[0] == '[' && strings.HasSuffix(before, "map") && !isTypeName(rest):
		return i - len("map"), endOfMap(text, i)
	case strings.HasPrefix(rest, quotedPatch) && strings.HasPrefix(strings.TrimLeft(rest[len(quotedPatch):], `\`), `"`):
		return i + len(quotedPatch), endOfString(text, i+strings.IndexByte(rest, '"'))
	case rest[0] != '{', strings.HasPrefix(rest, dropped), strings.HasPrefix(rest, "{}"):
		return i, i
	case strings.HasSuffix(before, "taint "), strings.HasSuffix(before, "{") && harmless.MatchString(text[i-1:]):
		return i, i
	case goType.MatchString(before):
		if strings.HasPrefix(strings.TrimLeft(rest[1:], `\`), "n ") || strings.HasPrefix(rest, "{\n") {
			if last := goDiffEnd.FindStringIndex(rest); last != nil {
				return i, i + last[1]
			}
		}
	case harmless.MatchString(rest):
		return i, i
	}
	return i, endOfBraces(text, i)
}

// isTypeName tells the brackets of map[string]int from those of a map's content.
func isTypeName(brackets string) bool {
	return strings.HasPrefix(brackets, "[string]") || strings.HasPrefix(brackets, "[interface {}]")
}

// endOfBraces passes over the braces inside strings.
func endOfBraces(text string, open int) int {
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = endOfString(text, i) - 1
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return withStrayClosers(text, i+1, '{', '}', strings.Contains(text[open:i], `"`))
			}
		}
	}
	return len(text)
}

// endOfMap is for a map as Go prints it, with no quotes around its values. The API server quotes the whole of it.
func endOfMap(text string, open int) int {
	if quote := open - len(`"map`); quote >= 0 && text[quote] == '"' {
		end := endOfString(text, quote)
		return open + len(strings.TrimRight(text[open:end], `\"`))
	}
	depth := 0
	for i := open; i < len(text); i++ {
		switch text[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return withStrayClosers(text, i+1, '[', ']', false)
			}
		}
	}
	return len(text)
}

// withStrayClosers extends the end of an object whose values have no quotes. Such a value may hold a closing bracket,
// which ends the object too soon, so each further closing bracket before the next clause belongs to the object too.
func withStrayClosers(text string, end int, opener, closer byte, hasQuotes bool) int {
	for i := end; !hasQuotes && i < len(text) && text[i] != opener && !strings.HasPrefix(text[i:], ": "); i++ {
		if text[i] == closer {
			end = i + 1
		}
	}
	return end
}

// endOfDiff takes all that can be part of a diff of JSON, also if its line feeds have been escaped or removed.
func endOfDiff(text string, i int) int {
	for i < len(text) {
		rest := text[i:]
		if token := hunk.FindString(rest) + diffToken.FindString(rest); token != "" {
			i += len(token)
		} else if unescaped := strings.TrimLeft(rest, `\`); strings.HasPrefix(unescaped, `"`) {
			i = endOfString(text, len(text)-len(unescaped))
		} else {
			break
		}
	}
	return len(strings.TrimRight(text[:i], " \n,"))
}

// endOfString gives the index after the quote that closes the one at open. An error may have been quoted several
// times, which doubles the backslashes each time, so those before the opening quote tell which quotes are escaped.
func endOfString(text string, open int) int {
	level := backslashesBefore(text, open)
	for i := open + 1; i < len(text); i++ {
		if text[i] == '"' && backslashesBefore(text, i)%(2*level+2) == level {
			return i + 1
		}
	}
	return len(text)
}

func backslashesBefore(text string, i int) int { return i - len(strings.TrimRight(text[:i], `\`)) }
