package status_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/fixture"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/status/rules"
)

func TestCustomKinds(t *testing.T) {
	const own = "{apiVersion: example.com/v1, kind: Database, "
	for _, c := range []struct {
		name, kind, rule, fields string
		noSubresource            bool
		// want is the status, reason, basis and rule.
		want, says string
	}{
		{name: "convention", fields: "cs: [Ready=True]", want: "Current Ready convention Ready condition"},
		{name: "operator's reason", fields: "cs: [Ready=False NoStatus no disk]", want: "InProgress NotReady convention Ready condition", says: "(NoStatus): no disk"},
		{name: "stale", fields: "cs: [Ready=True @1]", want: "InProgress Stale convention generation"},
		{name: "stalled", fields: "cs: [Stalled=True]", want: "Failed Failed convention Stalled condition"},
		{name: "no status", want: "InProgress NoStatus convention no status", says: "controller"},
		{name: "unknown status", fields: "status: {url: db}", want: "InProgress NoStatus convention no status", says: "does not say"},
		{name: "no subresource", noSubresource: true, want: "Current Exists exists no status subresource"},
		{name: "no subresource, but a status", noSubresource: true, fields: "status: {phase: Pending}", want: "InProgress NotReady convention phase"},
		{name: "suspended", fields: "spec: {suspend: true}, cs: [Ready=True @1]", want: "InProgress Stale convention generation", says: "spec.suspend is true"},

		{name: "rule beats convention", rule: own + "current: status.up}", fields: "status: {up: true, phase: Failed}", want: "Current Ready rule r.yaml:1"},
		{name: "rule is never assumed", rule: own + "current: status.up}", want: "InProgress NotReady rule r.yaml:1", says: "no status yet"},
		{name: "rule beats discovery", rule: own + "current: status.up}", noSubresource: true, want: "InProgress NotReady rule r.yaml:1"},
		{name: "rule shows what it read", rule: own + "current: status.count > 2}", fields: "status: {count: 1}", want: "InProgress NotReady rule r.yaml:1", says: "count is 1"},
		{name: "misspelt field", rule: own + "current: status.upp}", fields: "status: {up: true}", want: "InProgress RuleError rule r.yaml:1", says: `"current" of the rule at r.yaml:1: the object has no field "upp"`},
		{name: "error before current", rule: own + "failed: status.count > 'a', current: 'true'}", fields: "status: {count: 1}", want: "InProgress RuleError rule r.yaml:1", says: `"failed"`},
		{name: "stale failure", rule: own + `failed: "status.conditions.exists(c, c.type == 'Bad')", current: 'false'}`, fields: "cs: [Bad=True @1]", want: "InProgress Stale rule r.yaml:1"},
		{name: "retrying", rule: own + "retrying: status.bad, current: 'true'}", fields: "status: {bad: true}", want: "InProgress Retrying rule r.yaml:1", says: "bad is true"},
		{name: "failed before retrying", rule: own + "retrying: status.bad, failed: status.bad}", fields: "status: {bad: true}", want: "Failed Failed rule r.yaml:1"},
		{name: "stale retrying", rule: own + `retrying: "status.conditions.exists(c, c.type == 'Bad')", current: 'false'}`, fields: "cs: [Bad=True @1]", want: "InProgress Stale rule r.yaml:1"},
		{name: "stale by the rule", rule: own + "stale: status.old, failed: 'true'}", fields: "status: {old: true}", want: "InProgress Stale rule r.yaml:1", says: "before the last change"},
		{name: "broken message", rule: own + "current: status.up, message: status.up}", fields: "status: {up: true}", want: "Current Ready rule r.yaml:1", says: `cannot evaluate "message"`},
		{name: "empty message", rule: own + `current: status.up, message: "''"}`, fields: "status: {up: true}", want: "Current Ready rule r.yaml:1", says: "up is true"},
		{name: "boolean status stays for a user", rule: own + "current: 'status.conditions[0].status'}", fields: "cs: [{type: Up, status: true}]", want: "Current Ready rule r.yaml:1"},
		{name: "group rule and discovery", rule: "{apiVersion: example.com/v1, failed: status.bad}", noSubresource: true, want: "Current Exists exists r.yaml:1"},

		{name: "catalogue", kind: "keda.sh/v1alpha1 ScaledJob", fields: "cs: [{type: Ready, status: true}]", want: "Current Ready rule catalogue/keda"},
		{name: "catalogue and a field not yet written", kind: "velero.io/v1 Backup", fields: "status: {version: 1}", noSubresource: true, want: "InProgress NotReady rule catalogue/velero"},
		{name: "user's group beats catalogue's kind", kind: "velero.io/v1 Backup", rule: "{apiVersion: velero.io/v1, noStatus: true}", want: "Current Exists exists r.yaml:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			set := rules.Catalogue()
			if c.rule != "" {
				if err := set.Load("r.yaml", strings.NewReader(c.rule)); err != nil {
					t.Fatal(err)
				}
			}
			if c.kind == "" {
				c.kind = "example.com/v1 Database"
			}
			if before, list, ok := strings.Cut(c.fields, "cs: "); ok {
				c.fields = before + "status: {conditions: " + list + "}"
			}
			object := fixture.Parse(t, c.kind+": [{"+c.fields+"}]")[0].Object
			v, err := status.Compute(object, status.Options{Rules: set, NoStatusSubresource: c.noSubresource})
			got := strings.Join([]string{string(v.Status), v.Reason, string(v.Basis), v.Rule}, " ")
			if err != nil || got != c.want || !strings.Contains(v.Message, c.says) {
				t.Errorf("%s: %q, %v; want %s with %q", got, v.Message, err, c.want, c.says)
			}
		})
	}
}

// Argo CD's patch of its status drops a null from a map, and keeps one that is inside a list.
func TestANullInTheSpecIsNoChange(t *testing.T) {
	const source = `{repoURL: a, helm: {valuesObject: {replicas: 2, probe: null}}}`
	for spec, compared := range map[string]string{
		"source: " + source:         `source: {repoURL: a, helm: {valuesObject: {replicas: 2}}}`,
		"sources: [" + source + "]": "sources: [" + source + "]",
	} {
		object := &unstructured.Unstructured{}
		err := yaml.Unmarshal([]byte(`{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {destination: {}, `+spec+`},
  status: {health: {status: Healthy}, sync: {status: Synced, comparedTo: {destination: {}, `+compared+`}}}}`), object)
		if got, _ := status.Compute(object, status.Options{Rules: rules.Catalogue()}); err != nil || got.Status != status.Current {
			t.Errorf("%s: got %+v, %v", spec, got, err)
		}
	}
}
