package revision

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kwait/kwait/pkg/target"
)

var allChecks = target.Checks{}

func parse(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}

// bothForms gives the object as it is, and typed if its kind has a Go type.
func bothForms(t testing.TB, object *unstructured.Unstructured) []runtime.Object {
	t.Helper()
	typed, err := scheme.Scheme.New(object.GroupVersionKind())
	if err != nil {
		return []runtime.Object{object}
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		t.Fatal(err)
	}
	return []runtime.Object{object, typed}
}

func deployment(spec, podSpec string) string {
	return `apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {app: web}}, ` + spec +
		`template: {spec: {` + podSpec + `}}}`
}

func container(fields string) string {
	return deployment("", `containers: [{name: app, image: "app:1", `+fields+`}]`)
}

func image(reference string) string {
	return deployment("", `containers: [{name: app, image: "`+reference+`"}]`)
}

func volumes(list string) string { return deployment("", `volumes: [`+list+`]`) }

func replicas(n int) string { return deployment(fmt.Sprintf("replicas: %d, ", n), "") }

func mode(value string) string { return container(`env: [{name: MODE, value: "` + value + `"}]`) }

func cpu(amount string) string { return container(`resources: {limits: {cpu: ` + amount + `}}`) }

func configMap(data string) string { return `apiVersion: v1, kind: ConfigMap, data: {` + data + `}` }

func widget(spec string) string {
	return `apiVersion: example.com/v1, kind: Widget, spec: {` + spec + `}`
}

func service(spec string) string { return `apiVersion: v1, kind: Service, spec: {` + spec + `}` }

// wrote gives an entry of managedFields, written at that second.
func wrote(manager, operation string, second int, fields string) string {
	return fmt.Sprintf(`{manager: %s, operation: %s, time: "2026-01-01T00:00:%02dZ", fieldsV1: {%s}},`,
		manager, operation, second, fields)
}

func ownsContainer(fields string) string {
	return `"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {` + fields + `}}}}}`
}

const (
	ownsRecord = `"f:metadata": {"f:annotations": {"f:kubectl.kubernetes.io/last-applied-configuration": {}}}, `
	ownsMode   = `"f:env": {'k:{"name":"MODE"}': {"f:value": {}}}`
	ownsKey    = `"f:data": {"f:a": {}}`

	waitsForMode = "waits: it differs from the manifest in containers[app].env[MODE]"
	waitsForKey  = "waits: it differs from the manifest in data.a"
	waitsFor     = "waits: it differs from the manifest in "
)

type configCase struct {
	manifest, live string
	// applied is what kubectl recorded, and managers the live object's managedFields.
	applied, managers string
	strict            bool
	checks            target.Checks
	// deployed and hook are what Helm's record, or the rest of the input, says of the manifest.
	deployed, hook bool
	// want is empty for no difference.
	want string
}

func runCases(t *testing.T, cases map[string]configCase) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			manifest := NewManifest(parse(t, test.manifest), test.checks)
			manifest.AppliedByHelm, manifest.HelmHook = test.deployed, test.hook
			live := parse(t, test.live)
			if test.applied != "" {
				record, err := json.Marshal(parse(t, test.applied).Object)
				if err != nil {
					t.Fatal(err)
				}
				live.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(record)})
			}
			managers := parse(t, "list: ["+test.managers+"]").Object["list"]
			if err := unstructured.SetNestedField(live.Object, managers, "metadata", "managedFields"); err != nil {
				t.Fatal(err)
			}
			for _, object := range bothForms(t, live) {
				if got := outcome(Compare(manifest, object, test.strict)); got != test.want {
					t.Errorf("as %T:\ngot  %s\nwant %s", object, got, test.want)
				}
			}
		})
	}
}

func outcome(result Result) string {
	switch {
	case result.ImagesDiffer || result.ConfigDiffers || result.MarksDiffer:
		return "waits: " + result.Message
	case result.Assumption != "":
		return "assumes: " + result.Assumption
	case len(result.Drift) > 0:
		return "warns: " + strings.Join(result.Drift, ", ")
	}
	return ""
}

func TestIdentifyingFields(t *testing.T) {
	long := strings.Repeat("x", maxKeptText)
	const cronJob = `apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {%s}}}}}`
	runCases(t, map[string]configCase{
		"equal":            {manifest: mode("new"), live: mode("new")},
		"value":            {manifest: mode("new"), live: mode("old"), want: waitsForMode},
		"new variable":     {manifest: mode("new"), live: container(""), want: waitsForMode},
		"value emptied":    {manifest: container("env: [{name: MODE}]"), live: mode("old"), want: waitsForMode},
		"empty value":      {manifest: mode(""), live: container("env: [{name: MODE}]")},
		"zero for nothing": {manifest: mode("0"), live: container("env: [{name: MODE}]"), want: waitsForMode},
		"respelt value":    {manifest: mode("1Gi"), live: mode("1024Mi"), want: waitsForMode},
		"long value":       {manifest: mode(long + "a"), live: mode(long + "a")},
		"other long value": {manifest: mode(long + "a"), live: mode(long + "b"), want: waitsForMode},
		"added and reordered": {manifest: container("env: [{name: A, value: a}, {name: B, value: b}]"),
			live: container("env: [{name: X, value: x}, {name: B, value: b}, {name: A, value: a}]")},
		"repeated variable": {manifest: container("env: [{name: MODE, value: a}, {name: MODE, value: b}]"),
			live: mode("b")},
		"last of a repeated variable": {manifest: container("env: [{name: MODE, value: a}, {name: MODE, value: b}]"),
			live: container("env: [{name: MODE, value: b}, {name: MODE, value: old}]"), want: waitsForMode},
		"overridden variable": {manifest: mode("a"),
			live: container("env: [{name: MODE, value: a}, {name: MODE, value: old}]"), want: waitsForMode},
		"source of a value": {manifest: container("env: [{name: MODE, valueFrom: {secretKeyRef: {name: v2, key: k}}}]"),
			live: container("env: [{name: MODE, valueFrom: {secretKeyRef: {name: v1, key: k}}}]"), want: waitsForMode},
		"defaults in a source": {
			manifest: container(`env: [{name: A, valueFrom: {fieldRef: {fieldPath: a, apiVersion: ""}}}]`),
			live:     container("env: [{name: A, valueFrom: {fieldRef: {fieldPath: a, apiVersion: v1}}}]")},
		"envFrom": {manifest: container("envFrom: [{configMapRef: {name: v2}}]"),
			live: container("envFrom: [{configMapRef: {name: v1}}]"),
			want: waitsFor + "containers[app].envFrom[0].configMapRef.name"},
		"envFrom added to": {manifest: container("envFrom: [{configMapRef: {name: a}}]"),
			live: container("envFrom: [{secretRef: {name: x}}, {configMapRef: {name: a}}]")},
		"argument dropped": {manifest: container("args: [a]"), live: container("args: [a, b]"),
			want: waitsFor + "containers[app].args"},
		"arguments reordered": {manifest: container("args: [a, b]"), live: container("args: [b, a]"),
			want: waitsFor + "containers[app].args"},
		"command": {manifest: container("command: [a]"), live: container(""),
			want: waitsFor + "containers[app].command"},
		"volume": {manifest: volumes("{name: v, configMap: {name: v2}}"),
			live: volumes("{name: v, configMap: {name: v1}}"),
			want: waitsFor + "volumes[v].configMap.name"},
		"projected volume": {manifest: volumes("{name: v, projected: {sources: [{secret: {name: v2}}]}}"),
			live: volumes("{name: v, projected: {sources: [{secret: {name: v1}}]}}"),
			want: waitsFor + "volumes[v].projected.sources[0].secret.name"},
		"mode of a volume": {manifest: volumes("{name: v, secret: {secretName: s, defaultMode: 256}}"),
			live: volumes("{name: v, secret: {secretName: s, defaultMode: 420}}"),
			want: "warns: volumes[v].secret.defaultMode"},
		"init container of a CronJob": {manifest: fmt.Sprintf(cronJob, "initContainers: [{name: a, args: [new]}]"),
			live: fmt.Sprintf(cronJob, "initContainers: [{name: a, args: [old]}]"),
			want: waitsFor + "initContainers[a].args"},
		"unnamed container of a custom kind": {manifest: widget("template: {spec: {containers: [{args: [new]}]}}"),
			live: widget("template: {spec: {containers: [{args: [old]}]}}"), want: waitsFor + "containers[0].args"},
		"data":          {manifest: configMap("a: new"), live: configMap("a: old, b: x"), want: waitsForKey},
		"new empty key": {manifest: configMap(`a: ""`), live: configMap("b: x"), want: waitsForKey},
		"wrapped base64": {manifest: configMap("") + `, binaryData: {a: "YWJj\nZGVm\n"}`,
			live: configMap("") + ", binaryData: {a: YWJjZGVm}"},
		"Secret": {manifest: "apiVersion: v1, kind: Secret, data: {a: YQ==}", live: "apiVersion: v1, kind: Secret"},
	})
}

func TestOtherFields(t *testing.T) {
	runCases(t, map[string]configCase{
		"resources": {manifest: cpu("1"), live: cpu("2"), strict: true,
			want: "warns: containers[app].resources.limits.cpu"},
		"respelt quantity": {manifest: cpu("0.5"), live: cpu("500m")},
		"rounded quantity": {manifest: cpu("0.0001"), live: cpu("1m")},
		"small number":     {manifest: widget("rate: 0.0001"), live: widget("rate: 0.001"), want: "warns: spec.rate"},
		"kind of a claim template": {
			manifest: "apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}}]}",
			live:     "apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{metadata: {name: a}}]}"},
		"overwritten alias": {manifest: deployment("", "serviceAccount: a, serviceAccountName: b"),
			live: deployment("", "serviceAccount: b, serviceAccountName: b")},
		"huge exponent": {manifest: widget(`id: "1e999999999"`), live: widget(`id: "2e999999999"`),
			want: "warns: spec.id"},
		"respelt duration": {manifest: widget("interval: 10m"), live: widget("interval: 10m0s")},
		"version": {manifest: widget(`version: "1.10"`), live: widget(`version: "1.1"`),
			want: "warns: spec.version"},
		"zero values": {manifest: container(`tty: false, workingDir: "", resources: {}, ports: [], lifecycle: null`),
			live: container("")},
		"defaulted zeros": {manifest: service(`clusterIP: "", ports: [{port: 80, targetPort: 0}]`),
			live: service("clusterIP: 10.0.0.1, ports: [{port: 80, targetPort: 80}]")},
		"scaled to zero": {manifest: replicas(0), live: replicas(2), want: "warns: spec.replicas"},
		"reordered ports": {manifest: service("ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]"),
			live: service("ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]")},
		"reordered set": {manifest: widget("zones: [a, b]"), live: widget("zones: [c, b, a]")},
		"reordered steps": {manifest: widget("steps: [{wait: 1}, {run: 2}]"),
			live: widget("steps: [{run: 2}, {wait: 1}]"), want: "warns: spec.steps[1].run"},
		"label": {manifest: widget("") + ", metadata: {labels: {a: new}}", live: widget(""),
			want: "warns: metadata.labels.a"},
		"marks of tools": {manifest: widget("") + ", metadata: {labels: {app.kubernetes.io/instance: a}, annotations: {kwait/timeout: 1m}}", live: widget(""), applied: widget("")},
		"status":         {manifest: widget("") + ", status: {a: 1}, sops: {mac: x}", live: widget("")},
		"caBundle":       {manifest: widget("caBundle: Cg=="), live: widget("caBundle: eA==")},
		"another version": {manifest: strings.Replace(widget("old: 1"), "/v1", "/v1beta1", 1),
			live: widget("new: 1")},
		"from the server": {manifest: replicas(1) + ", metadata: {uid: u}", live: replicas(3),
			applied: deployment("", "")},
		"server's identity": {manifest: mode("new") + ", metadata: {uid: u}", live: mode("old"), want: waitsForMode},
		"autoscaled": {manifest: replicas(2), live: replicas(5), applied: replicas(5),
			managers: wrote("kube-controller-manager, subresource: scale", "Update", 1,
				`"f:spec": {"f:replicas": {}}`)},
	})
}

func TestPlaceholders(t *testing.T) {
	runCases(t, map[string]configCase{
		"Flux":            {manifest: mode("a-${B:=b}-c"), live: mode("a-x-c"), applied: mode("a-x-c")},
		"envsubst":        {manifest: mode("$MODE"), live: mode("x")},
		"filled by empty": {manifest: mode("${A}"), live: container("env: [{name: MODE}]")},
		"escaped":         {manifest: mode("${A} $${A}"), live: mode("x ${A}")},
		"Vault": {manifest: configMap(`a: "<path:kv/app#a>", b: "vault:kv/app#b"`),
			live: configMap("a: x, b: z")},
		"SOPS": {manifest: container(`env: [{name: "ENC[AES256_GCM,data:a]", value: "ENC[AES256_GCM,data:b]"}]`),
			live: mode("x"), applied: mode("x")},
		"image": {manifest: image("app:${TAG}"), live: image("app:2")},
		"whole map": {manifest: widget(`limits: "${LIMITS}"`), live: widget("limits: {a: 1}"),
			applied: widget("limits: {a: 1}")},
		"text around":        {manifest: mode("new-${A}"), live: mode("old-x"), want: waitsForMode},
		"script":             {manifest: mode("run ${A}"), live: mode("run ${A} --debug"), want: waitsForMode},
		"variable not there": {manifest: mode("${A}"), live: container(""), want: waitsForMode},
		"key not there":      {manifest: configMap(`a: "${A}"`), live: configMap("b: x"), want: waitsForKey},
		"kubelet's own":      {manifest: mode("$(A)"), live: mode("$(B)"), want: waitsForMode},
	})
}

func TestLastApplied(t *testing.T) {
	const limit = "containers[app].resources.limits.cpu"
	const pinned = "container app has image app@sha256:aa, but the manifest says app:2"
	const noProof = "waits: " + pinned
	kubectl := wrote(clientSideApply, "Update", 5, ownsRecord)
	injected := deployment("", `containers: [{name: app, image: "app:1", env: [{name: A, value: a}]}, {name: proxy}]`)
	runCases(t, map[string]configCase{
		"never applied": {manifest: cpu("2"), live: cpu("1"), applied: cpu("1"), managers: kubectl,
			want: waitsFor + limit},
		"new field": {manifest: widget("a: 1, b: 2"), live: widget("a: 1"), applied: widget("a: 1"),
			want: waitsFor + "spec.b"},
		"set to zero": {manifest: widget("a: 0"), live: widget("a: 1"), applied: widget("a: 1"),
			want: waitsFor + "spec.a"},
		"default turned off": {manifest: widget("a: false"), live: widget("a: true"), applied: widget(""),
			want: waitsFor + "spec.a"},
		"rewritten":   {manifest: cpu("2"), live: cpu("1"), applied: cpu("2"), want: "warns: " + limit},
		"set by hand": {manifest: cpu("2"), live: cpu("2"), applied: cpu("1")},
		"Helm since": {manifest: cpu("2"), live: cpu("3"), applied: cpu("1"),
			managers: kubectl + wrote("helm", "Update", 6, ""), want: "warns: " + limit},
		"Helm before": {manifest: cpu("2"), live: cpu("3"), applied: cpu("1"),
			managers: kubectl + wrote("helm", "Update", 4, ""), want: waitsFor + limit},
		"Argo CD's record": {manifest: cpu("2"), live: cpu("1"), applied: cpu("1"),
			managers: wrote("argocd-controller", "Update", 5, ownsRecord), want: waitsFor + limit},
		"undone": {manifest: mode("new"), live: mode("old"), applied: mode("new"),
			managers: kubectl + wrote("kubectl", "Update", 6, ownsContainer(ownsMode)), want: waitsForMode},
		"undone to another variable": {manifest: mode("new"), live: container("env: [{name: A}]"), applied: mode("new"),
			managers: wrote(clientSideApply, "Update", 5, ownsRecord+ownsContainer(`"f:env": {}`)), want: waitsForMode},
		"identity rewritten": {manifest: mode("new"), live: mode("other"), applied: mode("new"),
			managers: wrote(clientSideApply, "Update", 5, ownsRecord+ownsContainer(ownsMode)),
			want:     "assumes: kubectl applied the manifest, so admission is taken to have rewritten containers[app].env[MODE]"},
		"identity rewritten, strict": {manifest: mode("new"), live: mode("other"), applied: mode("new"), strict: true,
			managers: wrote(clientSideApply, "Update", 5, ownsRecord+ownsContainer(ownsMode)), want: waitsForMode},

		"variable dropped": {manifest: container(""), live: mode("old"), applied: mode("old"),
			want: "waits: it still has containers[app].env[MODE], which the manifest has dropped"},
		"first source dropped": {manifest: container("envFrom: [{secretRef: {name: b}}]"),
			live:    container("envFrom: [{secretRef: {name: a}}, {secretRef: {name: b}}]"),
			applied: container("envFrom: [{secretRef: {name: a}}, {secretRef: {name: b}}]"),
			want:    "waits: it still has containers[app].envFrom[0].secretRef.name, which the manifest has dropped"},
		"key dropped": {manifest: configMap("a: x"), live: configMap("a: x, b: z"), applied: configMap("a: x, b: z"),
			want: "waits: it still has data.b, which the manifest has dropped"},
		"dropped by hand too": {manifest: container(""), live: container(""), applied: mode("old")},
		"other field dropped": {manifest: container(""), live: cpu("1"), applied: cpu("1"), want: "warns: " + limit},
		"added by admission":  {manifest: container(""), live: mode("x"), applied: container("")},
		"injected before apply": {manifest: container(""), live: injected, applied: injected,
			want: "warns: containers[app].env[A], containers[proxy].name"},
		"outline": {manifest: `apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{name: app, image: "app:1"}]}}}`,
			live: mode("x"), applied: mode("x")},

		"pinned": {manifest: image("app:2"), live: image("app@sha256:aa"), applied: image("app:2"),
			want: "assumes: " + pinned + "; taken to be the digest of that tag, which kubectl last applied"},
		"pinned, strict": {manifest: image("app:2"), live: image("app@sha256:aa"), applied: image("app:2"),
			strict: true, want: "waits: " + pinned},
		"earlier tag pinned": {manifest: image("app:2"), live: image("app@sha256:aa"), applied: image("app:1"),
			want: noProof},
		"pinned and undone": {manifest: image("app:2"), live: image("app@sha256:aa"), applied: image("app:2"),
			managers: kubectl + wrote("kubectl", "Update", 6, ownsContainer(`"f:image": {}`)), want: noProof},
	})
}

func TestTakenKeys(t *testing.T) {
	cases := map[string]configCase{
		"by a controller": {managers: wrote("helm", "Update", 1, `"f:data": {}`) + wrote("operator",
			"Update", 2, ownsKey)},
		"by a server-side apply": {managers: wrote("helm", "Update", 1, `"f:data": {}`) + wrote("operator",
			"Apply", 2, ownsKey)},
		"the only key of an apply": {managers: wrote("operator", "Update", 2, ownsKey)},
		"after kubectl applied":    {managers: wrote("operator", "Update", 2, ownsKey), applied: configMap("a: new")},
		"but never applied": {managers: wrote("operator", "Update", 2, ownsKey), applied: configMap("a: older"),
			want: waitsForKey},
		"back by its creator": {applied: configMap("a: new"),
			managers: wrote(clientSideApply, "Update", 1, ownsRecord) +
				wrote("operator", "Update", 2, `"f:data": {".": {}, "f:a": {}}`)},
		"not by hand": {managers: wrote("helm", "Update", 1, `"f:data": {}`) + wrote("kubectl-patch", "Update", 2, ownsKey),
			want: waitsForKey},
		"still Helm's": {managers: wrote("helm", "Update", 1, ownsKey) + wrote("operator", "Update", 2,
			`"f:data": {"f:b": {}}`), want: waitsForKey},
		"still its creator's": {managers: wrote("ci", "Update", 1, `"f:data": {".": {}, "f:a": {}}`),
			want: waitsForKey},
		"still its applier's": {managers: wrote("ci", "Apply", 1, ownsKey) + wrote("operator", "Update", 2,
			`"f:data": {"f:b": {}}`), want: waitsForKey},
	}
	for name, test := range cases {
		test.manifest, test.live = configMap("a: new"), configMap("a: old, b: x")
		cases[name] = test
	}
	runCases(t, cases)
}

func TestFieldsThatTheGoTypeLacksAreNotCompared(t *testing.T) {
	manifest := NewManifest(parse(t, container("fieldOfANewerServer: 1")), allChecks)
	if got := outcome(Compare(manifest, bothForms(t, parse(t, container("")))[1], false)); got != "" {
		t.Error(got)
	}
}

func TestChecks(t *testing.T) {
	object := parse(t, mode("new"))
	if got := NewManifest(object, target.Checks{IgnoreConfig: true}); got.Fingerprint != "" || len(got.Images) != 1 {
		t.Errorf("images alone: %+v", got)
	}
	if got := NewManifest(object, target.Checks{IgnoreImages: true}); got.Fingerprint != "" || len(got.Images) != 0 {
		t.Errorf("no images: %+v", got)
	}
}

func TestNeedsBody(t *testing.T) {
	for text, want := range map[string]bool{
		configMap("a: x"): true,
		configMap("") + ", metadata: {labels: {a: x}}":  false,
		"apiVersion: v1, kind: Secret, data: {a: YQ==}": false,
	} {
		if got := NeedsBody(NewManifest(parse(t, text), allChecks)); got != want {
			t.Errorf("%s: %t", text, got)
		}
	}
}

func TestALargeValueTakesLittleRoom(t *testing.T) {
	manifest := NewManifest(parse(t, configMap("a: "+strings.Repeat("x", 1<<20))), allChecks)
	if len(manifest.Fingerprint) > 100 {
		t.Errorf("the fingerprint has %d bytes", len(manifest.Fingerprint))
	}
}

// FuzzAnObjectEqualsItself also gives Compare any text for a fingerprint.
func FuzzAnObjectEqualsItself(f *testing.F) {
	f.Add(`{"spec":{"a":[[1,null],{"name":"${X}"},"b"],"":{"data":{"":0}}}}`)
	f.Add(`{"spec":{"template":{"spec":{"containers":[{"env":[1,{"name":"A"}],"args":[null,"a"]}]}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		object := &unstructured.Unstructured{Object: decodeObject(text)}
		object.SetAPIVersion("example.com/v1")
		object.SetKind("Widget")
		Compare(&target.Manifest{Fingerprint: text}, object, true)
		if got := Compare(NewManifest(object, allChecks), object, true); got.Message != "" {
			t.Error(got.Message)
		}
	})
}

func BenchmarkEqualDeployment(b *testing.B) {
	object := parse(b, container(`ports: [{containerPort: 8080}], env: [{name: A, value: a}, {name: B, value: b}],
		readinessProbe: {httpGet: {path: /ready, port: 8080}}, resources: {requests: {cpu: 1m, memory: 1Mi}}`))
	b.Run("NewManifest", func(b *testing.B) {
		for b.Loop() {
			NewManifest(object, allChecks)
		}
	})
	b.Run("Compare", func(b *testing.B) {
		manifest, live := NewManifest(object, allChecks), bothForms(b, object)[1]
		for b.Loop() {
			Compare(manifest, live, false)
		}
	})
}
