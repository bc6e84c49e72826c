package argument

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/target"
)

func fromManifest(apiVersion, kind, name string) target.Target {
	parsed := schema.FromAPIVersionAndKind(apiVersion, kind)
	return target.Target{
		ID: target.ID{GroupKind: parsed.GroupKind(), Name: name}, Version: parsed.Version, Source: target.Source{File: "app.yaml", Line: 3},
	}
}

func applySkips(values string, targets []target.Target) (skipped, notice string, err error) {
	skips, err := ParseSkips(strings.Fields(values))
	if err != nil {
		return "", "", err
	}
	targets, notices, err := skips.Apply(testCatalog(), targets)
	var names []string
	for _, next := range targets {
		if next.Skip != "" {
			names = append(names, next.ID.Name)
		}
	}
	return strings.Join(names, " "), strings.Join(notices, "\n"), err
}

func TestSkip(t *testing.T) {
	for _, test := range []struct{ values, want, notice string }{
		{values: "service", want: "web lb"},
		{values: "svc/lb", want: "lb"},
		{values: "ksvc", want: "function"},
		{values: "Service/lb cert", want: "lb tls"},
		{values: "gateways", want: "edge"},
		{values: "gateway.example.com/edge", want: "edge"},
		{values: "ing", want: "old"},
		{values: "svc/other", notice: "--skip svc/other matches no target"},
		{values: "job", notice: "--skip job matches no target"},
	} {
		skipped, notice, err := applySkips(test.values, []target.Target{
			fromManifest("v1", "Service", "web"), fromManifest("v1", "Service", "lb"),
			fromManifest("serving.knative.dev/v1", "Service", "function"), fromManifest("cert-manager.io/v1", "Certificate", "tls"),
			fromManifest("example.com/v1", "Gateway", "edge"), fromManifest("extensions/v1beta1", "Ingress", "old"),
		})
		if err != nil {
			t.Errorf("%s: %v", test.values, err)
		}
		wantText(t, test.values, skipped, test.want)
		wantText(t, test.values, notice, test.notice)
	}
}

func TestSkipTakesAMemberOutOfASelector(t *testing.T) {
	selector := &target.Selector{Labels: "app=web"}
	pods, services := fromManifest("v1", "Pod", ""), fromManifest("v1", "Service", "")
	pods.Selector, pods.ID.Namespace, services.Selector = selector, "shop", selector
	skips := Skips{{typeName: "po", name: "a"}, {typeName: "pods", name: "b"}}
	targets, notices, err := skips.Apply(testCatalog(), []target.Target{pods, services})
	if err != nil || len(notices) > 0 {
		t.Fatal(notices, err)
	}
	var got []string
	for _, next := range targets {
		got = append(got, fmt.Sprintf("%s %t %q", next.ID, next.Selector != nil, next.Skip))
	}
	wantText(t, "targets", strings.Join(got, "; "), `pod in shop true ""; service true ""; `+
		`pod/a in shop false "--skip po/a"; pod/b in shop false "--skip pods/b"`)
}

func TestBadSkips(t *testing.T) {
	pods := fromManifest("v1", "Pod", "")
	pods.Selector = &target.Selector{}
	for values, want := range map[string]string{
		"svc/":   "not of the form TYPE or TYPE/NAME",
		"/web":   "not of the form TYPE or TYPE/NAME",
		"servce": `did you mean "service"?`,
		"pod/a*": "give a name in full",
	} {
		_, _, err := applySkips(values, []target.Target{pods})
		wantError(t, values, err, want)
	}
}

func TestReasonNeedsNoCluster(t *testing.T) {
	skips := Skips{{typeName: "jobs"}, {typeName: "workflow"}, {typeName: "pod", name: "a"}}
	wantText(t, "a Job", skips.Reason(BuiltIn(), fromManifest("batch/v1", "Job", "").ID), "--skip jobs")
	wantText(t, "a Workflow", skips.Reason(BuiltIn(), fromManifest("argoproj.io/v1", "Workflow", "").ID), "--skip workflow")
	wantText(t, "another Pod", skips.Reason(BuiltIn(), fromManifest("v1", "Pod", "").ID), "")
}

func TestGuessedPlurals(t *testing.T) {
	for kind, want := range map[string]string{"Widget": "widgets", "Policy": "policies", "Gateway": "gateways", "Class": "classes", "Mesh": "meshes"} {
		wantText(t, kind, Guess(schema.GroupKind{Kind: kind}).Plural, want)
	}
}
