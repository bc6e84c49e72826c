//go:build unix

package packaging

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"sigs.k8s.io/yaml"
)

// actionStep gives the action's last step, with a shell script in kwait's place.
func actionStep(t *testing.T, script string, inputs ...string) (step *exec.Cmd, outputs func() string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "kwait"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	outputFile := filepath.Join(folder, "outputs")
	step = exec.CommandContext(t.Context(), "bash", "../.github/action/wait.sh")
	step.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "FOLDER=" + folder, "GITHUB_OUTPUT=" + outputFile,
		"INPUT_FILENAME=", "INPUT_KUSTOMIZE=", "INPUT_NAMESPACE=", "INPUT_CONTEXT=", "INPUT_TIMEOUT=", "INPUT_ARGS=",
		"INPUT_HELM=", "INPUT_REVISION=", "INPUT_CONTEXTS=(not set)", "INPUT_DESTINATION_CONTEXT=",
	}, inputs...)
	return step, func() string {
		text, err := os.ReadFile(outputFile)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
}

func TestActionPassesInputsAsTheyAre(t *testing.T) {
	step, outputs := actionStep(t, `printf '<%s>' "$@"; exit 3`,
		"INPUT_FILENAME=my app/\r\n\n  *.go\n",
		"INPUT_HELM=shop\ncart", "INPUT_REVISION=next",
		"INPUT_CONTEXTS=prod-*\nstaging", "INPUT_DESTINATION_CONTEXT=europe=prod-eu",
		"INPUT_NAMESPACE=$(echo no); echo `echo no`",
		`INPUT_ARGS=--for=cel=status.phase == "a\b"`+"\ndeployment/web")
	got, _ := step.Output()
	want := "<--filename=my app/><--filename=*.go><--helm=shop><--helm=cart><--revision=next>" +
		"<--namespace=$(echo no); echo `echo no`>" +
		"<--contexts=prod-*><--contexts=staging><--destination-context=europe=prod-eu>" +
		`<--for=cel=status.phase == "a\b"><deployment/web>`
	if string(got) != want {
		t.Errorf("kwait got\n%q\nwant\n%q", got, want)
	}
	if code := step.ProcessState.ExitCode(); code != 3 || outputs() != "exit-code=3\n" {
		t.Errorf("exit code %d, outputs %q", code, outputs())
	}
}

func TestActionTellsAnEmptyRevisionFromNone(t *testing.T) {
	var action struct {
		Inputs map[string]struct{ Default string }
	}
	text, err := os.ReadFile("../action.yml")
	if err = errors.Join(err, yaml.Unmarshal(text, &action)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ revision, want string }{
		{action.Inputs["revision"].Default, "0 "}, {" \n", "0 1"}, {"\n", "0 1"}, {"next", "1 "},
	} {
		revision, want := c.revision, c.want
		step, _ := actionStep(t, `printf '%s %s' $# "$KWAIT_ACTION_EMPTY_REVISION"`, "INPUT_REVISION="+revision)
		if got, err := step.Output(); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", revision, got, err, want)
		}
	}
}

func TestActionRefusesEmptyContexts(t *testing.T) {
	step, outputs := actionStep(t, "echo waited", "INPUT_CONTEXTS= \n")
	if got, _ := step.Output(); len(got) > 0 || step.ProcessState.ExitCode() != 2 || outputs() != "exit-code=2\n" {
		t.Errorf("printed %q, exit code %d, outputs %q", got, step.ProcessState.ExitCode(), outputs())
	}
}

func TestActionPassesOnACancellation(t *testing.T) {
	step, outputs := actionStep(t, `sleep 60 & trap 'kill $!; exit 7' TERM; echo waiting; wait`)
	stdout, err := step.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := step.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := step.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := step.Wait(); step.ProcessState.ExitCode() != 7 || outputs() != "exit-code=7\n" {
		t.Errorf("%v, outputs %q", err, outputs())
	}
}
