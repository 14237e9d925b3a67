package guard

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/origin"
)

// NullTest returns the test for null that e is the subject of, and whether that holds for a package.
func NullTest(file *origin.File, e nixparse.Expr) (test nixparse.Expr, holds bool) {
	e = origin.Around(e)
	switch parent := e.Parent().(type) {
	case *nixparse.Operation:
		isNull := func(operand nixparse.Expr) bool { return file.Of(operand).Kind == origin.Null }
		if (parent.Op == nixparse.Equal || parent.Op == nixparse.NotEqual) && slices.ContainsFunc(parent.Operands, isNull) {
			return parent, parent.Op == nixparse.NotEqual
		}
	case *nixparse.Apply:
		if origin.FunctionName(parent) == "isNull" {
			return parent, false
		}
	}
	return nil, false
}

// SelectsByNull returns the code, if any, whose behaviour depends on whether a variable is null:
// a test of it or of an alias, or a filter over a list that holds it.
func SelectsByNull(file *origin.File, use nixparse.Node) nixparse.Expr {
	return selectsByNull(file, use, 4)
}

func selectsByNull(file *origin.File, use nixparse.Node, aliases int) nixparse.Expr {
	variable, ok := use.(*nixparse.Var)
	if !ok {
		return nil
	}
	if test, _ := NullTest(file, variable); test != nil {
		return test
	}
	e := origin.Around(variable)
	if list, ok := e.Parent().(*nixparse.List); ok {
		e = origin.Around(list)
	}
	switch parent := e.Parent().(type) {
	case *nixparse.Apply:
		if name := origin.FunctionName(parent); name == "isDerivation" || (name == "filter" || name == "remove") && mentionsNull(file, parent) {
			return parent
		}
	case *nixparse.Assign:
		if alias := file.Scopes.Declared(parent.Parent(), parent.Path[0].Name); alias != nil && aliases > 0 && e == origin.Around(variable) {
			for _, other := range file.Scopes.Uses(alias) {
				if test := selectsByNull(file, other, aliases-1); test != nil {
					return test
				}
			}
		}
	}
	return nil
}

// AssertionOf returns the assertion whose condition holds n, or nil.
func AssertionOf(file *origin.File, n nixparse.Node) *nixparse.Assert {
	condition := file.Nearest(n, "asserted", func(n nixparse.Node) bool {
		assert, ok := n.Parent().(*nixparse.Assert)
		return ok && assert.Cond == n
	})
	if condition == nil {
		return nil
	}
	assert, _ := condition.Parent().(*nixparse.Assert)
	return assert
}

// assertions takes tests whose outcome is settled out of the assertions that hold them.
type assertions struct {
	file    *origin.File
	settled map[nixparse.Expr]bool
	asserts []*nixparse.Assert
	removed []nixparse.Node
}

// DropNullTests removes from assertions the null tests of variables that can no longer be null.
// It returns the uses that stay.
func DropNullTests(edit rewrite.Editor, file *origin.File, uses []nixparse.Node) []nixparse.Node {
	a := assertions{file: file, settled: map[nixparse.Expr]bool{}}
	for _, use := range uses {
		if variable, ok := use.(*nixparse.Var); ok {
			a.note(NullTest(file, variable))
		}
	}
	for _, assert := range a.asserts {
		if a.holds(assert.Cond) {
			edit.Remove(assert)
			a.removed = append(a.removed, assert.Cond)
			a.dropComments(edit, assert)
		} else {
			a.prune(edit, assert.Cond)
		}
	}
	return slices.DeleteFunc(slices.Clone(uses), func(use nixparse.Node) bool {
		return slices.ContainsFunc(a.removed, func(gone nixparse.Node) bool { return gone.Span().Contains(use.Span()) })
	})
}

func (a *assertions) note(test nixparse.Expr, holds bool) {
	if test == nil {
		return
	}
	a.settled[test] = holds
	if assert := AssertionOf(a.file, test); assert != nil && !slices.Contains(a.asserts, assert) {
		a.asserts = append(a.asserts, assert)
	}
}

// asserted looks through parentheses and lib.assertMsg.
func asserted(e nixparse.Expr) nixparse.Expr {
	e = nixparse.Unparen(e)
	if call, ok := e.(*nixparse.Apply); ok && origin.FunctionName(call) == "assertMsg" {
		return nixparse.Unparen(call.Args[0])
	}
	return e
}

// holds reports whether the settled tests make a condition true.
func (a *assertions) holds(e nixparse.Expr) bool { return Evaluate(e, a.outcome) == origin.Surely }

func (a *assertions) outcome(test nixparse.Expr) origin.Certainty {
	if inner := asserted(test); inner != test {
		return Evaluate(inner, a.outcome)
	}
	if holds, isSettled := a.settled[test]; isSettled {
		return origin.Certain(holds)
	}
	return origin.Perhaps
}

// prune removes the settled demands from a condition that makes others too. A test that says
// when a demand applies stays.
func (a *assertions) prune(edit rewrite.Editor, e nixparse.Expr) {
	operation, ok := asserted(e).(*nixparse.Operation)
	if !ok {
		return
	}
	switch operation.Op {
	case nixparse.Implies, nixparse.Or:
		a.prune(edit, operation.Operands[len(operation.Operands)-1])
	case nixparse.And:
		for _, operand := range operation.Operands {
			if a.holds(operand) {
				edit.Remove(operand)
				a.removed = append(a.removed, operand)
			} else {
				a.prune(edit, operand)
			}
		}
	default:
	}
}

// dropComments removes the comments above an assertion if they name what it tests, unless more
// assertions follow for which they may speak too.
func (a *assertions) dropComments(edit rewrite.Editor, assert *nixparse.Assert) {
	comments := a.file.CommentsAbove(assert)
	if len(comments) == 0 {
		return
	}
	lines := a.file.Position(assert.Body.Span().Start).Line - a.file.Position(assert.Cond.Span().End).Line
	if _, more := assert.Body.(*nixparse.Assert); more && lines == 1 {
		return
	}
	text := strings.ToLower(a.file.Source[comments[0].Start:assert.Span().Start])
	for _, ref := range a.file.FreeReferences(assert.Cond) {
		if name := a.file.Text(ref); strings.Contains(text, name) && name != "null" && !strings.Contains(text, "tflint-nix:") {
			for _, comment := range comments {
				edit.RemoveComment(comment)
			}
			return
		}
	}
}
