package workload

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	operators "k8s.io/apimachinery/pkg/selection"
)

// maxValues bounds the values of one key in a selector. More would make a long URL and save little.
const maxValues = 50

// Covering gives one selector that matches the pods of all the label sets, and
// few others. It is labels.Everything when they have no key in common.
func Covering(sets []map[string]string) labels.Selector {
	selector := labels.NewSelector()
	if len(sets) == 0 {
		return selector
	}
	for key := range sets[0] {
		values := map[string]bool{}
		shared := true
		for _, set := range sets {
			value, found := set[key]
			values[value] = true
			shared = shared && found
		}
		if !shared {
			continue
		}
		operator := operators.In
		if len(values) > maxValues {
			operator, values = operators.Exists, nil
		}
		if requirement, err := labels.NewRequirement(key, operator, slices.Sorted(maps.Keys(values))); err == nil {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}
