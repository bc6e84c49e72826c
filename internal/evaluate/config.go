package evaluate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/changes"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/warning"
)

// A container reads its variables, and a file that is mounted by subPath, only when it starts.

type configState struct {
	// changedAt is the write by which the data was seen to change.
	changedAt time.Time
	// checkedSince is when the workloads were first all ready.
	checkedSince time.Time
}

func (c *configState) observe(before, after *Snapshot) {
	if before.config == nil || after.config == nil {
		return
	}
	if was, is := before.config.dataHash, after.config.dataHash; was != is && was != 0 && is != 0 {
		c.changedAt = after.written
	}
}

// warnOfUnusedData warns of a ConfigMap or a Secret that got new data after the pods which read it had started. It reads
// nothing unless the object was written again after its creation, in a way that may have changed its data.
func (e *evaluation) warnOfUnusedData() hold {
	s, state := e.snapshot, &e.object.config
	if s.config == nil || s.ID.GroupKind != secretKind && s.ID.GroupKind != configMapKind {
		return hold{}
	}
	proved := workload.Latest(state.changedAt, s.config.dataWritten)
	changed, release := proved, e.Terms.Release
	if release.Revision > 1 && s.written.After(s.created) && !s.written.Before(e.Terms.Began) {
		changed = s.written // Helm has written it, but maybe only a new chart label.
	}
	if changed.IsZero() {
		return hold{}
	}
	others := e.consult()
	if state.checkedSince.IsZero() {
		if others.unread > 0 || others.unready > 0 { // A rollout may yet replace the pods.
			return hold{isReading: others.unread > 0}
		}
		state.checkedSince = e.Now
	}

	stale, known := e.startedBefore(others, changed)
	if known && len(stale) > 0 && changed.After(proved) {
		var compared *changes.Comparison
		id := e.ID
		id.Context = ""
		if compared, known = e.Related.Compared(release); !known {
			e.needs.Comparison = &release
		} else if compared == nil || !compared.NewData[id.String()] {
			stale, known = e.startedBefore(others, proved)
		}
	}
	switch {
	case !known && e.Phase == Waiting && e.isWithin(state.checkedSince, e.Policy.WarningRead):
		return hold{reason.Reading, "looking whether its pods have its data", true}
	case known && len(stale) > 0:
		e.warn(warning.ConfigNotRunning, fmt.Sprintf(
			"its data changed after the pods of %s had started, and they read it only then; "+
				"run: kubectl rollout restart %s -n %s",
			text.List(stale), strings.Join(stale[:min(len(stale), 5)], " "), e.ID.Namespace))
	}
	return hold{}
}

// startedBefore names the workloads of the wait that read this object, and have a pod from before that time.
func (e *evaluation) startedBefore(others *directory, changed time.Time) (stale []string, known bool) {
	known = true
	ref := configRef{e.ID.GroupKind.Kind, e.ID.Name}
	for id, consumer := range others.consumers {
		isNearby := id.Namespace == e.ID.Namespace && id.Context == e.ID.Context
		if !isNearby || !slices.Contains(consumer.config.uses, ref) || !consumer.created.Before(changed) {
			continue
		}
		pods, state := e.watchToWarn(podKind, consumer.config.podLabels)
		known = known && state != Syncing
		selector := labels.SelectorFromValidatedSet(consumer.config.podLabels)
		if slices.ContainsFunc(e.Related.Snapshots(pods), func(pod *Snapshot) bool {
			facts := pod.config
			return facts != nil && !pod.deleting && selector.Matches(pod.labels) && slices.Contains(facts.uses, ref) &&
				!facts.started.IsZero() && facts.started.Before(changed)
		}) {
			stale = append(stale, PathText(id))
		}
	}
	slices.Sort(stale)
	return stale, known
}
