package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// planBindings makes the changes to the bindings of one let or set.
func (l *lowering) planBindings(owner nixparse.Node) {
	remaining := len(l.additions[owner])
	var gone []nixparse.Span
	for _, binding := range bindingsOf(owner) {
		names := l.removedNames(binding)
		if l.removed[binding] {
			gone = append(gone, binding.Span())
		} else {
			remaining++
			gone = append(gone, names...)
		}
	}
	if let, ok := owner.(*nixparse.Let); ok && remaining == 0 && l.removeLet(let) {
		return
	}
	l.deletions = append(l.deletions, gone...)
	for _, add := range l.additions[owner] {
		l.addBinding(add)
	}
}

// removedNames lists what goes from an inherit, and marks the inherit itself if that is all of it.
func (l *lowering) removedNames(binding nixparse.Binding) []nixparse.Span {
	inherit, ok := binding.(*nixparse.Inherit)
	if !ok {
		return nil
	}
	var names []nixparse.Span
	for _, name := range inherit.Names {
		if l.removed[name] {
			names = append(names, name.Span())
		}
	}
	if len(names) > 0 && len(names) == len(inherit.Names) {
		l.removed[binding] = true
	}
	return names
}

// removeLet takes out a let that has no bindings left. It reports whether they went with it,
// which they do unless comments stand among them.
func (l *lowering) removeLet(let *nixparse.Let) bool {
	head := nixparse.Span{Start: let.Span().Start, End: let.In + offsetOf(len("in"))}
	if len(l.file.CommentsIn(head)) > 0 {
		l.deletions = append(l.deletions,
			nixparse.Span{Start: head.Start, End: head.Start + offsetOf(len("let"))},
			nixparse.Span{Start: let.In, End: head.End})
		return false
	}
	head.End = l.file.skipForward(head.End, " \t\r\n")
	l.edit(head, "")
	return true
}

func (l *lowering) addBinding(add op) {
	f := l.file
	anchor, ok := add.anchor.(nixparse.Binding)
	if !ok {
		inside := add.node.(*nixparse.Set).Open + 1 //nolint:forcetypeassert // Only BindIn leaves out the anchor.
		text := " " + add.text
		if f.Source[inside] == '}' {
			text += " "
		}
		l.edit(at(inside), text)
		return
	}
	span, indent := anchor.Span(), f.bindingIndent(anchor)
	code := f.layout(add.text, indent)
	// A binding of several lines gets a blank line between it and its neighbour.
	apart := ""
	if strings.Contains(code, "\n") {
		apart = f.newline()
	}
	// An anchor that goes takes the blank before it along.
	if l.removed[anchor] && !f.startsLine(span.Start) {
		add.kind = opBindAfter
	}
	next, endsLine := f.lineEndAfter(span.End)
	switch {
	case add.kind == opBindAfter && endsLine && indent != f.lineIndent(add.node.Span().Start):
		code = apart + indent + code + f.newline()
		if siblings := bindingsOf(add.node); anchor != siblings[len(siblings)-1] && !f.isBlankLine(next) {
			code += apart
		}
		l.edit(at(next), code)
	case add.kind == opBindAfter && apart == "":
		l.edit(at(span.End), " "+code)
	case add.kind == opBindAfter:
		l.edit(at(span.End), apart+indent+code)
	case f.startsLine(span.Start):
		if comments := f.CommentsAbove(anchor); len(comments) > 0 {
			span = comments[0]
		}
		line := f.skipBack(span.Start, blanks)
		code = indent + code + f.newline() + apart
		if anchor != bindingsOf(add.node)[0] && !f.startsLine(f.skipBack(line-1, "\r")) && !l.added[anchor] {
			code = apart + code
		}
		l.added = with(l.added, nixparse.Node(anchor))
		l.edit(at(line), code)
	case endsLine || apart != "":
		l.edit(at(span.Start), code+f.newline()+indent)
	default:
		l.edit(at(span.Start), code+" ")
	}
}

// openLets writes each new let in front of its body.
func (l *lowering) openLets() {
	if len(l.lets) == 0 {
		return
	}
	bindings := map[nixparse.Node][]string{}
	for _, let := range l.lets {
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
	if _, isBody := body.Parent().(*nixparse.Lambda); isBody && !f.startsLine(start) {
		l.edit(nixparse.Span{Start: f.skipBack(start, blanks), End: start}, f.newline()+indent)
	}
	l.edit(at(start), f.layout(code, indent)+f.newline()+indent)
}
