package evaluate

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// Of a namespace's remaining content, objects of this many resources are named.
const maxContentResources = 5

// The namespace controller writes "configmaps. has 2 resource instances, widgets.example.com has 1 resource instances".
var remainingResource = regexp.MustCompile(`(\S+) has \d+ resource instances`)

// Content asks for some of the objects that are left in a namespace.
type Content struct {
	// Report is the condition's message. They are read again when it changes.
	Report    string
	Resources []schema.GroupResource
}

// Holder is an object that keeps its namespace from going.
type Holder struct {
	ID         target.ID
	Finalizers []string
}

// remainingContent gives nil for anything but a Namespace that has been found to have some.
func remainingContent(object Object) *Content {
	if object.GetDeletionTimestamp() == nil {
		return nil
	}
	namespace, isNamespace := asTyped(object).(*corev1.Namespace)
	if !isNamespace {
		return nil
	}
	for _, condition := range namespace.Status.Conditions {
		if condition.Type != corev1.NamespaceContentRemaining || condition.Status != corev1.ConditionTrue {
			continue
		}
		content := &Content{Report: condition.Message}
		for _, match := range remainingResource.FindAllStringSubmatch(condition.Message, maxContentResources) {
			content.Resources = append(content.Resources, schema.ParseGroupResource(match[1]))
		}
		return content
	}
	return nil
}

// nameHolders adds the objects that hold a namespace to its message, whose conditions only count them.
func (e *evaluation) nameHolders(verdict status.Verdict) status.Verdict {
	if e.snapshot.content == nil {
		return verdict
	}
	e.needs.Content = e.snapshot.content
	var names []string
	for _, holder := range e.Holders {
		name := PathText(holder.ID)
		if len(holder.Finalizers) > 0 {
			name += " (finalizer " + strings.Join(holder.Finalizers, ", ") + ")"
		}
		names = append(names, name)
	}
	if len(names) > 0 {
		const deleting = "being deleted"
		rest := strings.TrimPrefix(verdict.Message, deleting)
		verdict.Message = deleting + ", waiting for " + text.Clip(strings.Join(names, ", ")) + rest
	}
	return verdict
}
