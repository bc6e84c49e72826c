package rulebook

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kwait/kwait/internal/text"
)

var yamlLine = regexp.MustCompile(`line (\d+): (.*)`)

func (p *parser) syntaxError(err error) error {
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("%s:%s: not valid YAML: %s%s", p.name, match[1], match[2], p.hint(match[2]))
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	return fmt.Errorf("%s: not valid YAML: %s%s", p.name, cause, p.hint(cause))
}

// hint names the likely mistake behind an error of the YAML library.
func (p *parser) hint(cause string) string {
	badStart := strings.Contains(cause, "cannot start any token")
	badMapping := text.ContainsAny(cause, "mapping values are not allowed", "did not find expected key")
	switch {
	case text.ContainsAny(cause, "UTF-8", "control characters"):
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
