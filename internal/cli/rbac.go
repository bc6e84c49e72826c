package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/manifest"
	"github.com/kwait/kwait/internal/rbac"
	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/pkg/target"
)

type rbacFlags struct {
	wait    waitFlags
	name    string
	account rbac.Account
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
	addCompletions(command, &f.wait)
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
	targets, notices, err := p.targetsWithKinds(ctx, s)
	for _, notice := range notices {
		writeOrGiveUp(ctx, s.err, safetext.Line("kwait: "+notice)+"\n")
	}
	if err != nil {
		return err
	}
	roles, err := rbac.Roles(targets, options)
	if err != nil {
		return err
	}
	text, err := rbac.YAML(roles, f.name, f.account)
	if err != nil {
		return err
	}
	if len(roles) == 0 {
		text = "# Every target is skipped, so the wait needs no rights.\n"
	}
	if _, err := io.WriteString(s.out, text); err != nil {
		return fmt.Errorf("cannot write to standard output: %w", withoutPath(err))
	}
	return nil
}

// targetsWithKinds works with no cluster, since roles are often written before there is access to one.
func (p *plan) targetsWithKinds(ctx context.Context, s streams) (found []rbac.Target, notices []string, err error) {
	clusters, err := p.connection.loadAll()
	if err != nil {
		return nil, nil, err
	}
	cluster := clusters.withTargets[0]
	input, err := p.readManifests(ctx, s, cluster.namespace, true)
	if err != nil {
		return nil, nil, err
	}
	var defined []kube.Kind
	for _, object := range input.Objects {
		defined = append(defined, argument.Defined(object.Content)...)
	}
	known := argument.BuiltIn().With(defined)
	targets, notices, err := p.targets(input, known, cluster)
	var reader client.Reader
	if err != nil || slices.ContainsFunc(targets, func(next target.Target) bool { return isUnknown(known, next) }) {
		connections := p.connection.connect(clusters.withTargets[:1], s, p.input.readsStdin())
		defer connections.close()
		connection := connections.all[0]
		catalog, trouble := connection.catalog(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, nil, context.Cause(ctx)
		case trouble != nil:
			notices = append(notices, "cannot look up custom kinds: "+trouble.Error())
		default:
			catalog.Discover(ctx, catalog.Groups()...)
			known, reader = known.With(catalog.Kinds()), connection.client
			targets, notices, err = p.targets(input, known, cluster)
		}
	}
	if err != nil {
		return nil, notices, err
	}
	found, guesses := withKinds(targets, input, known)
	finder := rbac.Finder{Reader: reader, Kinds: known, Children: p.children, IsSkipped: p.skips.ForChildren(known)}
	for _, next := range targets {
		finder.Add(ctx, next)
	}
	return append(found, finder.Found...), slices.Concat(notices, guesses, finder.Notices), nil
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
			notice := fmt.Sprintf(
				"guessed that %s is the namespaced resource %s, with no /scale; to be sure, add its CRD with -f",
				next.ID.GroupKind, wanted.Kind.Plural)
			if !slices.Contains(notices, notice) {
				notices = append(notices, notice)
			}
		}
		found = append(found, wanted)
	}
	return found, notices
}

// guessKind takes an argument's word for a plural if it looks like one.
func guessKind(wanted rbac.Target) kube.Kind {
	kind := argument.Guess(wanted.ID.GroupKind)
	if wanted.Content == nil && strings.HasSuffix(kind.Singular, "s") && !strings.HasSuffix(kind.Singular, "ss") {
		kind.Plural = kind.Singular
	}
	return kind
}
