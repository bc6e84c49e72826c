package argument

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/target"
)

func testCatalog() Static {
	custom := func(group, kind string, short ...string) kube.Kind {
		made := Guess(schema.GroupKind{Group: group, Kind: kind})
		made.GVK.Version, made.ShortNames = "v1", short
		return made
	}
	return append(BuiltIn(),
		custom("cert-manager.io", "Certificate", "cert"),
		custom("networking.internal.knative.dev", "Certificate", "kcert"),
		custom("serving.knative.dev", "Service", "ksvc"),
	)
}

// describe gives each target as "namespace:Kind.group/name", with "@version" if it has one.
func describe(targets []target.Target) string {
	var texts []string
	for _, next := range targets {
		text := fmt.Sprintf("%s:%s/%s", next.ID.Namespace, next.ID.GroupKind, next.ID.Name)
		if next.Selector != nil {
			text += "[" + next.Selector.String() + "]"
		}
		texts = append(texts, strings.TrimSuffix(text+"@"+next.Version, "@"))
	}
	return strings.Join(texts, " ")
}

func targetsOf(arguments []string, options Options) (string, []string, error) {
	request, err := Parse(arguments, options)
	if err != nil {
		return "", nil, err
	}
	targets, notices, err := request.Targets(testCatalog(), "shop", target.Goal{})
	return describe(targets), notices, err
}

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func wantError(t *testing.T, what string, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("%s: got the error %v, want one with %q", what, err, part)
	}
}

func TestSpellingsOfOneType(t *testing.T) {
	for _, word := range []string{"deploy", "deployment", "deployments", "Deployment", "DEPLOY", "deploy.apps", "Deployment.Apps", "deployments.app"} {
		for _, arguments := range [][]string{{word + "/web"}, {word, "web"}} {
			got, notices, err := targetsOf(arguments, Options{})
			if got != "shop:Deployment.apps/web" || notices != nil || err != nil {
				t.Errorf("%q: got %q, %q, %v", arguments, got, notices, err)
			}
		}
	}
}

func TestArguments(t *testing.T) {
	labelled := Options{Selector: &target.Selector{Labels: "app=web"}}
	everywhere := Options{Selector: &target.Selector{}, AllNamespaces: true}
	for _, test := range []struct {
		arguments    string
		options      Options
		want, notice string
	}{
		{arguments: "deploy/web job/migrate", want: "shop:Deployment.apps/web shop:Job.batch/migrate"},
		{arguments: "po a b", want: "shop:Pod/a shop:Pod/b"},
		{arguments: "svc,deploy web", want: "shop:Service/web shop:Deployment.apps/web"},
		{arguments: "po a job/b", want: "shop:Pod/a shop:Job.batch/b"},
		{arguments: "pod/a\npod/b\n", want: "shop:Pod/a shop:Pod/b"},
		{arguments: "clusterrole/system:node", want: "shop:ClusterRole.rbac.authorization.k8s.io/system:node"},
		{arguments: "cm/app.yaml", want: "shop:ConfigMap/app.yaml"},
		{arguments: "hpa.v1.autoscaling/web", want: "shop:HorizontalPodAutoscaler.autoscaling/web@v1"},
		{arguments: "pods.v1./a", want: "shop:Pod/a@v1"},
		{arguments: "service/web ksvc/web", want: "shop:Service/web shop:Service.serving.knative.dev/web"},
		{arguments: "service.serving/web", want: "shop:Service.serving.knative.dev/web"},
		{
			arguments: "certificate/a certificate/b", want: "shop:Certificate.cert-manager.io/a shop:Certificate.cert-manager.io/b",
			notice: `took "certificate" for certificates.cert-manager.io; for the other type of that name, write certificates.networking.internal.knative.dev`,
		},
		{arguments: "widgets.example.com/a", want: "shop:widgets.example.com/a"},
		{
			arguments: "certificat.cert-manager.io/a", want: "shop:certificat.cert-manager.io/a",
			notice: `the cluster has no type "certificat.cert-manager.io" yet; did you mean "certificate.cert-manager.io"?`,
		},
		{arguments: "pods", options: labelled, want: "shop:Pod/[app=web]"},
		{arguments: "deploy, sts", options: labelled, want: "shop:Deployment.apps/[app=web] shop:StatefulSet.apps/[app=web]"},
		{arguments: "pods job/a", options: labelled, want: "shop:Job.batch/a shop:Pod/[app=web]"},
		{arguments: "pods", options: everywhere, want: ":Pod/[all]"},
		{arguments: "node/a", options: Options{AllNamespaces: true}, want: "shop:Node/a"},
	} {
		got, notices, err := targetsOf(strings.Split(test.arguments, " "), test.options)
		if err != nil {
			t.Errorf("%s: %v", test.arguments, err)
		}
		wantText(t, test.arguments, got, test.want)
		wantText(t, test.arguments, strings.Join(notices, "\n"), test.notice)
	}
}

func TestACategoryGivesItsTypes(t *testing.T) {
	got, _, err := targetsOf([]string{"all"}, Options{Selector: &target.Selector{}})
	if err != nil || !strings.Contains(got, "shop:Pod/[all]") || !strings.Contains(got, "shop:Job.batch/[all]") || strings.Contains(got, "Secret") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadArguments(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, directory := range []string{"k8s/prod", "deploy/prod"} {
		if err := os.MkdirAll(directory, 0o750); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile("web.yaml", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for arguments, want := range map[string]string{
		"deploy":                  "write deploy/NAME, or add -l",
		"deploy/":                 "is a path",
		"job/":                    "not of the form TYPE/NAME",
		"shop/deploy/web":         "-n for the namespace",
		"deploy/a,deploy/b":       "with spaces between several",
		"":                        "a type is empty",
		"deploy  web":             "a name is empty",
		"deploy/web-*":            "use -l to match several",
		"deploy/$APP":             "unrendered template",
		"deploy/..":               "not the name of an object",
		"deploymnet/web":          `unknown type "deploymnet"; did you mean "deployment"?`,
		"widget/a":                "write the group too: widget.GROUP",
		"deployment.batch/web":    `did you mean "deployments.apps"?`,
		"ingress.extensions/web":  `did you mean "ingresses.networking.k8s.io"?`,
		"foo.networking.k8s.io/a": "unknown type",
		"all/web":                 "stands for several types",
		"web.yaml":                "web.yaml is a path",
		"-":                       "- is a path",
		"k8s":                     "k8s is a path",
		"k8s/prod":                "k8s/prod is a path",
		"./gone":                  "./gone is a path",
	} {
		_, _, err := targetsOf(strings.Split(arguments, " "), Options{})
		wantError(t, arguments, err, want)
	}

	_, _, err := targetsOf([]string{"pod/a"}, Options{AllNamespaces: true})
	wantError(t, "-A", err, "pod -A --field-selector metadata.name=a")

	got, _, _ := targetsOf([]string{"deploy/prod"}, Options{})
	wantText(t, "a folder with the name of an object", got, "shop:Deployment.apps/prod")
}
