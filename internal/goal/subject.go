package goal

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/text"
)

// subject is an object as checks see it.
type subject struct {
	content map[string]any
	// secret tells that the object is a Secret. A message must then show neither its values, nor the value that is
	// wanted, nor an evaluator's error, which may quote either.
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

func (s subject) isStale() bool { return convention.IsBehind(s.content, nil) }

// clip redacts a value, and keeps a message short when a field holds a whole file.
func clip(value string) string { return text.ClipTo(redact.Text(value), 200) }
