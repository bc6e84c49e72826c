package goal

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/text"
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
	var finalizers []string
	for _, name := range meta.GetFinalizers() {
		finalizers = append(finalizers, name+finalizerNotes[name])
	}
	if len(finalizers) == 1 {
		message += ", held by finalizer " + finalizers[0]
	} else if len(finalizers) > 1 {
		message += ", held by finalizers " + strings.Join(finalizers, ", ")
	}
	return verdict(status.Terminating, reason.Deleting, text.Join(message, text.Clauses(namespaceProblems(object)...)))
}

// finalizerNotes says what each of Kubernetes' own finalizers waits for.
var finalizerNotes = map[string]string{
	metav1.FinalizerDeleteDependents:             " (until its dependents are gone)",
	metav1.FinalizerOrphanDependents:             " (until its dependents have no owner)",
	"kubernetes.io/pvc-protection":               " (until no pod uses it)",
	"kubernetes.io/pv-protection":                " (until no claim is bound to it)",
	"customresourcecleanup.apiextensions.k8s.io": " (until its custom resources are gone)",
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
