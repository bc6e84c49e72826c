package revision

import (
	"strings"
	"testing"

	"github.com/kwait/kwait/pkg/target"
)

const ownsImage = `"f:image": {}`

func TestAMirrorMustHaveBeenApplied(t *testing.T) {
	const both = "container app has image old.test/app:1, but the manifest says new.test/app:1"
	cases := map[string]configCase{
		"no record":     {want: "assumes: " + both + "; taken to be a mirror of it"},
		"applied":       {applied: image("new.test/app:1"), want: "assumes: " + both + "; taken to be a mirror of it"},
		"never applied": {applied: image("old.test/app:1"), want: "waits: " + both},
	}
	for name, test := range cases {
		test.manifest, test.live = image("new.test/app:1"), image("old.test/app:1")
		cases[name] = test
	}
	runCases(t, cases)
}

func TestADeployedRecordIsProof(t *testing.T) {
	const (
		pinned      = "container app has image app@sha256:aa, but the manifest says app:2"
		rewritten   = "assumes: Helm applied the manifest, so admission is taken to have rewritten containers[app].env[MODE]"
		ownsRelease = `"f:metadata": {"f:annotations": {"f:meta.helm.sh/release-name": {}}}, `
	)
	helm := wrote("helm", "Apply", 5, ownsContainer(ownsImage+", "+ownsMode))
	rollout := func(value string) string {
		return widget("template: {spec: {containers: [{name: app, env: [{name: MODE, value: " + value + "}]}]}}")
	}
	runCases(t, map[string]configCase{
		"variable": {manifest: mode("new"), live: mode("other"), deployed: true, managers: helm, want: rewritten},
		"repeated variable": {manifest: container("env: [{name: MODE, value: a}, {name: MODE, value: b}]"), live: mode("a"),
			deployed: true, managers: helm, want: waitsForMode},
		"not deployed": {manifest: mode("new"), live: mode("other"), managers: helm, want: waitsForMode},
		"strict":       {manifest: mode("new"), live: mode("other"), deployed: true, managers: helm, strict: true, want: waitsForMode},
		"Helm in another program": {manifest: mode("new"), live: mode("other"), deployed: true,
			managers: wrote("terraform-provider", "Update", 5, ownsRelease+ownsContainer(ownsMode)), want: rewritten},
		"list of a custom kind": {manifest: rollout("new"), live: rollout("other"), deployed: true,
			managers: wrote("helm", "Update", 5, `"f:spec": {"f:template": {"f:spec": {"f:containers": {}}}}`), want: rewritten},
		"variable set since": {manifest: mode("new"), live: mode("other"), deployed: true,
			managers: wrote("kubectl-edit", "Update", 6, ownsRelease+ownsContainer(ownsMode)), want: waitsForMode},
		"digest": {manifest: image("app:2"), live: image("app@sha256:aa"), deployed: true, managers: helm,
			want: "assumes: " + pinned + "; taken to be the digest of that tag, which Helm last applied"},
		"digest set since": {manifest: image("app:2"), live: image("app@sha256:aa"), deployed: true,
			managers: wrote("updater", "Update", 6, ownsContainer(ownsImage)), want: "waits: " + pinned},
		"another tag": {manifest: image("app:2"), live: image("app:1"), deployed: true, managers: helm,
			want: "waits: container app has image app:1, but the manifest says app:2"},
	})
}

func TestWhatAChartRendersAnew(t *testing.T) {
	const (
		assumed = "assumes: it is taken to be of another rendering of the same chart"
		field   = "spec.template.metadata.annotations.checksum/secret"
	)
	checksum := func(value string) string {
		return strings.Replace(container(""), "template: {", "template: {metadata: {annotations: {checksum/secret: "+value+"}}, ", 1)
	}
	runCases(t, map[string]configCase{
		"by kubectl": {manifest: checksum("b"), live: checksum("a"), applied: checksum("a"), want: assumed},
		"by Helm":    {manifest: checksum("b"), live: checksum("a"), want: assumed},
		"strict":     {manifest: checksum("b"), live: checksum("a"), applied: checksum("a"), strict: true, want: waitsFor + field},
		"applied":    {manifest: checksum("b"), live: checksum("a"), applied: checksum("b"), want: "warns: " + field},
		"new":        {manifest: checksum("b"), live: container(""), applied: container(""), want: waitsFor + field},
		"matched": {manifest: checksum("b"), live: checksum("a"), checks: target.Checks{Match: []string{"checksum/secret"}},
			want: `waits: the pod template's annotation checksum/secret is "a", but the manifest says "b"`},
		"matched and equal": {manifest: checksum("a"), live: checksum("a"), checks: target.Checks{Match: []string{"checksum/secret"}}},
		"caBundle":          {manifest: widget("caBundle: Yg=="), live: widget("caBundle: YQ=="), applied: widget("caBundle: YQ=="), want: assumed},
	})
}

func TestAHookThatHasSucceededIsNotCompared(t *testing.T) {
	const hook = ", metadata: {annotations: {helm.sh/hook: pre-install}}"
	job := func(argument, condition string) string {
		return "apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [{name: app, args: [" + argument +
			"]}]}}}, status: {conditions: [{type: " + condition + `, status: "True"}]}` + hook
	}
	pod := func(argument, phase string) string {
		return "apiVersion: v1, kind: Pod, spec: {containers: [{name: app, args: [" + argument + "]}]}, status: {phase: " + phase + "}" + hook
	}
	const waits = waitsFor + "containers[app].args"
	runCases(t, map[string]configCase{
		"Job":             {manifest: job("new", "None"), live: job("old", "Complete"), hook: true},
		"failed Job":      {manifest: job("new", "None"), live: job("old", "Failed"), hook: true, want: waits},
		"no hook":         {manifest: job("new", "None"), live: job("old", "Complete"), want: waits},
		"Pod":             {manifest: pod("new", "None"), live: pod("old", "Succeeded"), hook: true},
		"running Pod":     {manifest: pod("new", "None"), live: pod("old", "Running"), hook: true, want: waits},
		"ConfigMap":       {manifest: configMap("a: new"), live: configMap("a: old") + hook, hook: true},
		"ordinary object": {manifest: configMap("a: new"), live: configMap("a: old"), hook: true, want: waitsForKey},
	})
}

func TestIgnoredFields(t *testing.T) {
	ignore := func(paths ...string) target.Checks { return target.Checks{IgnoreFields: paths} }
	runCases(t, map[string]configCase{
		"as printed":   {manifest: mode("new"), live: mode("old"), checks: ignore("containers[app].env[MODE]")},
		"above":        {manifest: mode("new"), live: mode("old"), checks: ignore("containers")},
		"from the top": {manifest: mode("new"), live: mode("old"), checks: ignore(".spec.template.spec.containers[app].env")},
		"another":      {manifest: mode("new"), live: mode("old"), checks: ignore("containers[app].env[MOD]", "containers[a", ""), want: waitsForMode},
		"warning":      {manifest: cpu("1"), live: cpu("2"), checks: ignore("containers[app].resources")},
		"dropped":      {manifest: container(""), live: mode("old"), applied: mode("old"), checks: ignore("containers[app].env[MODE]")},
		"image":        {manifest: image("app:2"), live: image("app:1"), checks: ignore("containers[app].image")},
		"key with a dot": {manifest: configMap("a: new, a.conf: new"), live: configMap("a: old, a.conf: old"),
			checks: ignore("data.a"), want: waitsFor + "data.a.conf"},
		"annotation": {live: configMap("a: old, b: old, c: old, d: old, e: old"), checks: ignore("data.d"), want: waitsFor + "data.e",
			manifest: configMap("a: x, b: x, c: x, d: x, e: x") + `, metadata: {annotations: {kwait/ignore-fields: "data.a, data.b\ndata.c\n"}}`},
	})
}

func TestTheHintNamesAFieldThatCanBeIgnored(t *testing.T) {
	manifest, live := parse(t, mode("new")), parse(t, mode("old"))
	result := Compare(NewManifest(manifest, allChecks), live, false)
	if want := "--ignore-field 'containers[app].env[MODE]'"; !strings.Contains(result.Hint(), want) {
		t.Errorf("the hint %q lacks %s", result.Hint(), want)
	}
	if got := outcome(Compare(NewManifest(manifest, target.Checks{IgnoreFields: []string{result.Field}}), live, true)); got != "" {
		t.Error(got)
	}
}

func TestAFinalBlockIsComparedButForItsLastWhiteSpace(t *testing.T) {
	long := strings.Repeat("x", maxKeptText)
	for _, test := range []struct {
		printed, live string
		differs       bool
	}{
		{"a\n", "a \n\n\n", false}, {long + "a\n\n", long + "a\n", false}, {"a", "a  ", false},
		{"a\n", "a", true}, {"a\n", " a\n", true}, {long + "a\n", long + "b\n", true},
	} {
		manifest, live := parse(t, configMap("")), parse(t, configMap(""))
		manifest.Object["data"], live.Object["data"] = map[string]any{"a": FinalBlock(test.printed)}, map[string]any{"a": test.live}
		if got := Compare(NewManifest(manifest, allChecks), live, true); got.ConfigDiffers != test.differs {
			t.Errorf("%q and %q: %+v", test.printed, test.live, got)
		}
	}
}
