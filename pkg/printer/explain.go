package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// cause is the one line that best tells why a resource is not Current.
func cause(r *resolver.ResourceResult) string {
	if r.Diagnosis == nil || r.Diagnosis.Cause == "" {
		return message(r)
	}
	return r.Diagnosis.Cause
}

// explain gives the safe lines that tell why a resource is not Current, the cause first. The logs belong under the
// last of the others.
func explain(r *resolver.ResourceResult) (facts, logs []string) {
	add := func(fact string) {
		fact = safe(fact)
		// Operators often repeat a condition's message in an Event or an error.
		repeats := slices.ContainsFunc(facts, func(said string) bool { return strings.Contains(said, fact) })
		if fact != "" && !repeats {
			facts = append(facts, fact)
		}
	}
	add(cause(r))
	if own := ownMessage(r); !strings.Contains(own, cause(r)) {
		add(own)
	}
	if r.Warning != "" {
		add("warning: " + r.Warning)
	}
	facts = append(facts, explainChildren(r)...)
	d := r.Diagnosis
	if d == nil {
		return facts, nil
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
		heading := "last run:"
		if d.ExitCode == nil {
			heading = "log so far:"
		}
		if d.Pod != "" {
			pod := "pod/" + d.Pod
			if namespace := diagnosed(r).ResourceIdentifier.Namespace; namespace != r.ResourceIdentifier.Namespace {
				pod += " in " + namespace
			}
			heading = pod + ", " + heading
		}
		facts = append(facts, safe(heading))
	}
	for _, line := range d.Logs {
		logs = append(logs, safe(line))
	}
	return facts, logs
}

// diagnosed gives the resource whose pod a diagnosis is about: r, or the descendant that it has the diagnosis from.
func diagnosed(r *resolver.ResourceResult) *resolver.ResourceResult {
	children := r.Children.All()
	for i := range children {
		// The path in a parent's cause names the child, and the rest is the child's own.
		d := children[i].Diagnosis
		if d != nil && d.Pod == r.Diagnosis.Pod && strings.HasSuffix(r.Diagnosis.Cause, d.Cause) {
			return diagnosed(&children[i])
		}
	}
	return r
}

func explainChildren(r *resolver.ResourceResult) []string {
	return tree(r, cause(r), maxTreeLines)
}

// explanation is explain as one text.
func explanation(facts, logs []string) string {
	return text.JoinWith("\n  ", strings.Join(facts, "\n"), strings.Join(logs, "\n  "))
}

// groupByCause groups results, in order, so that each cause is said once. Two that crash with different logs do not
// share one.
func groupByCause(results []*resolver.ResourceResult) [][]*resolver.ResourceResult {
	type key struct{ cause, message, warning, children, details, logs string }
	var groups [][]*resolver.ResourceResult
	index := map[key]int{}
	for _, r := range results {
		k := key{warning: r.Warning}
		if r.Status != status.Current {
			k.cause, k.message, k.children = cause(r), message(r), strings.Join(explainChildren(r), "\n")
		}
		if d := r.Diagnosis; d != nil {
			k.details, k.logs = strings.Join(d.Details, "\n"), strings.Join(d.Logs, "\n")
		}
		i, known := index[k]
		if !known {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}
