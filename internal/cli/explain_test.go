package cli

import (
	"strings"
	"testing"
)

func savedDatabase(status string) string {
	return "apiVersion: example.com/v1\nkind: Database\nmetadata: {name: orders, namespace: shop, generation: 2}\nstatus: " + status + "\n"
}

func TestExplain(t *testing.T) {
	isolate(t, map[string]string{
		"ready.yaml":   savedDatabase(`{role: Follower, conditions: [{type: Ready, status: "True"}]}`),
		"stalled.yaml": savedDatabase(`{conditions: [{type: Stalled, status: "True", message: "\e[31mred\n::error::x"}]}`),
		"silent.yaml":  savedDatabase("{}"),
		"crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: databases.example.com}\n" +
			"spec: {group: example.com, names: {kind: Database, plural: databases}, versions: [{name: v1}]}\nstatus: {conditions: [{type: Established, status: 'True'}]}\n",
		"plain.yaml":     "{apiVersion: traefik.io/v1alpha1, kind: Middleware, metadata: {name: gzip}}",
		"skipped.yaml":   "{apiVersion: example.com/v1, kind: Database, metadata: {name: old, annotations: {kwait/skip: 'true'}}}",
		"malformed.yaml": webManifest + "spec: {replicas: many}\n",
		"rules.yaml":     "- apiVersion: example.com/v1\n  current: status.role == 'Leader'\n",
		"broken.yaml":    "- apiVersion: example.com/v1\n  current: status.role = 'Leader'\n",
	})
	for _, c := range []struct {
		arguments    string
		code         int
		inOut, inErr string
	}{
		{"-f ready.yaml", exitMet, "database/orders in shop is Current (ready.yaml:1)\n  message: Ready=True\n  basis:   convention (Ready condition)\n", ""},
		{"-f ready.yaml --rules rules.yaml", exitTimeout, "basis:   rule (rules.yaml:1)", ""},
		{"-f ready.yaml --rules broken.yaml", exitUsage, "", "broken.yaml:2:24: current: Syntax error"},
		{"-f ready.yaml --for=cel=status.role=='Leader'", exitTimeout, "is false", ""},
		{"-f ready.yaml --fail-on=cel=status.role=='Follower'", exitFailed, "--fail-on matched", ""},
		{"-f ready.yaml --for=cel=(", exitUsage, "", "Syntax error"},
		{"-f stalled.yaml -f silent.yaml", exitFailed, "Stalled=True: red ::error::x\n", ""},
		{"-f silent.yaml", exitTimeout, "To settle it", ""},
		{"-f silent.yaml -f crd.yaml", exitMet, "exists (no status subresource)", ""},
		{"-f plain.yaml", exitMet, "exists (catalogue/traefik)", ""},
		{"-f plain.yaml --catalogue=false", exitTimeout, "convention (no status)", ""},
		{"-f skipped.yaml", exitMet, "database/old is skipped", ""},
		{"-f malformed.yaml", exitTimeout, "deployment/web is Unknown", ""},
		{"-f absent.yaml", exitUsage, "", "absent.yaml"},
		{"deploy/web", exitUsage, "", "give -f FILE"},
	} {
		t.Run(c.arguments, func(t *testing.T) {
			run(t, "kwait explain "+c.arguments).want(t, c.code, c.inOut, c.inErr)
		})
	}

	got := runWith(t.Context(), strings.NewReader(savedDatabase("{phase: Running}")), "kwait", "explain", "-o", "json", "-f", "-", "-f", "silent.yaml")
	got.want(t, exitTimeout, `"basis":"convention","source":"silent.yaml:1"`, "")
	if outcome := got.outcome(t); outcome != "timeout" || strings.Count(got.out, `"type":"resource"`) != 2 {
		t.Errorf("outcome %s in:\n%s", outcome, got.out)
	}
}

func TestExplainShowsAnObjectsOwnWarningWithoutItsName(t *testing.T) {
	set := func(metadata string) string {
		return "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent, generation: 1" + metadata + "}, status: {observedGeneration: 1}}"
	}
	isolate(t, map[string]string{
		"plain.yaml": set(""),
		"fleet/contexts/east/daemonset.apps.yaml": set(", namespace: shop"),
		"fleet/wait.kwait": `{"version": 2, "files": ["contexts/east/daemonset.apps.yaml"], "targets": [{"group": "apps",
			"kind": "DaemonSet", "namespace": "shop", "name": "agent", "context": "east", "status": "Failed"}]}`,
	})
	for _, arguments := range []string{"-f plain.yaml", "-f fleet --for=ready"} {
		run(t, "kwait explain "+arguments).want(t, exitMet, "warning: the DaemonSet runs nowhere", "")
	}
}
