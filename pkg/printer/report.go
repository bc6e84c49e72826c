package printer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const skipHint = "to leave out an object that will never be ready here, use --skip TYPE/NAME"

// report has the results of a wait, sorted by status. The text summary and the reports all take their wording from it.
// Its methods return safe text.
type report struct {
	*resolver.Summary
	options Options
	end     time.Time
	counts  aggregate.Counts
	assumed int
	// shortSelectors counts the selectors with too few matches.
	shortSelectors int
	zones          []zone
	// warned are the Current results that have a warning, the assumed ones first.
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
				r.shortSelectors++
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

// isSelector reports whether a result stands for a selector that is short of members.
func isSelector(r *resolver.ResourceResult) bool {
	return r.ResourceIdentifier.Name == "" && r.Selector != ""
}

// hasTooFewMatches reports whether a result is for a selector that has some matches, but not enough.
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
		return "nothing matches, which counts as " + r.options.goalAdjective() + andCount(skipped, "skipped")
	}
	if r.counts.Total == 0 {
		return r.ending()
	}
	line := progress(r.counts, r.shortSelectors, r.options.goalAdjective())
	if r.Outcome == resolver.OutcomeMet {
		line += r.after(r.Elapsed) + r.objectsChecked()
	}
	line += andCount(r.assumed, "assumed") + andCount(skipped, "skipped")
	return text.JoinWith(", ", line, r.ending())
}

// objectsChecked returns ", 84 objects checked". It is empty with no children, since the count of targets then says it.
func (r *report) objectsChecked() string {
	checked, hasChildren := map[resolver.ResourceIdentifier]bool{}, false
	add := func(result *resolver.ResourceResult) {
		if result.Status == status.Current && !result.ResourceIdentifier.IsHelmRelease() && !isSelector(result) {
			checked[result.ResourceIdentifier] = true
		}
	}
	for i := range r.Resources {
		add(&r.Resources[i])
		for path := range descendants(&r.Resources[i]) {
			add(path.last())
			hasChildren = true
		}
	}
	if !hasChildren {
		return ""
	}
	return ", " + text.Count(len(checked), "object") + " checked"
}

// ending tells why the wait stopped, where the counts do not.
func (r *report) ending() string {
	switch r.Outcome {
	case resolver.OutcomeTimeout:
		if stall, stalled := errors.AsType[resolver.StallError](r.Error); stalled {
			return "stalled: " + stall.Error()
		}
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

// addsNothingToError reports whether a target is unread only because of the error that ended the whole wait.
func (r *report) addsNothingToError(result *resolver.ResourceResult) bool {
	return r.errorText() != "" && result.Reason == reason.NotRead && result.Error == nil
}

// headline returns "deployment/web in shop failed after 38s".
func (r *report) headline(result *resolver.ResourceResult) string {
	var state string
	switch result.Status {
	case status.Failed:
		return safe(label(result) + " failed" + r.after(result.Elapsed))
	case status.Current:
		if isAssumed(result) {
			return safe(label(result) + " is assumed " + r.options.goalAdjective())
		}
		return safe(label(result) + " is " + r.options.goalAdjective())
	case status.NotFound:
		state = " was not found"
		if isSelector(result) {
			state = " has no match"
		}
	case status.Terminating:
		state = " is still being deleted"
	case status.InProgress:
		state = " is not " + r.options.goalAdjective()
		if isSelector(result) {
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

// namer returns a function that names resources, with their namespaces only if the targets are in several.
func (r *report) namer() func(*resolver.ResourceResult) string {
	namespaces := map[string]bool{}
	for i := range r.Resources {
		namespaces[r.Resources[i].ResourceIdentifier.Namespace] = true
	}
	delete(namespaces, "")
	if len(namespaces) > 1 {
		return label
	}
	return shortLabel
}

// suggestsSkip reports whether to suggest --skip. It does so if time ran out only on objects from manifests that may
// never be ready on this cluster, and another target would be left to wait for.
func (r *report) suggestsSkip() bool {
	if r.Outcome != resolver.OutcomeTimeout || r.options.Once || len(r.failed) > 0 {
		return false
	}
	mustBeMended := func(result *resolver.ResourceResult) bool {
		return result.Source.File == "" || !mayNeverBeReady(result)
	}
	return len(r.current) > 0 && len(r.unfinished) > 0 && !slices.ContainsFunc(r.unfinished, mustBeMended)
}

// mayNeverBeReady reports whether an object is absent, or waits for a controller that the cluster may not have.
func mayNeverBeReady(r *resolver.ResourceResult) bool {
	switch r.Reason {
	case reason.NotFound, reason.NoStatus, reason.NoAddress, reason.NoCABundle, reason.Unbound:
		return true
	}
	return false
}
