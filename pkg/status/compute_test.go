package status

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/pkg/status/rules"
	"github.com/kwait/kwait/pkg/target"
)

func everyKindStates() []kindStates {
	const one = "replicas: 1, updatedReplicas: 1, availableReplicas: 1"
	applied := Options{Manifest: &target.Manifest{UID: "u", Generation: 3}}
	plain := []state{
		{name: "exists", body: `metadata: {name: a}`, want: "Current/Exists: exists"},
		{name: "being deleted", body: `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z", finalizers: [a/b, c/d]}`, want: "Terminating/Deleting: being deleted, held by finalizers a/b, c/d"},
	}
	return []kindStates{
		{"v1", "ConfigMap", plain},
		{"v1", "Namespace", plain},
		{"v1", "ServiceAccount", plain},
		{"batch/v1", "CronJob", plain},
		{"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", plain},
		{"networking.k8s.io/v1", "NetworkPolicy", plain},
		{"extensions/v1beta1", "Deployment", []state{{name: "retired group", body: seen("replicas: 2", one), want: "InProgress/Creating: 1 of 2 pods created"}}},
		{"apps/v1", "Deployment", []state{
			{name: "older than what was applied", body: `metadata: {uid: u, generation: 2}, status: {observedGeneration: 2, ` + one + `}`, options: applied, want: "InProgress/Stale: generation 2 is older than the applied generation 3"},
			{name: "newer than what was applied", body: `metadata: {uid: u, generation: 4}, status: {observedGeneration: 4, ` + one + `}`, options: applied, want: "Current/Available: 1 of 1 pod available"},
			{name: "created anew since it was applied", body: `metadata: {uid: v, generation: 1}, status: {observedGeneration: 1, ` + one + `}`, options: applied, want: "Current/Available: 1 of 1 pod available"},
			{name: "deleted after it failed", body: `metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}, status: {observedGeneration: 1, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}`, want: "Terminating/Deleting: being deleted"},
			{name: "nulls", body: `metadata: {deletionTimestamp: null}, spec: null, status: {observedGeneration: 1, conditions: null, ` + one + `}`, want: "Current/Available: 1 of 1 pod available"},
			{name: "digits in strings", loose: true, body: `metadata: {generation: "2"}, spec: {replicas: "2"}, status: {observedGeneration: "2", replicas: "2", updatedReplicas: "2", availableReplicas: "2"}`, want: "Current/Available: 2 of 2 pods available"},
			{name: "stale digits in strings", loose: true, body: `metadata: {generation: 10}, status: {observedGeneration: "9", ` + one + `}`, want: "InProgress/Stale: generation 10 not yet seen by its controller"},
			{name: "faults in fields that no rule reads", loose: true, body: `metadata: {labels: {version: 1}}, spec: {template: 7}, status: {observedGeneration: 1, ` + one + `}`, want: "Current/Available: 1 of 1 pod available"},
		}},
		{"batch/v1", "Job", []state{{name: "True with no quotes", loose: true, body: `status: {conditions: [{type: Failed, status: False}, {type: Complete, status: True}]}`, want: "Current/Completed: completed"}}},
	}
}

func TestObjectsThatCannotBeJudged(t *testing.T) {
	partial := func(apiVersion, kind string) runtime.Object {
		return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}}
	}
	token := Options{Manifest: &target.Manifest{ServiceAccountToken: true}}
	for _, test := range []struct {
		object  runtime.Object
		options Options
		want    string
	}{
		{object: nil, want: "no object"},
		{object: (*appsv1.Deployment)(nil), want: "no object"},
		{object: &unstructured.Unstructured{}, want: "needs an apiVersion and a kind"},
		{object: parseObject(t, `{kind: Deployment}`), want: "needs an apiVersion and a kind"},
		{object: parseObject(t, `{apiVersion: v1, kind: Deployment}`), want: `belongs to the API group "apps"`},
		{object: parseObject(t, `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: many}}`), want: "malformed Deployment: spec.replicas holds an unexpected string"},
		{object: parseObject(t, `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 4294967296}}`), want: "spec.replicas holds an unexpected number"},
		{object: parseObject(t, `{apiVersion: apps/v1, kind: Deployment, spec: []}`), want: "spec is not a map"},
		{object: parseObject(t, `{apiVersion: v1, kind: Pod, status: {containerStatuses: [7]}}`), want: "status.containerStatuses holds an unexpected number"},
		{object: parseObject(t, `{apiVersion: v1, kind: ConfigMap, metadata: {deletionTimestamp: soon}}`), want: "malformed ConfigMap"},
		{object: partial("apps/v1", "Deployment"), want: "cannot be judged from its metadata"},
		{object: partial("example.com/v1", "Widget"), want: "cannot be judged from its metadata"},
		{object: partial("v1", "Secret"), options: token, want: "cannot be judged from its metadata"},
	} {
		got, err := Compute(test.object, test.options)
		if got.Status != Unknown || err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%v: got %s and error %v, want Unknown and %q", test.object, got.Status, err, test.want)
		}
	}
}

func TestFormsOfAnObject(t *testing.T) {
	for name, test := range map[string]struct {
		object runtime.Object
		want   Status
	}{
		"typed with no TypeMeta":      {&corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}}, Failed},
		"plain kind with no TypeMeta": {&corev1.ConfigMap{}, Current},
		"metadata of a Secret":        {&metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}, Current},
		"custom kind of a known name": {parseObject(t, `{apiVersion: serving.knative.dev/v1, kind: Service}`), InProgress},
		"custom kind under k8s.io":    {parseObject(t, `{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}`), InProgress},
		"custom kind being deleted":   {parseObject(t, `{apiVersion: example.com/v1, kind: Widget, metadata: {deletionTimestamp: "2030-01-01T00:00:00Z"}, status: {conditions: [{type: Ready, status: "True"}]}}`), Terminating},
	} {
		if got, err := Compute(test.object, Options{}); err != nil || got.Status != test.want {
			t.Errorf("%s: got %+v and error %v, want %s", name, got, err, test.want)
		}
	}
}

func TestUserRuleComesBeforeTheBuiltInOne(t *testing.T) {
	set := rules.Catalogue()
	if err := set.Load("rules.yaml", strings.NewReader(`[{apiVersion: v1, kind: Service, current: "spec.type == 'LoadBalancer'"}]`)); err != nil {
		t.Fatal(err)
	}
	for serviceType, want := range map[corev1.ServiceType]Status{corev1.ServiceTypeLoadBalancer: Current, corev1.ServiceTypeClusterIP: InProgress} {
		got, err := Compute(&corev1.Service{Spec: corev1.ServiceSpec{Type: serviceType}}, Options{Rules: set})
		if err != nil || got.Status != want {
			t.Errorf("%s: got %+v and error %v, want %s", serviceType, got, err, want)
		}
	}
}

func checkWellFormed(t *testing.T, object runtime.Object, options Options) {
	t.Helper()
	before := object.DeepCopyObject()
	got, err := Compute(object, options)
	if (err != nil) != (got.Status == Unknown) || err == nil && (got.Message == "" || got.Reason == "") {
		t.Fatalf("%v: got %+v and error %v", before, got, err)
	}
	if !reflect.DeepEqual(object, before) {
		t.Fatalf("%v was changed to %v", before, object)
	}
}

func TestMangledObjectsAreJudgedOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, k := range allStates() {
		for _, s := range k.states {
			original := k.object(t, s)
			for range 50 {
				object := original.DeepCopy()
				mangleFields(random, object.Object)
				checkWellFormed(t, object, s.options)
			}
		}
	}
}

// mangleFields replaces about one value in eight, at any depth, with junk.
func mangleFields(random *rand.Rand, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			value[key] = mangleFields(random, value[key])
		}
	case []any:
		for i := range value {
			value[i] = mangleFields(random, value[i])
		}
	}
	if random.IntN(8) > 0 {
		return value
	}
	junk := []any{nil, "", "7", "True", "\xff", true, int64(-1), int64(1) << 40, 0.5, []any{}, []any{nil}, []any{value}, map[string]any{}, map[string]any{"status": value}}
	return junk[random.IntN(len(junk))]
}

func TestRandomTypedObjectsAreJudged(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0.4).NumElements(0, 2).MaxDepth(7)
	phases := []corev1.PodPhase{corev1.PodPending, corev1.PodRunning, corev1.PodFailed}
	for _, k := range allStates() {
		kind := k.object(t, state{}).GroupVersionKind()
		for i := 0; i < 50 && scheme.Scheme.Recognizes(kind) && kind.Version == "v1"; i++ {
			object, err := scheme.Scheme.New(kind)
			if err != nil {
				t.Fatal(err)
			}
			filler.Fill(object)
			object.GetObjectKind().SetGroupVersionKind(kind)
			// Most objects would otherwise end at one of the first checks.
			if meta, ok := object.(metav1.Object); ok && i%5 > 0 {
				meta.SetDeletionTimestamp(nil)
				meta.SetGeneration(-1 << 63)
			}
			if p, ok := object.(*corev1.Pod); ok {
				p.Status.Phase = phases[i%len(phases)]
			}
			checkWellFormed(t, object, Options{})
		}
	}
}

func BenchmarkComputeDeployment(b *testing.B) {
	loose := parseObject(b, `{apiVersion: apps/v1, kind: Deployment, `+deploymentStates()[0].body+`}`)
	typed := &appsv1.Deployment{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(loose.Object, typed); err != nil {
		b.Fatal(err)
	}
	for name, object := range map[string]runtime.Object{"typed": typed, "unstructured": loose} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if got, err := Compute(object, Options{}); got.Status != Current {
					b.Fatal(got, err)
				}
			}
		})
	}
}

func TestAFuncIsNotAskedAboutAnOldOrDeletedObject(t *testing.T) {
	ready := Func(func(object *unstructured.Unstructured) (Verdict, error) {
		return Verdict{Status: Current, Message: object.GetKind() + " at https://a:b@c"}, nil
	})
	applied := Options{Manifest: &target.Manifest{UID: "a", Generation: 2}}
	for _, apiVersion := range []string{"apps/v1", "example.com/v1"} {
		for body, want := range map[string]Status{
			`metadata: {uid: a, generation: 2}, status: {observedGeneration: 2}`: Current,
			`metadata: {uid: a, generation: 2}, status: {observedGeneration: 1}`: InProgress,
			`metadata: {uid: a, generation: 1}, status: {observedGeneration: 1}`: InProgress,
			`metadata: {deletionTimestamp: "2030-01-02T03:04:05Z"}`:              Terminating,
		} {
			object := &unstructured.Unstructured{}
			if err := yaml.Unmarshal([]byte("{kind: Deployment, apiVersion: "+apiVersion+", "+body+"}"), object); err != nil {
				t.Fatal(err)
			}
			got, err := ready.Compute(object, applied)
			if err != nil || got.Status != want || want == Current && got.Message != "Deployment at https://a:***@c" {
				t.Errorf("%s, %s: got %+v, %v", apiVersion, body, got, err)
			}
		}
	}
}
