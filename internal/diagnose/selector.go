package diagnose

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// More values than this would make a long address and save little.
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
		shared := !slices.ContainsFunc(sets, func(set map[string]string) bool {
			value, found := set[key]
			values[value] = true
			return !found
		})
		if !shared {
			continue
		}
		operator := selection.In
		if len(values) > maxValues {
			operator, values = selection.Exists, nil
		}
		if requirement, err := labels.NewRequirement(key, operator, slices.Sorted(maps.Keys(values))); err == nil {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}
