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
	for _, warning := range warnings(r) {
		add("warning: " + warning)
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
			if namespace := diagnosed(r).Namespace; namespace != r.ResourceIdentifier.Namespace {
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

// diagnosed gives the resource whose pod a diagnosis is about: r, or the one beneath it that is the cause.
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

// warnings gives a safe line for each of the first few. One that is about a resource beneath r names that.
func warnings(r *resolver.ResourceResult) []string {
	if r.Warnings == nil && r.Warning != "" { // A program may make a result with the text alone.
		return []string{safe(r.Warning)}
	}
	shown, more := first(r.Warnings.All(), maxTreeLines)
	var lines []string
	for _, w := range shown {
		if w.About != r.ResourceIdentifier {
			w.Message = text.Join(labelBeneath(r, &resolver.ResourceResult{ResourceIdentifier: w.About}), w.Message)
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
