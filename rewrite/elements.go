package rewrite

import (
	"slices"
	"strings"

	"tflint/nixparse"
)

// AppendElements adds items to a list that has elements. An item may end in a comment.
func (e Editor) AppendElements(list *nixparse.List, items []string) {
	last := list.Items[len(list.Items)-1]
	_, endsLine := e.file.lineEndAfter(last.Span().End)
	if endsLine && e.file.startsLine(last.Span().Start) || !strings.Contains(strings.Join(items, ""), "#") {
		e.InsertAfter(last, items...)
	} else {
		e.ReplaceElements([]nixparse.Expr{last}, slices.Concat([]string{e.file.Text(last)}, items))
	}
}

// ReplaceElements puts items in the place of the first of some elements of one list, and removes the
// others. An item may end in a comment, so each gets a line of its own.
func (e Editor) ReplaceElements(old []nixparse.Expr, items []string) {
	f, first := e.file, old[0]
	list, _ := first.Parent().(*nixparse.List)
	code := strings.Join(items, "\n")
	isLong := strings.ContainsAny(code, "#\n")
	if isLong && f.sameLine(list.Span().Start, list.Span().End) && len(f.CommentsIn(list.Span())) == 0 {
		var lines []string
		for _, item := range list.Items {
			if item == first {
				lines = append(lines, items...)
			} else if !slices.Contains(old, item) {
				lines = append(lines, f.Text(item))
			}
		}
		e.ReplaceWithComments(list, "[\n  "+strings.Join(lines, "\n  ")+"\n]")
		return
	}
	for _, other := range old[1:] {
		e.Remove(other)
	}
	span, indent := first.Span(), f.lineIndent(first.Span().Start)
	if !isLong {
		e.ReplacePrefix(span, code)
		return
	}
	if f.sameLine(list.Span().Start, span.Start) {
		indent += f.unit()
	}
	// What was said of the old element is true of all the new ones.
	for _, comment := range f.commentAfter(span) {
		code, span.End = f.Comment(comment)+"\n"+code, f.skipBack(comment.End, "\r")
	}
	for _, comment := range f.CommentsIn(first.Span()) {
		code = f.Comment(comment) + "\n" + code
	}
	if !f.startsLine(span.Start) {
		code, span.Start = "\n"+code, f.skipBack(span.Start, blanks)
	}
	code = f.layout(code, indent)
	if _, endsLine := f.lineEndAfter(span.End); !endsLine {
		code, span.End = code+f.newline()+indent, f.skipForward(span.End, blanks)
	}
	e.Splice(span, code)
}
