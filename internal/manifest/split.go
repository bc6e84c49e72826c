package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/kwait/kwait/internal/textfile"
	"github.com/kwait/kwait/pkg/target"
)

const (
	byteOrderMark = "\ufeff"
	// lookAhead is enough to see past the indentation at the start of a document.
	lookAhead = 256
)

// document is UTF-8 text with "\n" line ends and no document markers.
type document struct {
	source *source
	line   int
	text   []byte
	// maybeJSON tells that it starts like JSON. It may still be YAML in flow style.
	maybeJSON bool
}

// at turns a line of the document, counted from 1, into a place in the input.
func (d document) at(line int) target.Source {
	if d.source.generated {
		return target.Source{File: d.source.name}
	}
	return target.Source{File: d.source.name, Line: d.line + line - 1}
}

// splitter cuts a stream into documents without parsing them. That is sound
// because YAML allows "---" or "..." at the start of a line nowhere else, not
// even in a block scalar.
type splitter struct {
	source *source
	reader *bufio.Reader
	// err is kept because bufio reports an error once, and Peek may use that up.
	err     error
	line    int
	midLine bool
	text    []byte
}

func (s *splitter) reset(from *source, stream io.Reader) {
	if s.reader == nil {
		s.reader = bufio.NewReaderSize(nil, 64<<10)
	}
	s.reader.Reset(&lineFeeds{stream: textfile.NewReader(stream)})
	s.source, s.err, s.line, s.midLine = from, nil, 1, false
}

// next gives io.EOF after the last document. Any other error ends the input.
func (s *splitter) next() (document, error) {
	s.skipToContent()
	next := document{source: s.source, line: s.line}
	head := s.peek(lookAhead)
	if next.maybeJSON = startsLikeJSON(head); next.maybeJSON {
		s.takeBrackets()
	} else {
		for len(head) > 0 && !s.tooLarge() && (s.midLine || !isMarker(head)) {
			s.takeLine()
			head = s.peekLine(len("--- "))
		}
	}

	switch {
	case s.tooLarge():
		return document{}, errorAt(next.at(1), "the document is larger than 16 MiB; give each object a document of its own")
	case s.err != nil && !errors.Is(s.err, io.EOF):
		return document{}, fmt.Errorf("cannot read %s: %w", s.source.name, withoutPath(s.err))
	case len(s.text) == 0:
		return document{}, io.EOF
	}
	next.text = bytes.Clone(s.text)
	return next, nil
}

// skipToContent passes markers, blank lines, comments and version directives.
func (s *splitter) skipToContent() {
	for s.text = s.text[:0]; !s.tooLarge(); {
		head := s.peekLine(lookAhead)
		rest := bytes.TrimLeft(head, " \t")
		switch {
		case !s.midLine && isMarker(head):
			_, _ = s.reader.Discard(len("---"))
			s.text, s.midLine = s.text[:0], true
		case len(rest) > 0 && (rest[0] == '\n' || rest[0] == '#'), bytes.HasPrefix(head, []byte("%YAML ")):
			s.takeLine()
		default:
			s.text = s.text[:0]
			return
		}
	}
}

func (s *splitter) tooLarge() bool {
	return len(s.text) > maxDocumentBytes
}

func (s *splitter) peek(size int) []byte {
	if s.err != nil {
		size = min(size, s.reader.Buffered())
	}
	head, err := s.reader.Peek(size)
	if err != nil {
		s.err = err
	}
	return head
}

// peekLine drops the byte order mark that joining files leaves at the start of a line.
func (s *splitter) peekLine(size int) []byte {
	head := s.peek(size)
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		_, _ = s.reader.Discard(len(byteOrderMark))
		return s.peek(size)
	}
	return head
}

// buffered gives all that can be had without waiting, and something unless the stream has ended.
func (s *splitter) buffered() []byte {
	s.peek(1)
	return s.peek(s.reader.Buffered())
}

func (s *splitter) take(text []byte) {
	s.text = append(s.text, text...)
	_, _ = s.reader.Discard(len(text))
}

func (s *splitter) takeLine() {
	for chunk := s.buffered(); len(chunk) > 0 && !s.tooLarge(); chunk = s.buffered() {
		if end := bytes.IndexByte(chunk, '\n'); end >= 0 {
			s.take(chunk[:end+1])
			s.line, s.midLine = s.line+1, false
			return
		}
		s.take(chunk)
	}
}

// takeBrackets takes one JSON value, since the next may follow with no marker.
func (s *splitter) takeBrackets() {
	var open brackets
	for chunk := s.buffered(); len(chunk) > 0 && !s.tooLarge(); chunk = s.buffered() {
		size, closed := open.scan(chunk)
		s.take(chunk[:size])
		if closed {
			break
		}
	}
	s.line, s.midLine = s.line+bytes.Count(s.text, []byte("\n")), true
}

// brackets is the state of a search for the end of a JSON value.
type brackets struct {
	depth            int
	quoted, escaping bool
}

func (b *brackets) scan(chunk []byte) (size int, closed bool) {
	for i, char := range chunk {
		switch {
		case b.escaping:
			b.escaping = false
		case char == '"':
			b.quoted = !b.quoted
		case b.quoted:
			b.escaping = char == '\\'
		case char == '{' || char == '[':
			b.depth++
		case char == '}' || char == ']':
			if b.depth--; b.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(chunk), false
}

func isMarker(head []byte) bool {
	if len(head) < 3 || string(head[:3]) != "---" && string(head[:3]) != "..." {
		return false
	}
	// kubectl needs no space before a comment here.
	return len(head) == 3 || head[3] == '\n' || head[3] == ' ' || head[3] == '\t' || head[3] == '#' && head[0] == '-'
}

func startsLikeJSON(head []byte) bool {
	const space = " \t\n"
	inside, isObject := bytes.CutPrefix(bytes.TrimLeft(head, "["+space), []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimLeft(inside, space), []byte(`"`))
}

// lineFeeds turns the other two line ends of YAML, CRLF and CR, into LF.
type lineFeeds struct {
	stream      io.Reader
	afterReturn bool
}

func (l *lineFeeds) Read(buffer []byte) (int, error) {
	n, err := l.stream.Read(buffer)
	if !l.afterReturn && bytes.IndexByte(buffer[:n], '\r') < 0 {
		return n, err
	}
	kept := buffer[:0]
	for _, char := range buffer[:n] {
		switch {
		case char == '\r':
			kept = append(kept, '\n')
		case char != '\n' || !l.afterReturn:
			kept = append(kept, char)
		}
		l.afterReturn = char == '\r'
	}
	return len(kept), err
}
