package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file gives a builder an argument through its `.override`.

// lineWidth is where nixfmt breaks a line.
const lineWidth = 100

// OverrideBuilder turns `builder { … }` into `builder.override { binding } { … }`.
func (w *Writer) OverrideBuilder(fix *rewrite.Fix, call *nixparse.Apply, binding string) error {
	file := w.Need.Code.File
	if file.Simple(call.Func) != file.Text(call.Func) || len(call.Args) > 1 || file.Of(call.Func).Overridden {
		return fmt.Errorf("the builder is overridden already; add `%s` there", binding)
	}
	set := "{ " + binding + " }"
	if strings.Contains(binding, "\n") || file.Position(call.Func.Span().End).Column+len(".override "+set+" {") > lineWidth {
		set = "{\n" + indented(binding) + "\n}"
	}
	w.edit(fix).Wrap(call.Func, "", ".override "+set, rewrite.Call)
	return nil
}

// MoveToBuilder takes an attribute out of the sets that a builder is called with, and gives it to the builder's `.override`.
func (w *Writer) MoveToBuilder(fix *rewrite.Fix, call *nixparse.Apply, sets []*nixparse.Set, name *nixparse.Attr) error {
	file := w.Need.Code.File
	set, _ := name.Parent().Parent().(*nixparse.Set)
	isDefinedTwice := slices.ContainsFunc(sets, func(other *nixparse.Set) bool { return other != set && file.Member(other, name.Name) != nil })
	if isDefinedTwice || !isWrittenIn(call, set) {
		return errors.New("it is not written in this call alone, or only under a condition; move it by hand")
	}
	binding, err := w.bindingAt(name, call.Func)
	if err != nil {
		return err
	}
	if own := file.Scopes.Declared(set, name.Name); own != nil && len(file.Scopes.Uses(own)) > 0 && !origin.IsReference(name) ||
		isReadBack(file, set, name.Name) {
		return fmt.Errorf("other attributes use this `%s`; bind it in a let around the call, then fix again", name.Name)
	}
	w.edit(fix).Rebind(name.Name)
	if assign, ok := name.Parent().(*nixparse.Assign); ok {
		w.edit(fix).Remove(assign)
		for _, comment := range slices.Backward(file.CommentsAbove(assign)) {
			w.edit(fix).RemoveComment(comment)
			binding = strings.TrimRight(file.Source[comment.Start:comment.End], "\r") + "\n" + binding
		}
	} else {
		w.edit(fix).Remove(name)
	}
	return w.OverrideBuilder(fix, call, binding)
}

// isWrittenIn reports whether a set is always a part of a call's argument, and stands there.
func isWrittenIn(call *nixparse.Apply, set *nixparse.Set) bool {
	for n := set.Parent(); n != call; n = n.Parent() {
		switch n.(type) {
		case *nixparse.Paren, *nixparse.Lambda, *nixparse.Let, *nixparse.With, *nixparse.Operation:
		default:
			return false
		}
	}
	return true
}

// isReadBack reports whether the function that returns a set selects one of its attributes, as in `finalAttrs.stdenv`.
func isReadBack(file *origin.File, set *nixparse.Set, name string) bool {
	lambda := origin.FunctionReturning(set)
	if lambda == nil || lambda.Param == nil {
		return false
	}
	return slices.ContainsFunc(origin.Within(file.AttrsNamed(name), lambda), func(attr *nixparse.Attr) bool {
		_, from, ok := file.Subject(attr)
		return ok && from.Depth == 0 && file.Text(from.Expr) == lambda.Param.Name
	})
}

// bindingAt returns the binding of a name, on one line, if it means the same at another place.
func (w *Writer) bindingAt(name *nixparse.Attr, at nixparse.Node) (string, error) {
	file := w.Need.Code.File
	var value nixparse.Node = name
	code := rewrite.Binding(name.Name, name.Name)
	if _, from, isTaken := file.Subject(name); isTaken {
		value, code = from.Expr, "inherit ("+file.Text(from.Expr)+") "+name.Name+";"
	} else if !origin.IsReference(name) {
		value, code = name.Parent(), file.Text(name.Parent())
	}
	hasText := false
	usage.EachText(value, func(text *nixparse.Text) { hasText = hasText || strings.ContainsAny(text.Raw, " \t\n") })
	if hasText || len(file.CommentsIn(value.Span())) > 0 {
		return "", errors.New("its value does not fit on one line; bind it in a let around the call, then fix again")
	}
	for _, ref := range file.FreeReferences(value) {
		if !file.MeansTheSame(ref, at) {
			return "", fmt.Errorf("its value uses `%s`, which is not in scope at the builder; bind it in a let around the call, then fix again", file.Text(ref))
		}
	}
	return strings.Join(strings.Fields(code), " "), nil
}
