package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/safetext"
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
			"It exits as a wait with --timeout=0 would, but sees no pods and never assumes.",
		Example: `  kubectl get certificate web -o yaml | kwait explain -f -
  kwait explain -f saved.yaml --rules rules.yaml  # try a rule of your own`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, arguments []string) error {
			if len(arguments) > 0 || !f.input.hasManifests() {
				return errors.New("explain judges saved objects; give -f FILE, or pipe kubectl get TYPE NAME -o yaml to -f -")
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
	summary := judgeSaved(input, status.Options{Rules: set, Strict: f.strict})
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

func judgeSaved(input *manifest.Input, options status.Options) *resolver.Summary {
	summary := &resolver.Summary{Outcome: resolver.OutcomeMet, Notices: input.Notices}
	plain := kindsWithoutStatus(input)
	for _, object := range input.Objects {
		if object.Skip != "" {
			summary.Skipped = append(summary.Skipped, resolver.Skipped{ResourceIdentifier: object.ID, Source: object.Source, Reason: object.Skip})
			continue
		}
		options.Manifest, options.NoStatusSubresource = object.Manifest, plain[object.Content.GroupVersionKind()]
		result := resolver.ResourceResult{ResourceIdentifier: object.ID, Source: object.Source}
		if result.Verdict, result.Error = judgeOne(object, options); result.Error != nil {
			result.Verdict = status.Verdict{Status: status.Unknown, Message: result.Error.Error()}
		}
		if result.Status == status.Failed {
			summary.Outcome = resolver.OutcomeFailed
		} else if result.Status != status.Current && summary.Outcome == resolver.OutcomeMet {
			summary.Outcome = resolver.OutcomeTimeout
		}
		summary.Resources = append(summary.Resources, result)
	}
	return summary
}

func judgeOne(object manifest.Object, options status.Options) (status.Verdict, error) {
	wanted, err := goal.Compile(object.Goal)
	if err != nil {
		return status.Verdict{}, err
	}
	ready, err := status.Compute(object.Content, options)
	if err != nil {
		return status.Verdict{}, err
	}
	return wanted.Judge(object.Content, ready), nil
}

// kindsWithoutStatus learns from the CRDs in the input what a wait learns from discovery.
func kindsWithoutStatus(input *manifest.Input) map[schema.GroupVersionKind]bool {
	plain := map[schema.GroupVersionKind]bool{}
	for _, object := range input.Objects {
		for _, kind := range argument.Defined(object.Content) {
			plain[kind.GVK] = !kind.HasStatus
		}
	}
	return plain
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
		if err := send(resolver.Event{Type: resolver.ResourceEvent, EventResource: &result}); err != nil {
			return err
		}
	}
	return send(resolver.Event{Type: resolver.SummaryEvent, Summary: summary})
}

func explanation(summary *resolver.Summary) string {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n") }
	for _, notice := range summary.Notices {
		line("notice: %s", notice)
	}
	for _, result := range summary.Resources {
		line("%s is %s (%s)", result.ResourceIdentifier, result.Status, result.Source)
		for _, detail := range [][2]string{{"message", result.Message}, {"basis", basisOf(result.Verdict)}, {"warning", result.Warning}} {
			if detail[1] != "" {
				line("  %-8s %s", detail[0]+":", detail[1])
			}
		}
	}
	for _, skipped := range summary.Skipped {
		line("%s is skipped (%s): %s", skipped.ResourceIdentifier, skipped.Source, skipped.Reason)
	}
	if slices.ContainsFunc(summary.Resources, func(r resolver.ResourceResult) bool { return r.Reason == reason.NoStatus }) {
		line("")
		line("A wait passes an object with no status at once if its CRD has no status subresource, and else")
		line(`assumes it ready after the grace. To settle it, give --rules a rule with "current" or "noStatus".`)
	}
	return text.String()
}

func basisOf(verdict status.Verdict) string {
	if verdict.Rule == "" {
		return string(verdict.Basis)
	}
	return fmt.Sprintf("%s (%s)", verdict.Basis, verdict.Rule)
}
