package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

// dumpOf gives what kubectl get would have printed at the end of a recorded rollout.
func dumpOf(t *testing.T, rollout string) string {
	t.Helper()
	timeline, err := os.ReadFile(filepath.Join("../../pkg/resolver/testdata/rollouts", rollout, "timeline.jsonl"))
	must(t, err)
	var items []*unstructured.Unstructured
	for line := range strings.Lines(string(timeline)) {
		var step struct {
			Type   watch.EventType
			Object *unstructured.Unstructured
		}
		must(t, json.Unmarshal([]byte(line), &step))
		items = slices.DeleteFunc(items, func(o *unstructured.Unstructured) bool {
			return o.GetUID() == step.Object.GetUID()
		})
		if step.Type != watch.Deleted {
			items = append(items, step.Object)
		}
	}
	list, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	must(t, err)
	return string(list)
}

func explainInput(t *testing.T, input string, flags ...string) result {
	return runWith(t.Context(), strings.NewReader(input), append([]string{"kwait", "explain", "-f", "-"}, flags...)...)
}

func TestExplainNamesTheCauseInADump(t *testing.T) {
	for _, c := range []struct {
		rollout string
		code    int
		says    string
	}{
		{"healthy", exitMet, "is Current"},
		{"fix-for-crashing-revision", exitMet, "is Current"},
		{"job-second-try", exitMet, "is Current"},
		{"crash-loop", exitTimeout, "container app is crash-looping in 1 of 1 new pod: exit code 1"},
		{"bad-update-old-pods-fine", exitTimeout, "crash-looping in 1 of 1 new pod"},
		{"init-crash", exitTimeout, "message: init container"},
		{"oom-killed", exitTimeout, "OOMKilled"},
		{"image-not-found", exitTimeout, "shop/web:v9 is not found"},
		{"image-name-invalid", exitFailed, "invalid image name"},
		{"secret-missing", exitTimeout, "api-keys"},
		{"volume-missing", exitTimeout, "web-config"},
		{"probe-failing", exitTimeout, "Readiness probe failed"},
		{"unschedulable", exitTimeout, "Insufficient cpu"},
		{"quota-exceeded", exitTimeout, "exceeded quota"},
		{"job-fails", exitFailed, "  pod:     migrate-"},
	} {
		t.Run(c.rollout, func(t *testing.T) {
			got := explainInput(t, dumpOf(t, c.rollout))
			got.want(t, c.code, c.says, "")
			if rows := strings.Count(got.out, "  basis:"); rows != 1 || strings.Contains(got.out, "notice") {
				t.Errorf("want the workload's row alone, got:\n%s", got.out)
			}
		})
	}
}

const (
	readyDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: d1, generation: 1},
  spec: {replicas: 1, template: {spec: {containers: [{name: app, image: web}]}}},
  status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}`
	emptyDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, uid: d1, generation: 1},
  spec: {replicas: 1}, status: {observedGeneration: 1}}`
	appliedKustomization = `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization,
  metadata: {name: app, namespace: default, generation: 1},
  status: {observedGeneration: 1, lastAppliedRevision: r1, lastAttemptedRevision: r1,
    conditions: [{type: Ready, status: "True", observedGeneration: 1}],
    inventory: {entries: [{id: default_web_apps_Deployment, v: v1}, {id: default_web__Service, v: v1}]}}}`
)

func pendingPodOf(apiVersion, kind, uid string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: web-0, ownerReferences: [{apiVersion: ` + apiVersion +
		`, kind: ` + kind + `, name: web, uid: ` + uid + `, controller: true}]}, status: {phase: Pending}}`
}

func TestExplainKnowsOnlyItsInput(t *testing.T) {
	const (
		node    = `{apiVersion: v1, kind: Node, metadata: {name: web, uid: n1}, status: {conditions: [{type: Ready, status: "True"}]}}`
		service = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: none}}}`
		event   = `{apiVersion: v1, kind: Event, metadata: {name: e}}`
		set     = `{apiVersion: apps/v1, kind: ReplicaSet, spec: {replicas: 0}, status: {observedGeneration: 1},
  metadata: {name: web-1, generation: 1,
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: d1, controller: true}]}}`
	)
	for name, c := range map[string]struct {
		objects    []string
		code, rows int
		says       string
	}{
		"no minimum ready time":     {[]string{readyDeployment}, exitMet, 1, "deployment/web is Current"},
		"no missing pods":           {[]string{service}, exitMet, 1, "service/web is Current"},
		"no missing children":       {[]string{appliedKustomization}, exitMet, 1, "is Current"},
		"a child that is there":     {[]string{appliedKustomization, emptyDeployment}, exitTimeout, 2, "kustomization/app → deployment/web"},
		"each repeat":               {[]string{emptyDeployment, readyDeployment}, exitTimeout, 2, "deployment/web is Current (<stdin>:4)"},
		"a ReplicaSet with no pods": {[]string{readyDeployment, set}, exitMet, 2, "replicaset/web-1 is"},
		"only events":               {[]string{event}, exitMet, 1, "event/e is Current"},
		"another workload's pod":    {[]string{readyDeployment, pendingPodOf("apps/v1", "Deployment", "d0")}, exitTimeout, 2, "pod/web-0 is InProgress"},
		"a static pod":              {[]string{node, pendingPodOf("v1", "Node", "n1")}, exitTimeout, 2, "pod/web-0 is InProgress"},
	} {
		t.Run(name, func(t *testing.T) {
			got := explainInput(t, strings.Join(c.objects, "\n---\n"))
			got.want(t, c.code, c.says, "")
			isQualified := strings.Contains(got.out, "warning:") || strings.Contains(got.out, "notice:")
			if rows := strings.Count(got.out, "  basis:"); rows != c.rows || isQualified {
				t.Errorf("want %d rows with no warning or notice, got:\n%s", c.rows, got.out)
			}
		})
	}
}
