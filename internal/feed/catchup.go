package feed

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/kwait/kwait/internal/kube"
)

const (
	// A list is quicker than waiting for a bookmark if it has at most fewObjects, or if it has at most manyObjects and
	// took no longer than quickList the last time.
	fewObjects  = 4 * pageSize
	manyObjects = 20 * pageSize
	quickList   = 500 * time.Millisecond
	// The server queues a bookmark for 2 s before a watch's timeout, and sends those that are due about every
	// second. So a watch this short gets one within 2.25 s, and a shorter one gets none.
	shortWatchSeconds = 3
	// Some servers send no bookmarks, or old ones: for Events, which they do not cache, and before Kubernetes 1.31.
	maxFailedCatchUps = 2
)

func (f *Feed[T]) canCatchUp() bool {
	watching := !f.polling && !f.cannotResume && f.version != ""
	slowToList := f.objects > manyObjects || f.objects > fewObjects && f.listTook > quickList
	return watching && slowToList && f.failedCatchUps < maxFailedCatchUps
}

// catchUpOrRead answers a Sync without reading every object, if it can. A consistent list of one object gives the
// cluster's present version, and a watch that has reached that version has sent every change before it. A watch
// that is dead or held back never reaches it.
func (f *Feed[T]) catchUpOrRead(ctx context.Context) (listing[T], error) {
	var present string
	err := f.withTimeout(kube.Hedged(ctx), func(ctx context.Context) error {
		list, err := f.peek(ctx)
		present = list.GetResourceVersion()
		return err
	})
	if err != nil && !isRefusal(err) {
		return listing[T]{}, err
	}
	if err != nil || !f.watchUntil(ctx, present) {
		f.failedCatchUps++
		return f.read(ctx, true)
	}
	f.failedCatchUps = 0
	return listing[T]{caughtUp: true, version: f.version, objects: f.objects}, nil
}

// watchUntil sends the changes up to a version, and tells whether it got there.
func (f *Feed[T]) watchUntil(ctx context.Context, version string) bool {
	reached := func() bool {
		order, err := resourceversion.CompareResourceVersion(f.version, version)
		return err == nil && order >= 0
	}
	f.Send(Update[T]{Type: Resumed})
	for !reached() {
		before := f.version
		f.watchBriefly(ctx, reached)
		if f.version == before {
			return false
		}
	}
	return true
}

// watchBriefly forwards events until done, or until a short watch ends. It drops errors, since the list that follows a
// failed catch-up reports any error that lasts.
func (f *Feed[T]) watchBriefly(ctx context.Context, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, (shortWatchSeconds+1)*time.Second)
	defer cancel()
	options := watchFrom(f.version)
	options.TimeoutSeconds = new(int64(shortWatchSeconds))
	watcher, err := f.open(ctx, options, watchOpensWithin)
	if err != nil {
		return
	}
	defer watcher.Stop()
	for err == nil && !done() {
		err = f.forwardNext(ctx, watcher)
	}
}
