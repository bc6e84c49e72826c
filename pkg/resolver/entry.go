package resolver

import (
	"time"

	"github.com/kwait/kwait/internal/diagnose"
	"github.com/kwait/kwait/internal/workload"
	"github.com/kwait/kwait/pkg/status"
	"github.com/kwait/kwait/pkg/target"
)

// entry is one row of the wait: an object, or a selector short of members.
type entry struct {
	id   target.ID
	want *want
	// read tells that the cluster has answered for it; seen is then nil if it is absent.
	read                bool
	seen                *observation
	readAt, absentSince time.Time
	life                life

	result ResourceResult
	// explained is the problem whose log was asked for at the end.
	explained *diagnose.Problem
	// dropped is for good, or until the object is a member again.
	dirty, dropped, overdue, wasMet bool
	role                            role
	followsPods                     bool
	follows                         []subscription
	timer                           *time.Timer
	wake                            time.Time
}

// life is what is remembered of one object. A new UID starts afresh.
type life struct {
	// last stays when the object goes.
	last      *observation
	firstSeen time.Time
	// final is a verdict that nothing about this object can change.
	final *status.Verdict
	// Under the goal delete, gone tells that it has been seen to be. successor has taken its name.
	gone      bool
	successor *observation

	matchedImages, seenStanding, seenPending bool
	// seenInTime tells that this generation was seen with no ProgressDeadlineExceeded.
	seenInTime           bool
	lateSince, lostSince time.Time
	// doubtedAt is when a failure by the clock was first due.
	doubtedAt time.Time
	streak    streak
	// lastStreak is how long it stayed ready the last time, in this generation.
	lastStreak time.Duration

	tracker    diagnose.Tracker
	remaining  diagnose.RemainingPods
	assessment diagnose.Assessment
	// gravest is the last crash seen, or else the last thing known of the pods.
	gravest *diagnose.Problem
	makers  []workload.Ref
	details []string
	// failure is kept, as a crash loop is not fatal while a run is alive.
	failure             *status.Verdict
	scale               *scaleRead
	scaleFailures, logs int
}

// streak is one unbroken time for which the object's own status met the goal.
type streak struct {
	since, steadySince time.Time
	restarts           int32
	counted            bool
	held, drained      bool
}

func (l *loop) newEntry(w *want, id target.ID) *entry {
	e := &entry{id: id, want: w}
	e.result.ResourceIdentifier, e.result.Source, e.result.Verdict = id, w.Source, notRead()
	if id.Name == "" && w.Selector != nil {
		e.result.Selector = w.Selector.String()
	}
	if w.Timeout > 0 {
		l.touch(e)
	}
	l.counts.Add(status.Unknown)
	l.queue.publish(&e.result)
	l.patience.update(l, e, role{blocks: true})
	return e
}

// takeEntry reuses an entry whose removal is yet to be sent, so that the two cannot cross.
func (l *loop) takeEntry(w *want, id target.ID) *entry {
	e := l.entries[id]
	if e == nil {
		e = l.newEntry(w, id)
		l.entries[id] = e
		return e
	}
	e.want, e.result.Source = w, w.Source
	e.read, e.seen, e.life, e.dropped = false, nil, life{}, false
	l.touch(e)
	return e
}

func (l *loop) drop(e *entry) {
	e.dropped = true
	l.unfollow(e)
	l.touch(e)
}

// observe records the object's state, or with nil that it does not exist.
func (l *loop) observe(e *entry, seen *observation) {
	if l.ending && e.result.Status == status.Failed {
		return
	}
	l.touch(e)
	before, wasRead := e.life.last, e.read
	if e.read = true; !wasRead {
		e.readAt = l.now
	}
	if e.want.goal.Delete() && e.want.selection == nil && e.noteDeletion(seen) {
		return
	}
	switch {
	case e.seen != nil && e.seen.ended && (seen == nil || seen.uid == e.seen.uid):
		return
	case seen == nil:
		if e.seen != nil || !wasRead {
			e.absentSince = l.now
		}
		e.seen, e.life.streak = nil, streak{}
		return
	case before == nil || before.uid != seen.uid:
		e.life = life{firstSeen: l.now, seenPending: wasRead}
	case before.generation != seen.generation:
		e.life.seenInTime, e.life.lateSince, e.life.failure = false, time.Time{}, nil
		e.life.lastStreak, e.life.streak, e.life.scaleFailures = 0, streak{}, 0
	}
	e.seen = seen
	e.life.note(seen, l.now)
}

// note runs for every state seen, also those that are overtaken before they are judged.
func (f *life) note(seen *observation, now time.Time) {
	f.last = seen
	f.matchedImages = f.matchedImages || seen.revision.ImagesMatch
	f.seenStanding = f.seenStanding || !seen.deleting
	f.seenInTime = f.seenInTime || seen.inTime
	switch met := seen.verdict.Status == status.Current && seen.isWantedRevision(); {
	case met && f.streak.since.IsZero():
		f.streak = streak{since: now}
	case !met && !f.streak.since.IsZero():
		f.lastStreak, f.streak = now.Sub(f.streak.since), streak{}
		fallthrough
	case !met:
		f.seenPending = true
	}
}

// wakeAt has the entry judged again at that time, or with the zero time not at all.
func (e *entry) wakeAt(l *loop, moment time.Time) {
	if moment.Equal(e.wake) {
		return
	}
	if e.timer != nil {
		e.timer.Stop()
	}
	if e.wake, e.timer = moment, nil; !moment.IsZero() {
		e.timer = time.AfterFunc(time.Until(moment), func() {
			l.post(func() {
				e.wake = time.Time{}
				l.touch(e)
			})
		})
	}
}

func (e *entry) ref() workload.Ref {
	ref := workload.Ref{Key: workload.Key{Kind: e.id.GroupKind.Kind, Name: e.id.Name}}
	if e.life.last != nil {
		ref.UID = e.life.last.uid
	} else if e.want.Manifest != nil {
		ref.UID = e.want.Manifest.UID
	}
	return ref
}
