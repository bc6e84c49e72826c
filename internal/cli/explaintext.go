package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/evaluate"
	"github.com/kwait/kwait/internal/safetext"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// explainText is the text output of kwait explain.
type explainText struct{ strings.Builder }

func explanation(summary *resolver.Summary) string {
	var out explainText
	for _, notice := range summary.Notices {
		out.line("notice: %s", notice)
	}
	for i := range summary.Resources {
		out.result(&summary.Resources[i])
	}
	for _, skipped := range summary.Skipped {
		out.line("%s is skipped (%s): %s", skipped.ResourceIdentifier, skipped.Source, skipped.Reason)
	}
	hasNoStatus := func(r resolver.ResourceResult) bool { return r.Reason == reason.NoStatus }
	if slices.ContainsFunc(summary.Resources, hasNoStatus) {
		out.line("")
		out.line("A wait passes an object with no status at once if its CRD has no status subresource, and else")
		out.line(`assumes it ready after the grace. To settle it, give --rules a rule with "current" or "noStatus".`)
	}
	return out.String()
}

func (t *explainText) line(format string, args ...any) {
	t.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (t *explainText) field(label, value string) {
	if value != "" {
		t.line("  %-8s %s", label+":", value)
	}
}

func (t *explainText) result(r *resolver.ResourceResult) {
	name := text.JoinWith(" matching ", r.ResourceIdentifier.String(), r.Selector)
	t.line("%s is %s", name, withNote(string(r.Status), r.Source.String()))
	t.field("message", r.Message)
	t.field("basis", withNote(string(r.Basis), r.Rule))
	for _, w := range r.Warnings.All() {
		t.field("warning", evaluate.Warning(w).Text(r.ResourceIdentifier))
	}
	d := r.Diagnosis
	if d == nil {
		return
	}
	if !strings.Contains(r.Message, d.Cause) {
		t.field("cause", d.Cause)
	}
	for _, child := range r.Children.All() {
		if child.Status != status.Current {
			t.field("child", text.Join(fmt.Sprintf("%s is %s", child.ResourceIdentifier, child.Status), child.Message))
		}
	}
	t.field("pod", d.Pod)
	for _, detail := range d.Details {
		t.field("detail", detail)
	}
	for _, event := range d.Events {
		heading := event.Reason + " on " + event.Object
		if event.Count > 1 {
			heading += fmt.Sprintf(", %d times", event.Count)
		}
		t.field("event", text.Join(heading, event.Message))
	}
	for _, log := range d.Logs {
		t.field("log", log)
	}
	changed := changes.Describe(d.Changes)
	t.field("changes", text.JoinWith(" ", changed.Heading, text.Clauses(changed.Lines...)))
	t.field("back", changed.WayBack)
}

func withNote(subject, note string) string {
	if note == "" {
		return subject
	}
	return fmt.Sprintf("%s (%s)", subject, note)
}
