package nixparse

// The lexer runs one token ahead of the parser and never backs up. It has no modes: when the
// current token opens a string or a path, the parser reads the text itself and then resumes it.
//
// Nix takes the longest match, so `a.b/c` is a path and `x:x` a URI. Both begin with a run of path
// characters, and the byte after the run decides. The lexer remembers the run, or else `1+1+1+…`
// would be scanned to its end once for each token.

import (
	"math"
	"strconv"
	"strings"
)

type lexer struct {
	src string

	kind       tokenKind // the current token
	start, end int
	lastEnd    int // where the token before it ends

	runEnd      int // the end of the latest run of path characters
	schemeStart int // from here on that run has no underscore, which a URI's scheme cannot hold

	onName func(string)

	comments []Span
	nodes    int // comments included
}

func (l *lexer) span() Span   { return spanOf(l.start, l.end) }
func (l *lexer) text() string { return l.src[l.start:l.end] }

// punctuation holds the tokens that are one byte long whatever follows.
var punctuation = [256]tokenKind{
	'(': tokOpenParen, ')': tokCloseParen, '[': tokOpenBracket, ']': tokCloseBracket,
	'{': tokOpenBrace, '}': tokCloseBrace, '"': tokQuote, ',': tokComma, ':': tokColon,
	';': tokSemicolon, '@': tokAt, '?': tokQuestion, '*': tokOperator + tokenKind(Multiply),
}

// next moves to the next token.
func (l *lexer) next() {
	src, i := l.src, l.end
	l.lastEnd = i
	for {
		i = space.skip(src, i)
		c := byteAt(src, i)
		l.start = i
		switch {
		case identifierStart.has(c):
			end := identifierChar.skip(src, i+1)
			if !extendsWord.has(byteAt(src, end)) || !l.pathOrURI() {
				l.kind, l.end = wordKind(src[i:end]), end
				if l.onName != nil {
					l.onName(src[i:end])
				}
			}
		case punctuation[c] != tokEOF:
			l.kind, l.end = punctuation[c], i+1
		case c == '=' && byteAt(src, i+1) != '=':
			l.kind, l.end = tokAssign, i+1
		case c == '.' && i < l.runEnd && identifierStart.has(byteAt(src, i+1)): // this run is known to be no path
			l.kind, l.end = tokDot, i+1
		case startsComment(src, i):
			i = l.comment()
			continue
		default:
			l.rareToken(c)
		}
		return
	}
}

// peek returns the offset of the first byte from i on that is neither space nor comment.
func (l *lexer) peek(i int) int {
	for {
		i = space.skip(l.src, i)
		if !startsComment(l.src, i) {
			return i
		}
		i, _ = commentEnd(l.src, i)
	}
}

func (l *lexer) peekByte(i int) byte { return byteAt(l.src, l.peek(i)) }

func startsComment(src string, i int) bool {
	c := byteAt(src, i)
	return c == '#' || c == '/' && byteAt(src, i+1) == '*'
}

func commentEnd(src string, start int) (end int, closed bool) {
	if src[start] == '#' {
		return lineEnd(src, start), true
	}
	length := strings.Index(src[start+2:], "*/")
	if length < 0 {
		return len(src), false
	}
	return start + length + len("/**/"), true
}

// lineEnd returns the offset of the first CR or LF from i on, or len(src).
func lineEnd(src string, i int) int {
	// A window at a time, or each line of a file without any LF would be searched to the file's end.
	for ; i < len(src); i += 256 {
		window := src[i:min(i+256, len(src))]
		lf := strings.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := strings.IndexByte(window, '\r'); cr >= 0 {
			return i + cr
		}
		if lf >= 0 {
			return i + lf
		}
	}
	return len(src)
}

func (l *lexer) comment() (end int) {
	end, closed := commentEnd(l.src, l.start)
	if !closed {
		fail(spanOf(l.start, l.start+2), "the comment opened by '/*' is never closed")
	}
	l.countNode()
	l.comments = append(l.comments, spanOf(l.start, end))
	return end
}

// pathOrURI reads a path or a URI if one starts here.
func (l *lexer) pathOrURI() bool {
	src, start := l.src, l.start
	if start >= l.runEnd {
		l.runEnd, l.schemeStart = pathChar.skip(src, start), -1
	}
	switch end := l.runEnd; byteAt(src, end) {
	case '/':
		return l.pathFrom(end)
	case ':':
		if !uriChar.has(byteAt(src, end+1)) {
			return false
		}
		if l.schemeStart < 0 {
			l.schemeStart = start + strings.LastIndexByte(src[start:end], '_') + 1
		}
		if start >= l.schemeStart && letter.has(src[start]) {
			l.kind, l.end = tokURI, uriChar.skip(src, end+1)
			return true
		}
	}
	return false
}

// pathFrom reads a path if the slash at that offset is the first of one.
func (l *lexer) pathFrom(slash int) bool {
	if !pathChar.has(byteAt(l.src, slash+1)) && !startsInterpolation(l.src, slash+1) {
		return false
	}
	l.kind, l.end = tokPath, pathTextEnd(l.src, slash)
	return true
}

func pathTextEnd(src string, i int) int {
	for byteAt(src, i) == '/' || pathChar.has(byteAt(src, i)) {
		i++
	}
	return i
}

func startsInterpolation(src string, i int) bool {
	return byteAt(src, i) == '$' && byteAt(src, i+1) == '{'
}

// searchPath reads <a/b> if it starts here.
func (l *lexer) searchPath() bool {
	for i := l.start; pathChar.has(byteAt(l.src, i+1)); {
		i = pathChar.skip(l.src, i+1)
		if c := byteAt(l.src, i); c == '>' {
			l.kind, l.end = tokSearchPath, i+1
			return true
		} else if c != '/' {
			break
		}
	}
	return false
}

// rareToken reads a token that begins with c and is neither a word nor plain punctuation.
func (l *lexer) rareToken(c byte) {
	following := byteAt(l.src, l.start+1)
	switch {
	case c == 0: // Nix takes a NUL between tokens for the end of the file
		l.kind, l.end = tokEOF, l.start
	case (c == '/' || pathChar.has(c)) && l.pathOrURI():
	case c == '~' && following == '/' && l.pathFrom(l.start+1):
	case c == '<' && l.searchPath():
	case digit.has(c) || c == '.' && digit.has(following):
		l.number()
	default:
		l.symbol(c)
	}
}

type symbol struct {
	text string
	kind tokenKind
}

// symbols lists tokens by their first byte, the longest first.
var symbols = [256][]symbol{
	'.':  {{"...", tokEllipsis}, {".", tokDot}},
	'$':  {{"${", tokInterpolate}},
	'\'': {{"''", tokIndentedQuote}},
	'=':  {{"==", operatorToken(Equal)}},
	'!':  {{"!=", operatorToken(NotEqual)}, {"!", operatorToken(Not)}},
	'<':  {{"<=", operatorToken(LessEqual)}, {"<|", operatorToken(PipeFrom)}, {"<", operatorToken(Less)}},
	'>':  {{">=", operatorToken(GreaterEqual)}, {">", operatorToken(Greater)}},
	'&':  {{"&&", operatorToken(And)}},
	'|':  {{"||", operatorToken(Or)}, {"|>", operatorToken(PipeInto)}},
	'+':  {{"++", operatorToken(Concat)}, {"+", operatorToken(Add)}},
	'-':  {{"->", operatorToken(Implies)}, {"-", operatorToken(Subtract)}},
	'/':  {{"//", operatorToken(Update)}, {"/", operatorToken(Divide)}},
}

func (l *lexer) symbol(first byte) {
	for _, s := range symbols[first] {
		if strings.HasPrefix(l.src[l.start:], s.text) {
			l.kind, l.end = s.kind, l.start+len(s.text)
			return
		}
	}
	l.failAtCharacter()
}

func (l *lexer) number() {
	src, start := l.src, l.start
	l.kind, l.end = tokInt, digit.skip(src, start)
	whole := l.text()
	fraction := digit.has(byteAt(src, l.end+1))
	if byteAt(src, l.end) != '.' || strings.HasPrefix(whole, "0") && (whole != "0" || !fraction) {
		if _, err := strconv.ParseInt(whole, 10, 64); err != nil {
			fail(l.span(), "the integer %s does not fit in 64 bits", quote(whole))
		}
		return
	}

	l.kind, l.end = tokFloat, digit.skip(src, l.end+1)
	isZero := strings.Trim(l.text(), "0.") == ""
	if e := byteAt(src, l.end); e == 'e' || e == 'E' {
		exponent := l.end + 1
		if sign := byteAt(src, exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if digit.has(byteAt(src, exponent)) {
			l.end = digit.skip(src, exponent)
		}
	}
	const smallestNormal = math.SmallestNonzeroFloat64 * (1 << 52)
	if value, err := strconv.ParseFloat(l.text(), 64); err != nil || value < smallestNormal && !isZero {
		fail(l.span(), "the float %s is out of range", quote(l.text()))
	}
}
