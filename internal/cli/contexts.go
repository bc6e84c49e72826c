package cli

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
)

// clusters are all that a command may connect to.
type clusters struct {
	// withTargets are the clusters of --contexts, or else the command's one cluster.
	withTargets []*cluster
	// others are the further clusters of --destination-context. One is read only if a deployer's children are in it.
	others       []*cluster
	destinations kube.Destinations
}

func (c *clusters) all() []*cluster { return slices.Concat(c.withTargets, c.others) }

// isFleet reports whether --contexts was given, even if it matched only one cluster.
func (c *clusters) isFleet() bool { return c.withTargets[0].context != "" }

// sharedNamespace returns the default namespace, or "" if the contexts differ in it.
func (c *clusters) sharedNamespace() string {
	first := c.withTargets[0].namespace
	if slices.ContainsFunc(c.withTargets, func(next *cluster) bool { return next.namespace != first }) {
		return ""
	}
	return first
}

// about puts the name of a context in front of its error.
func (c *cluster) about(err error) error {
	if err == nil || c.context == "" {
		return err
	}
	return fmt.Errorf("context %q: %w", c.context, err)
}

// loadAll returns all the command's clusters. It fails only for a flag that is wrong, and records a fault in the
// kubeconfig as the cluster's unusable error.
func (f *connectionFlags) loadAll() (*clusters, error) {
	if err := f.checkContexts(); err != nil {
		return nil, err
	}
	own, err := f.load()
	if err != nil {
		return nil, err
	}
	loaded := &clusters{withTargets: []*cluster{own}}
	if len(f.contexts)+len(f.destinations) == 0 || own.kubeconfig == nil {
		return loaded, nil
	}

	if len(f.contexts) > 0 {
		loaded.withTargets = nil
	}
	for _, pattern := range f.contexts {
		names, err := matchContexts(own.kubeconfig, pattern)
		if err != nil {
			return nil, fmt.Errorf("--contexts: %w", err)
		}
		for _, name := range names {
			if loaded.find(name) == nil {
				loaded.withTargets = append(loaded.withTargets, f.loadContext(own.kubeconfig, name, &f.overrides))
			}
		}
	}
	return loaded, f.addDestinations(loaded, own.kubeconfig)
}

func (f *connectionFlags) checkContexts() error {
	switch {
	case len(f.contexts) == 0:
		return nil
	case f.overrides.CurrentContext != "":
		return errors.New("--context does not go with --contexts; give all the names to --contexts")
	case f.overrides.ClusterInfo.Server != "" || f.overrides.Context.Cluster != "":
		return errors.New("--server and --cluster would send all of --contexts to one cluster; leave them out")
	}
	return nil
}

func (c *clusters) find(context string) *cluster {
	all := c.all()
	if at := slices.IndexFunc(all, func(next *cluster) bool { return next.context == context }); at >= 0 {
		return all[at]
	}
	return nil
}

// addDestinations loads the contexts of --destination-context with no overrides. Flags such as --token are for the
// deployer's cluster, and must not be sent to another.
func (f *connectionFlags) addDestinations(to *clusters, kubeconfig *clientcmdapi.Config) error {
	to.destinations = kube.Destinations{}
	var given []*cluster
	for _, value := range f.destinations {
		destination, names, err := parseDestination(kubeconfig, value)
		if err != nil {
			return fmt.Errorf("--destination-context: %w", err)
		}
		for _, name := range names {
			if to.find(name) == nil {
				to.others = append(to.others, f.loadContext(kubeconfig, name, &clientcmd.ConfigOverrides{}))
			}
			given = append(given, to.find(name))
		}
		if destination == "" {
			continue
		}
		if earlier, found := to.destinations.Find(destination, destination); found && earlier != names[0] {
			return fmt.Errorf("--destination-context gives %s both %q and %q; keep one", destination, earlier, names[0])
		}
		to.destinations[destination] = names[0]
	}
	for _, next := range slices.Concat(given, to.withTargets) {
		if next.config != nil {
			to.destinations.AddServer(next.config.Host, next.context)
		}
	}
	return nil
}

// parseDestination takes [DESTINATION=]CONTEXT. With a destination it gives exactly one name.
func parseDestination(kubeconfig *clientcmdapi.Config, value string) (destination string, names []string, err error) {
	destination, pattern, isPair := strings.Cut(value, "=")
	if !isPair || kubeconfig.Contexts[value] != nil {
		names, err = matchContexts(kubeconfig, value)
		return "", names, err
	}
	if destination == "" {
		return "", nil, fmt.Errorf("%q has no destination; check the variable that should hold it", value)
	}
	if names, err = matchContexts(kubeconfig, pattern); len(names) > 1 {
		err = fmt.Errorf("%s can have one context, and %q matches %d; name one", destination, pattern, len(names))
	}
	return destination, names, err
}

// matchContexts returns the contexts that a name or a glob matches. It is an error if there are none.
func matchContexts(kubeconfig *clientcmdapi.Config, pattern string) ([]string, error) {
	if pattern == "" {
		return nil, errors.New("a name is empty; check the variable that should hold it")
	}
	if kubeconfig.Contexts[pattern] != nil {
		return []string{pattern}, nil
	}
	// The name of a context is no path, and * must match the slash in that of an EKS or OpenShift cluster.
	noSlash := strings.NewReplacer("/", "\x00").Replace
	if _, err := path.Match(noSlash(pattern), ""); err != nil {
		return nil, fmt.Errorf("%q is not a name or a pattern; write it like 'prod-*' or 'prod-[ab]'", pattern)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(kubeconfig.Contexts)), func(name string) bool {
		matches, _ := path.Match(noSlash(pattern), noSlash(name))
		return !matches || name == ""
	})
	if len(names) == 0 {
		return nil, noSuchContext(kubeconfig, pattern)
	}
	return names, nil
}

func noSuchContext(kubeconfig *clientcmdapi.Config, name string) error {
	if closest := text.Closest(slices.Sorted(maps.Keys(kubeconfig.Contexts)), name); closest != "" {
		return fmt.Errorf("the kubeconfig has no context %q; %s", name, text.DidYouMean(closest))
	}
	return fmt.Errorf("the kubeconfig has no context %q; kubectl config get-contexts lists them", name)
}

func (f *connectionFlags) loadContext(
	kubeconfig *clientcmdapi.Config, name string, overrides *clientcmd.ConfigOverrides,
) *cluster {
	loaded := &cluster{context: name, namespace: f.defaultNamespace()}
	loaded.configure(clientcmd.NewNonInteractiveClientConfig(*kubeconfig, name, overrides, f.loader().ConfigAccess()))
	return loaded
}

// namesValue is a flag's comma-separated list. Unlike pflag's slices it keeps an empty value, which comes from an unset
// variable and must be refused.
type namesValue []string

func (v *namesValue) Set(text string) error {
	for name := range strings.SplitSeq(text, ",") {
		*v = append(*v, strings.TrimSpace(name))
	}
	return nil
}

func (v *namesValue) String() string { return strings.Join(*v, ",") }
func (v *namesValue) Type() string   { return "stringArray" }
