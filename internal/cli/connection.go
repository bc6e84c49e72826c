package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth providers that kubectl has, such as oidc.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

var errNoCluster = errors.New("no cluster is configured; set KUBECONFIG or --kubeconfig, " +
	"and choose a context with --context or kubectl config use-context")

// connectionFlags are kubectl's connection flags, and kwait's own flags for several clusters.
type connectionFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	context    contextValue
	verbosity  int

	contexts, destinations namesValue
}

// contextValue is --context. It counts its uses, since a repeat may be meant as "wait in both clusters".
type contextValue struct {
	name *string
	uses int
}

func (v *contextValue) Set(name string) error {
	*v.name = name
	v.uses++
	return nil
}

func (v *contextValue) String() string { return *v.name }
func (v *contextValue) Type() string   { return "string" }

func (f *connectionFlags) notices() []string {
	if f.context.uses < 2 {
		return nil
	}
	return []string{fmt.Sprintf("--context was given %d times, and only the last, %q, counts; "+
		"to wait in several clusters, use --contexts", f.context.uses, f.overrides.CurrentContext)}
}

func (f *connectionFlags) bind(flags *pflag.FlagSet) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	inGroup(flags, groupCluster, func(flags *pflag.FlagSet) {
		namespace := names.ContextOverrideFlags.Namespace
		namespace.Description = "The `NAMESPACE` for arguments, and for manifests that name none"
		namespace.BindTransformingStringFlag(flags, &f.overrides.Context.Namespace, clientcmd.RemoveNamespacesPrefix)
		f.context.name = &f.overrides.CurrentContext
		flags.Var(&f.context, "context", "Use the kubeconfig's context `NAME`")
		flags.Var(&f.contexts, "contexts", "Wait in each of the contexts `NAMES`, joined by commas; a name may be a glob")
		flags.Var(&f.destinations, "destination-context",
			"Follow Argo CD or Flux into the cluster of `[DESTINATION=]CONTEXT`, which may be a glob (repeatable)")
		flags.StringVar(&f.kubeconfig, "kubeconfig", "", "Use `FILE` instead of $KUBECONFIG or ~/.kube/config")
		flags.IntVarP(&f.verbosity, "verbose", "v", 0, "Show each request, and why each verdict changed, on standard error")
		flags.Lookup("verbose").NoOptDefVal = "1"
	})
	inGroup(flags, groupConnection, func(flags *pflag.FlagSet) {
		clientcmd.BindAuthInfoFlags(&f.overrides.AuthInfo, flags, names.AuthOverrideFlags)
		clientcmd.BindClusterFlags(&f.overrides.ClusterInfo, flags, names.ClusterOverrideFlags)
		names.ContextOverrideFlags.ClusterName.BindStringFlag(flags, &f.overrides.Context.Cluster)
		names.ContextOverrideFlags.AuthInfoName.BindStringFlag(flags, &f.overrides.Context.AuthInfo)
		flags.Func("as-user-extra", "An extra `KEY=VALUE` of the user to impersonate (repeatable)", f.addUserExtra)
	})
	flags.IntVar(&f.verbosity, "v", 0, "")
	flags.Lookup("v").Hidden = true
}

func (f *connectionFlags) addUserExtra(pair string) error {
	key, value, found := strings.Cut(pair, "=")
	if !found {
		return errors.New("write KEY=VALUE")
	}
	user := &f.overrides.AuthInfo
	if user.ImpersonateUserExtra == nil {
		user.ImpersonateUserExtra = map[string][]string{}
	}
	user.ImpersonateUserExtra[key] = append(user.ImpersonateUserExtra[key], value)
	return nil
}

// loader has no cluster defaults, so it never falls back to localhost:8080.
func (f *connectionFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = f.kubeconfig, nil, false
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
}

// cluster is the configuration for one of the clusters that a command reads.
type cluster struct {
	// context is the Context in the IDs of the cluster's objects. It is empty for the one cluster of a command with no
	// --contexts, and contextName then has the kubeconfig's name for that cluster.
	context, contextName string
	namespace            string
	// kubeconfig is set by load, if it could be read.
	kubeconfig *clientcmdapi.Config
	// Either config or unusable is set. unusable is reported only after the input has been read, so that an error in
	// the input comes first.
	config   *rest.Config
	unusable error
}

func (f *connectionFlags) defaultNamespace() string {
	return cmp.Or(f.overrides.Context.Namespace, metav1.NamespaceDefault)
}

// load returns the cluster of --context, or of the current context. It fails only for a flag that is wrong.
func (f *connectionFlags) load() (*cluster, error) {
	loaded := &cluster{namespace: f.defaultNamespace()}
	if len(validation.IsDNS1123Label(loaded.namespace)) > 0 {
		return nil, fmt.Errorf("-n %q is not the name of a namespace, which has lower-case letters, digits and dashes",
			loaded.namespace)
	}
	loader := f.loader()
	raw, err := loader.RawConfig()
	if err != nil {
		loaded.unusable = fmt.Errorf("cannot read the kubeconfig: %w", err)
		return loaded, nil
	}
	if chosen := f.overrides.CurrentContext; chosen != "" && len(raw.Contexts) > 0 && raw.Contexts[chosen] == nil {
		return nil, noSuchContext(&raw, chosen)
	}
	loaded.kubeconfig, loaded.contextName = &raw, cmp.Or(f.overrides.CurrentContext, raw.CurrentContext)
	loaded.configure(loader)

	// The loader drops the impersonation flags when it uses the in-cluster configuration.
	user := f.overrides.AuthInfo
	if loaded.unusable == nil && user.Impersonate != "" && loaded.config.Impersonate.UserName == "" {
		loaded.config.Impersonate = rest.ImpersonationConfig{
			UserName: user.Impersonate, UID: user.ImpersonateUID,
			Groups: user.ImpersonateGroups, Extra: user.ImpersonateUserExtra,
		}
	}
	return loaded, nil
}

func (c *cluster) configure(loader clientcmd.ClientConfig) {
	if configured, _, err := loader.Namespace(); err == nil {
		c.namespace = configured
	}
	var err error
	c.config, err = loader.ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err), err == nil && c.config.Host == "":
		c.unusable = errNoCluster
	case err != nil:
		c.unusable = fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
}
