package simulator

import (
	"fmt"
	"slices"
	"time"
)

const (
	argoNamespace = "argocd"
	// argoRetries is the default of an automated sync.
	argoRetries = 5
)

// applicationActor is an Application and its controller. It has no status subresource, so each write is a generation.
type applicationActor struct {
	object
	node                    *node
	repo                    *repository
	spec, operation, status fields
	// inSpec is the release that last changed its spec. compared is the one that its status is about, written the last
	// whose objects it applied, and synced the last whose sync ended.
	inSpec, compared, written, synced version
	// results are those of the sync that is under way.
	results              []any
	isSyncing, hasFailed bool
	// isBroken tells that our commit does not render, or that a hook has failed twice.
	isBroken bool
}

func newApplication(c *cluster, n *node) *applicationActor {
	a := &applicationActor{object: c.newObject(application, argoNamespace, n.name), node: n, repo: c.repository(n)}
	c.spawn(a.control)
	c.spawn(a.watchHealth)
	return a
}

func (a *applicationActor) source() fields {
	revision := "main"
	if a.node.link == bySpec {
		revision = fmt.Sprint("v", a.inSpec)
	}
	return fields{"repoURL": a.repo.url(), "path": a.Name, "targetRevision": revision}
}

func (a *applicationActor) apply(v version, by applier) {
	if v = a.c.content(a.node, v); a.exists() && (a.node.link != bySpec || v == a.inSpec) {
		return
	}
	a.inSpec = v
	a.changeSpec(by)
	destination := fields{"server": "https://kubernetes.default.svc", "namespace": a.node.namespace}
	if a.node.isRemote {
		destination = fields{"name": edge, "namespace": edge}
	}
	a.spec = fields{
		"project": "default", "source": a.source(), "syncPolicy": fields{"automated": fields{"prune": !a.node.hasLeftover}},
		"destination": destination,
	}
	a.writeWhole()
}

func (a *applicationActor) wanted() version {
	if a.node.link == bySpec || !a.exists() {
		return a.inSpec
	}
	return a.repo.head
}

func (a *applicationActor) writeWhole() {
	content := fields{"spec": a.spec}
	if a.status != nil {
		content["status"] = a.status
	}
	if a.operation != nil {
		content["operation"] = a.operation
	}
	a.writeCustom(content)
}

// patch removes a field whose new value is nil.
func (a *applicationActor) patch(changes fields) {
	a.status = merged(a.status, changes)
	for key, value := range changes {
		if value == nil {
			delete(a.status, key)
		}
	}
	a.Generation++
	a.manage("argocd-application-controller", "", "f:status")
	a.writeWhole()
	a.c.step()
}

func (a *applicationActor) control() {
	c, n := a.c, a.node
	for hasErred := !n.couldNotBuild; ; {
		hasNews := func() bool { return a.wanted() != a.compared }
		if !hasErred && a.compared == old && !c.within(-100*second-c.now, hasNews) {
			hasErred = true
			a.reportRenderError()
		}
		c.until(hasNews)
		c.sleep(n.delay + 200*ms)
		v, source := a.wanted(), a.source()
		switch {
		case n.cannotBuild && c.content(n, v) == ours:
			a.compared, a.isBroken = v, true
			a.reportRenderError()
		case a.written == 0 || slices.ContainsFunc(n.children, func(child *node) bool { return a.differs(child, v) }):
			a.isBroken = false
			a.sync(v, source)
		default: // A commit that changes nothing gets no sync.
			a.written, a.synced = v, v
			a.compare(v, source)
		}
	}
}

// differs tells whether a child's manifest in that release is another than the one that was applied.
func (a *applicationActor) differs(child *node, v version) bool {
	isConstant := child.kind == job || child.kind == application && child.link != bySpec
	return !isConstant && a.c.content(child, v) != a.c.content(child, a.written)
}

func resourceStatus(kind, namespace, name string, more fields) fields {
	gvk := kindOf(kind)
	return merged(fields{"group": gvk.Group, "version": gvk.Version, "kind": kind, "namespace": namespace, "name": name}, more)
}

func (a *applicationActor) childResource(child *node, more fields) fields {
	if child.kind == application {
		return resourceStatus(child.kind, argoNamespace, child.name, more)
	}
	return resourceStatus(child.kind, child.namespace, child.name, more)
}

// reportRenderError names the branch, and not the commit.
func (a *applicationActor) reportRenderError() {
	var resources []any
	for _, child := range a.node.children {
		if a.written > 0 && child.kind != job {
			resources = append(resources, a.childResource(child, fields{"status": "Unknown", "requiresPruning": true}))
		}
	}
	source := a.source()
	a.patch(fields{
		"sync": a.syncStatus("Unknown", source["targetRevision"], source), "resources": resources, "reconciledAt": a.c.timestampText(), "health": a.health(),
		"conditions": []any{fields{
			"type": "ComparisonError", "lastTransitionTime": a.c.timestampText(),
			"message": "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = Unknown desc = `kustomize build` failed",
		}},
	})
}

func (a *applicationActor) syncStatus(status string, revision any, source fields) fields {
	return fields{"status": status, "revision": revision, "comparedTo": fields{"source": source, "destination": a.spec["destination"]}}
}

// compare writes what a refresh finds.
func (a *applicationActor) compare(v version, source fields) {
	status := "Synced"
	var resources []any
	for _, child := range a.node.children {
		switch hook, isHook := child.actor.(*jobActor); {
		case isHook && hook.exists():
			resources = append(resources, a.childResource(child, fields{"hook": true, "requiresPruning": true}))
		case isHook:
		case a.written == 0 || a.differs(child, v):
			status, resources = "OutOfSync", append(resources, a.childResource(child, fields{"status": "OutOfSync"}))
		default:
			resources = append(resources, a.childResource(child, fields{"status": "Synced"}))
		}
	}
	if a.node.hasLeftover {
		status = "OutOfSync"
		resources = append(resources, resourceStatus("ConfigMap", a.node.childNamespace(), "leftover", fields{"status": status, "requiresPruning": true}))
	}
	a.compared = v
	a.patch(fields{
		"sync": a.syncStatus(status, commit(v), source), "resources": resources, "health": a.health(), "conditions": nil,
		"reconciledAt": a.c.timestampText(),
	})
}

// workloadsAreHealthy leaves out custom kinds and Applications, for which Argo CD has no check by default.
func (a *applicationActor) workloadsAreHealthy() bool {
	return !slices.ContainsFunc(a.node.children, func(child *node) bool { return child.isWorkload() && !child.actor.isHealthy() })
}

func (a *applicationActor) health() fields {
	if a.workloadsAreHealthy() {
		return fields{"status": "Healthy"}
	}
	return fields{"status": "Progressing"}
}

func (a *applicationActor) isHealthy() bool {
	health, _ := a.status["health"].(fields)
	return health["status"] == "Healthy"
}

func (a *applicationActor) watchHealth() {
	for c := a.c; ; {
		pause := forever
		if a.node.refreshes > 0 {
			pause = max(a.node.refreshes, -c.now)
		}
		hasChanged := c.within(pause, func() bool { return a.status["health"] != nil && a.isHealthy() != a.workloadsAreHealthy() })
		c.sleep(300 * ms)
		if hasChanged {
			a.patch(fields{"health": a.health()})
		} else if a.status["health"] != nil && !a.isSyncing {
			a.patch(fields{"reconciledAt": c.timestampText()})
		}
	}
}

func (a *applicationActor) sync(v version, source fields) {
	c, limit := a.c, int64(0)
	if a.node.retries {
		limit = argoRetries
	}
	a.isSyncing, a.hasFailed = true, false
	a.operation = fields{"initiatedBy": fields{"automated": true}, "retry": fields{"limit": limit}, "sync": fields{"revision": commit(v), "source": source}}
	a.patch(fields{"operationState": nil})
	state := fields{"operation": a.operation, "phase": "Running", "startedAt": c.timestampText()}
	a.patch(fields{"operationState": state})
	a.compare(v, source)
	report := func(message string, more fields) {
		result := fields{"revision": commit(v), "source": source, "resources": slices.Clone(a.results)}
		a.patch(fields{"operationState": merged(merged(state, fields{"message": message, "syncResult": result}), more)})
	}

	const failure = "one or more synchronization tasks completed unsuccessfully"
	phase, message := "Succeeded", "successfully synced (all tasks run)"
	for retries := int64(0); ; {
		c.sleep(500 * ms)
		a.results = nil
		failed := a.runPhases(v, source, report)
		if failed == nil {
			break
		}
		a.isBroken = failed.failures > 1
		// In the recording, every other retry only deletes the hook that failed, and counts as a failure too.
		for i := 0; i < 2 && retries < limit; i++ {
			if i == 1 {
				failed.delete()
				report("waiting for deletion of hook batch/Job/"+failed.Name, nil)
			}
			retries++
			state = merged(state, fields{"retryCount": retries})
			report(fmt.Sprintf("%s. Retrying attempt #%d at 1:00AM.", failure, retries), fields{"finishedAt": c.timestampText()})
			c.sleep(min(5*second<<retries, 3*time.Minute))
			report(fmt.Sprint("Retrying operation. Attempt #", retries), nil)
		}
		if retries == limit {
			phase, message = "Failed", failure
			break
		}
	}
	a.operation, a.hasFailed = nil, phase == "Failed"
	report(message, fields{"phase": phase, "finishedAt": c.timestampText()})
	c.sleep(200 * ms)
	a.isSyncing, a.synced = false, v
	a.compare(v, source)
}

// runPhases gives the hook that failed, if one did.
func (a *applicationActor) runPhases(v version, source fields, report func(string, fields)) *jobActor {
	c, n := a.c, a.node
	by := applier{manager: "argocd-controller"}
	for _, phase := range []role{preHook, syncHook, postHook} {
		name := map[role]string{preHook: "PreSync", syncHook: "Sync", postHook: "PostSync"}[phase]
		if phase == syncHook {
			c.applyChildren(n, v, by)
			a.written = v
			for _, child := range n.children {
				if child.kind != job {
					a.results = append(a.results, a.childResource(child, fields{"status": "Synced", "hookPhase": "Running", "syncPhase": name}))
				}
			}
			a.compare(v, source)
		}
		i := slices.IndexFunc(n.children, func(child *node) bool { return child.role == phase })
		if i < 0 {
			continue
		}
		if phase == postHook && v != old {
			report("waiting for healthy state", nil)
			c.until(a.workloadsAreHealthy)
		}
		hook, _ := n.children[i].actor.(*jobActor)
		hook.apply(c.content(hook.node, v), by)
		result := a.childResource(hook.node, fields{"status": "Synced", "hookType": name, "syncPhase": name, "hookPhase": "Running"})
		a.results = append(a.results, result)
		report("waiting for completion of hook batch/Job/"+hook.Name, nil)
		c.until(hook.hasEnded)
		c.sleep(300 * ms)
		if !hook.isHealthy() {
			a.results[len(a.results)-1] = merged(result, fields{"hookPhase": "Failed", "message": "Job has reached the specified backoff limit"})
			return hook
		}
		a.results[len(a.results)-1] = merged(result, fields{"hookPhase": "Succeeded"})
	}
	return nil
}

func (a *applicationActor) facts() facts {
	isDone := a.synced >= ours && !a.hasFailed && !a.isBroken
	return applied.when(a.wanted() >= ours) | drained | shown.when(a.written >= ours) | ready.when(a.written >= ours && !a.hasFailed) |
		settled.when(isDone && !a.isSyncing && a.isHealthy() && !a.node.hasLeftover && a.compared == a.wanted()) |
		broken.when(a.isBroken) | lost.when(a.hasFailed && a.compared == ours) | overtaken.when(a.compared == later)
}
