package status

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/internal/kinds"
)

// state is one state of a built-in kind, with the verdict that it must get.
type state struct {
	name string
	// body is the object without its apiVersion and kind.
	body    string
	options Options
	// want is "Status/Reason: message".
	want string
	// warning is part of the warning, or empty if there must be none.
	warning string
	// loose tells that the object cannot be decoded into its Go type.
	loose bool
}

type kindStates struct {
	apiVersion, kind string
	states           []state
}

func allStates() []kindStates {
	return slices.Concat(workloadStates(), runStates(), clusterStates(), everyKindStates())
}

func (k kindStates) object(t testing.TB, s state) *unstructured.Unstructured {
	t.Helper()
	return parseObject(t, "{apiVersion: "+k.apiVersion+", kind: "+k.kind+", "+s.body+"}")
}

func parseObject(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestBuiltInKinds(t *testing.T) {
	for _, k := range allStates() {
		for _, s := range k.states {
			t.Run(k.kind+"/"+s.name, func(t *testing.T) {
				object := k.object(t, s)
				got, err := Compute(object, s.options)
				if err != nil {
					t.Fatal(err)
				}
				if line := string(got.Status) + "/" + got.Reason + ": " + got.Message; line != s.want {
					t.Errorf("got  %s\nwant %s", line, s.want)
				}
				if !strings.Contains(got.Warning, s.warning) || s.warning == "" && got.Warning != "" {
					t.Errorf("warning is %q, want %q", got.Warning, s.warning)
				}
				if got.Rule == "" || got.Basis != BasisRule && got.Basis != BasisExists {
					t.Errorf("verdict rests on basis %q and rule %q", got.Basis, got.Rule)
				}
				if !s.loose && scheme.Scheme.Recognizes(object.GroupVersionKind()) {
					checkTyped(t, object, s.options, got)
				}
			})
		}
	}
}

// checkTyped also proves that a rule is given every field that it reads.
func checkTyped(t *testing.T, object *unstructured.Unstructured, options Options, want Verdict) {
	t.Helper()
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		t.Fatal(err)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed, true); err != nil {
		t.Fatal(err)
	}
	got, err := Compute(typed, options)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("as %T: error %v, and (-unstructured +typed):\n%s", typed, err, diff)
	}
}

func TestEveryRuleHasStates(t *testing.T) {
	for kind := range builtInRules {
		if !slices.ContainsFunc(allStates(), func(k kindStates) bool { return k.kind == kind }) {
			t.Errorf("no state of %s is tested", kind)
		}
	}
}

func TestKindsWithRulesAreReadWhole(t *testing.T) {
	for _, k := range allStates() {
		kind := k.object(t, state{}).GroupVersionKind().GroupKind()
		_, hasRule := builtInRules[k.kind]
		want := !hasRule && k.kind != "CronJob" || k.kind == "Secret"
		if got := kinds.OnlyExists(kind); got != want {
			t.Errorf("OnlyExists(%s) = %t", kind, got)
		}
	}
}
