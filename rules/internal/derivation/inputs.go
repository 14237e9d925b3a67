package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file follows code into the derivations that it ends up in, through any variables.

// Way is one path by which some code gets into a derivation.
type Way struct {
	// Call makes the derivation. It is nil if the way leads into none, or is too long to follow.
	Call *nixparse.Apply
	// conditions are those on the way, as they are spelled.
	conditions []string
}

// IsConditional reports whether the way is not always taken.
func (w Way) IsConditional() bool { return len(w.conditions) > 0 }

// WaysOf returns every way of a node into a derivation.
func WaysOf(file *origin.File, n nixparse.Node) []Way {
	r := wayFinder{file: file, steps: usage.MaxSteps}
	r.climb(n, nil)
	return r.ways
}

type wayFinder struct {
	file  *origin.File
	steps int
	ways  []Way
}

func (r *wayFinder) climb(n nixparse.Node, conditions []string) {
	for ; n != nil && r.steps > 0; n = n.Parent() {
		r.steps--
		if call, ok := n.(*nixparse.Apply); ok && makesDerivation(r.file, call) {
			r.ways = append(r.ways, Way{call, conditions})
			return
		}
		for _, condition := range guard.On(n) {
			conditions = slices.Concat(conditions, r.spell(condition))
		}
		name := origin.NameGivenBy(n)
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
	r.ways = append(r.ways, Way{})
}

func (r *wayFinder) follow(uses []nixparse.Node, conditions []string) {
	for _, use := range uses {
		if r.climb(use, conditions); r.steps == 0 {
			r.ways = append(r.ways, Way{})
			return
		}
	}
}

// spell lists what a condition demands.
func (r *wayFinder) spell(condition guard.Condition) []string {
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

// makesDerivation counts scripts and joins too, since the hooks of the package around them do not touch them.
func makesDerivation(file *origin.File, call *nixparse.Apply) bool {
	if name, _ := BuilderOf(file, call); origin.BuilderNamed(name) != origin.NoBuilder {
		return true
	}
	set, ok := nixparse.Unparen(call.Args[0]).(*nixparse.Set)
	return ok && (file.Member(set, "pname") != nil || file.Member(set, "name") != nil)
}

// Presence holds, for each derivation, the conditions under which some input or command is in it.
type Presence map[*nixparse.Apply][][]string

func (known Presence) add(ways []Way) {
	for _, r := range ways {
		if r.Call != nil && !known.covers([]Way{r}) {
			known[r.Call] = append(known[r.Call], r.conditions)
		}
	}
}

// covers reports whether the thing is there whenever one of some ways is taken. All that is asked
// about here is for Linux alone, so a test for that is no restriction.
func (known Presence) covers(ways []Way) bool {
	return len(ways) > 0 && !slices.ContainsFunc(ways, func(r Way) bool {
		return !slices.ContainsFunc(known[r.Call], func(conditions []string) bool {
			return !slices.ContainsFunc(conditions, func(condition string) bool {
				return !slices.Contains(r.conditions, condition) && !strings.HasSuffix(condition, "isLinux")
			})
		})
	})
}

// Meets reports whether a node gets into a derivation that has the thing, under whatever conditions.
func (known Presence) Meets(file *origin.File, n nixparse.Node) bool {
	return slices.ContainsFunc(WaysOf(file, n), func(way Way) bool { return known[way.Call] != nil })
}

// InputsNamed returns where the file's derivations have an input of one of some names.
func InputsNamed(file *origin.File, names ...string) Presence {
	known := Presence{}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		if e, ok := n.(nixparse.Expr); ok && slices.Contains(names, origin.LastName(e)) && isInput(file, e) {
			known.add(WaysOf(file, e))
		}
		return true
	})
	return known
}

// isInput reports whether e is in an input list, even one that a let names and a derivation inherits.
func isInput(file *origin.File, e nixparse.Expr) bool {
	if usage.Of(file, e).Kind == usage.Input {
		return true
	}
	if !guard.IsElement(e) {
		return false
	}
	call, isPassed := origin.Around(e).Parent().Parent().(*nixparse.Apply)
	return (!isPassed || guard.IsConditional(call)) &&
		usage.Reaches(file, e, func(setting string) bool { return strings.HasSuffix(setting, "Inputs") })
}
