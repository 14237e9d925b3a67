package lsp

import (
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
