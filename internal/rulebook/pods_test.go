package rulebook

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/utils/ptr"

	"github.com/kwait/kwait/internal/fixture"
)

func ruleWith(t *testing.T, settings string) *Rule {
	t.Helper()
	var book Book
	load(t, &book, "r.yaml", head+settings)
	return book.UserRule(database)
}

func objectWith(t *testing.T, fields string) map[string]any {
	t.Helper()
	return fixture.Parse(t, "example.com/v1 Database: [{"+fields+"}]")[0].Object.Object
}

func TestPodsOf(t *testing.T) {
	const (
		byHash = `  stale: status.?old.orValue(false)
  pods:
    labels: spec.labels
    revisionLabels: "{'hash': status.hash}"
    replicas: spec.size
`
		byImage  = "  pods: {labels: spec.labels, image: status.image}\n"
		byLabels = "  pods: {labels: spec.labels}\n"
		spec     = "spec: {labels: {app: db}}, "
	)
	app := map[string]string{"app": "db"}
	unknown := Pods{Labels: app}
	for name, c := range map[string]struct {
		rule, fields string
		want         Pods
		wantErr      string
	}{
		"revision": {
			rule: byHash, fields: "spec: {labels: {app: db}, size: 3}, status: {hash: b}",
			want: Pods{Labels: app, RevisionKnown: true, RevisionLabels: map[string]string{"hash": "b"}, Replicas: ptr.To(3)},
		},
		"no status":         {rule: byHash, fields: spec, want: unknown},
		"empty revision":    {rule: byHash, fields: spec + "status: {hash: ''}", want: unknown},
		"old generation":    {rule: byHash, fields: spec + "status: {hash: a, observedGeneration: 1}", want: unknown},
		"stale by the rule": {rule: byHash, fields: spec + "status: {hash: a, old: true}", want: unknown},
		"no labels":         {rule: byHash, fields: "status: {hash: a}"},
		"image": {
			rule: byImage, fields: spec + "status: {image: 'db:2'}",
			want: Pods{Labels: app, RevisionKnown: true, Image: "db:2"},
		},
		"empty image":     {rule: byImage, fields: spec + "status: {image: ''}", want: unknown},
		"labels alone":    {rule: byLabels, fields: spec, want: Pods{Labels: app, RevisionKnown: true}},
		"not strings":     {rule: byLabels, fields: "spec: {labels: {app: 1}}", wantErr: `"labels" of the rule at r.yaml:1`},
		"not a map":       {rule: byLabels, fields: "spec: {labels: db}", wantErr: "map of strings"},
		"not valid":       {rule: byLabels, fields: "spec: {labels: {app: 'a,b=c'}}", wantErr: "a valid label"},
		"text for number": {rule: byHash, fields: "spec: {labels: {}, size: a}", wantErr: "gives string, not int"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := ruleWith(t, c.rule).PodsOf(objectWith(t, c.fields))
			if (err != nil) != (c.wantErr != "") || err != nil && !strings.Contains(err.Error(), c.wantErr) {
				t.Fatalf("error %v, want %q", err, c.wantErr)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSettlesFreshness(t *testing.T) {
	var none *Rule
	for fields, want := range map[string]bool{
		"":                                                false,
		"status: {conditions: [Ready=True]}":              false,
		"status: {observedGeneration: 5f7c9d}":            false,
		"status: {observedGeneration: '2'}":               true,
		"status: {conditions: [Ready=True @1]}":           true,
		"status: {a: {conditions: [Up=True @2]}}":         true,
		"status: {parents: [{conditions: [Up=True @2]}]}": true,
		"status: {history: [{conditions: [Up=True @2]}]}": false,
	} {
		if got := none.SettlesFreshness(objectWith(t, fields)); got != want {
			t.Errorf("%s: %t, want %t", fields, got, want)
		}
	}
	for setting, want := range map[string]bool{
		"checksGeneration: true": true, "ignoreGeneration: true": true, "stale: status.old": false,
	} {
		if got := ruleWith(t, "  "+setting).SettlesFreshness(objectWith(t, "")); got != want {
			t.Errorf("%s: %t, want %t", setting, got, want)
		}
	}
}
