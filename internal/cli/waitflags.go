package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

const rulesUsage = "Judge custom kinds by the rules in `FILE`, ahead of the built-in ones (repeatable)"

// waitFlags are the flags of a wait, which kwait rbac takes too.
type waitFlags struct {
	set        *pflag.FlagSet
	input      inputFlags
	output     outputFlags
	connection connectionFlags

	fieldSelector      string
	all, allNamespaces bool
	minCount           int
	skip, releases     []string
	allReleases        bool

	goal target.Goal
	// plan copies checkImages and checkConfig into checks.
	checks                   target.Checks
	checkImages, checkConfig bool
	rules, revisions         []string
	orLater                  bool

	stallTimeout                            time.Duration
	timeout, grace, stableFor, poll         time.Duration
	failFast, drain, ignoreNotFound, strict bool
	children                                bool
	logLines                                int
	minAvailable                            string
	save                                    string
	followLogs                              bool
	local                                   bool
}

func (f *waitFlags) bind(flags *pflag.FlagSet) {
	f.set, f.timeout, f.grace = flags, 5*time.Minute, 30*time.Second
	f.input.bind(flags)
	inGroup(flags, groupTargets, func(flags *pflag.FlagSet) {
		flags.StringArrayVar(&f.releases, "helm", nil,
			"Wait for the Helm release `[NAMESPACE/]NAME[@REVISION]`, with its objects and hooks (repeatable)")
		flags.BoolVar(&f.allReleases, "helm-all", false,
			"Wait for every Helm release that is not uninstalled, as they come and go. It takes -A and -l")
		flags.StringVar(&f.fieldSelector, "field-selector", "",
			"Take the objects of TYPE whose `FIELDS` match, such as spec.nodeName=a")
		flags.BoolVar(&f.all, "all", false, "Take every object of TYPE")
		flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Select in every namespace")
		flags.IntVar(&f.minCount, "min-count", 1, "A selector must match at least `N` objects")
		flags.StringSliceVar(&f.skip, "skip", nil, "Leave out `TYPE[/NAME]` (repeatable)")
	})
	inGroup(flags, groupGoal, func(flags *pflag.FlagSet) {
		flags.StringArrayVar(&f.goal.For, "for", nil,
			"The `GOAL`: ready (the default), create, delete, condition=TYPE[=VALUE], jsonpath={PATH}[=VALUE] or cel=EXPR. "+
				"If repeated, all must hold")
		flags.StringArrayVar(&f.goal.FailOn, "fail-on", nil,
			"Fail when `TEST` holds: condition=, jsonpath= or cel=, as for --for. "+
				"With warning or warning=CODE, a pass that has that warning fails (repeatable)")
		flags.BoolVar(&f.checkImages, "check-images", true, "A live workload must carry its manifest's images")
		flags.BoolVar(&f.checkConfig, "check-config", true, "Also compare env, ConfigMap data and the rest of a manifest")
		flags.StringSliceVar(&f.checks.Match, "match", nil,
			"A live object must carry its manifest's value of the label or annotation `KEY` (repeatable)")
		flags.StringSliceVar(&f.checks.IgnoreFields, "ignore-field", nil,
			"Do not compare the field at `PATH`, as messages print it, or anything beneath it (repeatable)")
		flags.StringArrayVar(&f.revisions, "revision", nil,
			"Wait for `REVISION`: a number or next for Helm, a commit for Flux or Argo CD. "+
				"Of repeated commits any will do, and A,B asks for both")
		flags.BoolVar(&f.orLater, "or-later", false,
			"Also accept a descendant of the --revision commit, as the git clone in the working directory tells")
		flags.Var(&durationValue{duration: &f.stableFor}, "stable-for",
			"Must stay ready, with no restart, for `TIME`. "+
				"By default only containers with no readiness probe must; 0 turns that off")
		flags.StringVar(&f.minAvailable, "min-available", "",
			"A workload is ready once `N|P%` of the pods of its new revision are available")
		flags.BoolVar(&f.drain, "drain", false, "Also wait until the old revision's pods are gone")
		flags.BoolVar(&f.children, "children", true,
			"Look beneath an operator's resource or a release, at the workloads that it stands for")
		flags.BoolVar(&f.ignoreNotFound, "ignore-not-found", false, "Count a missing object as ready")
		flags.BoolVar(&f.strict, "strict", false, "Never pass on an assumption")
		flags.StringArrayVar(&f.rules, "rules", nil, rulesUsage)
	})
	inGroup(flags, groupWaiting, func(flags *pflag.FlagSet) {
		flags.Var(&durationValue{duration: &f.timeout, text: "5m", allowNegative: true}, "timeout",
			"`TIME` for the whole command; 0 checks once, and a negative one has no limit")
		flags.Var(&durationValue{duration: &f.grace, text: "30s"}, "grace",
			"`TIME` that a problem which might heal must last to be a failure")
		flags.Var(&durationValue{duration: &f.stallTimeout}, "stall-timeout",
			"Give up, with exit code 3, when nothing has made progress for `TIME`. Off by default")
		flags.BoolVar(&f.failFast, "fail-fast", true,
			"Stop at the first failure; if false, go on while anything could still succeed")
		flags.Var(&durationValue{duration: &f.poll}, "poll", "Read again every `INTERVAL` instead of watching")
	})
	f.output.bind(flags)
	inGroup(flags, groupOutput, func(flags *pflag.FlagSet) {
		flags.StringVar(&f.save, "save", "",
			"If the wait does not succeed, write its objects, events, logs and reports to `DIR`, for kwait explain")
		flags.IntVar(&f.logLines, "logs", 20, "Show the last `N` log lines of a container that crashed")
		flags.BoolVar(&f.followLogs, "follow-logs", false,
			"Show the output of Jobs, hooks and Pods that run to an end as it comes, and that of containers that crash")
	})
	f.connection.bind(flags)

	inGroup(flags, groupIgnored, func(flags *pflag.FlagSet) {
		for _, name := range []string{
			"cache-dir", "kuberc", "log-flush-frequency", "profile", "profile-output", "request-timeout", "vmodule",
		} {
			flags.String(name, "", "")
		}
		for _, name := range []string{
			"allow-missing-template-keys", "match-server-version", "show-managed-fields", "warnings-as-errors",
		} {
			flags.Bool(name, false, "")
		}
	})
	flags.BoolVar(&f.local, "local", false, "")
	flags.Lookup("local").Hidden = true
}

// plan is what the flags and the arguments ask for, as far as it can be
// checked with no file and no cluster.
type plan struct {
	*waitFlags
	request *argument.Request
	skips   argument.Skips
	wanted  argument.Revisions
	notices []string
	// namedReleases are the values of --helm.
	namedReleases []release
}

func (f *waitFlags) plan(arguments []string) (*plan, error) {
	// In "--fail-fast false", the value would be taken for a name to wait for, and the flag would stay true.
	if slices.Contains(arguments, "false") || slices.Contains(arguments, "true") {
		return nil, errors.New("true and false are joined to their flag with =, as in --fail-fast=false; " +
			"for an object of that name, write TYPE/NAME")
	}
	if _, err := goal.Compile(f.goal); err != nil {
		return nil, err
	}
	if _, err := fields.ParseSelector(f.fieldSelector); err != nil {
		return nil, fmt.Errorf("--field-selector: %w; write it like status.phase=Running,spec.nodeName!=a", err)
	}
	if _, err := marker.ParseMinAvailable(f.minAvailable); err != nil && f.set.Changed("min-available") {
		return nil, fmt.Errorf("--min-available: %w", err)
	}
	options := argument.Options{AllNamespaces: f.allNamespaces}
	if f.all || f.input.selector.text != "" || f.fieldSelector != "" {
		options.Selector = &target.Selector{Labels: f.input.selector.text, Fields: f.fieldSelector, MinCount: f.minCount}
	}
	request, requestError := argument.Parse(arguments, options)
	skips, skipError := argument.ParseSkips(f.skip)
	revisions, revisionError := argument.ParseRevisions(f.revisions)
	if err := cmp.Or(requestError, skipError, revisionError); err != nil {
		return nil, err
	}
	f.checks.IgnoreImages, f.checks.IgnoreConfig = !f.checkImages, !f.checkConfig
	p := &plan{waitFlags: f, request: request, skips: skips, wanted: revisions}
	if f.fieldSelector != "" && !request.Selects() {
		p.notices = append(p.notices, "--field-selector has no effect on manifests")
	}
	if f.all && request.HasNames() && !request.Selects() {
		p.notices = append(p.notices, "--all has no effect on names; join several types with commas, as in deploy,sts --all")
	}
	return p, cmp.Or(p.checkCombination(), p.parseReleases())
}

func (p *plan) checkCombination() error {
	manifests, selects := p.input.hasManifests(), p.request.Selects()
	switch {
	case !manifests && !selects && !p.request.HasNames() && !p.hasReleases():
		return errors.New("nothing to wait for; give -f PATH, -k DIR, --helm NAME, TYPE/NAME, " +
			"or TYPE with -l or --all. See kwait --help")
	case !selects && p.allReleases && p.fieldSelector != "":
		return errors.New("a Helm release has no fields to select by; narrow --helm-all with -l")
	case !manifests && !selects && !p.allReleases && (p.input.selector.text != "" || p.fieldSelector != ""):
		return errors.New("a selector does not go with names; give either TYPE/NAME, or TYPE and the selector")
	case p.minCount < 1:
		return errors.New("--min-count must be at least 1; to wait until nothing matches, use --for=delete")
	case p.set.Changed("min-count") && !selects && !p.allReleases:
		return errors.New("--min-count needs a TYPE with -l, --field-selector or --all, or else --helm-all")
	case len(p.checks.Match) > 0 && !manifests && !p.hasReleases():
		return errors.New("--match compares live objects with their manifests; add -f or -k")
	case p.logLines < 0:
		return errors.New("--logs cannot be negative; 0 shows no log lines")
	case p.followLogs && (p.output.quiet || p.output.format == "none" || p.output.format == "name"):
		return errors.New("--follow-logs shows nothing with -q, -o none or -o name; leave out one of them")
	case p.local:
		return errors.New("--local is not supported; kwait explain -f judges saved objects with no cluster")
	}
	return nil
}

func (f *waitFlags) resolverOptions() resolver.Options {
	options := resolver.Options{
		Once: f.timeout == 0, KeepGoing: !f.failFast, Drain: f.drain, IgnoreNotFound: f.ignoreNotFound, Strict: f.strict,
		Grace: cmp.Or(f.grace, resolver.Off), LogLines: cmp.Or(f.logLines, resolver.Off),
		IgnoreChildren: !f.children, PollInterval: f.poll, MinAvailable: f.minAvailable,
		StallTimeout: f.stallTimeout, NoticeEvents: true,
		FollowLogs: f.followLogs, PhaseEvents: true,
	}
	if f.set.Changed("stable-for") {
		options.StableFor = cmp.Or(f.stableFor, resolver.Off)
	}
	return options
}
