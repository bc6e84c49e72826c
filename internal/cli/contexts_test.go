package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kwait/kwait/internal/parent"
)

// manyContexts is only loaded, never connected to.
const manyContexts = `
current-context: hub
contexts:
- {name: hub, context: {cluster: hub, user: me, namespace: argocd}}
- {name: prod-eu, context: {cluster: eu, user: me, namespace: shop}}
- {name: prod-us, context: {cluster: us, user: me}}
- {name: "arn:aws:eks:eu:1:cluster/prod", context: {cluster: eks, user: me}}
- {name: "odd[1]=x", context: {cluster: eks, user: me}}
clusters:
- {name: hub, cluster: {server: "https://hub.invalid"}}
- {name: eu, cluster: {server: "https://eu.invalid:443"}}
- {name: us, cluster: {server: "https://us.invalid:6443"}}
- {name: eks, cluster: {server: "https://eks.invalid"}}
users:
- {name: me, user: {token: mine}}
`

func TestContextsAreChosenByNameOrGlob(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": manyContexts})
	for line, want := range map[string]string{
		"--contexts prod-*": "prod-eu shop mine, prod-us default mine",
		"--contexts prod-us,hub --contexts prod-?? -n a": "prod-us a mine, hub a mine, prod-eu a mine",
		"--contexts arn:*":                                  "arn:aws:eks:eu:1:cluster/prod default mine",
		"--contexts odd[1]=x":                               "odd[1]=x default mine",
		"--destination-context odd[1]=x":                    " argocd mine, odd[1]=x default mine",
		"--destination-context prod-eu -n a --token of-hub": " a of-hub, prod-eu shop mine",
	} {
		all, err := parseFlags(t, line).connection.loadAll()
		must(t, err)
		var got []string
		for _, c := range all.all() {
			got = append(got, fmt.Sprint(c.context, " ", c.namespace, " ", c.config.BearerToken))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}

func TestADestinationMatchesOnlyContextsThatWereNamed(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": manyContexts})
	const none = "none"
	for _, test := range []struct{ flag, name, server, want string }{
		{flag: "prod-*", name: "prod-us", want: "prod-us"},
		{flag: "prod-*", server: "https://EU.invalid/", want: "prod-eu"},
		{flag: "prod-*", server: "https://us.invalid", want: none},
		{flag: "prod-eu", name: "prod-us", want: none},
		{flag: "prod-eu", server: "https://us.invalid:6443", want: none},
		{flag: "prod-eu", server: "https://hub.invalid", want: ""},
		{flag: "prod-eu", want: none},
		{flag: "europe=*-eu", name: "europe", want: "prod-eu"},
		{flag: "prod-*,prod-us=prod-eu", name: "prod-us", want: "prod-eu"},
		{flag: "prod-*,https://eu.invalid=prod-us", server: "https://eu.invalid:443", want: "prod-us"},
	} {
		all, err := parseFlags(t, "--destination-context "+test.flag).connection.loadAll()
		must(t, err)
		got, found := all.contextOf(parent.Destination{Name: test.name, Server: test.server})
		if !found {
			got = none
		}
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestBadUsageOfTheFlagsForFleets(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": manyContexts})
	for line, want := range map[string]string{
		"pod/a --contexts prod-eu,prod-uk":               `no context "prod-uk"; did you mean`,
		"pod/a --contexts prod-eu,stage-*":               `no context "stage-*"`,
		"pod/a --contexts ":                              "a name is empty",
		"pod/a --contexts prod-eu,":                      "a name is empty",
		"pod/a --contexts prod-[":                        "not a name or a pattern",
		"pod/a --contexts hub --context hub":             "does not go with --contexts",
		"pod/a --contexts hub --cluster eu":              "to one cluster",
		"pod/a --destination-context ":                   "a name is empty",
		"pod/a --destination-context =hub":               "has no destination",
		"pod/a --destination-context eu=":                "a name is empty",
		"pod/a --destination-context eu=prod-*":          "matches 2",
		"pod/a --destination-context eu=hub,eu=prod-eu":  "keep one",
		"rbac pod/a --contexts hub --only-context other": "not a context of this wait",
		"--helm /web":                      "is empty",
		"--helm shop/":                     "is empty",
		"--helm web@":                      "is empty",
		"--helm a/b/c":                     "[NAMESPACE/]NAME[@REVISION]",
		"--helm ./chart":                   "[NAMESPACE/]NAME[@REVISION]",
		"--helm web@1.2.0":                 "not a revision",
		"--helm web@1 --helm web@2":        "twice",
		"--helm web@1 --revision 2":        "is for no release",
		"--helm web@1 --for=delete":        "has no revision",
		"--helm web -A":                    "--helm-all",
		"--helm web -l a=b":                "does not go with names",
		"--helm-all --revision next":       "each release counts its own",
		"--helm-all --field-selector a=b":  "no fields",
		"--helm-all --for=condition=Ready": "--helm-all: a Helm release has no fields",
		"pod/a --min-available 0":          "--min-available",
		"pod/a --min-available ":           "--min-available",
	} {
		t.Run(line, func(t *testing.T) { run(t, "kwait "+line).want(t, exitUsage, "", want) })
	}
}

func TestAContextThatCannotBeUsedIsNamed(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": strings.ReplaceAll(manyContexts, "token: mine", "client-certificate: gone")})
	got := run(t, "kwait pod/a --contexts prod-* -o json")
	got.want(t, exitNoVerdict, `"context":"prod-us"`, `context "prod-eu": cannot use the kubeconfig`)
}

func TestRolesForSeveralContexts(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": manyContexts, "web.yaml": webManifest})
	const line = "kwait rbac -f web.yaml --contexts prod-*"
	run(t, line+" -n a").want(t, exitMet, "# For the context \"prod-eu\"\n# For the context \"prod-us\"\napiVersion", "")
	run(t, line).want(t, exitMet, "---\n# For the context \"prod-us\"\n", "--only-context")
	got := run(t, line+" --only-context prod-eu")
	if got.want(t, exitMet, "namespace: shop", ""); strings.Contains(got.out, "namespace: default") {
		t.Errorf("got the roles of another context:\n%s", got.out)
	}
}

func TestCompletionOfContexts(t *testing.T) {
	isolate(t, map[string]string{"kubeconfig": manyContexts})
	for typed, want := range map[string]string{
		"--contexts prod-eu,pro":     "prod-eu,prod-us\n:4\n",
		"--destination-context eu=h": "eu=hub\n:4\n",
		"--fail-on warning=Rollb":    "warning=Rollback\n:4\n",
	} {
		if got := run(t, "kwait __complete "+typed); got.out != want {
			t.Errorf("%q: got %q, want %q", typed, got.out, want)
		}
	}
}
