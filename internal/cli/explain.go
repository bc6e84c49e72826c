package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	options := f.input.options(s)
	options.Goal, options.Whole = f.goal, true
	input, err := manifest.Read(ctx, options)
	if err != nil {
		return err
	}
	summary := saved.Judge(ctx, input, resolver.Options{Rules: set, Strict: f.strict})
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

// printSaved sends the events that a single look at a cluster would.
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
		result.Diagnosis = nil // As in a wait, only the summary has it.
		if err := send(resolver.Event{Type: resolver.ResourceEvent, EventResource: &result}); err != nil {
			return err
		}
	}
	return send(resolver.Event{Type: resolver.SummaryEvent, Summary: summary})
}
