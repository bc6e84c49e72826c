package rbac

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/kwait/kwait/internal/argument"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/target"
)

// named takes TYPE/NAME, or TYPE for a selector.
func named(reference string, goals ...string) Target {
	word, name, _ := strings.Cut(reference, "/")
	pool := argument.Guess(schema.GroupKind{Group: "example.com", Kind: "Pool"})
	pool.HasScale = true
	kind, _ := argument.Find(argument.BuiltIn().With([]kube.Kind{pool}), word)
	made := Target{Kind: kind, Target: target.Target{
		ID: target.ID{GroupKind: kind.GVK.GroupKind(), Namespace: "shop", Name: name}, Goal: target.Goal{For: goals},
	}}
	if name == "" {
		made.Selector = &target.Selector{}
	}
	return made
}

func (t Target) in(namespace string) Target {
	t.ID.Namespace = namespace
	return t
}

func (t Target) withManifest(spec map[string]any) Target {
	t.Manifest, t.Content = &target.Manifest{}, &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	return t
}

// outline gives "namespace: resource[names] (for the diagnosis)" for each role.
func outline(t *testing.T, options resolver.Options, targets ...Target) string {
	t.Helper()
	roles, err := Roles(targets, options)
	if err != nil {
		t.Fatal(err)
	}
	var text string
	for _, role := range roles {
		text += "; " + role.Namespace + ":"
		for _, rule := range role.Rules {
			part := rule.Resource.Resource + strings.TrimSuffix(fmt.Sprint(rule.Names), "[]")
			if rule.need != needed {
				part = "(" + part + ")"
			}
			text += " " + part
		}
	}
	return strings.TrimPrefix(text, "; ")
}

func TestRoles(t *testing.T) {
	web := named("deploy/web").withManifest(nil)
	skipped := named("secret/key")
	skipped.Skip = "not ours"
	claiming := map[string]any{"volumes": []any{map[string]any{"persistentVolumeClaim": nil}}}
	for _, test := range []struct {
		name    string
		targets []Target
		options resolver.Options
		want    string
	}{
		{name: "plain kinds", targets: []Target{named("cm/b"), named("cm/a"), named("cm/b"), skipped}, want: "shop: configmaps[a b]"},
		{name: "a test of a plain kind", targets: []Target{named("cm/a", "jsonpath={.data}")}, want: "shop: configmaps[a] (events)"},
		{name: "a Deployment", targets: []Target{web}, want: "shop: deployments[web] (events) (pods) (pods/log) (replicasets)"},
		{
			name: "--drain and --logs=0", targets: []Target{web}, options: resolver.Options{Drain: true, LogLines: resolver.Off},
			want: "shop: pods deployments[web] replicasets (events)",
		},
		{name: "create", targets: []Target{named("deploy/web", "create")}, want: "shop: deployments[web]"},
		{name: "delete", targets: []Target{named("deploy/web", "delete"), named("svc/web", "delete")}, want: "shop: pods services[web] deployments[web] replicasets"},
		{
			name: "a Pod with a claim", targets: []Target{named("pod/a").withManifest(claiming)},
			want: "shop: pods[a] (events) (persistentvolumeclaims) (pods/log)",
		},
		{
			name: "a Pod beside a workload", targets: []Target{named("pod/a").withManifest(nil), named("job/b").withManifest(nil)},
			want: "shop: pods[a] jobs[b] (events) (pods) (pods/log)",
		},
		{name: "a Job that may have a TTL", targets: []Target{named("job/a"), named("svc/a")}, want: "shop: events services[a] jobs[a] (persistentvolumeclaims) (pods) (pods/log) (controllerrevisions) (replicasets)"},
		{
			name: "a DaemonSet", targets: []Target{named("ds/a").withManifest(nil)},
			want: ": nodes; shop: pods controllerrevisions daemonsets[a] (events) (pods/log)",
		},
		{
			name: "a DaemonSet under --strict", targets: []Target{named("ds/a").withManifest(nil)}, options: resolver.Options{Strict: true},
			want: ": (nodes); shop: daemonsets[a] (events) (pods) (pods/log) (controllerrevisions)",
		},
		{name: "a claim", targets: []Target{named("pvc/a")}, want: ": storageclasses; shop: persistentvolumeclaims[a] (events)"},
		{name: "cluster-scoped", targets: []Target{named("nodes"), named("node/a")}, want: ": nodes; default: (events)"},
		{name: "two namespaces", targets: []Target{named("cm/a"), named("cm").in("other")}, want: "other: configmaps; shop: configmaps[a]"},
		{name: "all namespaces", targets: []Target{named("svc/a"), named("svc").in("")}, want: ": services (events) (pods) (controllerrevisions) (replicasets)"},
		{
			name: "a custom kind that scales", targets: []Target{named("pool/a")}, options: resolver.Options{IgnoreChildren: true},
			want: "shop: pods pools[a] pools/scale[a] (events) (persistentvolumeclaims) (pods/log)",
		},
		{
			name: "its children", targets: []Target{named("pool/a")},
			want: "shop: pods daemonsets deployments statefulsets pools[a] pools/scale[a] " +
				"(events) (persistentvolumeclaims) (pods/log) (controllerrevisions) (replicasets) (jobs)",
		},
		{name: "a CronJob's deletion", targets: []Target{named("cronjob/a", "delete")}, want: "shop: pods cronjobs[a] jobs"},
		{name: "its deletion", targets: []Target{named("pool/a", "delete")}, want: "shop: pods replicasets pools[a] pools/scale[a]"},
	} {
		if got := outline(t, test.options, test.targets...); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestManyNamesWidenARuleButNotForSecrets(t *testing.T) {
	var targets []Target
	for i := range maxNames + 1 {
		targets = append(targets, named(fmt.Sprint("cm/c", i), "create"), named(fmt.Sprint("secret/s", i), "create"))
	}
	if got := outline(t, resolver.Options{}, targets...); !strings.HasPrefix(got, "shop: configmaps secrets[s0 s1 ") {
		t.Errorf("got %s", got)
	}
}

func TestYAMLKeepsAnyNameAsText(t *testing.T) {
	names := []string{"##[error]x", "007", "a, b]", "no", "system:node", "web", "é\"\\"}
	var targets []Target
	for _, name := range names {
		targets = append(targets, named("role/"+name).in("123"))
	}
	roles, err := Roles(targets, resolver.Options{PollInterval: time.Second})
	if err != nil {
		t.Fatal(err)
	}
	text, err := YAML(roles, "null", Account{Namespace: "ci", Name: "on"})
	if err != nil {
		t.Fatal(err)
	}
	first, second, _ := strings.Cut(text, "---\n")
	var role rbacv1.Role
	var binding rbacv1.RoleBinding
	if yaml.UnmarshalStrict([]byte(first), &role) != nil || yaml.UnmarshalStrict([]byte(second), &binding) != nil || strings.Contains(text, "##") {
		t.Fatalf("bad YAML:\n%s", text)
	}
	wantRules := []rbacv1.PolicyRule{{APIGroups: []string{rbacv1.GroupName}, Resources: []string{"roles"}, ResourceNames: names, Verbs: []string{"list"}}}
	if diff := cmp.Diff(wantRules, role.Rules); diff != "" || role.Name != "null" || role.Namespace != "123" {
		t.Errorf("%s\n%s", text, diff)
	}
	if binding.RoleRef.Name != "null" || binding.RoleRef.Kind != "Role" || binding.Namespace != "123" || binding.Subjects[0].Name != "on" {
		t.Errorf("bad binding:\n%s", second)
	}
}
