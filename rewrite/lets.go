package rewrite

import (
	"slices"
	"strings"

	"tflint/nixparse"
)

// openLets writes each new let in front of its body.
func (l *lowering) openLets() {
	if len(l.lets) == 0 {
		return
	}
	bindings := map[nixparse.Node][]string{}
	for _, let := range l.lets {
		// A binding of several lines gets a blank line between it and its neighbour.
		if before := bindings[let.node]; before != nil && strings.Contains(before[len(before)-1]+let.text, "\n") {
			bindings[let.node] = append(before, "")
		}
		bindings[let.node] = append(bindings[let.node], let.text)
	}
	for _, let := range l.lets {
		if body, ok := let.node.(nixparse.Expr); ok && bindings[body] != nil {
			l.openLet(body, strings.Join(bindings[body], "\n"))
			delete(bindings, body)
		}
	}
}

func (l *lowering) openLet(body nixparse.Expr, code string) {
	f, start := l.file, body.Span().Start
	if loosestAt(body) < Open {
		l.edit(at(start), "(")
		defer l.edit(at(body.Span().End), ")")
	}
	if !f.startsLine(start) && !strings.Contains(code, "\n") {
		before, _ := f.padding(body.Span())
		l.edit(at(start), before+"let "+code+" in ")
		return
	}
	indent := f.lineIndent(start)
	if comments := f.CommentsAbove(body); len(comments) > 0 && loosestAt(body) == Open && body.Parent() != nil {
		start = comments[0].Start
	}
	code = "let\n  " + strings.ReplaceAll(code, "\n", "\n  ") + "\nin"
	code = strings.ReplaceAll(code, "\n  \n", "\n\n")
	switch function := nixparse.Outermost[*nixparse.Lambda](body); {
	case f.startsLine(start):
	case function != body && (function.Parent() == nil || f.startsLine(function.Span().Start)):
		l.edit(nixparse.Span{Start: f.skipBack(start, blanks), End: start}, f.newline()+indent)
	default:
		// The body's lines are indented for the line that it starts on, and are not moved.
		before, _ := f.padding(body.Span())
		l.edit(at(start), before+f.layout(code, indent)+" ")
		return
	}
	l.edit(at(start), f.layout(code, indent)+f.newline()+indent)
}

// removeLet takes out a let that has no bindings left, given the code and comments that go from
// it. It reports whether those went with it, which they do unless other comments stand among them.
func (l *lowering) removeLet(let *nixparse.Let, gone []nixparse.Span) bool {
	f := l.file
	head := nixparse.Span{Start: let.Span().Start, End: let.In + offsetOf(len("in"))}
	goes := map[nixparse.Span]bool{}
	for _, span := range gone {
		for _, comment := range f.CommentsIn(span) {
			goes[comment] = comment == span || l.deletedComments[comment] || l.remarkGoes(comment, span)
		}
		if after := f.commentAfter(span); len(after) > 0 && f.startsLine(span.Start) {
			goes[after[0]] = l.remarkGoes(after[0], span)
		}
	}
	staying := slices.DeleteFunc(slices.Clone(f.CommentsIn(head)), func(comment nixparse.Span) bool { return goes[comment] })
	if len(staying) == 0 {
		head.End = f.skipForward(head.End, " \t\r\n")
		l.edit(head, "")
		return true
	}
	l.deletions = append(l.deletions,
		nixparse.Span{Start: head.Start, End: head.Start + offsetOf(len("let"))},
		nixparse.Span{Start: let.In, End: head.End})
	// The comments that stay line up with the body.
	indent := f.lineIndent(let.Body.Span().Start)
	for _, comment := range staying {
		own, line := f.lineIndent(comment.Start), f.lineStart(comment.Start)
		if f.startsLine(head.Start) && line > head.Start && strings.HasPrefix(own, indent) {
			l.edit(nixparse.Span{Start: line + offsetOf(len(indent)), End: line + offsetOf(len(own))}, "")
		}
	}
	return false
}
