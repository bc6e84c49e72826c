package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kwait/kwait/internal/kube"
	"github.com/kwait/kwait/internal/saved"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
)

const (
	// Fetching the objects gets less time if the wait ended with no verdict, and still less after a signal.
	fetchTimeout            = 10 * time.Second
	fetchTimeoutAfterError  = 2 * time.Second
	fetchTimeoutAfterSignal = time.Second
	maxSavedEventBytes      = 8 << 20
)

// saver is the state of --save. The zero value saves nothing.
type saver struct {
	folder *saved.Folder
	// clients are set once the wait has begun.
	clients map[string]*kube.Client

	// mutex guards the rest, since the events are printed in the background.
	mutex sync.Mutex
	// recorder writes to events, also from its own timers, until it is given the summary. It is nil from then on.
	recorder printer.Printer
	events   countingBuffer
	// cut is true if some events were dropped for lack of room. caughtUp is true once all the events before the summary
	// have arrived.
	cut, caughtUp bool
}

// countingBuffer has a size that can be read while it is written to.
type countingBuffer struct {
	text strings.Builder
	size atomic.Int64
}

func (b *countingBuffer) Write(more []byte) (int, error) {
	b.size.Add(int64(len(more)))
	return b.text.Write(more)
}

// openSave opens the folder of --save. It fails if that cannot be written, so that the user does not learn of it only
// after the wait.
func (w *wait) openSave() (err error) {
	if !w.set.Changed("save") {
		return nil
	}
	if w.save == "" {
		return errors.New("--save is empty; check the variable that should hold it")
	}
	if w.saver.folder, err = saved.OpenFolder(w.save, w.output.junit, w.output.markdown); err != nil {
		return fmt.Errorf("cannot save to %s: %w; give --save a new or empty folder that can be written",
			w.save, withoutPath(err))
	}
	return nil
}

// recordEvents passes every event to the saver too, whatever the output format.
func (w *wait) recordEvents() {
	if w.saver.folder == nil {
		return
	}
	if w.out.progress == nil {
		w.out.progress = w.out.printerTo(io.Discard, printer.NewQuiet)
	}
	shown := w.out.progress.printer
	w.saver.recorder = printer.NewJSON(&w.saver.events, w.out.options)
	w.out.progress.printer = printer.Func(func(event resolver.Event) error {
		w.saver.record(event)
		return shown.Print(event)
	})
}

func (s *saver) record(event resolver.Event) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.recorder == nil:
	case event.Summary != nil: // ending adds the summary, even if standard output is stuck.
		s.caughtUp = true
	case s.events.size.Load() >= maxSavedEventBytes:
		s.cut = true
	default:
		_ = s.recorder.Print(event) // A write to a buffer cannot fail.
	}
}

// finish writes the summary and then saves the wait. A failure to save is mentioned, but does not change the verdict.
func (w *wait) finish(signals context.Context, summary *resolver.Summary) error {
	event, folder := summary.Event(), w.saver.folder
	if folder == nil {
		return w.out.finish(signals, event)
	}
	defer folder.Close()
	grantExtraTime(signals)
	outcome := w.out.finish(signals, event)

	var lines []string
	var err error
	if summary.Outcome == resolver.OutcomeMet {
		err = folder.Clear()
	} else {
		ctx, cancel := fetchContext(signals, summary.Outcome)
		defer cancel()
		lines, err = folder.Save(ctx, w.ending(event))
		if err == nil {
			lines = append(lines, fmt.Sprintf("saved to %s; kwait explain -f reads it with no cluster", w.save))
		}
	}
	if err != nil {
		lines = append(lines, fmt.Sprintf("cannot save to %s: %v", w.save, err))
	}
	w.streams.tell(signals, lines...)
	return outcome
}

func fetchContext(signals context.Context, outcome resolver.Outcome) (context.Context, context.CancelFunc) {
	timeout := fetchTimeout
	if outcome == resolver.OutcomeError {
		timeout = fetchTimeoutAfterError
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(signals), timeout)
	context.AfterFunc(signals, func() { time.AfterFunc(fetchTimeoutAfterSignal, cancel) })
	return ctx, cancel
}

func (w *wait) ending(summary resolver.Event) saved.Ending {
	w.saver.mutex.Lock()
	defer w.saver.mutex.Unlock()
	var report strings.Builder
	_ = w.saver.recorder.Print(summary) // A write to a buffer cannot fail.
	w.saver.recorder = nil
	_ = printer.NewMarkdown(&report, w.out.options).Print(summary)
	ending := saved.Ending{
		Question: saved.Question{
			For: w.goal.For, FailOn: w.goal.FailOn, Strict: w.strict,
			IgnoreChildren: w.options.IgnoreChildren, LogLines: w.options.LogLines,
		},
		Summary: summary.Summary, Clients: w.saver.clients,
		Reports: map[string]string{"events.jsonl": w.saver.events.text.String(), "report.md": report.String()},
	}
	if w.saver.cut {
		ending.Gaps = []string{"the JSON events past 8 MiB, but for the summary"}
	} else if !w.saver.caughtUp {
		ending.Gaps = []string{"the JSON events since standard output was last read, but for the summary"}
	}
	return ending
}
