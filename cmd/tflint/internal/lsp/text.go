package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"

	"tflint/nixparse"
)

// text converts between byte offsets and the protocol's positions.
type text struct {
	source string
	// Nix and the protocol agree on what ends a line.
	lines nixparse.Lines
}

func newText(source string) text { return text{source, nixparse.NewLines(source)} }

func (t text) position(offset int32) position {
	line := t.lines.Position(offset).Line
	span := t.lines.Line(line)
	p := position{Line: line - 1}
	for _, r := range t.source[span.Start:min(offset, span.End)] {
		p.Character += utf16.RuneLen(r)
	}
	return p
}

// offset takes a position past the end of its line, or of the text, to mean that end.
func (t text) offset(p position) int32 {
	span := t.lines.Line(p.Line + 1)
	units := 0
	for i, r := range t.source[span.Start:span.End] {
		if units >= p.Character {
			return span.Start + int32(i)
		}
		units += utf16.RuneLen(r)
	}
	return span.End
}

func (t text) rangeOf(span nixparse.Span) textRange {
	return textRange{t.position(span.Start), t.position(span.End)}
}

func (t text) spanOf(r textRange) nixparse.Span {
	return nixparse.Span{Start: t.offset(r.Start), End: t.offset(r.End)}
}

func (t text) splitsLineEnd(offset int32) bool {
	return offset > 0 && strings.HasPrefix(t.source[offset-1:], "\r\n")
}

// edit replaces a span. No position lies within a \r\n, so an edit that reaches into one
// is widened to hold all of it.
func (t text) edit(span nixparse.Span, replacement string) textEdit {
	if t.splitsLineEnd(span.Start) {
		span.Start, replacement = span.Start-1, "\r"+replacement
	}
	if t.splitsLineEnd(span.End) {
		span.End, replacement = span.End+1, replacement+"\n"
	}
	return textEdit{t.rangeOf(span), replacement}
}

// editTo gives one edit that makes the text into after. It spares the lines at both ends
// that stay, and with them the user's cursor and marks.
func (t text) editTo(after string) textEdit {
	old, next := slices.Collect(strings.Lines(t.source)), slices.Collect(strings.Lines(after))
	start, end := 0, len(t.source)
	for len(old) > 0 && len(next) > 0 && old[0] == next[0] {
		start += len(old[0])
		old, next = old[1:], next[1:]
	}
	for len(old) > 0 && len(next) > 0 && old[len(old)-1] == next[len(next)-1] {
		end -= len(old[len(old)-1])
		old, next = old[:len(old)-1], next[:len(next)-1]
	}
	return t.edit(nixparse.Span{Start: int32(start), End: int32(end)}, strings.Join(next, ""))
}
