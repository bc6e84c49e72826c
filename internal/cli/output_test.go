package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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
		o := startOutlet("slow", slow, func(w io.Writer) printer.Printer {
			return printer.Func(func(resolver.Event) error {
				_, err := w.Write(make([]byte, size))
				return err
			})
		})
		o.send(resolver.Event{Summary: &resolver.Summary{}})
		if err := o.drain(t.Context()); err != nil || written != size {
			t.Errorf("%d bytes were written: %v", written, err)
		}
	})
}

func TestABlockedPrinterGetsTheLatestOfEachResource(t *testing.T) {
	const resources, rounds = 10, 10_000
	release, printed, last := make(chan struct{}), 0, map[string]time.Duration{}
	o := startOutlet("blocked", io.Discard, func(io.Writer) printer.Printer {
		return printer.Func(func(event resolver.Event) error {
			<-release
			if printed++; event.EventResource != nil {
				last[event.EventResource.ResourceIdentifier.Name] = event.EventResource.Elapsed
			}
			return nil
		})
	})
	for round := range time.Duration(rounds) {
		for i := range resources {
			o.send(resolver.Event{EventResource: &resolver.ResourceResult{ResourceIdentifier: resolver.ResourceIdentifier{Name: fmt.Sprint(i)}, Elapsed: round}})
		}
	}
	o.send(resolver.Event{Summary: &resolver.Summary{}})
	close(release)
	<-o.done
	if printed > 2*leastBacklog+2 || len(last) != resources {
		t.Errorf("%d events of %d resources were kept", printed, len(last))
	}
	for name, round := range last {
		if round != rounds-1 {
			t.Errorf("%s ended at round %d", name, round)
		}
	}
}
