package decode

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/marker"
	"github.com/kwait/kwait/pkg/target"
)

const (
	forAnnotation     = "kwait/for"
	timeoutAnnotation = "kwait/timeout"
)

// findMarker gives the first marker that applies, as it was written, or "".
func findMarker(markers marker.Set, metadata node) string {
	in := func(field string) marker.Lookup {
		entries := metadata.get(field)
		return func(key string) (string, bool) {
			if entry, found := entries.lookup(key); found {
				return entry.String(), true
			}
			return "", false
		}
	}
	return markers.Find(in("annotations"), in("labels"))
}

// IsDeleting tells that the goal is for the objects to be gone. Like goal.Compile, it takes any letter case.
func (o *Options) IsDeleting() bool {
	return slices.ContainsFunc(o.Goal.For, func(text string) bool { return strings.EqualFold(text, "delete") })
}

func (d decoder) applyMarkers(to *target.Target, metadata node) error {
	deleting := d.options.IsDeleting()
	to.Skip, to.SkipIfAbsent = findMarker(marker.Skips, metadata), findMarker(marker.Hooks, metadata)
	if deleting && to.Skip == "" {
		to.Skip = findMarker(marker.Keeps, metadata)
	}
	// kwait's own annotations come second, so that they overrule other tools' markers.
	for key, annotation := range metadata.get("annotations").fields() {
		var err error
		switch {
		case key == marker.Skip:
			err = d.applySkip(to, annotation)
		case key == timeoutAnnotation:
			err = d.applyTimeout(to, annotation)
		case key == forAnnotation:
			// It is the goal of a deploy, which a deleted object would never meet.
			if !deleting {
				err = d.applyGoal(to, annotation)
			}
		case key == marker.IgnoreFields:
			if !annotation.isScalar() {
				err = d.errorAt(annotation, "%s must be text, with commas or line breaks between the paths", key)
			}
		case key == marker.MinAvailable:
			if _, err = marker.ParseMinAvailable(annotation.String()); err != nil {
				err = d.errorAt(annotation, "%s: %v", key, err)
			}
		case key == marker.Grace:
			if _, err = marker.ParseGrace(annotation.String()); err != nil {
				err = d.errorAt(annotation, "%s: %v", key, err)
			}
		case strings.HasPrefix(key, "kwait/"):
			d.batch.notices = append(d.batch.notices, fmt.Sprintf(
				"%s: ignored the annotation %s; kwait knows %s, %s, %s, %s, %s and %s",
				d.document.at(annotation.line), key, marker.Skip, forAnnotation, timeoutAnnotation, marker.IgnoreFields,
				marker.MinAvailable, marker.Grace))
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
		to.Skip = marker.Skip + ": true"
	case "false":
		if !strings.HasPrefix(to.Skip, marker.HelmPolicy) {
			to.Skip = ""
		}
	default:
		return d.errorAt(annotation, `%s is %q; write "true" or "false"`, marker.Skip, annotation.String())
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
		form, _, _ := strings.Cut(strings.ToLower(line), "=")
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
