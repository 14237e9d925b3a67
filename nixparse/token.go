package nixparse

type tokenKind uint8

const (
	tokEOF tokenKind = iota

	// These can begin a list element or a function's argument.
	tokIdentifier
	tokInt
	tokFloat
	tokURI
	tokSearchPath
	tokPath          // up to the first interpolation
	tokQuote         // "
	tokIndentedQuote // ''
	tokOpenParen
	tokOpenBracket
	tokOpenBrace
	tokRec
	tokLet

	tokIf
	tokThen
	tokElse
	tokAssert
	tokWith
	tokIn
	tokInherit
	tokOr

	tokCloseParen
	tokCloseBracket
	tokCloseBrace
	tokInterpolate // ${
	tokDot
	tokEllipsis
	tokComma
	tokColon
	tokSemicolon
	tokAt
	tokAssign
	tokQuestion

	// tokOperator plus an Operator is that operator's token.
	tokOperator
)

func operatorToken(op Operator) tokenKind { return tokOperator + tokenKind(op) }

func (k tokenKind) beginsOperand() bool { return tokIdentifier <= k && k <= tokLet }

func (k tokenKind) isKeyword() bool { return tokRec <= k && k <= tokOr }

// wordKind tells keywords from identifiers.
func wordKind(word string) tokenKind {
	switch word {
	case "rec":
		return tokRec
	case "let":
		return tokLet
	case "if":
		return tokIf
	case "then":
		return tokThen
	case "else":
		return tokElse
	case "assert":
		return tokAssert
	case "with":
		return tokWith
	case "in":
		return tokIn
	case "inherit":
		return tokInherit
	case "or":
		return tokOr
	}
	return tokIdentifier
}

// curPos looks like a variable but is syntax.
const curPos = "__curPos"

// IsIdentifier reports whether name can be written as a bare variable.
func IsIdentifier(name string) bool {
	return identifierStart.has(byteAt(name, 0)) && identifierChar.skip(name, 0) == len(name) &&
		wordKind(name) == tokIdentifier && name != curPos
}

// A class is a set of bytes.
type class uint16

const (
	space class = 1 << iota
	digit
	letter
	identifierStart
	identifierChar
	pathChar
	uriChar
	extendsWord   // may make the identifier before it part of a path or URI
	stopsQuoted   // needs a second look in a "string"
	stopsIndented // and in an ''indented string''
)

var classes = func() (table [256]class) {
	const (
		digits  = "0123456789"
		letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	)
	for c, members := range map[class]string{
		space:           " \t\r\n",
		digit:           digits,
		letter:          letters,
		identifierStart: letters + "_",
		identifierChar:  letters + digits + "_'-",
		pathChar:        letters + digits + "._+-",
		uriChar:         letters + digits + "%/?:@&=+$,_.!~*'-",
		extendsWord:     ".+/:",
		stopsQuoted:     "\"\\$\x00",
		stopsIndented:   "'$\x00",
	} {
		for _, b := range []byte(members) {
			table[b] |= c
		}
	}
	return table
}()

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// skip returns the offset of the first byte from i on that is not in the class.
func (c class) skip(src string, i int) int {
	for uint(i) < uint(len(src)) && c.has(src[i]) {
		i++
	}
	return i
}

// find returns the offset of the first byte from i on that is in the class, or one not below len(src).
func (c class) find(src string, i int) int {
	for uint(i) < uint(len(src)) && !c.has(src[i]) {
		i++
	}
	return i
}

// byteAt returns src[i], or 0 past the end.
func byteAt(src string, i int) byte {
	if uint(i) < uint(len(src)) {
		return src[i]
	}
	return 0
}

func spanOf(start, end int) Span { return Span{int32(start), int32(end)} }
