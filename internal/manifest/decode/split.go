package decode

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/kwait/kwait/internal/textfile"
	"github.com/kwait/kwait/pkg/target"
)

const (
	byteOrderMark = "\ufeff"
	// sourceComment is how Helm names the template that a document came from.
	sourceComment = "# Source: "
	// lookAhead is enough to see past the indentation at the start of a document.
	lookAhead = 256
)

var newline = []byte("\n")

// document is UTF-8 text with "\n" line ends and no document markers.
type document struct {
	stream *Stream
	line   int
	// text lacks the items, if any were taken out.
	text  []byte
	items []listItem
	// maybeJSON tells that it starts like JSON. It may still be YAML in flow style.
	maybeJSON bool
	// renderedFrom is the file in its "# Source:" comment.
	renderedFrom string
}

// at turns a line of the document, counted from 1, into a place in the input.
func (d document) at(line int) target.Source {
	if d.stream.Rendered {
		return target.Source{File: cmp.Or(d.renderedFrom, d.stream.Name)}
	}
	return target.Source{File: d.stream.Name, Line: d.line + line - 1}
}

// splitter cuts a stream into documents without parsing them. That is sound
// because YAML allows "---" or "..." at the start of a line nowhere else, not
// even in a block scalar.
type splitter struct {
	stream *Stream
	reader *bufio.Reader
	// err is kept because bufio reports an error once, and Peek may use that up.
	err     error
	line    int
	midLine bool

	// text and items are those of the document so far.
	text  []byte
	items []listItem
	// item is the one being read, or nil. Its text is still at the end of the document's.
	item *listItem
}

func (s *splitter) reset(stream *Stream, reader io.Reader) {
	if s.reader == nil {
		s.reader = bufio.NewReaderSize(nil, 64<<10)
	}
	s.reader.Reset(&lineFeeds{stream: textfile.NewReader(reader)})
	s.stream, s.err, s.line, s.midLine = stream, nil, 1, false
}

// next gives io.EOF after the last document. Any other error ends the input.
func (s *splitter) next() (document, error) {
	s.items = nil
	renderedFrom := s.skipToContent()
	next := document{stream: s.stream, line: s.line, renderedFrom: renderedFrom}
	next.maybeJSON = startsLikeJSON(s.peek(lookAhead))
	if next.maybeJSON {
		s.takeJSON()
	} else {
		s.takeYAML()
	}

	switch {
	case len(s.items) > maxObjects:
		return document{}, tooManyObjects(next.at(1))
	case s.overLimit() && s.item != nil:
		next.line = s.item.line
		return document{}, errorAt(next.at(1),
			"this item of a List is larger than 16 MiB; give each object an item of its own")
	case s.overLimit():
		return document{}, documentTooLarge(next.at(1))
	case s.err != nil && !errors.Is(s.err, io.EOF):
		return document{}, cannotRead(s.stream, s.err)
	case len(s.text) == 0 && len(s.items) == 0:
		return document{}, io.EOF
	}
	if !next.maybeJSON && !bytes.HasSuffix(s.text, newline) {
		s.text = append(s.text, '\n') // kubectl ends every line, and a block scalar keeps that line break.
	}
	s.endItem(len(s.text))
	next.text, next.items = bytes.Clone(s.text), s.items
	return next, nil
}

// skipToContent passes markers, blank lines, comments and version directives.
// It gives the file of the first "# Source:" comment after the last marker.
func (s *splitter) skipToContent() (renderedFrom string) {
	s.text = s.text[:0]
	for !s.overLimit() {
		head := s.peekLine(lookAhead)
		rest := bytes.TrimLeft(head, " \t")
		switch {
		case !s.midLine && isMarker(head):
			_, _ = s.reader.Discard(len("---"))
			s.text, s.midLine, renderedFrom = s.text[:0], true, ""
		case len(rest) > 0 && (rest[0] == '\n' || rest[0] == '#'), bytes.HasPrefix(head, []byte("%YAML ")):
			file, found := bytes.CutPrefix(s.takeLine(), []byte(sourceComment))
			if found && renderedFrom == "" {
				renderedFrom = string(bytes.TrimSpace(file))
			}
		default:
			s.text = s.text[:0]
			return renderedFrom
		}
	}
	return ""
}

func (s *splitter) overLimit() bool {
	size := len(s.text)
	if s.item != nil {
		size -= s.item.offset
	}
	return size > maxDocumentBytes || len(s.items) > maxObjects
}

// endItem takes the item being read, which ends at an offset, out of the document's text.
func (s *splitter) endItem(end int) {
	if s.item == nil {
		return
	}
	s.item.text = bytes.Clone(s.text[s.item.offset:end])
	s.text = append(s.text[:s.item.offset], s.text[end:]...)
	s.items, s.item = append(s.items, *s.item), nil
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

// buffered gives all the bytes that can be had without waiting, and at least one unless the stream has ended.
func (s *splitter) buffered() []byte {
	s.peek(1)
	return s.peek(s.reader.Buffered())
}

func (s *splitter) take(text []byte) {
	s.text = append(s.text, text...)
	s.line += bytes.Count(text, newline)
	_, _ = s.reader.Discard(len(text))
}

func (s *splitter) takeLine() (line []byte) {
	start := len(s.text)
	for chunk := s.buffered(); len(chunk) > 0 && !s.overLimit(); chunk = s.buffered() {
		if end := bytes.IndexByte(chunk, '\n'); end >= 0 {
			s.take(chunk[:end+1])
			s.midLine = false
			break
		}
		s.take(chunk)
	}
	return s.text[start:]
}

// takeYAML takes the lines up to the next marker.
func (s *splitter) takeYAML() {
	list := blockList{open: !s.midLine, indent: -1}
	for !s.overLimit() {
		head := s.peekLine(len("--- "))
		if len(head) == 0 || !s.midLine && isMarker(head) {
			return
		}
		number := s.line
		line := s.takeLine()
		ends, starts := list.next(line)
		if ends {
			s.endItem(len(s.text) - len(line))
		}
		if starts {
			s.item = &listItem{offset: len(s.text) - len(line), line: number}
		}
	}
}

// takeJSON takes one value, since the next may follow with no marker.
func (s *splitter) takeJSON() {
	s.midLine = true
	var scanner bracketScanner
	listDepth := 0 // The depth inside the array of items, or 0 outside it.
	for chunk := s.buffered(); len(chunk) > 0 && !s.overLimit(); chunk = s.buffered() {
		size, bracket := scanner.next(chunk)
		s.take(chunk[:size])
		switch depth := scanner.depth; {
		case bracket == 0 || s.overLimit():
		case depth == 0:
			return
		case bracket == '[' && (depth == 1 || depth == 2 && opensItems(s.text)):
			listDepth = depth
		case bracket == '{' && listDepth > 0 && depth == listDepth+1:
			s.item = &listItem{offset: len(s.text) - 1, line: s.line}
		case depth == listDepth:
			s.endItem(len(s.text))
		case depth < listDepth:
			listDepth = 0
		}
	}
}

// bracketScanner finds the brackets of JSON text that are outside its strings.
type bracketScanner struct {
	depth            int
	quoted, escaping bool
}

// next gives the first bracket, and the size of the chunk up to and including it. With no bracket it gives 0 for that.
func (b *bracketScanner) next(chunk []byte) (size int, bracket byte) {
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
			return i + 1, char
		case char == '}' || char == ']':
			b.depth--
			return i + 1, char
		}
	}
	return len(chunk), 0
}

func isMarker(head []byte) bool {
	if len(head) < 3 || string(head[:3]) != "---" && string(head[:3]) != "..." {
		return false
	}
	// kubectl needs no space before a comment here.
	if bytes.HasPrefix(head, []byte("---#")) {
		return true
	}
	return len(head) == 3 || head[3] == '\n' || head[3] == ' ' || head[3] == '\t'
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
