package decode

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// The splitter takes the items out of what looks like a List, and each is parsed alone. So the size
// limit holds for an item, and the parser's tree, at some twenty times its text, is never a whole List's.

// listItem is an item that was taken out of a document's text.
type listItem struct {
	// offset is where it stood in what is left of that text.
	offset int
	// line is its first line in the stream.
	line int
	text []byte
}

// joinItems gives the document with its items put back, each in the form that render gives it.
func (d document) joinItems(render func(item []byte) []byte) document {
	var text []byte
	copied := 0
	for _, item := range d.items {
		text = append(text, d.text[copied:item.offset]...)
		text = append(text, render(item.text)...)
		copied = item.offset
	}
	d.text, d.items = append(text, d.text[copied:]...), nil
	return d
}

// whole gives the document as it was written.
func (d document) whole() document {
	return d.joinItems(func(item []byte) []byte { return item })
}

// outline gives the document with null for each item, and with every line where it was.
func (d document) outline() document {
	return d.joinItems(func(item []byte) []byte {
		empty := []byte("null")
		if !d.maybeJSON {
			empty = item[:bytes.IndexByte(item, '-')+1]
		}
		return slices.Concat(empty, bytes.Repeat(newline, bytes.Count(item, newline)))
	})
}

// size counts the items too.
func (d document) size() int {
	size := len(d.text)
	for _, item := range d.items {
		size += len(item.text)
	}
	return size
}

var errNotAList = errors.New("the document is not a List of the items that were taken out of it")

// decodeList decodes a document whose items were taken out. The splitter does not parse, so it may have cut wrongly,
// and an alias may refer to another item. After an error the document is decoded again whole, if the limits allow.
func (d decoder) decodeList() error {
	before := *d.batch
	err := d.decodeItemByItem()
	switch isNoList := errors.Is(err, errNotAList); {
	case err == nil, errors.Is(err, ErrAllowance):
		return err
	case d.document.size() > maxDocumentBytes && isNoList:
		return documentTooLarge(d.document.at(1))
	case d.document.size() > maxDocumentBytes, !isNoList && countValues(d.document.whole().text) > maxDocumentValues:
		return err
	default:
		*d.batch, d.document = before, d.document.whole()
		return d.decode(typeMeta{})
	}
}

func (d decoder) decodeItemByItem() error {
	items := d.document.items
	d.document = d.document.outline()
	inherited, err := d.readOutline(len(items))
	if err != nil {
		return err
	}
	for _, item := range items {
		d.document.line, d.document.text = item.line, item.text
		if err := d.decode(inherited); err != nil {
			return err
		}
	}
	return nil
}

// readOutline checks that the document is a List or a sequence of count nulls, and gives what its items inherit.
func (d decoder) readOutline(count int) (inherited typeMeta, err error) {
	roots, err := d.parse()
	if err != nil {
		return typeMeta{}, err
	}
	if len(roots) != 1 {
		return typeMeta{}, errNotAList
	}
	sequence := roots[0]
	if root := roots[0]; root.Kind == yaml.MappingNode {
		meta, err := d.readTypeMeta(root, typeMeta{})
		if err != nil {
			return typeMeta{}, err
		}
		if !isList(root, meta.kind) {
			return typeMeta{}, errNotAList
		}
		sequence, inherited = root.get("items"), meta.ofItems()
	}
	items := sequence.items()
	if len(items) != count || slices.ContainsFunc(items, func(item node) bool { return !item.isNull() }) {
		return typeMeta{}, errNotAList
	}
	return inherited, nil
}

// blockList follows the lines of a YAML document, to find the items under "items:" or at its top.
type blockList struct {
	// open tells that the next line may start an item.
	open bool
	// indent is the column of the items' dashes, once one was seen, or else -1.
	indent int
}

var itemsKeyLine = regexp.MustCompile(`^["']?items["']?:(\s+#.*)?\s*$`)

// next takes a line, and tells whether an item ends before it and whether one starts with it.
func (l *blockList) next(line []byte) (ends, starts bool) {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	content = bytes.TrimSpace(content)
	inItem := l.indent >= 0
	if len(content) == 0 || content[0] == '#' || inItem && indent > l.indent {
		return false, false
	}
	isDash := content[0] == '-' && (len(content) == 1 || content[1] == ' ')
	if l.open && isDash && (!inItem || indent == l.indent) {
		l.indent = indent
		return inItem, true
	}
	*l = blockList{open: indent == 0 && itemsKeyLine.Match(line), indent: -1}
	return inItem, false
}

// opensItems tells whether JSON text ends with the bracket after the key "items".
func opensItems(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(text[:len(text)-1], ": \t\n"), []byte(`"items"`))
}
