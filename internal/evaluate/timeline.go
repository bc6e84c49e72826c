package evaluate

import (
	"slices"
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// timelineState is where the time of one revision's rollout went.
type timelineState struct {
	revision string
	// since is when the rollout began. Scaling also writes the spec, so it is taken once.
	since time.Time
	// present is the timeline of the slowest pod at the last assessment. longest is the longest timeline of the pods
	// that were the slowest before it.
	present, longest diagnose.Timeline
}

// follow starts afresh with each revision.
func (s *timelineState) follow(w *workload.Workload, specWritten time.Time) {
	if revision := w.Revision(); revision != s.revision || s.since.IsZero() {
		*s = timelineState{revision: revision, since: specWritten}
	}
}

// observe takes the slowest pod of an assessment.
func (s *timelineState) observe(slowest diagnose.Timeline, start, now time.Time) {
	// A pod that was ready before the wait began took none of the wait's time.
	if _, lasts := slowest.Present(); !lasts && endOfTimeline(slowest).Add(time.Second).Before(start) {
		slowest = diagnose.Timeline{}
	}
	if slowest.Pod != s.present.Pod {
		s.longest = longer(endedAt(s.present, now), s.longest)
	}
	s.present = slowest
}

// timeline gives the phases of the pod that is being waited for, or else of the one that took longest.
func (e *evaluation) timeline() diagnose.Timeline {
	if e.object.pods == nil {
		return diagnose.Timeline{}
	}
	s := &e.object.pods.timeline
	// The pods of a workload that is ready or has ended are not assessed again.
	if e.result.Verdict.Status == status.Current || e.pods.owned == nil {
		s.present = endedAt(s.present, e.Now)
	}
	if _, lasts := s.present.Present(); lasts || s.present.Pod == s.longest.Pod {
		return s.present
	}
	return longer(s.present, s.longest)
}

// endedAt gives a timeline with no phase that lasts.
func endedAt(t diagnose.Timeline, moment time.Time) diagnose.Timeline {
	if present, lasts := t.Present(); lasts {
		t.Phases = slices.Clone(t.Phases)
		t.Phases[len(t.Phases)-1].End = workload.Latest(present.Start, moment)
	}
	return t
}

// longer is for timelines that have ended.
func longer(a, b diagnose.Timeline) diagnose.Timeline {
	if len(a.Phases) == 0 || len(b.Phases) > 0 && lengthOf(b) > lengthOf(a) {
		return b
	}
	return a
}

func lengthOf(t diagnose.Timeline) time.Duration { return endOfTimeline(t).Sub(t.Phases[0].Start) }

func endOfTimeline(t diagnose.Timeline) time.Time {
	last, _ := t.Present()
	return last.End
}
