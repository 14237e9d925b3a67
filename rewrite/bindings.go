package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// planBindings makes the changes to the bindings of one let or set.
func (l *lowering) planBindings(owner nixparse.Node) {
	additions := l.additions[owner]
	remaining := len(additions)
	var gone []nixparse.Span
	for _, binding := range bindingsOf(owner) {
		if names := l.removedNames(binding); !l.removed[binding] {
			remaining++
			gone = append(gone, names...)
		}
	}
	additions, replaced := l.replaceBindings(additions)
	for _, binding := range bindingsOf(owner) {
		if !l.removed[binding] || replaced[binding] {
			continue
		}
		// Where several are merged into one, what is said of each is true of that.
		if after := l.file.commentAfter(binding.Span()); len(after) > 0 && len(replaced) > 0 && l.file.startsLine(binding.Span().Start) {
			l.edit(nixparse.Span{Start: binding.Span().Start, End: after[0].Start}, "")
		} else {
			gone = append(gone, binding.Span())
		}
	}
	if len(l.additions[owner]) == 0 {
		gone = append(gone, l.commentsLeftIn(owner)...)
	}
	if let, ok := owner.(*nixparse.Let); ok && remaining == 0 && l.removeLet(let, gone) {
		return
	}
	l.deletions = append(l.deletions, gone...)
	for _, add := range additions {
		l.addBinding(add)
	}
}

// replaceBindings writes each new binding that follows a removed one in that one's place, between
// its comments. It returns the other additions, and the bindings that are replaced.
func (l *lowering) replaceBindings(additions []op) (others []op, replaced map[nixparse.Node]bool) {
	f := l.file
	for _, add := range additions {
		old, ok := add.anchor.(nixparse.Binding)
		if !ok || add.kind != opBindAfter || !l.removed[old] || replaced[old] {
			others = append(others, add)
			continue
		}
		replaced = with(replaced, add.anchor)
		indent := f.bindingIndent(old)
		l.edit(old.Span(), f.commentLines(f.CommentsIn(old.Span()), indent)+f.layout(add.text, indent))
	}
	return others, replaced
}

// commentsLeftIn returns the comments that go with the discarded bindings and inherited names of a let or set.
func (l *lowering) commentsLeftIn(owner nixparse.Node) []nixparse.Span {
	left := commentsLeft(l.file, bindingsOf(owner), l.isDiscarded)
	for _, binding := range bindingsOf(owner) {
		if inherit, ok := binding.(*nixparse.Inherit); ok && !l.removed[binding] {
			left = append(left, commentsLeft(l.file, inherit.Names, l.isDiscarded)...)
		}
	}
	return left
}

// remarksOnRemoved takes the comments from the names that an inherit loses.
func (l *lowering) remarksOnRemoved(binding nixparse.Binding) []nixparse.Span {
	var remarks []nixparse.Span
	if inherit, ok := binding.(*nixparse.Inherit); ok && !l.removed[binding] && !l.bequeathed[binding] {
		l.bequeathed = with(l.bequeathed, nixparse.Node(binding))
		for _, name := range inherit.Names {
			if l.removed[name] && l.file.startsLine(name.Span().Start) {
				if above := l.file.CommentsAbove(name); !l.discarded[name] {
					remarks, l.deletions = append(remarks, above...), append(l.deletions, above...)
				}
				after := l.file.commentAfter(name.Span())
				remarks, l.deletions = append(remarks, after...), append(l.deletions, after...)
			}
		}
	}
	return remarks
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
		if l.discarded[inherit.Names[0]] {
			l.discarded[binding] = true
		}
	}
	return names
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
	if add.kind == opBindAfter {
		code = f.commentLines(l.remarksOnRemoved(anchor), indent) + code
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
