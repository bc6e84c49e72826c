package cli

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kwait/kwait/internal/argument"
	reading "github.com/kwait/kwait/internal/cluster"
	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

const (
	// completionTimeout is short, since a person is waiting at a prompt.
	completionTimeout = 2 * time.Second
	maxCompletions    = 2000
)

func addCompletions(command *cobra.Command, flags *waitFlags) {
	command.ValidArgsFunction = flags.completeTarget
	register := func(name string, complete cobra.CompletionFunc) {
		_ = command.RegisterFlagCompletionFunc(name, complete) // Fails only for a flag that is not there.
	}
	register("skip", func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return flags.completeTarget(command, nil, typed)
	})
	register("namespace", completeFrom(func(ctx context.Context, _ string) []string {
		return flags.askCluster(ctx, "namespaces").names
	}))
	register("helm", completeFrom(flags.releaseNames))
	register("revision", completeFixed(target.NextRevision))
	for _, name := range []string{"context", "cluster", "user"} {
		register(name, completeFrom(func(context.Context, string) []string {
			return flags.connection.kubeconfigNames(name)
		}))
	}
	register("for", completeFixed("ready", "create", "delete", "condition=", "jsonpath=", "cel="))
	register("contexts", completeFrom(flags.connection.contextChoices))
	register("destination-context", completeFrom(flags.connection.contextChoices))
	register("fail-on", completeFrom(failOnChoices))
	for _, name := range []string{
		"selector", "field-selector", "min-count", "match", "stable-for", "timeout", "grace", "poll", "logs",
		"min-available",
	} {
		register(name, cobra.NoFileCompletions)
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if value, ok := flag.Value.(choiceValue); ok {
			register(flag.Name, cobra.FixedCompletions(value.choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// completeFrom offers the choices that begin with what was typed. The shell adds no space after one that needs a value.
func completeFrom(choices func(ctx context.Context, typed string) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		found := startingWith(typed, choices(command.Context(), typed))
		if len(found) == 1 && strings.HasSuffix(found[0], "=") {
			return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFixed(choices ...string) cobra.CompletionFunc {
	return completeFrom(func(context.Context, string) []string { return choices })
}

func failOnChoices(_ context.Context, typed string) (choices []string) {
	if !strings.HasPrefix(typed, "warning=") {
		return []string{"condition=", "jsonpath=", "cel=", "warning"}
	}
	for _, code := range warning.Codes() {
		choices = append(choices, "warning="+string(code))
	}
	return choices
}

func (f *connectionFlags) kubeconfigNames(flag string) []string {
	raw, _ := f.loader().RawConfig() // With no kubeconfig there is nothing to offer.
	switch flag {
	case "cluster":
		return slices.Sorted(maps.Keys(raw.Clusters))
	case "user":
		return slices.Sorted(maps.Keys(raw.AuthInfos))
	default:
		return slices.Sorted(maps.Keys(raw.Contexts))
	}
}

func (f *waitFlags) completeTarget(
	command *cobra.Command, arguments []string, typed string,
) ([]string, cobra.ShellCompDirective) {
	directive := cobra.ShellCompDirectiveNoFileComp
	var choices []string
	typeName, _, hasSlash := strings.Cut(typed, "/")
	switch {
	case hasSlash:
		for _, name := range f.askCluster(command.Context(), typeName).names {
			choices = append(choices, typeName+"/"+name)
		}
	case len(arguments) > 0 && !strings.Contains(arguments[0], "/"):
		choices, arguments = f.askCluster(command.Context(), arguments[0]).names, arguments[1:]
	default:
		earlier, suffix := typed[:strings.LastIndex(typed, ",")+1], ""
		if len(arguments) > 0 {
			suffix, directive = "/", directive|cobra.ShellCompDirectiveNoSpace
		}
		for _, kind := range f.askCluster(command.Context(), "").catalog.Kinds() {
			choices = append(choices, earlier+argument.FullName(kind)+suffix)
		}
	}
	choices = slices.DeleteFunc(choices, func(choice string) bool { return slices.Contains(arguments, choice) })
	return startingWith(typed, choices), directive
}

// completions are the types and the object names that a cluster offers for completion.
type completions struct {
	catalog argument.Catalog
	names   []string
}

// askCluster returns the cluster's types, and the names of the objects of one type if that is given. If no cluster
// answers, it returns the built-in types.
func (f *waitFlags) askCluster(ctx context.Context, typeName string) completions {
	found := completions{catalog: argument.BuiltIn()}
	f.withCluster(ctx, func(ctx context.Context, c *connection) {
		catalog := c.client.Catalog
		catalog.Discover(ctx, catalog.Groups()...)
		found.catalog = catalog
		kind, known := argument.Find(catalog, typeName)
		if !known {
			return
		}
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind.GVK.GroupVersion().WithKind(kind.GVK.Kind + "List"))
		if c.client.List(ctx, &list, client.InNamespace(c.namespace), client.Limit(maxCompletions)) == nil {
			for _, item := range list.Items {
				found.names = append(found.names, item.Name)
			}
		}
	})
	return found
}

// releaseNames returns the Helm releases in the default namespace, or in NAMESPACE if typed begins with "NAMESPACE/".
func (f *waitFlags) releaseNames(ctx context.Context, typed string) (names []string) {
	f.withCluster(ctx, func(ctx context.Context, c *connection) {
		namespace, _, hasNamespace := strings.Cut(typed, "/")
		if !hasNamespace {
			names = reading.ReleaseNames(ctx, c.client, c.namespace)
			return
		}
		for _, name := range reading.ReleaseNames(ctx, c.client, namespace) {
			names = append(names, namespace+"/"+name)
		}
	})
	return names
}

// withCluster calls ask if the command's cluster, or the first of --contexts, answers in time.
func (f *waitFlags) withCluster(ctx context.Context, ask func(context.Context, *connection)) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	clusters, err := f.connection.loadAll()
	if err != nil {
		return
	}
	connections := f.connection.connect(clusters.withTargets[:1], streams{err: io.Discard}, true)
	defer connections.close()
	if _, err := connections.all[0].catalog(ctx); err == nil {
		ask(ctx, connections.all[0])
	}
}

// contextChoices completes the last name of a list, or the one after DESTINATION=.
func (f *connectionFlags) contextChoices(_ context.Context, typed string) (choices []string) {
	earlier := typed[:strings.LastIndexAny(typed, ",=")+1]
	for _, name := range f.kubeconfigNames("context") {
		if !slices.Contains(strings.Split(earlier, ","), name) {
			choices = append(choices, earlier+name)
		}
	}
	return choices
}

func startingWith(typed string, choices []string) (found []string) {
	for _, choice := range choices {
		if strings.HasPrefix(choice, typed) {
			found = append(found, safetext.Line(choice))
		}
	}
	return found
}
