package evaluate

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

// watchEvents is for a verdict that depends on events.
func (e *evaluation) watchEvents() Access {
	e.needs.Keys = append(e.needs.Keys, e.ref().Key)
	return e.watch(e.facts(workload.Events))
}

func (e *evaluation) watchEventsToExplain() {
	events := e.facts(workload.Events)
	events.ExplainsOnly = true
	e.needs.Keys = append(e.needs.Keys, e.ref().Key)
	e.watch(events)
}

// explainByEvent adds an event to the message of an object that has no pods or children to explain it.
func (e *evaluation) explainByEvent(verdict status.Verdict) string {
	isBuiltInWorkload := e.snapshot.workload != nil && e.snapshot.custom == nil
	isExplained := e.object.pods.problem().IsFault() || len(e.result.Path) > 0
	if e.isReady || e.snapshot.verdict.Status == status.Current || isBuiltInWorkload || isExplained ||
		e.ID.IsHelmRelease() {
		return verdict.Message
	}
	e.watchEventsToExplain()
	if event := diagnose.MostRelevantEvent(e.store(), e.ref(), e.rolloutStart()); event != nil {
		return diagnose.WithEvent(verdict.Message, event)
	}
	return verdict.Message
}

// rolloutStart is the time before which events belong to an earlier rollout.
func (e *evaluation) rolloutStart() time.Time {
	start := e.Start.Add(-time.Second)
	if last := e.object.last; last != nil && last.written.Before(start) {
		return last.written
	}
	return start
}
