package resolver_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

var oldCommit, newCommit = strings.Repeat("a", 40), strings.Repeat("b", 40)

func atCommit(object client.Object, commits ...string) target.Target {
	wanted := targetOf(object)
	wanted.Revisions = commits
	return wanted
}

// putYAML writes an object named "app", in which OLD and NEW stand for the two commits.
func (w *world) putYAML(apiVersion, kind, body string) *unstructured.Unstructured {
	body = strings.NewReplacer("OLD", oldCommit, "NEW", newCommit).Replace(body)
	content, err := yaml.YAMLToJSON(fmt.Appendf(nil,
		"{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: app, uid: app, generation: 2}, %s}", apiVersion, kind, body))
	must(err)
	object := &unstructured.Unstructured{}
	must(object.UnmarshalJSON(content))
	w.serve(object.GroupVersionKind(), meta.RESTScopeNamespace).put(object)
	return object
}

// withBrokenWeb gives a world whose Deployment "web" cannot start.
func withBrokenWeb() *world {
	w := newWorld()
	w.put(edited(w.family(deployment("web")), secretMissing))
	return w
}

func TestRecordedFlux(t *testing.T) {
	scenario(t, "a commit that is only applied fails with its pods", func(t *testing.T) {
		state := readRecording(t, "flux-wait-false-crash")
		w, web := newWorld().play(state), typed[appsv1.Deployment](state[2])
		// The recording has no ReplicaSet.
		set := replicaSetOf(web)
		set.Name, set.UID = state[3].GetOwnerReferences()[0].Name, state[3].GetOwnerReferences()[0].UID
		w.put(set)
		w.keepCrashing(t, state)
		cause := w.wait(t, defaults, atCommit(state[0], "1ed3253")).ends(resolver.OutcomeFailed, 30).Resources[0].Diagnosis.Cause
		expectText(t, cause, "kustomization/app → deployment/web → pod/web-7bb694f847-gcm75: container app is crash-looping")
	})

	checked := readRecording(t, "flux-wait-true-crash-timeline")
	scenario(t, "so does one whose health checks run, and not before", func(t *testing.T) {
		w, web := newWorld().play(checked[:2]), deployment("web")
		web.Namespace = "f1"
		w.put(edited(w.family(web), secretMissing))
		r := w.wait(t, defaults, atCommit(checked[1], "aa2bece"))
		r.at(100).shows("app", status.InProgress, "waiting for commit aa2bece; it is at main@sha1:f60bfaf; gitrepository/app has not fetched it")
		w.play(checked[2 : checked.indexOf("13286")+1])
		r.at(200)
		w.play(checked[checked.indexOf("13289") : checked.indexOf("14103")+1])
		expectText(t, r.ends(resolver.OutcomeFailed, 230).Resources[0].Message, `deployment/web: container app cannot be created`)
	})

	invalid := readRecording(t, "flux-invalid-commit-timeline")
	web := edited(ready("web"), func(d *appsv1.Deployment) {
		d.Namespace, d.Labels = "f3", map[string]string{
			"kustomize.toolkit.fluxcd.io/name": "app", "kustomize.toolkit.fluxcd.io/namespace": "f3",
		}
	})
	scenario(t, "a commit passes only once Flux has finished with it", func(t *testing.T) {
		w := newWorld(web).play(invalid[:invalid.indexOf("13481")+1])
		r := w.wait(t, defaults, atCommit(invalid[1], oldCommit, "869e58d")).at(10)
		w.play(invalid[invalid.indexOf("13482"):][:1])
		r.ends(resolver.OutcomeMet, 10)
	})
	scenario(t, "one that cannot be applied shows the error", func(t *testing.T) {
		w := newWorld(web).play(invalid)
		w.wait(t, defaults, atCommit(invalid[1], "2949c50")).at(100).shows("app", status.InProgress, "dry-run failed")
	})
	scenario(t, "as does a manifest that it was to apply", func(t *testing.T) {
		r := newWorld(web).play(invalid).wait(t, defaults, withManifest(web, target.Manifest{Images: []target.Image{{Container: "app", Reference: "web:9"}}}))
		r.at(1).shows("web", status.InProgress, "kustomization/app applies it: Deployment/f3/web dry-run failed")
	})
}

// verdictCase is a parent above a Deployment that cannot start. So a pass shows that its children were left out, and a
// failure at the end of the grace that they counted.
type verdictCase struct {
	name, body string
	commit     string
	want       resolver.Outcome
	after      float64
	says       string
}

func checkVerdicts(t *testing.T, apiVersion, kind string, cases []verdictCase) {
	for _, c := range cases {
		scenario(t, c.name, func(t *testing.T) {
			w := withBrokenWeb()
			wanted := atCommit(w.putYAML(apiVersion, kind, c.body), strings.Fields(c.commit)...)
			if c.want == resolver.OutcomeTimeout {
				c.after = timeout.Seconds()
			}
			r := w.wait(t, defaults, wanted)
			summary := r.ends(c.want, c.after)
			expectText(t, summary.Resources[0].Message+strings.Join(summary.Notices, " "), c.says)
			expect(t, "being bad input", errors.Is(summary.Error, resolver.ErrNoCommits), c.want == resolver.OutcomeError)
		})
	}
}

const (
	met, fails, waits, rejected = resolver.OutcomeMet, resolver.OutcomeFailed, resolver.OutcomeTimeout, resolver.OutcomeError

	webInventory = `inventory: {entries: [{id: shop_web_apps_Deployment, v: v1}]}`
	isReady      = `{type: Ready, status: "True", observedGeneration: 2}`
)

func TestKustomization(t *testing.T) {
	applied := func(commit, inventory string) string {
		return fmt.Sprintf(`status: {observedGeneration: 2, conditions: [%s], lastAttemptedRevision: "main@sha1:%s", lastAppliedRevision: "main@sha1:%[2]s", %s}`,
			isReady, commit, inventory)
	}
	stopped := func(why, message, attempted string) string {
		return fmt.Sprintf(`status: {observedGeneration: 1, %s, lastAppliedRevision: "main@sha1:OLD", lastAttemptedRevision: "main@sha1:%s",
			conditions: [{type: Ready, status: "False", reason: %s, message: %q, observedGeneration: 2}]}`, webInventory, attempted, why, message)
	}
	itself := `inventory: {entries: [{id: shop_app_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}, {id: shop_gone_batch_Job, v: v1}]}`
	checkVerdicts(t, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", []verdictCase{
		{"with no commit its children count", applied("OLD", webInventory), "", fails, 30, "deployment/web"},
		{"the old release fails no new commit", applied("OLD", webInventory), newCommit, waits, 0, "it is at main@sha1:aaaaaaa"},
		{"suspended", `spec: {suspend: true}, ` + applied("OLD", webInventory), newCommit, waits, 0, "it is suspended"},
		{"a dependency", stopped("DependencyNotReady", "dependency 'shop/db' is not ready", "OLD"), newCommit, waits, 0, "shop/db"},
		{"our commit does not build", stopped("BuildFailed", "no such file", "NEW"), newCommit, fails, 30, "does not build: no such file"},
		{"another does not", stopped("BuildFailed", "no such file", "OLD"), newCommit, waits, 0, "no such file"},
		{"an apply error may heal", stopped("ReconciliationFailed", "webhook is down", "NEW"), newCommit, waits, 0, "webhook is down"},
		{"failed health checks", stopped("HealthCheckFailed", "timeout", "NEW"), newCommit, fails, 30, "deployment/web"},
		{"another cluster", `spec: {kubeConfig: {secretRef: {name: x}}}, ` + applied("NEW", webInventory), newCommit, met, 0, "another cluster"},
		{"it applies itself, and a Job that is gone", applied("NEW", itself), newCommit, met, 0, ""},
		{
			"an OCI artifact",
			`status: {observedGeneration: 2, conditions: [` + isReady + `], lastAttemptedRevision: "v1@sha256:OLD",
				lastAppliedRevision: "v1@sha256:OLD", lastAppliedOriginRevision: "main@sha1:NEW"}`,
			newCommit, met, 0, "",
		},
	})
	scenario(t, "a nested one with another source is judged as it stands, and its children count", func(t *testing.T) {
		w := withBrokenWeb()
		inner := w.putYAML("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "spec: {sourceRef: {kind: GitRepository, name: other}}, "+applied("OLD", webInventory))
		inner.SetName("inner")
		w.put(inner)
		outer := w.putYAML("kustomize.toolkit.fluxcd.io/v1", "Kustomization",
			applied("NEW", `inventory: {entries: [{id: shop_inner_kustomize.toolkit.fluxcd.io_Kustomization, v: v1}]}`))
		cause := w.wait(t, defaults, atCommit(outer, newCommit)).ends(fails, 30).Resources[0].Diagnosis.Cause
		expectText(t, cause, "kustomization/app → kustomization/inner → deployment/web → pod/web-abc-1: container app")
	})
	scenario(t, "with no right to its children its own word decides", func(t *testing.T) {
		w := withBrokenWeb().fail(errRefused, "Deployment")
		app := w.putYAML("kustomize.toolkit.fluxcd.io/v1", "Kustomization", applied("NEW", webInventory))
		summary := w.wait(t, resolver.Options{Strict: true}, atCommit(app, newCommit)).ends(met, 1.5)
		expect(t, "the number of notices", len(summary.Notices), 1)
	})
}

func TestFluxHelmRelease(t *testing.T) {
	const fromGit = `spec: {chart: {spec: {reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: app}}}}, `
	state := func(conditions, inventory string) string {
		return fmt.Sprintf(`status: {observedGeneration: 2, lastAttemptedRevision: 1.0.0+bbbbbbbbbbbb,
			history: [{chartVersion: 1.0.0+bbbbbbbbbbbb}], conditions: [%s], %s}`, conditions, inventory)
	}
	const (
		upgrading  = `{type: Ready, status: Unknown, observedGeneration: 2, lastTransitionTime: "2030-01-01T00:00:00Z"}, {type: Reconciling, status: "True", message: "Running 'upgrade' action with timeout of 5m0s"}`
		remediated = `{type: Remediated, status: "True", reason: RollbackSucceeded, observedGeneration: 2}`
		rolledBack = `{type: Ready, status: "False", reason: RollbackSucceeded, message: rolled back, observedGeneration: 2}, ` + remediated
		failed     = `{type: Ready, status: "False", reason: UpgradeFailed, observedGeneration: 2}`
	)
	checkVerdicts(t, "helm.toolkit.fluxcd.io/v1", "HelmRelease", []verdictCase{
		{"its inventory counts", state(isReady, webInventory), "", fails, 30, "deployment/web"},
		{"also when the upgrade has failed", state(failed, webInventory), "", fails, 30, "deployment/web"},
		{"during an upgrade it is the old one", state(upgrading, webInventory), "", waits, 0, ""},
		{"and after a rollback", state(rolledBack, webInventory), "", waits, 0, "rolled back"},
		{"which is never a pass", state(isReady+", "+remediated, "inventory: {}"), "", waits, 0, ""},
		{"a chart from each commit has that in its version", fromGit + state(isReady, "inventory: {}"), newCommit, met, 0, ""},
		{"and no other", fromGit + state(isReady, "inventory: {}"), oldCommit, waits, 0, "it is at 1.0.0+bbbbbbbbbbbb"},
		{"an OCI chart has its digest there", `spec: {chartRef: {kind: OCIRepository}}, ` + state(isReady, "inventory: {}"), newCommit, rejected, 0, "chart versions"},
	})
	scenario(t, "what an upgrade has written counts", func(t *testing.T) {
		w := newWorld()
		w.put(edited(w.family(edited(deployment("web"), written[*appsv1.Deployment](0, 0))), secretMissing))
		begun := strings.Replace(upgrading, "2030", "2000", 1)
		w.waitFor(t, defaults, w.putYAML("helm.toolkit.fluxcd.io/v1", "HelmRelease", state(begun, webInventory))).ends(fails, 30)
	})
}

func TestApplication(t *testing.T) {
	const (
		local  = `destination: {server: "https://kubernetes.default.svc"}`
		git    = `source: {repoURL: git}`
		web    = `{group: apps, version: v1, kind: Deployment, namespace: shop, name: web, status: Synced}`
		stale  = `{group: apps, version: v1, kind: Deployment, namespace: shop, name: web, status: OutOfSync, requiresPruning: true}`
		oldRun = `operationState: {phase: Failed, message: old hook failed, syncResult: {revision: OLD, ` + git + `}}`
	)
	app := func(spec, sync, more string) string {
		return fmt.Sprintf(`spec: {%s}, status: {health: {status: Healthy}, sync: {comparedTo: {%[1]s}, %s}, %s}`, spec, sync, more)
	}
	plain, synced := local+", "+git, "status: Synced, revision: NEW"
	syncing := func(resources string) string {
		return app(plain, "status: OutOfSync, revision: NEW",
			"resources: ["+web+"], operationState: {phase: Running, syncResult: {revision: NEW, resources: ["+resources+"]}}")
	}
	checkVerdicts(t, "argoproj.io/v1alpha1", "Application", []verdictCase{
		{"its resources count, with no health of their own", app(plain, synced, "resources: ["+web+"]"), newCommit, fails, 30, "deployment/web"},
		{"but not what is to be pruned", app(plain, synced, "resources: ["+stale+"]"), newCommit, met, 0, ""},
		{"a commit that changes nothing gets no sync", app(plain, synced, "operationState: {phase: Succeeded, syncResult: {revision: OLD}}"), "bbbbbbb", met, 0, ""},
		{"one that was only compared", app(plain, "status: OutOfSync, revision: NEW", "resources: ["+web+"]"), newCommit, waits, 0, "OutOfSync"},
		{"another commit's failure is not ours", app(plain, "status: OutOfSync, revision: OLD", oldRun), newCommit, waits, 0, "it is at aaaaaaa"},
		{"but it is its own", app(plain, "status: OutOfSync, revision: OLD", oldRun), oldCommit, fails, 0, "old hook failed"},
		{"unless a new sync is requested", "operation: {sync: {}}, " + app(plain, "status: OutOfSync, revision: OLD", oldRun), oldCommit, waits, 0, "requested"},
		{"what a sync has not got to is the old release", syncing(""), newCommit, waits, 0, ""},
		{"what it has applied counts", syncing(web), newCommit, fails, 30, "deployment/web"},
		{"another cluster", app(`destination: {name: prod}, `+git, synced, "resources: ["+web+"]"), newCommit, met, 0, "another cluster"},
		{"any of several sources", app(local+`, sources: [{repoURL: charts, chart: db}, {repoURL: git}]`, "status: Synced, revisions: [1.2.3, NEW]", "resources: []"), newCommit, met, 0, ""},
		{"a chart reports versions", app(local+`, source: {repoURL: charts, chart: db}`, "status: Synced, revision: 1.2.3", "resources: []"), newCommit, rejected, 0, "versions"},
	})
	scenario(t, "a hook explains a sync that failed", func(t *testing.T) {
		w := newWorld(edited(job("migrate"), ended(batchv1.JobFailed)))
		hook := `{group: batch, version: v1, kind: Job, namespace: shop, name: migrate, hookType: PreSync}`
		object := w.putYAML("argoproj.io/v1alpha1", "Application", app(plain, "status: OutOfSync, revision: NEW",
			"operationState: {phase: Failed, syncResult: {revision: NEW, "+git+", resources: ["+hook+"]}}"))
		cause := w.wait(t, defaults, atCommit(object, newCommit)).ends(fails, 0).Resources[0].Diagnosis.Cause
		expectText(t, cause, "application/app → job/migrate")
	})
}
