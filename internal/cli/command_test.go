package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

const webManifest = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"

// isolate gives a new working directory with these files, and no cluster.
func isolate(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv(clientcmd.RecommendedConfigPathEnvVar, "kubeconfig")
	for _, name := range []string{"KUBERNETES_SERVICE_HOST", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "NO_COLOR"} {
		t.Setenv(name, "")
	}
	for path, content := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sharedBuffer may be written to by a goroutine that the command left behind.
type sharedBuffer struct {
	mutex  sync.Mutex
	buffer bytes.Buffer
}

func (b *sharedBuffer) Write(text []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.Write(text)
}

func (b *sharedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.buffer.String()
}

type result struct {
	code     int
	out, err string
}

func runWith(ctx context.Context, in io.Reader, argv ...string) result {
	var out, err sharedBuffer
	code := execute(ctx, argv, streams{in: in, out: &out, err: &err})
	return result{code: code, out: out.String(), err: err.String()}
}

// run splits the command line at single spaces.
func run(t *testing.T, line string) result {
	return runWith(t.Context(), strings.NewReader(""), strings.Split(line, " ")...)
}

func (r result) want(t *testing.T, code int, inOut, inErr string) {
	t.Helper()
	holds := func(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }
	if r.code != code || !holds(r.out, inOut) || !holds(r.err, inErr) {
		t.Errorf("got exit %d, stdout %q, stderr %q\nwant exit %d, stdout with %q, stderr with %q", r.code, r.out, r.err, code, inOut, inErr)
	}
}

func (r result) outcome(t *testing.T) string {
	t.Helper()
	lines := slices.Collect(strings.Lines(r.out))
	var last struct{ Type, Outcome string }
	if len(lines) == 0 || json.Unmarshal([]byte(lines[len(lines)-1]), &last) != nil || last.Type != "summary" {
		t.Fatalf("the last line is no summary: %+v", r)
	}
	return last.Outcome
}

func TestBadUsageIsReportedBeforeTheMissingCluster(t *testing.T) {
	isolate(t, map[string]string{"web.yaml": webManifest, "bad.yaml": webManifest + "spec: a: b\n", "rbac/README": ""})
	for line, want := range map[string]string{
		"kwait":                                 "nothing to wait for",
		"kwait wait pod/a":                      "give it the arguments of kubectl wait directly",
		"kwait verison":                         `did you mean "version"?`,
		"kwait version now":                     "now",
		"kwait web.yaml":                        "write -f before each path",
		"kwait -f bad.yaml":                     "bad.yaml:4: broken YAML",
		"kwait -f web.yaml,gone.yaml":           "cannot read gone.yaml",
		"kwait -f -":                            "<stdin> holds no objects",
		"kwait -f ":                             "-f has an empty path",
		"kwait -Rf rbac":                        "no objects in rbac",
		"kwait -f web.yaml --timout 1s":         "did you mean --timeout?",
		"kwait -f web.yaml -x":                  "see kwait --help",
		"kwait -f web.yaml --timeout 30":        "such as 90s",
		"kwait -f web.yaml --grace=-1s":         "cannot be negative",
		"kwait -f web.yaml --logs=-1":           "--logs cannot be negative",
		"kwait -f web.yaml -o yaml":             "choose one of auto, table",
		"kwait -f web.yaml -q -o json":          "does not go with -o json",
		"kwait -f web.yaml -n Shop":             "not the name of a namespace",
		"kwait -f web.yaml --for=Available":     "did you mean condition=Available?",
		"kwait -f web.yaml --for=cel=1+":        "--for=cel=1+",
		"kwait -f web.yaml --for=jsonpath={.a":  "--for=jsonpath={.a",
		"kwait -f web.yaml --fail-on=delete":    "--fail-on=delete",
		"kwait -f web.yaml --rules gone.yaml":   "cannot read the rules in gone.yaml",
		"kwait -f web.yaml --skip svc/":         "not of the form TYPE or TYPE/NAME",
		"kwait -f web.yaml --min-count 2":       "--min-count needs a TYPE",
		"kwait -f web.yaml --local":             "kwait explain",
		"kwait pod a --fail-fast false":         "--fail-fast=false",
		"kwait pods":                            "needs a name or a selector",
		"kwait pods -l app=(":                   "write it like app=web",
		"kwait pods -l ":                        "needs a name or a selector",
		"kwait pods --field-selector phase":     "write it like status.phase=Running",
		"kwait pods --all --min-count 0":        "use --for=delete",
		"kwait pod/a -l app=web":                "a selector does not go with names",
		"kwait pod/a --match commit":            "add -f or -k",
		"kwait pod/a --as-user-extra key":       "write KEY=VALUE",
		"kwait pod/a --junit gone/report.xml":   "cannot write the report gone/report.xml",
		"kwait pod/a --markdown rbac":           "cannot write the report rbac",
		"kwait pod/a --junit r --markdown ./r":  "name the same file",
		"kwait -f \x1b[2J##[error]web.yaml":     `no file matches ##\[error]web.yaml`,
		"kwait -f bad.yaml --junit report.xml":  "bad.yaml:4",
		"kwait -f bad.yaml --markdown web.yaml": "bad.yaml:4",
	} {
		t.Run(line, func(t *testing.T) { run(t, line).want(t, exitUsage, "", want) })
	}

	left, err := filepath.Glob("*")
	must(t, err)
	if kept, _ := os.ReadFile("web.yaml"); string(kept) != webManifest || !slices.Equal(left, []string{"bad.yaml", "rbac", "web.yaml"}) {
		t.Errorf("bad usage changed the files: %q, and web.yaml holds %q", left, kept)
	}
}

func TestNoClusterStillEndsWithASummaryAndReports(t *testing.T) {
	isolate(t, map[string]string{"web.yaml": webManifest, "report.xml": strings.Repeat("stale ", 10_000)})
	got := run(t, "kwait -f web.yaml node/a -o json --junit report.xml --markdown report.md")
	got.want(t, exitNoVerdict, `"name":"web"`, "kwait: no cluster is configured")
	if outcome := got.outcome(t); outcome != "error" {
		t.Errorf("outcome %q", outcome)
	}
	for _, path := range []string{"report.xml", "report.md"} {
		text, err := os.ReadFile(path)
		if err != nil || !bytes.Contains(text, []byte("no cluster is configured")) || bytes.Contains(text, []byte("stale")) {
			t.Errorf("%s holds %.300q, %v", path, text, err)
		}
	}
}

func TestTheStepSummaryIsAddedTo(t *testing.T) {
	isolate(t, map[string]string{"step.md": "earlier\n"})
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_STEP_SUMMARY", "step.md")
	run(t, "kwait pod/a -q").want(t, exitNoVerdict, "", "::error")
	if text, _ := os.ReadFile("step.md"); !bytes.HasPrefix(text, []byte("earlier\n")) || !bytes.Contains(text, []byte("no cluster")) {
		t.Errorf("the step summary holds %q", text)
	}

	t.Setenv("GITHUB_STEP_SUMMARY", "gone/step.md")
	run(t, "kwait pod/a -q").want(t, exitNoVerdict, "", "no cluster is configured")
}

func TestColour(t *testing.T) {
	isolate(t, nil)
	for line, want := range map[string]bool{"kwait pod/a": false, "kwait pod/a --color never": false, "kwait pod/a --color always": true} {
		if got := run(t, line); strings.Contains(got.out, "\x1b[") != want {
			t.Errorf("%s printed %q", line, got.out)
		}
	}
}

func TestVersion(t *testing.T) {
	defer func(built string) { version = built }(version)
	version = "1.2.3"
	run(t, "kwait version").want(t, exitMet, "kwait 1.2.3\n", "")
	run(t, "kwait --version").want(t, exitMet, "kwait 1.2.3\n", "")
}

func TestNormalize(t *testing.T) {
	for typed, want := range map[string]string{
		"-v pod/a": "-v pod/a", "pod/a -v": "pod/a -v", "-v 6 pod/a": "-v=6 pod/a", "--v 6": "-v=6", "-v6": "-v=6", "-Rf rules": "-R -f rules",
	} {
		if got := strings.Join(normalize(strings.Fields(typed)), " "); got != want {
			t.Errorf("%s became %s, want %s", typed, got, want)
		}
	}
}
