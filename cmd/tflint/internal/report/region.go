package report

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"

	"tflint/nixparse"
)

// region is a span in lines and UTF-16 columns, which is how code hosts count. Ours count bytes.
type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// regions converts the spans of one text, each in logarithmic time.
type regions struct {
	lines nixparse.Lines
	wide  []wideRune
}

// wideRune is a character of several bytes.
type wideRune struct {
	end int
	// surplus is how many more bytes than UTF-16 units the text has up to end.
	surplus int
}

func newRegions(source string) regions {
	r := regions{lines: nixparse.NewLines(source)}
	surplus := 0
	for offset := 0; offset < len(source); {
		char, size := utf8.DecodeRuneInString(source[offset:])
		if offset += size; size > 1 {
			surplus += size - utf16.RuneLen(char)
			r.wide = append(r.wide, wideRune{offset, surplus})
		}
	}
	return r
}

func (r regions) of(span nixparse.Span) region {
	start, end := r.position(span.Start), r.position(span.End)
	return region{start.Line, start.Column, end.Line, end.Column}
}

func (r regions) position(offset int32) nixparse.Position {
	position := r.lines.Position(offset)
	lineStart := int(offset) - (position.Column - 1)
	position.Column -= r.surplusBefore(int(offset)) - r.surplusBefore(lineStart)
	return position
}

func (r regions) surplusBefore(offset int) int {
	if n := sort.Search(len(r.wide), func(i int) bool { return r.wide[i].end > offset }); n > 0 {
		return r.wide[n-1].surplus
	}
	return 0
}
