package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

type newPrinter func(io.Writer, printer.Options) printer.Printer

// outputFlags say where the events of a wait go.
type outputFlags struct {
	format, color   string
	quiet           bool
	junit, markdown string
	// sharedTerminal is true if other lines go to standard error, which would smear a table.
	sharedTerminal bool
}

func (f *outputFlags) bind(flags *pflag.FlagSet) {
	inGroup(flags, groupOutput, func(flags *pflag.FlagSet) {
		choiceVar(flags, &f.format, "output", "o", []string{"auto", "table", "events", "json", "name", "none"},
			"`FORMAT` of the output; auto is table on a terminal, else events")
		flags.BoolVarP(&f.quiet, "quiet", "q", false,
			"The same as --output=none: nothing on success, else the summary on standard error")
		choiceVar(flags, &f.color, "color", "", []string{"auto", "always", "never"},
			"`WHEN` to use colour; auto honours NO_COLOR")
		flags.StringVar(&f.junit, "junit", "", "Also write a JUnit XML report to `FILE`")
		flags.StringVar(&f.markdown, "markdown", "", "Also write a Markdown report to `FILE`")
	})
}

func colorFor(mode string, w io.Writer) bool {
	return mode == "always" || mode != "never" && os.Getenv("NO_COLOR") == "" && printer.IsTerminal(w)
}

// output takes the events of one wait to the streams and the reports.
type output struct {
	streams streams
	color   string
	options printer.Options
	// progress is nil when nothing goes to standard output.
	progress *asyncPrinter
	// atEnd are the printers that write the summary to standard error.
	atEnd   []newPrinter
	reports []*report
}

// open chooses the printers and opens the reports. It fails if a report cannot be written, so that the user does not
// learn of that only after the wait.
func (f *outputFlags) open(s streams, options printer.Options) (*output, error) {
	format := f.format
	if f.quiet {
		if format != "auto" && format != "none" {
			return nil, fmt.Errorf("-q means -o none, so it does not go with -o %s; give one of them", format)
		}
		format = "none"
	}
	reports, err := openReports(s, f.junit, f.markdown)
	if err != nil {
		return nil, err
	}
	options.Workspace = os.Getenv("GITHUB_WORKSPACE")
	o := &output{streams: s, color: f.color, options: options, reports: reports}

	switch {
	case format == "none":
		o.atEnd = append(o.atEnd, printer.NewQuiet)
	case format == "name":
		o.progress = o.printerTo(s.out, newNamePrinter)
		o.atEnd = append(o.atEnd, printer.NewQuiet)
	case format == "json":
		o.progress = o.printerTo(s.out, printer.NewJSON)
	case format == "events", format == "auto" && f.sharedTerminal:
		o.progress = o.printerTo(s.out, printer.NewEvents)
	default:
		o.progress = o.printerTo(s.out, printer.NewTable)
	}
	// Annotations go to standard error: the runner reads both streams, and standard output may have to be pure JSON.
	if underGitHub() && format == "none" {
		o.atEnd = append(o.atEnd, unlessMet(printer.NewGitHub))
	} else if underGitHub() {
		o.atEnd = append(o.atEnd, printer.NewGitHub)
	}
	return o, nil
}

func underGitHub() bool {
	return os.Getenv("GITHUB_ACTIONS") == "true"
}

func (o *output) printerTo(w io.Writer, build newPrinter) *asyncPrinter {
	options := o.options
	options.Color = colorFor(o.color, w)
	return newAsyncPrinter(w, build, options)
}

func (o *output) showsProgress() bool { return o.progress != nil }

// follow prints events other than the summary, in the background.
func (o *output) follow(events iter.Seq[resolver.Event]) {
	if o.progress != nil {
		o.progress.follow(events)
	}
}

// discard closes the reports, and removes those that it created. It is for a command that ends before its wait begins.
func (o *output) discard() { discardReports(o.reports...) }

// finish writes the summary everywhere, and gives the outcome as an error.
// Output that fails is mentioned, but does not change the verdict.
func (o *output) finish(ctx context.Context, summary resolver.Event) error {
	var failures []string
	mention := func(name string, err error) {
		// A reader such as head closes the pipe on purpose.
		if err != nil && !errors.Is(err, syscall.EPIPE) {
			failures = append(failures, fmt.Sprintf("cannot write to %s: %v", name, withoutPath(err)))
		}
	}
	for _, next := range o.reports {
		mention(next.path, next.write(ctx, o.options, summary))
	}
	if o.progress != nil {
		mention("standard output", o.progress.finish(ctx, summary))
	}
	for _, build := range o.atEnd {
		if o.printerTo(o.streams.err, build).finish(ctx, summary) != nil {
			return outcomeError(summary.Summary)
		}
	}
	o.streams.tell(ctx, failures...)
	return outcomeError(summary.Summary)
}

func unlessMet(build newPrinter) newPrinter {
	return func(w io.Writer, options printer.Options) printer.Printer {
		inner := build(w, options)
		return printer.Func(func(event resolver.Event) error {
			if event.Summary != nil && event.Summary.Outcome == resolver.OutcomeMet {
				return nil
			}
			return inner.Print(event)
		})
	}
}

// newNamePrinter lists the objects that met their goal, as kubectl's -o name does. In a wait on several clusters
// a line also has the flag that kubectl needs to find the object.
func newNamePrinter(w io.Writer, _ printer.Options) printer.Printer {
	return printer.Func(func(event resolver.Event) error {
		if event.Summary == nil {
			return nil
		}
		var names strings.Builder
		for _, resource := range event.Summary.Resources {
			if id := resource.ResourceIdentifier; resource.Status == status.Current && id.Name != "" {
				name := strings.ToLower(id.GroupKind.String()) + "/" + id.Name
				names.WriteString(safetext.Line(text.JoinWith(" --context=", name, id.Context)) + "\n")
			}
		}
		_, err := io.WriteString(w, names.String())
		return err
	})
}
