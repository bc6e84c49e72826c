package resolver

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/kwait/kwait/internal/goal"
	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/pkg/target"
)

// want is a target, with what the loop has made of it.
type want struct {
	target.Target
	order int
	goal  *goal.Goal
	// invalid is why the target cannot be waited for.
	invalid error
	// kind is nil until the cluster has been seen to serve it.
	kind   *kube.Kind
	stream *stream
	// unreadPasses tells that it may be assumed Current if reading it is refused.
	unreadPasses bool

	// A want has an entry, or a selection, or repeats another, or is skipped.
	entry     *entry
	selection *selection
	repeats   *want
}

func (w *want) original() *want {
	for w.repeats != nil {
		w = w.repeats
	}
	return w
}

func (l *loop) addTargets(targets []target.Target) {
	goals, quorums := goalCache{}, map[*target.Selector]*quorum{}
	l.wants = make([]*want, len(targets))
	for i := range targets {
		w := &want{Target: targets[i], order: i}
		w.ID.GroupKind = kinds.Successor(w.ID.GroupKind)
		l.wants[i] = w
		var err error
		w.goal, err = goals.compile(w.Goal)
		switch {
		case w.Skip != "":
			err = nil
			l.claimName(w)
		case w.Selector != nil && err == nil:
			err = l.addSelection(w, quorums)
		case w.Selector == nil && w.ID.Name == "":
			err = errors.New("a name or a selector is needed")
		case err == nil:
			l.claimName(w)
		}
		if err != nil {
			l.reject(w, err)
		} else if w.repeats == nil {
			l.searchFor(w)
		}
	}
}

// claimName gives a want its entry, unless an earlier one names the same object.
func (l *loop) claimName(w *want) {
	if w.repeats = l.named[w.ID]; w.repeats != nil {
		return
	}
	l.named[w.ID] = w
	if w.Skip == "" && w.entry == nil {
		w.entry = l.takeEntry(w, w.ID)
	}
}

func (l *loop) reject(w *want, err error) {
	w.invalid = fmt.Errorf("%s: %w", w.ID, err)
	l.fatal = firstError(l.fatal, w.invalid)
	if w.entry == nil {
		w.entry = l.newEntry(w, w.ID)
	}
	l.touch(w.entry)
}

// rowsOf gives the entries that a want stands for at the moment.
func (l *loop) rowsOf(w *want) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		if w.entry != nil && !yield(w.entry) || w.selection == nil {
			return
		}
		for id := range w.selection.members {
			if e := l.entries[id]; e != nil && e.want == w && !yield(e) {
				return
			}
		}
	}
}

func (l *loop) rows() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, w := range l.wants {
			for e := range l.rowsOf(w) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// goalCache compiles each goal once, however many targets have it.
type goalCache map[[2]string]*goal.Goal

func (c goalCache) compile(source target.Goal) (*goal.Goal, error) {
	key := [2]string{strings.Join(source.For, "\x00"), strings.Join(source.FailOn, "\x00")}
	if compiled := c[key]; compiled != nil {
		return compiled, nil
	}
	compiled, err := goal.Compile(source)
	c[key] = compiled
	return compiled, err
}
