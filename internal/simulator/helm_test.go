package simulator

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// manifestOf gives what a release's manifest says of a workload, a Job, a webhook or an operator's resource.
func manifestOf(n *node, v version) fields {
	metadata := fields{"namespace": n.namespace, "name": n.name}
	manifest := fields{"apiVersion": apiVersions[n.kind], "kind": n.kind, "metadata": metadata}
	if n.unchanged {
		v = old
	}
	if n.skipped {
		metadata["annotations"] = fields{"kwait/skip": "true"}
	}
	switch {
	case n.kind == webhook:
		delete(metadata, "namespace")
	case n.isOperator():
		manifest["spec"] = operatorSpec(v)
	default:
		manifest["spec"] = fields{"template": fields{"spec": fields{"containers": []any{fields{"name": "app", "image": image(n, v)}}}}}
	}
	return manifest
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	utilruntime.Must(err)
	return string(text)
}

// helmClient is Helm's library, which the command and helm-controller both use.
type helmClient struct {
	c       *cluster
	node    *node
	by      applier
	records []*helmRecord
}

type helmRecord struct {
	object
	version             version
	number              int
	status, description string
	began               time.Time
	// runs are by hook.
	runs map[*node]fields
}

func (h *helmClient) begin(v version, status, description string) *helmRecord {
	c, number := h.c, len(h.records)+1
	r := &helmRecord{version: v, number: number, began: c.deployed.Add(c.now), runs: map[*node]fields{}}
	r.object = c.newObject("Secret", h.node.namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", h.node.name, number))
	h.records = append(h.records, r)
	h.store(r, status, description)
	c.step()
	return r
}

var zippers = sync.Pool{New: func() any {
	zipper, _ := gzip.NewWriterLevel(nil, gzip.NoCompression)
	return zipper
}}

func (h *helmClient) store(r *helmRecord, status, description string) {
	r.status, r.description = status, description
	var manifest strings.Builder
	var hooks []fields
	for _, child := range h.node.children {
		path, content := "chart/templates/"+child.name+".yaml", manifestOf(child, h.c.content(child, r.version))
		if child.kind != job {
			fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", path, toJSON(content))
			continue
		}
		content["metadata"] = fields{"name": child.name, "annotations": hookAnnotations(child)}
		hooks = append(hooks, fields{"path": path, "manifest": toJSON(content), "last_run": merged(fields{"started_at": "", "phase": ""}, r.runs[child])})
	}
	info := fields{"status": status, "description": description, "last_deployed": r.began}

	var zipped bytes.Buffer
	zipper, _ := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&zipped)
	utilruntime.Must(json.NewEncoder(zipper).Encode(fields{"name": h.node.name, "namespace": h.node.namespace, "info": info, "manifest": manifest.String(), "hooks": hooks}))
	utilruntime.Must(zipper.Close())

	r.changeSpec(applier{manager: h.by.manager, labels: map[string]string{"owner": "helm", "name": h.node.name, "status": status, "version": strconv.Itoa(r.number)}})
	r.write(&corev1.Secret{ObjectMeta: r.ObjectMeta, Type: "helm.sh/release.v1", Data: map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, zipped.Bytes())}})
}

func hookAnnotations(n *node) map[string]string {
	events := map[role]string{preHook: "pre-install,pre-upgrade", postHook: "post-install,post-upgrade"}
	return map[string]string{"helm.sh/hook": events[n.role]}
}

// release installs or upgrades, and tells whether that succeeded.
func (h *helmClient) release(v version, patience time.Duration) bool {
	status, action := "pending-upgrade", "Upgrade"
	if len(h.records) == 0 {
		status, action = "pending-install", "Install"
	}
	r := h.begin(v, status, "Preparing "+strings.ToLower(action))
	fail := func(why string) bool {
		h.store(r, "failed", fmt.Sprintf("%s %q failed: %s", action, h.node.name, why))
		return false
	}
	if !h.runHooks(r, preHook) {
		return fail("pre-upgrade hooks failed: job failed: BackoffLimitExceeded")
	}
	h.c.applyChildren(h.node, v, h.by)
	if !h.awaitChildren(patience) {
		return fail("context deadline exceeded")
	}
	if !h.runHooks(r, postHook) {
		return fail("post-upgrade hooks failed: job failed: BackoffLimitExceeded")
	}
	h.finish(r, action+" complete")
	return true
}

func (h *helmClient) awaitChildren(patience time.Duration) bool {
	isHealthy := patience == 0 || h.c.within(patience, h.node.childrenAreHealthy)
	h.c.sleep(200 * ms)
	return isHealthy
}

// runHooks runs them one after another, as their weights make Helm do. It stores the record as each begins.
func (h *helmClient) runHooks(r *helmRecord, which role) bool {
	for _, child := range h.node.children {
		if child.role != which {
			continue
		}
		hook, _ := child.actor.(*jobActor)
		hook.delete()
		r.runs[child] = fields{"started_at": h.c.deployed.Add(h.c.now), "phase": "Running"}
		h.store(r, r.status, r.description)
		h.c.step()
		hook.apply(r.version, applier{manager: h.by.manager, annotations: hookAnnotations(child)})
		h.c.until(hook.hasEnded)
		h.c.step()
		if r.runs[child]["phase"] = "Succeeded"; !hook.isHealthy() {
			r.runs[child]["phase"] = "Failed"
			return false
		}
	}
	return true
}

func (h *helmClient) finish(r *helmRecord, description string) {
	if before := h.lastDeployed(); before != nil {
		h.store(before, "superseded", before.description)
		h.c.step()
	}
	h.store(r, "deployed", description)
}

func (h *helmClient) lastDeployed() *helmRecord {
	for _, r := range h.records {
		if r.status == "deployed" {
			return r
		}
	}
	return nil
}

func (h *helmClient) rollBack() {
	to := h.lastDeployed()
	description := fmt.Sprint("Rollback to ", to.number)
	r := h.begin(to.version, "pending-rollback", description)
	h.c.applyChildren(h.node, to.version, h.by)
	h.awaitChildren(h.node.patience)
	h.finish(r, description)
}

// helmCommand is someone who runs helm upgrade --install.
type helmCommand struct {
	helmClient
	wanted version
}

func newHelmCommand(c *cluster, n *node) *helmCommand {
	h := &helmCommand{helmClient: helmClient{c: c, node: n, by: applier{
		manager: "helm", labels: map[string]string{"app.kubernetes.io/managed-by": "Helm"},
		annotations: map[string]string{"meta.helm.sh/release-name": n.name, "meta.helm.sh/release-namespace": n.namespace},
	}}}
	c.spawn(func() {
		for v := version(0); ; {
			c.until(func() bool { return h.wanted != v })
			v = h.wanted
			c.sleep(n.delay)
			if v == old {
				h.release(v, 0)
			} else if !h.release(v, n.patience) && n.rollsBack {
				c.step()
				h.rollBack()
			}
		}
	})
	return h
}

func (h *helmCommand) apply(v version, _ applier) { h.wanted = v }
func (h *helmCommand) isHealthy() bool            { return h.lastDeployed() != nil }

func (h *helmCommand) facts() facts {
	for _, r := range h.records {
		if r.version == ours {
			isNewest := r.number == len(h.records)
			return applied | drained | shown | (ready | settled).when(r.status == "deployed") | lost.when(r.status == "failed" || !isNewest)
		}
	}
	return applied.when(h.wanted >= ours)
}
