package resolver

import (
	"container/heap"
	"iter"
	"time"

	"github.com/kwait/kwait/internal/targetset"
)

// requeueHeap holds the resources that are to be evaluated again at some time, the soonest first. An item whose
// resource has since asked for another time stays until it is due, and is then passed over.
type requeueHeap []requeueItem

type requeueItem struct {
	at       time.Time
	resource *targetset.Resource
}

func (h *requeueHeap) push(r *targetset.Resource) {
	if at := r.Result.RequeueAt; !at.IsZero() {
		heap.Push(h, requeueItem{at, r})
	}
}

// next gives the zero time for an empty heap.
func (h *requeueHeap) next() time.Time {
	if len(*h) == 0 {
		return time.Time{}
	}
	return (*h)[0].at
}

func (h *requeueHeap) popDue(now time.Time) iter.Seq[*targetset.Resource] {
	return func(yield func(*targetset.Resource) bool) {
		for len(*h) > 0 && !(*h)[0].at.After(now) {
			item, _ := heap.Pop(h).(requeueItem)
			if item.at.Equal(item.resource.Result.RequeueAt) && !yield(item.resource) {
				return
			}
		}
	}
}

func (h *requeueHeap) Len() int           { return len(*h) }
func (h *requeueHeap) Less(i, j int) bool { return (*h)[i].at.Before((*h)[j].at) }
func (h *requeueHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *requeueHeap) Push(item any)      { *h = append(*h, item.(requeueItem)) }

func (h *requeueHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
