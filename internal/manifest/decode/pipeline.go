package decode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"runtime"

	"github.com/kwait/kwait/pkg/target"
)

const (
	// batchBytes hides the cost of a goroutine, and lets a hundred objects use several cores.
	batchBytes = 16 << 10
	// maxParallelBytes is the size from which batches are parsed one at a time: a tree can take 200 times its text.
	maxParallelBytes = 128 << 10
)

// batch is the result of decoding some consecutive documents.
type batch struct {
	objects []Object
	notices []string
	// total and nonEmpty include the objects that the selector leaves out.
	total    int
	nonEmpty []*Stream
	// values is what the documents take of an Allowance, and end is the place of the last one.
	values int
	end    target.Source
	// err is the error that ended the batch. Its place in the input is after that of the objects.
	err error
}

func decodeBatch(documents []document, options *Options, readError error) *batch {
	b := &batch{}
	for _, next := range documents {
		b.end = next.at(1)
		if b.err = (decoder{options: options, document: next, batch: b}).decode(typeMeta{}); b.err != nil {
			return b
		}
	}
	b.err = readError
	return b
}

// decodeBatches parses on every core. It gives a channel for each batch, in input order, and only a few ahead.
func decodeBatches(ctx context.Context, streams []Stream, options *Options) <-chan chan *batch {
	ordered := make(chan chan *batch, runtime.GOMAXPROCS(0))
	var pending []document
	size := 0
	flush := func(readError error) bool {
		documents, done := pending, make(chan *batch, 1)
		select {
		case ordered <- done:
		case <-ctx.Done():
			return false
		}
		if size > maxParallelBytes {
			done <- decodeBatch(documents, options, readError)
		} else {
			go func() { done <- decodeBatch(documents, options, readError) }()
		}
		pending, size = nil, 0
		return true
	}
	go func() {
		defer close(ordered)
		for next, err := range documentsOf(ctx, streams, MaxInputBytes) {
			if err != nil {
				flush(err)
				return
			}
			pending, size = append(pending, next), size+next.size()
			if size >= batchBytes && !flush(nil) {
				return
			}
		}
		flush(nil)
	}()
	return ordered
}

// documentsOf gives the documents of one stream after another. An error is the last thing that it gives.
func documentsOf(ctx context.Context, streams []Stream, maxBytes int64) iter.Seq2[document, error] {
	return func(yield func(document, error) bool) {
		var documents splitter
		input := &limitedReader{left: maxBytes}
		read := func(stream *Stream) bool {
			reader, err := stream.Open(ctx)
			if err != nil {
				yield(document{}, cannotRead(stream, err))
				return false
			}
			defer func() { _ = reader.Close() }()
			leftBefore := input.left
			input.reader = reader
			documents.reset(stream, input)
			for {
				next, err := documents.next()
				switch {
				case errors.Is(err, io.EOF) && stream.Required && input.left == leftBefore:
					// A failed `helm template > FILE` leaves a file of zero bytes.
					err = fmt.Errorf("no objects in %s: it is empty; check the step that writes it", stream.Name)
				case errors.Is(err, io.EOF):
					return true
				}
				if !yield(next, err) || err != nil {
					return false
				}
			}
		}
		for i := range streams {
			if !read(&streams[i]) {
				return
			}
		}
	}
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
	left   int64
}

func (l *limitedReader) Read(buffer []byte) (int, error) {
	n, err := l.reader.Read(buffer)
	if l.left -= int64(n); l.left < 0 {
		return 0, ErrInputTooLarge
	}
	return n, err
}
