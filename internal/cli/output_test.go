package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(text []byte) (int, error) { return f(text) }

// stuckPipe blocks its readers and writers until the test ends.
func stuckPipe(t *testing.T) (io.Reader, io.Writer) {
	reader, unwritten := io.Pipe()
	context.AfterFunc(t.Context(), func() { _ = unwritten.Close() })
	return reader, writerFunc(func([]byte) (int, error) {
		<-t.Context().Done()
		return 0, io.ErrClosedPipe
	})
}

func signalledAfter(t *testing.T, delay time.Duration, signal syscall.Signal) context.Context {
	ctx, cancel := context.WithCancelCause(t.Context())
	time.AfterFunc(delay, func() { cancel(signalError{signal: signal}) })
	return ctx
}

func TestOutcomesAsExitCodes(t *testing.T) {
	for _, test := range []struct {
		summary resolver.Summary
		code    int
		message string
	}{
		{summary: resolver.Summary{Outcome: resolver.OutcomeMet}, code: 0},
		{summary: resolver.Summary{Outcome: resolver.OutcomeFailed}, code: 1},
		{summary: resolver.Summary{Outcome: resolver.OutcomeError, Error: apierrors.NewBadRequest("no such field")}, code: 2, message: "no such field"},
		{summary: resolver.Summary{Outcome: resolver.OutcomeTimeout, Error: context.DeadlineExceeded}, code: 3},
		{summary: resolver.Summary{Outcome: resolver.OutcomeError, Error: errors.New("refused")}, code: 4, message: "refused"},
		{summary: resolver.Summary{Outcome: resolver.OutcomeInterrupted, Error: signalError{signal: syscall.SIGINT}}, code: 130},
		{summary: resolver.Summary{Outcome: resolver.OutcomeInterrupted, Error: signalError{signal: syscall.SIGTERM}}, code: 143},
		{summary: resolver.Summary{}, code: 4},
	} {
		if code, message := describe(outcomeError(&test.summary)); code != test.code || message != test.message {
			t.Errorf("%+v: got %d, %q", test.summary, code, message)
		}
	}
}

func TestInputThatNeverEnds(t *testing.T) {
	isolate(t, nil)
	synctest.Test(t, func(t *testing.T) {
		stdin, _ := stuckPipe(t)
		start := time.Now()
		late := runWith(t.Context(), stdin, "kwait", "-f", "-", "-o", "json", "--timeout=1m")
		late.want(t, exitTimeout, "summary", "time ran out before the input ended")
		if outcome := late.outcome(t); outcome != "timeout" || time.Since(start) != time.Minute {
			t.Errorf("outcome %q after %s", outcome, time.Since(start))
		}

		stopped := runWith(signalledAfter(t, time.Hour, syscall.SIGTERM), stdin, "kwait", "-f", "-", "-o", "json", "--timeout=-1s")
		if outcome := stopped.outcome(t); stopped.code != 143 || outcome != "interrupted" {
			t.Errorf("exit %d, outcome %q", stopped.code, outcome)
		}
	})
}

func TestBlockedStreamsDoNotHoldTheCommand(t *testing.T) {
	isolate(t, nil)
	synctest.Test(t, func(t *testing.T) {
		stdin, blocked := stuckPipe(t)
		var stderr sharedBuffer
		code := execute(t.Context(), []string{"kwait", "pod/a"}, streams{out: blocked, err: &stderr})
		result{code: code, err: stderr.String()}.want(t, exitNoVerdict, "", "cannot write to standard output: nothing reads it")

		start := time.Now()
		code = execute(signalledAfter(t, 0, syscall.SIGINT), []string{"kwait", "--help"}, streams{out: blocked, err: blocked})
		if code != 130 || time.Since(start) >= 2*time.Second {
			t.Errorf("help: exit %d after %s", code, time.Since(start))
		}

		start = time.Now().Add(time.Second)
		code = execute(signalledAfter(t, time.Second, syscall.SIGINT), []string{"kwait", "-f", "-", "--junit", "report.xml"},
			streams{in: stdin, out: blocked, err: blocked})
		if report, _ := os.ReadFile("report.xml"); code != 130 || time.Since(start) >= 2*time.Second || !strings.Contains(string(report), "</testsuites>") {
			t.Errorf("wait: exit %d after %s, with the report %q", code, time.Since(start), report)
		}
	})
}

func TestOutputThatFailsLeavesTheVerdict(t *testing.T) {
	isolate(t, nil)
	for cause, want := range map[error]string{syscall.EPIPE: "", syscall.ENOSPC: "cannot write to standard output: " + syscall.ENOSPC.Error()} {
		var stderr sharedBuffer
		failing := writerFunc(func([]byte) (int, error) { return 0, &fs.PathError{Op: "write", Err: cause} })
		out, err := (&outputFlags{format: "json"}).open(streams{out: failing, err: &stderr}, printer.Options{})
		must(t, err)
		code, _ := describe(out.finish(t.Context(), resolver.Event{Type: resolver.SummaryEvent, Summary: &resolver.Summary{Outcome: resolver.OutcomeFailed}}))
		result{code: code, err: stderr.String()}.want(t, exitFailed, "", want)
	}
}

func TestAListingEndsQuietlyWhenItsReaderHasGone(t *testing.T) {
	var stderr sharedBuffer
	closed := writerFunc(func([]byte) (int, error) { return 0, &fs.PathError{Op: "write", Err: syscall.EPIPE} })
	code := execute(t.Context(), []string{"kwait", "options"}, streams{out: closed, err: &stderr})
	result{code: code, err: stderr.String()}.want(t, 141, "", "")
}

func TestASlowReaderGetsAllOfALongSummary(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 1 << 20
		written := 0
		slow := writerFunc(func(text []byte) (int, error) {
			time.Sleep(time.Duration(len(text)) * time.Second / 8192)
			written += len(text)
			return len(text), nil
		})
		p := newAsyncPrinter(slow, writesOf(size), printer.Options{})
		if err := p.finish(t.Context(), (&resolver.Summary{}).Event()); err != nil || written != size {
			t.Errorf("%d bytes were written: %v", written, err)
		}
	})
}

// writesOf gives a printer that writes this many bytes for each event.
func writesOf(size int) newPrinter {
	return func(w io.Writer, _ printer.Options) printer.Printer {
		return printer.Func(func(resolver.Event) error {
			_, err := w.Write(make([]byte, size))
			return err
		})
	}
}

func TestAnAbandonedPrinterWritesNothingMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release, writes := make(chan struct{}), 0
		stuck := writerFunc(func(text []byte) (int, error) {
			<-release
			writes++
			return len(text), nil
		})
		var done <-chan struct{}
		p := newAsyncPrinter(stuck, func(w io.Writer, options printer.Options) printer.Printer {
			done = options.Done
			return writesOf(1<<20)(w, options)
		}, printer.Options{})
		p.follow(slices.Values(make([]resolver.Event, 10)))
		if err := p.finish(t.Context(), (&resolver.Summary{}).Event()); !errors.Is(err, errNotRead) {
			t.Errorf("got %v", err)
		}
		<-done
		close(release)
		synctest.Wait()
		if writes != 1 {
			t.Errorf("%d writes after the one that was stuck", writes-1)
		}
	})
}
