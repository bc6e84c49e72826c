package decode

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	renderFirst    = "render the template first, and give kwait what was applied"
	helmManifest   = "use the output of helm get manifest or helm template"
	webPage        = "it is a web page, so use the address of the raw file"
	webPagePattern = `(?i)^\s*<(!doctype|html)`
	// A larger document would take seconds to search for the line of a fault.
	maxSearchedBytes = 1 << 20
)

// parse gives the values at the top of a document. There is nearly always one.
func (d decoder) parse() ([]node, error) {
	from := d.document
	values := countValues(from.text)
	if values > maxDocumentValues {
		return nil, tooManyValues(from.at(1))
	}
	if d.batch.values += values + valuesPerDocument; d.options.Allowance != nil && d.batch.values > d.options.maxValues {
		return nil, ErrAllowance
	}
	if !from.maybeJSON {
		return d.parseYAML()
	}
	root, jsonError := parseJSON(from.text)
	if jsonError == nil {
		return []node{newNode(root)}, nil
	}
	if roots, err := d.parseYAML(); err == nil {
		return roots, nil
	}
	return nil, explainJSONError(from, jsonError)
}

func explainJSONError(from document, err error) error {
	if encoding := explainEncoding(from); encoding != nil {
		return encoding
	}
	offset := len(bytes.TrimSpace(from.text))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = min(offset, int(syntax.ByteOffset)), syntax.Err
	}
	place := from.at(lineOf(from.text, offset))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(place, "broken JSON: the input ends inside the value that starts on line %d; "+
			"check that the file is complete", from.line)
	}
	return errorAt(place, "broken JSON: %v; check the commas, quotes and brackets here", err)
}

// explainSyntaxError never quotes the document, which may be a Secret.
func explainSyntaxError(from document, err error) error {
	if encoding := explainEncoding(from); encoding != nil {
		return encoding
	}
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	lines := slices.Collect(bytes.Lines(from.text))
	line, _ := strconv.Atoi(parts[1])
	// The library often names the line where the enclosing block starts, or none.
	// The fault is on the first line up to which the text gives the same error.
	if len(from.text) <= maxSearchedBytes {
		line = 1 + sort.Search(len(lines), func(last int) bool {
			_, same := loadYAML(bytes.Join(lines[:last+1], nil))
			return same != nil && same.Error() == err.Error()
		})
	}
	line = min(max(line, 1), len(lines))
	if strings.HasPrefix(parts[2], "unknown anchor") { // The name may be a password that starts with *.
		return errorAt(from.at(line),
			"broken YAML: unknown anchor; check its name, or put quotes around a value that starts with *")
	}
	return errorAt(from.at(line), "broken YAML: %s; %s", parts[2], syntaxAdvice(from.text, lines[line-1]))
}

// matches compiles on each call, since only errors need it and start-up time counts.
func matches(pattern string, text []byte) bool {
	return regexp.MustCompile(pattern).Match(text)
}

// textAdvice is for a document that YAML takes as one long string.
func textAdvice(text []byte) string {
	switch {
	case matches(webPagePattern, text):
		return webPage
	case matches(`^\S+/\S+ (created|configured|unchanged|serverside-applied|replaced)\b`, text):
		return "give kwait the manifests that were applied, or add -o yaml to the kubectl command"
	default:
		return "give kwait manifests only"
	}
}

func syntaxAdvice(text, line []byte) string {
	switch {
	case matches(`(?m)^(NOTES|MANIFEST|HOOKS):$`, text):
		return "this is Helm's report on a release, not only its manifests; " + helmManifest
	case matches(`(?m)^(<<<<<<<|>>>>>>>) `, text):
		return "resolve the merge conflict in this file"
	case bytes.Contains(line, []byte("{{")), matches(`(?m)^\s*\{\{`, text):
		return renderFirst
	case matches("(?m)^```", text):
		return "remove the lines with ``` that came from a Markdown page"
	case matches(`(?m)^\s*(//|/\*)`, text):
		return "remove the comments that start with / (JSON has none, and YAML's start with #)"
	case matches(`(?m)(^[ -]*|:)\x{a0}`, text):
		return "replace the no-break spaces (U+00A0) in this document with plain ones"
	case matches(`^[ -]*\t`, line):
		return "indent with spaces, not tabs"
	case matches(webPagePattern, text):
		return webPage
	default:
		return "check the indentation, colons and quotes here"
	}
}

// explainEncoding gives nil for text that YAML allows.
func explainEncoding(from document) error {
	for offset, char := range string(from.text) {
		_, size := utf8.DecodeRune(from.text[offset:])
		switch {
		case char == 0 || char == utf8.RuneError && size == 1:
			return errorAt(from.at(lineOf(from.text, offset)),
				"this is not UTF-8 text; save the file as UTF-8, or as UTF-16 with a byte order mark")
		case char < ' ' && char != '\n' && char != '\t', char >= 0x7f && char < 0xa0 && char != 0x85:
			return errorAt(from.at(lineOf(from.text, offset)),
				"the control character %U is not allowed; "+
					"remove it, or turn off the colours of the program that wrote this", char)
		}
	}
	return nil
}

func lineOf(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], newline)
}
