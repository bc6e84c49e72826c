package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/pkg/target"
)

type rbacFlags struct {
	wait        waitFlags
	name        string
	account     rbac.Account
	onlyContext string
}

func newRBACCommand(s streams) *cobra.Command {
	var f rbacFlags
	command := &cobra.Command{
		Use:   "rbac [the arguments of a wait]",
		Short: "Print the least Role that a wait with the same arguments needs",
		Long: "Print the least Role that a wait with the same arguments needs, and a ClusterRole if it needs one.\n" +
			"It asks the cluster only what Helm, Flux or Argo CD has applied,\n" +
			"and about custom kinds whose CRDs are not in the input.",
		Example: `  kwait rbac -f manifests/ -n shop
  kwait rbac deploy/web --for=delete
  kwait rbac -f manifests/ --serviceaccount ci:deployer | kubectl apply -f -`,
		RunE: func(command *cobra.Command, arguments []string) error {
			return f.run(command.Context(), s, arguments)
		},
	}
	flags := command.Flags()
	f.wait.bind(flags)
	flags.StringVar(&f.name, "name", "kwait", "The `NAME` of the roles and their bindings")
	flags.Func("serviceaccount", "Also print bindings for the service account `NAMESPACE:NAME`", f.setAccount)
	flags.StringVar(&f.onlyContext, "only-context", "",
		"Of a wait on several clusters, print the roles for the context `NAME`")
	addCompletions(command, &f.wait)
	// This fails only for a flag that is not there.
	_ = command.RegisterFlagCompletionFunc("only-context", completeFrom(f.wait.connection.contextChoices))
	return command
}

func (f *rbacFlags) setAccount(text string) error {
	parts := strings.Split(strings.TrimPrefix(text, "system:serviceaccount:"), ":")
	if len(parts) != 2 || slices.Contains(parts, "") {
		return errors.New("write NAMESPACE:NAME, such as ci:deployer")
	}
	f.account = rbac.Account{Namespace: parts[0], Name: parts[1]}
	return nil
}

func (f *rbacFlags) run(ctx context.Context, s streams, arguments []string) error {
	if f.name == "" {
		return errors.New("--name is empty; check the variable that should hold it")
	}
	p, err := f.wait.plan(arguments)
	if err != nil {
		return err
	}
	options := p.resolverOptions()
	if options.Rules, err = loadRules(p.rules); err != nil {
		return err
	}
	all, err := p.connection.loadAll()
	if err != nil {
		return err
	}
	targets, notices, err := p.targetsWithKinds(ctx, s, all)
	var sets []roleSet
	if err == nil {
		sets, err = f.roleSets(all, targets, options)
	}
	if len(sets) > 1 {
		notices = append(notices, "the clusters need different roles; to apply those of one, add --only-context NAME")
	}
	for i, notice := range notices {
		if slices.Index(notices, notice) == i {
			s.tell(ctx, notice)
		}
	}
	if err != nil {
		return err
	}
	text := joinRoleSets(sets)
	switch {
	case len(sets) == 0 && f.onlyContext != "":
		text = "# The wait reads nothing in that context, so it needs no rights there.\n"
	case len(sets) == 0:
		text = "# Every target is skipped, so the wait needs no rights.\n"
	case len(all.all()) == 1:
		text = sets[0].yaml
	}
	if _, err := io.WriteString(s.out, text); err != nil {
		return fmt.Errorf("cannot write to standard output: %w", withoutPath(err))
	}
	return nil
}

// targetsWithKinds returns all that the wait reads, each with its kind. It works with no cluster too, since roles are
// often written before there is access to one.
func (p *plan) targetsWithKinds(
	ctx context.Context, s streams, all *clusters,
) (found []rbac.Target, notices []string, err error) {
	input, err := p.readManifests(ctx, s, all.sharedNamespace(), true)
	if err != nil {
		return nil, nil, err
	}
	var defined []kube.Kind
	for _, object := range input.Objects {
		defined = append(defined, argument.Defined(object.Content)...)
	}
	offline := argument.BuiltIn().With(defined)
	targets, _, err := p.targets(input, offline, all.withTargets[0])
	asks := err != nil || slices.ContainsFunc(targets, func(next target.Target) bool {
		// Only the cluster knows what a deployer has applied, even if the deployer's CRD is in the input.
		return isUnknown(offline, next) || p.children && next.Skip == "" && parent.ListsChildren(next.ID.GroupKind)
	})

	connections := p.connection.connect(all.all(), s, p.input.readsStdin())
	defer connections.close()
	for _, next := range connections.all[:len(all.withTargets)] {
		if asks {
			next.discover(ctx)
		}
	}
	finder := &rbac.Finder{Children: p.children, Destination: all.contextOf}
	finder.Open = func(context string) rbac.Cluster {
		opened, known := rbac.Cluster{}, offline
		if c := connections.all[slices.Index(all.all(), all.find(context))]; asks {
			if catalog, err := c.catalog(ctx); err != nil {
				notices = append(notices, "cannot look up custom kinds: "+c.about(err).Error())
			} else {
				catalog.Discover(ctx, catalog.Groups()...)
				known, opened.Reader = known.With(catalog.Kinds()), c.client
			}
		}
		opened.Kinds, opened.IsSkipped = known, p.skips.ForChildren(known)
		return opened
	}
	for _, in := range all.withTargets {
		known := finder.In(in.context).Kinds
		targets, more, err := p.targets(input, known, in)
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, notices, in.about(err)
		}
		own, guesses := withKinds(targets, input, known)
		found, notices = append(found, own...), slices.Concat(notices, more, guesses)
		for _, next := range targets {
			finder.Add(ctx, next)
		}
	}
	return append(found, finder.Found...), append(notices, finder.Notices...), nil
}

// contextOf returns the context that a wait follows a deployer into.
func (c *clusters) contextOf(to parent.Destination) (string, bool) {
	return c.destinations.ContextOf(to.Name, to.Server, func(name string) bool { return c.find(name) != nil })
}

func isUnknown(known argument.Catalog, wanted target.Target) bool {
	_, err := known.Lookup(wanted.ID.GroupKind, "")
	return err != nil && wanted.Skip == ""
}

func withKinds(
	targets []target.Target, input *manifest.Input, known argument.Catalog,
) (found []rbac.Target, notices []string) {
	for i, next := range targets {
		if next.ID.IsHelmRelease() {
			continue
		}
		wanted := rbac.Target{Target: next}
		if i < len(input.Objects) {
			wanted.Content = input.Objects[i].Content
		}
		wanted.Kind, _ = known.Lookup(next.ID.GroupKind, "")
		if isUnknown(known, next) {
			wanted.Kind = guessKind(wanted)
			notices = append(notices, fmt.Sprintf(
				"guessed that %s is the namespaced resource %s, with no /scale; to be sure, add its CRD with -f",
				next.ID.GroupKind, wanted.Kind.Plural))
		}
		found = append(found, wanted)
	}
	return found, notices
}

// guessKind guesses the names of an unknown kind. A type from an argument that ends in a single "s" is taken to be the
// plural already.
func guessKind(wanted rbac.Target) kube.Kind {
	kind := argument.Guess(wanted.ID.GroupKind)
	if wanted.Content == nil && strings.HasSuffix(kind.Singular, "s") && !strings.HasSuffix(kind.Singular, "ss") {
		kind.Plural = kind.Singular
	}
	return kind
}
