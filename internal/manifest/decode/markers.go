package decode

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/pkg/target"
)

const (
	skipAnnotation    = "kwait/skip"
	forAnnotation     = "kwait/for"
	timeoutAnnotation = "kwait/timeout"
)

// marker is another tool's way to say "do not wait for this".
type marker struct {
	key     string
	applies func(value string) bool
	// alsoLabel tells that the tool reads the key among labels too.
	alsoLabel bool
}

var (
	skipMarkers = []marker{
		{key: "config.kubernetes.io/local-config", applies: unlessFalse},
		{key: "argocd.argoproj.io/ignore-healthcheck", applies: unlessFalse},
		{key: "kapp.k14s.io/disable-wait", applies: always},
		{key: "pulumi.com/skipAwait", applies: unlessFalse},
		{key: "action.timoni.sh/wait", applies: is("disabled")},
		{key: "werf.io/track-termination-mode", applies: is("NonBlocking")},
		{key: "kustomize.toolkit.fluxcd.io/reconcile", applies: is("disabled"), alsoLabel: true},
	}
	hookMarkers = []marker{
		{key: helmHookAnnotation, applies: always},
		{key: argoHookAnnotation, applies: always},
	}
	keepMarkers = []marker{{key: "helm.sh/resource-policy", applies: is("keep")}}
)

func always(string) bool { return true }

func unlessFalse(value string) bool { return !strings.EqualFold(value, "false") }

func is(wanted string) func(string) bool {
	return func(value string) bool { return strings.EqualFold(strings.TrimSpace(value), wanted) }
}

// findMarker gives the first marker that applies, as it was written, or "".
func findMarker(markers []marker, metadata node) string {
	annotations := metadata.get("annotations")
	for _, next := range markers {
		entry, found := annotations.lookup(next.key)
		if !found && next.alsoLabel {
			entry, found = metadata.get("labels").lookup(next.key)
		}
		if found && next.applies(entry.String()) {
			return strings.TrimSuffix(next.key+": "+entry.String(), ": ")
		}
	}
	return ""
}

func (d decoder) applyMarkers(to *target.Target, metadata node) error {
	deleting := slices.ContainsFunc(to.Goal.For, is("delete"))
	to.Skip, to.SkipIfAbsent = findMarker(skipMarkers, metadata), findMarker(hookMarkers, metadata)
	if deleting && to.Skip == "" {
		to.Skip = findMarker(keepMarkers, metadata)
	}
	// kwait's own annotations come second, so that they overrule other tools' markers.
	for key, annotation := range metadata.get("annotations").fields() {
		var err error
		switch {
		case key == skipAnnotation:
			err = d.applySkip(to, annotation)
		case key == timeoutAnnotation:
			err = d.applyTimeout(to, annotation)
		case key == forAnnotation:
			// It is the goal of a deploy, which a deleted object would never meet.
			if !deleting {
				err = d.applyGoal(to, annotation)
			}
		case strings.HasPrefix(key, "kwait/"):
			d.batch.notices = append(d.batch.notices, fmt.Sprintf(
				"%s: ignored the annotation %s; kwait knows %s, %s and %s",
				d.document.at(annotation.line), key, skipAnnotation, forAnnotation, timeoutAnnotation))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) applySkip(to *target.Target, annotation node) error {
	switch strings.ToLower(annotation.String()) {
	case "true":
		to.Skip = skipAnnotation + ": true"
	case "false":
		if !strings.HasPrefix(to.Skip, keepMarkers[0].key) {
			to.Skip = ""
		}
	default:
		return d.errorAt(annotation, `%s is %q; write "true" or "false"`, skipAnnotation, annotation.String())
	}
	return nil
}

func (d decoder) applyTimeout(to *target.Target, annotation node) error {
	timeout, err := time.ParseDuration(annotation.String())
	if err != nil || timeout <= 0 {
		return d.errorAt(annotation, "%s is %q; write a time above zero with its unit, such as 90s or 10m",
			timeoutAnnotation, annotation.String())
	}
	to.Timeout = timeout
	return nil
}

// applyGoal takes one goal from each line that starts with one. Any other line
// goes on with the goal above, as a long expression does.
func (d decoder) applyGoal(to *target.Target, annotation node) error {
	var goals []string
	for line := range strings.Lines(strings.TrimSpace(annotation.String())) {
		line = strings.TrimSpace(line)
		form, _, _ := strings.Cut(line, "=")
		startsGoal := slices.Contains([]string{"ready", "create", "delete", "condition", "jsonpath", "cel"}, form)
		if len(goals) == 0 || startsGoal {
			goals = append(goals, line)
		} else {
			goals[len(goals)-1] = strings.TrimSpace(goals[len(goals)-1] + " " + line)
		}
	}
	if len(goals) == 0 {
		return d.errorAt(annotation, "%s must be text with one goal a line, such as condition=Available", forAnnotation)
	}
	to.Goal.For = goals
	if _, err := goal.Compile(to.Goal); err != nil {
		return d.errorAt(annotation, "%s: %v", forAnnotation, err)
	}
	return nil
}
