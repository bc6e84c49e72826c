package evaluate

import (
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

const pathArrow = " → "

// Cause is the resource beneath a parent that best explains it.
type Cause struct {
	// Child is the parent's own, and Path leads from that to the resource.
	Child   *Child
	Path    []target.ID
	message string
	isFault bool
}

// PathText gives the form "statefulset/orders → pod/orders-0".
func PathText(path ...target.ID) string {
	names := make([]string, len(path))
	for i, id := range path {
		id.Namespace = ""
		names[i] = id.String()
	}
	return strings.Join(names, pathArrow)
}

// followChildren looks beneath a parent. Each kind of parent only says which its children are, and leaves the rest
// to judgeByChildren.
func (e *evaluation) followChildren(verdict status.Verdict) status.Verdict {
	switch {
	case verdict.Status == status.Terminating:
		return verdict
	case e.snapshot.gitOps.deploy != nil && e.Policy.Children && e.Spec.Goal.Ready():
		return e.followInventory(verdict)
	case e.snapshot.custom != nil && e.Policy.followsOwned(e.Spec):
		return e.followOwned(verdict)
	default:
		return verdict
	}
}

func (c *Child) counts() bool { return c.Role != Explaining && !c.Explains }

// concern is how well a child explains a parent. A higher one is the likelier root cause.
type concern int

const (
	noConcern concern = iota
	childUnread
	childExplains
	childPending
	childFaulty
	childFailed
)

func concernOf(child *Child, result *Result) concern {
	counts := child.counts()
	switch {
	case result == nil || result.IsUnread():
		if !counts {
			return noConcern
		}
		return childUnread
	case result.Hidden || result.Verdict.Status == status.Current:
		return noConcern
	case result.Verdict.Status == status.Failed && counts:
		return childFailed
	case result.Verdict.Status == status.Failed, result.Verdict.Reason == reason.Retrying:
		return childFaulty
	case result.Problem.IsFault(), result.Cause != nil && result.Cause.isFault:
		return childFaulty
	case counts:
		return childPending
	default:
		return childExplains
	}
}

// judgeByChildren lets the children hold, fail and explain their parent. Give it only those of the wanted revision.
func (e *evaluation) judgeByChildren(verdict status.Verdict, children []Child) status.Verdict {
	if len(children) == 0 {
		return verdict
	}
	e.needs.Children = e.withoutCycles(children)
	e.leftToChildren = verdict.Status == status.Current

	var worst *Child
	var worstResult *Result
	gravest := noConcern
	for i := range e.needs.Children {
		child := &e.needs.Children[i]
		result := e.Family.ResultOf(child)
		level := concernOf(child, result)
		if e.leftToChildren && !child.counts() {
			continue
		}
		// Of those that only explain, the last is the furthest down.
		if level > gravest || level == gravest && level != noConcern && child.Role == Explaining {
			worst, worstResult, gravest = child, result, level
		}
		if level > childUnread {
			e.troubled = e.troubled || result.Effect.Troubled || level == childFailed
			e.result.Overdue = e.result.Overdue || result.Overdue
		}
	}

	switch {
	case gravest > childUnread:
		return e.blame(verdict, worst, worstResult, gravest)
	case verdict.Status != status.Current:
		return verdict
	case gravest == childUnread:
		return e.reading(verdict, "reading its children")
	default:
		return e.inheritWarnings(verdict)
	}
}

// withoutCycles leaves out the parent itself and its ancestors, as a Flux Kustomization may apply itself.
func (e *evaluation) withoutCycles(children []Child) []Child {
	ancestors := append(e.Family.Ancestors(), e.ID)
	if len(ancestors) > MaxDepth {
		e.needs.Notices = append(e.needs.Notices, e.ID.String()+" is nested too deep, so its own status decides")
		return nil
	}
	isAncestor := func(child Child) bool { return slices.Contains(ancestors, child.ID) }
	if !slices.ContainsFunc(children, isAncestor) {
		return children
	}
	return slices.DeleteFunc(slices.Clone(children), isAncestor)
}

func (e *evaluation) blame(verdict status.Verdict, child *Child, result *Result, level concern) status.Verdict {
	cause := &Cause{
		Child: child, Path: []target.ID{child.ID}, message: result.Verdict.Message, isFault: level >= childFaulty,
	}
	if beneath := result.Cause; beneath != nil {
		cause.Path, cause.message = append(cause.Path, beneath.Path...), beneath.message
	}
	// What is merely on its way does not explain a failure, nor say more than the parent's own pods.
	if !cause.isFault && (verdict.Status == status.Failed || e.object.pods.problem().IsFault()) {
		return verdict
	}
	e.result.Cause = cause
	told := text.Join(PathText(cause.Path...), cause.message)

	if verdict.Status == status.Current {
		verdict = pending(verdict, result.Verdict.Reason, "")
		verdict.Message = ""
	}
	verdict.Message = text.Clauses(verdict.Message, told)
	if verdict.Status == status.Failed {
		return verdict
	}
	if cause.isFault && verdict.Reason != reason.Stale || level == childFailed {
		verdict.Reason = result.Verdict.Reason
	}
	if level == childFailed {
		verdict.Status = status.Failed
	}
	return verdict
}

// inheritWarnings is for a parent whose children are all ready. It is no surer than they are.
func (e *evaluation) inheritWarnings(verdict status.Verdict) status.Verdict {
	var warnings []string
	anyAssumed := false
	for i := range e.needs.Children {
		child := &e.needs.Children[i]
		if result := e.Family.ResultOf(child); child.counts() && !result.Hidden && result.Verdict.Warning != "" {
			warnings = append(warnings, text.Join(PathText(child.ID), result.Verdict.Warning))
			anyAssumed = anyAssumed || result.Verdict.Basis == status.BasisAssumed
		}
	}
	if anyAssumed {
		return e.assume(childWasAssumed, verdict, text.Clip(text.Clauses(warnings...)))
	}
	return warned(verdict, text.Clip(text.Clauses(warnings...)))
}

// Inherit makes a parent's diagnosis of that of its cause, with the path to it.
func Inherit(parent target.ID, child *Result, cause *Cause, inherited status.Diagnosis) *status.Diagnosis {
	if child.Cause != nil {
		inherited.Cause = PathText(parent) + pathArrow + inherited.Cause // It begins with the rest of the path.
		return &inherited
	}
	path := []target.ID{parent, cause.Child.ID}
	if inherited.Pod != "" && cause.Child.ID.GroupKind != podKind {
		path = append(path, target.ID{GroupKind: podKind, Name: inherited.Pod})
	}
	inherited.Cause = text.Join(PathText(path...), inherited.Cause)
	return &inherited
}
