package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	slowestCount = 3
	// What was ready sooner than this only had to be read.
	slowAfter = time.Second
	skipHint  = "to leave out an object that will never be ready here, use --skip TYPE/NAME"
)

// report is the end of a wait, sorted for the text summary and the reports,
// which all take their words from it. Its methods return safe text.
type report struct {
	*resolver.Summary
	options Options
	end     time.Time
	counts  aggregate.Counts
	assumed int
	// short counts the selectors with too few matches.
	short int
	zones []zone
	// warned are Current, with those that are assumed first.
	failed, unfinished, current, warned []*resolver.ResourceResult
}

func newReport(event resolver.Event, options Options) *report {
	r := &report{Summary: event.Summary, options: options, end: event.Time, counts: event.Counts}
	byZone := zones{}
	var cautioned []*resolver.ResourceResult
	for i := range r.Resources {
		result := &r.Resources[i]
		byZone.add(result, +1)
		switch result.Status {
		case status.Failed:
			r.failed = append(r.failed, result)
		case status.Current:
			r.current = append(r.current, result)
			if isAssumed(result) {
				r.warned = append(r.warned, result)
			} else if result.Warning != "" {
				cautioned = append(cautioned, result)
			}
		default:
			r.unfinished = append(r.unfinished, result)
			if hasTooFewMatches(result) {
				r.short++
			}
		}
	}
	r.assumed = len(r.warned)
	r.warned = append(r.warned, cautioned...)
	r.zones = byZone.worstFirst()
	return r
}

func isAssumed(r *resolver.ResourceResult) bool {
	return r.Status == status.Current && r.Basis == status.BasisAssumed
}

// isSelector tells whether a result stands for a selector that is short of members.
func isSelector(r *resolver.ResourceResult) bool {
	return r.ResourceIdentifier.Name == "" && r.Selector != ""
}

// hasTooFewMatches tells a selector with some members from one with none.
func hasTooFewMatches(r *resolver.ResourceResult) bool {
	return isSelector(r) && r.Status == status.InProgress
}

// totals is the last line of a summary.
func (r *report) totals() string {
	skipped := len(r.Skipped)
	if r.Outcome == resolver.OutcomeMet && r.counts.Total == 0 {
		switch skipped {
		case 0:
			return "nothing to wait for"
		case 1:
			return "nothing was checked: the only target was skipped"
		default:
			return fmt.Sprintf("nothing was checked: all %d targets were skipped", skipped)
		}
	}
	if r.Outcome == resolver.OutcomeMet && len(r.Resources) == 1 && isSelector(&r.Resources[0]) {
		return "nothing matches, which counts as " + r.options.goalWord() + andCount(skipped, "skipped")
	}
	text := progress(r.counts, r.short, r.options.goalWord())
	if r.Outcome == resolver.OutcomeMet {
		text += r.after(r.Elapsed)
	}
	text += andCount(r.assumed, "assumed") + andCount(skipped, "skipped")
	if r.counts.Total == 0 {
		text = ""
	}
	return join(", ", text, r.ending())
}

// ending tells why the wait stopped, where the counts do not.
func (r *report) ending() string {
	switch r.Outcome {
	case resolver.OutcomeTimeout:
		if !r.options.Once {
			return "timed out" + r.after(r.Elapsed)
		}
	case resolver.OutcomeInterrupted:
		return "interrupted" + r.after(r.Elapsed)
	case resolver.OutcomeError:
		return "no verdict"
	case resolver.OutcomeMet, resolver.OutcomeFailed:
	}
	return ""
}

func (r *report) after(elapsed time.Duration) string {
	if r.options.Once {
		return ""
	}
	return " after " + duration(elapsed)
}

// errorText is empty unless an error left the wait with no verdict.
func (r *report) errorText() string {
	if r.Outcome != resolver.OutcomeError || r.Error == nil {
		return ""
	}
	return safe(r.Error.Error())
}

// addsNothingToError holds for a target that an error of the whole wait kept from being read.
func (r *report) addsNothingToError(result *resolver.ResourceResult) bool {
	return r.errorText() != "" && result.Reason == reason.NotRead && result.Error == nil
}

// headline gives "deployment/web in shop failed after 38s".
func (r *report) headline(result *resolver.ResourceResult) string {
	var state string
	switch result.Status {
	case status.Failed:
		return safe(label(result) + " failed" + r.after(result.Elapsed))
	case status.Current:
		if isAssumed(result) {
			return safe(label(result) + " is assumed " + r.options.goalWord())
		}
		return safe(label(result) + " is " + r.options.goalWord())
	case status.NotFound:
		if state = " was not found"; isSelector(result) {
			state = " has no match"
		}
	case status.Terminating:
		state = " is still being deleted"
	case status.InProgress:
		if state = " is not " + r.options.goalWord(); isSelector(result) {
			state = " has too few matches"
		}
	default:
		state = " has no verdict"
	}
	if r.Outcome == resolver.OutcomeTimeout {
		state += r.after(result.Elapsed)
	}
	return safe(label(result) + state)
}

// slowest is empty when there is nothing to compare.
func (r *report) slowest() string {
	if r.options.Once || len(r.Resources) < 2 {
		return ""
	}
	var slow []*resolver.ResourceResult
	for _, result := range r.current {
		if result.Elapsed >= slowAfter {
			slow = append(slow, result)
			slices.SortStableFunc(slow, func(a, b *resolver.ResourceResult) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
			slow, _ = first(slow, slowestCount)
		}
	}
	name := shortLabel
	if r.spansNamespaces() {
		name = label
	}
	var text string
	for _, result := range slow {
		text = join(", ", text, name(result)+" ("+duration(result.Elapsed)+")")
	}
	return safe(text)
}

func (r *report) spansNamespaces() bool {
	namespaces := map[string]bool{}
	for i := range r.Resources {
		namespaces[r.Resources[i].ResourceIdentifier.Namespace] = true
	}
	delete(namespaces, "")
	return len(namespaces) > 1
}

// suggestsSkip tells whether time ran out on an object from a manifest.
func (r *report) suggestsSkip() bool {
	return r.Outcome == resolver.OutcomeTimeout && !r.options.Once &&
		slices.ContainsFunc(r.unfinished, func(result *resolver.ResourceResult) bool { return result.Source.File != "" })
}

// cause is the one line that best tells why a resource is not Current.
func cause(r *resolver.ResourceResult) string {
	if r.Diagnosis != nil && r.Diagnosis.Cause != "" {
		return r.Diagnosis.Cause
	}
	return message(r)
}

// explain gives the safe lines that tell why a resource is not Current, the
// cause first. The logs belong under the last of the others.
func explain(r *resolver.ResourceResult) (facts, logs []string) {
	add := func(text string) {
		// Operators often repeat a condition's message in an Event or an error.
		if text = safe(text); text != "" && !slices.ContainsFunc(facts, func(said string) bool { return strings.Contains(said, text) }) {
			facts = append(facts, text)
		}
	}
	add(cause(r))
	if !strings.Contains(message(r), cause(r)) {
		add(message(r))
	}
	if r.Warning != "" {
		add("warning: " + r.Warning)
	}
	d := r.Diagnosis
	if d == nil {
		return facts, nil
	}
	for _, detail := range d.Details {
		add(detail)
	}
	for _, event := range d.Events {
		text := join(" on ", "event "+event.Reason, event.Object)
		if event.Count > 1 {
			text += fmt.Sprintf(", %d times", event.Count)
		}
		add(join(": ", text, event.Message))
	}
	if len(d.Logs) > 0 {
		heading := "last run:"
		if d.ExitCode == nil {
			heading = "log so far:"
		}
		if d.Pod != "" {
			heading = "pod/" + d.Pod + ", " + heading
		}
		facts = append(facts, safe(heading))
	}
	for _, line := range d.Logs {
		logs = append(logs, safe(line))
	}
	return facts, logs
}

// explanation is explain as one text.
func explanation(facts, logs []string) string {
	return join("\n  ", strings.Join(facts, "\n"), strings.Join(logs, "\n  "))
}

// sharingACause groups results, in order, so that each cause is said once. Two
// that crash with different logs do not share one.
func sharingACause(results []*resolver.ResourceResult) [][]*resolver.ResourceResult {
	type key struct{ cause, message, warning, details, logs string }
	var groups [][]*resolver.ResourceResult
	index := map[key]int{}
	for _, r := range results {
		k := key{warning: r.Warning}
		if r.Status != status.Current {
			k.cause, k.message = cause(r), message(r)
		}
		if d := r.Diagnosis; d != nil {
			k.details, k.logs = strings.Join(d.Details, "\n"), strings.Join(d.Logs, "\n")
		}
		i, known := index[k]
		if !known {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}
