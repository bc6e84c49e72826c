package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/proxy"
)

// A scene is one test's namespace, and the way to it.
type scene struct {
	t         *testing.T
	cluster   *cluster.Cluster
	namespace string
	proxy     *proxy.Proxy
	// config is what kwait gets: at first an administrator's, through the proxy.
	config *rest.Config
}

func newScene(t *testing.T, pending ...string) *scene {
	t.Helper()
	return newSceneOn(t, shared, pending...)
}

// newSceneOn creates a Deployment that is not ready for each name.
func newSceneOn(t *testing.T, on *cluster.Cluster, pending ...string) *scene {
	t.Helper()
	namespace, err := on.CreateNamespace(t.Context(), "faults")
	must(t, err)
	s := &scene{t: t, cluster: on, namespace: namespace, proxy: proxy.ForTest(t, on.Config())}
	s.config = s.proxy.Config(on.Config())
	for _, name := range pending {
		s.create(name)
		s.setAvailable(0, name)
	}
	return s
}

func skipWithoutStreamingLists(t *testing.T) {
	t.Helper()
	streams, err := shared.StreamsLists(t.Context())
	must(t, err)
	if !streams {
		t.Skip("this server has no streaming lists")
	}
}

// create gives the container a probe, so that kwait does not hold the Deployment once it is ready.
func (s *scene) create(name string) {
	s.t.Helper()
	labels := map[string]string{"app": name}
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Port: intstr.FromInt32(80)}}}
	_, err := s.cluster.Client.AppsV1().Deployments(s.namespace).Create(s.t.Context(), &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1", ReadinessProbe: probe}}},
			},
		},
	}, metav1.CreateOptions{})
	must(s.t, err)
}

func (s *scene) setAvailable(count int, names ...string) {
	s.t.Helper()
	for _, name := range names {
		s.setStatus(name, fmt.Sprintf(`"readyReplicas": %d, "availableReplicas": %[1]d`, count))
	}
}

func (s *scene) setStatus(name, fields string) {
	s.t.Helper()
	patch := `{"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, ` + fields + `}}`
	_, err := s.cluster.Client.AppsV1().Deployments(s.namespace).
		Patch(s.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
	must(s.t, err)
}

func (s *scene) makeReady(names ...string) { s.t.Helper(); s.setAvailable(1, names...) }

func (s *scene) makeFail(name string) {
	s.t.Helper()
	s.setStatus(name, `"conditions": [{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]`)
}

func (s *scene) remove(name string) {
	s.t.Helper()
	must(s.t, s.cluster.Client.AppsV1().Deployments(s.namespace).Delete(s.t.Context(), name, metav1.DeleteOptions{}))
}

func (s *scene) createConfigMaps(names ...string) {
	s.t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for _, name := range names {
		group.Go(func() error {
			object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}
			_, err := s.cluster.Client.CoreV1().ConfigMaps(s.namespace).Create(s.t.Context(), object, metav1.CreateOptions{})
			return err
		})
	}
	must(s.t, group.Wait())
}

// becomeAccount makes kwait a service account that has only these rights, in the namespace.
func (s *scene) becomeAccount(name string, rules ...rbacv1.PolicyRule) cluster.Account {
	s.t.Helper()
	account, err := s.cluster.Account(s.t.Context(), s.namespace, name)
	must(s.t, err)
	if len(rules) > 0 {
		must(s.t, s.cluster.Grant(s.t.Context(), account, s.namespace, rules...))
	}
	s.config = s.proxy.Config(account.Config)
	return account
}

func onEverything(verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{"*"}, Resources: []string{"*"}}
}

func onDeployments(names []string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: verbs, APIGroups: []string{"apps"}, Resources: []string{"deployments"}, ResourceNames: names}
}

var (
	reading           = []string{"get", "list", "watch"}
	deployments       = proxy.Resource("deployments")
	deploymentWatches = proxy.All(deployments, proxy.Verb("watch"))
)

// about matches the requests for one Deployment.
func about(name string) proxy.Match {
	return proxy.All(deployments, func(r proxy.Request) bool {
		return r.Name == name || r.URL.Query().Get("fieldSelector") == "metadata.name="+name
	})
}

// verbs gives those of the matching requests so far, with "stream" for a streaming list.
func (s *scene) verbs(match proxy.Match) []string {
	var verbs []string
	for _, request := range s.proxy.Requests(match) {
		if proxy.StreamingList(request) {
			request.Verb = "stream"
		}
		verbs = append(verbs, request.Verb)
	}
	return verbs
}

func (s *scene) wantVerbs(match proxy.Match, want ...string) {
	s.t.Helper()
	if got := s.verbs(match); !slices.Equal(got, want) {
		s.t.Errorf("requests: got %q, want %q", got, want)
	}
}

func writeFile(t *testing.T, name string, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

// manifest gives a document that names an object and expects nothing of it.
func manifest(apiVersion, kind, namespace, name string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}}", apiVersion, kind, namespace, name)
}
