package goal

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// flags reads goals joined by " & ". One that starts with "!" is a --fail-on.
func flags(text string) target.Goal {
	var source target.Goal
	for part := range strings.SplitSeq(text, " & ") {
		if failOn, found := strings.CutPrefix(part, "!"); found {
			source.FailOn = append(source.FailOn, failOn)
		} else {
			source.For = append(source.For, part)
		}
	}
	return source
}

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

func judge(t *testing.T, goals string, object runtime.Object, options status.Options) status.Verdict {
	t.Helper()
	g, err := Compile(flags(goals))
	if err != nil {
		t.Fatal(err)
	}
	ready, err := status.Compute(object, options)
	if err != nil {
		t.Fatal(err)
	}
	return g.Judge(object, ready)
}

// expect takes, for each goal, the verdict as "Status/Reason: message [warning]".
func expect(t *testing.T, object runtime.Object, want map[string]string) {
	t.Helper()
	for goals, line := range want {
		v := judge(t, goals, object, status.Options{})
		got := string(v.Status) + "/" + v.Reason + ": " + v.Message
		if v.Warning != "" {
			got += " [" + v.Warning + "]"
		}
		if got != line {
			t.Errorf("%s:\ngot  %s\nwant %s", goals, got, line)
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	for goals, want := range map[string]string{
		"":                           "--for=: unknown form; use ready, create, delete, condition=",
		"Available":                  "did you mean condition=Available?",
		"redy":                       "did you mean ready?",
		"deleted":                    "did you mean delete?",
		"Condition=Ready":            "did you mean condition=Ready?",
		"{.status.phase}=Running":    "did you mean jsonpath={.status.phase}=Running?",
		"!delete":                    "--fail-on=delete: unknown form; use condition=",
		"delete & create":            "cannot be combined",
		"condition=Ready & delete":   "cannot be combined",
		"condition=":                 "write condition=TYPE",
		"condition=Ready=":           "write condition=TYPE",
		"jsonpath=":                  "expected one path",
		"jsonpath={}":                "expected one path",
		"jsonpath={.a":               "expected one path",
		"jsonpath={.a}{.b}":          "expected one path",
		"jsonpath={.a}!=b":           "expected one path",
		"jsonpath={.a}=":             "no value after",
		"jsonpath={.a}=''":           "no value after",
		"jsonpath={.a}==b":           "single =",
		"jsonpath={.a[}":             "unterminated",
		"jsonpath={.a range}":        "unexpected word range",
		"jsonpath={.a[?(@.b==Yes)]}": "unexpected word Yes",
		"jsonpath={.a[?(@.b='c')]}":  "unknown operator =",
		"cel=":                       "--for=cel=: ",
		"!cel=status.a ==":           "--fail-on=cel=status.a ==: column",
		"cel=1 + 1":                  "bool",
	} {
		if _, err := Compile(flags(goals)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v, want %q", goals, err, want)
		}
	}
}

func TestWhatAGoalNeeds(t *testing.T) {
	type needs struct{ ready, delete, createOnly, fields bool }
	for goals, want := range map[string]needs{
		"Ready":                    {ready: true},
		"DELETE & delete":          {delete: true},
		"create":                   {createOnly: true},
		"create & ready":           {ready: true},
		"create & condition=Ready": {fields: true},
		"!condition=Failed":        {ready: true, fields: true},
		"create & !cel=true":       {createOnly: true, fields: true},
		"delete & !cel=true":       {delete: true, fields: true},
	} {
		g, err := Compile(flags(goals))
		if err != nil {
			t.Fatal(err)
		}
		if got := (needs{g.Ready(), g.Delete(), g.CreateOnly(), g.NeedsFields()}); got != want {
			t.Errorf("%s: got %+v, want %+v", goals, got, want)
		}
	}
}

const widget = `
apiVersion: example.com/v1
kind: Widget
metadata: {generation: 2, labels: {app.kubernetes.io/name: shop}}
spec: {size: 3, enabled: true, ratio: 0.5, note: " a=b ", empty: "", nothing: null, none: []}
status:
  observedGeneration: 2
  phase: Running
  ports: [{port: 80}, {port: 443}]
  conditions:
  - junk
  - {type: Ready, status: "True"}
  - {type: Synced, status: "False", reason: Throttled, message: try later}
  - {type: Old, status: "True", observedGeneration: 1}
`

func TestCondition(t *testing.T) {
	expect(t, parse(t, widget), map[string]string{
		"condition=Ready":        "Current/GoalMet: condition Ready is True",
		"condition=rEADY=tRUE":   "Current/GoalMet: condition Ready is True",
		"condition=Synced=false": "Current/GoalMet: condition Synced is False: try later",
		"condition=Synced":       "InProgress/GoalNotMet: condition Synced is False, not True: try later",
		"condition=Old":          "InProgress/GoalNotMet: condition Old describes an older generation",
		"condition=Redy=False":   "InProgress/GoalNotMet: no condition Redy yet (it has Ready, Synced, Old)",
	})
}

func TestJSONPath(t *testing.T) {
	expect(t, parse(t, widget), map[string]string{
		"jsonpath={.status.phase}=Running":    `Current/GoalMet: {.status.phase} is "Running"`,
		"jsonpath=status.phase='Running'":     `Current/GoalMet: {.status.phase} is "Running"`,
		`jsonpath={status.phase}="Running"`:   `Current/GoalMet: {.status.phase} is "Running"`,
		"jsonpath=.status.phase=running":      `InProgress/GoalNotMet: {.status.phase} is "Running", not "running"`,
		"jsonpath={.spec.size}=3":             `Current/GoalMet: {.spec.size} is "3"`,
		"jsonpath={.spec.size}=3.0":           `InProgress/GoalNotMet: {.spec.size} is "3", not "3.0"`,
		"jsonpath={.spec.ratio}=0.5":          `Current/GoalMet: {.spec.ratio} is "0.5"`,
		"jsonpath={.spec.enabled}=true":       `Current/GoalMet: {.spec.enabled} is "true"`,
		"jsonpath={.spec.note}=a=b":           `Current/GoalMet: {.spec.note} is "a=b"`,
		"jsonpath={.spec.empty}":              "Current/GoalMet: {.spec.empty} is set",
		"jsonpath={.status.ports}":            "Current/GoalMet: {.status.ports} is set",
		"jsonpath={.status.address}":          "InProgress/GoalNotMet: {.status.address} is not set",
		"jsonpath={.spec.none[0].ip}":         "InProgress/GoalNotMet: {.spec.none[0].ip} is not set",
		"jsonpath={.status.ports[*].port}=80": "InProgress/GoalError: {.status.ports[*].port} gives 2 values, not one; narrow the path, or use cel=",
		"jsonpath={.status.ports}=80":         "InProgress/GoalError: {.status.ports} is a map or a list, which cannot be compared with a value; lead the path to one field",
		"jsonpath={.spec.size[0]}":            "InProgress/GoalError: {.spec.size[0]} cannot be evaluated: int64 is not array or slice",

		`jsonpath={.metadata.labels.app\.kubernetes\.io/name}=shop`:     `Current/GoalMet: {.metadata.labels.app\.kubernetes\.io/name} is "shop"`,
		`jsonpath={.status.conditions[?(@.type=="Ready")].status}=True`: `Current/GoalMet: {.status.conditions[?(@.type=="Ready")].status} is "True"`,
		`jsonpath=.status.ports[?(@.port!=80)].port=443`:                `Current/GoalMet: {.status.ports[?(@.port!=80)].port} is "443"`,
	})
}

func TestCEL(t *testing.T) {
	expect(t, parse(t, widget), map[string]string{
		"cel=spec.size >\n  2":  "Current/GoalMet: spec.size > 2 is true",
		"cel=spec.size > 3":     "InProgress/GoalNotMet: spec.size > 3 is false",
		"cel=status.count > 0":  `InProgress/GoalNotMet: status.count > 0 cannot be evaluated yet: the object has no field "count"`,
		"cel=spec.size / 0 > 1": "InProgress/GoalError: spec.size / 0 > 1 cannot be evaluated: division by zero",

		"cel=status.conditions.exists(c, c.type == 'Old')": "InProgress/GoalNotMet: its status describes an older generation",
	})
}

func TestGoalsCombine(t *testing.T) {
	expect(t, parse(t, widget), map[string]string{
		"create": "Current/Exists: exists",
		"condition=Ready & jsonpath={.spec.size}":  "Current/GoalMet: condition Ready is True; {.spec.size} is set",
		"condition=Ready & jsonpath={.spec.other}": "InProgress/GoalNotMet: {.spec.other} is not set",
		"jsonpath={.spec.other} & condition=Ready": "InProgress/GoalNotMet: {.spec.other} is not set",

		"condition=Ready & !condition=Synced=False":         "Failed/FailOn: --fail-on matched: condition Synced is False: try later",
		"delete & !cel=spec.enabled":                        "Failed/FailOn: --fail-on matched: spec.enabled is true",
		"!cel=false & !jsonpath={.status.ports[*].port}=80": `Failed/FailOn: --fail-on matched: {.status.ports[*].port} is "80"`,
		"create & !condition=Old & !cel=status.failed > 0":  "Current/Exists: exists",
		"create & !cel=spec.size / 0 > 1":                   "Current/Exists: exists [--fail-on did not count: spec.size / 0 > 1 cannot be evaluated: division by zero]",
	})
	expect(t, parse(t, `{apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}}`), map[string]string{
		"ready & jsonpath={.status.phase}": "InProgress/Unbound: not yet bound to a volume",
		// With Unbound here, the loop could pass a claim that waits for its first consumer.
		"ready & jsonpath={.status.phase}=Bound": `InProgress/GoalNotMet: {.status.phase} is "Pending", not "Bound"`,
	})
}

func TestStaleStatus(t *testing.T) {
	object := parse(t, `{apiVersion: example.com/v1, kind: Widget, metadata: {uid: u, generation: 2}, spec: {size: 1},
		status: {observedGeneration: "1", phase: Broken, conditions: [{type: Ready, status: "True"}, {type: Fresh, status: "True", observedGeneration: 2}]}}`)
	expect(t, object, map[string]string{
		"condition=Ready":                 "InProgress/Stale: condition Ready describes an older generation",
		"condition=Fresh":                 "Current/GoalMet: condition Fresh is True",
		"cel=status.phase == 'Broken'":    "InProgress/Stale: its status describes an older generation",
		"cel=spec.size == 1":              "Current/GoalMet: spec.size == 1 is true",
		"jsonpath={.status.phase}=Broken": `Current/GoalMet: {.status.phase} is "Broken"`,

		"create & !condition=Ready & !jsonpath={.status.phase}=Broken & !cel=status.phase == 'Broken'": "Current/Exists: exists",
	})
	applied := status.Options{Manifest: &target.Manifest{UID: "u", Generation: 3}}
	if got := judge(t, "condition=Fresh", object, applied); got.Status != status.InProgress {
		t.Errorf("an object older than its manifest got %+v", got)
	}
}

func TestFailureEndsTheWaitUnlessTheGoalIsMet(t *testing.T) {
	const failed = "Failed/DeadlineExceeded: failed: DeadlineExceeded"
	expect(t, parse(t, `{apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Failed, status: "True", reason: DeadlineExceeded}]}}`), map[string]string{
		"condition=Complete":           failed,
		"jsonpath={.status.succeeded}": failed,
		"cel=status.succeeded > 0":     failed,
		"ready & condition=Failed":     failed,
		"condition=Failed":             "Current/GoalMet: condition Failed is True: DeadlineExceeded",
		"create":                       "Current/Exists: exists",
		"delete":                       "InProgress/NotDeleted: still exists, and is not being deleted",
	})
}

func TestObjectBeingDeleted(t *testing.T) {
	const warning = " [the goal is met, but the object is being deleted]"
	expect(t, parse(t, `{apiVersion: v1, kind: Pod, metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"},
		status: {conditions: [{type: Ready, status: "True"}, {type: DisruptionTarget, status: "True"}]}}`), map[string]string{
		"condition=Ready":                        "Terminating/Deleting: being deleted; its Ready condition no longer counts",
		"condition=DisruptionTarget":             "Current/GoalMet: condition DisruptionTarget is True" + warning,
		"jsonpath={.metadata.deletionTimestamp}": "Current/GoalMet: {.metadata.deletionTimestamp} is set" + warning,
		"create":                                 "Current/Exists: exists" + warning,
		"delete":                                 "Terminating/Deleting: being deleted",
	})
	expect(t, parse(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {deletionTimestamp: "2030-01-01T00:00:00Z", finalizers: [kubernetes.io/pvc-protection, a/b]}}`), map[string]string{
		"delete": "Terminating/Deleting: being deleted, held by finalizers kubernetes.io/pvc-protection (until no pod uses it), a/b",
	})
	expect(t, &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}, Finalizers: []string{"a/b"}},
		Status: corev1.NamespaceStatus{Conditions: []corev1.NamespaceCondition{
			{Type: corev1.NamespaceDeletionDiscoveryFailure, Status: corev1.ConditionFalse, Message: "all discovered"},
			{Type: corev1.NamespaceContentRemaining, Status: corev1.ConditionTrue, Message: "2 pods remain"},
		}},
	}, map[string]string{"delete": "Terminating/Deleting: being deleted, held by finalizer a/b: 2 pods remain"})
}

func TestSecretValuesAreNeverShown(t *testing.T) {
	const value = "aHVudGVyMg=="
	secret := parse(t, `{apiVersion: v1, kind: Secret, data: {key: `+value+`}}`)
	for goals, want := range map[string]status.Status{
		"jsonpath={.data.key}":                            status.Current,
		"jsonpath={.data.key}=" + value:                   status.Current,
		"jsonpath={.data.key}=other":                      status.InProgress,
		"jsonpath={.data[?(@.a)]}":                        status.InProgress,
		"!jsonpath={.data.key}=" + value:                  status.Failed,
		"cel=data.key == '" + value + "'":                 status.Current,
		"cel=data[data.key] == ''":                        status.InProgress,
		"!cel=timestamp(data.key) == timestamp(data.key)": status.Current,
	} {
		got := judge(t, goals, secret, status.Options{})
		if got.Status != want || strings.Contains(got.Message+got.Warning, value) {
			t.Errorf("%s: got %+v, want %s with no value", goals, got, want)
		}
	}
}

func TestLongValuesAreClipped(t *testing.T) {
	object := &corev1.ConfigMap{Data: map[string]string{"file": strings.Repeat("é", 1<<16)}}
	if got := judge(t, "jsonpath={.data.file}=x", object, status.Options{}); len(got.Message) > 500 || !strings.Contains(got.Message, `é..."`) {
		t.Errorf("got %d bytes: %.500s", len(got.Message), got.Message)
	}
}

func TestRandomPathsAreRefusedOrJudgedAlikeOnEveryGoroutine(t *testing.T) {
	pieces := []string{".spec", ".status", ".conditions", ".ports", ".nothing", ".none", ".size", ".*", "..port", "[0]", "[*]", "[-1:]", "[0,1]", "[::0]", "['a']",
		"[?(@.port>80)]", "[?(@.type)]", `[?(@.type=="Ready")]`, "[?(@==1.5)]", "[?(", ")]", "[", " range", " end", `"`, "@", "$", "=", "=1", `\`}
	random := rand.New(rand.NewPCG(3, 4))
	object := parse(t, widget)
	compiled := 0
	for range 5000 {
		text := "jsonpath="
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		g, err := Compile(target.Goal{For: []string{text}})
		if err != nil {
			continue
		}
		compiled++
		var verdicts [2]status.Verdict
		var group sync.WaitGroup
		for i := range verdicts {
			group.Go(func() { verdicts[i] = g.Judge(object, status.Verdict{}) })
		}
		group.Wait()
		if verdicts[0].Status != verdicts[1].Status || verdicts[0].Message == "" {
			t.Fatalf("%s: got %+v", text, verdicts)
		}
	}
	if compiled < 1000 {
		t.Errorf("only %d paths compiled", compiled)
	}
}
