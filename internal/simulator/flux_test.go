package simulator

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func commit(v version) string { return strings.Repeat(string(rune('a'+v-old)), 40) }

func fluxRevision(v version) string { return "main@sha1:" + commit(v) }

// repository is the branch that a root and all beneath it come from, and for Flux its GitRepository.
type repository struct {
	custom
	head, fetched version
}

func (c *cluster) repository(n *node) *repository {
	root := n.root()
	if c.repos[root] == nil {
		r := &repository{custom: c.newCustom(&node{kind: "GitRepository", namespace: root.namespace, name: root.name}, "source-controller")}
		if c.repos[root] = r; root.kind == kustomization || root.kind == helmRelease {
			c.spawn(r.fetch)
		}
	}
	return c.repos[root]
}

func (r *repository) url() string { return "https://git.example.com/" + r.Name }

func (r *repository) reference() fields { return fields{"kind": r.kind, "name": r.Name} }

func (r *repository) fetch() {
	for c := r.c; ; {
		c.until(func() bool { return r.head != r.fetched })
		if !r.exists() {
			r.writeSpec(fields{"url": r.url(), "ref": fields{"branch": "main"}, "interval": "1m"}, kubectl)
		}
		c.sleep(second)
		v := r.head
		news := fmt.Sprintf("building artifact: new upstream revision '%s'", fluxRevision(v))
		r.setCondition("Reconciling", "True", "Progressing", news, 1)
		r.setCondition("Ready", "Unknown", "Progressing", news, 1)
		r.writeStatus(nil)
		c.step()
		r.dropCondition("Reconciling")
		r.setCondition("Ready", "True", "Succeeded", fmt.Sprintf("stored artifact for revision '%s'", fluxRevision(v)), 1)
		r.writeStatus(nil)
		c.step()
		r.fetched = v
		r.writeStatus(fields{"observedGeneration": int64(1), "artifact": fields{"revision": fluxRevision(v), "lastUpdateTime": c.timestampText()}})
	}
}

// fluxObject is what a Kustomization and a HelmRelease share. Flux patches the conditions first, and then the rest.
type fluxObject struct {
	custom
	node *node
	repo *repository
	// inSpec is the release that last changed its spec, and seen the generation that the controller is working on.
	inSpec version
	seen   int64
}

func (c *cluster) newFluxObject(n *node, manager string) fluxObject {
	f := fluxObject{custom: c.newCustom(n, manager), node: n, repo: c.repository(n)}
	f.status = fields{"observedGeneration": int64(-1)}
	return f
}

// takesSpec tells whether applying that release changes the spec.
func (f *fluxObject) takesSpec(v version) bool {
	v = f.c.content(f.node, v)
	if f.exists() && (f.node.link != bySpec || v == f.inSpec) {
		return false
	}
	f.inSpec = v
	return true
}

func (f *fluxObject) set(name, status, reason, message string) {
	f.setCondition(name, status, reason, message, f.seen)
}

func (f *fluxObject) patch(changes fields) {
	f.writeStatus(changes)
	f.c.step()
}

func (f *fluxObject) marks(manager, group string) applier {
	return applier{manager: manager, labels: map[string]string{group + "/name": f.Name, group + "/namespace": f.Namespace}}
}

func (f *fluxObject) inventory() fields {
	var entries []any
	add := func(kind, name string) {
		gvk := kindOf(kind)
		entries = append(entries, fields{"id": strings.Join([]string{f.Namespace, name, gvk.Group, kind}, "_"), "v": gvk.Version})
	}
	for _, child := range f.node.children {
		if add(child.kind, child.name); child.link == byValues {
			add("ConfigMap", child.name)
		}
	}
	return fields{"entries": entries}
}

const retryInterval = 20 * second

type kustomizationActor struct {
	fluxObject
	// attempted, written and succeeded are the last commits that got that far.
	attempted, written, succeeded version
	// writtenFor is the generation whose objects it has written.
	writtenFor int64
	isBroken   bool
}

func newKustomization(c *cluster, n *node) *kustomizationActor {
	k := &kustomizationActor{fluxObject: c.newFluxObject(n, "gotk-kustomize-controller")}
	c.spawn(func() {
		for pause := forever; ; {
			hasNews := func() bool {
				return k.exists() && k.repo.fetched > 0 && (k.seen != k.Generation || k.attempted != k.repo.fetched)
			}
			if c.within(pause, hasNews) {
				c.sleep(n.delay)
			}
			if pause = forever; !k.reconcile() {
				pause = retryInterval
			}
		}
	})
	return k
}

func (k *kustomizationActor) apply(v version, by applier) {
	if k.takesSpec(v) {
		k.writeSpec(fields{
			"sourceRef": k.repo.reference(), "path": fmt.Sprint("./v", k.inSpec), "interval": "10m", "prune": true, "wait": k.node.patience > 0,
		}, by)
	}
}

func (k *kustomizationActor) reconcile() bool {
	c, n, v := k.c, k.node, k.repo.fetched
	k.seen = k.Generation
	revision, step := fluxRevision(v), ""
	begin := func(what string) {
		step = fmt.Sprintf("%s for revision %s with a timeout of 40s", what, revision)
		k.set("Reconciling", "True", "Progressing", step)
		k.patch(nil)
	}
	fail := func(reason, message string) bool {
		k.set("Reconciling", "True", "ProgressingWithRetry", step)
		k.set("Ready", "False", reason, message)
		k.patch(nil)
		return false
	}
	k.set("Ready", "Unknown", "Progressing", "Reconciliation in progress")
	begin("Fetching manifests")
	begin("Building manifests")
	k.attempted = v
	k.patch(fields{"lastAttemptedRevision": revision})
	if k.isBroken = n.cannotBuild && c.content(n, v) == ours; k.isBroken {
		return fail("BuildFailed", "kustomize build failed: accumulating resources: no such file or directory")
	}
	begin("Detecting drift")
	c.applyChildren(n, v, k.marks("kustomize-controller", "kustomize.toolkit.fluxcd.io"))
	k.written, k.writtenFor = v, k.seen
	if n.patience > 0 {
		k.set("Healthy", "Unknown", "Progressing", "Running health checks for revision "+revision)
		begin("Running health checks")
		k.patch(fields{"inventory": k.inventory()})
		if !c.within(n.patience, n.childrenAreHealthy) {
			k.set("Healthy", "False", "HealthCheckFailed", "timeout waiting for its objects")
			return fail("HealthCheckFailed", "health check failed after 40s: timeout waiting for its objects")
		}
		c.sleep(second)
		k.set("Healthy", "True", "Succeeded", "Health check passed")
	}
	k.dropCondition("Reconciling")
	k.set("Ready", "True", "ReconciliationSucceeded", "Applied revision: "+revision)
	k.patch(nil)
	k.succeeded = v
	k.patch(fields{"lastAppliedRevision": revision, "inventory": k.inventory(), "observedGeneration": k.seen})
	return true
}

func (k *kustomizationActor) facts() facts {
	isOurs := k.written >= ours
	return applied.when(k.exists() && k.repo.head >= ours) | drained | ready.when(isOurs) | shown.when(isOurs && k.writtenFor == k.Generation) |
		settled.when(k.succeeded == k.repo.head && isOurs && k.isHealthy()) | broken.when(k.isBroken && k.seen == k.Generation) | overtaken.when(k.attempted == later)
}

type helmReleaseActor struct {
	fluxObject
	helm helmClient
	// values is its ConfigMap, and inValues the release that last changed that.
	values   object
	inValues version
	chart    custom
	// built is the commit that its chart was last built from, and attempted the release that it last tried.
	built, attempted version
	// isShown tells that our release is in place, and has not been rolled back.
	isShown, isReleased, isStalled bool
}

func newHelmRelease(c *cluster, n *node) *helmReleaseActor {
	h := &helmReleaseActor{fluxObject: c.newFluxObject(n, "helm-controller"), values: c.newObject("ConfigMap", n.namespace, n.name)}
	h.helm = helmClient{c: c, node: n, by: h.marks("helm-controller", "helm.toolkit.fluxcd.io")}
	h.chart = c.newCustom(&node{kind: "HelmChart", namespace: n.namespace, name: n.namespace + "-" + n.name}, "source-controller")
	c.spawn(h.buildChart)
	c.spawn(func() {
		for {
			c.until(func() bool { return h.built > 0 && (h.seen != h.Generation || h.attempted != h.wanted()) })
			c.sleep(n.delay)
			h.reconcile()
		}
	})
	return h
}

func (h *helmReleaseActor) wanted() version {
	return map[link]version{bySpec: h.inSpec, byCommit: h.built, byValues: h.inValues}[h.node.link]
}

func (h *helmReleaseActor) chartSpec() fields {
	strategy := "ChartVersion"
	if h.node.link == byCommit {
		strategy = "Revision"
	}
	return fields{"chart": "chart", "version": "*", "reconcileStrategy": strategy, "sourceRef": h.repo.reference()}
}

func (h *helmReleaseActor) chartVersion(v version) string {
	if h.node.link == byCommit {
		return "0.1.0+" + commit(v)[:12]
	}
	return "0.1.0"
}

func (h *helmReleaseActor) apply(v version, by applier) {
	n := h.node
	spec := fields{"chart": fields{"spec": h.chartSpec()}, "interval": "1m"}
	if v := h.c.content(n, v); n.link == byValues && v != h.inValues {
		h.inValues = v
		h.values.changeSpec(by)
		h.values.Generation = 0
		h.values.manage(by.manager, "", "f:data")
		h.values.write(&corev1.ConfigMap{ObjectMeta: h.values.ObjectMeta, Data: map[string]string{"values.yaml": fmt.Sprint("tag: v", v)}})
		spec["valuesFrom"] = []any{fields{"kind": "ConfigMap", "name": n.name}}
	}
	if h.takesSpec(v) {
		if n.link == bySpec {
			spec["values"] = fields{"tag": fmt.Sprint("v", h.inSpec)}
		}
		h.writeSpec(spec, by)
	}
}

// buildChart is source-controller's work on the HelmChart.
func (h *helmReleaseActor) buildChart() {
	for c := h.c; ; {
		c.until(func() bool { return h.exists() && h.built != h.repo.fetched })
		c.sleep(200 * ms)
		if !h.chart.exists() {
			h.chart.writeSpec(h.chartSpec(), h.helm.by)
		}
		h.built = h.repo.fetched
		h.chart.setCondition("Ready", "True", "ChartPackageSucceeded", "packaged 'chart' chart with version '"+h.chartVersion(h.built)+"'", 1)
		h.chart.writeStatus(fields{
			"observedGeneration": int64(1), "observedSourceArtifactRevision": fluxRevision(h.built), "artifact": fields{"revision": h.chartVersion(h.built)},
		})
	}
}

func (h *helmReleaseActor) reconcile() {
	c, n, v := h.c, h.node, h.wanted()
	h.seen, h.attempted = h.Generation, v
	isOurs := v >= ours
	for retried := false; ; retried = true {
		action, reason := "upgrade", "Upgrade"
		if len(h.helm.records) == 0 {
			action, reason = "install", "Install"
		}
		h.dropCondition("Stalled")
		h.set("Reconciling", "True", "Progressing", "Fulfilling prerequisites")
		h.patch(fields{"helmChart": h.Namespace + "/" + h.chart.Name})
		running := fmt.Sprintf("Running '%s' action with timeout of %s", action, n.patience)
		h.set("Reconciling", "True", "Progressing", running)
		h.set("Ready", "Unknown", "Progressing", running)
		h.patch(nil)
		// A retry with no rollback before it writes nothing, so nothing shows that the objects are ours.
		h.isShown = isOurs && (!retried || h.helm.lastDeployed() != nil)
		h.patch(fields{
			"lastAttemptedRevision": h.chartVersion(v), "lastAttemptedGeneration": h.seen, "storageNamespace": h.Namespace,
			"lastAttemptedConfigDigest": h.configDigest(v),
		})

		succeeded := h.helm.release(v, n.patience)
		h.dropCondition("Remediated")
		if succeeded {
			h.conclude("True", reason+"Succeeded", "Helm "+action+" succeeded", "Released")
		} else {
			h.conclude("False", reason+"Failed", "Helm "+action+" failed: timeout waiting for its objects", "Released")
		}
		h.isShown, h.isReleased = isOurs, isOurs && succeeded
		h.patch(fields{"history": h.history(), "inventory": h.inventory(), "lastAttemptedReleaseAction": action})
		if succeeded {
			break
		}
		if n.rollsBack && h.helm.lastDeployed() != nil {
			h.isShown = false
			h.set("Reconciling", "True", "Progressing", fmt.Sprint("Running 'rollback' action with timeout of ", n.patience))
			h.patch(nil)
			h.helm.rollBack()
			h.conclude("True", "RollbackSucceeded", "Helm rollback to previous release succeeded", "Remediated")
			h.patch(fields{"history": h.history()})
		}
		if retried || !n.retries || !isOurs {
			h.set("Stalled", "True", "RetriesExceeded", "Failed to "+action)
			h.isStalled = isOurs
			break
		}
		h.set("Reconciling", "True", "ProgressingWithRetry", "Helm rollback to previous release succeeded")
		h.patch(nil)
		c.sleep(10 * time.Second)
	}
	h.dropCondition("Reconciling")
	h.patch(nil)
	h.patch(fields{"observedGeneration": h.seen})
}

// conclude sets a condition, and Ready after it. A release that was remediated is not ready.
func (h *helmReleaseActor) conclude(status, reason, message, condition string) {
	h.set(condition, status, reason, message)
	if condition == "Remediated" {
		status = "False"
	}
	h.set("Ready", status, reason, message)
	h.patch(nil)
}

func (h *helmReleaseActor) configDigest(v version) string {
	if h.node.link == byCommit {
		v = old
	}
	return "sha256:" + commit(v)
}

func (h *helmReleaseActor) history() (snapshots []any) {
	for _, r := range slices.Backward(h.helm.records) {
		snapshots = append(snapshots, fields{
			"name": h.Name, "namespace": h.Namespace, "version": int64(r.number), "status": r.status, "chartName": "chart",
			"chartVersion": h.chartVersion(r.version), "configDigest": h.configDigest(r.version), "lastDeployed": r.began.Format(time.RFC3339),
		})
	}
	return snapshots
}

func (h *helmReleaseActor) facts() facts {
	isAsked := h.wanted() >= ours || h.exists() && h.node.link == byCommit && h.repo.head >= ours
	return applied.when(isAsked) | drained | shown.when(h.isShown) | ready.when(h.isReleased) |
		settled.when(h.isReleased && h.isHealthy() && h.attempted == h.wanted()) | lost.when(h.isStalled && h.attempted == ours && h.status["observedGeneration"] == h.seen) |
		overtaken.when(h.attempted == later) | hasLaterChart.when(h.built == later) | givenUp.when(h.isStalled)
}
