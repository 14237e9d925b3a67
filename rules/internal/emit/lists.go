package emit

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file writes lists, and edits those that are put together with lib.optional and its kin.

// List writes a list as nixfmt does.
func List(items []string) string {
	if len(items) == 0 {
		return "[ ]"
	}
	if len(items) == 1 && !strings.Contains(items[0], "#") {
		return "[ " + items[0] + " ]"
	}
	return "[\n" + indented(strings.Join(items, "\n")) + "\n]"
}

func indented(code string) string { return "  " + strings.ReplaceAll(code, "\n", "\n  ") }

// RemoveElement takes an element out of its list, with the condition around it if that was for it alone.
func (w *Writer) RemoveElement(fix *rewrite.Fix, e nixparse.Expr) {
	edit, e := w.edit(fix), origin.Around(e)
	whole, _ := e.Parent().(nixparse.Expr)
	if list, ok := whole.(*nixparse.List); ok {
		call, isCalled := list.Parent().(*nixparse.Apply)
		if len(list.Items) > 1 || !isCalled || !guard.IsConditional(call) {
			edit.Discard(e)
			return
		}
		whole = call
	}
	removeList(edit, whole)
}

// removeList takes a list out of the sum that it is in, or else empties it.
func removeList(edit rewrite.Editor, whole nixparse.Expr) {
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

// replaceByList puts the elements that code gives in the place of one, and keeps the order. The
// caller removes those in gone.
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
