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
	opDiscard                    // node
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

// ReplaceBinding puts one or more bindings in the place of old.
func (e Editor) ReplaceBinding(old nixparse.Binding, code string) {
	e.Splice(old.Span(), e.file.layout(code, e.file.bindingIndent(old)))
}

// Redefine puts code, a binding of name, in the place of whatever declares old. An inherit keeps its other names.
func (e Editor) Redefine(old *nixparse.Attr, name, code string) {
	binding, _ := old.Parent().(nixparse.Binding)
	inherit, isInherit := binding.(*nixparse.Inherit)
	if isInherit && len(inherit.Names) > 1 || len(e.file.CommentsIn(binding.Span())) > 0 {
		e.Remove(definition(old))
		e.BindAfter(binding, name, code)
	} else {
		e.ReplaceBinding(binding, code)
	}
}

// RemoveDefinition discards whatever declares a name in a let or set.
func (e Editor) RemoveDefinition(name *nixparse.Attr) { e.Discard(definition(name)) }

func definition(name *nixparse.Attr) nixparse.Node {
	if assign, ok := name.Parent().(*nixparse.Assign); ok {
		return assign
	}
	return name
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
// an assertion, with the punctuation that goes with it. A comment on its line stays, unless it is
// plainly about that code.
func (e Editor) Remove(n nixparse.Node) {
	// With its last name, an inherit loses its source too.
	if inherit, ok := n.Parent().(*nixparse.Inherit); ok && inherit.From != nil {
		e.Keep(inherit.From)
	}
	e.record(op{kind: opRemove, node: n})
}

// Discard is Remove for code that does not live on in another form. The comments above it go too,
// if they are plainly about it alone. An argument is always removed in this way.
func (e Editor) Discard(n nixparse.Node) { e.record(op{kind: opDiscard, node: n}) }

// RemoveComment takes out a comment, and its line if it has one to itself.
func (e Editor) RemoveComment(comment nixparse.Span) { e.record(op{kind: opDelete, span: comment}) }

// BindBefore adds code, a binding of name, in front of another binding and its comments.
func (e Editor) BindBefore(anchor nixparse.Binding, name, code string) {
	e.record(op{kind: opBindBefore, node: anchor.Parent(), anchor: anchor, name: name, text: code})
}

// BindAfter adds code, a binding of name, behind another binding. If that is removed, the new one gets its comments.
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
