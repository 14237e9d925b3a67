package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tflint/nixparse"
)

// Outcome is one file after a batch.
type Outcome struct {
	File *File
	// Added and Dropped name the changes to argument lists.
	Added, Dropped []string
	Notes          []string
}

// Apply makes the batch's changes to one of its files. It fails if the result does not parse, or
// if a name in it has lost or changed its binding unasked. The new tree is made with parser.
func (b *Batch) Apply(file *File, parser *nixparse.Parser) (Outcome, error) {
	l := lowering{file: file}
	for _, o := range b.plans[file].ops {
		l.take(o)
	}
	edits, err := l.finish()
	if err != nil {
		return Outcome{}, err
	}
	tree, err := parser.Parse(splice(file.Source, edits))
	if err != nil {
		return Outcome{}, fmt.Errorf("the result would not parse: %w", err)
	}
	l.outcome.File = NewFile(file.Path, tree)
	if err := checkNames(file, l.outcome.File, edits, l.rebound); err != nil {
		return Outcome{}, err
	}
	if l.outcome.File, err = reformat(file, l.outcome.File, edits); err != nil {
		return Outcome{}, err
	}
	l.outcome.File, err = dropUnused(l.outcome.File, l.droppable)
	return l.outcome, err
}

// dropUnused removes the let bindings of the given names that have no use.
func dropUnused(file *File, names map[string]bool) (*File, error) {
	if len(names) == 0 {
		return file, nil
	}
	var fix Fix
	for _, attr := range file.Attrs {
		binding, ok := attr.Parent().(nixparse.Binding)
		if !ok || !names[attr.Name] {
			continue
		}
		let, ok := binding.Parent().(*nixparse.Let)
		if !ok {
			continue
		}
		declared := file.Scopes.Declared(let, attr.Name)
		if declared == nil || declared.Decl != attr || declared.Definitions > 1 || len(file.Scopes.Uses(declared)) > 0 {
			continue
		}
		fix.In(file).Remove(definition(attr))
	}
	if len(fix.ops) == 0 {
		return file, nil
	}
	for name := range names {
		fix.In(file).DropIfUnused(name)
	}
	var batch Batch
	batch.Add(&fix)
	outcome, err := batch.Apply(file, new(nixparse.Parser))
	return outcome.File, err
}

// lowering turns the ops on one file into text edits.
type lowering struct {
	file    *File
	outcome Outcome

	edits []Edit
	// deletions are widened to the blanks or lines around them once all are known.
	deletions []nixparse.Span
	// owners are the nodes whose children come or go, in a stable order.
	owners    []nixparse.Node
	additions map[nixparse.Node][]op
	removed   map[nixparse.Node]bool
	// removedInOrder holds the nodes that the ops remove, in source order once finish has begun.
	removedInOrder []nixparse.Node
	// deletedComments are those that the ops take out or move.
	deletedComments map[nixparse.Span]bool
	// discarded are those of the removed that may take the comments above them along.
	discarded map[nixparse.Node]bool
	// added holds the bindings that have got another in front.
	added map[nixparse.Node]bool
	// bequeathed holds the inherits whose lost names have left their comments to a new binding.
	bequeathed map[nixparse.Node]bool
	lets       []op

	rebound, droppable map[string]bool
}

func (l *lowering) take(o op) {
	switch o.kind {
	case opReplace:
		l.edit(o.span, o.text)
	case opWrap:
		l.edit(at(o.span.Start), o.name)
		l.edit(at(o.span.End), o.text)
	case opDelete:
		l.deletions, l.deletedComments = append(l.deletions, o.span), with(l.deletedComments, o.span)
	case opRemove:
		l.remove(o.node)
	case opDiscard:
		l.discarded = with(l.discarded, o.node)
		l.remove(o.node)
	case opBindBefore, opBindAfter, opAddArgument:
		l.touch(o.node)
		l.additions[o.node] = append(l.additions[o.node], o)
	case opBindAround:
		l.lets = append(l.lets, o)
	case opRebind:
		l.rebound = with(l.rebound, o.name)
	case opDropIfUnused:
		l.droppable = with(l.droppable, o.name)
	case opNote:
		l.outcome.Notes = append(l.outcome.Notes, o.text)
	case opKeep:
	}
}

func with[K comparable](set map[K]bool, key K) map[K]bool {
	if set == nil {
		set = map[K]bool{}
	}
	set[key] = true
	return set
}

func (l *lowering) edit(span nixparse.Span, text string) {
	if text != "" || span.Start < span.End {
		l.edits = append(l.edits, Edit{Span: span, Text: text})
	}
}

func (l *lowering) touch(owner nixparse.Node) {
	if l.additions == nil {
		l.additions = map[nixparse.Node][]op{}
	}
	if _, known := l.additions[owner]; !known {
		l.additions[owner] = nil
		l.owners = append(l.owners, owner)
	}
}

// finish returns the edits, sorted and disjoint.
func (l *lowering) finish() ([]Edit, error) {
	slices.SortStableFunc(l.removedInOrder, func(a, b nixparse.Node) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	// A new let opens before any other edit at the start of its body.
	plain := l.edits
	l.edits = nil
	l.openLets()
	l.edits = append(l.edits, plain...)
	for _, owner := range l.owners {
		switch owner := owner.(type) {
		case *nixparse.Formals:
			l.planArguments(owner)
		case *nixparse.List:
			l.deletions = append(l.deletions, commentsLeft(l.file, owner.Items, l.isDiscarded)...)
		case *nixparse.Operation:
			l.planOperands(owner)
			l.dropParentheses(owner)
		default:
			l.planBindings(owner)
		}
	}
	l.widenDeletions()
	return disjoint(l.edits)
}

var errOverlap = errors.New("two edits overlap")

// deletes reports whether an edit leaves at most the blank that keeps two words apart.
func deletes(edit Edit) bool { return edit.Text == "" || edit.Text == " " }

// disjoint sorts edits, and settles those that a deletion reaches into or whose code another takes away.
func disjoint(edits []Edit) ([]Edit, error) {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Span.End, b.Span.End))
	})
	var done int32
	var latest Edit
	for i, edit := range edits {
		switch {
		case edit.Span.Start >= done:
			latest = edit
		case (!deletes(latest) || edit.Span.Start < edit.Span.End) && latest.Span != edit.Span && latest.Span.Contains(edit.Span):
			edits[i] = Edit{Span: at(done)}
		case !deletes(latest) || !deletes(edit) && edit.Span.Start < edit.Span.End:
			return nil, errOverlap
		default:
			edits[i].Span = nixparse.Span{Start: done, End: max(done, edit.Span.End)}
		}
		done = edits[i].Span.End
	}
	return edits, nil
}
