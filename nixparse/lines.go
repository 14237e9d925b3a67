package nixparse

import (
	"slices"
	"strings"
)

// Position is a place in a text. Both numbers start at 1, and columns count bytes.
type Position struct{ Line, Column int }

// Lines is an index of the lines of a text. As in Nix, LF, CRLF and a lone CR each end a line.
type Lines struct {
	src    string
	starts []int32 // of each line after the first
}

// NewLines indexes src.
func NewLines(src string) Lines {
	starts := make([]int32, 0, strings.Count(src, "\n"))
	if strings.IndexByte(src, '\r') >= 0 {
		for i := range len(src) {
			if src[i] == '\n' || src[i] == '\r' && byteAt(src, i+1) != '\n' {
				starts = append(starts, int32(i+1))
			}
		}
		return Lines{src, starts}
	}
	for start := 0; len(starts) < cap(starts); {
		start += strings.IndexByte(src[start:], '\n') + 1
		starts = append(starts, int32(start))
	}
	return Lines{src, starts}
}

// Position returns the line and column of a byte offset.
func (l Lines) Position(offset int32) Position {
	ended, _ := slices.BinarySearch(l.starts, offset+1)
	return Position{Line: ended + 1, Column: int(offset-l.start(ended+1)) + 1}
}

// Line returns the span of line n without its line end.
// Past the last line, that is the empty span at the end of the text.
func (l Lines) Line(n int) Span {
	start, end := l.start(n), l.start(n+1)
	text := strings.TrimRight(l.src[start:end], "\r\n")
	return Span{start, start + int32(len(text))}
}

func (l Lines) start(n int) int32 {
	switch {
	case n <= 1:
		return 0
	case n-2 < len(l.starts):
		return l.starts[n-2]
	}
	return int32(len(l.src))
}
