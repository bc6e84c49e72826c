package e2e

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
	"github.com/kwait/kwait/test/proxy"
)

// secondCluster starts a cluster for the script, and gives it a KUBECONFIG with these contexts:
//
//	hub        the new cluster, and the current context
//	edge       the script's first cluster, through its proxy
//	direct     the same with no proxy
//	refusing   a server that resets every connection
//	silent     a server that never answers
func secondCluster(ts *testscript.TestScript, _ []string) {
	s, ctx := scriptOf(ts), context.Background()
	hub, err := cluster.Start(ctx, cluster.Options{})
	ts.Check(err)
	ts.Defer(func() { ts.Check(hub.Stop()) })
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	_, err = hub.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	ts.Check(err)

	configs := map[string]*rest.Config{
		"hub": hub.Config(), "edge": s.proxy.Config(s.cluster.Config()), "direct": s.cluster.Config(),
	}
	for name, breakIt := range map[string]func(*proxy.Proxy){"refusing": (*proxy.Proxy).Refuse, "silent": (*proxy.Proxy).Silence} {
		broken, err := proxy.Start(hub.Config())
		ts.Check(err)
		ts.Defer(broken.Close)
		breakIt(broken)
		configs[name] = broken.Config(hub.Config())
	}
	kubeconfig := clientcmdapi.NewConfig()
	kubeconfig.CurrentContext = "hub"
	for name, config := range configs {
		kubeconfig.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name, Namespace: s.namespace}
		kubeconfig.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		kubeconfig.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: config.BearerToken}
	}
	path := filepath.Join(ts.Getenv("HOME"), "fleet")
	ts.Check(clientcmd.WriteToFile(*kubeconfig, path))
	ts.Setenv("KUBECONFIG", path)
	ts.Setenv("EDGE_SERVER", configs["edge"].Host)
}

// install puts a pinned program that few scripts need on the PATH of this one.
func install(ts *testscript.TestScript, args []string) {
	path, err := programs.Path(context.Background(), args[0])
	ts.Check(err)
	ts.Setenv("PATH", ts.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(path))
}
