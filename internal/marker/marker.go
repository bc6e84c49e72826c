// Package marker knows the annotations by which kwait's users, and those of other tools, say not to wait for an object.
package marker

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The keys that are asked for by name.
const (
	// Skip is kwait's own, and overrules the others.
	Skip = "kwait/skip"
	// IgnoreFields lists the fields that are not compared with the manifest.
	IgnoreFields = "kwait/ignore-fields"
	HelmHook     = "helm.sh/hook"
	ArgoHook     = "argocd.argoproj.io/hook"
	HelmPolicy   = "helm.sh/resource-policy"
)

type marker struct {
	key     string
	applies func(value string) bool
	// alsoLabel tells that the tool reads the key among labels too.
	alsoLabel bool
}

// Set is the markers of several tools that mean the same.
type Set []marker

// Skips say not to wait for an object, Hooks that it is a hook, and Keeps that an uninstall leaves it.
var (
	Skips = Set{
		{key: "config.kubernetes.io/local-config", applies: unlessFalse},
		{key: "argocd.argoproj.io/ignore-healthcheck", applies: unlessFalse},
		{key: "kapp.k14s.io/disable-wait", applies: always},
		{key: "pulumi.com/skipAwait", applies: unlessFalse},
		{key: "action.timoni.sh/wait", applies: is("disabled")},
		{key: "werf.io/track-termination-mode", applies: is("NonBlocking")},
		{key: "kustomize.toolkit.fluxcd.io/reconcile", applies: is("disabled"), alsoLabel: true},
	}
	Hooks = Set{{key: HelmHook, applies: always}, {key: ArgoHook, applies: always}}
	Keeps = Set{{key: HelmPolicy, applies: is("keep")}}
)

func always(string) bool { return true }

func unlessFalse(value string) bool { return !strings.EqualFold(value, "false") }

func is(wanted string) func(string) bool {
	return func(value string) bool { return strings.EqualFold(strings.TrimSpace(value), wanted) }
}

// Lookup gives the value of an annotation or a label.
type Lookup func(key string) (value string, found bool)

// Find gives the first marker that applies, as it was written, or "".
func (s Set) Find(annotations, labels Lookup) string {
	for _, next := range s {
		value, found := annotations(next.key)
		if !found && next.alsoLabel {
			value, found = labels(next.key)
		}
		if found && next.applies(value) {
			return strings.TrimSuffix(next.key+": "+value, ": ")
		}
	}
	return ""
}

// IsSkipped tells whether a live object's own annotations or labels say not to wait for it.
func IsSkipped(object metav1.Object) bool {
	annotations := object.GetAnnotations()
	if own, found := annotations[Skip]; found {
		return strings.EqualFold(own, "true")
	}
	return Skips.Find(lookupIn(annotations), lookupIn(object.GetLabels())) != ""
}

func lookupIn(entries map[string]string) Lookup {
	return func(key string) (string, bool) {
		value, found := entries[key]
		return value, found
	}
}
