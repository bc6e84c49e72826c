package cluster

import (
	"bytes"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

// A simulated pod is a state machine that KWOK runs. Its behaviour and its state are annotations, and each step
// below is one KWOK stage. kwok/status.tmpl says what a state looks like, and kwok/event.tmpl what it reports.

// A step moves a pod that has been in one of the From states for a while to the state To.
type step struct {
	From  []string
	After delay
	To    string
}

// A delay has a default, which the pod's annotation of that name overrides.
type delay struct {
	Annotation   string
	Milliseconds int
}

var (
	startDelay   = delay{"sim/start-after", 300}
	readyDelay   = delay{"sim/ready-after", 500}
	exitDelay    = delay{"sim/exit-after", 1000}
	backOffDelay = delay{"sim/back-off", 2000}
	syncDelay    = delay{Milliseconds: 500}

	// Steps start from every state that another behaviour may have left, so a test can change a live pod's.
	creating = []string{"creating"}
	blocked  = []string{"back-off", "pull-failed", "pull-back-off", "invalid-image", "config-error", "mount-failed"}
	running  = []string{"started", "ready", "unready"}

	afterExit = step{[]string{"exited", "start-failed"}, syncDelay, "back-off"}
)

// runs is a behaviour whose container starts, and then takes the given steps.
func runs(then ...step) []step {
	return append(then, step{creating, startDelay, "started"}, step{blocked, backOffDelay, "started"}, afterExit)
}

// stuckIn is a behaviour whose container is tried again and again, and never starts.
func stuckIn(state string) []step {
	return []step{{creating, startDelay, state}, {blocked, backOffDelay, state}, afterExit}
}

var failsToPull = []step{
	{creating, startDelay, "pull-failed"},
	{[]string{"pull-failed"}, syncDelay, "pull-back-off"},
	{[]string{"pull-back-off"}, backOffDelay, "pull-failed"},
}

var behaviours = map[string][]step{
	"healthy":         runs(step{[]string{"started", "unready"}, readyDelay, "ready"}),
	"never-ready":     runs(step{[]string{"started", "ready"}, readyDelay, "unready"}, step{[]string{"unready"}, backOffDelay, "unready"}),
	"succeed":         runs(step{running, exitDelay, "completed"}),
	"crash":           runs(step{running, exitDelay, "exited"}),
	"oom":             runs(step{running, exitDelay, "exited"}),
	"bad-command":     stuckIn("start-failed"),
	"invalid-image":   stuckIn("invalid-image"),
	"secret-missing":  stuckIn("config-error"),
	"volume-missing":  stuckIn("mount-failed"),
	"image-not-found": failsToPull,
	"image-denied":    failsToPull,
	"registry-down":   failsToPull,
	"manual":          nil,
}

// warnsIn lists the states in which a kubelet sends a Warning event.
var warnsIn = []string{"unready", "back-off", "start-failed", "invalid-image", "config-error", "mount-failed", "pull-failed", "pull-back-off"}

//go:embed kwok
var kwokFiles embed.FS

// kwokConfig renders kwok/stages.yaml. Its own actions are in [[ ]], since those in {{ }} are for KWOK.
func kwokConfig() ([]byte, error) {
	stages, err := template.New("stages.yaml").Delims("[[", "]]").Funcs(template.FuncMap{
		"warns":   func(state string) bool { return slices.Contains(warnsIn, state) },
		"include": podTemplate,
	}).ParseFS(kwokFiles, "kwok/stages.yaml")
	if err != nil {
		return nil, err
	}
	var config bytes.Buffer
	err = stages.Execute(&config, behaviours)
	return config.Bytes(), err
}

// podTemplate joins files into one quoted KWOK template, in which $state is the state that the pod moves to.
func podTemplate(state string, files ...string) (string, error) {
	names := strings.Join(slices.Sorted(maps.Keys(behaviours)), " ")
	text := fmt.Appendf(nil, `{{ $state := %q }}{{ $behaviours := splitList " " %q }}`, state, names)
	for _, file := range files {
		content, err := kwokFiles.ReadFile("kwok/" + file)
		if err != nil {
			return "", err
		}
		text = append(text, content...)
	}
	return strconv.Quote(string(text)), nil
}
