package rules_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kwait/kwait/internal/fixture"
	"github.com/kwait/kwait/internal/rulebook"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
)

func catalogueRules(t *testing.T, set *rules.Set) []*rulebook.Rule {
	t.Helper()
	all, err := (*rulebook.Book)(set).Catalogue()
	if err != nil || len(all) == 0 {
		t.Fatalf("%d rules, error %v", len(all), err)
	}
	return all
}

func catalogueCases(t *testing.T) map[string][]fixture.Case {
	t.Helper()
	files, err := filepath.Glob("testdata/catalogue/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files, error %v", len(files), err)
	}
	cases := map[string][]fixture.Case{}
	for _, file := range files {
		cases[strings.TrimSuffix(filepath.Base(file), ".yaml")] = fixture.Read(t, file)
	}
	return cases
}

func judge(t *testing.T, c fixture.Case, set *rules.Set) status.Verdict {
	t.Helper()
	verdict, err := status.Compute(c.Object, status.Options{Rules: set})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

// outcome is the status, except that a failure which the operator retries is "Retrying".
func outcome(verdict status.Verdict) string {
	if verdict.Reason == reason.Retrying {
		return reason.Retrying
	}
	return string(verdict.Status)
}

func TestCatalogueVerdicts(t *testing.T) {
	set := rules.Catalogue()
	for project, cases := range catalogueCases(t) {
		for _, c := range cases {
			t.Run(project+"/"+c.Name, func(t *testing.T) {
				before := c.Object.DeepCopy()
				got := judge(t, c, set)
				if outcome(got) != c.Want || !strings.Contains(got.Message, c.Says) {
					t.Errorf("%s: %q, want %s with %q", outcome(got), got.Message, c.Want, c.Says)
				}
				if got.Reason == reason.NoStatus {
					t.Error("a wait would assume that it is ready")
				}
				if strings.Contains(got.Message, "cannot evaluate") || (got.Status != status.Current && strings.Contains(got.Message, "expression of its rule")) {
					t.Errorf("the message does not say why: %q", got.Message)
				}
				if diff := cmp.Diff(before, c.Object); diff != "" {
					t.Errorf("the object changed:\n%s", diff)
				}
			})
		}
	}
}

// A rule must have a fixture for each status that it can give, and one that the conventions alone get wrong.
func TestEveryRuleHasFixturesAndIsNeeded(t *testing.T) {
	set := rules.Catalogue()
	given, needed := map[*rulebook.Rule]map[string]bool{}, map[*rulebook.Rule]bool{}
	for _, cases := range catalogueCases(t) {
		for _, c := range cases {
			rule, _ := (*rulebook.Book)(set).Find(c.Object.GroupVersionKind().GroupKind())
			with, without := judge(t, c, set), judge(t, c, nil)
			if given[rule] == nil {
				given[rule] = map[string]bool{}
			}
			given[rule][outcome(with)] = true
			needed[rule] = needed[rule] || outcome(with) != outcome(without) || without.Reason == reason.NoStatus
		}
	}
	for _, rule := range catalogueRules(t, set) {
		for want, applies := range map[string]bool{
			"Current":    true,
			"InProgress": (!rule.NoStatus && rule.Retrying == nil) || rule.Current != nil || rule.InProgress != nil,
			"Failed":     rule.Failed != nil,
			"Retrying":   rule.Retrying != nil,
		} {
			if applies && !given[rule][want] {
				t.Errorf("%s:%d has no fixture that is %s", rule.File, rule.Line, want)
			}
		}
		if !needed[rule] {
			t.Errorf("%s:%d changes no fixture's verdict; add the case that it is for, or remove it", rule.File, rule.Line)
		}
	}
}

// What "kwait rules" prints must compile as a user's file, and judge as the catalogue does.
func TestPrintedCatalogueJudgesAlike(t *testing.T) {
	builtIn, copied := rules.Catalogue(), &rules.Set{}
	text, err := rulebook.Format(catalogueRules(t, builtIn))
	if err != nil {
		t.Fatal(err)
	}
	if err := copied.Load("copy.yaml", strings.NewReader(text)); err != nil {
		t.Fatal(err)
	}
	for project, cases := range catalogueCases(t) {
		for _, c := range cases {
			if got := judge(t, c, copied); outcome(got) != c.Want {
				t.Errorf("%s/%s: %s (%s), want %s", project, c.Name, got.Status, got.Message, c.Want)
			}
		}
	}
}

func TestCatalogueNeverMatchesOnAName(t *testing.T) {
	for _, rule := range catalogueRules(t, rules.Catalogue()) {
		for _, e := range rule.Expressions() {
			if strings.Contains(e.Source, "metadata.name") || (e != rule.Message && strings.Contains(e.Source, "message")) {
				t.Errorf("%s:%d: %s reads a name or free text", rule.File, rule.Line, e.Key)
			}
		}
	}
}

func BenchmarkFirstVerdict(b *testing.B) {
	object := fixture.Read(b, "testdata/catalogue/cert-manager.yaml")[0].Object
	for b.Loop() {
		if _, err := status.Compute(object, status.Options{Rules: rules.Catalogue()}); err != nil {
			b.Fatal(err)
		}
	}
}
