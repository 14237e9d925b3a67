package rewrite

import (
	"fmt"
	"strings"

	"tflint/nixparse"
)

// contextLines is how many unchanged lines a hunk shows around a change.
const contextLines = 3

// Diff returns the unified diff from before to after, as git apply takes it, or "" if they are equal.
//
// It has no "diff --git" line. With one, git reads path from the top of the repository and, when
// run in a folder below, skips the file without a word.
func Diff(path, before, after string) string {
	if before == after {
		return ""
	}
	old, fresh := splitLines(before), splitLines(after)
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", diffName("a/"+path), diffName("b/"+path))
	for changes := changedLines(old, fresh); len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].from.old-changes[n-1].to.old <= 2*contextLines {
			n++
		}
		writeHunk(&out, old, fresh, changes[:n])
		changes = changes[n:]
	}
	return out.String()
}

// LineEdits returns sorted, disjoint edits of whole lines that turn before into after.
func LineEdits(before, after string) []Edit {
	old, fresh := splitLines(before), splitLines(after)
	var edits []Edit
	for _, c := range changedLines(old, fresh) {
		edits = append(edits, Edit{
			Span: nixparse.Span{Start: int32(old.starts[c.from.old]), End: int32(old.starts[c.to.old])},
			Text: fresh.slice(c.from.fresh, c.to.fresh),
		})
	}
	return edits
}

// splitText is a text cut after each LF. As for git, a CR is part of its line.
type splitText struct {
	text   string
	starts []int // of each line, and then the end of the text
}

func splitLines(text string) splitText {
	starts := make([]int, 1, strings.Count(text, "\n")+2)
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return splitText{text, starts}
}

func (t splitText) count() int                { return len(t.starts) - 1 }
func (t splitText) line(i int) string         { return t.slice(i, i+1) }
func (t splitText) slice(from, to int) string { return t.text[t.starts[from]:t.starts[to]] }

func writeHunk(out *strings.Builder, old, fresh splitText, changes []lineChange) {
	first, last := changes[0].from, changes[len(changes)-1].to
	above, below := min(contextLines, first.old), min(contextLines, old.count()-last.old)
	fmt.Fprintf(out, "@@ -%s +%s @@\n",
		hunkRange(first.old-above, last.old+below), hunkRange(first.fresh-above, last.fresh+below))
	written := first.old - above
	for _, c := range changes {
		writeMarked(out, ' ', old.slice(written, c.from.old))
		writeMarked(out, '-', old.slice(c.from.old, c.to.old))
		writeMarked(out, '+', fresh.slice(c.from.fresh, c.to.fresh))
		written = c.to.old
	}
	writeMarked(out, ' ', old.slice(written, written+below))
}

func hunkRange(from, to int) string {
	switch to - from {
	case 0: // names the line before the gap
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

func writeMarked(out *strings.Builder, mark byte, text string) {
	for line := range strings.Lines(text) {
		out.WriteByte(mark)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// diffName writes a file's name as git does: in quotes with C escapes unless it is plain ASCII,
// and with a tab after it if it holds a space.
func diffName(name string) string {
	const special, escapes = "\a\b\t\n\v\f\r\"\\", `abtnvfr"\`
	var escaped []byte
	for _, c := range []byte(name) {
		switch i := strings.IndexByte(special, c); {
		case i >= 0:
			escaped = append(escaped, '\\', escapes[i])
		case c < ' ' || c > '~':
			escaped = fmt.Appendf(escaped, `\%03o`, c)
		default:
			escaped = append(escaped, c)
		}
	}
	if len(escaped) > len(name) {
		name = `"` + string(escaped) + `"`
	}
	if strings.Contains(name, " ") {
		name += "\t"
	}
	return name
}
