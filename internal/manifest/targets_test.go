package manifest

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/pkg/target"
)

func annotated(annotations string) string {
	return configMap("a") + "  annotations: {" + annotations + "}\n"
}

func pod(image string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: app, image: " + image + "}]}\n"
}

func TestMarkers(t *testing.T) {
	for _, test := range []struct{ annotations, goal, skip, skipIfAbsent string }{
		{annotations: `kwait/skip: "true"`, skip: "kwait/skip: true"},
		{annotations: `kwait/skip: true`, skip: "kwait/skip: true"},
		{annotations: `kwait/skip: "false"`},
		{annotations: `kwait/skip: "false", pulumi.com/skipAwait: "true"`},
		{annotations: `config.kubernetes.io/local-config: "true"`, skip: "config.kubernetes.io/local-config: true"},
		{annotations: `config.kubernetes.io/local-config: "false"`},
		{annotations: `argocd.argoproj.io/ignore-healthcheck: "true"`, skip: "argocd.argoproj.io/ignore-healthcheck: true"},
		{annotations: `argocd.argoproj.io/ignore-healthcheck: "false"`},
		{annotations: `kapp.k14s.io/disable-wait: ""`, skip: "kapp.k14s.io/disable-wait"},
		{annotations: `kapp.k14s.io/disable-wait: "false"`, skip: "kapp.k14s.io/disable-wait: false"},
		{annotations: `pulumi.com/skipAwait: "true"`, skip: "pulumi.com/skipAwait: true"},
		{annotations: `action.timoni.sh/wait: disabled`, skip: "action.timoni.sh/wait: disabled"},
		{annotations: `action.timoni.sh/wait: enabled`},
		{annotations: `werf.io/track-termination-mode: NonBlocking`, skip: "werf.io/track-termination-mode: NonBlocking"},
		{annotations: `werf.io/track-termination-mode: WaitUntilResourceReady`},
		{annotations: `kustomize.toolkit.fluxcd.io/reconcile: disabled`, skip: "kustomize.toolkit.fluxcd.io/reconcile: disabled"},
		{annotations: `helm.sh/hook: "pre-install,test"`, skipIfAbsent: "helm.sh/hook: pre-install,test"},
		{annotations: `argocd.argoproj.io/hook: PreSync`, skipIfAbsent: "argocd.argoproj.io/hook: PreSync"},
		{annotations: `helm.sh/resource-policy: keep`},
		{annotations: `helm.sh/resource-policy: keep`, goal: "delete", skip: "helm.sh/resource-policy: keep"},
	} {
		t.Run(test.annotations+" "+test.goal, func(t *testing.T) {
			got := mustRead(t, annotated(test.annotations), decode.Options{Goal: target.Goal{For: strings.Fields(test.goal)}}).Objects[0]
			wantEqual(t, []string{got.Skip, got.SkipIfAbsent}, []string{test.skip, test.skipIfAbsent})
		})
	}
}

func TestHelmHooksThatNoDeployRunsAreSkipped(t *testing.T) {
	for text, want := range map[string]string{
		annotated(`helm.sh/hook: test`):                                    "helm.sh/hook: test",
		annotated(`helm.sh/hook: test-success`):                            "helm.sh/hook: test-success",
		annotated(`helm.sh/hook: "Pre-Delete, post-rollback"`):             "helm.sh/hook: Pre-Delete, post-rollback",
		annotated(`helm.sh/hook: "pre-upgrade,pre-rollback"`):              "",
		annotated(`helm.sh/hook: post-install`):                            "",
		annotated(`helm.sh/hook: crd-install`):                             "",
		annotated(`helm.sh/hook: ""`):                                      "",
		annotated(`helm.sh/hook: test, kwait/skip: "false"`):               "",
		annotated(`helm.sh/hook: test, argocd.argoproj.io/hook: PostSync`): "",
		annotated(`helm.sh/hook: test`) + "  uid: from-the-cluster\n":      "",
	} {
		got := mustRead(t, text+"---\n"+configMap("release"), decode.Options{}).Objects[0]
		if got.Skip != want || got.SkipIfAbsent == "" {
			t.Errorf("got skip %q and skip if absent %q, want skip %q for:\n%s", got.Skip, got.SkipIfAbsent, want, text)
		}
	}
}

func TestAHookThatOnlyAnInstallRunsIsMarked(t *testing.T) {
	for events, want := range map[string]bool{
		"pre-install": true, "post-install,post-rollback": true,
		"pre-install,pre-upgrade": false, "post-install, pre-upgrade": false, "post-upgrade": false, "test": false,
	} {
		if got := mustRead(t, annotated("helm.sh/hook: '"+events+"'"), decode.Options{}).Objects[0].InstallHook; got != want {
			t.Errorf("%s: got %t, want %t", events, got, want)
		}
	}
}

func TestHooksWithNoReleaseAreWaitedFor(t *testing.T) {
	marked := configMap("b") + "  annotations: {helm.sh/hook: test, kwait/skip: 'true'}\n"
	objects := mustRead(t, annotated("helm.sh/hook: test")+"---\n"+marked, decode.Options{}).Objects
	wantEqual(t, []string{objects[0].Skip, objects[1].Skip}, []string{"", "kwait/skip: true"})
}

func TestOwnGoalAndTimeoutApplyToOneObject(t *testing.T) {
	text := configMap("a") + `  annotations:
    kwait/timeout: 90s
    kwait/for: |
      condition=Synced
      cel=size(data) > 0 &&
        has(data.url)
      Ready
---
` + configMap("b")
	common := target.Goal{For: []string{"create"}, FailOn: []string{"condition=Broken"}}
	objects := mustRead(t, text, decode.Options{Goal: common}).Objects
	wantEqual(t, objects[0].Goal, target.Goal{For: []string{"condition=Synced", "cel=size(data) > 0 && has(data.url)", "Ready"}, FailOn: common.FailOn})
	wantEqual(t, objects[1].Goal, common)
	wantEqual(t, []time.Duration{objects[0].Timeout, objects[1].Timeout}, []time.Duration{90 * time.Second, 0})

	teardown := target.Goal{For: []string{"delete"}}
	wantEqual(t, mustRead(t, text, decode.Options{Goal: teardown}).Objects[0].Goal, teardown)
}

func TestAMisspeltAnnotationGetsANotice(t *testing.T) {
	input := mustRead(t, annotated(`kwait/skipp: "true"`), decode.Options{})
	wantEqual(t, input.Objects[0].Skip, "")
	wantEqual(t, input.Notices, []string{"<stdin>:5: ignored the annotation kwait/skipp; kwait knows kwait/skip, kwait/for, kwait/timeout, " +
		"kwait/ignore-fields, kwait/min-available and kwait/grace"})
}

func TestWhatIsSkippedNeedsNoName(t *testing.T) {
	const job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: migrate-\n"
	hook := mustRead(t, job+"  annotations: {helm.sh/hook: pre-install}\n", decode.Options{})
	wantEqual(t, hook.Objects[0].Skip, "a hook with a generated name, migrate-*")

	byFlag := mustRead(t, job+"---\n"+job, decode.Options{Skip: func(id target.ID) string { return "--skip " + id.GroupKind.Kind }})
	wantEqual(t, places(byFlag), "@1 @6")
	wantEqual(t, byFlag.Objects[1].Skip, "--skip Job")
}

func TestTheNamespaceIsOnlyADefault(t *testing.T) {
	objects := mustRead(t, configMap("a")+"---\n"+configMap("a")+"  namespace: own\n", decode.Options{Namespace: "shop"}).Objects
	wantEqual(t, []string{objects[0].ID.Namespace, objects[1].ID.Namespace}, []string{"shop", "own"})
}

func TestRepeats(t *testing.T) {
	options := decode.Options{}
	same := mustRead(t, pod("v1")+"---\n"+pod("v1"), options)
	wantEqual(t, places(same), "a@1")
	wantEqual(t, same.Notices, nil)

	differing := mustRead(t, pod("v1")+"---\n"+pod("v2"), options)
	wantEqual(t, places(differing), "a@6")
	wantEqual(t, differing.Objects[0].Manifest.Images, []target.Image{{Container: "app", Reference: "v2"}})
	wantEqual(t, differing.Notices, []string{"pod/a differs between <stdin>:1 and <stdin>:6; the last one counts"})

	for _, marker := range []string{`kwait/skip: "true"`, "helm.sh/hook: test"} {
		marked, plain := annotated(marker), configMap("a")
		for _, text := range []string{marked + "---\n" + plain, plain + "---\n" + marked} {
			if got := mustRead(t, text, options).Objects; len(got) != 1 || got[0].Skip+got[0].SkipIfAbsent != "" {
				t.Errorf("a copy with %s hides one without: %+v", marker, got)
			}
		}
	}
}

func TestSelector(t *testing.T) {
	text := configMap("a") + "  labels: {tier: web}\n---\n" + configMap("b")
	wantEqual(t, places(mustRead(t, text, decode.Options{Selector: labels.SelectorFromSet(labels.Set{"tier": "web"})})), "a@1")
	_, err := readText(t, text, decode.Options{Selector: labels.SelectorFromSet(labels.Set{"tier": "db"})})
	wantError(t, err, "no objects in the manifests match -l tier=db (2 read)")
}

func TestMatchNeedsItsKeyInSomeManifest(t *testing.T) {
	_, err := readText(t, annotated("commit: abc"), decode.Options{Checks: target.Checks{Match: []string{"commit", "build"}}})
	wantError(t, err, "--match build: no manifest")
}

func TestExpectations(t *testing.T) {
	image := []target.Image{{Container: "app", Reference: "app:1"}}
	for text, want := range map[string]target.Manifest{
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, uid: u-1, generation: '4'}, spec: {paused: true}}": {UID: "u-1", Generation: 4, Paused: true},
		"{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {suspend: yes, ttlSecondsAfterFinished: 0}}":      {Suspended: true, HasTTL: true},
		"{apiVersion: v1, kind: Secret, metadata: {name: a}, type: kubernetes.io/service-account-token}":                {ServiceAccountToken: true},
		pod(`"app:1"`): {Images: image},
		"{apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {suspend: true, " +
			"jobTemplate: {spec: {template: {spec: {containers: [{name: app, image: 'app:1'}]}}}}}}": {Images: image},
	} {
		wantEqual(t, mustRead(t, text, decode.Options{Checks: target.Checks{IgnoreConfig: true}}).Objects[0].Manifest, &want)
	}
	wantEqual(t, mustRead(t, pod("app"), decode.Options{Checks: target.Checks{IgnoreImages: true}}).Objects[0].Manifest, &target.Manifest{})
}

func TestHooksThatShareAName(t *testing.T) {
	hook := func(event, image string) string {
		return strings.Replace(pod(image), "{name: a}", "{name: a, annotations: {helm.sh/hook: "+event+"}}", 1)
	}
	read := func(documents ...string) Object {
		input := mustRead(t, strings.Join(documents, "---\n"), decode.Options{})
		wantEqual(t, input.Notices, nil)
		return input.Objects[0]
	}
	v1 := []target.Image{{Container: "app", Reference: "v1"}}

	for _, ordinary := range []Object{read(pod("v1"), hook("pre-install", "v2")), read(hook("test", "v2"), pod("v1"))} {
		wantEqual(t, ordinary.Manifest.Images, v1)
		wantEqual(t, ordinary.Skip+ordinary.SkipIfAbsent, "")
		wantEqual(t, ordinary.Manifest.HelmHook, true)
	}

	either := read(hook("pre-install", "v1"), hook("post-upgrade", "v1"), configMap("release"))
	wantEqual(t, either.Manifest, &target.Manifest{Images: v1, HelmHook: true})
	wantEqual(t, either.InstallHook, false)
	wantEqual(t, read(hook("pre-install", "v1"), hook("post-install", "v2"), configMap("release")).Manifest.Images, nil)

	// With no release around it, the hook is what was asked about.
	wantEqual(t, read(hook("pre-install", "v1")).Manifest.HelmHook, false)
}
