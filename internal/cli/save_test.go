package cli

import (
	"strings"
	"testing"
)

func TestSaveRefusesAFolderBeforeWaiting(t *testing.T) {
	isolate(t, map[string]string{"full/web.yaml": webManifest, "file": "", "kubeconfig": `
current-context: test
contexts: [{name: test, context: {cluster: test}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:1"}}]`})
	for folder, want := range map[string]string{
		"full":       "cannot save to full: it holds web.yaml",
		"file":       "cannot save to file: not a directory",
		"file/below": "cannot save to file/below: not a directory",
		"":           "--save is empty",
	} {
		run(t, "kwait deploy/web --save="+folder).want(t, exitUsage, "", want)
	}
}

func TestExplainOfASavedWait(t *testing.T) {
	index := func(targets string) string {
		return `{"version": 1, "logLines": 20, "files": ["deployment.apps.yaml"], "targets": [` + targets + `]}`
	}
	const web = `"group": "apps", "kind": "Deployment", "namespace": "default", "name": "web", "status": "Failed"`
	inDefault := func(object string) string { return strings.Replace(object, "uid:", "namespace: default, uid:", 1) }
	isolate(t, map[string]string{
		"undone/wait.kwait":           index(`{` + web + `, "message": "rolled back"}`),
		"undone/deployment.apps.yaml": inDefault(readyDeployment),
		"absent/wait.kwait":           `{"targets": [{"kind": "Job", "name": "a", "status": "NotFound"}]}`,
		"empty/wait.kwait":            index(""),
		"later/wait.kwait":            `{"version": 3}`,
		"cut/wait.kwait":              `{"vers`,
	})
	for _, c := range []struct {
		arguments    string
		code         int
		inOut, inErr string
	}{
		{"-f undone", exitFailed, "message: rolled back\n  detail:  this is what the wait saw; the saved objects alone say Current", ""},
		{"-f undone --for=ready", exitMet, "deployment/web in default is Current", ""},
		{"-f undone/*.yaml", exitMet, "deployment/web in default is Current", ""},
		{"-f absent", exitTimeout, "job/a is NotFound\n", ""},
		{"-f empty", exitUsage, "", "no target to explain"},
		{"-f later", exitUsage, "", "its version is 3"},
		{"-f cut", exitUsage, "", "to judge the objects alone"},
	} {
		t.Run(c.arguments, func(t *testing.T) { run(t, "kwait explain "+c.arguments).want(t, c.code, c.inOut, c.inErr) })
	}
}
