package operators

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kwait/kwait/test/cluster"
)

const followToSpoke = "--destination-context=spoke"

// Argo CD runs in one cluster, the hub, and deploys to another, the spoke.
func TestArgoCDDestination(t *testing.T) {
	hub := startArgoCD(t)
	spoke := hub
	spoke.Cluster = cluster.ForTest(t, cluster.Options{})
	config := spoke.Config()
	hub.create(t, expand(t, "argocd/cluster.yaml",
		"$SERVER", config.Host, "$TOKEN", config.BearerToken, "$CA", base64.StdEncoding.EncodeToString(config.CAData)))

	both, err := clientcmd.LoadFromFile(hub.Kubeconfig())
	must(t, err)
	both.Clusters["spoke"] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	both.AuthInfos["spoke"] = &clientcmdapi.AuthInfo{Token: config.BearerToken}
	both.Contexts["spoke"] = &clientcmdapi.Context{Cluster: "spoke", AuthInfo: "spoke"}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*both, kubeconfig))

	// install deploys the tag v1 to the round's namespace in the spoke, and returns the round as it is there.
	install := func(t *testing.T, r round) (deployer, round) {
		there := round{testbed: spoke, namespace: r.namespace}
		spoke.run(t, spoke.kubectl, "create", "namespace", r.namespace)
		t.Cleanup(func() { there.deleteNamespace(t) })
		d := r.application(r.newRepository(t), "web")
		d.target = append(d.target, "--kubeconfig="+kubeconfig)
		commit := d.push(t, web(t, "web", "v1"))
		r.createInArgoCD(t, r.applicationManifest(t, d.repository, "web", "$SERVER", config.Host))
		r.expect(t, there.isReady("v1"), d.at(commit, followToSpoke)...)
		return d, there
	}
	edited := func(t *testing.T, old, replacement string) files {
		return files{"web/web.yaml": strings.Replace(web(t, "web", crash)["web/web.yaml"], old, replacement, 1)}
	}
	namesake := func(t *testing.T, r round, tag string, reached state) {
		r.apply(t, render(t, "web.yaml", t.TempDir(), "$NAME", "web", "$TAG", tag, "$START", "0s"))
		r.await(t, "the namesake in the hub", reached)
	}
	hub.eachScenario(t, []scenario{
		{"crash and repair beside a namesake", func(t *testing.T, r round) {
			d, there := install(t, r)
			namesake(t, r, "v1", r.podsAreReady("v1"))
			r.deploy(t, d, web(t, "web", crash), there.crashes("DATABASE_URL"), followToSpoke)
			namesake(t, r, crash, r.aPodCrashes())
			r.deploy(t, d, web(t, "web", "v2"), there.isReady("v2"), followToSpoke)
		}},
		{"crash with no probe", func(t *testing.T, r round) {
			d, there := install(t, r)
			r.deploy(t, d, edited(t, "readinessProbe:", "# readinessProbe:"), there.crashes(), followToSpoke)
		}},
		{"Degraded with no context", func(t *testing.T, r round) {
			d, there := install(t, r)
			degraded := r.fieldHas(r.argoPath("applications", "web"), "status.health.status", "Degraded")
			r.deploy(t, d, edited(t, "replicas: 2", "replicas: 2\n  progressDeadlineSeconds: 5"),
				fails(degraded, "Degraded", "--destination-context"), "--timeout=1m")
			r.deploy(t, d, web(t, "web", "v2"), there.isReady("v2"))
		}},
	})
}
