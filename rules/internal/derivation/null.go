package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file says where a package may be null. A join or a getter in its place would turn nothing into something.

// Nullness says when a package may be null.
type Nullness uint8

const (
	neverNull Nullness = iota
	nullWithoutCUDA
	nullAtWill
)

// NullnessOf judges a package by its definition, its tests and its callers.
func (a *Analysis) NullnessOf(use OutputUse) Nullness {
	isNull := func(value origin.Value) bool { return value.Kind == origin.Null }
	formal := use.Value.Formal()
	switch {
	case use.Value.MayBeNull:
		return nullAtWill
	case formal == nil:
		return neverNull
	case a.someCallPasses(formal, isNull) || slices.ContainsFunc(a.File.UsesOf(formal), a.isSwitch):
		return nullAtWill
	case formal.Default != nil && isNull(a.File.Of(formal.Default)):
		return nullWithoutCUDA
	}
	return neverNull
}

// someCallPasses reports whether some call gives an argument a value that a test accepts.
func (a *Analysis) someCallPasses(formal *nixparse.Formal, accepts func(origin.Value) bool) bool {
	return slices.ContainsFunc(a.Finder.Calls(a.File, callers.FunctionOf(a.File, formal).Lambda), func(call callers.Call) bool {
		return slices.ContainsFunc(a.Finder.Arguments(call).AllNamed(formal.Name), func(argument callers.Argument) bool { return accepts(argument.Value()) })
	})
}

// isSwitch reports whether a variable is tested for null, other than in an assertion.
func (a *Analysis) isSwitch(ref nixparse.Node) bool {
	variable, ok := ref.(*nixparse.Var)
	if !ok {
		return false
	}
	test, _ := guard.NullTest(a.File, variable)
	return test != nil && guard.AssertionOf(a.File, test) == nil
}

// MayPassNull reports whether a use of a package of that nullness may hand on a null.
func (a *Analysis) MayPassNull(use OutputUse, nullness Nullness) bool {
	if nullness == neverNull || origin.IsCoerced(use.Expr) || nullness == nullWithoutCUDA && guard.UnderCUDA(a.File, use.Expr) {
		return false
	}
	for n := nixparse.Node(use.Expr); n != nil; n = n.Parent() {
		if slices.ContainsFunc(guard.On(n), func(c guard.Condition) bool { return a.excludesNull(c, a.File.Text(use.Expr)) }) {
			return false
		}
	}
	return true
}

// excludesNull reports whether a condition holds only where the variable of a name is not null.
func (a *Analysis) excludesNull(c guard.Condition, name string) bool {
	return slices.ContainsFunc(c.Conjuncts(), func(c guard.Condition) bool {
		return slices.ContainsFunc(a.File.NamedWithin(c.Expr, name), func(ref nixparse.Node) bool {
			variable, ok := ref.(*nixparse.Var)
			if !ok {
				return false
			}
			test, holds := guard.NullTest(a.File, variable)
			return test == c.Expr && holds != c.Negated
		})
	})
}
