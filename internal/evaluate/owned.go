package evaluate

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

// Kept is what a watch keeps of one related object. Each part is nil unless a Keep asks for it and the object has it.
type Kept struct {
	Fact     workload.Object
	Snapshot *Snapshot
	Link     *parent.Object
	Object   Object
}

// ReduceRelated makes what is kept of an object that is no target. It is safe for concurrent use.
func (p *Policy) ReduceRelated(keep Keep, kind Kind, object Object, skew workload.Skew) Kept {
	var kept Kept
	if resource, hasFacts := FactsOf(kind.GVK.GroupKind()); hasFacts && keep&Facts != 0 {
		kept.Fact = resource.Reduce(object, skew)
	}
	if keep&Objects != 0 {
		kept.Object = object
	}
	if keep&(Links|Owned) != 0 {
		if owners := parent.OwnersOf(kind.GVK.GroupKind(), object); len(owners) > 0 {
			kept.Link = &parent.Object{ID: kind.idOf(object), UID: object.GetUID(), Owners: owners}
		}
	}
	isOwned := keep&Owned != 0 && kept.Link != nil
	if keep&All == 0 && !isOwned {
		return kept
	}
	s := p.Reduce(&Spec{Goal: goal.Default(), Role: parent.Listed}, kind, object, skew)
	kept.Snapshot = s
	if keep&Labelled != 0 {
		s.labels = object.GetLabels()
	}
	if link := kept.Link; isOwned {
		link.Verdict, link.Labels, link.Deleting = &s.verdict, object.GetLabels(), s.deleting
		link.Created, link.SpecWritten, link.StatusWritten = s.created, s.specWritten, s.statusWritten
	}
	return kept
}

// FactsOf tells as which resource a workload.Store keeps a kind, if it does.
func FactsOf(kind schema.GroupKind) (workload.Resource, bool) {
	resource, found := factResources[kind]
	return resource, found
}

var factResources = func() map[schema.GroupKind]workload.Resource {
	resources := map[schema.GroupKind]workload.Resource{}
	for resource := range workload.NumResources {
		resources[resource.Info().GVK.GroupKind()] = resource
	}
	return resources
}()

// ownerState is what is remembered of the objects beneath an operator's resource.
type ownerState struct {
	// unready are the workloads that were not ready when they were last seen.
	unready map[target.ID]unreadyChild
	// linkFailingSince is zero unless a kind that may lie in between cannot be read.
	linkFailingSince time.Time
	// seenBehind tells that the resource's status was seen to be for an older generation.
	seenBehind bool
}

type unreadyChild struct {
	// siblings are all that the parent owned at the same time, so none of them is this child's replacement.
	siblings  []*parent.Object
	goneSince time.Time
}

// followsOwned reports whether a target's children are looked for by their owner references. The children of a
// cluster-scoped object could be in any namespace, so they are not. Nor are those of a child that was itself found by
// its owner, since that search has already found all the descendants.
func (p *Policy) followsOwned(spec *Spec) bool {
	mayOwn := parent.MayOwn(spec.ID.GroupKind) && spec.Kind.Namespaced && !p.isPlainData(spec.Kind.GVK)
	return p.Children && mayOwn && spec.Goal.Ready() && !spec.Role.IsFoundByOwner()
}

// followOwned is for an operator's resource, whose children are what it owns, directly or through other resources.
func (e *evaluation) followOwned(verdict status.Verdict) status.Verdict {
	s := e.snapshot
	if s.custom == nil || !e.Policy.followsOwned(e.Spec) {
		return verdict
	}
	if err := s.custom.ruleErr; err != nil {
		e.needs.Notices = append(e.needs.Notices, "cannot tell the pods of "+e.ID.GroupKind.String()+": "+err.Error())
	}
	e.needs.Keys = append(e.needs.Keys, e.ref().Key)
	operator := parent.Operator{
		SpecWritten: s.specWritten, HasActed: verdict.Reason != reason.Stale, IsReady: e.isReady,
		PodLabels: s.custom.podLabels,
	}
	if s.verdict.Reason == reason.Stale {
		e.generation.owner.seenBehind = true
	}
	stage := parent.Preparing
	if operator.HasActed {
		stage = parent.Applied
	}
	e.needs.Terms.Since = e.stageSince(stageKey{stage: stage})

	index := e.Related.Owners(e.ID.Namespace)
	complete := e.watchOwned(index)
	found := index.Descendants(s.UID)
	verdict = e.judgeByChildren(verdict, operator.Children(found))
	deleted := e.deletedChild(found)
	if !e.isReady || e.rarelyHeals { // A workload may crash until the operator's migration has run.
		e.watchBeneath(parent.JobKind, Owned, true)
	}
	switch {
	case !e.isReady:
		e.watchToExplain()
		if operator.HasActed {
			return e.explainByOwnedPods(verdict, found)
		}
		return verdict
	case verdict.Status != status.Current:
		return verdict
	case !complete:
		return e.reading(verdict, "looking for its workloads")
	case deleted != "":
		return pending(verdict, reason.Creating, deleted+" was deleted before it was ready; waiting for its replacement")
	case e.mayChangeBeneath(operator, found):
		return pending(verdict, reason.Settling, "making sure that the change sets off no rollout")
	default:
		return verdict
	}
}

func (e *evaluation) watchBeneath(kind schema.GroupKind, keep Keep, explainsOnly bool) Access {
	w := Watch{Kind: kind, Namespace: e.ID.Namespace, Keep: keep, ExplainsOnly: explainsOnly}
	if keep == Owned {
		w.Detail = Typed
	}
	return e.watch(w)
}

// watchOwned asks for the workloads that may be beneath the resource, and for the kinds that may lie in between. It
// tells whether all of them have answered, if only with a lasting refusal.
func (e *evaluation) watchOwned(index *parent.Index) (complete bool) {
	complete = true
	var refused, failing []string
	for _, kind := range parent.WorkloadKinds {
		access := e.watchBeneath(kind, Owned, false)
		if access.State == Forbidden {
			refused = append(refused, access.Subject)
		}
		complete = complete && (access.State == Synced || access.State == Forbidden)
	}
	state := &e.generation.owner
	for _, kind := range index.OwnerKinds {
		if kind == e.ID.GroupKind {
			continue
		}
		switch access := e.watchBeneath(kind, Links, false); {
		case access.State == Synced:
		case access.State == Forbidden:
			refused = append(refused, access.Subject)
		case access.State == Failing || !state.linkFailingSince.IsZero():
			failing = append(failing, kind.String())
		default:
			complete = false
		}
	}
	e.warnOfUnread(refused)

	if len(failing) == 0 {
		state.linkFailingSince = time.Time{}
		return complete
	}
	// The kind may be another operator's, whose trouble must not hold up this one's resource for ever.
	state.linkFailingSince = cmp.Or(state.linkFailingSince, e.Now)
	if e.Phase == Waiting && e.isWithin(state.linkFailingSince, e.Policy.Grace) {
		return false
	}
	e.warn(warning.OwnerUnread,
		"cannot read "+text.List(failing)+", so the workloads of those are assumed to be another's")
	return complete
}

// watchToExplain asks for what may tell why an operator's resource is not ready.
func (e *evaluation) watchToExplain() {
	if e.snapshot.workload == nil { // Otherwise its rule names the pods, and has found them already.
		for _, kind := range parent.PodKinds {
			e.watchBeneath(kind, Links, true)
		}
	}
	for _, kind := range e.snapshot.custom.explainedBy {
		e.watchBeneath(kind, Owned, true)
	}
}

// deletedChild names an unready workload that has gone and has not been replaced, or gives "". Some operators delete a
// workload to make it anew, and say that they are ready all the while.
func (e *evaluation) deletedChild(found []*parent.Object) (name string) {
	state := &e.generation.owner
	present := map[target.ID]bool{}
	for i := range e.needs.Children {
		child := &e.needs.Children[i]
		result := e.Family.ResultOf(child)
		switch {
		case child.Role != parent.Owned:
			continue
		case result != nil && (result.IsCurrent() || result.Skipped != ""):
			delete(state.unready, child.ID)
		case state.unready == nil:
			state.unready = map[target.ID]unreadyChild{}
			fallthrough
		default:
			state.unready[child.ID] = unreadyChild{siblings: found}
		}
		present[child.ID] = true
	}
	for id, child := range state.unready {
		if present[id] {
			continue
		}
		isReplaced := slices.ContainsFunc(found, func(other *parent.Object) bool {
			isNew := other.ID == id || !slices.ContainsFunc(child.siblings, func(sibling *parent.Object) bool {
				return sibling.ID == other.ID
			}) && other.Verdict != nil
			return other.ID.GroupKind == id.GroupKind && !other.Deleting && isNew
		})
		child.goneSince = cmp.Or(child.goneSince, e.Now)
		switch state.unready[id] = child; {
		case isReplaced:
			delete(state.unready, id)
		case e.isWithin(child.goneSince, e.Policy.Grace):
			name = max(name, PathText(id))
		default:
			e.warn(warning.ChildDeleted, PathText(id)+" was deleted before it was ready, and nothing has replaced it")
		}
	}
	return name
}

// mayChangeBeneath gives an operator a moment to change a workload. Some stamp the new generation on their status
// first, and many changes touch no workload at all.
func (e *evaluation) mayChangeBeneath(operator parent.Operator, found []*parent.Object) bool {
	s := e.snapshot
	if s.Generation <= 1 || s.specWritten.IsZero() || len(e.needs.Children) == 0 || e.Policy.Once {
		return false
	}
	hasRolledOut := func(object *parent.Object) bool {
		result := e.Family.ResultOf(&parent.Child{Target: target.Target{ID: object.ID}, Role: parent.Owned})
		// A migration Job does not show that the operator is done, since the workloads may follow it. Nor does a write
		// with no later status, which may be the last one for the release before.
		return object.ID.GroupKind != parent.JobKind && operator.HasChanged(object) &&
			object.StatusWritten.After(s.specWritten) && (result == nil || result.Skipped == "")
	}
	// A busy operator is late with its status, and later still with its workloads.
	since := upperBound(workload.Latest(s.specWritten, s.statusWritten), e.generation.firstSeen)
	if e.generation.owner.seenBehind {
		since = e.needs.Terms.Since
	}
	return !slices.ContainsFunc(found, hasRolledOut) &&
		e.isWithin(since, min(e.Policy.OperatorDelay, e.Policy.Grace))
}

// explainByOwnedPods adds the problem of pods whose revision is not known, so it never fails the wait.
func (e *evaluation) explainByOwnedPods(verdict status.Verdict, found []*parent.Object) status.Verdict {
	isExplained := e.object.pods.problem().IsFault() || e.result.Cause != nil && e.result.Cause.isFault
	if e.snapshot.workload != nil || isExplained {
		return verdict
	}
	var owners []workload.Ref
	for _, object := range found {
		for _, owner := range object.Owners {
			ref := workload.Ref{Key: workload.Key{Kind: owner.Kind.Kind, Name: owner.Name}, UID: owner.UID}
			if object.ID.GroupKind == podKind && !slices.Contains(owners, ref) {
				owners = append(owners, ref)
			}
		}
	}
	if len(owners) == 0 {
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
		e.rarelyHeals = e.rarelyHeals || e.object.pods.assessment.RarelyHeals
		e.result.Cause, e.result.Path = nil, nil
		verdict.Message = text.Clauses(verdict.Message, problem.String())
	}
	return verdict
}
