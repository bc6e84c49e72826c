package goal

import (
	"strings"

	"github.com/kwait/kwait/internal/expr"
)

// celCheck is cel=EXPRESSION.
type celCheck struct {
	program *expr.Program
	// text is the expression on one line.
	text        string
	readsStatus bool
}

func compileCEL(source string) (check, error) {
	program, err := expr.Compile(source)
	if err != nil {
		return nil, err
	}
	return celCheck{
		program:     program,
		text:        clip(strings.Join(strings.Fields(source), " ")),
		readsStatus: strings.Contains(source, "status"),
	}, nil
}

func (c celCheck) met(s subject) finding {
	if c.readsStatus && s.isStale() {
		return finding{text: "its status describes an older generation"}
	}
	text := c.text
	if s.secret {
		text = "the cel= expression"
	}
	holds, err := c.program.Bool(s.content)
	switch {
	case err != nil && s.secret:
		return finding{broken: true, text: text + " cannot be evaluated"}
	case err != nil:
		return finding{broken: true, text: text + " cannot be evaluated: " + clip(err.Error())}
	case holds:
		return finding{holds: true, text: text + " is true"}
	}
	return finding{text: text + " is false"}
}

func (c celCheck) matches(s subject) finding { return c.met(s) }
