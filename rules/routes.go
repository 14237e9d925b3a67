package rules

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// route is one way by which some code gets into a derivation, through any variables.
type route struct {
	// call makes the derivation. It is nil if the way leads into none, or is too long to follow.
	call *nixparse.Apply
	// conditions are those on the way, as they are spelled.
	conditions []string
}

// routesOf returns every route of a node.
func routesOf(file *origin.File, n nixparse.Node) []route {
	r := router{file: file, steps: 2000}
	r.climb(n, nil)
	return r.routes
}

type router struct {
	file   *origin.File
	steps  int
	routes []route
}

func (r *router) climb(n nixparse.Node, conditions []string) {
	for ; n != nil && r.steps > 0; n = n.Parent() {
		r.steps--
		if call, ok := n.(*nixparse.Apply); ok && makesDerivation(r.file, call) {
			r.routes = append(r.routes, route{call, conditions})
			return
		}
		for _, condition := range guard.On(n) {
			conditions = slices.Concat(conditions, r.spell(condition))
		}
		name := definedBy(n)
		if name == nil {
			continue
		}
		owner := name.Parent().Parent()
		if binding := r.file.Scopes.Declared(owner, name.Name); binding != nil {
			r.follow(r.file.Scopes.Uses(binding), conditions)
		}
		if _, inLet := owner.(*nixparse.Let); inLet {
			return
		}
		if name.Name == "passthru" || name.Name == "meta" {
			break
		}
	}
	r.routes = append(r.routes, route{})
}

func (r *router) follow(uses []nixparse.Node, conditions []string) {
	for _, use := range uses {
		if r.climb(use, conditions); r.steps == 0 {
			r.routes = append(r.routes, route{})
			return
		}
	}
}

// definedBy returns the name that a binding with `=`, or a name in an inherit, gives to its value.
func definedBy(n nixparse.Node) *nixparse.Attr {
	switch n := n.(type) {
	case *nixparse.Assign:
		return n.Path[0]
	case *nixparse.Attr:
		if _, inherits := n.Parent().(*nixparse.Inherit); inherits {
			return n
		}
	}
	return nil
}

// spell lists what a condition demands.
func (r *router) spell(condition guard.Condition) []string {
	e := nixparse.Unparen(condition.Expr)
	if condition.Negated {
		return []string{"!" + r.file.Simple(e)}
	}
	all, ok := e.(*nixparse.Operation)
	if !ok || all.Op != nixparse.And {
		return []string{r.file.Text(e)}
	}
	var demands []string
	for _, operand := range all.Operands {
		demands = append(demands, r.spell(guard.Condition{Expr: operand})...)
	}
	return demands
}

// makesDerivation is generous: a script or a join within a package is not touched by the package's hooks.
func makesDerivation(file *origin.File, call *nixparse.Apply) bool {
	name, _ := builderOf(file, call)
	if isBuilder(name) || slices.ContainsFunc([]string{"build", "runCommand", "write", "symlinkJoin"}, func(start string) bool {
		return strings.HasPrefix(name, start)
	}) {
		return true
	}
	set, ok := nixparse.Unparen(call.Args[0]).(*nixparse.Set)
	return ok && (file.Member(set, "pname") != nil || file.Member(set, "name") != nil)
}

// routesByCall holds, for each derivation, the conditions under which something gets into it.
type routesByCall map[*nixparse.Apply][][]string

func (known routesByCall) add(routes []route) {
	for _, r := range routes {
		if r.call != nil && !known.covers([]route{r}) {
			known[r.call] = append(known[r.call], r.conditions)
		}
	}
}

// covers reports whether the thing is there whenever one of the routes is taken. All that is asked
// about here is for Linux alone, so a test for that is no restriction.
func (known routesByCall) covers(routes []route) bool {
	return len(routes) > 0 && !slices.ContainsFunc(routes, func(r route) bool {
		return !slices.ContainsFunc(known[r.call], func(conditions []string) bool {
			return !slices.ContainsFunc(conditions, func(condition string) bool {
				return !slices.Contains(r.conditions, condition) && !strings.HasSuffix(condition, "isLinux")
			})
		})
	})
}

// inputsNamed returns the routes of the inputs that have one of some names.
func inputsNamed(file *origin.File, names ...string) routesByCall {
	known := routesByCall{}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		if e, ok := n.(nixparse.Expr); ok && slices.Contains(names, origin.LastName(e)) && isInput(file, e) {
			known.add(routesOf(file, e))
		}
		return true
	})
	return known
}

// isInput also sees a list that a let names and a derivation inherits.
func isInput(file *origin.File, e nixparse.Expr) bool {
	if usage.Of(file, e).Kind == usage.Input {
		return true
	}
	if !isElement(e) {
		return false
	}
	call, isPassed := origin.Around(e).Parent().Parent().(*nixparse.Apply)
	return (!isPassed || guard.IsConditional(call)) &&
		usage.Reaches(file, e, func(setting string) bool { return strings.HasSuffix(setting, "Inputs") })
}
