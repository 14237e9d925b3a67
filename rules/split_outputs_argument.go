package rules

import (
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
)

// This file is the part of split-outputs that asks what an argument with a package's name really gets.

// isPassed reports whether some call gives an argument a value that a test accepts.
func (s *splitPass) isPassed(formal *nixparse.Formal, accepts func(origin.Value) bool) bool {
	return slices.ContainsFunc(s.finder.Calls(s.file, need.FunctionOf(s.file, formal).Lambda), func(call callers.Call) bool {
		return slices.ContainsFunc(s.finder.Arguments(call).AllNamed(formal.Name), func(argument callers.Argument) bool { return accepts(argument.Value()) })
	})
}

// checkArgument returns the reason, if there is one, why the uses of an argument must stay as they are.
func (s *splitPass) checkArgument(value origin.Value) error {
	formal := need.ArgumentOf(value)
	if formal == nil || !slices.Contains(need.CUDAArguments, formal.Name) {
		return nil
	}
	fn := need.FunctionOf(s.file, formal)
	return s.need().Shared(new(rewrite.Fix), formal, "argument", func(*rewrite.Fix) error {
		// callPackage vouches for a file's arguments, but nothing does for an inner function's.
		if !s.file.IsEntry(fn.Lambda) {
			for _, call := range s.finder.Calls(s.file, fn.Lambda) {
				if call.Kind == callers.Opaque {
					return s.finder.NotUnderstood(call)
				}
			}
		}
		return s.need().PinsHold(fn, false)
	})
}

// nullness says when a package may be null.
type nullness uint8

const (
	neverNull nullness = iota
	nullWithoutCUDA
	nullAtWill
)

// nullnessOf judges a package by its definition, its tests and its callers.
func (s *splitPass) nullnessOf(use outputUse) nullness {
	isNull := func(value origin.Value) bool { return value.Kind == origin.Null }
	formal := need.ArgumentOf(use.value)
	switch {
	case use.value.MayBeNull:
		return nullAtWill
	case formal == nil:
		return neverNull
	case s.isPassed(formal, isNull) || slices.ContainsFunc(need.Uses(s.file, formal), s.isSwitch):
		return nullAtWill
	case formal.Default != nil && isNull(s.file.Of(formal.Default)):
		return nullWithoutCUDA
	}
	return neverNull
}

// isSwitch reports whether a variable is tested for null, other than in an assertion.
func (s *splitPass) isSwitch(ref nixparse.Node) bool {
	variable, ok := ref.(*nixparse.Var)
	if !ok {
		return false
	}
	test, _ := guard.NullTest(s.file, variable)
	return test != nil && guard.AssertionOf(test) == nil
}

// mayPassNull reports whether a use may hand on a null, in whose place a join would be something.
func (m *merge) mayPassNull(use outputUse) bool {
	if m.nullness == neverNull || origin.IsCoerced(use.Expr) || m.nullness == nullWithoutCUDA && guard.UnderCUDA(m.file, use.Expr) {
		return false
	}
	for n := nixparse.Node(use.Expr); n != nil; n = n.Parent() {
		if slices.ContainsFunc(guard.On(n), func(c guard.Condition) bool { return m.excludesNull(c, m.file.Text(use.Expr)) }) {
			return false
		}
	}
	return true
}

// excludesNull reports whether a condition holds only where the variable of a name is not null.
func (s *splitPass) excludesNull(c guard.Condition, name string) bool {
	return slices.ContainsFunc(c.Conjuncts(), func(c guard.Condition) bool {
		return slices.ContainsFunc(s.file.NamedWithin(c.Expr, name), func(ref nixparse.Node) bool {
			variable, ok := ref.(*nixparse.Var)
			if !ok {
				return false
			}
			test, holds := guard.NullTest(s.file, variable)
			return test == c.Expr && holds != c.Negated
		})
	})
}
