package operators

import (
	"strings"
	"testing"
	"time"
)

func TestArgoCD(t *testing.T) {
	startArgoCD(t).eachScenario(t, append([]scenario{
		{"app of apps", testAppOfApps},
		{"healthy app of apps", testHealthyAppOfApps},
		{"render error", testRenderError},
		{"failed hook", testFailedHook},
		{"hook that fails once", testHookThatFailsOnce},
		{"immutable field", testImmutableField},
		{"leftover", testLeftover},
		{"two sources", testTwoSources},
		{"set that gains an app", testGrowingSet},
		{"progressive sync", testProgressiveSync},
	}, overtakingScenarios(func(t *testing.T, r round) deployer { return installApplication(t, r) })...))
}

// installApplication deploys the folder web with the tag v1.
func installApplication(t *testing.T, r round, placeholdersAndValues ...string) deployer {
	d := r.application(r.newRepository(t), "web")
	commit := d.push(t, web(t, "web", "v1"))
	r.createInArgoCD(t, r.applicationManifest(t, d.repository, "web", placeholdersAndValues...))
	r.expect(t, r.isReady("v1"), d.at(commit)...)
	return d
}

// installAppOfApps deploys the folder apps, whose Application deploys the folder web.
func installAppOfApps(t *testing.T, r round, childAnnotations string) (root, child deployer) {
	repo := r.newRepository(t)
	root, child = r.application(repo, "apps"), r.application(repo, "web")
	commit := repo.push(t, web(t, "web", "v1"),
		files{"apps/web.yaml": r.applicationManifest(t, repo, "web", "$ANNOTATIONS", childAnnotations)})
	r.createInArgoCD(t, r.applicationManifest(t, repo, "apps"))
	r.expect(t, r.isReady("v1"), root.at(commit)...)
	return root, child
}

func testAppOfApps(t *testing.T, r round) {
	root, child := installAppOfApps(t, r, "")
	for _, tag := range []string{crash, "v2"} {
		commit := root.push(t, web(t, "web", tag))
		w := r.start(t, r.outcomeOf(tag), root.at(commit)...)
		root.refresh(t)
		r.await(t, "the root's refresh", root.reports(commit))
		time.Sleep(late)
		child.refresh(t)
		w.finish(t)
	}
}

// Neither child has a reason to report the root's commit: a webhook passes over the first, and the second deploys
// another repository.
func testHealthyAppOfApps(t *testing.T, r round) {
	root, _ := installAppOfApps(t, r, "argocd.argoproj.io/manifest-generate-paths: .")
	other := r.newRepository(t)
	other.push(t, web(t, "api", "v2"))
	r.deploy(t, root, files{"apps/api.yaml": r.applicationManifest(t, other, "api")}, r.isReady("v2"))
}

func testRenderError(t *testing.T, r round) {
	d := installApplication(t, r)
	broken := r.fieldHas(r.argoPath("applications", "web"), "status.conditions", "ComparisonError")
	r.deploy(t, d, files{"web/web.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web\n"}, fails(broken, "web.yaml"))

	w := r.start(t, r.isReady("v2"), d.at(d.push(t, web(t, "web", "v2")))...)
	time.Sleep(late)
	d.refresh(t)
	w.finish(t)
}

// The sync of a failed hook, and of an immutable field, is still Running at the timeout, since Argo CD retries it.
func testFailedHook(t *testing.T, r round) {
	d := installApplication(t, r)
	change := web(t, "web", "v2")
	change["web/migrate.yaml"] = expand(t, "argocd/hook.yaml", "$TAG", crash, "$START", "0s")
	r.deploy(t, d, change, fails(r.syncSays("Retrying"), "migrate"))
}

// Argo CD counts two failed tries before it runs the hook again, and that run takes longer than the grace period.
func testHookThatFailsOnce(t *testing.T, r round) {
	d := installApplication(t, r)
	hook := files{"web/migrate.yaml": expand(t, "argocd/hook.yaml", "$TAG", "succeed", "$START", "1h")}
	w := r.start(t, r.isReady("v2"), d.at(d.push(t, web(t, "web", "v2"), hook))...)
	d.refresh(t)
	hookIsHeld := r.pods("succeed", 1, "held", isHeld)
	r.await(t, "the hook's first run", hookIsHeld)
	r.run(t, r.kubectl, "annotate", "pods", "--overwrite", "-n", r.namespace, "--selector=job-name=migrate", "sim/behaviour="+crash)
	r.startPods(t)
	r.await(t, "the hook's second run", hookIsHeld)
	time.Sleep(late)
	r.startPods(t)
	w.finish(t)
}

func testImmutableField(t *testing.T, r round) {
	change := web(t, "web", "v2")
	change["web/web.yaml"] = strings.ReplaceAll(change["web/web.yaml"], "{app: web}", "{name: web}")
	r.deploy(t, installApplication(t, r), change, fails(r.syncSays("immutable"), "field is immutable"))
}

func (r round) syncSays(text string) state {
	return r.fieldHas(r.argoPath("applications", "web"), "status.operationState.message", text)
}

// With pruning off, the Deployment that the commit renames stays, and keeps the Application OutOfSync.
func testLeftover(t *testing.T, r round) {
	d := installApplication(t, r, "$PRUNE", "false")
	r.deploy(t, d, files{"web/web.yaml": web(t, "api", crash)["api/web.yaml"]}, r.crashes())
}

func testTwoSources(t *testing.T, r round) {
	d, other := r.application(r.newRepository(t), "both"), r.newRepository(t)
	ours, theirs := d.push(t, web(t, "web", "v1")), other.push(t, web(t, "api", "v1"))
	r.createInArgoCD(t, r.argoManifest(t, "two-sources.yaml", d.repository, "$OTHER", other.url))
	r.expect(t, r.isReady("v1"), d.at(ours+","+theirs)...)

	// The first commit is there from the start, and the wait must go on until the second is too.
	theirs = other.push(t, web(t, "api", "v2"))
	r.workDir = other.checkOut(t)
	other.push(t, unrelated())
	w := r.start(t, r.isReady("v2"), d.at(ours+","+theirs, "--or-later")...)
	d.refresh(t)
	w.finish(t)
}

func testGrowingSet(t *testing.T, r round) {
	repo := r.newRepository(t)
	set, first := r.applicationSet(repo, "set"), r.application(repo, "web")
	commit := repo.push(t, web(t, "apps/web", "v1"))
	r.createInArgoCD(t, r.argoManifest(t, "set.yaml", repo, "$STRATEGY", "{}"))
	r.expect(t, r.isReady("v1"), set.at(commit)...)

	w := r.start(t, r.crashes("deployment/api"), set.at(repo.push(t, heldWeb(t, "apps/web", "v2"), web(t, "apps/api", crash)))...)
	first.refresh(t)
	r.await(t, "the first app's new pods", r.podsExist("v2"))
	set.refresh(t)
	r.await(t, "the new app's pods", r.podsExist(crash))
	r.startPods(t)
	w.finish(t)
}

// The second step never begins, since the first is never healthy.
func testProgressiveSync(t *testing.T, r round) {
	repo := r.newRepository(t)
	set := r.applicationSet(repo, "set")
	commit := repo.push(t, web(t, "apps/dev", "v1"), web(t, "apps/prod", "v2"))
	r.createInArgoCD(t, r.argoManifest(t, "set.yaml", repo, "$STRATEGY", `{type: RollingSync, rollingSync: {steps: [
      {matchExpressions: [{key: app, operator: In, values: [dev]}]},
      {matchExpressions: [{key: app, operator: In, values: [prod]}]}]}}`))
	r.expect(t, r.isReady("v2"), set.at(commit)...)

	w := r.start(t, r.crashes("deployment/dev"), set.at(repo.push(t, web(t, "apps/dev", crash), web(t, "apps/prod", "v3")))...)
	r.application(repo, "dev").refresh(t)
	r.application(repo, "prod").refresh(t)
	w.finish(t)
}
