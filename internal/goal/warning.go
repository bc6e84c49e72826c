package goal

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/warning"
)

// addWarning takes the CODE of --fail-on=warning=CODE. With no code, every warning fails a pass.
func (g *Goal) addWarning(typed string, hasCode bool) error {
	if !hasCode {
		g.warnings = warning.Codes()
		return nil
	}
	var names []string
	for _, code := range warning.Codes() {
		if strings.EqualFold(typed, string(code)) {
			g.warnings = append(g.warnings, code)
			return nil
		}
		names = append(names, string(code))
	}
	hint := cmp.Or(text.DidYouMean(text.Closest(names, typed)), "the codes are "+strings.Join(names, ", "))
	return errors.New("no warning has that code; " + hint)
}

// FailsOn tells whether a pass with that warning is to be a failure.
func (g *Goal) FailsOn(code warning.Code) bool { return slices.Contains(g.warnings, code) }
