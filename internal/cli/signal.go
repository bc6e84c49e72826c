package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// readerTimeout is how long a write may make no progress before kwait gives up on that output.
	readerTimeout = 5 * time.Second
	// After a signal, a stream gets less time, and the command as a whole has a limit.
	readerTimeoutAfterSignal = time.Second
	exitTimeoutAfterSignal   = 1800 * time.Millisecond
	// extraTimeAfterSignal covers the last reads of a wait that has timed out, which a signal does not stop, and then
	// --save.
	extraTimeAfterSignal = 3 * time.Second
)

// signalError is the cause of a context that a signal cancelled.
type signalError struct{ signal syscall.Signal }

func (e signalError) Error() string {
	if e.signal == syscall.SIGINT {
		return "interrupted by SIGINT"
	}
	return "interrupted by SIGTERM"
}

// notifyContext keeps catching signals after the first, because CI runners
// send several, and the reports must still be written.
func notifyContext(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	// This makes a write to a closed pipe an error. signal.Ignore would too, but
	// credential plugins would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		select {
		case received := <-signals:
			number, _ := received.(syscall.Signal)
			cancel(signalError{signal: number})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// extraTimeKey holds an *atomic.Bool, which grantExtraTime sets.
type extraTimeKey struct{}

// abandonAfterSignal runs work, and returns without it if it has not finished soon after ctx ends.
func abandonAfterSignal(ctx context.Context, work func(context.Context) error) error {
	var hasExtraTime atomic.Bool
	later, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	abandon := func() { cancel(context.Cause(ctx)) }
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(exitTimeoutAfterSignal, func() {
			if hasExtraTime.Load() {
				time.AfterFunc(extraTimeAfterSignal, abandon)
			} else {
				abandon()
			}
		})
	})()
	return await(later, func() error { return work(context.WithValue(ctx, extraTimeKey{}, &hasExtraTime)) })
}

// grantExtraTime makes abandonAfterSignal wait longer. It is for work that has its own time limits, and whose result
// would be lost if it were abandoned.
func grantExtraTime(ctx context.Context) {
	if granted, ok := ctx.Value(extraTimeKey{}).(*atomic.Bool); ok {
		granted.Store(true)
	}
}

// await runs work that no context can stop, such as opening a named pipe, and
// leaves it behind when ctx ends.
func await(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// waitWhileProgressing waits until done is closed, and then returns true. It returns false if the writer stalls, which
// is when no value comes from progressed for too long.
func waitWhileProgressing(ctx context.Context, done, progressed <-chan struct{}) bool {
	limit, signalled := readerTimeout, ctx.Done()
	for {
		select {
		case <-done:
			return true
		case <-progressed:
		case <-signalled:
			limit, signalled = readerTimeoutAfterSignal, nil
		case <-time.After(limit):
			return false
		}
	}
}

// writeOrGiveUp writes a last message, and gives up if the stream is blocked.
func writeOrGiveUp(ctx context.Context, w io.Writer, text string) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.WriteString(w, text)
	}()
	waitWhileProgressing(ctx, done, nil)
}
