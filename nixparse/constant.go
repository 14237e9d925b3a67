package nixparse

import (
	"iter"
	"math"
	"strings"
)

// Constant returns the value of a string that has no interpolation, with escapes decoded and
// indentation stripped.
func (s *String) Constant() (string, bool) {
	if len(s.Parts) == 0 {
		return "", true
	}
	text, ok := s.Parts[0].(*Text)
	if !ok || len(s.Parts) > 1 {
		return "", false
	}
	if !s.Indented {
		return unescape(text.Raw), true
	}
	var value strings.Builder
	for each := range s.stripped() {
		value.WriteString(each.text)
	}
	return value.String(), true
}

// unescape decodes the text of a double-quoted string.
func unescape(raw string) string {
	if strings.IndexByte(raw, '\\') < 0 && strings.IndexByte(raw, '\r') < 0 {
		return raw
	}
	value := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '\\':
			i++
			value = append(value, escapedByte(raw[i]))
		case c != '\r':
			value = append(value, c)
		case byteAt(raw, i+1) != '\n':
			value = append(value, '\n')
		}
	}
	return string(value)
}

// escapedByte returns what c stands for after a backslash.
func escapedByte(c byte) byte {
	switch c {
	case 'n':
		return '\n'
	case 'r':
		return '\r'
	case 't':
		return '\t'
	}
	return c
}

// A piece is one token of an indented string as Nix's lexer cuts it.
// The cuts show in the value, and in whether an attribute name is static.
type piece struct {
	text  string
	plain bool // text is as written, not an escape
	last  bool
	expr  Expr // instead of text
}

func (s *String) pieces() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for i, part := range s.Parts {
			switch part := part.(type) {
			case *Interpolation:
				if !yield(piece{expr: part.Expr}) {
					return
				}
			case *Text:
				rest := part.Raw
				if after, blank := strings.CutPrefix(strings.TrimLeft(rest, " "), "\n"); blank && i == 0 {
					rest = after
				}
				for rest != "" {
					first, length := firstPiece(rest)
					rest = rest[length:]
					first.last = rest == "" && i == len(s.Parts)-1
					if !yield(first) {
						return
					}
				}
			}
		}
	}
}

func firstPiece(raw string) (first piece, length int) {
	switch {
	case strings.HasPrefix(raw, "''$"):
		return piece{text: "$"}, 3
	case strings.HasPrefix(raw, "'''"):
		return piece{text: "''"}, 3
	case strings.HasPrefix(raw, `''\`):
		return piece{text: string([]byte{escapedByte(raw[3])})}, 4
	}
	for {
		length = stopsIndented.find(raw, length)
		following := byteAt(raw, length+1)
		if following == 0 || following == '\'' || following == '$' && raw[length] == '\'' {
			break
		}
		length += 2
	}
	if length == 0 { // a lone $ or '
		return piece{text: raw[:1]}, 1
	}
	return piece{text: raw[:length], plain: true}, length
}

// indentation returns the fewest spaces that begin a line of s that holds more than spaces.
func (s *String) indentation() int {
	least, spaces, inMargin := math.MaxInt, 0, true
	for each := range s.pieces() {
		text := each.text
		if !each.plain {
			text = "x" // whatever it stands for, it counts as content
		}
		for i := range len(text) {
			switch c := text[i]; {
			case c == '\n':
				spaces, inMargin = 0, true
			case inMargin && c == ' ':
				spaces++
			case inMargin:
				least, inMargin = min(least, spaces), false
			}
		}
	}
	return least
}

// stripped yields the pieces of an indented string that are left once the indentation is gone.
func (s *String) stripped() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		indentation := s.indentation()
		toDrop := indentation
		for each := range s.pieces() {
			kept := make([]byte, 0, len(each.text))
			for _, c := range []byte(each.text) {
				switch {
				case c == ' ' && toDrop > 0:
					toDrop--
					continue
				case c == '\n':
					toDrop = indentation
				default:
					toDrop = 0
				}
				kept = append(kept, c)
			}
			each.text = string(kept)
			if trimmed := strings.TrimRight(each.text, " "); each.last && strings.HasSuffix(trimmed, "\n") {
				each.text = trimmed
			}
			if each.expr != nil {
				toDrop = 0
			}
			if (each.expr != nil || each.text != "") && !yield(each) {
				return
			}
		}
	}
}
