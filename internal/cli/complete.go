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
)

const (
	// completionTimeout is how long a person waits at a prompt.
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
	register("namespace", func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		names := flags.askCluster(command.Context(), "namespaces").names
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	})
	register("helm", func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, flags.releaseNames(command.Context())), cobra.ShellCompDirectiveNoFileComp
	})
	register("revision", completeWords(target.NextRevision))
	for _, name := range []string{"context", "cluster", "user"} {
		register(name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return startingWith(typed, flags.connection.kubeconfigNames(name)), cobra.ShellCompDirectiveNoFileComp
		})
	}
	register("for", completeWords("ready", "create", "delete", "condition=", "jsonpath=", "cel="))
	register("fail-on", completeWords("condition=", "jsonpath=", "cel="))
	for _, name := range []string{
		"selector", "field-selector", "min-count", "match", "stable-for", "timeout", "grace", "poll", "logs",
	} {
		register(name, cobra.NoFileCompletions)
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if value, ok := flag.Value.(choiceValue); ok {
			register(flag.Name, cobra.FixedCompletions(value.choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

func completeWords(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		found := startingWith(typed, words)
		if len(found) == 1 && strings.HasSuffix(found[0], "=") {
			return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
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
	var words []string
	word, _, hasSlash := strings.Cut(typed, "/")
	switch {
	case hasSlash:
		for _, name := range f.askCluster(command.Context(), word).names {
			words = append(words, word+"/"+name)
		}
	case len(arguments) > 0 && !strings.Contains(arguments[0], "/"):
		words, arguments = f.askCluster(command.Context(), arguments[0]).names, arguments[1:]
	default:
		earlier, suffix := typed[:strings.LastIndex(typed, ",")+1], ""
		if len(arguments) > 0 {
			suffix, directive = "/", directive|cobra.ShellCompDirectiveNoSpace
		}
		for _, kind := range f.askCluster(command.Context(), "").catalog.Kinds() {
			words = append(words, earlier+argument.FullName(kind)+suffix)
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(arguments, word) })
	return startingWith(typed, words), directive
}

// completions are what a cluster has to offer.
type completions struct {
	catalog argument.Catalog
	names   []string
}

// askCluster lists the names of a type, if one is given. With no cluster it
// still has the built-in types.
func (f *waitFlags) askCluster(ctx context.Context, word string) completions {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	found := completions{catalog: argument.BuiltIn()}
	cluster, err := f.connection.load()
	if err != nil {
		return found
	}
	connection := f.connection.connect(ctx, cluster, streams{err: io.Discard}, true)
	defer connection.close()
	catalog, err := connection.catalog(ctx)
	if err != nil {
		return found
	}
	catalog.Discover(ctx, catalog.Groups()...)
	found.catalog = catalog
	kind, known := argument.Find(catalog, word)
	if !known {
		return found
	}
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GVK.GroupVersion().WithKind(kind.GVK.Kind + "List"))
	if connection.client.List(ctx, &list, client.InNamespace(cluster.namespace), client.Limit(maxCompletions)) == nil {
		for _, item := range list.Items {
			found.names = append(found.names, item.Name)
		}
	}
	return found
}

func (f *waitFlags) releaseNames(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	cluster, err := f.connection.load()
	if err != nil {
		return nil
	}
	connection := f.connection.connect(ctx, cluster, streams{err: io.Discard}, true)
	defer connection.close()
	if _, err := connection.catalog(ctx); err != nil {
		return nil
	}
	return reading.ReleaseNames(ctx, connection.client, cluster.namespace)
}

func startingWith(typed string, words []string) []string {
	var found []string
	for _, word := range words {
		if strings.HasPrefix(word, typed) {
			found = append(found, safetext.Line(word))
		}
	}
	return found
}
