package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
)

// leastBacklog is how many events may queue before older ones give way to newer.
const leastBacklog = 4096

var errNotRead = errors.New("nothing reads it")

// outlet feeds a printer from a goroutine of its own, so that a writer that
// blocks holds up neither the wait nor the other printers.
type outlet struct {
	name              string
	wake, moved, done chan struct{}
	// err is the printer's first, and may be read once done is closed.
	err error

	mutex     sync.Mutex
	queue     []resolver.Event
	compactAt int
}

func startOutlet(name string, w io.Writer, build func(io.Writer) printer.Printer) *outlet {
	o := &outlet{
		name: name, compactAt: leastBacklog,
		wake: make(chan struct{}, 1), moved: make(chan struct{}, 1), done: make(chan struct{}),
	}
	// The table needs the terminal itself, to ask for its size.
	if !printer.IsTerminal(w) {
		w = pacedWriter{next: w, moved: o.moved}
	}
	go o.run(build(w))
	return o
}

func (o *outlet) send(event resolver.Event) {
	o.mutex.Lock()
	if o.queue = append(o.queue, event); len(o.queue) > o.compactAt {
		o.queue = latestOfEach(o.queue)
		o.compactAt = max(leastBacklog, 2*len(o.queue))
	}
	o.mutex.Unlock()
	nudge(o.wake)
}

func (o *outlet) run(to printer.Printer) {
	defer close(o.done)
	for range o.wake {
		o.mutex.Lock()
		events := o.queue
		o.queue = nil
		o.mutex.Unlock()
		for _, event := range events {
			if err := to.Print(event); o.err == nil {
				o.err = err
			}
			if event.Summary != nil {
				return
			}
			nudge(o.moved)
		}
	}
}

// drain waits for the summary to be written, as long as the reader keeps reading.
func (o *outlet) drain(ctx context.Context) error {
	if !waitWhileMoving(ctx, o.done, o.moved) {
		return errNotRead
	}
	return o.err
}

// latestOfEach keeps the last event of each resource, and all other events.
func latestOfEach(events []resolver.Event) []resolver.Event {
	type key struct {
		id       resolver.ResourceIdentifier
		selector string
	}
	seen := map[key]bool{}
	var kept []resolver.Event
	for _, event := range slices.Backward(events) {
		if resource := event.EventResource; resource != nil {
			next := key{resource.ResourceIdentifier, resource.Selector}
			if seen[next] {
				continue
			}
			seen[next] = true
		}
		kept = append(kept, event)
	}
	slices.Reverse(kept)
	return kept
}

// pacedWriter writes in pieces, to tell a slow reader from one that has stopped.
type pacedWriter struct {
	next  io.Writer
	moved chan struct{}
}

func (w pacedWriter) Write(text []byte) (written int, err error) {
	for piece := range slices.Chunk(text, 16<<10) {
		n, err := w.next.Write(piece)
		if written += n; err != nil {
			return written, err
		}
		nudge(w.moved)
	}
	return written, nil
}

func nudge(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
