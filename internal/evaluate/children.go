package evaluate

import (
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/parent"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
	"github.com/kwait/kwait/pkg/warning"
)

const pathArrow = " → "

// Cause is the resource beneath a parent that best explains it.
type Cause struct {
	// Child is the parent's own, and Path leads from that to the resource.
	Child   *parent.Child
	Path    []target.ID
	message string
	isFault bool
}

// PathText gives the form "statefulset/orders → pod/orders-0".
func PathText(path ...target.ID) string {
	names := make([]string, len(path))
	for i, id := range path {
		id.Namespace, id.Context = "", ""
		names[i] = id.String()
	}
	return strings.Join(names, pathArrow)
}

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

func concernOf(child *parent.Child, result *Result) concern {
	counts := child.Role.Counts()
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
func (e *evaluation) judgeByChildren(verdict status.Verdict, children []parent.Child) status.Verdict {
	e.needs.ListsChildren = true
	if len(children) == 0 {
		return verdict
	}
	e.needs.Children = e.withoutAncestors(children)
	e.speaksThroughChildren = e.speaksThroughChildren || e.isReady

	var worst *parent.Child
	var worstResult *Result
	gravest := noConcern
	for i := range e.needs.Children {
		child := &e.needs.Children[i]
		if e.isReady && !child.Role.Counts() {
			continue
		}
		result := e.Family.ResultOf(child)
		if result != nil && result.isUnwritten && !e.needs.Terms.Applying {
			result = nil // It has yet to be evaluated under the terms that its parent sets now.
		}
		level := concernOf(child, result)
		// Among owned objects that only explain the parent, prefer the last, which is the furthest down the tree.
		if level > gravest || level == gravest && level != noConcern && child.Role > parent.Owned {
			worst, worstResult, gravest = child, result, level
		}
		if level > childUnread {
			e.rarelyHeals = e.rarelyHeals || result.Effect.RarelyHeals || level == childFailed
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
		e.inheritWarnings()
		return verdict
	}
}

// withoutAncestors keeps the graph free of cycles, as a Flux Kustomization may apply itself.
func (e *evaluation) withoutAncestors(children []parent.Child) []parent.Child {
	ancestors := e.Family.Ancestors()
	isAncestor := func(child parent.Child) bool { return child.ID == e.ID || ancestors[child.ID] }
	if !slices.ContainsFunc(children, isAncestor) {
		return children
	}
	return slices.DeleteFunc(slices.Clone(children), isAncestor)
}

func (e *evaluation) blame(verdict status.Verdict, child *parent.Child, result *Result, level concern) status.Verdict {
	cause := &Cause{
		Child: child, Path: []target.ID{child.ID}, message: result.Verdict.Message, isFault: level >= childFaulty,
	}
	if beneath := result.Cause; beneath != nil {
		cause.Path, cause.message = append(cause.Path, beneath.Path...), beneath.message
	}
	// A child that is merely in progress does not explain a failure, and says less than a fault in the parent's pods.
	if !cause.isFault && (verdict.Status == status.Failed || e.object.pods.problem().IsFault()) {
		return verdict
	}
	e.result.Cause, e.result.Path = cause, append([]target.ID{child.ID}, result.Path...)
	told := text.Join(PathText(cause.Path...), cause.message)

	if e.isReady {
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

// inheritWarnings gives a parent whose children are all ready their warnings, since its pass rests on theirs.
func (e *evaluation) inheritWarnings() {
	var refused []string
	known := map[Warning]bool{} // Several children may lead to one resource.
	for i := range e.needs.Children {
		child := &e.needs.Children[i]
		if !child.Role.Counts() {
			continue
		}
		result := e.Family.ResultOf(child)
		if result.refused != "" {
			refused = append(refused, result.refused)
		}
		for _, w := range result.Warnings {
			if !known[w] && !result.Hidden {
				known[w], e.result.Warnings = true, append(e.result.Warnings, w)
			}
		}
	}
	e.warnOfUnread(refused)
}

func (e *evaluation) warnOfUnread(subjects []string) {
	if len(subjects) > 0 {
		e.warn(warning.Unread, "not allowed to read "+text.List(subjects)+", so any children there were not checked")
	}
}

// Inherit makes a parent's diagnosis from that of the child that is its cause, by adding the path to that child.
func Inherit(above target.ID, child *Result, cause *Cause, inherited status.Diagnosis) *status.Diagnosis {
	if child.Cause != nil {
		inherited.Cause = PathText(above) + pathArrow + inherited.Cause // It begins with the rest of the path.
		return &inherited
	}
	path := []target.ID{above, cause.Child.ID}
	if inherited.Pod != "" && cause.Child.ID.GroupKind != podKind {
		path = append(path, target.ID{GroupKind: podKind, Name: inherited.Pod})
	}
	inherited.Cause = text.Join(PathText(path...), inherited.Cause)
	return &inherited
}
