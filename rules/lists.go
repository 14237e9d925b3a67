package rules

import (
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file edits lists that are put together with lib.optional and its kin.

// isElement reports whether e is an element of a list, written out or made by `optional`.
func isElement(e nixparse.Expr) bool {
	e = origin.Around(e)
	if call, ok := e.Parent().(*nixparse.Apply); ok {
		return origin.FunctionName(call) == "optional" && len(call.Args) == 2 && call.Args[1] == e
	}
	_, isListed := e.Parent().(*nixparse.List)
	return isListed
}

// removeElement takes an element out of its list, with the condition around it if that was for it alone.
func removeElement(p *pass, fix *rewrite.Fix, e nixparse.Expr) {
	edit, e := p.edit(fix), origin.Around(e)
	whole, _ := e.Parent().(nixparse.Expr)
	if list, ok := whole.(*nixparse.List); ok {
		call, isCalled := list.Parent().(*nixparse.Apply)
		if len(list.Items) > 1 || !isCalled || !guard.IsConditional(call) {
			edit.Discard(e)
			return
		}
		whole = call
	}
	whole = origin.Around(whole)
	// The first operand stays, so that one always does.
	if sum, ok := whole.Parent().(*nixparse.Operation); ok && sum.Op == nixparse.Concat && sum.Operands[0] != whole {
		edit.Remove(whole)
	} else {
		edit.Replace(nixparse.Unparen(whole), "[ ]", rewrite.Simple)
	}
}

// makePlural turns the `optional` that e is the element of into `optionals`, and reports whether there was one.
func makePlural(edit rewrite.Editor, e nixparse.Expr) bool {
	call, ok := e.Parent().(*nixparse.Apply)
	if ok = ok && origin.FunctionName(call) == "optional"; ok {
		end := nixparse.Unparen(call.Func).Span().End
		edit.Splice(nixparse.Span{Start: end, End: end}, "s")
	}
	return ok
}

// replaceByList puts the elements that code gives in the place of one, and keeps the order. It takes
// others that are gone to be removed by the caller.
func replaceByList(edit rewrite.Editor, element nixparse.Expr, code string, gone map[nixparse.Node]bool) {
	list, _ := element.Parent().(*nixparse.List)
	stays := func(item nixparse.Expr) bool { return !gone[item] }
	at := slices.Index(list.Items, element)
	switch {
	case !slices.ContainsFunc(list.Items[:at], stays):
		edit.Remove(element)
		edit.Wrap(list, code+" ++ ", "", rewrite.Operation)
	case !slices.ContainsFunc(list.Items[at+1:], stays):
		edit.Remove(element)
		edit.Wrap(list, "", " ++ "+code, rewrite.Operation)
	default:
		edit.Interpose(element, code)
	}
}
