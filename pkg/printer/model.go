package printer

import (
	"container/list"

	"github.com/kwait/kwait/pkg/aggregate"
	"github.com/kwait/kwait/pkg/reason"
	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

// rank orders resources by how much they need a reader's attention.
type rank int

const (
	rankFailed rank = iota
	rankInProgress
	rankNotFound
	rankCurrent
	rankFoldable
	numRanks
)

func rankOf(r *resolver.ResourceResult) rank {
	switch {
	case r.Status == status.Failed:
		return rankFailed
	case r.Status == status.InProgress || r.Status == status.Terminating:
		return rankInProgress
	case isFoldable(r):
		return rankFoldable
	case r.Status == status.Current:
		return rankCurrent
	default:
		return rankNotFound
	}
}

type rowKey struct {
	id       resolver.ResourceIdentifier
	selector string
}

func keyOf(r *resolver.ResourceResult) rowKey {
	if isSelector(r) {
		return rowKey{id: r.ResourceIdentifier, selector: r.Selector}
	}
	return rowKey{id: r.ResourceIdentifier}
}

// tableModel holds the latest result of each resource. Neither an update nor reading the first rows takes longer
// with more resources.
type tableModel struct {
	counts     aggregate.Counts
	rows       map[rowKey]*list.Element
	byRank     [numRanks]list.List
	folded     fold
	zones      zones
	namespaces map[string]int
	// shortSelectors counts the selectors with too few matches.
	shortSelectors int
}

func newTableModel() *tableModel {
	return &tableModel{rows: map[rowKey]*list.Element{}, zones: zones{}, namespaces: map[string]int{}}
}

func (m *tableModel) update(event resolver.Event) {
	m.counts = event.Counts
	r := event.EventResource
	if r == nil {
		return
	}
	key := keyOf(r)
	row, known := m.rows[key]
	if isStillReading(r) {
		r = withoutMessage(r)
		if known && rankOf(resultOf(row)) == rankOf(r) {
			return
		}
	}
	if known {
		old := resultOf(row)
		m.count(old, -1)
		if !r.Removed && rankOf(old) == rankOf(r) {
			// The row keeps its place, so that the table does not jump about.
			row.Value = r
			m.count(r, +1)
			return
		}
		m.byRank[rankOf(old)].Remove(row)
		delete(m.rows, key)
	}
	if r.Removed {
		return
	}
	m.count(r, +1)
	if r.Status == status.Current {
		m.rows[key] = m.byRank[rankOf(r)].PushFront(r)
	} else {
		m.rows[key] = m.byRank[rankOf(r)].PushBack(r)
	}
}

// isStillReading reports whether a result only says that kwait has more to read, and says nothing about the object.
func isStillReading(r *resolver.ResourceResult) bool { return r.Reason == reason.Reading && !r.Removed }

func withoutMessage(r *resolver.ResourceResult) *resolver.ResourceResult {
	blank := *r
	blank.Reason, blank.Message = "", ""
	return &blank
}

func (m *tableModel) count(r *resolver.ResourceResult, change int) {
	m.zones.add(r, change)
	if isFoldable(r) {
		m.folded.add(r, change)
	}
	if hasTooFewMatches(r) {
		m.shortSelectors += change
	}
	if namespace := r.ResourceIdentifier.Namespace; namespace != "" {
		addCount(m.namespaces, namespace, change)
	}
}

func addCount(counts map[string]int, key string, change int) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}

func (m *tableModel) unfinished() int {
	return len(m.rows) - m.byRank[rankCurrent].Len() - m.byRank[rankFoldable].Len()
}

// top returns up to limit results of these ranks. Within a rank, those that have been unfinished longest come first, or
// those that finished last.
func (m *tableModel) top(limit int, of ...rank) []*resolver.ResourceResult {
	var results []*resolver.ResourceResult
	for _, r := range of {
		for row := m.byRank[r].Front(); row != nil && len(results) < limit; row = row.Next() {
			results = append(results, resultOf(row))
		}
	}
	return results
}

func resultOf(row *list.Element) *resolver.ResourceResult {
	result, _ := row.Value.(*resolver.ResourceResult)
	return result
}
