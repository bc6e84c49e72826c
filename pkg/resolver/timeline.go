package resolver

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
)

// Timeline is the phases through which a workload's slowest new pod went, until it was ready or ended. While some pods
// are still on their way, it is the timeline of the oldest of those.
type Timeline struct {
	Pod string
	// Phases are in order, with no gaps. There is at least one, and the first may begin before the wait.
	Phases []Phase
}

// Phase is one stretch of a Timeline. The cluster gives its times in whole seconds.
type Phase struct {
	// Name is scheduling, starting, pulling, initializing, readiness or running.
	Name string
	// Subject is the image that is pulled, or the init container.
	Subject string
	// End is zero while it lasts.
	Start, End time.Time
}

// String gives words such as "pulling shop/web:2".
func (p Phase) String() string {
	return diagnose.Phase{Kind: diagnose.PhaseKind(p.Name), Subject: p.Subject}.String()
}

func newTimeline(from diagnose.Timeline) *Timeline {
	if len(from.Phases) == 0 {
		return nil
	}
	t := &Timeline{Pod: from.Pod, Phases: make([]Phase, len(from.Phases))}
	for i, phase := range from.Phases {
		t.Phases[i] = Phase{Name: string(phase.Kind), Subject: phase.Subject, Start: phase.Start, End: phase.End}
	}
	return t
}

// present gives the phase that has not ended yet, or the zero value.
func (t *Timeline) present() Phase {
	if t == nil || !t.Phases[len(t.Phases)-1].End.IsZero() {
		return Phase{}
	}
	return t.Phases[len(t.Phases)-1]
}
