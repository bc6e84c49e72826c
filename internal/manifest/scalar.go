package manifest

import "bytes"

// cutKey splits "key: rest". It leaves escapes and merge keys to the full parser.
func cutKey(text []byte, inFlow bool) (key, rest []byte, found bool) {
	key, rest, found = cutScalar(text, inFlow)
	if !found || len(text)-len(rest) > longestSimpleKey || len(rest) == 0 || rest[0] != ':' || len(rest) > 1 && rest[1] != ' ' {
		return nil, nil, false
	}
	escaped := (text[0] == '"' || text[0] == '\'') && bytes.ContainsAny(key, `\'`)
	return key, rest[1:], !escaped && string(key) != "<<"
}

// cutScalar takes a scalar that ends on its line, without its quotes and with its escapes.
func cutScalar(text []byte, inFlow bool) (scalar, rest []byte, found bool) {
	if len(text) == 0 {
		return nil, nil, false
	}
	switch text[0] {
	case '"', '\'':
		return cutQuoted(text)
	case '-':
		if len(text) == 1 || text[1] == ' ' {
			return nil, nil, false
		}
	case '?', ':', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`':
		return nil, nil, false
	}
	end := 0
	for i, char := range text {
		switch char {
		case ' ':
			continue
		case ':':
			found = i+1 == len(text) || text[i+1] == ' '
		case '#':
			found = i > end
		case ',', '[', ']', '{', '}', '?':
			found = inFlow
		}
		if found {
			break
		}
		end = i + 1
	}
	return text[:end], text[end:], true
}

// cutQuoted knows only the commonest escapes.
func cutQuoted(text []byte) (scalar, rest []byte, found bool) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		var next byte
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch {
		case quote == '"' && text[i] == '\\':
			if i++; next != '"' && next != '\\' && next != 'n' {
				return nil, nil, false
			}
		case quote == '\'' && text[i] == quote && next == quote:
			i++
		case text[i] == quote:
			return text[1:i], text[i+1:], true
		}
	}
	return nil, nil, false
}

// endsLine tells whether text holds nothing but spaces and a comment.
func endsLine(text []byte) bool {
	content := trimIndent(text)
	return len(content) == 0 || content[0] == '#' && len(content) < len(text)
}

func trimIndent(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}
