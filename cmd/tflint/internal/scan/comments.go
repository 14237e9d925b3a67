package scan

import (
	"bytes"
	"strings"
)

// A commentStyle says how a language writes comments, and the strings in which they do not start.
type commentStyle struct {
	// starts has the first byte of each opener and quote.
	starts string
	// commentAt returns the length of a comment at an offset, or 0.
	commentAt func(text []byte, at int) int
}

var (
	slashComments    = &commentStyle{`/"'`, slashComment}
	hashComments     = &commentStyle{`#"'`, hashComment}
	shellComments    = &commentStyle{`#"'`, shellComment}
	autoconfComments = &commentStyle{`#d`, autoconfComment}
	pythonComments   = &commentStyle{`#"'`, pythonComment}
	cmakeComments    = &commentStyle{`#"`, cmakeComment}
)

// blank erases the comments.
func (style *commentStyle) blank(text []byte) {
	for at := 0; at < len(text); {
		skipped := bytes.IndexAny(text[at:], style.starts)
		if skipped < 0 {
			return
		}
		at += skipped
		length := style.commentAt(text, at)
		erase(text[at : at+length])
		if length == 0 {
			length = stringLength(text[at:])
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

// stringLength returns 1 where no string starts. A quote that its line does not close is an apostrophe.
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
	if text[at] != '#' || at > 0 && text[at-1] == '\\' {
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

func cmakeComment(text []byte, at int) int {
	if rest, ok := bytes.CutPrefix(text[at:], []byte("#[")); ok {
		if signs := len(rest) - len(bytes.TrimLeft(rest, "=")); bytes.HasPrefix(rest[signs:], []byte("[")) {
			return lengthThrough(text[at:], 2, "]"+strings.Repeat("=", signs)+"]")
		}
	}
	return hashComment(text, at)
}
