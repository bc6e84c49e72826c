package operators

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/programs"
)

const (
	// argoCDEnv names the argocd binary. The CLI's binary is the whole of Argo CD.
	argoCDEnv = "ARGOCD"
	inCluster = "https://kubernetes.default.svc"
)

// startArgoCD starts Redis, the repo server and the two controllers, for the namespace argocd.
func startArgoCD(t *testing.T) testbed {
	binary := os.Getenv(argoCDEnv)
	if binary == "" {
		t.Skipf("set %s to the absolute path of an argocd binary to test against Argo CD", argoCDEnv)
	}
	if err := checkIsolation(); err != nil {
		t.Fatalf("Argo CD's metrics port listens on every address, so it runs only where loopback is all there is: %v", err)
	}
	b := newTestbed(t)
	t.Log(b.run(t, binary, "version", "--client", "--short"))
	b.run(t, b.kubectl, "create", "-f", "testdata/argocd/crds.yaml")
	b.run(t, b.kwait, "-f", "testdata/argocd/crds.yaml")
	b.create(t, expand(t, "argocd/settings.yaml"))

	redis, err := programs.Redis(t.Context())
	must(t, err)
	ports, err := cluster.FreePorts(2)
	must(t, err)
	redisAddress, repoServer := fmt.Sprint("127.0.0.1:", ports[0]), fmt.Sprint("127.0.0.1:", ports[1])
	b.startServer(t, "redis", redis, "--bind", "127.0.0.1", "--port", fmt.Sprint(ports[0]), "--save", "")
	b.await(t, "Redis", listens(redisAddress))
	b.startServer(t, "argocd-repo-server", binary, "--redis="+redisAddress,
		"--address=127.0.0.1", fmt.Sprint("--port=", ports[1]), "--metrics-address=127.0.0.1", "--metrics-port=0")
	b.await(t, "the repo server", listens(repoServer))
	b.startServer(t, "argocd-application-controller", binary, "--namespace=argocd", "--redis="+redisAddress,
		"--repo-server="+repoServer, "--metrics-port=0", "--app-resync=86400")
	b.startServer(t, "argocd-applicationset-controller", binary, "--namespace=argocd", "--argocd-repo-server="+repoServer,
		"--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:0", "--enable-progressive-syncs")
	return b
}

// startServer runs a program until the test ends. Argo CD's binary takes its role from the name.
func (b testbed) startServer(t *testing.T, name, program string, args ...string) {
	log, err := os.Create(filepath.Join(b.Dir(), name+".log"))
	must(t, err)
	defer log.Close()
	cmd := b.command(t, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.Dir(), log, log
	cmd.Env = append(cmd.Env, "TMPDIR="+b.Dir(), "ARGOCD_BINARY_NAME="+name, "ARGOCD_FAKE_IN_CLUSTER=true",
		"ARGOCD_GPG_ENABLED=false", "ARGOCD_ASK_PASS_SOCK="+filepath.Join(b.Dir(), "askpass"),
		"ARGOCD_PLUGINSOCKFILEPATH="+b.Dir(), "ARGOCD_APPLICATIONSET_CONTROLLER_REQUEUE_AFTER=24h")
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test's context has killed it.
	b.showLogOnFailure(t, name)
}

func listens(address string) state {
	return func(context.Context) error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

// argoPath gives the API's path of one of the round's objects in the namespace argocd.
func (r round) argoPath(resource, name string) string {
	return "/apis/argoproj.io/v1alpha1/namespaces/argocd/" + resource + "/" + r.namespace + "-" + name
}

// argoManifest expands a manifest of testdata/argocd. The given placeholders take precedence over the usual ones.
func (r round) argoManifest(t *testing.T, name string, repo repository, placeholdersAndValues ...string) string {
	return expand(t, "argocd/"+name, append(placeholdersAndValues,
		"$ROUND", r.namespace, "$URL", repo.url, "$SERVER", inCluster, "$PRUNE", "true", "$ANNOTATIONS", "")...)
}

// applicationManifest gives an Application that deploys a folder, and is named after the round and that folder.
func (r round) applicationManifest(t *testing.T, repo repository, folder string, placeholdersAndValues ...string) string {
	return r.argoManifest(t, "application.yaml", repo, append(placeholdersAndValues, "$FOLDER", folder)...)
}

func (r round) application(repo repository, name string) deployer {
	path := r.argoPath("applications", name)
	return deployer{
		repository: repo, target: []string{"-n", "argocd", "application/" + r.namespace + "-" + name},
		refresh: func(t *testing.T) { r.annotate(t, path, "argocd.argoproj.io/refresh", "normal") },
		reports: func(commit string) state { return r.fieldHas(path, "status.sync", commit) },
	}
}

func (r round) applicationSet(repo repository, name string) deployer {
	path := r.argoPath("applicationsets", name)
	return deployer{
		repository: repo, target: []string{"-n", "argocd", "applicationset/" + r.namespace + "-" + name},
		refresh: func(t *testing.T) { r.annotate(t, path, "argocd.argoproj.io/application-set-refresh", "true") },
	}
}

// createInArgoCD creates objects in the namespace argocd. They go with the round, since a sync that fails is retried.
func (r round) createInArgoCD(t *testing.T, manifest string) {
	r.create(t, manifest)
	t.Cleanup(func() {
		for _, resource := range []string{"applicationsets", "applications"} {
			client, path := r.Client.CoreV1().RESTClient(), strings.TrimSuffix(r.argoPath(resource, ""), "/"+r.namespace+"-")
			ctx, selector := context.WithoutCancel(t.Context()), "round="+r.namespace
			if t.Failed() {
				objects, err := client.Get().AbsPath(path).Param("labelSelector", selector).DoRaw(ctx)
				t.Logf("the %s at the end (%v): %s", resource, err, objects)
			}
			must(t, client.Delete().AbsPath(path).Param("labelSelector", selector).Do(ctx).Error())
		}
	})
}
