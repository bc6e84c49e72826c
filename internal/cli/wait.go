package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// minSetupTime is the least time allowed for input and discovery, so that even --timeout=1ms reads the cluster once.
const minSetupTime = 2 * time.Second

// A large wait collects garbage more often. Nearly all its memory is in use until the end, and by default Go would let
// the heap grow to twice that.
const (
	manyTargets  = 2000
	lowGCPercent = 30
)

func newWaitCommand(s streams) *cobra.Command {
	var flags waitFlags
	command := &cobra.Command{
		Use:   "kwait [-f PATH | -k DIR | TYPE/NAME... | TYPE NAME... | TYPE -l LABELS | TYPE --all]",
		Short: "Wait until what you deployed is ready, and say why when it is not",
		Long: "Wait until what you deployed is ready, and say why when it is not.\n" +
			"kwait only reads: it never applies, scales, deletes or rolls back.",
		Example: `  kwait -f manifests/                         # everything in these manifests
  kwait --helm shop -n shop                   # a Helm release, with its objects
  kwait deploy/web job/migrate --timeout 10m  # objects by name
  kwait pods -l app=web --min-count 3         # a selector, which stays live
  kwait -f manifests/ --contexts 'prod-*'     # the same in each of these clusters
  kwait svc/web --for=jsonpath={.spec.clusterIP}
  kwait -f manifests/ --for=delete            # until gone, with their pods`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, arguments []string) error {
			if err := checkMisspeltCommand(command, arguments); err != nil {
				return err
			}
			p, err := flags.plan(arguments)
			if err != nil {
				return err
			}
			return (&wait{plan: p, streams: s, start: time.Now()}).run(command.Context())
		},
	}
	flags.bind(command.Flags())
	addCompletions(command, &flags)
	return command
}

// checkMisspeltCommand suggests the subcommand that was meant. Cobra cannot, since any argument may be a type.
func checkMisspeltCommand(root *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return nil
	}
	if arguments[0] == "wait" {
		return errors.New(`kwait has no command "wait"; give it the arguments of kubectl wait directly`)
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	_, isType := argument.Find(argument.BuiltIn(), arguments[0])
	selects := slices.ContainsFunc([]string{"selector", "field-selector", "all"}, root.Flags().Changed)
	if closest := text.Closest(names, arguments[0]); closest != "" && len(arguments) == 1 && !isType && !selects {
		return fmt.Errorf("unknown command %q; did you mean %q?", arguments[0], closest)
	}
	return nil
}

// wait is one run of the main command.
type wait struct {
	*plan
	streams streams
	start   time.Time

	options     resolver.Options
	clusters    *clusters
	connections *connections
	out         *output
	saver       saver
}

// run does the whole wait. Its context ends only on a signal, and not at the timeout.
func (w *wait) run(signals context.Context) error {
	waiting, setup := signals, signals
	if w.timeout > 0 {
		var cancelWaiting, cancelSetup context.CancelFunc
		waiting, cancelWaiting = context.WithDeadline(signals, w.start.Add(w.timeout))
		defer cancelWaiting()
		setup, cancelSetup = context.WithDeadlineCause(signals, w.start.Add(max(w.timeout, minSetupTime)), errInputLate)
		defer cancelSetup()
	}
	deadline, _ := waiting.Deadline()
	if err := await(setup, func() error { return w.openFiles(deadline) }); err != nil {
		return err
	}
	if w.orLater {
		clone, err := openClone(signals, w.wanted.Commits())
		if err != nil {
			w.out.discard()
			return err
		}
		defer clone.Close()
		w.options.IsAncestor = clone.IsAncestor
	}
	w.recordEvents()
	w.connections = w.connection.connect(w.clusters.all(), w.streams, w.input.readsStdin())
	defer w.connections.close()
	withTargets, unusable := w.connections.all[:len(w.clusters.withTargets)], w.connections.unusable()
	for _, next := range withTargets {
		next.discover(setup)
	}

	input, err := w.readManifests(setup, w.streams, w.clusters.sharedNamespace(), false)
	if err != nil && setup.Err() != nil {
		return w.endEarly(signals, &manifest.Input{}, context.Cause(setup))
	}
	if err != nil {
		w.out.discard()
		return err
	}
	if unusable != nil {
		return w.endEarly(signals, input, unusable)
	}
	if len(input.Objects)*len(withTargets) > manyTargets && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(lowGCPercent)
	}
	start := func(targets []target.Target) *attempt {
		options := w.options
		options.SkipChild = skipChild(w.skips, w.connections)
		return startAttempt(waiting, w.connections.newResolver(options), targets, w.out.showsProgress())
	}
	if !w.clusters.isFleet() {
		return w.runInOne(signals, setup, input, start)
	}
	fleet := newFleet(setup, w.plan, input, withTargets)
	switch unreachable, refusal := fleet.prepare(); {
	case refusal != nil:
		return w.refuse(signals, input, refusal)
	case unreachable != nil:
		return w.endEarly(signals, input, unreachable)
	}
	total, notices := len(fleet.targets()), fleet.notices()
	return w.print(signals, fleet.start(setup, start), total, notices)
}

func (w *wait) runInOne(
	signals, setup context.Context, input *manifest.Input, start func([]target.Target) *attempt,
) error {
	// A wait that starts on guessed targets prints nothing until discovery has confirmed the guess.
	var early *attempt
	own := w.connections.all[0]
	guessed := w.guessTargets(input, own.cluster)
	if assumeServed(setup, own.client.Catalog, guessed) {
		early = start(guessed)
	}
	catalog, err := own.catalog(setup)
	if err != nil {
		early.discard()
		return w.endEarly(signals, input, err)
	}
	targets, notices, err := w.discoverTargets(setup, input, catalog, own.cluster, guessed)
	if err != nil {
		early.discard()
		return w.refuse(signals, input, err)
	}
	if early != nil && guessedRight(catalog, guessed, targets) {
		return w.print(signals, early, len(targets), notices)
	}
	early.discard()
	return w.print(signals, start(targets), len(targets), notices)
}

// refuse ends a command whose targets discovery has shown to be wrong. After a signal the command ends as interrupted
// instead, since the error may come from a discovery that was cut short.
func (w *wait) refuse(signals context.Context, input *manifest.Input, err error) error {
	if signals.Err() != nil {
		return w.endEarly(signals, input, err)
	}
	w.out.discard()
	return err
}

func (w *wait) openFiles(deadline time.Time) (err error) {
	w.options = w.resolverOptions()
	if w.options.Rules, err = loadRules(w.rules); err != nil {
		return err
	}
	if w.clusters, err = w.connection.loadAll(); err != nil {
		return err
	}
	own := w.clusters.withTargets[0]
	w.options.ContextName, w.options.Destinations = own.contextName, w.clusters.destinations
	w.output.sharedTerminal = w.connection.verbosity > 0
	options := printer.Options{
		Deadline: deadline, Once: w.options.Once, Goal: w.goal, ContextName: own.contextName,
	}
	if own.config != nil && !w.clusters.isFleet() {
		options.Server = own.config.Host
	}
	if err := w.openSave(); err != nil {
		return err
	}
	w.out, err = w.output.open(w.streams, options)
	return err
}

// print writes the notices about the input, and then the events of the wait.
func (w *wait) print(signals context.Context, running *attempt, total int, notices []string) error {
	w.saver.clients = w.connections.clients()
	var first []resolver.Event
	for _, notice := range notices {
		first = append(first, resolver.Event{
			Type: resolver.NoticeEvent, Time: time.Now(), Notice: notice,
			AggregateStatus: status.Unknown, Counts: aggregate.Counts{Total: total, Unknown: total},
		})
	}
	w.out.follow(slices.Values(first))
	w.out.follow(running.progress())

	summary := *<-running.summary
	summary.Notices = slices.Concat(notices, summary.Notices)
	if summary.Outcome == resolver.OutcomeInterrupted {
		summary.Error = context.Cause(signals)
	}
	return w.finish(signals, &summary)
}

// endEarly writes the summary of a wait that never got to read its targets.
func (w *wait) endEarly(signals context.Context, input *manifest.Input, cause error) error {
	summary := &resolver.Summary{Outcome: resolver.OutcomeError, Error: cause, Elapsed: time.Since(w.start)}
	if signals.Err() != nil {
		summary.Outcome, summary.Error = resolver.OutcomeInterrupted, context.Cause(signals)
	} else if cause == errInputLate { //nolint:errorlint // An unreachable cluster may wrap it, and that is no timeout.
		summary.Outcome = resolver.OutcomeTimeout
	}
	builtIn := argument.BuiltIn()
	var targets []target.Target
	for _, in := range w.clusters.withTargets {
		more, notices, err := w.targets(input, builtIn, in)
		if err != nil {
			// The error may be about a type that only the cluster knows, so the manifests alone are listed.
			more, notices = manifestTargets(input, in), input.Notices
		}
		targets, summary.Notices = append(targets, more...), notices
	}

	for _, next := range targets {
		if kind, err := builtIn.Lookup(next.ID.GroupKind, ""); err == nil && !kind.Namespaced {
			next.ID.Namespace = ""
		}
		if next.Skip != "" {
			skipped := resolver.Skipped{ResourceIdentifier: next.ID, Source: next.Source, Reason: next.Skip}
			summary.Skipped = append(summary.Skipped, skipped)
			continue
		}
		summary.Resources = append(summary.Resources, unread(next, summary.Elapsed))
	}
	return w.finish(signals, summary)
}

func unread(wanted target.Target, elapsed time.Duration) resolver.ResourceResult {
	result := resolver.ResourceResult{
		ResourceIdentifier: wanted.ID, Source: wanted.Source, Elapsed: elapsed,
		Verdict: status.Verdict{Status: status.Unknown, Reason: reason.NotRead, Message: "not read"},
	}
	if wanted.Selector != nil {
		result.Selector = wanted.Selector.String()
	}
	return result
}
