package status

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/revision"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status/rules"
	"github.com/kwait/kwait/pkg/target"
)

// Func judges an object that exists, in place of [Compute].
type Func func(*unstructured.Unstructured) (Verdict, error)

// Options is what [Compute] may know besides the object. The zero value works.
type Options struct {
	// Strict also waits for what many clusters never provide: an Ingress's address.
	Strict bool
	// Manifest is what was applied, or nil.
	Manifest *target.Manifest
	// Rules judge custom kinds. With nil, only the conventions do.
	Rules *rules.Set
	// NoStatusSubresource tells that discovery shows no /status for the kind.
	NoStatusSubresource bool
}

// Compute judges an object, which may be unstructured or typed. A typed object
// of a built-in kind is the fastest, as it is neither converted nor copied.
// Metadata alone is enough for kinds that only have to exist.
//
// An object too malformed to judge gives Unknown and an error. Compute never
// changes the object, and is safe for concurrent use.
func Compute(object runtime.Object, options Options) (Verdict, error) {
	return Func(nil).Compute(object, options)
}

// Compute is [Compute] with f in place of the rules and the conventions, unless f is nil. It does not call f for an
// object that is being deleted, is older than its manifest, or has a status.observedGeneration that is behind.
func (f Func) Compute(object runtime.Object, options Options) (Verdict, error) {
	verdict, err := f.compute(object, options)
	if err != nil {
		verdict.Status = Unknown
	}
	// A caller of the library may pass an object that has not been redacted, and a rule may quote any of its fields.
	verdict.Message, verdict.Warning = redact.Text(verdict.Message), redact.Text(verdict.Warning)
	return verdict, redact.Error(err)
}

func (f Func) compute(object runtime.Object, options Options) (Verdict, error) {
	versioned, err := kindOf(object)
	if err != nil {
		return Verdict{}, err
	}
	kind := versioned.GroupKind()
	meta, err := metadataOf(object)
	if err != nil {
		return Verdict{}, malformed(kind, err)
	}
	if meta.GetDeletionTimestamp() != nil && !isExpiredJob(kind, object) {
		return terminating(meta), nil
	}
	if m := options.Manifest; m != nil && m.UID != "" && m.UID == meta.GetUID() && meta.GetGeneration() < m.Generation {
		return Verdict{
			Status: InProgress, Reason: reason.Stale, Basis: BasisRule, Rule: revision.RuleOlderGeneration,
			Message: fmt.Sprintf("generation %d is older than the applied generation %d",
				meta.GetGeneration(), m.Generation),
		}, nil
	}
	if f == nil && kinds.IsBuiltInGroup(kind.Group) && !options.Rules.HasUserRule(kind) {
		return computeBuiltIn(kinds.Successor(kind), object, options)
	}
	if _, partial := object.(*metav1.PartialObjectMetadata); partial {
		return Verdict{}, metadataOnly(kind)
	}
	content, err := contentOf(object)
	if err != nil {
		return Verdict{}, malformed(kind, err)
	}
	loose := &unstructured.Unstructured{Object: content}
	if loose.GetKind() == "" {
		// Only a typed object gets here without a kind. Its content is a copy, so setting the kind changes nothing for
		// the caller.
		loose.SetGroupVersionKind(versioned)
	}
	return computeCustom(loose, f, options)
}

func kindOf(object runtime.Object) (schema.GroupVersionKind, error) {
	if value := reflect.ValueOf(object); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return schema.GroupVersionKind{}, errors.New("there is no object to judge")
	}
	if kind := object.GetObjectKind().GroupVersionKind(); kind.Kind != "" && kind.Version != "" {
		return kind, nil
	}
	// Typed clients leave TypeMeta empty.
	if known, _, err := scheme.Scheme.ObjectKinds(object); err == nil {
		return known[0], nil
	}
	return schema.GroupVersionKind{}, errors.New("the object needs an apiVersion and a kind")
}

func terminating(meta metav1.Object) Verdict {
	message := "being deleted"
	if finalizers := meta.GetFinalizers(); len(finalizers) > 0 {
		message += ", held by " + plural(len(finalizers), "finalizer") + " " + strings.Join(finalizers, ", ")
	}
	return Verdict{Status: Terminating, Reason: reason.Deleting, Message: message, Basis: BasisRule, Rule: "deletion"}
}

func malformed(kind schema.GroupKind, err error) error {
	return fmt.Errorf("malformed %s: %w", kind.Kind, err)
}

func metadataOnly(kind schema.GroupKind) error {
	return fmt.Errorf("%s cannot be judged from its metadata: read the whole object", kind.Kind)
}
