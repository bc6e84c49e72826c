package changes

import (
	"fmt"
	"unicode/utf8"

	"github.com/kwait/kwait/pkg/status"
)

// A line takes further items while it fits an indented line of 80 columns.
const (
	itemLines = 4
	lineWidth = 75
)

// Description is what has changed, as text to print. It may come from the cluster, unescaped.
type Description struct {
	// Heading introduces Lines. With no Lines it says that nothing has changed.
	Heading string
	Lines   []string
	// WayBack names the revision to go back to, or is empty.
	WayBack string
}

// Describe lays out the changes in a few lines. It gives the zero value for nil.
func Describe(c *status.Changes) Description {
	if c == nil {
		return Description{}
	}
	d := Description{Heading: "changed since " + c.Since + ":"}
	if len(c.Items) == 0 {
		d.Heading = "nothing changed since " + c.Since + ", so the cause lies elsewhere"
	}
	more := c.More
	for i, item := range c.Items {
		last := len(d.Lines) - 1
		if last >= 0 && utf8.RuneCountInString(d.Lines[last]+"; "+item) <= lineWidth {
			d.Lines[last] += "; " + item
			continue
		}
		if len(d.Lines) == itemLines {
			more += len(c.Items) - i
			break
		}
		d.Lines = append(d.Lines, item)
	}
	if more > 0 && len(d.Lines) > 0 {
		d.Lines[len(d.Lines)-1] += fmt.Sprintf("; and %d more", more)
	}
	switch {
	case c.Command != "" && len(c.Items) > 0: // A rollback that changes nothing cures nothing.
		d.WayBack = "the last revision that was deployed: " + c.Command
	case c.Command == "" && c.Previous != "":
		d.WayBack = "the last revision that was deployed: " + c.Previous
	}
	return d
}
