package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// This file puts code in the place of an expression or around one, with the parentheses and
// blanks that the place requires.

// Replace puts code in the place of old, indented and parenthesised as that place requires.
func (e Editor) Replace(old nixparse.Expr, code string, form Form) {
	if paren, ok := old.Parent().(*nixparse.Paren); ok && form == Simple && e.file.isRedundant(paren) {
		old = paren
	}
	if form > loosestAt(old) {
		code = "(" + code + ")"
	}
	e.ReplacePrefix(old.Span(), code)
}

// ReplaceWithComments puts code, which binds as tightly as old, in the place of old and the comments within it.
func (e Editor) ReplaceWithComments(old nixparse.Expr, code string) {
	if paren, ok := old.Parent().(*nixparse.Paren); ok && nixparse.IsIdentifier(code) && e.file.isRedundant(paren) {
		old = paren
	}
	indent := e.file.lineIndent(old.Span().Start)
	if assign, ok := old.Parent().(*nixparse.Assign); ok && e.file.sameLine(assign.Span().Start, old.Span().Start) {
		indent = e.file.bindingIndent(assign)
	}
	before, after := e.file.padding(old.Span())
	e.Splice(old.Span(), before+e.file.layout(code, indent)+after)
}

// ReplacePrefix puts simple code in the place of a span that starts an expression, such as the
// a.b of a.b.c. Comments within the span are kept, in front of the code.
func (e Editor) ReplacePrefix(span nixparse.Span, code string) {
	if strings.Contains(code, "\n") {
		code = e.file.layout(code, e.file.lineIndent(span.Start))
	}
	var kept strings.Builder
	for _, comment := range e.file.CommentsIn(span) {
		kept.WriteString(e.file.Source[comment.Start:e.file.skipForward(comment.End, " \t\r\n")])
	}
	before, after := e.file.padding(span)
	e.Splice(span, before+kept.String()+code+after)
}

// padding returns the blanks that new code at the ends of a span needs. In `then[a]else`, the
// brackets are all that parts the old code from the words around it.
func (f *File) padding(span nixparse.Span) (before, after string) {
	// Without a blank, `x:y` is a URI.
	if text := strings.TrimSuffix(f.Source[:span.Start], ":"); text != "" && isWordByte(text[len(text)-1]) {
		before = " "
	}
	if int(span.End) < len(f.Source) && isWordByte(f.Source[span.End]) {
		after = " "
	}
	return before, after
}

// isRedundant reports whether parentheses can go once they hold simple code.
func (f *File) isRedundant(paren *nixparse.Paren) bool {
	_, isSource := paren.Parent().(*nixparse.Inherit)
	span := paren.Span()
	isApart := func(offset int32, punctuation string) bool {
		return offset >= 0 && int(offset) < len(f.Source) && strings.IndexByte(" \t\r\n;"+punctuation, f.Source[offset]) >= 0
	}
	// Those that were not needed before are the author's.
	return formOf(paren.Expr) != Simple && !isSource && len(f.CommentsIn(span)) == 0 &&
		isApart(span.Start-1, "([{") && isApart(span.End, ".)]}")
}

func isWordByte(b byte) bool {
	return b == '_' || b == '\'' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// Wrap puts before and after around an expression, which makes it one of the given form.
func (e Editor) Wrap(inner nixparse.Expr, before, after string, form Form) {
	if form == Operation && formOf(inner) == Open {
		before, after = before+"(", ")"+after
	}
	if form > loosestAt(inner) {
		before, after = "("+before, after+")"
	}
	if strings.Contains(before+after, "\n") {
		indent := e.file.lineIndent(inner.Span().Start)
		before, after = e.file.layout(before, indent), e.file.layout(after, indent)
	}
	left, right := e.file.padding(inner.Span())
	e.record(op{kind: opWrap, span: inner.Span(), name: left + before, text: after + right})
}

// Call makes an expression the last argument of a call that starts with prefix.
func (e Editor) Call(argument nixparse.Expr, prefix string) {
	switch {
	case prefix == "":
	case formOf(argument) == Simple:
		e.Wrap(argument, prefix, "", Call)
	default:
		e.Wrap(argument, prefix+"(", ")", Call)
	}
}

// Enlist makes an expression the one element of a list.
func (e Editor) Enlist(element nixparse.Expr) {
	if formOf(element) == Simple {
		e.Wrap(element, "[ ", " ]", Simple)
	} else {
		e.Wrap(element, "[ (", ") ]", Simple)
	}
}
