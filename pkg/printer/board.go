package printer

import (
	"container/list"

	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// rank orders resources by how much they need a reader's attention.
type rank int

const (
	rankFailed rank = iota
	rankMoving
	rankAbsent
	rankCurrent
	ranks
)

func rankOf(s status.Status) rank {
	switch s {
	case status.Failed:
		return rankFailed
	case status.InProgress, status.Terminating:
		return rankMoving
	case status.Current:
		return rankCurrent
	default:
		return rankAbsent
	}
}

type rowKey struct {
	id       resolver.ResourceIdentifier
	selector string
}

// board holds the latest result of each resource. Neither an update nor
// reading the first rows takes longer with more resources.
type board struct {
	counts     aggregate.Counts
	rows       map[rowKey]*list.Element
	byRank     [ranks]list.List
	zones      zones
	namespaces map[string]int
	// short counts the selectors with too few matches.
	short int
}

func newBoard() *board {
	return &board{rows: map[rowKey]*list.Element{}, zones: zones{}, namespaces: map[string]int{}}
}

func (b *board) update(event resolver.Event) {
	b.counts = event.Counts
	r := event.EventResource
	if r == nil {
		return
	}
	key := rowKey{id: r.ResourceIdentifier}
	if key.id.Name == "" {
		key.selector = r.Selector
	}
	if row, known := b.rows[key]; known {
		old := resultOf(row)
		b.tally(old, -1)
		if !r.Removed && rankOf(old.Status) == rankOf(r.Status) {
			// The row keeps its place, so that the table does not jump about.
			row.Value = r
			b.tally(r, +1)
			return
		}
		b.byRank[rankOf(old.Status)].Remove(row)
		delete(b.rows, key)
	}
	if r.Removed {
		return
	}
	b.tally(r, +1)
	if r.Status == status.Current {
		b.rows[key] = b.byRank[rankCurrent].PushFront(r)
	} else {
		b.rows[key] = b.byRank[rankOf(r.Status)].PushBack(r)
	}
}

func (b *board) tally(r *resolver.ResourceResult, change int) {
	b.zones.add(r, change)
	if hasTooFewMatches(r) {
		b.short += change
	}
	if namespace := r.ResourceIdentifier.Namespace; namespace != "" {
		if b.namespaces[namespace] += change; b.namespaces[namespace] == 0 {
			delete(b.namespaces, namespace)
		}
	}
}

// top gives up to limit results of these ranks: those longest unfinished, or
// the last to finish.
func (b *board) top(limit int, of ...rank) []*resolver.ResourceResult {
	var results []*resolver.ResourceResult
	for _, r := range of {
		for row := b.byRank[r].Front(); row != nil && len(results) < limit; row = row.Next() {
			results = append(results, resultOf(row))
		}
	}
	return results
}

func resultOf(row *list.Element) *resolver.ResourceResult {
	result, _ := row.Value.(*resolver.ResourceResult)
	return result
}
