package operators

import (
	"maps"
	"testing"
	"time"
)

func TestFluxTrees(t *testing.T) {
	b := startFlux(t, late)
	b.startFluxController(t, "helm-controller")
	b.eachScenario(t, append([]scenario{
		{"nested", testNestedKustomizations},
		{"suspended children", testSuspendedChildren},
		{"listed and never applied", testListedAndNeverApplied},
		{"first install", testCrashingFirstInstall},
		{"chart in the repository", testChartInRepository},
		{"valuesFrom", testValuesFrom},
		{"valuesFrom with a long interval", testUntouchedValuesFrom},
		{"rollback", testRollback},
	}, overtakingScenarios(func(t *testing.T, r round) deployer {
		return installKustomization(t, r, "web", r.isReady("v1"), web(t, "web", "v1"))
	})...))
}

// installKustomization pushes a first commit, and deploys one folder of it with a Kustomization of that name.
func installKustomization(t *testing.T, r round, folder string, want verdict, content ...files) deployer {
	source := "/apis/source.toolkit.fluxcd.io/v1/namespaces/" + r.namespace + "/gitrepositories/app"
	d := deployer{
		repository: r.newRepository(t), target: []string{"kustomization/" + folder},
		refresh: func(t *testing.T) { r.reconcile(t, source) },
		reports: func(commit string) state {
			return r.fieldHas(r.kustomization(folder), "status.lastAttemptedRevision", commit)
		},
	}
	commit := d.push(t, content...)
	r.create(t, expand(t, "flux/source.yaml", "$NAMESPACE", r.namespace, "$URL", d.url)+"---\n"+r.kustomizationManifest(t, folder, ""))
	r.expect(t, want, d.at(commit)...)
	return d
}

// reconcile does what flux reconcile does to the object at a path of the API.
func (r round) reconcile(t *testing.T, path string) {
	r.annotate(t, path, "reconcile.fluxcd.io/requestedAt", time.Now().String())
}

func (r round) kustomizationManifest(t *testing.T, folder, dependsOn string) string {
	return expand(t, "flux/kustomization.yaml", "$NAMESPACE", r.namespace, "$FOLDER", folder, "$DEPENDS", dependsOn)
}

func (r round) helmRelease() string {
	return "/apis/helm.toolkit.fluxcd.io/v2/namespaces/" + r.namespace + "/helmreleases/web"
}

// chartAndRelease gives the folder chart with an image tag as its default, and a HelmRelease of it in the folder apps.
// The given placeholders take precedence over the usual ones.
func chartAndRelease(t *testing.T, tag string, placeholdersAndValues ...string) files {
	return files{
		"chart/Chart.yaml":         "{apiVersion: v2, name: web, version: 0.1.0}\n",
		"chart/values.yaml":        "tag: " + tag + "\n",
		"chart/templates/web.yaml": web(t, "web", "{{ .Values.tag }}")["web/web.yaml"],
		"apps/release.yaml": expand(t, "flux/helmrelease.yaml", append(placeholdersAndValues,
			"$INTERVAL", "1h", "$STRATEGY", "Revision", "$VALUES", "", "$ROLLBACK", "false")...),
	}
}

// valuesFrom gives a HelmRelease whose chart never changes, and a ConfigMap from which it takes the image tag.
func valuesFrom(t *testing.T, tag, interval string) files {
	content := chartAndRelease(t, "unused",
		"$INTERVAL", interval, "$STRATEGY", "ChartVersion", "$VALUES", "{kind: ConfigMap, name: values}")
	content["apps/values.yaml"] = expand(t, "flux/values.yaml", "$TAG", tag)
	return content
}

// The child depends on its parent, so it finds that one busy with each commit, and tries again late.
func testNestedKustomizations(t *testing.T, r round) {
	d := installKustomization(t, r, "apps", r.isReady("v1"),
		web(t, "web", "v1"), files{"apps/web.yaml": r.kustomizationManifest(t, "web", "{name: apps}")})
	for _, tag := range []string{crash, "v2"} {
		r.deploy(t, d, web(t, "web", tag), r.outcomeOf(tag))
	}
}

func testSuspendedChildren(t *testing.T, r round) {
	d := installKustomization(t, r, "apps", r.isReady("v1"),
		chartAndRelease(t, "v1"), web(t, "api", "v2"), files{"apps/api.yaml": r.kustomizationManifest(t, "api", "")})
	for _, path := range []string{r.helmRelease(), r.kustomization("api")} {
		r.patch(t, path, `{"spec": {"suspend": true}}`)
	}
	change := chartAndRelease(t, "v3")
	maps.Copy(change, web(t, "api", "v4"))
	r.deploy(t, d, change, r.isReady("v1", "suspended"))
}

// The inventories list a ConfigMap that Flux is to ignore, and a CRD that it is to skip.
func testListedAndNeverApplied(t *testing.T, r round) {
	d := installKustomization(t, r, "apps", r.isReady("v1"), chartAndRelease(t, "v1"),
		files{"chart/crds/widgets.yaml": expand(t, "flux/crd.yaml")})
	r.patch(t, r.kustomization("apps"), `{"spec": {"wait": true}}`)
	r.deploy(t, d, files{"apps/ignored.yaml": expand(t, "flux/ignored.yaml")},
		passes(r.fieldHas(r.kustomization("apps"), "status.inventory", "ignored")))
	must(t, r.fieldHas(r.helmRelease(), "status.inventory", "widgets")(t.Context()))
}

func testCrashingFirstInstall(t *testing.T, r round) {
	installKustomization(t, r, "apps", r.crashes("helmrelease/web"), chartAndRelease(t, crash))
	r.expect(t, r.crashes(), "helmrelease/web")
}

func testChartInRepository(t *testing.T, r round) {
	d := installKustomization(t, r, "apps", r.isReady("v1"), chartAndRelease(t, "v1"))
	for _, tag := range []string{crash, "v2"} {
		r.deploy(t, d, chartAndRelease(t, tag), r.outcomeOf(tag))
	}
}

// The ConfigMap has no watch label, so helm-controller sees a change only at its next interval.
func testValuesFrom(t *testing.T, r round) {
	const interval = "20s"
	d := installKustomization(t, r, "apps", r.isReady("v1"), valuesFrom(t, "v1", interval))
	for _, tag := range []string{"v2", crash} {
		r.deploy(t, d, valuesFrom(t, tag, interval), r.outcomeOf(tag))
	}

	// A release that has stalled has no next interval, so its repair waits for somebody to run flux reconcile.
	r.await(t, "the release to stall", r.fieldHas(r.helmRelease(), "status.conditions", "Stalled"))
	commit := d.push(t, valuesFrom(t, "v3", interval))
	w := r.start(t, r.isReady("v3"), d.at(commit)...)
	d.refresh(t)
	r.await(t, "the repair to be applied", d.reports(commit))
	time.Sleep(late)
	r.reconcile(t, r.helmRelease())
	w.finish(t)
}

func testUntouchedValuesFrom(t *testing.T, r round) {
	d := installKustomization(t, r, "apps", r.isReady("v1"), valuesFrom(t, "v1", "1h"))
	r.deploy(t, d, unrelated(), r.isReady("v1"))
	r.deploy(t, d, valuesFrom(t, "v2", "1h"), r.isReady("v1", "assum"))
}

// Flux gives up on the upgrade, and rolls it back, before the grace period ends.
func testRollback(t *testing.T, r round) {
	d := installKustomization(t, r, "apps", r.isReady("v1"), chartAndRelease(t, "v1", "$ROLLBACK", "true"))
	rolledBack := r.fieldHas(r.helmRelease(), "status.conditions", "RollbackSucceeded")
	r.deploy(t, d, chartAndRelease(t, crash, "$ROLLBACK", "true"), fails(rolledBack, crashCause), "--grace=90s")
}
