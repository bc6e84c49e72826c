package evaluate

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kwait/kwait/internal/gitops"
	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// MaxDepth bounds a chain of owners, and one of parents.
const MaxDepth = 8

var (
	podKind = schema.GroupKind{Kind: "Pod"}
	// holdingSubjects are the owned workloads that must be rolled out before their owner is ready.
	holdingSubjects = []Subject{
		{Keep: Children, Kind: schema.GroupKind{Group: "apps", Kind: "Deployment"}},
		{Keep: Children, Kind: schema.GroupKind{Group: "apps", Kind: "StatefulSet"}},
		{Keep: Children, Kind: schema.GroupKind{Group: "apps", Kind: "DaemonSet"}},
	}
	// explainingSubjects are read only for an owner that is not ready. A Job or a pod may be last night's backup.
	explainingSubjects = []Subject{
		{Keep: Children, Kind: schema.GroupKind{Group: "batch", Kind: "Job"}},
		{Keep: Links, Kind: schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}},
		{Keep: Links, Kind: podKind},
	}
)

// Ownership ties a related object to its owners.
type Ownership struct {
	Owners []Owner
	labels labels.Set
	// judged is false for a mere link.
	judged bool
}

// Owner is an owner reference.
type Owner struct {
	Kind schema.GroupKind
	workload.Ref
}

// ReduceRelated makes the snapshot of an object from a watch of Children, Links or All. It gives nil for one that
// cannot be beneath a custom resource. It is safe for concurrent use.
func (p *Policy) ReduceRelated(keep Keep, kind Kind, object Object, skew workload.Skew) *Snapshot {
	spec := &Spec{Goal: goal.Default(), Role: Owned}
	if keep == All {
		return p.Reduce(spec, kind, object, skew)
	}
	ownership := &Ownership{judged: keep == Children}
	for _, reference := range object.GetOwnerReferences() {
		owner := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
		// A pod's ReplicaSet may be an operator's. The pods of other built-in kinds are found through these.
		isPodOfSet := kind.GVK.GroupKind() == podKind && owner == explainingSubjects[1].Kind
		if isCustom(owner) || isPodOfSet {
			ref := workload.Ref{Key: workload.Key{Kind: reference.Kind, Name: reference.Name}, UID: reference.UID}
			ownership.Owners = append(ownership.Owners, Owner{owner, ref})
		}
	}
	if len(ownership.Owners) == 0 {
		return nil
	}
	var s *Snapshot
	if ownership.judged {
		s, ownership.labels = p.Reduce(spec, kind, object, skew), object.GetLabels()
	} else {
		s = newSnapshot(kind, object, skew)
	}
	s.Ownership = ownership
	return s
}

// HoldsOwner tells that a success can rest on a watch of the subject.
func (s Subject) HoldsOwner() bool { return slices.Contains(holdingSubjects, s) }

// followsOwned tells whether a target's children are looked for by their owner references. Those of a cluster-scoped
// one could be anywhere, and those of a child found in this way have been found with it.
func (p *Policy) followsOwned(spec *Spec) bool {
	mayOwn := isCustom(spec.ID.GroupKind) && spec.Kind.Namespaced && !p.isPlainData(spec.Kind.GVK)
	// Flux's objects have an inventory, or only fetch.
	if gitops.Deploys(spec.ID.GroupKind) || spec.ID.GroupKind.Group == gitops.GitRepository.Group {
		return false
	}
	return p.Children && mayOwn && spec.Goal.Ready() && !spec.Role.IsFoundByOwner()
}

// followOwned is for an operator's resource, whose children are what it owns, directly or through other resources.
func (e *evaluation) followOwned(verdict status.Verdict) status.Verdict {
	isReady := verdict.Status == status.Current
	if err := e.snapshot.custom.ruleErr; err != nil {
		e.needs.Notices = append(e.needs.Notices, "cannot tell the pods of "+e.ID.GroupKind.String()+": "+err.Error())
	}
	e.needs.Keys = append(e.needs.Keys, e.ref().Key)
	complete := e.watchOwned(isReady)
	found := e.descendants()

	hasActed := verdict.Reason != reason.Stale
	var children []Child
	for _, s := range found.judged {
		// Until the operator acts, a child that has not changed since is the old release, which this may repair.
		role, counts := e.roleOf(s, isReady)
		isReplaced := counts && role == Explaining && e.isReplaced(s, found.judged)
		if counts && !isReplaced && (hasActed || e.hasChangedSinceSpec(s)) {
			children = append(children, Child{Target: target.Target{ID: s.ID}, Role: role, Revision: string(s.UID)})
		}
	}
	verdict = e.judgeByChildren(verdict, children)

	switch {
	case verdict.Status != status.Current && !isReady && hasActed:
		return e.explainByOwnedPods(verdict, found.podOwners)
	case verdict.Status != status.Current:
		return verdict
	case !complete:
		return e.reading(verdict, "looking for its workloads")
	default:
		return e.awaitChangeBeneath(verdict, found.judged)
	}
}

// watchOwned asks for all that may be beneath the resource. It tells whether the watches that a pass rests on have
// answered, if only with a refusal.
func (e *evaluation) watchOwned(isReady bool) bool {
	complete := true
	read := func(subject Subject, explainsOnly bool) {
		access := e.watch(Watch{Subject: subject, Namespace: e.ID.Namespace, ExplainsOnly: explainsOnly})
		// A link may be of another operator, whose trouble must not hold up this one's resource.
		isOut := access.State == Syncing || access.State == Failing && (subject.Keep != Links || !access.Persistent)
		if isOut && !explainsOnly {
			complete = false
		}
	}
	for _, subject := range holdingSubjects {
		read(subject, false)
	}
	for _, kind := range e.Related.OwnerKinds(e.ID.Namespace) {
		if kind != e.ID.GroupKind {
			read(Subject{Keep: Links, Kind: kind}, false)
		}
	}
	if isReady {
		return complete
	}
	for _, subject := range explainingSubjects {
		// A rule that names the pods has found them already.
		if subject.Keep == Children || e.snapshot.workload == nil {
			read(subject, true)
		}
	}
	for _, kind := range e.snapshot.custom.explainedBy {
		read(Subject{Keep: Children, Kind: kind}, true)
	}
	return complete
}

type descendants struct {
	// judged have those further down later.
	judged []*Snapshot
	// podOwners control the pods that are beneath no workload.
	podOwners []workload.Ref
}

func (e *evaluation) descendants() descendants {
	var found descendants
	level := []workload.Ref{e.snapshot.ref()}
	var visited map[types.UID]bool
	for range MaxDepth {
		var next []workload.Ref
		for _, owner := range level {
			hasPods := false
			for _, s := range e.Related.OwnedBy(owner.UID) {
				if s.ID.GroupKind == podKind {
					hasPods = true
					continue
				}
				if s.Ownership.judged && !slices.Contains(found.judged, s) {
					found.judged = append(found.judged, s)
				}
				if visited == nil {
					visited = map[types.UID]bool{e.snapshot.UID: true}
				}
				if !visited[s.UID] {
					visited[s.UID], next = true, append(next, s.ref())
				}
			}
			if hasPods {
				found.podOwners = append(found.podOwners, owner)
			}
		}
		level = next
	}
	return found
}

// roleOf also tells whether the object is a child at all.
func (e *evaluation) roleOf(s *Snapshot, parentIsReady bool) (Role, bool) {
	podLabels := e.snapshot.custom.podLabels
	runsNamedPods := len(podLabels) > 0 && labels.SelectorFromValidatedSet(podLabels).Matches(s.Ownership.labels)
	holds := Subject{Keep: Children, Kind: s.ID.GroupKind}.HoldsOwner()
	switch {
	case s.deleting:
		return Explaining, false
	case holds && runsNamedPods:
		return Explaining, false // It may be of an old revision. The rule tells which of its pods count.
	case holds && s.verdict.Reason != reason.Paused:
		return Owned, true
	case parentIsReady || s.verdict.Status == status.Current:
		return Explaining, false
	default:
		endedEarlier := s.verdict.Status == status.Failed && s.created.Before(e.snapshot.specWritten)
		return Explaining, !endedEarlier
	}
}

// isReplaced tells that an object is from before the last change of the spec, and that a newer one of its kind has come,
// as with Knative's Revisions.
func (e *evaluation) isReplaced(s *Snapshot, others []*Snapshot) bool {
	return s.created.Before(e.snapshot.specWritten) && slices.ContainsFunc(others, func(other *Snapshot) bool {
		return other.ID.GroupKind == s.ID.GroupKind && other.created.After(s.created)
	})
}

func (e *evaluation) hasChangedSinceSpec(child *Snapshot) bool {
	return !child.specWritten.IsZero() && !child.specWritten.Before(e.snapshot.specWritten)
}

// awaitChangeBeneath gives an operator a moment to change a workload. Some stamp the new generation on their status
// first, and many changes touch no workload at all.
func (e *evaluation) awaitChangeBeneath(verdict status.Verdict, found []*Snapshot) status.Verdict {
	s := e.snapshot
	if s.Generation <= 1 || s.specWritten.IsZero() || len(e.needs.Children) == 0 || e.Policy.Once {
		return verdict
	}
	until := upperBound(s.specWritten, e.generation.firstSeen).Add(min(e.Policy.OperatorDelay, e.Policy.Grace))
	if !e.Now.Before(until) || slices.ContainsFunc(found, e.hasChangedSinceSpec) {
		return verdict
	}
	e.requeueAt(until)
	return pending(verdict, reason.Settling, "making sure that the change sets off no rollout")
}

// explainByOwnedPods adds the problem of pods whose revision is not known, so it never fails the wait.
func (e *evaluation) explainByOwnedPods(verdict status.Verdict, owners []workload.Ref) status.Verdict {
	isExplained := e.object.pods.problem().IsFault() || e.result.Cause != nil && e.result.Cause.isFault
	if len(owners) == 0 || e.snapshot.workload != nil || isExplained {
		return verdict
	}
	w := workload.OwnedBy(e.ref(), owners)
	e.needs.Keys = append(e.needs.Keys, w.Keys()...)
	e.watchEventsToExplain()
	pods := e.facts(workload.Pods)
	pods.ExplainsOnly = true
	if e.watch(pods).State != Synced {
		return verdict
	}
	e.assess(w, false)
	if problem := e.object.pods.problem(); problem.IsFault() {
		e.troubled = e.troubled || e.object.pods.assessment.Troubled
		e.result.Cause = nil
		verdict.Message = text.Clauses(verdict.Message, problem.String())
	}
	return verdict
}
