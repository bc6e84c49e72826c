package rulebook

import (
	"fmt"
	"regexp"
	"strings"
)

var yamlLine = regexp.MustCompile(`line (\d+): (.*)`)

func (p *parser) syntaxError(err error) error {
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("%s:%s: not valid YAML: %s%s", p.name, match[1], match[2], p.hint(match[2]))
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	return fmt.Errorf("%s: not valid YAML: %s%s", p.name, cause, p.hint(cause))
}

// hint names the likely slip behind the YAML library's words.
func (p *parser) hint(cause string) string {
	badStart := strings.Contains(cause, "cannot start any token")
	badMapping := strings.Contains(cause, "mapping values are not allowed") ||
		strings.Contains(cause, "did not find expected key")
	switch {
	case strings.Contains(cause, "UTF-8"), strings.Contains(cause, "control characters"):
		return "; save the file as UTF-8"
	case badStart && strings.Contains(p.text, "```"):
		return "; remove the Markdown fence (```)"
	case badStart && strings.Contains(p.text, "\n\t"):
		return "; indent with spaces, not tabs"
	case badMapping && strings.Contains(p.text, "\u00a0"):
		return "; the file has a no-break space, as text copied from a web page may; use plain spaces"
	case badMapping:
		// This is what CEL's "? :" and leading quotes do to a bare YAML string.
		return `; check the indentation, and put an expression that has ": " or starts with a quote in a block (">-")`
	default:
		return ""
	}
}
