//go:build unix

package packaging

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// serveRepository serves acme/kwait with its releases, and gives the commit of each of its branches.
func serveRepository(t *testing.T) (url string, commits map[string]string) {
	t.Helper()
	folder := t.TempDir()
	git := func(arguments string) string {
		command := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=a -c user.email=a@example.com "+arguments)...)
		command.Dir, command.Env = folder, []string{"GIT_CONFIG_NOSYSTEM=1"}
		printed, err := command.Output()
		must(t, err)
		return strings.TrimSpace(string(printed))
	}
	git("init")
	commits = map[string]string{}
	for branch, tags := range map[string][]string{
		"release/1.0": {"v1.0.0"},
		"stable":      {"-m text v1.1.0", "v1.1.0-rc.1", "-m text v1"},
		"unfinished":  {"v1.2.0"},
		"altered":     {"v1.3.0"},
		"refused":     {"v1.4.0"},
		"ahead":       nil,
	} {
		git("commit --allow-empty -m " + branch)
		git("branch " + branch)
		commits[branch] = git("rev-parse HEAD")
		for _, tag := range tags {
			git("tag " + tag)
		}
	}
	git("update-server-info")

	routes := http.NewServeMux()
	mount := func(prefix string, handler http.Handler) {
		routes.Handle(prefix+"/", http.StripPrefix(prefix, handler))
	}
	mount("/acme/kwait", http.FileServer(http.Dir(filepath.Join(folder, ".git"))))
	releases := map[string]fstest.MapFS{}
	for _, version := range []string{"1.0.0", "1.1.0", "1.1.0-rc.1", "1.3.0"} {
		releases[version] = fakeRelease(t, version)
		mount("/acme/kwait/releases/download/v"+version, http.FileServerFS(releases[version]))
	}
	for name := range releases["1.3.0"] {
		if name != "checksums.txt" {
			releases["1.3.0"][name] = archive(t, "tar.gz", "#!/bin/sh\necho another\n")
		}
	}
	for prefix, status := range map[string]int{
		"/acme/kwait/releases/download/v1.4.0/": http.StatusForbidden, "/acme/private/": http.StatusUnauthorized,
	} {
		routes.HandleFunc(prefix, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL, commits
}

func TestActionDownloadsTheReleaseOfItsRef(t *testing.T) {
	url, commits := serveRepository(t)
	for _, c := range []struct {
		path, version, says string
		fails               bool
	}{
		{path: "_actions/acme/kwait/v1.0.0", version: "1.0.0"},
		{path: "_actions/acme/kwait/v1.1.0", version: "1.1.0"},
		{path: "_actions/acme/kwait/v1.1.0-rc.1", version: "1.1.0-rc.1"},
		{path: "_actions/acme/kwait/v1", version: "1.1.0"},
		{path: "_actions/acme/kwait/release/1.0", version: "1.0.0"},
		{path: `work\_actions\acme\kwait\release\1.0`, version: "1.0.0"},
		{path: "_actions/acme/kwait/" + commits["stable"], version: "1.1.0"},
		{path: "_actions/acme/kwait/" + commits["ahead"], says: "has no release"},
		{path: "_actions/acme/kwait/ahead", says: "ahead has no release"},
		{path: "_actions/acme/kwait/v1.2.0", says: "v1.2.0 has no release"},
		{path: "_actions/acme/private/v1.0.0", says: "cannot be read"},
		{path: "kwait/kwait", says: "a local folder"},
		{path: "_actions/acme/kwait/v1.3.0", says: "nothing was installed", fails: true},
		{path: "_actions/acme/kwait/v1.4.0", says: "cannot download", fails: true},
	} {
		t.Run(c.path, func(t *testing.T) {
			action, temp, outputs := filepath.Join(t.TempDir(), c.path), t.TempDir(), filepath.Join(t.TempDir(), "outputs")
			must(t, os.MkdirAll(action, 0o750))
			must(t, os.WriteFile(filepath.Join(action, "install.sh"), installScript(t), 0o600))
			must(t, os.WriteFile(outputs, nil, 0o600))
			if c.version == "" {
				wantUnchanged(t, temp)
				wantUnchanged(t, filepath.Dir(outputs))
			}
			step := exec.CommandContext(t.Context(), "bash", "../.github/action/download.sh")
			step.Env = []string{
				"PATH=" + os.Getenv("PATH"), "GITHUB_ACTION_PATH=" + action, "GITHUB_SERVER_URL=" + url,
				"GITHUB_OUTPUT=" + outputs, "RUNNER_TEMP=" + temp,
			}
			printed, err := step.CombinedOutput()
			if (err != nil) != c.fails || !strings.Contains(string(printed), c.says) {
				t.Fatalf("%v: %s", err, printed)
			}
			if c.version != "" {
				folder := strings.TrimPrefix(strings.TrimSpace(contents(t, filepath.Dir(outputs))["outputs"]), "folder=")
				if got := versionOf(t, filepath.Join(folder, "kwait")); !strings.HasPrefix(got, "kwait "+c.version+" ") {
					t.Errorf("installed %s", got)
				}
			}
		})
	}
}

func TestActionFindsGoWithoutSettingItUp(t *testing.T) {
	path, cache := pathWith(t), t.TempDir()
	build := func() (string, error) {
		step := exec.CommandContext(t.Context(), "bash", "../.github/action/build.sh")
		step.Env = []string{"PATH=" + path, "GITHUB_ACTION_PATH=..", "RUNNER_TOOL_CACHE=" + cache, "FOLDER=out"}
		printed, err := step.CombinedOutput()
		return string(printed), err
	}
	if printed, err := build(); err == nil || !strings.Contains(printed, "the runner has no Go") {
		t.Errorf("with no Go: %v: %s", err, printed)
	}
	for _, binary := range []string{filepath.Join(cache, "go", "1.25.3", "arm64", "bin", "go"), filepath.Join(path, "go")} {
		writeProgram(t, binary, `echo "$0 $1"`)
		if printed, err := build(); err != nil || printed != binary+" build\n" {
			t.Errorf("with %s: %v: %s", binary, err, printed)
		}
	}
}
