package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// The manual shows a session as a console block: commands after "$ ", each followed by what it prints.
var (
	sessionBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	// A YAML block whose first line is a comment with a file's name is that file.
	fileBlock = regexp.MustCompile("(?ms)^```yaml\n(# (\\S+\\.yaml)\n.*?)^```$")
	prompt    = regexp.MustCompile(`(?m)^\$ `)
	// These differ from run to run: the generated part of a name, and numbers with their unit or their plural.
	varying = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5,10}\b|(\d+(\.\d+)?(ms|m|s)?)+( restarts?)?`)
)

const (
	// guideNamespace is the manual's namespace, for which each script has its own.
	guideNamespace = "shop"
	// omission is a line that stands for output which the manual leaves out.
	omission = "…"
)

type shownCommand struct {
	line, output, exitCode string
}

// guide runs the one session of a page that has the text. Each command must print the lines that are shown, in their
// order, and exit with 0 unless the session shows another code by "echo $?".
func guide(ts *testscript.TestScript, args []string) {
	page := ts.ReadFile(filepath.Join(ts.Getenv("CHECKOUT"), args[0]))
	for _, file := range fileBlock.FindAllStringSubmatch(page, -1) {
		ts.Check(os.WriteFile(ts.MkAbs(file[2]), []byte(file[1]), 0o600))
	}
	session, err := findSession(page, args[1])
	ts.Check(err)

	namespace := scriptOf(ts).namespace
	for _, shown := range commandsOf(session) {
		line := strings.ReplaceAll(shown.line, "-n "+guideNamespace, "-n "+namespace)
		result := ts.Exec("sh", "-c", "exec 2>&1\n"+line)
		checkExit(ts, result, shown.exitCode)
		printed := strings.ReplaceAll(ts.ReadFile("stdout"), namespace, guideNamespace)
		if missing, found := firstMissingLine(shown.output, printed); found {
			ts.Fatalf("%s shows a line that %q did not print:\n%s", args[0], shown.line, missing)
		}
	}
}

func findSession(page, text string) (string, error) {
	sessions := slices.DeleteFunc(sessionsOf(page), func(session string) bool { return !strings.Contains(session, text) })
	if len(sessions) != 1 {
		return "", fmt.Errorf("%d sessions have %q, and exactly one must", len(sessions), text)
	}
	return sessions[0], nil
}

func sessionsOf(page string) (sessions []string) {
	for _, match := range sessionBlock.FindAllStringSubmatch(page, -1) {
		sessions = append(sessions, match[1])
	}
	return sessions
}

func commandsOf(session string) (shown []shownCommand) {
	for _, entry := range prompt.Split(session, -1)[1:] {
		if line, output, _ := strings.Cut(entry, "\n"); line == "echo $?" {
			shown[len(shown)-1].exitCode = strings.TrimSpace(output)
		} else {
			shown = append(shown, shownCommand{line, output, "0"})
		}
	}
	return shown
}

func firstMissingLine(shown, printed string) (missing string, found bool) {
	steady := func(text string) string { return varying.ReplaceAllString(text, "#") }
	rest := strings.Split(steady(printed), "\n")
	for line := range strings.Lines(shown) {
		if line = strings.TrimSuffix(line, "\n"); strings.TrimSpace(line) == omission {
			continue
		}
		i := slices.Index(rest, steady(line))
		if i < 0 {
			return line, true
		}
		rest = rest[i+1:]
	}
	return "", false
}

func TestEverySessionOfTheManualIsRun(t *testing.T) {
	glob := func(pattern string) []string {
		paths, err := filepath.Glob(pattern)
		must(t, err)
		return paths
	}
	read := func(path string) string {
		content, err := os.ReadFile(path)
		must(t, err)
		return string(content)
	}
	isRun := map[string]bool{}
	for _, script := range glob("testdata/guide-*.txtar") {
		for _, call := range regexp.MustCompile(`(?m)^guide (\S+) '(.+)'$`).FindAllStringSubmatch(read(script), -1) {
			session, err := findSession(read("../../"+call[1]), call[2])
			if err != nil {
				t.Errorf("%s: %s: %v", script, call[1], err)
			}
			isRun[session] = true
		}
	}
	for _, page := range append(glob("../../docs/*.md"), "../../README.md") {
		for _, session := range sessionsOf(read(page)) {
			if !isRun[session] {
				t.Errorf("no script runs this session of %s:\n%s", page, session)
			}
		}
	}
}

func TestAShownLineMustBePrinted(t *testing.T) {
	const printed = "✗ deployment/web failed after 1m2s\n  pod/web-f48db474b-8zhx2: 1 restart\n0 of 1 ready\n"
	for shown, want := range map[string]string{
		"…\n✗ deployment/web failed after 31s\n  pod/web-6d5f7-x2x9k: 2 restarts\n": "",
		"✓ deployment/web failed after 31s\n":                                       "✓ deployment/web failed after 31s",
		"0 of 1 ready\n✗ deployment/web failed after 31s\n":                         "✗ deployment/web failed after 31s",
		"0 of 1\n": "0 of 1",
	} {
		if got, _ := firstMissingLine(shown, printed); got != want {
			t.Errorf("of %q, the first missing line is %q, want %q", shown, got, want)
		}
	}
}
