package printer

import (
	"github.com/fatih/color"

	"github.com/kwait/kwait/pkg/status"
)

const (
	warningMark = "!"
	skippedMark = "-"
	// statusWidth is that of the longest status, Terminating.
	statusWidth = 11
)

// style colours a text, or leaves it as it is.
type style func(string) string

type palette struct {
	good, bad, pending, faint, strong style
}

// newPalette takes no notice of the color package's global switch.
func newPalette(enabled bool) palette {
	newStyle := func(attribute color.Attribute) style {
		c := color.New(attribute)
		c.EnableColor()
		return func(text string) string {
			if !enabled || text == "" {
				return text
			}
			return c.Sprint(text)
		}
	}
	return palette{
		good:    newStyle(color.FgGreen),
		bad:     newStyle(color.FgRed),
		pending: newStyle(color.FgYellow),
		faint:   newStyle(color.Faint),
		strong:  newStyle(color.Bold),
	}
}

func (p palette) of(s status.Status) style {
	switch s {
	case status.Current:
		return p.good
	case status.Failed:
		return p.bad
	default:
		return p.pending
	}
}

// mark is one column wide, and tells the status without colour.
func mark(s status.Status) string {
	switch s {
	case status.Current:
		return "✓"
	case status.Failed:
		return "✗"
	case status.InProgress, status.Terminating:
		return "○"
	default:
		return "?"
	}
}
