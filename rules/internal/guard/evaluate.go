package guard

import (
	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Evaluate works out a condition that is made of `!`, `&&`, `||` and `->`. It asks test about every other part.
func Evaluate(condition nixparse.Expr, test func(nixparse.Expr) origin.Certainty) origin.Certainty {
	switch e := nixparse.Unparen(condition).(type) {
	case *nixparse.Unary:
		return Evaluate(e.Operand, test).Negated()
	case *nixparse.Operation:
		if e.Op != nixparse.And && e.Op != nixparse.Or && e.Op != nixparse.Implies {
			break
		}
		// One false operand decides `&&`, and one true operand the other two.
		decisive := origin.Certain(e.Op != nixparse.And)
		result := decisive.Negated()
		for i, operand := range e.Operands {
			value := Evaluate(operand, test)
			if e.Op == nixparse.Implies && i < len(e.Operands)-1 {
				value = value.Negated()
			}
			if value == decisive {
				return decisive
			}
			if value == origin.Perhaps {
				result = origin.Perhaps
			}
		}
		return result
	}
	return test(nixparse.Unparen(condition))
}
