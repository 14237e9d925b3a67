package rewrite

import (
	"slices"
	"strings"

	"tflint/nixparse"
)

// A project that uses nixfmt checks that in its CI, so a patch must leave a file as nixfmt would. New
// code comes in that layout, but a `++` or a call around an old list moves the old code too. This file
// tells such files, and lays those bindings out again once the edits are made.

// isNixfmt reports whether a file has none of the common layouts that nixfmt would change.
func (f *File) isNixfmt() bool {
	if f.unit() != "  " {
		return false
	}
	keeps := true
	nixparse.Walk(f.Root, func(n nixparse.Node) bool {
		_, isString := n.(*nixparse.String)
		keeps = keeps && f.suitsNixfmt(n)
		return keeps && !isString
	})
	return keeps
}

func (f *File) suitsNixfmt(n nixparse.Node) bool {
	starts := func(n nixparse.Node) bool { return f.startsLine(n.Span().Start) }
	// Other formatters write [a] and {a}: without the blanks.
	isPadded := func(n nixparse.Node) bool { return strings.IndexByte(" \r\n", f.Source[n.Span().Start+1]) >= 0 }
	switch n := n.(type) {
	case *nixparse.Formals:
		return isPadded(n)
	case *nixparse.Formal:
		return starts(n) || f.sameLine(n.Parent().Span().Start, n.Parent().Span().End)
	case *nixparse.Let:
		return len(n.Bindings) == 0 || starts(n.Bindings[0]) && starts(n.Body)
	case *nixparse.Set:
		return len(n.Bindings) < 2 || starts(n.Bindings[1])
	case *nixparse.List:
		_, isArgument := n.Parent().(*nixparse.Apply)
		return isPadded(n) && (len(n.Items) < 2 || starts(n.Items[1]) || isArgument)
	case *nixparse.Operation:
		for i, operand := range n.Operands[:len(n.Operands)-1] {
			isLong := !f.sameLine(operand.Span().Start, operand.Span().End)
			if n.Op == nixparse.Concat && isLong && f.sameLine(operand.Span().End, n.Operands[i+1].Span().Start) {
				return false
			}
		}
	}
	return true
}

// reformat lays out the bindings in which edits have changed how lists are put together. The edits
// are those that made the file. It changes only white space, and none in a string.
func reformat(before, file *File, edits []Edit) (*File, error) {
	var written []nixparse.Span
	shifts := newMoves(edits).shifts
	for i, edit := range edits {
		// Most fixes write a name, and are spared the search.
		if strings.ContainsAny(edit.Text, " \n") {
			start := edit.Span.Start + shifts[i]
			written = append(written, nixparse.Span{Start: start, End: start + offsetOf(len(edit.Text))})
		}
	}
	if len(written) == 0 || !before.isNixfmt() {
		return file, nil
	}
	var changes []Edit
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		_, isString := n.(*nixparse.String)
		binding, isBinding := n.(*nixparse.Assign)
		// Code that is all new comes laid out.
		if span, isTouched := firstWithin(written, n.Span()); isString || !isTouched || span.Contains(n.Span()) {
			return false
		}
		if !isBinding || !file.startsLine(n.Span().Start) || !reshapes(written, binding.Value) {
			return true
		}
		if code, ok := (&printer{File: file, written: written}).binding(binding); ok && code != file.Text(binding) {
			changes = append(changes, Edit{Span: binding.Span(), Text: code})
			return false
		}
		return true
	})
	if len(changes) == 0 {
		return file, nil
	}
	tree, err := new(nixparse.Parser).Parse(splice(file.Source, changes))
	if err != nil {
		return nil, err
	}
	return NewFile(file.Path, tree), nil
}

// firstWithin returns the first of some sorted spans that overlaps another.
func firstWithin(spans []nixparse.Span, outer nixparse.Span) (nixparse.Span, bool) {
	i, _ := slices.BinarySearchFunc(spans, outer.Start+1, func(s nixparse.Span, offset int32) int { return int(s.End - offset) })
	if i == len(spans) || spans[i].Start >= outer.End || outer.Start == outer.End {
		return nixparse.Span{}, false
	}
	return spans[i], true
}

// touches reports whether one of some sorted spans lies between two offsets, wholly or in part.
func touches(spans []nixparse.Span, from, to int32) bool {
	_, found := firstWithin(spans, nixparse.Span{Start: from, End: to})
	return found
}

// reshapes reports whether something is written between the parts of a list expression, and not only within its elements.
func reshapes(written []nixparse.Span, e nixparse.Expr) bool {
	parts := partsOf(e)
	if parts == nil {
		return false
	}
	from := e.Span().Start
	for _, part := range parts {
		if touches(written, from, part.Span().Start) || reshapes(written, part) {
			return true
		}
		from = part.Span().End
	}
	return touches(written, from, e.Span().End)
}

// partsOf returns the parts of a list, or of code that puts lists together. It returns nil for
// other code, whose layout stays.
func partsOf(e nixparse.Expr) []nixparse.Expr {
	switch e := e.(type) {
	case *nixparse.List:
		return e.Items
	case *nixparse.Operation:
		if e.Op == nixparse.Concat {
			return e.Operands
		}
	case *nixparse.With:
		return around(e.Body)
	case *nixparse.Paren:
		// Parentheses hug a lone list or call, so that nothing within them moves.
		inner := e.Expr
		if with, ok := inner.(*nixparse.With); ok {
			inner = with.Body
		}
		if _, isSum := inner.(*nixparse.Operation); isSum {
			return around(e.Expr)
		}
	case *nixparse.Apply:
		return around(e.Args[len(e.Args)-1])
	}
	return nil
}

// around returns the one part of code that only leads to a list expression.
func around(inner nixparse.Expr) []nixparse.Expr {
	if partsOf(inner) == nil {
		return nil
	}
	return []nixparse.Expr{inner}
}

func isList(e nixparse.Expr) bool {
	_, ok := e.(*nixparse.List)
	return ok
}
