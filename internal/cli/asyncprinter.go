package cli

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
)

var errNotRead = errors.New("nothing reads it")

// asyncPrinter runs a printer on a goroutine of its own, so that a writer that blocks holds up neither the other
// printers nor the exit.
type asyncPrinter struct {
	printer printer.Printer
	queue   queue
	// progressed gets a value whenever something is written. abandoned is closed when finish gives up on the reader.
	progressed, abandoned chan struct{}
	// err is the first error that the printer returned.
	err error
}

func newAsyncPrinter(w io.Writer, build newPrinter, options printer.Options) *asyncPrinter {
	p := &asyncPrinter{progressed: make(chan struct{}, 1), abandoned: make(chan struct{})}
	// The table needs the terminal itself, to ask for its size.
	if !printer.IsTerminal(w) {
		w = chunkWriter{next: w, owner: p}
	}
	options.Done = p.abandoned
	p.printer = build(w, options)
	return p
}

// follow prints the events in the background, after those of any earlier call.
func (p *asyncPrinter) follow(events iter.Seq[resolver.Event]) {
	p.queue.add(func() {
		for event := range events {
			if err := p.printer.Print(event); p.err == nil {
				p.err = err
			}
			p.noteProgress()
		}
	})
}

// finish prints the summary, and waits for that as long as the reader keeps reading.
func (p *asyncPrinter) finish(ctx context.Context, summary resolver.Event) error {
	p.follow(slices.Values([]resolver.Event{summary}))
	if !waitWhileProgressing(ctx, p.queue.idle, p.progressed) {
		close(p.abandoned)
		return errNotRead
	}
	return p.err
}

func (p *asyncPrinter) noteProgress() {
	select {
	case p.progressed <- struct{}{}:
	default:
	}
}

// chunkWriter splits a large write into pieces and reports each as progress, so that a slow reader is not taken for one
// that has stopped.
type chunkWriter struct {
	next  io.Writer
	owner *asyncPrinter
}

func (w chunkWriter) Write(text []byte) (written int, err error) {
	for chunk := range slices.Chunk(text, 16<<10) {
		select {
		case <-w.owner.abandoned:
			return written, errNotRead
		default:
		}
		n, err := w.next.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
		w.owner.noteProgress()
	}
	return written, nil
}
