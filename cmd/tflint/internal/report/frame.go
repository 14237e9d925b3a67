package report

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"tflint/cmd/tflint/internal/engine"
)

const (
	ellipsis = "..."
	tab      = "    "
)

// frame prints the first line of a finding with its span marked, clipped to the screen.
func (p *Printer) frame(source string, finding *engine.Finding) {
	number := strconv.Itoa(finding.Start.Line)
	gutter := strings.Repeat(" ", max(len(number), 3)+2)
	before, marked, after := clip(source, int(finding.Span.Start), int(finding.Span.End), p.width-len(gutter+" | "))
	p.write(p.paint(blue, gutter[len(number):]+number+" |"))
	p.line(strings.TrimRight(" "+before+marked+after, " "))
	marker := strings.Repeat("^", max(columns(marked), 1))
	p.line(p.paint(blue, gutter+" |"), strings.Repeat(" ", 1+columns(before)), p.paint(severityStyle(finding.Severity), marker))
}

// clip returns the line that holds start, made safe and cut to the room, in three parts around
// the span. It reads no further than it could print, so many findings on one line stay cheap.
func clip(source string, start, end, room int) (before, marked, after string) {
	reach := room * utf8.UTFMax
	before, cutBefore := lineBefore(source, start, reach)
	rest, cutAfter := lineAfter(source, start, reach)
	split := min(end-start, len(rest))
	before, marked, after = visible(before), visible(rest[:split]), visible(rest[split:])
	if !cutBefore && !cutAfter && columns(before)+columns(marked)+columns(after) < room {
		return before, marked, after
	}

	// The span comes first, with some of what leads up to it. Indentation is the first to go.
	room-- // the marker of an empty span may stand past the end
	if !cutBefore {
		before = strings.TrimLeft(before, " ")
	}
	forBefore := max(room/4, room-columns(marked)-min(columns(after), room/3+len(ellipsis)))
	if cutBefore || columns(before) > forBefore {
		before = ellipsis + lastColumns(before, forBefore-len(ellipsis))
	}
	room -= columns(before)
	if cutAfter || columns(marked)+columns(after) > room {
		room -= len(ellipsis)
		if columns(marked) >= room {
			return before, firstColumns(marked, room), ellipsis
		}
		after = firstColumns(after, room-columns(marked)) + ellipsis
	}
	return before, marked, after
}

// lineBefore returns at most reach bytes of the line up to offset, and whether the line has more.
func lineBefore(source string, offset, reach int) (text string, cut bool) {
	from := max(offset-reach, 0)
	if i := strings.LastIndexAny(source[from:offset], "\r\n"); i >= 0 {
		return source[from+i+1 : offset], false
	}
	for from > 0 && from < offset && !utf8.RuneStart(source[from]) {
		from++
	}
	return source[from:offset], from > 0
}

// lineAfter returns at most reach bytes of the line from offset, and whether the line has more.
func lineAfter(source string, offset, reach int) (text string, cut bool) {
	to := min(offset+reach, len(source))
	if i := strings.IndexAny(source[offset:to], "\r\n"); i >= 0 {
		return source[offset : offset+i], false
	}
	for to > offset && to < len(source) && !utf8.RuneStart(source[to]) {
		to--
	}
	return source[offset:to], to < len(source)
}

func visible(code string) string { return Safe(strings.ReplaceAll(code, "\t", tab)) }

// firstColumns returns the longest start of text that is no wider than width.
func firstColumns(text string, width int) string {
	if isPlain(text) {
		return text[:min(len(text), width)]
	}
	rest := text
	for rest != "" {
		_, next, cells, _ := uniseg.FirstGraphemeClusterInString(rest, -1)
		if width -= cells; width < 0 {
			break
		}
		rest = next
	}
	return text[:len(text)-len(rest)]
}

// lastColumns returns the longest end of text that is no wider than width.
func lastColumns(text string, width int) string {
	if isPlain(text) {
		return text[max(len(text)-width, 0):]
	}
	for excess := columns(text) - width; excess > 0 && text != ""; {
		var cells int
		_, text, cells, _ = uniseg.FirstGraphemeClusterInString(text, -1)
		excess -= cells
	}
	return text
}
