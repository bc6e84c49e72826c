package resolver

import (
	"strings"
	"time"

	"github.com/kwait/kwait/internal/kinds"
	"github.com/kwait/kwait/pkg/status"
)

// assumable is how near an entry is to passing on an assumption.
type assumable int

const (
	notAssumable assumable = iota
	assumableLater
	// assumableNow waits only for the other targets.
	assumableNow
)

// role is how an entry bears on the others.
type role struct {
	// holds keeps their grace clocks from starting, since it may be the cure.
	holds bool
	// blocks keeps them from being assumed ready.
	blocks bool
	// troubled and assumable entries depend on those of the others.
	troubled, assumable bool
}

// patience sums up the roles, in constant time for each change.
type patience struct {
	holding, blocking    int
	troubled, assumables map[*entry]struct{}
	// The last two entries that ceased to hold: an entry's own release is nothing to it.
	releases  [2]release
	lastReady time.Time
}

type release struct {
	by *entry
	at time.Time
}

func newPatience() patience {
	return patience{troubled: map[*entry]struct{}{}, assumables: map[*entry]struct{}{}}
}

func (p *patience) update(l *loop, e *entry, next role) {
	before := e.role
	if e.role = next; next == before {
		return
	}
	setMember(p.troubled, e, next.troubled)
	setMember(p.assumables, e, next.assumable)
	if before.holds && !next.holds {
		if p.releases[0].by != e {
			p.releases[1] = p.releases[0]
		}
		p.releases[0] = release{e, l.now}
	}
	if addCrossesZero(&p.holding, count(next.holds)-count(before.holds)) {
		touchAll(l, p.troubled)
	}
	if addCrossesZero(&p.blocking, count(next.blocks)-count(before.blocks)) {
		touchAll(l, p.assumables)
	}
}

// noteReady is for a target seen to turn ready. It may be an operator that has yet to look at its resources.
func (p *patience) noteReady(l *loop) {
	if p.lastReady = l.now; p.blocking == 0 {
		touchAll(l, p.assumables)
	}
}

// hold tells whether another entry holds this one's clocks, and when the last ceased to.
func (p *patience) hold(e *entry) (held bool, released time.Time) {
	last := p.releases[0]
	if last.by == e {
		last = p.releases[1]
	}
	return p.holding > count(e.role.holds), last.at
}

func addCrossesZero(total *int, change int) bool {
	*total += change
	return change != 0 && (*total == 0 || *total == change)
}

func setMember(set map[*entry]struct{}, e *entry, member bool) {
	if member {
		set[e] = struct{}{}
	} else {
		delete(set, e)
	}
}

func touchAll(l *loop, set map[*entry]struct{}) {
	for e := range set {
		l.touch(e)
	}
}

func (j *judge) roleFor(verdict status.Verdict) role {
	if j.hidden {
		return role{}
	}
	open := verdict.Status != status.Current && verdict.Status != status.Failed && !j.overdue
	troubled := open && j.life.assessment.Troubled
	// What cannot be read for now is as it was.
	onItsWay := verdict.Status == status.InProgress || verdict.Status == status.Unknown && j.role.holds
	return role{
		holds:     open && onItsWay && !troubled && j.assumable != assumableNow && j.mayBeTheCure(),
		blocks:    open && j.assumable == notAssumable,
		troubled:  troubled,
		assumable: j.assumable != notAssumable,
	}
}

// mayBeTheCure holds for workloads, Jobs and custom resources, but not for what only routes traffic to them.
func (e *entry) mayBeTheCure() bool {
	kind := e.id.GroupKind
	switch {
	case e.seen == nil || e.want.goal.Delete():
		return false
	case kinds.IsBuiltInGroup(kind.Group):
		return controlsPods(kind) || isKind(kind, "", "Pod")
	}
	for _, word := range []string{"Gateway", "Route", "Ingress"} {
		if strings.Contains(kind.Kind, word) {
			return false
		}
	}
	return !strings.HasPrefix(kind.Group, "gateway.")
}

// assume passes a verdict once the grace since that time is over and all else is ready.
func (j *judge) assume(verdict status.Verdict, since time.Time, warning string) status.Verdict {
	if j.options.Strict {
		return verdict
	}
	if j.assumable = assumableLater; !j.reached(since.Add(j.options.Grace)) {
		return verdict
	}
	if j.assumable = assumableNow; j.loop.patience.blocking > 0 {
		return verdict
	}
	return assumed(verdict, warning)
}

// assumeWhenQuiet also gives a controller that has just come up the grace to act.
func (j *judge) assumeWhenQuiet(verdict status.Verdict, since time.Time, warning string) status.Verdict {
	passed := j.assume(verdict, since, warning)
	if passed.Status == status.Current && !j.reached(j.loop.patience.lastReady.Add(j.options.Grace)) {
		return verdict
	}
	return passed
}
