package goal

import (
	"errors"
	"strings"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/expr"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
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
		text:        text.ClipTo(redact.Credentials(strings.Join(strings.Fields(source), " ")), 200),
		readsStatus: strings.Contains(source, "status"),
	}, nil
}

func (c celCheck) met(s subject) checkResult {
	if c.readsStatus && (s.isStale() || convention.StaleCondition(s.content, c.program.Mentions) != "") {
		return checkResult{text: "its status describes an older generation"}
	}
	text := c.text
	if s.secret {
		text = "the cel= expression"
	}
	holds, err := c.program.Bool(s.content)
	if err == nil && holds {
		return checkResult{holds: true, text: text + " is true"}
	}
	if err == nil {
		return checkResult{text: text + " is false"}
	}
	result := checkResult{unevaluated: !errors.Is(err, expr.ErrMissing), text: text + " cannot be evaluated"}
	if !result.unevaluated {
		result.text += " yet"
	}
	if !s.secret {
		result.text += ": " + clip(err.Error())
	}
	return result
}

func (c celCheck) matches(s subject) checkResult { return c.met(s) }
