package goal

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
)

// subject is an object as checks see it.
type subject struct {
	content map[string]any
	// secret forbids showing any value: not the object's, not the one that is
	// wanted, and not an evaluator's error, which may quote either.
	secret bool
}

func newSubject(object runtime.Object) (subject, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	content = redact.Original(content)
	kind := object.GetObjectKind().GroupVersionKind()
	_, typedSecret := object.(*corev1.Secret)
	return subject{content: content, secret: typedSecret || kind.Group == "" && kind.Kind == "Secret"}, err
}

func (s subject) field(path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(s.content, path...)
	return value
}

func (s subject) conditions() []map[string]any {
	list, _ := s.field("status", "conditions").([]any)
	conditions := make([]map[string]any, 0, len(list))
	for _, item := range list {
		if condition, ok := item.(map[string]any); ok {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

// isBehind tells whether an observedGeneration is there, and is an older one.
func (s subject) isBehind(observedGeneration any) bool {
	observed, reported := integer(observedGeneration)
	generation, _ := integer(s.field("metadata", "generation"))
	return reported && observed < generation
}

func (s subject) isStale() bool {
	return s.isBehind(s.field("status", "observedGeneration"))
}

func integer(value any) (int64, bool) {
	switch value := value.(type) {
	case int64:
		return value, true
	case int:
		return int64(value), true
	case float64:
		return int64(value), true
	case string:
		number, err := strconv.ParseInt(value, 10, 64)
		return number, err == nil
	}
	return 0, false
}

// clip redacts a value, and keeps a message short when a field holds a whole file.
func clip(value string) string { return text.ClipTo(redact.Text(value), 200) }
