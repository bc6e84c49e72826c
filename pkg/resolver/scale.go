package resolver

import (
	"context"
	"fmt"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
)

const (
	scaleReadsApart = 500 * time.Millisecond
	scaleReadWithin = 5 * time.Second
	// The server answers 500 for an object that leaves out its replicas, so failing cannot hold it for ever.
	scaleTries = 3
)

// scaleRead is the /scale subresource of a custom object.
type scaleRead struct {
	// version and generation are those of the object when it was asked.
	version    string
	generation int64
	asked      time.Time
	running    bool

	known          bool
	wanted, actual int32
	// selector is nil if there is none; podLabels is as much of it as a set can say.
	selector  labels.Selector
	podLabels map[string]string
}

func (j *judge) scalable() bool {
	kind := j.want.kind
	return j.loop.extras != nil && kind != nil && kind.HasScale && !kinds.IsBuiltInGroup(kind.GVK.Group)
}

func (j *judge) scalesPods() bool { return j.scalable() && j.want.kind.Namespaced }

// scale gives the last read, or nil, and starts another if the object has changed in a way that may matter.
func (j *judge) scale() *scaleRead {
	if j.life.scale == nil {
		j.life.scale = &scaleRead{}
	}
	s, seen := j.life.scale, j.seen
	outdated := seen != nil && (!s.known || s.generation != seen.generation || s.version != seen.version && j.result.Status != status.Current)
	if outdated && !s.running && j.life.scaleFailures < scaleTries && j.reached(s.asked.Add(scaleReadsApart<<j.life.scaleFailures)) {
		s.running, s.asked = true, j.now
		j.loop.readScale(j.entry, s)
	}
	if !s.known {
		return nil
	}
	return s
}

func (l *loop) readScale(e *entry, s *scaleRead) {
	kind, id, seen := *e.want.kind, e.id, e.seen
	l.requests.scales++
	l.request(func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeout(ctx, scaleReadWithin)
		defer cancel()
		scale, err := l.extras.Scale(ctx, kind, id.Namespace, id.Name)
		return func() {
			l.requests.scales--
			l.touch(e)
			switch s.running = false; {
			case err == nil:
				s.set(scale, seen)
				e.life.scaleFailures = 0
			case apierrors.IsForbidden(err):
				e.life.scaleFailures = scaleTries
				l.noticeRefusal(kind.Plural + "/scale")
			default:
				e.life.scaleFailures++
			}
		}
	})
}

func (s *scaleRead) set(scale *autoscalingv1.Scale, seen *observation) {
	*s = scaleRead{version: seen.version, generation: seen.generation, asked: s.asked, known: true, wanted: scale.Spec.Replicas, actual: scale.Status.Replicas}
	if selector, err := labels.Parse(scale.Status.Selector); err == nil && !selector.Empty() {
		s.selector = selector
		if set, err := labels.ConvertSelectorToLabelsMap(scale.Status.Selector); err == nil {
			s.podLabels = set
		}
	}
}

// withScale judges a custom kind by its pods where its status says nothing, and
// checks a convention's Current, which may be from before a kubectl scale.
func (j *judge) withScale(verdict status.Verdict) status.Verdict {
	silent := verdict.Reason == reason.NoStatus || verdict.Status == status.Current && verdict.Basis == status.BasisExists
	if !j.scalable() || !j.want.goal.Ready() || !silent && (verdict.Status != status.Current || verdict.Basis != status.BasisConvention) {
		return verdict
	}
	s := j.scale()
	if s == nil || s.generation != j.seen.generation {
		if j.life.scaleFailures >= scaleTries {
			verdict.Warning = joinClauses(verdict.Warning, "its /scale cannot be read, so its pods are not counted")
			return verdict
		}
		return j.stillReading(pending(verdict, reason.Reading, "reading its scale"))
	}
	if s.selector != nil && j.scalesPods() {
		j.subscribe(j.scope(), anyPod)
		switch j.followLabelled(sidePods, s.podLabels).state {
		case opening, broken:
			return j.stillReading(pending(verdict, reason.Reading, "looking for its pods"))
		case live:
			// Some kinds scale other things than pods, such as machines.
			w := workload.Selected(j.ref(), s.selector, s.wanted)
			if pods := j.life.tracker.OwnedPods(&j.scope().Store, w); pods.Counts().Active > 0 || silent {
				return j.bySelectedPods(verdict, s, w, pods, silent)
			}
		case refused:
		}
	}
	// Zero with no selector may only mean that the operator does not fill in the count.
	if s.actual != s.wanted && (s.actual != 0 || s.selector != nil) {
		return pending(verdict, scalingReason(s.actual > s.wanted), fmt.Sprintf("%d of %s", s.actual, text.Count(int(s.wanted), "replica")))
	}
	return verdict
}

func (j *judge) bySelectedPods(verdict status.Verdict, s *scaleRead, w *workload.Workload, pods *diagnose.OwnedPods, silent bool) status.Verdict {
	selected := pods.Counts()
	wanted, total := int(s.wanted), selected.Active
	if silent {
		verdict = status.Verdict{Status: status.Current, Reason: reason.Available, Basis: status.BasisConvention, Rule: "pods of /scale"}
	} else if s.actual <= s.wanted {
		// The operator is content, and its selector may take in helpers that it does not count.
		total = max(selected.Controlled, min(total, wanted))
	}
	progress := fmt.Sprintf("%d of %s ready", min(selected.Ready, wanted), text.Count(wanted, "pod"))
	switch {
	case total > wanted:
		return pending(verdict, reason.ScalingDown, fmt.Sprintf("scaling down to %d: %s left", wanted, text.Count(total-wanted, "extra pod")))
	case selected.Ready >= wanted && silent:
		verdict.Message = progress
		return verdict
	case selected.Ready >= wanted:
		return verdict
	}
	// Their revision is not known, so their problems explain the wait but never end it.
	j.follow(sideEvents)
	j.assess(w, pods, false)
	if problem := j.life.assessment.Problem; problem.IsFault() {
		return pending(verdict, problem.Reason, problem.String())
	}
	return pending(verdict, reason.Unavailable, progress)
}

func scalingReason(down bool) string {
	if down {
		return reason.ScalingDown
	}
	return reason.Creating
}
