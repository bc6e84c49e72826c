// Package goal compiles the values of --for and --fail-on, and judges objects against them.
package goal

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/usage"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// Goal is a compiled target.Goal. It is safe for concurrent use.
type Goal struct {
	ready, create, delete bool
	checks, failOn        []check
	// warnings are the codes that turn a pass into a failure.
	warnings []warning.Code
}

// Default gives the goal "ready".
func Default() *Goal { return &Goal{ready: true} }

// Compile checks a goal. Its errors are errors of usage, and name the flag.
func Compile(source target.Goal) (*Goal, error) {
	g := &Goal{ready: len(source.For) == 0}
	for _, text := range source.For {
		if err := g.addFor(text); err != nil {
			field := usage.Error{Command: "--for=" + text, Go: fmt.Sprintf("Goal.For %q", text)}
			return nil, fmt.Errorf("%w: %w", field, err)
		}
	}
	if g.delete && (g.ready || g.create || len(g.checks) > 0) {
		return nil, fmt.Errorf("%w, as all must hold at once; wait twice instead", usage.Error{
			Command: "--for=delete cannot be combined with another --for", Go: `"delete" in Goal.For must stand alone`,
		})
	}
	for _, text := range source.FailOn {
		if err := g.addFailOn(text); err != nil {
			field := usage.Error{Command: "--fail-on=" + text, Go: fmt.Sprintf("Goal.FailOn %q", text)}
			return nil, fmt.Errorf("%w: %w", field, err)
		}
	}
	return g, nil
}

func (g *Goal) addFor(text string) error {
	switch strings.ToLower(text) {
	case "ready":
		g.ready = true
	case "create":
		g.create = true
	case "delete":
		g.delete = true
	default:
		c, err := compileCheck(text)
		if errors.Is(err, errUnknownForm) {
			return fmt.Errorf("%w%s; use ready, create, delete, %s", err, suggestGoal(text), checkForms)
		}
		g.checks = append(g.checks, c)
		return err
	}
	return nil
}

func (g *Goal) addFailOn(text string) error {
	if form, code, hasCode := strings.Cut(text, "="); strings.EqualFold(form, "warning") {
		return g.addWarning(code, hasCode)
	}
	c, err := compileCheck(text)
	if errors.Is(err, errUnknownForm) {
		return fmt.Errorf("%w%s; use %s, or else warning[=CODE]", err, suggestCheck(text), checkForms)
	}
	g.failOn = append(g.failOn, c)
	return err
}

// Ready tells whether the object must be ready, as it must by default.
func (g *Goal) Ready() bool { return g.ready }

// Delete tells whether the object must be gone.
func (g *Goal) Delete() bool { return g.delete }

// CreateOnly tells whether the object only has to exist.
func (g *Goal) CreateOnly() bool { return g.create && !g.ready && len(g.checks) == 0 }

// NeedsFields tells whether Judge must be given the whole object, unstructured.
func (g *Goal) NeedsFields() bool { return len(g.checks)+len(g.failOn) > 0 }

const checkForms = "condition=TYPE[=VALUE], jsonpath={PATH}[=VALUE] or cel=EXPRESSION"

var errUnknownForm = errors.New("unknown form")

func compileCheck(text string) (check, error) {
	form, argument, found := strings.Cut(text, "=")
	switch {
	case found && form == "condition":
		return compileCondition(argument)
	case found && form == "jsonpath":
		return compileJSONPath(argument)
	case found && form == "cel":
		return compileCEL(argument)
	}
	return nil, errUnknownForm
}

// suggestGoal guesses at what was meant by a goal of no known form.
func suggestGoal(typed string) string {
	if word := text.Closest([]string{"ready", "create", "delete"}, typed); word != "" && !strings.Contains(typed, "=") {
		return " (did you mean " + word + "?)"
	}
	return suggestCheck(typed)
}

func suggestCheck(text string) string {
	form, argument, _ := strings.Cut(text, "=")
	var guess string
	switch lower := strings.ToLower(form); {
	case lower == "condition" || lower == "jsonpath" || lower == "cel":
		if argument != "" {
			guess = lower + "=" + argument
		}
	case strings.HasPrefix(text, "{") || strings.HasPrefix(text, "."):
		guess = "jsonpath=" + text
	case form != "" && lower != "create" && lower != "delete":
		guess = "condition=" + text
	}
	if guess == "" {
		return ""
	}
	return " (did you mean " + guess + "?)"
}
