package evaluate

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
)

type deletionState struct {
	// gone tells that the object has been seen to be gone. successor is another object that has taken its name since.
	gone      bool
	successor *Snapshot
	remaining diagnose.RemainingPods
}

func (s *State) deletionState() *deletionState {
	if s.object.deletion == nil {
		s.object.deletion = &deletionState{}
	}
	return s.object.deletion
}

func (s *State) knownUID(spec *Spec) types.UID {
	switch {
	case s.object.last != nil:
		return s.object.last.UID
	case spec.Manifest != nil:
		return spec.Manifest.UID
	default:
		return ""
	}
}

// observeUnderDelete gives the snapshot if it shows the object that must be deleted, and nil otherwise. For a named
// target, that object is the first one known by the name, and another UID proves it gone. For a selector, it is any
// object that matches, even one that had stopped matching.
func (s *State) observeUnderDelete(spec *Spec, snapshot *Snapshot) *Snapshot {
	if spec.Selector != nil {
		if snapshot != nil {
			s.object.final = nil
		}
		return snapshot
	}
	state, uid := s.deletionState(), s.knownUID(spec)
	if snapshot != nil && (state.gone || uid != "" && uid != snapshot.UID) {
		state.successor = snapshot
	}
	if snapshot == nil || state.successor != nil {
		state.gone = true
		return nil
	}
	return snapshot
}

// judgeDeletion is the verdict under the goal delete: first the object must go, and then its pods.
func (e *evaluation) judgeDeletion(own status.Verdict) status.Verdict {
	if e.ID.IsHelmRelease() {
		e.release = e.snapshot.release
		return e.judgeDeployer(own)
	}
	if e.object.last == nil && e.Spec.SkipIfAbsent != "" {
		return e.skip(e.notFound("not found"), e.Spec.SkipIfAbsent)
	}
	left, access := e.readRemainingPods()
	if e.snapshot != nil {
		verdict := e.snapshot.verdict
		if verdict.Status == status.Terminating {
			verdict.Message = text.Clauses(verdict.Message, left)
			verdict = e.nameHolders(verdict)
		}
		return verdict
	}

	verdict := current(reason.Deleted, "deleted")
	if e.deletionState().successor != nil {
		verdict.Message = "deleted; another object has taken its name"
	}
	switch {
	case access.State != Synced:
		return e.held(verdict, e.awaitUnreadPods(access, "its pods"))
	case left != "":
		verdict = pending(verdict, reason.PodsLeft, left)
		verdict.Status = status.Terminating
	default:
		e.object.final = &verdict
	}
	return verdict
}

// descriptorOnDelete tells how to find the pods of a deleted object. It gives nil if the kind has no pods that can be
// found.
func (s *Spec) descriptorOnDelete() *workload.Descriptor {
	if s.scalesPods() {
		return workload.DescribeCustom()
	}
	return workload.Describe(s.ID.GroupKind)
}

// readRemainingPods describes the pods that the object controls or controlled. With none, the text is empty.
func (e *evaluation) readRemainingPods() (string, Access) {
	descriptor := e.Spec.descriptorOnDelete()
	if descriptor == nil || len(descriptor.ReadsOnDelete) == 0 {
		return "", Access{State: Synced}
	}

	state, deleted := e.deletionState(), workload.Deleted{Ref: e.ref(), Since: e.Start}
	if state.successor != nil {
		deleted.Successor = state.successor.UID
	}
	// The selector would also match the pods of a successor.
	if e.Spec.scalesPods() && state.successor == nil {
		if scale := e.readScale(); scale != nil {
			deleted.Selector = scale.Selector
		}
	}
	var podLabels map[string]string
	if last := e.object.last; last != nil && last.workload != nil {
		podLabels = last.workload.Labels
	}
	e.needs.Keys = append(e.needs.Keys, deleted.Keys()...)
	access, _ := e.watchPods(descriptor.ReadsOnDelete, podLabels, false)
	if access.State != Synced {
		return "", access
	}
	if pods := state.remaining.Update(e.store(), deleted); pods.Len() > 0 {
		e.podsLeft = pods.Len()
		return pods.Describe("pod"), access
	}
	return "", access
}
