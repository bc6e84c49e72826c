package status

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/rulebook"
)

// The reasons of verdicts on custom kinds. An operator's own reason goes in the
// message, where it cannot be taken for one of the words in package reason.
const (
	customReady     = "Ready"
	customExists    = "Exists"
	customNotReady  = "NotReady"
	customFailed    = "Failed"
	customRuleError = "RuleError"
)

// computeCustom judges an object by the user's rule, the built-in rule or the
// conventions, whichever comes first.
func computeCustom(object *unstructured.Unstructured, options Options) (Verdict, error) {
	verdict, err := judgeCustom(object, options)
	if hold := convention.Hold(object.Object); hold != "" && verdict.Status == InProgress {
		verdict.Message += " (" + hold + ")"
	}
	return verdict, err
}

func judgeCustom(object *unstructured.Unstructured, options Options) (Verdict, error) {
	rule, err := (*rulebook.Book)(options.Rules).Find(object.GroupVersionKind().GroupKind())
	if err != nil {
		return Verdict{}, fmt.Errorf("reading the built-in rules: %w", err)
	}
	if rule != nil {
		return judgeByRule(object.Object, rule, options)
	}
	reading := convention.Read(object.Object, convention.Options{})
	switch {
	case reading.State != convention.Unrecognised:
		return conventionVerdict(reading), nil
	case options.NoStatusSubresource:
		return Verdict{Status: Current, Reason: customExists, Message: "exists; its kind has no status", Basis: BasisExists, Rule: "no status subresource"}, nil
	default:
		return Verdict{Status: InProgress, Reason: reason.NoStatus, Message: silence(object.Object), Basis: BasisConvention, Rule: "no status"}, nil
	}
}

func conventionVerdict(reading convention.Reading) Verdict {
	verdict := Verdict{Status: InProgress, Reason: customNotReady, Message: reading.Message, Basis: BasisConvention, Rule: reading.Convention}
	switch reading.State {
	case convention.Ready:
		verdict.Status, verdict.Reason = Current, customReady
	case convention.Failed:
		verdict.Status, verdict.Reason = Failed, customFailed
	case convention.Stale:
		verdict.Reason = reason.Stale
	case convention.Waiting, convention.Unrecognised:
	}
	return verdict
}

func hasCustomStatus(object map[string]any) bool {
	fields, isMap := object["status"].(map[string]any)
	return len(fields) > 0 || (!isMap && object["status"] != nil)
}

// silence is the message for a status that gives nothing to go on.
func silence(object map[string]any) string {
	if hasCustomStatus(object) {
		return "its status does not say yet whether it is ready"
	}
	return "no status yet; is its controller running?"
}
