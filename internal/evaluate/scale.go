package evaluate

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/warning"
)

// After this many errors in a row, a wait no longer depends on /scale, though it goes on trying.
const scaleTries = 3

// ScaleRead is how the reading of an object's /scale stands.
type ScaleRead struct {
	// Last is the last answer, or nil.
	Last    *Scale
	AskedAt time.Time
	Running bool
	// Errors counts those since the last answer.
	Errors    int
	Forbidden bool
}

// Scale is the /scale subresource of a custom object.
type Scale struct {
	// Of is the version of the object that was known when it was asked.
	Of *Snapshot
	// Unset tells that the object leaves out its replicas, and so has no scale.
	Unset          bool
	Wanted, Actual int32
	// Selector is nil if there is none. PodLabels is as much of it as a set can say.
	Selector  labels.Selector
	PodLabels map[string]string
}

// readScale gives the last answer, or nil, and asks again if the object has changed in a way that may matter.
func (e *evaluation) readScale() *Scale {
	read := e.Scale
	if read.Last != nil && read.Last.Of.UID != e.knownUID(e.Spec) {
		read.Last = nil
	}
	if e.snapshot == nil || read.Running || !e.isOutdated(read.Last) {
		return read.Last
	}
	pause := min(e.Policy.ScaleInterval<<min(read.Errors, 10), e.Policy.ScaleBackoff)
	if read.Forbidden {
		pause = e.Policy.ScaleBackoff
	}
	if next := read.AskedAt.Add(pause); e.Now.Before(next) {
		e.requeueAt(next)
	} else {
		e.needs.Scale = true
	}
	return read.Last
}

func (e *evaluation) isOutdated(scale *Scale) bool {
	if scale == nil || scale.Of.Generation != e.snapshot.Generation {
		return true
	}
	return scale.Of.ResourceVersion != e.snapshot.ResourceVersion && e.Previous.Verdict.Status != status.Current
}

// checkScale judges a custom kind by its pods where its status says nothing, and checks a convention's Current,
// which may be from before a kubectl scale.
func (e *evaluation) checkScale(verdict status.Verdict) status.Verdict {
	isCurrent := verdict.Status == status.Current
	silent := verdict.Reason == reason.NoStatus || isCurrent && verdict.Basis == status.BasisExists
	byConvention := isCurrent && verdict.Basis == status.BasisConvention
	if !e.Spec.isScalable() || !e.Spec.Goal.Ready() || e.snapshot.workload != nil || !silent && !byConvention {
		return verdict
	}

	scale := e.readScale()
	if scale == nil || scale.Of.Generation != e.snapshot.Generation {
		if e.Scale.Errors < scaleTries && !e.Scale.Forbidden {
			return e.reading(verdict, "reading its scale")
		}
		e.warn(warning.ScaleUnread, "its /scale cannot be read, so its pods are not counted")
		return verdict
	}
	if scale.Unset {
		return verdict
	}
	if scale.Selector != nil && e.Spec.scalesPods() {
		if judged, byPods := e.checkScaledPods(verdict, scale, silent); byPods {
			return judged
		}
	}
	// Zero with no selector may only mean that the operator does not fill in the count.
	isCounted := scale.Actual != 0 || scale.Selector != nil
	progress := fmt.Sprintf("%d of %s", scale.Actual, text.Count(scale.Wanted, "replica"))
	switch {
	case isCounted && scale.Actual > scale.Wanted:
		return pending(verdict, reason.ScalingDown, progress)
	case isCounted && scale.Actual < scale.Wanted:
		return pending(verdict, reason.Creating, progress)
	default:
		return verdict
	}
}

// checkScaledPods also tells whether there were pods to go by. Some kinds scale other things, such as machines.
func (e *evaluation) checkScaledPods(verdict status.Verdict, scale *Scale, silent bool) (status.Verdict, bool) {
	w := workload.Selected(e.ref(), scale.Selector, scale.Wanted)
	e.needs.Keys = append(e.needs.Keys, w.Keys()...)
	pods := e.facts(workload.Pods)
	pods.Labels = scale.PodLabels
	switch access := e.watch(pods); access.State {
	case Syncing, Failing:
		return e.reading(verdict, "looking for its pods"), true
	case Forbidden:
		e.warnOfUnread([]string{access.Subject})
		return verdict, false
	case Synced:
	}
	counts := e.assess(w, false).Counts()
	if counts.Active == 0 && !silent {
		return verdict, false
	}

	wanted, total := int(scale.Wanted), counts.Active
	progress := fmt.Sprintf("%d of %s ready", min(counts.Ready, wanted), text.Count(wanted, "pod"))
	if silent {
		verdict = status.Verdict{
			Status: status.Current, Reason: reason.Available, Basis: status.BasisConvention, Rule: "pods of /scale",
		}
	} else if scale.Actual <= scale.Wanted {
		// The operator counts no extra replicas, and its selector may also match helper pods that it does not count.
		total = max(counts.Controlled, min(total, wanted))
	}
	switch {
	case total > wanted:
		e.object.pods.forgetAssessment()
		left := fmt.Sprintf("scaling down to %d: %s left", wanted, text.Count(total-wanted, "extra pod"))
		return pending(verdict, reason.ScalingDown, left), true
	case counts.Ready >= wanted:
		e.object.pods.forgetAssessment()
		if silent {
			verdict.Message = progress
		}
		return verdict, true
	}
	// The revision of these pods is not known, so their problems explain the wait but never fail it.
	e.watchEventsToExplain()
	e.rarelyHeals = e.object.pods.assessment.RarelyHeals
	if problem := e.object.pods.problem(); problem.IsFault() {
		return pending(verdict, problem.Reason, problem.String()), true
	}
	return pending(verdict, reason.Unavailable, progress), true
}
