package faults

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/helm/helmtest"
	manifests "github.com/kwait/kwait/pkg/manifest"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Each target is the only one of a new Resolver, so that no other can have prepared the connection for it.
func TestEveryKindOfTarget(t *testing.T) {
	t.Parallel()
	eachSetup(t, func(t *testing.T, u setup) {
		s := newScene(t, "web")
		s.makeReady("web")
		ctx, web, document := t.Context(), s.ids("web")[0], manifest("apps/v1", "Deployment", s.namespace, "web")
		record := helmtest.Record{Revision: 1, Status: "deployed", Manifest: document, Began: time.Now()}.Secret()
		record.Namespace, record.UID, record.ResourceVersion = s.namespace, "", ""
		_, err := s.cluster.Client.CoreV1().Secrets(s.namespace).Create(ctx, record, metav1.CreateOptions{})
		must(t, err)
		s.createApplication("shop", "1234567890abcdef1234567890abcdef12345678")

		live, err := s.cluster.Client.AppsV1().Deployments(s.namespace).Get(ctx, "web", metav1.GetOptions{})
		must(t, err)
		fromObject, err := manifests.FromObjects(scheme.Scheme, live)
		must(t, err)
		fromFile, _, err := manifests.Read(ctx, manifests.Options{Paths: []string{writeFile(t, "web.yaml", document)}})
		must(t, err)
		release := target.HelmRelease(s.namespace, "shop")
		gone := target.Goal{For: []string{"delete"}}

		for name, wanted := range map[string]target.Target{
			"a name":            {ID: web},
			"a goal":            {ID: web, Goal: target.Goal{For: []string{"jsonpath={.status.readyReplicas}=1"}}},
			"a deletion":        {ID: s.ids("absent")[0], Goal: gone},
			"a selector":        {ID: s.ids("")[0], Selector: &target.Selector{Labels: "app=web"}},
			"no namespace":      {ID: target.ID{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: s.namespace}},
			"an object":         fromObject[0],
			"a file":            fromFile[0],
			"a Helm release":    release,
			"a Helm revision":   {ID: release.ID, Revisions: []string{"1"}},
			"an uninstall":      {ID: target.HelmRelease(s.namespace, "absent").ID, Goal: gone},
			"an Argo CD commit": {ID: target.ID{GroupKind: application.GroupKind(), Namespace: s.namespace, Name: "shop"}, Revisions: []string{"1234567"}},
		} {
			summary := u.resolver(s).Run(soon(t), []target.Target{wanted}, nil)
			if err := summary.Err(); err != nil || len(summary.Resources) != 1 || summary.Resources[0].Basis == status.BasisAssumed {
				t.Errorf("%s: got %v, %+v", name, err, summary.Resources)
			}
		}
		if got := u.resolver(s).FetchAndResolve(soon(t), []resolver.ResourceIdentifier{release.ID}); len(got[0].Children.All()) != 1 {
			t.Errorf("one look at the release: got %+v", got)
		}
	})
}

var application = schema.GroupVersionKind{Group: "argoproj.io", Version: "v1alpha1", Kind: "Application"}

// createApplication makes one that has synced the commit, and stands for the Deployment web.
func (s *scene) createApplication(name, commit string) {
	s.t.Helper()
	c, err := client.New(s.cluster.Config(), client.Options{})
	must(s.t, err)
	create := func(text string) error {
		object := &unstructured.Unstructured{}
		must(s.t, yaml.Unmarshal([]byte(text), object))
		return client.IgnoreAlreadyExists(c.Create(s.t.Context(), object))
	}
	must(s.t, create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: applications.argoproj.io},
  spec: {group: argoproj.io, scope: Namespaced, names: {kind: Application, plural: applications},
    versions: [{name: v1alpha1, served: true, storage: true,
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`))
	eventually(s.t, func() error {
		return create(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {namespace: %s, name: %s},
  spec: &spec {source: {repoURL: "https://git.invalid/shop", path: app}, destination: {server: "https://kubernetes.default.svc"}},
  status: {health: {status: Healthy}, sync: {status: Synced, revision: %s, comparedTo: *spec},
    resources: [{group: apps, version: v1, kind: Deployment, namespace: %[1]s, name: web, status: Synced}]}}`,
			s.namespace, name, commit))
	})
}
