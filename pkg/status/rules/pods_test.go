package rules_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/fixture"
	"github.com/kwait/kwait/internal/rulebook"
	"github.com/kwait/kwait/pkg/status/rules"
)

// describePods gives the form that testdata/pods.yaml has.
func describePods(pods rulebook.Pods) string {
	text := fmt.Sprintf("all(%s)", labels.Set(pods.Labels))
	if !pods.RevisionKnown {
		return text + " unknown"
	}
	text += fmt.Sprintf(" current(%s%s)", labels.Set(pods.RevisionLabels), pods.Image)
	if pods.Replicas != nil {
		text += fmt.Sprintf(" x%d", *pods.Replicas)
	}
	return text
}

func TestCatalogueNamesPods(t *testing.T) {
	set := rules.Catalogue()
	covered := map[*rulebook.Rule]bool{}
	for _, c := range fixture.Read(t, "testdata/pods.yaml") {
		rule, err := (*rulebook.Book)(set).Find(c.Object.GroupVersionKind().GroupKind())
		if err != nil {
			t.Fatal(err)
		}
		covered[rule] = true
		pods, err := rule.PodsOf(c.Object.Object)
		if got := describePods(pods); err != nil || got != c.Want {
			t.Errorf("%s: %s, %v; want %s", c.Name, got, err, c.Want)
		}
	}
	for _, rule := range catalogueRules(t, set) {
		if rule.HasPods() && !covered[rule] {
			t.Errorf("%s:%d has no case in testdata/pods.yaml", rule.File, rule.Line)
		}
	}
}
