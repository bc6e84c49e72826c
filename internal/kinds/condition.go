package kinds

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// IsBehind tells that a status describes an older generation. An observed generation of zero means that none is
// reported.
func IsBehind(observed, generation int64) bool { return observed != 0 && observed < generation }

// Condition is what the conditions of all built-in kinds have in common.
type Condition struct {
	Status             metav1.ConditionStatus
	Reason, Message    string
	LastTransitionTime metav1.Time
	// ObservedGeneration is zero for a kind whose conditions have none.
	ObservedGeneration int64
}

// IsTrue is false for a condition that is absent.
func (c Condition) IsTrue() bool { return c.Status == metav1.ConditionTrue }

// Trouble gives the message of a condition that is true when something is wrong, and otherwise "".
func (c Condition) Trouble() string {
	if !c.IsTrue() {
		return ""
	}
	return c.Message
}

// FindCondition gives the zero Condition if there is none of that type. Each built-in kind has a struct of its own for
// its conditions, and they share only the names of their fields.
func FindCondition[C any, T ~string](conditions []C, conditionType T) Condition {
	for i := range conditions {
		fields := reflect.ValueOf(&conditions[i]).Elem()
		if fields.FieldByName("Type").String() != string(conditionType) {
			continue
		}
		found := Condition{
			Status: metav1.ConditionStatus(fields.FieldByName("Status").String()),
			Reason: fields.FieldByName("Reason").String(), Message: fields.FieldByName("Message").String(),
		}
		found.LastTransitionTime, _ = reflect.TypeAssert[metav1.Time](fields.FieldByName("LastTransitionTime"))
		if generation := fields.FieldByName("ObservedGeneration"); generation.CanInt() {
			found.ObservedGeneration = generation.Int()
		}
		return found
	}
	return Condition{}
}
