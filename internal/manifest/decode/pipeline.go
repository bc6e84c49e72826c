package decode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"

	"github.com/kwait/kwait/pkg/target"
)

// batchBytes is large enough to hide the cost of passing a batch between goroutines, and small
// enough that a hundred objects already use several cores.
const batchBytes = 16 << 10

// batch is a run of documents and, once done is closed, what they hold.
type batch struct {
	documents []document
	size      int
	done      chan struct{}
	decoded
	// err comes after the objects in the input.
	err error
}

// decoded is what documents hold.
type decoded struct {
	objects []Object
	notices []string
	// total and lastSource include the objects that the selector leaves out.
	total      int
	lastSource target.Source
	nonEmpty   []*Stream
}

// startPipeline gives the batches in input order. Its small buffer bounds memory.
func startPipeline(ctx context.Context, streams []Stream, options Options) <-chan *batch {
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
		err := p.readAll(ctx, streams)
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
		if err := (decoder{options: options, document: next, batch: b}).decode(typeMeta{}); err != nil {
			b.err = err
			break
		}
	}
	b.documents = nil
}

// producer cuts the streams into batches.
type producer struct {
	ordered, work chan<- *batch
	pending       *batch
	splitter      splitter
	bytesRead     int64
}

func (p *producer) readAll(ctx context.Context, streams []Stream) error {
	for i := range streams {
		if err := p.read(ctx, &streams[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *producer) read(ctx context.Context, stream *Stream) error {
	reader, err := stream.Open(ctx)
	if err != nil {
		return cannotRead(stream, err)
	}
	defer func() { _ = reader.Close() }()

	readBefore := p.bytesRead
	p.splitter.reset(stream, &limitedReader{reader: reader, total: &p.bytesRead})
	for {
		next, err := p.splitter.next()
		if errors.Is(err, io.EOF) {
			// A failed `helm template > FILE` leaves a file of zero bytes.
			if stream.Required && p.bytesRead == readBefore {
				return fmt.Errorf("no objects in %s: it is empty; check the step that writes it", stream.Name)
			}
			return nil
		}
		if err != nil {
			return err
		}
		p.pending.documents = append(p.pending.documents, next)
		p.pending.size += next.size()
		if p.pending.size >= batchBytes {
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

func cannotRead(stream *Stream, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Path == stream.Name {
		err = pathError.Err // The message names the path already.
	}
	return fmt.Errorf("cannot read %s: %w", stream.Name, err)
}

// limitedReader enforces the limit on the whole input, whose size may not be known in advance.
type limitedReader struct {
	reader io.Reader
	total  *int64
}

func (l *limitedReader) Read(buffer []byte) (int, error) {
	n, err := l.reader.Read(buffer)
	*l.total += int64(n)
	if *l.total > MaxInputBytes {
		return 0, ErrInputTooLarge
	}
	return n, err
}
