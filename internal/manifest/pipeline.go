package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/kwait/kwait/pkg/target"
)

// batchBytes is large enough to hide the cost of a hand-over, and small enough
// that a hundred objects already use several cores.
const batchBytes = 64 << 10

// batch is a run of documents and, once done is closed, what they hold.
type batch struct {
	documents []document
	size      int
	done      chan struct{}

	objects []Object
	notices []string
	seen    int
	// opened and filled name the sources that were opened, and those that held an object.
	opened, filled []string
	last           target.Source
	// err comes after the objects in the input.
	err error
}

// startPipeline gives the batches in input order. Its small buffer bounds memory.
func startPipeline(ctx context.Context, options Options) <-chan *batch {
	workers := runtime.GOMAXPROCS(0)
	ordered := make(chan *batch, 2*workers)
	work := make(chan *batch, 2*workers)
	for range workers {
		go func() {
			for next := range work {
				next.decode(&options)
				close(next.done)
			}
		}()
	}
	go func() {
		defer close(ordered)
		defer close(work)
		p := producer{ordered: ordered, work: work, pending: newBatch()}
		err := p.readAll(ctx, options)
		p.pending.err = err
		_ = p.flush(ctx) // Fails only when nobody is listening any more.
	}()
	return ordered
}

// nextBatch gives nil at the end of the input.
func nextBatch(ctx context.Context, batches <-chan *batch) (*batch, error) {
	select {
	case next, more := <-batches:
		if !more {
			return nil, context.Cause(ctx)
		}
		select {
		case <-next.done:
			return next, context.Cause(ctx)
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx)
}

func newBatch() *batch {
	return &batch{done: make(chan struct{})}
}

func (b *batch) decode(options *Options) {
	for _, next := range b.documents {
		if err := (decoder{options: options, document: next, batch: b}).decode(); err != nil {
			b.err = err
			break
		}
	}
	b.documents = nil
}

// producer cuts the sources into batches.
type producer struct {
	ordered, work chan<- *batch
	pending       *batch
	splitter      splitter
	bytesRead     int64
}

func (p *producer) readAll(ctx context.Context, options Options) error {
	sources, notices, err := listSources(options)
	if err != nil {
		return err
	}
	p.pending.notices = notices
	for _, next := range sources {
		if err := p.read(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

func (p *producer) read(ctx context.Context, from source) error {
	stream, err := from.open(ctx)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", from.name, err)
	}
	defer func() { _ = stream.Close() }()

	p.pending.opened = append(p.pending.opened, from.name)
	readBefore := p.bytesRead
	p.splitter.reset(&from, &meter{stream: stream, total: &p.bytesRead})
	for {
		next, err := p.splitter.next()
		if errors.Is(err, io.EOF) {
			// No bytes at all is what a shell's > leaves of a renderer that failed.
			if from.named && p.bytesRead == readBefore {
				return fmt.Errorf("no objects in %s: it is empty; check the step that writes it", from.name)
			}
			return nil
		}
		if err != nil {
			return err
		}
		p.pending.documents = append(p.pending.documents, next)
		if p.pending.size += len(next.text); p.pending.size >= batchBytes {
			if err := p.flush(ctx); err != nil {
				return err
			}
		}
	}
}

func (p *producer) flush(ctx context.Context) error {
	full := p.pending
	p.pending = newBatch()
	for _, queue := range []chan<- *batch{p.ordered, p.work} {
		select {
		case queue <- full:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

var errInputTooLarge = errors.New("the input is larger than 1 GiB in all; wait for it in several runs")

// meter enforces the limit on the whole input, where sizes are not known in advance.
type meter struct {
	stream io.Reader
	total  *int64
}

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.stream.Read(buffer)
	if *m.total += int64(n); *m.total > maxInputBytes {
		return 0, errInputTooLarge
	}
	return n, err
}
