package printer

import (
	"cmp"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

const (
	slowestCount = 3
	// A resource that took less than slowAfter is not listed among the slowest.
	slowAfter = 5 * time.Second
	// A phase is named once it has lasted this long.
	longPhase = 3 * time.Second
	// startingPhase is whatever lies between the others, such as waiting for a Secret. Its name explains nothing.
	startingPhase = "starting"
)

// timed returns the resource whose timeline stands for r: itself, or else the slowest descendant that has one, or nil.
// Of a parent that is not ready only the unfinished descendants count.
func timed(r *resolver.ResourceResult) *resolver.ResourceResult {
	if r.Timeline != nil && len(r.Timeline.Phases) > 0 {
		return r
	}
	var slowest *resolver.ResourceResult
	children := r.Children.All()
	for i := range children {
		if r.Status != status.Current && children[i].Status == status.Current {
			continue
		}
		if found := timed(&children[i]); found != nil && (slowest == nil || found.Elapsed > slowest.Elapsed) {
			slowest = found
		}
	}
	return slowest
}

// lastingPhase returns the phase that an unfinished resource has been in for a while.
func lastingPhase(r *resolver.ResourceResult, now time.Time) (resolver.Phase, bool) {
	source := timed(r)
	if r.Status != status.InProgress || source == nil || isBlocked(source) {
		return resolver.Phase{}, false
	}
	last := source.Timeline.Phases[len(source.Timeline.Phases)-1]
	return last, last.End.IsZero() && now.Sub(last.Start) >= longPhase
}

// isBlocked reports whether naming the current phase would make a fault seem mere slowness. The resource must be
// unfinished, and have a timeline.
func isBlocked(r *resolver.ResourceResult) bool {
	switch r.Reason {
	case reason.CrashLoopBackOff, reason.OOMKilled, reason.StartError, reason.KilledByProbe,
		reason.ImageNotFound, reason.ImagePullDenied, reason.ErrImagePull, reason.Unschedulable:
		return true
	default:
		return r.Timeline.Phases[len(r.Timeline.Phases)-1].Name == startingPhase
	}
}

// presentPhase returns "pulling shop/web:2 for 40s", or nothing.
func presentPhase(r *resolver.ResourceResult, now time.Time) string {
	phase, lasts := lastingPhase(r, now)
	if !lasts {
		return ""
	}
	return phase.String() + " for " + wholeSeconds(now.Sub(phase.Start))
}

// span is the part of a phase that lies within a resource's wait, by the time since the wait began.
type span struct {
	what       string
	start, end time.Duration
}

func (s span) length() time.Duration { return s.end - s.start }

// spans returns the spans of a resource's phases. The resource must have a timeline.
func (r *report) spans(result *resolver.ResourceResult) []span {
	var spans []span
	for _, phase := range result.Timeline.Phases {
		s := span{what: phase.String(), start: max(phase.Start.Sub(r.Start), 0), end: result.Elapsed}
		if !phase.End.IsZero() {
			s.end = min(phase.End.Sub(r.Start), s.end)
		}
		if s.length() > 0 {
			spans = append(spans, s)
		}
	}
	return spans
}

// slowestFirst returns up to limit of the results that took time.
func slowestFirst(results []*resolver.ResourceResult, limit int) []*resolver.ResourceResult {
	slow := slices.DeleteFunc(slices.Clone(results), func(r *resolver.ResourceResult) bool {
		return r.Elapsed < slowAfter
	})
	slices.SortStableFunc(slow, func(a, b *resolver.ResourceResult) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
	slow, _ = first(slow, limit)
	return slow
}

// slowest returns lines such as "deployment/web 3m50s: 3m42s pulling shop/web:2".
func (r *report) slowest() []string {
	if r.options.Once {
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(r.current), onlyWaited)
	if r.Outcome == resolver.OutcomeTimeout {
		candidates = slices.Concat(withTimelines(r.unfinished), candidates)
	}
	name := r.namer()
	var lines []string
	for _, result := range slowestFirst(candidates, slowestCount) {
		// The time of an only target is in the totals.
		if phase := r.dominantPhase(result); phase != "" || len(r.Resources) > 1 && result.Status == status.Current {
			lines = append(lines, safe(text.Join(name(result)+" "+duration(result.Elapsed), phase)))
		}
	}
	return lines
}

// onlyWaited reports whether a resource spent its time waiting for something else, as a Service does for pods, and an
// assumed pass for the grace period.
func onlyWaited(r *resolver.ResourceResult) bool {
	isBuiltIn := kinds.IsBuiltInGroup(r.ResourceIdentifier.GroupKind.Group)
	return timed(r) == nil && (isAssumed(r) || isBuiltIn && !runsPods(r) && r.Children == nil)
}

func runsPods(r *resolver.ResourceResult) bool {
	kind := r.ResourceIdentifier.GroupKind
	return r.Timeline != nil || workload.Describe(kind) != nil
}

// withTimelines returns the results whose phases tell where their time went.
func withTimelines(results []*resolver.ResourceResult) []*resolver.ResourceResult {
	return slices.DeleteFunc(slices.Clone(results), func(r *resolver.ResourceResult) bool {
		source := timed(r)
		return source == nil || source.Status != status.Current && isBlocked(source)
	})
}

// dominantPhase returns the longest phase, as in "3m42s pulling shop/web:2". It returns "" if that phase took less than
// a second, or is startingPhase.
func (r *report) dominantPhase(result *resolver.ResourceResult) string {
	source := timed(result)
	if source == nil {
		return ""
	}
	var longest string
	totals := map[string]time.Duration{}
	for _, s := range r.spans(source) {
		if totals[s.what] += s.length(); totals[s.what] > totals[longest] {
			longest = s.what
		}
	}
	if totals[longest] < time.Second || longest == startingPhase {
		return ""
	}
	// Rounded down, so that it is never more than the whole.
	phase := text.Duration(totals[longest].Truncate(time.Second)) + " " + longest
	switch {
	case source != result:
		return phase + ", in " + labelBeneath(result, source)
	case totals[longest] < result.Elapsed/2 && result.Elapsed-totals[longest] > longPhase:
		return phase + ", in its slowest pod" // Most of the time went elsewhere, such as to other pods.
	default:
		return phase
	}
}
