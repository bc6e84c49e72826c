package argument

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/target"
)

func TestCheckKinds(t *testing.T) {
	for _, test := range []struct{ apiVersion, kind, want, notice, err string }{
		{apiVersion: "apps/v1", kind: "Deployment", want: ":Deployment.apps/a@v1"},
		{apiVersion: "example.com/v1", kind: "Widget", want: ":Widget.example.com/a@v1"},
		{
			apiVersion: "extensions/v1beta1", kind: "Ingress", want: ":Ingress.networking.k8s.io/a@v1",
			notice: "app.yaml:3: the cluster no longer serves extensions/v1beta1 Ingress; reading networking.k8s.io/v1 instead",
		},
		{
			apiVersion: "cert-manager.io/v1", kind: "Certficate", want: ":Certficate.cert-manager.io/a@v1",
			notice: "app.yaml:3: cert-manager.io/v1 has no kind Certficate yet; did you mean kind: Certificate?",
		},
		{apiVersion: "apps/v1", kind: "Deploymnet", err: "app.yaml:3: apps/v1 has no kind Deploymnet; did you mean kind: Deployment?"},
		{apiVersion: "apps/v1", kind: "deployment", err: "did you mean kind: Deployment?"},
		{apiVersion: "v1", kind: "Deployment", err: "did you mean apiVersion: apps/v1?"},
		{apiVersion: "app/v1", kind: "Deployment", err: "did you mean apiVersion: apps/v1?"},
		{apiVersion: "policy/v1beta1", kind: "PodSecurityPolicy", err: "--skip podsecuritypolicy"},
	} {
		next := fromManifest(test.apiVersion, test.kind, "a")
		targets := []target.Target{next, next}
		notices, err := CheckKinds(testCatalog(), targets)
		if test.err != "" {
			wantError(t, test.kind, err, test.err)
			continue
		}
		if err != nil {
			t.Errorf("%s: %v", test.kind, err)
		}
		wantText(t, test.kind, describe(targets), test.want+" "+test.want)
		wantText(t, test.kind, strings.Join(notices, "\n"), test.notice)
	}
}

func TestANamespaceThatCannotExistIsRefused(t *testing.T) {
	for _, namespace := range []string{"Shop", "shop.", "\uff53hop"} {
		pod, node := fromManifest("v1", "Pod", "a"), fromManifest("v1", "Node", "a")
		pod.ID.Namespace, node.ID.Namespace = namespace, namespace
		_, err := CheckKinds(testCatalog(), []target.Target{pod})
		wantError(t, namespace, err, "is not the name of a namespace")
		if _, err := CheckKinds(testCatalog(), []target.Target{node}); err != nil {
			t.Errorf("a Node in %q: %v", namespace, err)
		}
	}
}

func TestASkippedKindNeedNotExist(t *testing.T) {
	targets := []target.Target{fromManifest("policy/v1beta1", "PodSecurityPolicy", "a")}
	if _, _, err := applySkips("podsecuritypolicy", targets); err != nil {
		t.Fatal(err)
	}
	if _, err := CheckKinds(testCatalog(), targets); err != nil {
		t.Error(err)
	}
}

type brokenDiscovery struct{ Static }

func (brokenDiscovery) Lookup(schema.GroupKind, string) (kube.Kind, error) {
	return kube.Kind{}, errors.New("the API is not answering")
}

func TestAGroupThatDoesNotAnswerIsNoMistakeInTheManifest(t *testing.T) {
	if _, err := CheckKinds(brokenDiscovery{}, []target.Target{fromManifest("apps/v1", "Deployment", "a")}); err != nil {
		t.Error(err)
	}
}
