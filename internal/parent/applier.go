package parent

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/writes"
	"github.com/kwait/kwait/pkg/target"
)

// ApplierOf tells by an object's marks which Flux object or Application applies it. The ID has no name if none does.
func ApplierOf(object metav1.Object) target.ID {
	labels := object.GetLabels()
	for _, kind := range []schema.GroupKind{HelmRelease, Kustomization} {
		if name := labels[kind.Group+"/name"]; name != "" {
			return target.ID{GroupKind: kind, Namespace: labels[kind.Group+"/namespace"], Name: name}
		}
	}

	tracked, _, _ := strings.Cut(object.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":")
	name := cmp.Or(tracked, labels["argocd.argoproj.io/instance"])
	// Before 3.0 Argo CD marks with this label by default, but so do most charts.
	isArgoCD := func(write writes.Write) bool { return strings.HasPrefix(write.Manager, "argocd-") }
	if name == "" && slices.ContainsFunc(writes.Of(object), isArgoCD) {
		name = labels["app.kubernetes.io/instance"]
	}
	// The mark has a namespace only for an Application outside Argo CD's own, which nothing here names.
	namespace, name, qualified := strings.Cut(name, "_")
	if !qualified {
		namespace, name = "argocd", namespace
	}
	return target.ID{GroupKind: Application, Namespace: namespace, Name: name}
}
