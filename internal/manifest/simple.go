package manifest

import (
	"bytes"
	"strings"
)

const (
	// YAML allows 1024 characters before a key's colon.
	longestSimpleKey = 1000
	deepestSimple    = 100
	// endOfText is the column once no line is left.
	endOfText = -1
)

// simpleParser reads the YAML that nearly all manifests are written in: block
// collections, block scalars, and other values that fit on their line. It checks
// every line, but builds nothing for the fields that are not kept, which makes it
// five times as fast as the full parser, which would take most of a large wait.
//
// It reports no errors. At anything else it gives up, and the full parser reads
// the document. FuzzSimpleParser holds the two to the same result.
type simpleParser struct {
	// content is the current line from its column on, and rest is what follows it.
	content, rest []byte
	line, column  int
	depth         int
	gaveUp        bool
}

// want tells whether to build a value, and which of its fields.
type want struct {
	shape shape
	kept  bool
}

func (w want) field(key []byte) want {
	if !w.kept {
		return w
	}
	inner, kept := w.shape.field(string(key))
	return want{shape: inner, kept: kept}
}

func parseSimple(text []byte, keep shape) (root node, understood bool) {
	if !isSimpleText(text) {
		return node{}, false
	}
	p := simpleParser{rest: text}
	if p.advance(); p.column != 0 {
		return node{}, false
	}
	root = p.collection(want{shape: keep, kept: true})
	return root, !p.gaveUp && p.column == endOfText
}

// isSimpleText rules out tabs, and whatever YAML forbids or takes for a line break.
func isSimpleText(text []byte) bool {
	for _, char := range string(text) {
		if (char < ' ' || char > '~') && char != '\n' && (char < 0xa0 || char == 0x2028 || char == 0x2029 || char >= 0xfeff && char <= 0xffff) {
			return false
		}
	}
	return true
}

// giveUp also ends every loop of the parser.
func (p *simpleParser) giveUp() node {
	p.gaveUp, p.column, p.rest = true, endOfText, nil
	return node{}
}

// advance moves to the next line that is neither blank nor a comment.
func (p *simpleParser) advance() {
	for len(p.rest) > 0 {
		var line []byte
		line, p.rest, _ = bytes.Cut(p.rest, []byte("\n"))
		p.line++
		if p.content = trimIndent(line); len(p.content) > 0 && p.content[0] != '#' {
			if p.column = len(line) - len(p.content); isMarker(line) {
				p.giveUp()
			}
			return
		}
	}
	p.column = endOfText
}

func (p *simpleParser) atItem() bool {
	return p.content[0] == '-' && (len(p.content) == 1 || p.content[1] == ' ')
}

// collection reads the mapping or sequence that starts at the current column.
func (p *simpleParser) collection(w want) node {
	if p.depth++; p.depth > deepestSimple {
		return p.giveUp()
	}
	column, isSequence := p.column, p.atItem()
	parsed, next := node{kind: mappingNode, line: p.line}, p.field
	if isSequence {
		parsed.kind, next = sequenceNode, p.item
	}
	for p.column == column && p.atItem() == isSequence {
		if child, kept := next(w); kept {
			parsed.children = append(parsed.children, child)
		}
	}
	if p.depth--; p.column > column {
		return p.giveUp()
	}
	return parsed
}

func (p *simpleParser) field(w want) (field node, kept bool) {
	line, column := p.line, p.column
	key, text, found := cutKey(p.content, false)
	if !found {
		return p.giveUp(), false
	}
	w = w.field(key)
	if !endsLine(text) {
		field = p.value(trimIndent(text), w)
	} else if p.advance(); p.column > column || p.column == column && p.atItem() {
		field = p.collection(w)
	}
	if w.kept {
		field.key, field.line = string(key), line
	}
	return field, w.kept
}

func (p *simpleParser) item(w want) (item node, kept bool) {
	column := p.column
	if endsLine(p.content[1:]) {
		if p.advance(); p.column <= column {
			return p.giveUp(), false
		}
		return p.collection(w), w.kept
	}
	text := trimIndent(p.content[1:])
	if _, _, isMapping := cutKey(text, false); !isMapping {
		return p.value(text, w), w.kept
	}
	p.column, p.content = column+len(p.content)-len(text), text
	return p.collection(w), w.kept
}

// value reads a value that starts on the current line, and moves past it.
func (p *simpleParser) value(text []byte, w want) node {
	var parsed node
	if text[0] == '|' || text[0] == '>' {
		parsed = p.blockScalar(text, w)
	} else if parsed, text = p.inline(text, w, false); !endsLine(text) {
		return p.giveUp()
	}
	p.advance()
	return parsed
}

func (p *simpleParser) blockScalar(header []byte, w want) node {
	parsed := node{kind: stringNode, line: p.line}
	folded := header[0] == '>'
	header, strip := bytes.CutPrefix(header[1:], []byte("-"))
	first := trimIndent(p.rest)
	indent := len(p.rest) - len(first)
	if !endsLine(header) || folded && w.kept || indent <= p.column || len(first) == 0 || first[0] == '\n' {
		return p.giveUp()
	}
	var text []byte
	for len(p.rest) > 0 {
		line, rest, ended := bytes.Cut(p.rest, []byte("\n"))
		if content := trimIndent(line); len(content) > 0 && len(line)-len(content) < indent {
			break
		}
		if !ended {
			return p.giveUp()
		}
		if p.rest, p.line = rest, p.line+1; w.kept {
			text = append(append(text, line[min(indent, len(line)):]...), '\n')
		}
	}
	if parsed.text = string(bytes.TrimRight(text, "\n")); !strip {
		parsed.text += "\n"
	}
	return parsed
}

// inline reads a scalar or a flow collection, and gives what is left of the line.
func (p *simpleParser) inline(text []byte, w want, inFlow bool) (parsed node, rest []byte) {
	if len(text) > 0 && (text[0] == '[' || text[0] == '{') {
		return p.flow(text, w)
	}
	scalar, rest, found := cutScalar(text, inFlow)
	if !found {
		return p.giveUp(), nil
	}
	if !w.kept {
		return node{}, rest
	}
	parsed = node{line: p.line, text: string(scalar)}
	switch text[0] {
	case '\'':
		parsed.kind, parsed.text = stringNode, strings.ReplaceAll(parsed.text, "''", "'")
	case '"':
		if parsed.kind = stringNode; strings.Contains(parsed.text, `\`) {
			parsed.text = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n").Replace(parsed.text)
		}
	}
	return parsed, rest
}

func (p *simpleParser) flow(text []byte, w want) (parsed node, rest []byte) {
	parsed, closer := node{kind: sequenceNode, line: p.line}, []byte("]")
	if text[0] == '{' {
		parsed.kind, closer = mappingNode, []byte("}")
	}
	if p.depth++; p.depth > deepestSimple {
		return p.giveUp(), nil
	}
	for text = trimIndent(text[1:]); !bytes.HasPrefix(text, closer); {
		var key []byte
		var child node
		inner, found := w, true
		if parsed.kind == mappingNode {
			key, text, found = cutKey(text, true)
			inner = w.field(key)
		}
		if child, text = p.inline(trimIndent(text), inner, true); inner.kept {
			child.key = string(key)
			parsed.children = append(parsed.children, child)
		}
		after, more := bytes.CutPrefix(trimIndent(text), []byte(","))
		if text = trimIndent(after); !found || p.gaveUp || !more && !bytes.HasPrefix(text, closer) {
			return p.giveUp(), nil
		}
	}
	p.depth--
	return parsed, text[1:]
}
