package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file gives a derivation one more input or attribute, only where some conditions hold.

// Addition is something that a derivation is to get.
type Addition struct {
	Call *nixparse.Apply
	// Beside is an attribute of the derivation, in front of which a new one goes.
	Beside *nixparse.Attr
	// When holds alternatives, each a list of conditions that must all hold. An empty one means always.
	When [][]guard.Condition
	// Near is a value of the nixpkgs that new names come from.
	Near origin.Value
	// Code returns simple code for the thing at a place.
	Code func(at nixparse.Node) (string, error)
}

// Condition returns simple code, valid at a place, that holds when one of some alternatives does. It is "" for always.
func (w *Writer) Condition(when [][]guard.Condition, at nixparse.Node) (string, error) {
	var alternatives [][]string
	for _, conditions := range when {
		var all []string
		for _, condition := range slices.Backward(conditions) {
			code, ok := w.File.Spell(origin.Ref{Expr: condition.Expr}, at)
			if !ok {
				return "", fmt.Errorf("the condition at %s cannot be repeated at %s; give it a name there, then fix again",
					w.Need.Where(w.File, condition.Expr), w.Need.Where(w.File, at))
			}
			if condition.Negated {
				code = "!" + code
			}
			if !slices.Contains(all, code) {
				all = append(all, code)
			}
		}
		alternatives = append(alternatives, all)
	}
	// One that demands all that another does adds nothing.
	slices.SortStableFunc(alternatives, func(a, b []string) int { return len(a) - len(b) })
	var kept [][]string
	var texts []string
	for _, all := range alternatives {
		if !slices.ContainsFunc(kept, func(fewer []string) bool {
			return !slices.ContainsFunc(fewer, func(code string) bool { return !slices.Contains(all, code) })
		}) {
			kept, texts = append(kept, all), append(texts, strings.Join(all, " && "))
		}
	}
	code := strings.Join(texts, " || ")
	if len(kept) > 1 || len(kept) == 1 && len(kept[0]) > 1 || strings.HasPrefix(code, "!") {
		code = "(" + code + ")"
	}
	return code, nil
}

// listOf returns code for a list that holds an addition when it is due.
func (w *Writer) listOf(fix *rewrite.Fix, add Addition, at nixparse.Node) (string, error) {
	condition, err := w.Condition(add.When, at)
	if err != nil {
		return "", err
	}
	code, err := add.Code(at)
	if err != nil || condition == "" {
		return List([]string{code}), err
	}
	lib, err := w.Need.Lib(fix, at, add.Near)
	return lib + ".optionals " + condition + " " + List([]string{code}), err
}

var errAttributesUnseen = errors.New("not all of the derivation's attributes are written here")

// AddInput puts an addition at the end of one of a derivation's lists of inputs.
func (w *Writer) AddInput(fix *rewrite.Fix, list string, add Addition) error {
	member, whole := w.attribute(add, list)
	if member == nil {
		code, err := w.listOf(fix, add, add.Beside)
		if old := previousAttributes(add.Call); old != "" {
			code = old + "." + list + " or [ ] ++ " + code
		} else if !whole {
			return errAttributesUnseen
		}
		return errors.Join(err, w.bind(fix, add, list, code))
	}
	if err := w.isOwn(add, member); err != nil {
		return err
	}
	assign, isAssigned := member.Parent().(*nixparse.Assign)
	if !isAssigned {
		return w.extendInherited(fix, member, add)
	}
	if literal, ok := origin.Result(assign.Value).(*nixparse.List); ok && len(literal.Items) > 0 &&
		slices.ContainsFunc(add.When, func(all []guard.Condition) bool { return len(all) == 0 }) {
		last := literal.Items[len(literal.Items)-1]
		code, err := add.Code(last)
		w.edit(fix).InsertAfter(last, code)
		return err
	}
	code, err := w.listOf(fix, add, assign.Value)
	if literal, ok := assign.Value.(*nixparse.List); ok && len(literal.Items) == 0 && len(w.File.CommentsIn(literal.Span())) == 0 {
		w.edit(fix).Replace(literal, code, rewrite.Call)
		return err
	}
	gap := " "
	if strings.Contains(w.File.Text(assign.Value), "\n") {
		gap = "\n"
	}
	w.edit(fix).Wrap(assign.Value, "", gap+"++ "+code, rewrite.Operation)
	return err
}

func (w *Writer) extendInherited(fix *rewrite.Fix, member *nixparse.Attr, add Addition) error {
	inherit, _ := member.Parent().(*nixparse.Inherit)
	old := member.Name
	if inherit.From != nil {
		old = w.File.Simple(inherit.From.Expr) + "." + old
	} else if set, _ := inherit.Parent().(*nixparse.Set); set.Rec {
		return fmt.Errorf("the `rec` set inherits its `%s`", old)
	}
	code, err := w.listOf(fix, add, member)
	w.edit(fix).Redefine(member, member.Name, member.Name+" = "+old+" ++ "+code+";")
	return err
}

// AddAttribute gives a derivation an attribute that it lacks. Where it is not due it is null, which mkDerivation leaves out.
func (w *Writer) AddAttribute(fix *rewrite.Fix, name string, add Addition) error {
	if member, whole := w.attribute(add, name); member != nil || len(origin.Within(w.File.AttrsNamed(name), add.Call)) > 0 {
		return fmt.Errorf("the derivation sets `%s` already", name)
	} else if !whole {
		return errAttributesUnseen
	}
	if structured, _ := w.attribute(add, "__structuredAttrs"); structured != nil && name == strings.ToUpper(name) {
		return fmt.Errorf("with `__structuredAttrs`, `%s` belongs in `env`", name)
	}
	condition, err := w.Condition(add.When, add.Beside)
	if err != nil {
		return err
	}
	code, err := add.Code(add.Beside)
	switch {
	case condition == "":
	case strings.Contains(code, "\n"):
		code = "\n" + indented("if "+condition+" then\n"+indented(code)+"\nelse\n  null")
	default:
		code = "if " + condition + " then " + code + " else null"
	}
	return errors.Join(err, w.bind(fix, add, name, code))
}

// attribute returns where a derivation gets an attribute, and whether all its attributes are in view.
func (w *Writer) attribute(add Addition, name string) (member *nixparse.Attr, whole bool) {
	_, attrs := derivation.BuilderOf(w.File, add.Call)
	sets, whole := usage.Sets(w.File, attrs)
	whole = whole && origin.BuilderNamed(origin.FunctionName(add.Call)) != origin.OverrideBuilder
	// buildBazelPackage lays these over the others.
	if own := usage.ValueOf(w.File, usage.Member(w.File, sets, "buildAttrs")); own != nil {
		more, all := usage.Sets(w.File, own)
		sets, whole = append(sets, more...), whole && all
	}
	return usage.Member(w.File, sets, name), whole
}

// isOwn returns the reason, if there is one, why an attribute is not the derivation's alone and always.
func (w *Writer) isOwn(add Addition, attr *nixparse.Attr) error {
	for _, way := range derivation.WaysOf(w.File, attr.Parent().Parent()) {
		if way.Call != add.Call || way.IsConditional() && attr != add.Beside {
			return fmt.Errorf("the attributes at %s are shared with other code, or not always given", w.Need.Where(w.File, attr))
		}
	}
	return nil
}

func (w *Writer) bind(fix *rewrite.Fix, add Addition, name, code string) error {
	anchor, _ := add.Beside.Parent().(nixparse.Binding)
	w.edit(fix).BindBefore(anchor, name, strings.Replace(name+" = "+code+";", "= \n", "=\n", 1))
	return w.isOwn(add, add.Beside)
}

// previousAttributes returns the name that the function of an overrideAttrs has for the attributes so far, or "".
func previousAttributes(call *nixparse.Apply) string {
	lambda, ok := nixparse.Unparen(call.Args[0]).(*nixparse.Lambda)
	if !ok || origin.BuilderNamed(origin.FunctionName(call)) != origin.OverrideBuilder {
		return ""
	}
	if inner, ok := lambda.Body.(*nixparse.Lambda); ok {
		lambda = inner
	}
	if lambda.Param == nil {
		return ""
	}
	return lambda.Param.Name
}
