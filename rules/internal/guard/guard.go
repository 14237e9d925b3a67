// Package guard reads the conditions around code: whether it is evaluated only in a CUDA build,
// and what becomes of tests for null.
package guard

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// Condition is an expression that is true, or with Negated false, whenever some code is evaluated.
type Condition struct {
	nixparse.Expr
	Negated bool
}

// On returns the condition under which n's parent evaluates n, if there is one.
func On(n nixparse.Node) []Condition {
	switch parent := n.Parent().(type) {
	case *nixparse.If:
		if parent.Cond != n {
			return []Condition{{parent.Cond, parent.Else == n}}
		}
	case *nixparse.Apply:
		if IsConditional(parent) && parent.Args[1] == n {
			return []Condition{{parent.Args[0], false}}
		}
	case *nixparse.Operation:
		var conditions []Condition
		if parent.Op == nixparse.And || parent.Op == nixparse.Implies || parent.Op == nixparse.Or {
			for _, operand := range parent.Operands {
				if operand == n {
					break
				}
				conditions = append(conditions, Condition{operand, parent.Op == nixparse.Or})
			}
		}
		return conditions
	}
	return nil
}

// IsConditional reports whether a call is `lib.optional condition value` or one of its kin.
func IsConditional(call *nixparse.Apply) bool {
	name := origin.FunctionName(call)
	return len(call.Args) == 2 && (strings.HasPrefix(name, "optional") || name == "mkIf")
}

// UnderCUDA reports whether n is evaluated only when a flag such as cudaSupport is on.
func UnderCUDA(file *origin.File, n nixparse.Node) bool {
	return under(file, n, "under CUDA", func(n nixparse.Node) bool { return needsCUDA(file, n) }, map[*scope.Binding]bool{})
}

// IsAlwaysBuilt reports whether n goes into the derivation whatever its flags say.
func IsAlwaysBuilt(file *origin.File, n nixparse.Node) bool {
	return !under(file, n, "not always built", func(n nixparse.Node) bool { return isAside(n) || len(On(n)) > 0 }, map[*scope.Binding]bool{})
}

// IsBuiltWithoutCUDA reports whether n may go into the derivation while every flag for CUDA is off.
func IsBuiltWithoutCUDA(file *origin.File, n nixparse.Node) bool {
	return !under(file, n, "built only with CUDA", func(n nixparse.Node) bool { return isAside(n) || needsCUDA(file, n) }, map[*scope.Binding]bool{})
}

func needsCUDA(file *origin.File, n nixparse.Node) bool {
	return slices.ContainsFunc(On(n), func(c Condition) bool { return impliesCUDA(file, c, 0) })
}

// isAside reports whether what n holds is no part of the build: it is only handed on, or kept in passthru or meta.
func isAside(n nixparse.Node) bool {
	switch n := n.(type) {
	case *nixparse.Assign:
		return n.Path[0].Name == "passthru" || n.Path[0].Name == "meta"
	case *nixparse.Apply:
		name := origin.FunctionName(n)
		return name == "override" || name == "import" || origin.IsCallPackage(name)
	}
	return false
}

// under reports whether every way to n leads through a node that shields it. The question names that test.
func under(file *origin.File, n nixparse.Node, question string, shields func(nixparse.Node) bool, seen map[*scope.Binding]bool) bool {
	n = file.Nearest(n, question, func(n nixparse.Node) bool {
		_, isAssign := n.(*nixparse.Assign)
		_, inLet := n.Parent().(*nixparse.Let)
		return isAssign && inLet || shields(n)
	})
	if n == nil || shields(n) {
		return n != nil
	}
	// A let binding is evaluated only by its uses.
	binding := file.Scopes.Declared(n.Parent(), origin.NameGivenBy(n).Name)
	if binding == nil || seen[binding] {
		return true
	}
	seen[binding] = true
	return !slices.ContainsFunc(file.Scopes.Uses(binding), func(use nixparse.Node) bool { return !under(file, use, question, shields, seen) })
}

func impliesCUDA(file *origin.File, c Condition, depth int) bool {
	if depth > 8 {
		return false
	}
	switch e := nixparse.Unparen(c.Expr).(type) {
	case *nixparse.Unary:
		return impliesCUDA(file, Condition{e.Operand, !c.Negated}, depth+1)
	case *nixparse.Operation:
		if e.Op == nixparse.Equal && !c.Negated || e.Op == nixparse.NotEqual && c.Negated {
			return slices.ContainsFunc(e.Operands, func(operand nixparse.Expr) bool { return strings.EqualFold(file.Of(operand).Text, "cuda") })
		}
		implies := func(operand nixparse.Expr) bool { return impliesCUDA(file, Condition{operand, c.Negated}, depth+1) }
		switch {
		case e.Op != nixparse.And && e.Op != nixparse.Or:
			return false
		case (e.Op == nixparse.And) != c.Negated:
			return slices.ContainsFunc(e.Operands, implies)
		}
		return !slices.ContainsFunc(e.Operands, func(operand nixparse.Expr) bool { return !implies(operand) })
	default:
		if meaning := meaningOf(file, e); meaning != e {
			return impliesCUDA(file, Condition{meaning, c.Negated}, depth+1)
		}
		return !c.Negated && IsCUDAFlag(origin.LastName(e))
	}
}

// meaningOf returns the code that says when a variable is true, or the variable if its name is all there is to go by.
func meaningOf(file *origin.File, e nixparse.Expr) nixparse.Expr {
	definition, name := file.Expand(e), origin.LastName(e)
	if definition == e {
		definition = defaultBesideCUDAFlag(file, e)
	}
	alternatives, isOperation := definition.(*nixparse.Operation)
	switch {
	case !IsCUDAFlag(name), mentionsNull(file, definition):
		return definition
	// `useGpu = cudaSupport || rocmSupport` and `ncclSupport ? true` hold without CUDA, whatever they are called.
	case !namesCUDA(name) && (isOperation && alternatives.Op == nixparse.Or || origin.LastName(definition) == "true"):
		return definition
	}
	return e
}

// defaultBesideCUDAFlag returns the default of a flag such as ncclSupport, if its function has one for CUDA as well. Otherwise it returns e.
func defaultBesideCUDAFlag(file *origin.File, e nixparse.Expr) nixparse.Expr {
	variable, ok := e.(*nixparse.Var)
	if !ok || !IsCUDAFlag(variable.Name) || namesCUDA(variable.Name) {
		return e
	}
	binding := file.Scopes.Resolve(variable).Binding
	if binding == nil {
		return e
	}
	formal, ok := binding.Decl.(*nixparse.Formal)
	if !ok || formal.Default == nil {
		return e
	}
	formals, _ := formal.Parent().(*nixparse.Formals)
	if !slices.ContainsFunc(formals.Items, func(other *nixparse.Formal) bool { return IsCUDAFlag(other.Name) && namesCUDA(other.Name) }) {
		return e
	}
	return file.Expand(formal.Default)
}

func namesCUDA(name string) bool { return strings.Contains(strings.ToLower(name), "cuda") }

func mentionsNull(file *origin.File, e nixparse.Expr) bool {
	return strings.Contains(file.Text(e), "null")
}

// IsCUDAFlag reports whether a name reads as a switch for CUDA: cudaSupport, withCuda, useCudnn.
func IsCUDAFlag(name string) bool {
	name = strings.ToLower(name)
	isNegative := slices.ContainsFunc([]string{"no", "disable", "without", "skip"}, func(word string) bool { return strings.HasPrefix(name, word) })
	return !isNegative && name != "cudatoolkit" && !strings.HasPrefix(name, "cudapackages") &&
		slices.ContainsFunc([]string{"cuda", "cudnn", "nccl", "gpu"}, func(word string) bool {
			return strings.Contains(name, word) && (name != word || word == "cuda" || word == "gpu")
		})
}

// Conjuncts takes a condition apart into those that all hold with it.
func (c Condition) Conjuncts() []Condition {
	switch e := nixparse.Unparen(c.Expr).(type) {
	case *nixparse.Unary:
		return Condition{e.Operand, !c.Negated}.Conjuncts()
	case *nixparse.Operation:
		if e.Op == nixparse.And && !c.Negated || e.Op == nixparse.Or && c.Negated {
			var all []Condition
			for _, operand := range e.Operands {
				all = append(all, Condition{operand, c.Negated}.Conjuncts()...)
			}
			return all
		}
	}
	return []Condition{{nixparse.Unparen(c.Expr), c.Negated}}
}

// IsElement reports whether e is an element of a list, written out or made by `optional`.
func IsElement(e nixparse.Expr) bool {
	e = origin.Around(e)
	if call, ok := e.Parent().(*nixparse.Apply); ok {
		return origin.FunctionName(call) == "optional" && len(call.Args) == 2 && call.Args[1] == e
	}
	_, isListed := e.Parent().(*nixparse.List)
	return isListed
}
