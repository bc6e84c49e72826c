package resolver

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kwait/kwait/internal/reason"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// selection is what a selector matches of one kind.
type selection struct {
	labels  labels.Selector
	fields  fields.Selector
	quorum  *quorum
	read    bool
	members map[target.ID]*observation
}

// quorum is the wants that share a selector, and so its least count.
type quorum struct{ wants []*want }

// row stands for the selector while it has too few members.
func (q *quorum) row() *entry { return q.wants[0].entry }

func (l *loop) addSelection(w *want, quorums map[*target.Selector]*quorum) (err error) {
	s := &selection{members: map[target.ID]*observation{}}
	if w.Selector.Labels != "" {
		if s.labels, err = labels.Parse(w.Selector.Labels); err != nil {
			return fmt.Errorf("bad label selector: %w", err)
		}
	}
	if w.Selector.Fields != "" {
		if s.fields, err = fields.ParseSelector(w.Selector.Fields); err != nil {
			return fmt.Errorf("bad field selector: %w", err)
		}
	}
	w.ID.Name = ""
	if s.quorum = quorums[w.Selector]; s.quorum == nil {
		s.quorum = &quorum{}
		quorums[w.Selector] = s.quorum
	}
	if i := slices.IndexFunc(s.quorum.wants, func(other *want) bool { return other.ID == w.ID }); i >= 0 {
		w.repeats = s.quorum.wants[i]
		return nil
	}
	w.selection, s.quorum.wants = s, append(s.quorum.wants, w)
	l.selectors = append(l.selectors, w)
	if len(s.quorum.wants) == 1 {
		w.entry = l.newEntry(w, w.ID)
	}
	return nil
}

func (w *want) memberID(seen *observation) target.ID {
	return target.ID{GroupKind: w.ID.GroupKind, Namespace: seen.key.Namespace, Name: seen.key.Name}
}

func (l *loop) syncMembers(w *want, items []*observation) {
	present := make(map[target.ID]bool, len(items))
	for _, seen := range items {
		present[w.memberID(seen)] = true
		l.join(w, seen)
	}
	for id := range w.selection.members {
		if !present[id] {
			l.leave(w, id)
		}
	}
	w.selection.read = true
	l.touch(w.selection.quorum.row())
}

func (l *loop) join(w *want, seen *observation) {
	id := w.memberID(seen)
	if named := l.named[id]; named != nil && named.Skip != "" {
		return
	}
	if seen.discarded {
		l.leave(w, id)
		return
	}
	w.selection.members[id] = seen
	l.touch(w.selection.quorum.row())
	e := l.entries[id]
	if e == nil || e.dropped {
		e = l.takeEntry(w, id)
	}
	if e.want == w {
		l.observe(e, seen)
	}
}

func (l *loop) leave(w *want, id target.ID) {
	if w.selection.members[id] == nil {
		return
	}
	e := l.entries[id]
	// What has ended stays as it ended, and what is deleted may leave pods behind.
	if e.want == w && (w.goal.Delete() || e.seen != nil && e.seen.ended || l.ending && e.result.Status == status.Failed) {
		l.observe(e, nil)
		return
	}
	delete(w.selection.members, id)
	l.touch(w.selection.quorum.row())
	if e.want != w {
		return
	}
	l.drop(e)
	for _, other := range l.selectors {
		if seen := other.selection.members[id]; seen != nil {
			l.join(other, seen)
		}
	}
}

// quorumVerdict judges a selector's own row, which is hidden while it has enough members.
func (j *judge) quorumVerdict() status.Verdict {
	first, count := j.want, 0
	var kinds []string
	for _, w := range first.selection.quorum.wants {
		if verdict, unreadable := j.unreadable(w, w.selection.read); unreadable {
			return verdict
		}
		count += len(w.selection.members)
		kinds = append(kinds, strings.ToLower(w.ID.GroupKind.Kind))
	}
	least := max(first.Selector.MinCount, 1)
	none := "no " + strings.Join(kinds, " or ") + " matches"
	switch {
	case count >= least || count > 0 && first.goal.Delete():
		j.hidden = true
		return current(reason.GoalMet, "enough objects match")
	case first.goal.Delete():
		return current(reason.Deleted, none)
	case count > 0:
		return waiting(reason.TooFew, fmt.Sprintf("only %d of the %d wanted match", count, least))
	default:
		return j.notFound(none)
	}
}
