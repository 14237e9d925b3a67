package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControl reports whether a terminal might act on r, or reorder or break the text around it.
func isControl(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029'
}

// isPlain reports whether text is all printable ASCII, as nearly all is.
func isPlain[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Safe spells out the control characters and the bytes that are not UTF-8.
func Safe(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case size == 1 && (r == utf8.RuneError || isControl(r)):
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case isControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// safeCode is Safe for a line of code, in which a tab is layout.
func safeCode(line string) string {
	parts := strings.Split(line, "\t")
	for i, part := range parts {
		parts[i] = Safe(part)
	}
	return strings.Join(parts, "\t")
}
