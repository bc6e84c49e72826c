package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth providers that kubectl has, such as oidc.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/printer"
)

var errNoCluster = errors.New("no cluster is configured; set KUBECONFIG or --kubeconfig, " +
	"and choose a context with --context or kubectl config use-context")

// connectionFlags are kubectl's.
type connectionFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	context    contextValue
	verbosity  int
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
		"run kwait once for each cluster", f.context.uses, f.overrides.CurrentContext)}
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

// cluster is where a command reads.
type cluster struct {
	namespace, contextName string
	// Either config or unusable is set. Bad input is reported first,
	// so unusable is held back until the input is read.
	config   *rest.Config
	unusable error
}

// load fails only for a flag that is wrong.
func (f *connectionFlags) load() (*cluster, error) {
	namespace := f.overrides.Context.Namespace
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, fmt.Errorf("-n %q is not the name of a namespace, which has lower-case letters, digits and dashes",
			namespace)
	}
	loaded := &cluster{namespace: cmp.Or(namespace, metav1.NamespaceDefault)}
	loader := f.loader()
	raw, err := loader.RawConfig()
	if err != nil {
		loaded.unusable = fmt.Errorf("cannot read the kubeconfig: %w", err)
		return loaded, nil
	}
	if chosen := f.overrides.CurrentContext; chosen != "" && len(raw.Contexts) > 0 && raw.Contexts[chosen] == nil {
		if closest := text.Closest(slices.Sorted(maps.Keys(raw.Contexts)), chosen); closest != "" {
			return nil, fmt.Errorf("the kubeconfig has no context %q; %s", chosen, text.DidYouMean(closest))
		}
		return nil, fmt.Errorf("the kubeconfig has no context %q; kubectl config get-contexts lists them", chosen)
	}
	loaded.contextName = cmp.Or(f.overrides.CurrentContext, raw.CurrentContext)
	if configured, _, err := loader.Namespace(); err == nil {
		loaded.namespace = configured
	}

	loaded.config, err = loader.ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err), err == nil && loaded.config.Host == "":
		loaded.unusable = errNoCluster
	case err != nil:
		loaded.unusable = fmt.Errorf("cannot use the kubeconfig: %w", err)
	case f.overrides.AuthInfo.Impersonate != "":
		// The loader drops these for the in-cluster configuration.
		user := f.overrides.AuthInfo
		if loaded.config.Impersonate.UserName == "" {
			loaded.config.Impersonate = rest.ImpersonationConfig{
				UserName: user.Impersonate, UID: user.ImpersonateUID,
				Groups: user.ImpersonateGroups, Extra: user.ImpersonateUserExtra,
			}
		}
	}
	return loaded, nil
}

// connection runs discovery in the background, while the input is read.
type connection struct {
	client *kube.Client
	// logger is for -v, and otherwise discards.
	logger logr.Logger
	// The fields below may be read once discovered is closed.
	discovered chan struct{}
	err        error
	at         time.Time

	closers []func()
}

func (f *connectionFlags) connect(ctx context.Context, to *cluster, s streams, stdinTaken bool) *connection {
	c := &connection{discovered: make(chan struct{}), err: to.unusable}
	if c.err == nil {
		to.config.UserAgent = "kwait/" + buildVersion()
		if f.verbosity > 0 {
			log := startRequestLog(s.err)
			to.config.Wrap(log.wrap)
			c.logger = log.logger()
			c.closers = append(c.closers, log.flush)
		}
		if plugin := to.config.ExecProvider; plugin != nil {
			plugin.StdinUnavailable, plugin.StdinUnavailableMessage = stdinTaken, "kwait reads manifests from it"
			c.closers = append(c.closers, relayPluginErrors(s.err))
		}
		c.client, c.err = kube.Connect(to.config)
	}
	go func() {
		defer close(c.discovered)
		if c.err == nil {
			c.err = c.client.Catalog.Load(ctx)
		}
		c.at = time.Now()
	}()
	return c
}

// catalog asks again after input that took long, because the command that wrote
// it may have installed CRDs, or the cluster may have come up since.
func (c *connection) catalog(ctx context.Context) (*kube.Catalog, error) {
	<-c.discovered
	if c.client == nil {
		return nil, c.err
	}
	switch stale := time.Since(c.at) > 2*time.Second; {
	case stale && c.err != nil:
		c.err = c.client.Catalog.Load(ctx)
	case stale:
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		// If this fails the earlier answer is used, and the wait reports the error when it meets it.
		_ = c.client.Catalog.Refresh(ctx)
	}
	return c.client.Catalog, c.err
}

func (c *connection) close() {
	for _, closer := range c.closers {
		closer()
	}
}

// relayPluginErrors keeps a credential plugin from inheriting standard error.
// One that hangs would hold a CI step's pipe open long after kwait has exited.
// client-go offers no other way than to change os.Stderr.
func relayPluginErrors(to io.Writer) (stop func()) {
	if printer.IsTerminal(to) {
		return func() {}
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	original, done := os.Stderr, make(chan struct{})
	os.Stderr = writer
	go func() {
		defer close(done)
		_, _ = io.Copy(to, reader)
	}()
	return func() {
		os.Stderr = original
		_ = writer.Close()
		select {
		case <-done:
		case <-time.After(50 * time.Millisecond):
		}
	}
}
