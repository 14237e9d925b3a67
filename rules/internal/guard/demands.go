package guard

import (
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// Demands returns the conditions that all hold whenever n is evaluated, outermost first. A let binding
// is evaluated only by its uses, of which those count that a test accepts.
func Demands(file *origin.File, n nixparse.Node, counts func(use nixparse.Node) bool) []Condition {
	known := map[*scope.Binding][]Condition{}
	var climb func(nixparse.Node) []Condition
	ofUses := func(binding *scope.Binding) []Condition {
		if common, ok := known[binding]; ok || binding == nil {
			return common
		}
		// A cycle finds this.
		known[binding] = nil
		var common []Condition
		for i, use := range slices.DeleteFunc(slices.Clone(file.Scopes.Uses(binding)), func(use nixparse.Node) bool { return !counts(use) }) {
			if demands := climb(use); i == 0 {
				common = demands
			} else {
				common = slices.DeleteFunc(common, func(c Condition) bool { return !c.IsAmong(file, demands) })
			}
		}
		known[binding] = common
		return common
	}
	climb = func(n nixparse.Node) []Condition {
		var inner []Condition
		for ; n != nil; n = n.Parent() {
			if name := origin.NameGivenBy(n); name != nil {
				if let, inLet := name.Parent().Parent().(*nixparse.Let); inLet {
					return slices.Concat(ofUses(file.Scopes.Declared(let, name.Name)), inner)
				}
			}
			for _, condition := range slices.Backward(On(n)) {
				inner = slices.Concat(condition.Conjuncts(), inner)
			}
		}
		return inner
	}
	return climb(n)
}

// IsAmong reports whether one of some conditions is spelled as c is.
func (c Condition) IsAmong(file *origin.File, conditions []Condition) bool {
	return slices.ContainsFunc(conditions, func(other Condition) bool {
		return other.Negated == c.Negated && file.Text(other.Expr) == file.Text(c.Expr)
	})
}

// Opposite is the condition that holds when c does not.
func (c Condition) Opposite() Condition { return Condition{c.Expr, !c.Negated} }

// ImpliesCUDA reports whether c holds only when a flag such as cudaSupport is on.
func (c Condition) ImpliesCUDA(file *origin.File) bool { return impliesCUDA(file, c, 0) }
