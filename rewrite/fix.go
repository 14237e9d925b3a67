package rewrite

import (
	"strings"

	"tflint/nixparse"
)

// Fix is a set of changes, to one file or several, that are made together or not at all.
// The changes are recorded by what they mean and become text only in a Batch, where all that
// touch one argument list or one let are planned together.
type Fix struct {
	ops      []op
	requires []*Fix
	// users counts the fixes that require this one.
	users int
	files []*File
}

// op is comparable, so that two fixes that ask for the same thing get it once.
type op struct {
	kind   opKind
	file   *File
	node   nixparse.Node
	anchor nixparse.Node
	span   nixparse.Span
	name   string
	text   string
}

type opKind uint8

const (
	opReplace      opKind = iota // span, text
	opWrap                       // span; name goes before it and text after
	opKeep                       // span
	opRemove                     // node
	opDelete                     // span, with its line if it is alone there
	opBindBefore                 // node is the owner; anchor, name, text
	opBindAfter                  // the same
	opBindAround                 // node is the expression that gets a let; name, text
	opAddArgument                // node is the list; anchor, name, text
	opRebind                     // name
	opDropIfUnused               // name
	opNote                       // text
)

// Require makes other a part of f. Many fixes may share it at the cost of one.
func (f *Fix) Require(other *Fix) {
	if other != nil {
		f.requires = append(f.requires, other)
		other.users++
	}
}

// In returns an editor that records changes to file in f.
func (f *Fix) In(file *File) Editor { return Editor{fix: f, file: file} }

// Editor records changes to one file.
type Editor struct {
	fix  *Fix
	file *File
}

func (e Editor) record(o op) {
	o.file = e.file
	e.fix.ops = append(e.fix.ops, o)
}

// Splice replaces a span with text as it stands.
func (e Editor) Splice(span nixparse.Span, text string) {
	e.record(op{kind: opReplace, span: span, text: text})
}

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
	isApart := func(offset int32) bool {
		return offset >= 0 && int(offset) < len(f.Source) && strings.IndexByte(" \t\r\n;", f.Source[offset]) >= 0
	}
	// Those that were not needed before are the author's.
	return formOf(paren.Expr) != Simple && !isSource && isApart(span.Start-1) && isApart(span.End) && len(f.CommentsIn(span)) == 0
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

// ReplaceBinding puts one or more bindings in the place of old.
func (e Editor) ReplaceBinding(old nixparse.Binding, code string) {
	e.Splice(old.Span(), e.file.layout(code, e.file.bindingIndent(old)))
}

// Redefine puts code, a binding of name, in the place of whatever declares old. An inherit keeps its other names.
func (e Editor) Redefine(old *nixparse.Attr, name, code string) {
	binding, _ := old.Parent().(nixparse.Binding)
	inherit, isInherit := binding.(*nixparse.Inherit)
	if isInherit && len(inherit.Names) > 1 || len(e.file.CommentsIn(binding.Span())) > 0 {
		e.RemoveDefinition(old)
		e.BindAfter(binding, name, code)
	} else {
		e.ReplaceBinding(binding, code)
	}
}

// RemoveDefinition takes out whatever declares a name in a let or set.
func (e Editor) RemoveDefinition(name *nixparse.Attr) {
	if assign, ok := name.Parent().(*nixparse.Assign); ok {
		e.Remove(assign)
	} else {
		e.Remove(name)
	}
}

// InsertAfter adds elements to a list, or names to an inherit, on lines of their own if after has one.
func (e Editor) InsertAfter(after nixparse.Node, items ...string) {
	span := after.Span()
	next, endsLine := e.file.lineEndAfter(span.End)
	if !endsLine || !e.file.startsLine(span.Start) {
		e.Splice(at(span.End), " "+strings.Join(items, " "))
		return
	}
	indent := e.file.lineIndent(span.Start)
	e.Splice(at(next), indent+e.file.layout(strings.Join(items, "\n"), indent)+e.file.newline())
}

// Keep says that the fix relies on n as it stands, so that no other fix of its batch may change it.
func (e Editor) Keep(n nixparse.Node) { e.record(op{kind: opKeep, span: n.Span()}) }

// Remove takes out a binding, a name of an inherit, an argument, a list element, an operand or
// an assertion, with the punctuation that goes with it and any comment that ends its own line.
func (e Editor) Remove(n nixparse.Node) {
	// With its last name, an inherit loses its source too.
	if inherit, ok := n.Parent().(*nixparse.Inherit); ok && inherit.From != nil {
		e.Keep(inherit.From)
	}
	e.record(op{kind: opRemove, node: n})
}

// RemoveComment takes out a comment, and its line if it has one to itself.
func (e Editor) RemoveComment(comment nixparse.Span) { e.record(op{kind: opDelete, span: comment}) }

// BindBefore adds code, a binding of name, in front of another binding and its comments.
func (e Editor) BindBefore(anchor nixparse.Binding, name, code string) {
	e.record(op{kind: opBindBefore, node: anchor.Parent(), anchor: anchor, name: name, text: code})
}

// BindAfter adds code, a binding of name, behind another binding.
func (e Editor) BindAfter(anchor nixparse.Binding, name, code string) {
	e.record(op{kind: opBindAfter, node: anchor.Parent(), anchor: anchor, name: name, text: code})
}

// BindIn adds code, a binding of name, at the end of a set.
func (e Editor) BindIn(set *nixparse.Set, name, code string) {
	if len(set.Bindings) > 0 {
		e.BindAfter(set.Bindings[len(set.Bindings)-1], name, code)
		return
	}
	e.record(op{kind: opBindAfter, node: set, name: name, text: code})
}

// BindAround puts body in a new let that holds code, a binding of name.
func (e Editor) BindAround(body nixparse.Expr, name, code string) {
	e.record(op{kind: opBindAround, node: body, name: name, text: code})
}

// AddArgument adds an argument, with a default unless that is empty. It takes the place of one
// that is removed, else it follows beside, which may be nil.
func (e Editor) AddArgument(list *nixparse.Formals, name, byDefault string, beside *nixparse.Formal) {
	add := op{kind: opAddArgument, node: list, name: name, text: name}
	if byDefault != "" {
		add.text += " ? " + byDefault
	}
	if beside != nil {
		add.anchor = beside
	}
	e.record(add)
}

// Rebind declares that variables of this name are meant to get another binding.
func (e Editor) Rebind(name string) { e.record(op{kind: opRebind, name: name}) }

// DropIfUnused has let bindings of this name removed if the batch leaves them without a use.
func (e Editor) DropIfUnused(name string) { e.record(op{kind: opDropIfUnused, name: name}) }

// Note records something that the user must be told if the fix is made.
func (e Editor) Note(text string) { e.record(op{kind: opNote, text: text}) }
