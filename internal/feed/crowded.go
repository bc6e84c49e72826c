package feed

import (
	"context"
	"errors"
	"sync"
)

var errCrowded = errors.New("too many objects")

// readUnlessCrowded is the first read of a query that has MaxObjects. The read counts the objects as they come. A
// second request asks the server for their number at the same time, which ends a crowded read sooner and costs no round
// trip.
func (f *Feed[T]) readUnlessCrowded(ctx context.Context, forSync bool) (listing[T], error) {
	if f.Query.hasSelector() { // The server does not count what a selector matches.
		return f.read(ctx, forSync)
	}
	if isSecret(f.Query) { // Other people's Secrets should not cross the wire, so this read waits for the count.
		if err := f.withTimeout(ctx, f.checkCount); err != nil {
			return listing[T]{}, err
		}
		return f.read(ctx, forSync)
	}

	// A streaming list goes on as the watch, so readCtx is not cancelled after a good read. It ends with the attempt.
	readCtx, stopRead := context.WithCancelCause(ctx)
	countCtx, stopCount := context.WithCancel(ctx)
	var counting sync.WaitGroup
	counting.Go(func() {
		if err := f.checkCount(countCtx); errors.Is(err, errCrowded) {
			stopRead(err)
		}
	})
	read, err := f.read(readCtx, forSync)
	stopCount()
	counting.Wait()
	if !errors.Is(context.Cause(readCtx), errCrowded) {
		return read, err
	}
	if read.watch != nil {
		read.watch.Stop()
	}
	return listing[T]{}, errCrowded
}

func (f *Feed[T]) checkCount(ctx context.Context) error {
	list, err := f.peek(ctx)
	if err != nil {
		return err
	}
	if remaining := list.GetRemainingItemCount(); remaining != nil && f.Query.isCrowdedBy(1+int(*remaining)) {
		return errCrowded
	}
	return nil
}
