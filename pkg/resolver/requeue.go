package resolver

import (
	"container/heap"
	"iter"
	"time"

	"github.com/kwait/kwait/internal/targetset"
)

// requeueHeap holds the resources that are to be evaluated again at some time, the soonest first. An item whose
// resource has since asked for another time stays until it is due, and is then passed over.
type requeueHeap struct{ items requeueItems }

type requeueItem struct {
	at       time.Time
	resource *targetset.Resource
}

func (h *requeueHeap) push(r *targetset.Resource) {
	if at := r.Result.RequeueAt; !at.IsZero() {
		heap.Push(&h.items, requeueItem{at, r})
	}
}

// next gives the zero time for an empty heap.
func (h *requeueHeap) next() time.Time {
	if len(h.items) == 0 {
		return time.Time{}
	}
	return h.items[0].at
}

func (h *requeueHeap) popDue(now time.Time) iter.Seq[*targetset.Resource] {
	return func(yield func(*targetset.Resource) bool) {
		for len(h.items) > 0 && !h.items[0].at.After(now) {
			item, _ := heap.Pop(&h.items).(requeueItem)
			if item.at.Equal(item.resource.Result.RequeueAt) && !yield(item.resource) {
				return
			}
		}
	}
}

// requeueItems is a heap.Interface.
type requeueItems []requeueItem

func (s *requeueItems) Len() int           { return len(*s) }
func (s *requeueItems) Less(i, j int) bool { return (*s)[i].at.Before((*s)[j].at) }
func (s *requeueItems) Swap(i, j int)      { (*s)[i], (*s)[j] = (*s)[j], (*s)[i] }

func (s *requeueItems) Push(value any) {
	item, _ := value.(requeueItem)
	*s = append(*s, item)
}

func (s *requeueItems) Pop() any {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}
