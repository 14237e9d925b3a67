package nixparse

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on a file, far above real code. They bound the memory and the stack that a file can claim.
const (
	// MaxSize is the most bytes.
	MaxSize = 128 << 20
	// MaxDepth is the most levels of nesting, and the most names in an attribute path.
	MaxDepth = 10_000
	// MaxNodes is the most nodes and comments: about as many as 100 MB of typical code has.
	MaxNodes = 10_000_000
)

// ErrLimit is wrapped by the Error for a file that is past a limit, and so may well be valid Nix.
var ErrLimit = errors.New("the file is past a limit of the parser")

// Error says where and why a file is refused.
type Error struct {
	Span    Span
	Message string
	cause   error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns ErrLimit or nil.
func (e *Error) Unwrap() error { return e.cause }

// fail ends the parse; parser.parse recovers the error.
func fail(at Span, format string, args ...any) {
	panic(&Error{Span: at, Message: fmt.Sprintf(format, args...)})
}

func failLimit(at Span, format string, limit int) {
	panic(&Error{Span: at, Message: fmt.Sprintf(format, limit), cause: ErrLimit})
}

func (l *lexer) countNode() {
	l.nodes++
	if l.nodes > MaxNodes {
		l.failTooManyNodes()
	}
}

func (l *lexer) failTooManyNodes() {
	failLimit(spanOf(l.start, l.start), "the file has more than %d million syntax nodes, which is the limit", MaxNodes/1_000_000)
}

func (l *lexer) failAtCharacter() {
	r, size := utf8.DecodeRuneInString(l.src[l.start:])
	at := spanOf(l.start, l.start+size)
	switch {
	case r == utf8.RuneError && size == 1:
		fail(at, "unexpected byte 0x%02X outside a string or comment", l.src[l.start])
	case r == '\'':
		fail(at, `unexpected single quote; a string is written "a" or ''a''`)
	case r > ' ' && r <= '~':
		fail(at, "unexpected character '%c'", r)
	default:
		fail(at, "unexpected character %#U outside a string or comment", r)
	}
}

// unexpected fails at the current token, which is not what the grammar wants.
func (p *parser) unexpected(wanted string) {
	at, found := p.span(), quote(p.text())
	switch {
	case p.kind == tokEOF && p.start < len(p.src):
		at, found = spanOf(p.start, p.start+1), "NUL byte"
	case p.kind == tokEOF && p.lastEnd == 0:
		p.failEmpty()
	case p.kind == tokEOF:
		at, found = spanOf(p.lastEnd, p.lastEnd), "end of file"
	case p.kind == tokQuote || p.kind == tokIndentedQuote:
		found = "string"
	case p.kind.isKeyword():
		found = "keyword " + found
	}
	if p.kind == tokEOF && p.opener != (Span{}) {
		fail(at, "unexpected %s: the %s is never closed", found, p.describe(p.opener))
	}
	fail(at, "unexpected %s, expected %s", found, wanted)
}

func (p *parser) failEmpty() {
	if len(p.comments) > 0 {
		fail(Span{}, "the file holds only comments, and Nix needs an expression")
	}
	fail(Span{}, "the file is empty, and Nix needs an expression")
}

// describe names a token and its place, for a message about another place.
func (p *parser) describe(token Span) string {
	return fmt.Sprintf("%s at %s", quote(p.src[token.Start:token.End]), p.place(token))
}

func (p *parser) place(s Span) string {
	at := NewLines(p.src[:s.Start]).Position(s.Start)
	return fmt.Sprintf("line %d, column %d", at.Line, at.Column)
}

// quote makes source text short and harmless enough for a message.
func quote(text string) string {
	const most = 60
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	escaped := strconv.Quote(text)
	return "'" + strings.ReplaceAll(escaped[1:len(escaped)-1], `\"`, `"`) + "'"
}

// rootCause replaces an error that is only a symptom of how the file was saved.
// The parser had read up to the offset reached.
func rootCause(src string, reached int, err *Error) *Error {
	switch {
	case err.cause != nil:
		return err
	case strings.HasPrefix(src, "\xef\xbb\xbf"):
		return &Error{Span: Span{0, 3}, Message: "the file starts with a byte order mark (BOM), which Nix refuses; save it as UTF-8 without one"}
	case isUTF16(src):
		return &Error{Span: Span{0, 2}, Message: "the file is encoded as UTF-16, which Nix cannot read; save it as UTF-8"}
	}
	if marker, ok := conflictMarker(src, reached); ok {
		return &Error{Span: marker, Message: "the file has a merge conflict marker; resolve the conflict"}
	}
	return err
}

// isUTF16 looks for the byte order mark or, failing that, the NULs beside two ASCII characters.
func isUTF16(src string) bool {
	if strings.HasPrefix(src, "\xff\xfe") || strings.HasPrefix(src, "\xfe\xff") {
		return true
	}
	return len(src) >= 4 && (src[0] == 0) != (src[1] == 0) &&
		(src[0] == 0) == (src[2] == 0) && (src[1] == 0) == (src[3] == 0)
}

// conflictMarker returns the marker that opens the conflict around the offset, or else one on its
// line. Markers elsewhere are no cause: they may be the text of a string.
func conflictMarker(src string, offset int) (marker Span, found bool) {
	for start := 0; start <= offset && start < len(src); {
		end := lineEnd(src, start)
		word, _, _ := strings.Cut(src[start:min(end, start+8)], " ")
		switch {
		case word == "<<<<<<<":
			marker, found = spanOf(start, start+len(word)), true
		case word == ">>>>>>>" && end < offset:
			found = false
		case !found && end >= offset && (word == "=======" || word == "|||||||" || word == ">>>>>>>"):
			return spanOf(start, start+len(word)), true
		}
		start = end + 1
	}
	return marker, found
}
