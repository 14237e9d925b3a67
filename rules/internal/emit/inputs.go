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
	// GoesWithSet says that it is due wherever the set that has Beside goes, so that other derivations may share that set.
	GoesWithSet bool
	// When holds alternatives, each a list of conditions that must all hold. An empty one means always.
	When [][]guard.Condition
	// Near is a value of the nixpkgs that new names come from.
	Near origin.Value
	// Code returns simple code for the thing at a place.
	Code func(at nixparse.Node) (string, error)
	// Elements takes the place of Code for several inputs, each of which may end in a comment.
	// more is "", or lines of `++` that follow their list.
	Elements func(at nixparse.Node) (items []string, more string, err error)
}

func (add Addition) elements(at nixparse.Node) (items []string, more string, err error) {
	if add.Elements != nil {
		return add.Elements(at)
	}
	code, err := add.Code(at)
	return []string{code}, "", err
}

// Condition returns simple code, valid at a place, that holds when one of some alternatives does. It is "" for always.
func (w *Writer) Condition(when [][]guard.Condition, at nixparse.Node) (string, error) {
	var alternatives [][]string
	isBare := map[string]bool{}
	for _, conditions := range when {
		var all []string
		for _, condition := range slices.Backward(conditions) {
			code, ok := w.File.Spell(origin.Ref{Expr: condition.Expr}, at)
			if !ok {
				return "", fmt.Errorf("the condition at %s cannot be repeated at %s; give it a name there, then fix again",
					w.Need.Where(w.File, condition.Expr), w.Need.Where(w.File, at))
			}
			comparison, isOperation := nixparse.Unparen(condition.Expr).(*nixparse.Operation)
			if condition.Negated {
				code = "!" + code
			} else if isOperation && (comparison.Op == nixparse.Equal || comparison.Op == nixparse.NotEqual) {
				// It binds more tightly than && and ||.
				code = w.File.Text(comparison)
				isBare[code] = true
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
	if len(kept) > 1 || len(kept) == 1 && len(kept[0]) > 1 || strings.HasPrefix(code, "!") || isBare[code] {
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
	items, more, err := add.elements(at)
	if err != nil || condition == "" {
		return List(items) + more, err
	}
	lib, err := w.Need.Lib(fix, at, add.Near)
	return lib + ".optionals " + condition + " " + simpleList(items, more), err
}

// simpleList writes a list and the lines of `++` that follow it, fit to be an argument.
func simpleList(items []string, more string) string {
	if more == "" {
		return List(items)
	}
	return "(\n" + indented(List(items)+more) + "\n)"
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
	if literal := w.listUnder(assign.Value, add.When); literal != nil {
		last := literal.Items[len(literal.Items)-1]
		items, more, err := add.elements(last)
		w.edit(fix).AppendElements(literal, items)
		if more != "" {
			w.edit(fix).Wrap(literal, "", more, rewrite.Operation)
		}
		return err
	}
	code, err := w.listOf(fix, add, assign.Value)
	if literal, ok := assign.Value.(*nixparse.List); ok && len(literal.Items) == 0 && len(w.File.CommentsIn(literal.Span())) == 0 {
		w.edit(fix).Replace(literal, code, rewrite.Operation)
		return err
	}
	gap := " "
	if strings.Contains(w.File.Text(assign.Value), "\n") {
		gap = "\n"
	}
	w.edit(fix).Wrap(assign.Value, "", gap+"++ "+code, rewrite.Operation)
	return err
}

// listUnder returns a list with elements within a sum of lists, which counts just when some conditions hold, or nil.
func (w *Writer) listUnder(sum nixparse.Expr, when [][]guard.Condition) *nixparse.List {
	operands := []nixparse.Expr{sum}
	if operation, ok := origin.Result(sum).(*nixparse.Operation); ok && operation.Op == nixparse.Concat {
		operands = operation.Operands
	}
	for _, operand := range operands {
		var conditions []guard.Condition
		if call, ok := origin.Result(operand).(*nixparse.Apply); ok && origin.FunctionName(call) == "optionals" && guard.IsConditional(call) {
			operand, conditions = call.Args[1], guard.On(call.Args[1])
		}
		list, ok := origin.Result(operand).(*nixparse.List)
		if !ok || len(list.Items) == 0 {
			continue
		}
		own, unspelled := w.Condition([][]guard.Condition{conditions}, list)
		if wanted, err := w.Condition(when, list); err == nil && unspelled == nil && own == wanted {
			return list
		}
	}
	return nil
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
	if add.GoesWithSet && attr.Parent().Parent() == add.Beside.Parent().Parent() {
		return nil
	}
	for _, way := range derivation.WaysOf(w.File, attr.Parent().Parent()) {
		if way.Call != add.Call || way.IsConditional() && attr != add.Beside {
			return fmt.Errorf("the attributes at %s are shared with other code, or not always given", w.Need.Where(w.File, attr))
		}
	}
	return nil
}

func (w *Writer) bind(fix *rewrite.Fix, add Addition, name, code string) error {
	anchor, _ := add.Beside.Parent().(nixparse.Binding)
	code = strings.Replace(name+" = "+code+";", "= \n", "=\n", 1)
	if name == derivation.HostInputs {
		// By custom they follow the native inputs.
		w.edit(fix).BindAfter(anchor, name, code)
	} else {
		w.edit(fix).BindBefore(anchor, name, code)
	}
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
