package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// cause is the one line that best tells why a resource is not Current.
func cause(r *resolver.ResourceResult) string {
	if r.Diagnosis == nil || r.Diagnosis.Cause == "" {
		return message(r)
	}
	return r.Diagnosis.Cause
}

// explanation tells why a resource is not Current, or what it warns of. All its text is safe.
type explanation struct {
	// facts begin with the cause.
	facts      []string
	logHeading string
	logs       []string
	changes    []string
}

func (e explanation) lines() []string { return slices.Concat(e.facts, e.logLines(), e.changes) }

func (e explanation) String() string { return strings.Join(e.lines(), "\n") }

func (e explanation) logLines() []string {
	if e.logHeading == "" {
		return nil
	}
	return append([]string{e.logHeading}, indented(e.logs)...)
}

// referToLog replaces the log with a pointer to the place where it is already shown.
func (e *explanation) referToLog(place string) {
	e.logHeading, e.logs = e.logHeading+" see its log "+place, nil
}

func indented(lines []string) []string {
	return convert(lines, func(line string) string { return "  " + line })
}

func explain(r *resolver.ResourceResult) explanation {
	if r.Status == status.Current {
		return explanation{facts: warnings(r)}
	}
	var e explanation
	add := func(fact string) {
		fact = safe(fact)
		// Operators often repeat a condition's message in an Event or an error.
		repeats := slices.ContainsFunc(e.facts, func(said string) bool { return strings.Contains(said, fact) })
		if fact != "" && !repeats {
			e.facts = append(e.facts, fact)
		}
	}
	add(cause(r))
	if own := ownMessage(r); !strings.Contains(own, cause(r)) {
		add(own)
	}
	for _, warning := range warnings(r) {
		if !strings.Contains(cause(r), warning) {
			add("warning: " + warning)
		}
	}
	// The path in a cause has only kinds and names, so a different namespace or context gets a line of its own.
	if beneath := diagnosed(r); placeBeneath(r.ResourceIdentifier, beneath) != "" {
		add(bareName(beneath) + " is" + placeBeneath(r.ResourceIdentifier, beneath))
	}
	e.facts = append(e.facts, explainChildren(r)...)
	d := r.Diagnosis
	if d == nil {
		return e
	}
	for _, detail := range d.Details {
		add(detail)
	}
	for _, event := range d.Events {
		heading := text.JoinWith(" on ", "event "+event.Reason, event.Object)
		if event.Count > 1 {
			heading += fmt.Sprintf(", %d times", event.Count)
		}
		add(text.Join(heading, event.Message))
	}
	if len(d.Logs) > 0 {
		e.logHeading, e.logs = logHeading(r), convert(d.Logs, safe)
	}
	if changed := changes.Describe(d.Changes); changed.Heading != "" {
		e.changes = append([]string{safe(changed.Heading)}, indented(convert(changed.Lines, safe))...)
		if changed.WayBack != "" {
			e.changes = append(e.changes, safe(changed.WayBack))
		}
	}
	return e
}

func logHeading(r *resolver.ResourceResult) string {
	heading := "last run:"
	if r.Diagnosis.ExitCode == nil {
		heading = "log so far:"
	}
	if r.Diagnosis.Pod == "" {
		return heading
	}
	return safe("pod/" + r.Diagnosis.Pod + placeBeneath(r.ResourceIdentifier, diagnosed(r)) + ", " + heading)
}

// diagnosed returns the resource whose pod a diagnosis is about: r, or the one beneath it that is the cause.
func diagnosed(r *resolver.ResourceResult) resolver.ResourceIdentifier {
	if path := causePath(r); len(path) > 0 {
		return path[len(path)-1]
	}
	return r.ResourceIdentifier
}

func causePath(r *resolver.ResourceResult) []resolver.ResourceIdentifier {
	if r.Cause == nil {
		return nil
	}
	return r.Cause.Path
}

// sourceOf returns the manifest that the user should open: that of the descendant which is the cause, such as a chart's
// template, or else the resource's own.
func sourceOf(r *resolver.ResourceResult) target.Source {
	for path := range descendants(r) {
		if child := path.last(); child.ResourceIdentifier == diagnosed(r) && child.Source.File != "" {
			return child.Source
		}
	}
	return r.Source
}

// warnings returns a safe line for each of the first few warnings. A warning about a descendant of r begins with that
// descendant's name.
func warnings(r *resolver.ResourceResult) []string {
	if r.Warnings == nil && r.Warning != "" { // A program may make a result with the text alone.
		return []string{safe(r.Warning)}
	}
	shown, more := first(r.Warnings.All(), maxTreeLines)
	var lines []string
	for _, w := range shown {
		if w.About != r.ResourceIdentifier {
			w.Message = text.Join(bareName(w.About)+placeBeneath(r.ResourceIdentifier, w.About), w.Message)
		}
		lines = append(lines, safe(w.Message))
	}
	if more > 0 {
		lines = append(lines, "… and "+text.Count(more, "more warning"))
	}
	return lines
}

func explainChildren(r *resolver.ResourceResult) []string {
	return tree(r, cause(r), maxTreeLines)
}
