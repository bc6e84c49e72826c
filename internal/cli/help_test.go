package cli

import (
	"strings"
	"testing"
)

func TestHelpTeachesInOrder(t *testing.T) {
	help := run(t, "kwait --help")
	rest := help.out
	for _, part := range []string{"Examples:", "Usage:", groupTargets, "-f, --filename PATH", groupGoal, groupWaiting, "(default 5m)", "Commands:", "Exit codes:"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, help.out)
		}
	}
	if help.code != exitMet || strings.Contains(help.out, "--client-certificate") {
		t.Errorf("exit %d, or rare flags in:\n%s", help.code, help.out)
	}
	run(t, "kwait options").want(t, exitMet, "--client-certificate", "")
}

func TestHelpFitsItsWidth(t *testing.T) {
	lines := []string{"kwait --help", "kwait options"}
	for _, command := range newRootCommand(streams{}).Commands() {
		lines = append(lines, "kwait help "+command.Name())
	}
	for _, line := range lines {
		for printed := range strings.Lines(run(t, line).out) {
			if len(printed) > helpWidth+1 {
				t.Errorf("%s: too wide: %s", line, printed)
			}
		}
	}
}

func TestAsAKubectlPlugin(t *testing.T) {
	isolate(t, nil)
	run(t, "/bin/kubectl-kwait --help").want(t, exitMet, "Usage:\n  kubectl kwait [", "")
	run(t, "kubectl-kwait pod/a -x").want(t, exitUsage, "", "see kubectl kwait --help")
	run(t, "kubectl_complete-kwait deploym").want(t, exitMet, "deployments.apps\n:", "Completion ended")
}

func TestCompletionWithNoCluster(t *testing.T) {
	isolate(t, map[string]string{"other": twoContexts})
	for typed, want := range map[string]string{
		"statef":                        "statefulsets.apps\n:4\n",
		"pods,statef":                   "pods,statefulsets.apps\n:4\n",
		"job/a statef":                  "statefulsets.apps/\n:6\n",
		"pods ":                         ":4\n",
		"--skip statef":                 "statefulsets.apps\n:4\n",
		"--for con":                     "condition=\n:6\n",
		"--color ":                      "auto\nalways\nnever\n:4\n",
		"--kubeconfig other --context ": "production\nstaging\n:4\n",
		"--kubeconfig other --user ":    "me\n:4\n",
		"rbac statef":                   "statefulsets.apps\n:4\n",
	} {
		if got := run(t, "kwait __complete "+typed); got.out != want {
			t.Errorf("%q: got %q, want %q", typed, got.out, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		run(t, "kwait completion "+shell).want(t, exitMet, "__complete", "")
	}
}
