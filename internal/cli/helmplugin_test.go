package cli

import (
	"strings"
	"testing"
)

func isolateFromHelm(t *testing.T, variables map[string]string) {
	t.Helper()
	isolate(t, nil)
	for variable := range helmVariables {
		t.Setenv(variable, variables[variable])
	}
}

func TestTheHelmPluginTakesHelmsSettings(t *testing.T) {
	isolateFromHelm(t, map[string]string{
		"HELM_NAMESPACE": "shop", "HELM_KUBECONTEXT": "production", "HELM_KUBEAPISERVER": "https://other.invalid",
		"HELM_KUBETOKEN": "a,b", "HELM_KUBEASUSER": "ci", "HELM_KUBEASGROUPS": "x,y", "HELM_KUBECAFILE": "ca.pem",
		"HELM_KUBETLS_SERVER_NAME": "api", "HELM_KUBEINSECURE_SKIP_TLS_VERIFY": "true",
	})
	root := newRootCommand(streams{})
	makeHelmPlugin(root)
	for name, want := range map[string]string{
		"namespace": "shop", "context": "production", "server": "https://other.invalid", "token": "a,b", "as": "ci",
		"as-group": "[x,y]", "certificate-authority": "ca.pem", "tls-server-name": "api", "insecure-skip-tls-verify": "true",
	} {
		if got := root.Flags().Lookup(name).Value.String(); got != want {
			t.Errorf("--%s is %q, want %q", name, got, want)
		}
	}
}

func TestOnlyTheHelmPluginReadsHelmsSettings(t *testing.T) {
	isolateFromHelm(t, map[string]string{"HELM_NAMESPACE": "Not A Namespace"})
	run(t, "helm-kwait shop").want(t, exitUsage, "", "is not the name of a namespace")
	if got := run(t, "kwait --helm shop"); got.code != exitNoVerdict {
		t.Errorf("with no cluster, got %+v", got)
	}
}

func TestEveryArgumentOfTheHelmPluginIsARelease(t *testing.T) {
	isolateFromHelm(t, nil)
	for _, release := range []string{"shop", "version", "rbac", "rules", "help", "completion", "wait", "true"} {
		got := run(t, "/plugins/bin/helm-kwait --timeout 1s "+release)
		if got.code != exitNoVerdict || !strings.Contains(got.out+got.err, "no cluster is configured") {
			t.Errorf("%s: with no cluster, got %+v", release, got)
		}
	}
}

func TestTheHelmPluginsUsage(t *testing.T) {
	isolateFromHelm(t, map[string]string{"HELM_NAMESPACE": "shop", "HELM_KUBETOKEN": "hidden-token"})
	help := run(t, "helm-kwait --help")
	help.want(t, exitMet, "Usage:\n  helm kwait RELEASE...", "")
	for _, absent := range []string{"--context ", "Commands:", "hidden-token"} {
		if strings.Contains(help.out, absent) {
			t.Errorf("the help has %q:\n%s", absent, help.out)
		}
	}
	run(t, "helm-kwait --version").want(t, exitMet, "kwait ", "")
	run(t, "helm-kwait").want(t, exitUsage, "", "name a release")
	run(t, "helm-kwait shop --context production").want(t, exitUsage, "", "--kube-context")
	run(t, "helm-kwait shop -x").want(t, exitUsage, "", "see helm kwait --help")
}
