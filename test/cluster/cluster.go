// Package cluster runs a real Kubernetes control plane on loopback, with KWOK in place of kubelets.
//
// It needs neither Docker nor root, and reads no kubeconfig. Its processes and files go when Stop is called or
// when the process that started it ends, in whatever way. test/README.md tells how to make pods misbehave.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kwait/kwait/test/programs"
)

// Options shape a cluster. The zero value is a whole cluster with three nodes.
type Options struct {
	// Bare leaves out the controllers, the scheduler and the nodes, so that a status stays as a test wrote it.
	// StartControllers adds them later.
	Bare bool
	// APIServerFlags come after the usual ones.
	APIServerFlags []string
}

// NoStreamingLists is the API server flag that makes it refuse streaming lists, as 1.33 does.
const NoStreamingLists = "--feature-gates=WatchList=false"

// Cluster is a running cluster. Its methods are safe for concurrent use, but for those that start or stop programs.
type Cluster struct {
	// Client is an administrator's, with no rate limit.
	Client kubernetes.Interface

	options     Options
	group       *processGroup
	credentials credentials
	apiPort     int
	etcdURL     string
	apiServer   *process
	kubelet     *httptest.Server
}

// Start returns once the cluster is ready for use. ctx bounds the start alone.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	group, err := newProcessGroup()
	if err != nil {
		return nil, err
	}
	c := &Cluster{options: options, group: group}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the test cluster: %w", err), c.Stop())
	}
	return c, nil
}

// ForTest starts a cluster that stops with the test.
func ForTest(tb testing.TB, options Options) *Cluster {
	tb.Helper()
	c, err := Start(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := c.Stop(); err != nil {
			tb.Error(err)
		}
	})
	return c
}

// Stop ends the cluster's processes and removes its folder.
func (c *Cluster) Stop() error {
	err := c.group.close()
	if c.kubelet != nil {
		c.kubelet.CloseClientConnections()
		c.kubelet.Close()
	}
	return err
}

// Dir is a folder that is removed with the cluster. It holds a log of each program.
func (c *Cluster) Dir() string { return c.group.dir }

// Adopt makes a command that has not started yet end with the cluster at the latest.
func (c *Cluster) Adopt(cmd *exec.Cmd) { c.group.adopt(cmd) }

// StartProgram runs a pinned program, such as an operator, until the cluster stops. Its KUBECONFIG is an
// administrator's, and its output goes to NAME.log in Dir.
func (c *Cluster) StartProgram(ctx context.Context, name string, args ...string) error {
	_, err := c.group.start(ctx, name, args...)
	return err
}

// Await repeats check until it passes. It gives up after three minutes, or when a program of the cluster crashes.
func (c *Cluster) Await(ctx context.Context, what string, check func(context.Context) error) error {
	return c.group.await(ctx, what, check)
}

// StreamsLists tells whether the API server has streaming lists. Older ones refuse them.
func (c *Cluster) StreamsLists(ctx context.Context) (bool, error) {
	watcher, err := c.Client.CoreV1().Namespaces().Watch(ctx, metav1.ListOptions{
		SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
	})
	if apierrors.IsInvalid(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	watcher.Stop()
	return true, nil
}

func (c *Cluster) path(name string) string { return filepath.Join(c.Dir(), name) }

func (c *Cluster) start(ctx context.Context) error {
	// Install first, so that no port is chosen minutes before it is bound.
	for _, name := range []string{"etcd", "kube-apiserver"} {
		if _, err := programs.Path(ctx, name); err != nil {
			return err
		}
	}
	ports, err := FreePorts(3)
	if err != nil {
		return err
	}
	c.apiPort, c.etcdURL = ports[0], loopbackURL("http", ports[1])
	if err := c.writeCredentials(); err != nil {
		return err
	}
	if c.Client, err = kubernetes.NewForConfig(c.Config()); err != nil {
		return err
	}
	peerURL := loopbackURL("http", ports[2])
	_, err = c.group.start(ctx, "etcd",
		"--data-dir="+c.path("etcd"), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+c.etcdURL, "--advertise-client-urls="+c.etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	if err != nil {
		return err
	}
	if err := c.StartAPIServer(ctx); err != nil {
		return err
	}
	err = c.group.await(ctx, "the default namespace", func(ctx context.Context) error {
		_, err := c.Client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	})
	if err != nil || c.options.Bare {
		return err
	}
	return c.StartControllers(ctx)
}

// StopAPIServer kills the API server, as a crash would. The objects stay in etcd.
func (c *Cluster) StopAPIServer() { c.apiServer.kill() }

// StartAPIServer starts the API server again, on the same port, and returns once it is ready. The flags hold for
// this run alone.
func (c *Cluster) StartAPIServer(ctx context.Context, flags ...string) (err error) {
	args := append([]string{
		"--etcd-servers=" + c.etcdURL,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", c.apiPort),
		"--endpoint-reconciler-type=none", // it refuses a loopback address
		// The server dials Services for webhooks and aggregated APIs: that must not leave the machine.
		"--service-cluster-ip-range=127.64.0.0/16",
		"--kubelet-preferred-address-types=InternalIP",
		"--tls-cert-file=" + c.path(certFile), "--tls-private-key-file=" + c.path(keyFile),
		"--service-account-key-file=" + c.path(keyFile), "--service-account-signing-key-file=" + c.path(keyFile),
		"--service-account-issuer=https://localhost",
		"--token-auth-file=" + c.path(tokenFile), "--authorization-mode=RBAC",
		"--audit-policy-file=" + c.path(auditPolicyFile),
		"--audit-log-path=" + c.path(auditLogFile), "--audit-log-maxsize=0",
		// Otherwise the first pods of a new namespace race with its default account, and are refused.
		"--disable-admission-plugins=ServiceAccount",
		"--allow-privileged",
	}, c.options.APIServerFlags...)
	if c.apiServer, err = c.group.start(ctx, "kube-apiserver", append(args, flags...)...); err != nil {
		return err
	}
	return c.group.await(ctx, "the API server", func(ctx context.Context) error {
		return c.Client.CoreV1().RESTClient().Verb(http.MethodGet).AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// RestartAPIServer kills the API server, leaves it down for the outage, and starts it with the extra flags.
func (c *Cluster) RestartAPIServer(ctx context.Context, outage time.Duration, flags ...string) error {
	c.StopAPIServer()
	select {
	case <-time.After(outage):
		return c.StartAPIServer(ctx, flags...)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// StartControllers turns a bare control plane into a whole cluster.
func (c *Cluster) StartControllers(ctx context.Context) error {
	common := []string{
		"--kubeconfig=" + c.Kubeconfig(), "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=1000", "--kube-api-burst=2000",
	}
	if _, err := c.group.start(ctx, "kube-scheduler", common...); err != nil {
		return err
	}
	_, err := c.group.start(ctx, "kube-controller-manager", append(common,
		"--service-account-private-key-file="+c.path(keyFile), "--root-ca-file="+c.path(certFile),
		"--flex-volume-plugin-dir="+c.path("volume-plugins"), // or it creates one under /usr/libexec
		"--pvclaimbinder-sync-period=1s")...)
	if err != nil {
		return err
	}
	if err := c.startNodes(ctx); err != nil {
		return err
	}
	return c.group.await(ctx, "the built-in roles", func(ctx context.Context) error {
		role, err := c.Client.RbacV1().ClusterRoles().Get(ctx, "view", metav1.GetOptions{})
		if err == nil && len(role.Rules) == 0 {
			return errors.New("view has no rules yet")
		}
		return err
	})
}

// CreateNamespace creates a namespace whose name starts with the prefix, and returns the name.
func (c *Cluster) CreateNamespace(ctx context.Context, prefix string) (string, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix + "-"}}
	created, err := c.Client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	return created.Name, nil
}
