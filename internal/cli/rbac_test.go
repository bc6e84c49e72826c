package cli

import "testing"

const (
	mouseManifest = "apiVersion: example.com/v1\nkind: Mouse\nmetadata: {name: a}\n"
	mouseCRD      = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mice.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Mouse, plural: mice, shortNames: [mo]}
  versions: [{name: v1}, {name: v2, subresources: {status: {}, scale: {specReplicasPath: .spec.replicas}}}]
`
)

func TestRBACNeedsNoCluster(t *testing.T) {
	isolate(t, map[string]string{"web.yaml": webManifest, "mouse.yaml": mouseManifest, "crd.yaml": mouseCRD})
	for _, test := range []struct {
		line     string
		code     int
		out, err string
	}{
		{line: "-f web.yaml -n shop --timeout 1m -o json", out: "kind: Role\nmetadata:\n  name: kwait\n  namespace: shop\n"},
		{line: "-f web.yaml", out: "# diagnosis only: the last lines of a container that crashed\n"},
		{line: "nodes --all --name gate --serviceaccount ci:bot", out: "kind: ClusterRole\n  name: gate\nsubjects:\n- kind: ServiceAccount\n  name: bot\n  namespace: ci\n"},
		{line: "-f web.yaml --skip deploy", out: "needs no rights"},
		{line: "-f crd.yaml,mouse.yaml", out: "resources: [mice/scale]"},
		{line: "-f crd.yaml mo/b", out: "resourceNames: [b]\n  resources: [mice]"},
		{line: "-f mouse.yaml", out: "resources: [mouses]", err: "guessed that Mouse.example.com is the namespaced resource mouses"},
		{line: "widgets.example.com/a", out: "resources: [widgets]", err: "cannot look up custom kinds: no cluster is configured"},
		{line: "deplyo/web", code: exitUsage, err: `did you mean "deploy"?`},
		{line: "deploy/web --serviceaccount bot", code: exitUsage, err: "write NAMESPACE:NAME"},
		{line: "-n shop", code: exitUsage, err: "nothing to wait for"},
	} {
		t.Run(test.line, func(t *testing.T) { run(t, "kwait rbac "+test.line).want(t, test.code, test.out, test.err) })
	}
}

// The folder that flux bootstrap writes has both the CRDs and a Kustomization.
func TestRBACAsksWhatADeployerAppliedEvenIfItsCRDIsInTheInput(t *testing.T) {
	isolate(t, map[string]string{"crd.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kustomizations.kustomize.toolkit.fluxcd.io}
spec:
  group: kustomize.toolkit.fluxcd.io
  scope: Namespaced
  names: {kind: Kustomization, plural: kustomizations}
  versions: [{name: v1}]
`})
	run(t, "kwait rbac -f crd.yaml kustomization/apps").want(t, exitMet, "[kustomizations]", "no cluster is configured")
}
