package release

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// A job stands in for GitHub's runner. It runs the action's scripts with the variables that they would have there.
type job struct {
	*user
	// toJob is the file by which a step changes the variables and the PATH of the job's later steps.
	toJob string
}

func (s *scene) newJob(t *testing.T, ref string) job {
	j := job{user: s.newUser(t), toJob: filepath.Join(t.TempDir(), "environment")}
	action := filepath.Join(t.TempDir(), "_actions", repository, ref)
	must(t, os.MkdirAll(filepath.Dir(action), 0o750))
	must(t, os.Symlink(s.checkout, action))
	for variable, value := range map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_ACTION_PATH": action, "GITHUB_SERVER_URL": s.server,
		"GITHUB_OUTPUT": filepath.Join(j.home, "outputs"), "GITHUB_STEP_SUMMARY": filepath.Join(j.home, "summary"),
		"GITHUB_ENV": j.toJob, "GITHUB_PATH": j.toJob,
		"RUNNER_TEMP": j.home, "RUNNER_OS": "Any", "RUNNER_ARCH": "ANY",
	} {
		j.set(variable, value)
	}

	text, err := os.ReadFile(filepath.Join(s.checkout, "action.yml"))
	must(t, err)
	var definition struct {
		Inputs map[string]struct{ Default string }
	}
	must(t, yaml.Unmarshal(text, &definition))
	for name, input := range definition.Inputs {
		j.set("INPUT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")), input.Default)
	}
	return j
}

func step(script string) string { return `bash "$GITHUB_ACTION_PATH/.github/action/` + script + `"` }

// output gives the value that a step has last set.
func (j job) output(name string) string {
	j.t.Helper()
	return strings.TrimSpace(j.run(0, "touch outputs && sed -n 's/^"+name+"=//p' outputs | tail -n 1"))
}

func (j job) waits() {
	j.t.Helper()
	j.set("INPUT_HELM", "shop")
	j.set("INPUT_ARGS", strings.Join(strings.Fields(quick), "\n"))
	j.gates("INPUT_NAMESPACE=$NAMESPACE " + step("wait.sh"))
	wantText(j.t, j.run(0, "cat outputs summary"), "exit-code=0\nexit-code=1\n", "DATABASE_URL")
	if _, err := os.Stat(j.toJob); err == nil {
		j.t.Error("the action has changed the job's environment")
	}
}

func (s *scene) testActionDownload(t *testing.T) {
	j := s.newJob(t, s.tag)
	s.whileAltered(func() { wantText(t, j.run(1, step("download.sh")), "nothing was installed") })
	j.hasNoKwait()

	j.run(0, step("download.sh"))
	j.set("FOLDER", j.output("folder"))
	wantText(t, j.run(0, `"$FOLDER/kwait" version`), s.version)
	j.waits()
}

func (s *scene) testActionBuild(t *testing.T) {
	j := s.newJob(t, "main")
	wantText(t, j.run(0, step("download.sh")), "main has no release")
	if folder := j.output("folder"); folder != "" {
		t.Fatalf("the download has set the folder %s", folder)
	}
	j.run(0, step("locate.sh"))
	j.set("FOLDER", j.output("folder"))

	// The job has this machine's Go with its caches, and builds for another platform itself.
	build := *j.user
	build.env = slices.Concat(os.Environ(), j.env, []string{"HOME=" + os.Getenv("HOME"), "PATH=" + os.Getenv("PATH")})
	build.run(0, "GOOS=plan9 GOARCH=386 GOFLAGS=-mod=vendor "+step("build.sh"))
	j.waits()
}
