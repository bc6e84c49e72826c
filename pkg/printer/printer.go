package printer

import (
	"bytes"
	"io"
	"time"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// Printer is given each event of a wait, in order.
type Printer interface {
	Print(resolver.Event) error
}

// Func makes a Printer of a function.
type Func func(resolver.Event) error

// Print calls f.
func (f Func) Print(event resolver.Event) error { return f(event) }

// Options tells a printer about the wait and its reader. The zero value works.
type Options struct {
	// Color turns on colour in the table, the events and the quiet summary.
	Color bool
	// Deadline, when set, is shown as the time left.
	Deadline time.Time
	// Once is true if the wait checks a single time, as with --timeout=0, and so cannot run out of time.
	Once bool
	// Goal chooses between words such as "ready" and "deleted".
	Goal target.Goal
	// Workspace is the root of the repository, to which the paths in GitHub
	// annotations are relative. The default is the working directory.
	Workspace string
	// ContextName and Server name the cluster in the reports and in the JSON summary.
	ContextName, Server string
	// Done, once it is closed, stops a printer that reports progress: it writes nothing more. It is for a caller
	// that may leave before the summary.
	Done <-chan struct{}
}

// NewQuiet writes the summary of a wait that did not succeed, and nothing else.
func NewQuiet(w io.Writer, options Options) Printer {
	return atSummary(w, options, func(out *bytes.Buffer, r *report) error {
		if r.Outcome != resolver.OutcomeMet {
			writeSummary(out, r, newPalette(options.Color), nil)
		}
		return nil
	})
}

// atSummary makes a printer that writes once, when the wait has ended.
func atSummary(w io.Writer, options Options, render func(*bytes.Buffer, *report) error) Printer {
	return Func(func(event resolver.Event) error {
		if event.Type != resolver.SummaryEvent {
			return nil
		}
		var out bytes.Buffer
		if err := render(&out, newReport(event, options)); err != nil {
			return err
		}
		_, err := out.WriteTo(w)
		return err
	})
}
