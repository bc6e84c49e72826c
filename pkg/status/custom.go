package status

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kwait/kwait/internal/convention"
	"github.com/kwait/kwait/internal/redact"
	"github.com/kwait/kwait/internal/rulebook"
	"github.com/kwait/kwait/pkg/reason"
)

// computeCustom judges an object by the caller's Func, the user's rule, the built-in rule or the conventions, whichever
// comes first. The operator's own reason goes in the message, where it cannot be taken for a code of package reason.
func computeCustom(object *unstructured.Unstructured, own Func, options Options) (Verdict, error) {
	rule, err := (*rulebook.Book)(options.Rules).Find(object.GroupVersionKind().GroupKind())
	if err != nil {
		return Verdict{}, fmt.Errorf("reading the built-in rules: %w", err)
	}
	if own != nil {
		// Only a rule knows that an operator does not keep observedGeneration up to date.
		if stale := convention.StaleStatus(object.Object); stale != "" && (rule == nil || !rule.IgnoreGeneration) {
			return Verdict{
				Status: InProgress, Reason: reason.Stale, Message: stale, Basis: BasisRule, Rule: "generation",
			}, nil
		}
		return own(&unstructured.Unstructured{Object: redact.Original(object.Object)})
	}
	var verdict Verdict
	if rule == nil {
		verdict = computeByConvention(object.Object, options)
	} else if verdict, err = computeByRule(object.Object, rule, options); err != nil {
		return Verdict{}, err
	}
	if field := convention.PauseField(object.Object); field != "" && verdict.Status == InProgress {
		verdict.Message += " (" + field + " is true)"
	}
	return verdict, nil
}

func computeByConvention(object map[string]any, options Options) Verdict {
	reading := convention.Read(object, convention.Options{})
	switch {
	case reading.State != convention.Unrecognised:
		return conventionVerdict(reading)
	case options.NoStatusSubresource:
		return Verdict{
			Status: Current, Reason: reason.Exists, Message: "exists; its kind has no status",
			Basis: BasisExists, Rule: "no status subresource",
		}
	default:
		return Verdict{
			Status: InProgress, Reason: reason.NoStatus, Message: noStatusMessage(object),
			Basis: BasisConvention, Rule: "no status",
		}
	}
}

func conventionVerdict(reading convention.Reading) Verdict {
	verdict := Verdict{Message: reading.Message, Basis: BasisConvention, Rule: reading.Convention}
	switch reading.State {
	case convention.Ready:
		verdict.Status, verdict.Reason = Current, reason.Ready
	case convention.Failed:
		verdict.Status, verdict.Reason = Failed, reason.Failed
	case convention.Stale:
		verdict.Status, verdict.Reason = InProgress, reason.Stale
	case convention.Waiting, convention.Unrecognised:
		verdict.Status, verdict.Reason = InProgress, reason.NotReady
	}
	return verdict
}

func hasCustomStatus(object map[string]any) bool {
	fields, isMap := object["status"].(map[string]any)
	return len(fields) > 0 || (!isMap && object["status"] != nil)
}

// noStatusMessage is for a status that is absent, or says nothing recognisable.
func noStatusMessage(object map[string]any) string {
	if hasCustomStatus(object) {
		return "its status does not say yet whether it is ready"
	}
	return "no status yet; is its controller running?"
}
