package scan

import (
	"bytes"
	"regexp"
	"strings"
)

// A commentStyle says how a language writes comments, and the strings in which they do not start.
type commentStyle struct {
	// starts has the first byte of each opener and quote.
	starts string
	// commentAt returns the length of a comment at an offset, or 0.
	commentAt func(text []byte, at int) int
	// stringLength returns that of a string at the start of a text, or 1.
	stringLength func(text []byte) int
}

var (
	slashComments    = &commentStyle{`/"'`, slashComment, stringLength}
	hashComments     = &commentStyle{`#"'`, hashComment, stringLength}
	shellComments    = &commentStyle{`#"'`, shellComment, stringLength}
	autoconfComments = &commentStyle{`#d`, autoconfComment, stringLength}
	pythonComments   = &commentStyle{`#"'`, pythonComment, stringLength}
	lineComments     = &commentStyle{"#/!;%*-", lineComment, func([]byte) int { return 1 }}
	cmakeComments    = &commentStyle{`#"[`, cmakeComment, cmakeStringLength}
)

// blank erases the comments.
func (style *commentStyle) blank(text []byte) {
	for at := 0; at < len(text); {
		skipped := bytes.IndexAny(text[at:], style.starts)
		if skipped < 0 {
			return
		}
		if at += skipped; at > 0 && text[at-1] == '\\' {
			at++
			continue
		}
		length := style.commentAt(text, at)
		erase(text[at : at+length])
		if length == 0 {
			length = style.stringLength(text[at:])
		}
		at += length
	}
}

// erase turns a text into spaces, and keeps its line ends.
func erase(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// stringLength takes a quote that its line does not close for an apostrophe.
func stringLength(text []byte) int {
	if triple := tripleQuoteLength(text); triple > 0 {
		return triple
	}
	if quote := text[0]; quote == '"' || quote == '\'' {
		const longest = 4096
		for i := 1; i < min(len(text), longest) && text[i] != '\n'; i++ {
			switch text[i] {
			case '\\':
				i++
			case quote:
				return i + 1
			}
		}
	}
	return 1
}

func tripleQuoteLength(text []byte) int {
	for _, quote := range []string{`"""`, `'''`} {
		if rest, ok := bytes.CutPrefix(text, []byte(quote)); ok {
			if end := bytes.Index(rest, []byte(quote)); end >= 0 {
				return end + 2*len(quote)
			}
		}
	}
	return 0
}

// lengthThrough returns the length of a text up to the end of a closer, or all of it.
func lengthThrough(text []byte, from int, closer string) int {
	if end := bytes.Index(text[from:], []byte(closer)); end >= 0 {
		return from + end + len(closer)
	}
	return len(text)
}

func slashComment(text []byte, at int) int {
	switch rest := text[at:]; {
	case bytes.HasPrefix(rest, []byte("/*")):
		return lengthThrough(rest, 2, "*/")
	case bytes.HasPrefix(rest, []byte("//")):
		length := lengthThrough(rest, 2, "\n")
		for length < len(rest) && bytes.HasSuffix(bytes.TrimSuffix(rest[:length-1], []byte("\r")), []byte(`\`)) {
			length = lengthThrough(rest, length, "\n")
		}
		return length
	default:
		return 0
	}
}

func hashComment(text []byte, at int) int {
	if text[at] != '#' {
		return 0
	}
	return lengthThrough(text[at:], 1, "\n")
}

func startsWord(text []byte, at int) bool {
	return at == 0 || strings.ContainsRune(" \t\n", rune(text[at-1]))
}

func shellComment(text []byte, at int) int {
	if !startsWord(text, at) {
		return 0
	}
	return hashComment(text, at)
}

// autoconfComment spares the includes of the test programs.
func autoconfComment(text []byte, at int) int {
	switch rest := text[at:]; {
	case bytes.HasPrefix(rest, []byte("dnl ")) && startsWord(text, at):
		return lengthThrough(rest, 1, "\n")
	case bytes.HasPrefix(rest, []byte("#include")):
		return 0
	default:
		return shellComment(text, at)
	}
}

// pythonComment takes a long string that starts its line for documentation.
func pythonComment(text []byte, at int) int {
	if text[at] == '#' {
		return hashComment(text, at)
	}
	if before := bytes.TrimRight(text[:at], " \tr"); len(before) == 0 || before[len(before)-1] == '\n' {
		return tripleQuoteLength(text[at:])
	}
	return 0
}

var commentLine = regexp.MustCompile(`^(#[\s#]|//|/?\*|[!;%]|--\s)`)

// lineComment takes a line that starts as a comment does in some language.
func lineComment(text []byte, at int) int {
	if before := bytes.TrimRight(text[:at], " \t"); len(before) > 0 && before[len(before)-1] != '\n' {
		return 0
	}
	line := text[at : at+lengthThrough(text[at:], 0, "\n")]
	if !commentLine.Match(line) || bytes.HasPrefix(bytes.TrimLeft(line, "# \t"), []byte("include")) {
		return 0
	}
	return len(line)
}

func cmakeComment(text []byte, at int) int {
	if bytes.HasPrefix(text[at:], []byte("#[")) {
		if length := cmakeStringLength(text[at+1:]); length > 1 {
			return 1 + length
		}
	}
	return hashComment(text, at)
}

// cmakeStringLength knows "..." and [=[...]=]. Both may span lines.
func cmakeStringLength(text []byte) int {
	switch text[0] {
	case '[':
		if signs := len(text) - 1 - len(bytes.TrimLeft(text[1:], "=")); bytes.HasPrefix(text[1+signs:], []byte("[")) {
			return lengthThrough(text, 1, "]"+strings.Repeat("=", signs)+"]")
		}
	case '"':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
	}
	return 1
}
