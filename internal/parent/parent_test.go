package parent

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestInventoryEntries(t *testing.T) {
	for entry, want := range map[string]string{
		"shop_web_apps_Deployment": "Deployment.apps|shop|web",
		"shop_web__Service":        "Service|shop|web",
		"_shop__Namespace":         "Namespace||shop",
		"_system__view_rbac.authorization.k8s.io_ClusterRole": "ClusterRole.rbac.authorization.k8s.io||system:view",
	} {
		object := &unstructured.Unstructured{Object: map[string]any{
			"status": map[string]any{"inventory": map[string]any{"entries": []any{map[string]any{"id": entry}}}},
		}}
		object.SetGroupVersionKind(Kustomization.WithVersion("v1"))
		id := Read(object).Children[0].ID
		if got := id.GroupKind.String() + "|" + id.Namespace + "|" + id.Name; got != want {
			t.Errorf("%s is %s; want %s", entry, got, want)
		}
	}
}

func TestHasCommit(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for _, test := range []struct {
		revision, wanted string
		want             bool
	}{
		{"main@sha1:" + commit, commit, true},
		{"feature/x/" + commit, "0123456", true},
		{commit, "0123456789ABC", true},
		{"1.2.3+0123456789ab.2", commit, true},
		{commit, "012345", false},
		{commit, "", false},
		{commit, "1234567", false},
		{"0123456@sha1:fedcba9876543210fedcba9876543210fedcba98", "0123456", false},
	} {
		if got := (Wanted{AnyOf: []string{test.wanted}}).Match(Commits{"repo": hashesOf(test.revision)}, SameCommit) != nil; got != test.want {
			t.Errorf("%s has %q: %t; want %t", test.revision, test.wanted, got, test.want)
		}
	}
}

func TestApplierOf(t *testing.T) {
	instance := map[string]string{"app.kubernetes.io/instance": "shop"}
	tracked := func(by string) map[string]string {
		return map[string]string{"argocd.argoproj.io/tracking-id": by + ":apps/Deployment:shop/web"}
	}
	for want, object := range map[string]metav1.ObjectMeta{
		"helmrelease/db in data": {Labels: map[string]string{
			"helm.toolkit.fluxcd.io/name": "db", "helm.toolkit.fluxcd.io/namespace": "data",
		}},
		"application/web in argocd":  {Annotations: tracked("web")},
		"application/web in team":    {Annotations: tracked("team_web")},
		"application/shop in argocd": {Labels: instance, ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "argocd-controller"}}},
		"application in argocd":      {Labels: instance},
	} {
		if got := ApplierOf(&object).String(); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
