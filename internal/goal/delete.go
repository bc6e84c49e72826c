package goal

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

// deletionVerdict says what holds up the deletion of an object.
func deletionVerdict(object runtime.Object) status.Verdict {
	meta, ok := object.(metav1.Object)
	if !ok || meta.GetDeletionTimestamp() == nil {
		return verdict(status.InProgress, reason.NotDeleted, "still exists, and is not being deleted")
	}
	message := "being deleted"
	if finalizers := meta.GetFinalizers(); len(finalizers) == 1 {
		message += ", held by finalizer " + explainFinalizer(finalizers[0])
	} else if len(finalizers) > 1 {
		explained := make([]string, len(finalizers))
		for i, name := range finalizers {
			explained[i] = explainFinalizer(name)
		}
		message += ", held by finalizers " + strings.Join(explained, ", ")
	}
	if problems := namespaceProblems(object); len(problems) > 0 {
		message += ": " + strings.Join(problems, "; ")
	}
	return verdict(status.Terminating, reason.Deleting, message)
}

func explainFinalizer(name string) string {
	switch name {
	case metav1.FinalizerDeleteDependents:
		return name + " (until its dependents are gone)"
	case metav1.FinalizerOrphanDependents:
		return name + " (until its dependents have no owner)"
	case "kubernetes.io/pvc-protection":
		return name + " (until no pod uses it)"
	case "kubernetes.io/pv-protection":
		return name + " (until no claim is bound to it)"
	case "customresourcecleanup.apiextensions.k8s.io":
		return name + " (until its custom resources are gone)"
	}
	return name
}

// namespaceProblems gives the messages of a Namespace's conditions, each of
// which is true when something holds its deletion up.
func namespaceProblems(object runtime.Object) []string {
	_, typed := object.(*corev1.Namespace)
	if !typed && object.GetObjectKind().GroupVersionKind() != corev1.SchemeGroupVersion.WithKind("Namespace") {
		return nil
	}
	s, err := newSubject(object)
	if err != nil {
		return nil
	}
	var problems []string
	for _, condition := range convention.Conditions(s.content) {
		if message, _ := condition["message"].(string); message != "" && condition["status"] == "True" {
			problems = append(problems, message)
		}
	}
	return problems
}
