// Package safetext keeps text from a cluster or a file from acting on the
// terminal or the CI runner that it is written to.
package safetext

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// Removing the escape character alone would leave "[31m" all over a coloured log.
	controlSequence = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`)
	// GitHub obeys "##[", Azure "##vso[" and TeamCity "##teamcity[", anywhere in a line.
	hashCommand = regexp.MustCompile(`(##[A-Za-z]*)\[`)
)

// Strip removes terminal sequences and control and invisible characters, but
// for tabs and line feeds, and replaces bytes that are not UTF-8.
func Strip(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return r
		case unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		// Cf holds the marks that reorder text. The other invisible characters go
		// too, since a comparison by locale skips them and finds a command.
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector,
			unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		return r
	}, controlSequence.ReplaceAllLiteralString(text, ""))
}

// Line returns text as one stripped line, with a backslash in whatever a CI
// runner would take for a command.
func Line(text string) string {
	text = Strip(text)
	text = strings.ReplaceAll(text, "\n", " ")
	text = strings.ReplaceAll(text, "\t", "    ")
	if strings.Contains(text, "##") {
		text = hashCommand.ReplaceAllString(text, `$1\[`)
	}
	// GitHub obeys "::" after any leading space.
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		text = text[:len(text)-len(rest)] + `\` + rest
	}
	return text
}

// Block is Line for each line of text.
func Block(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}
