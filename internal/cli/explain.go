package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/saved"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
	"github.com/kwait/kwait/pkg/target"
)

type explainFlags struct {
	input             inputFlags
	goal              target.Goal
	rules             []string
	catalogue, strict bool
	format            string
}

func newExplainCommand(s streams) *cobra.Command {
	var f explainFlags
	command := &cobra.Command{
		Use:   "explain -f PATH",
		Short: "Judge saved objects with no cluster, and name the rule or convention that decided",
		Long: "Judge saved objects with no cluster, and name the rule or convention that decided.\n" +
			"It exits as a wait with --timeout=0 would, but knows only its input and never assumes.\n" +
			"Give it pods and events too, and it names the cause.",
		Example: `  kubectl get certificate web -o yaml | kwait explain -f -
  kubectl get deploy,rs,pods,events -o yaml | kwait explain -f -
  kwait explain -f failure/                       # a folder from --save
  kwait explain -f saved.yaml --rules rules.yaml  # try a rule of your own`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) > 0 || !f.input.hasManifests() {
				return errors.New(
					"explain judges saved objects; give -f FILE, or pipe kubectl get TYPE NAME -o yaml to -f -")
			}
			return f.run(command.Context(), s)
		},
	}
	flags := command.Flags()
	f.input.bind(flags)
	flags.StringArrayVar(&f.rules, "rules", nil, rulesUsage)
	flags.BoolVar(&f.catalogue, "catalogue", true, "Use the built-in rules; if false, see what the conventions alone say")
	flags.StringArrayVar(&f.goal.For, "for", nil, "The `GOAL`, as for a wait (repeatable)")
	flags.StringArrayVar(&f.goal.FailOn, "fail-on", nil, "Fail when `TEST` holds, as for a wait (repeatable)")
	flags.BoolVar(&f.strict, "strict", false, "Judge as a wait with --strict does")
	choiceVar(flags, &f.format, "output", "o", []string{"text", "json"}, "`FORMAT` of the output")
	return command
}

func (f *explainFlags) run(ctx context.Context, s streams) error {
	if _, err := goal.Compile(f.goal); err != nil {
		return err
	}
	set := &rules.Set{}
	if f.catalogue {
		set = rules.Catalogue()
	}
	if err := addRules(set, f.rules); err != nil {
		return err
	}
	summary, err := f.judge(ctx, s, resolver.Options{Rules: set, Strict: f.strict})
	if err != nil {
		return err
	}
	if summary.Outcome == resolver.OutcomeInterrupted {
		return context.Cause(ctx)
	}
	if f.format == "json" {
		err = printSaved(printer.NewJSON(s.out, printer.Options{}), summary)
	} else {
		_, err = io.WriteString(s.out, explanation(summary))
	}
	if err != nil {
		return fmt.Errorf("cannot write to standard output: %w", withoutPath(err))
	}
	return outcomeError(summary)
}

func (f *explainFlags) judge(ctx context.Context, s streams, options resolver.Options) (*resolver.Summary, error) {
	wait, err := f.savedWait()
	if err != nil {
		return nil, err
	}
	reading := f.input.options(s)
	reading.Goal, reading.Whole = f.goal, true
	if wait == nil {
		input, err := manifest.Read(ctx, reading)
		if err != nil {
			return nil, err
		}
		return saved.Judge(ctx, input, options), nil
	}
	hasGoal := len(f.goal.For)+len(f.goal.FailOn) > 0
	if !hasGoal {
		reading.Goal = target.Goal{For: wait.For, FailOn: wait.FailOn}
	}
	return wait.Judge(ctx, reading, options, hasGoal || len(f.rules) > 0 || !f.catalogue)
}

// savedWait returns the wait that was saved in the input, or nil unless the input is one whole folder from --save.
func (f *explainFlags) savedWait() (*saved.Wait, error) {
	if len(f.input.filenames) != 1 || len(f.input.kustomizations) > 0 || f.input.selector.parsed != nil {
		return nil, nil
	}
	folder := f.input.filenames[0]
	wait, err := saved.ReadWait(folder)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; to judge the objects alone, give -f '%s'",
			folder, err, filepath.Join(folder, "*.yaml"))
	}
	if wait != nil && len(wait.Targets) == 0 {
		return nil, fmt.Errorf("the wait in %s ended with no target to explain; see its report.md", folder)
	}
	return wait, nil
}

// printSaved sends a printer the events that a wait with --timeout=0 would send for these results.
func printSaved(to printer.Printer, summary *resolver.Summary) error {
	total := len(summary.Resources)
	counts := aggregate.Counts{Total: total, Unknown: total}
	send := func(event resolver.Event) error {
		event.Time, event.AggregateStatus, event.Counts = time.Now(), counts.Status(), counts
		return to.Print(event)
	}
	for _, notice := range summary.Notices {
		if err := send(resolver.Event{Type: resolver.NoticeEvent, Notice: notice}); err != nil {
			return err
		}
	}
	for _, result := range summary.Resources {
		counts.Remove(status.Unknown)
		counts.Add(result.Status)
		result.Diagnosis = nil // As in a wait, only the summary has the diagnosis.
		if err := send(resolver.Event{Type: resolver.ResourceEvent, EventResource: &result}); err != nil {
			return err
		}
	}
	return send(resolver.Event{Type: resolver.SummaryEvent, Summary: summary})
}
