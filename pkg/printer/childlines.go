package printer

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// maxChildLines bounds the lines for the children of one parent that change at one moment.
const maxChildLines = 10

// childState is what an event log knows of a child that has been unfinished.
type childState struct {
	status  status.Status
	message string
	// wasShown is true if the child has had a line. Only such a child gets a line when it turns ready.
	wasShown bool
}

// noteChildren writes a line for each descendant of root that has changed. It skips a child that is ready when first
// seen, and one whose message only repeats that of its own children.
func (l *eventLog) noteChildren(out *bytes.Buffer, at time.Time, root *resolver.ResourceResult) {
	before, now := l.children[keyOf(root)], map[resolver.ResourceIdentifier]childState{}
	var changed []lineage
	for path := range descendants(root) {
		child := path.last()
		id := child.ResourceIdentifier
		known, wasUnfinished := before[id]
		if _, isRepeat := now[id]; isRepeat || child.Status == status.Current && !wasUnfinished {
			continue
		}
		next := childState{child.Status, ownMessage(child), known.wasShown}
		switch {
		case child.Reason == reason.NotRead || isStillReading(child) || next.message == "" && !isEnd(child):
			next = known
		case next != known && (known.wasShown || child.Status != status.Current):
			changed = append(changed, slices.Clone(path))
		}
		now[id] = next
	}

	urgency := func(path lineage) rank {
		if path.last().ResourceIdentifier == diagnosed(root) {
			return rankFailed
		}
		return rankOf(path.last())
	}
	slices.SortStableFunc(changed, func(a, b lineage) int { return cmp.Compare(urgency(a), urgency(b)) })
	shown, more := first(changed, maxChildLines)
	for _, path := range shown {
		id := path.last().ResourceIdentifier
		now[id] = childState{now[id].status, now[id].message, true}
		l.noteChange(out, at, path)
	}
	if more > 0 {
		l.writeLine(out, at, column(" ", ""), safe(label(root)+": and changes to "+text.Count(more, "more object")))
	}

	if l.children[keyOf(root)] = now; len(now) == 0 || root.Removed {
		delete(l.children, keyOf(root))
	}
	for id := range before {
		if _, isLeft := now[id]; !isLeft {
			delete(l.throttles, lineKey{keyOf(root), id})
		}
	}
}
