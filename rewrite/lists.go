package rewrite

import (
	"slices"

	"tflint/nixparse"
)

// This file parts a list into several, joined by ++.

// Interpose puts code, a list, in the place of an element: `[ a ] ++ code ++ [ b ]`.
func (e Editor) Interpose(element nixparse.Expr, code string) {
	list, _ := element.Parent().(nixparse.Expr)
	span, indent := element.Span(), e.file.lineIndent(list.Span().Start)
	code = e.file.layout("] ++ "+code+" ++ [", indent)
	if e.file.startsLine(span.Start) {
		span.Start, code = e.file.lineStart(span.Start), indent+code
	}
	e.Wrap(list, "", "", Operation)
	e.Splice(span, code)
}

// CallOnRuns makes each of some stretches of a list the last argument of a call that starts with
// prefix: `[ a ] ++ f [ b c ] ++ [ d ]`. The stretches are in order, and no two adjoin.
func (e Editor) CallOnRuns(list *nixparse.List, runs [][]nixparse.Expr, prefix string) {
	if len(runs[0]) == len(list.Items) {
		e.Call(list, prefix)
		return
	}
	opening := ""
	for _, run := range runs {
		if run[0] == list.Items[0] {
			opening = prefix
		} else {
			e.cutBefore(run[0], prefix)
		}
		if next := slices.Index(list.Items, run[0]) + len(run); next < len(list.Items) {
			e.cutBefore(list.Items[next], "")
		}
	}
	e.Wrap(list, opening, "", Operation)
}

// cutBefore ends a list in front of an element and its comments, and starts another behind prefix.
func (e Editor) cutBefore(element nixparse.Expr, prefix string) {
	start, indent := element.Span().Start, e.file.lineIndent(element.Parent().Span().Start)
	code := e.file.layout("] ++ "+prefix+"[", indent)
	if !e.file.startsLine(start) {
		e.Splice(at(start), code+" ")
		return
	}
	if comments := e.file.CommentsAbove(element); len(comments) > 0 {
		start = comments[0].Start
	}
	// The brackets take the place of any blank lines.
	blank, _ := e.file.lineEndAfter(e.file.skipBack(start, " \t\r\n"))
	e.Splice(nixparse.Span{Start: blank, End: e.file.lineStart(start)}, indent+code+e.file.newline())
}
