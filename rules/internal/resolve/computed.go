package resolve

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// This file looks into the sets whose names are computed: by genAttrs, by picking from another set,
// or by code that cannot be followed at all.

// generatedNames returns the list of names that genAttrs is given, be it under a name such as forAllSystems.
// It is nil for any other call.
func generatedNames(file *origin.File, call *nixparse.Apply) nixparse.Expr {
	if origin.FunctionName(call) == "genAttrs" && len(call.Args) == 2 {
		return call.Args[0]
	}
	if partial, ok := file.Expand(call.Func).(*nixparse.Apply); ok && origin.FunctionName(partial) == "genAttrs" && len(call.Args) == 1 {
		return partial.Args[0]
	}
	return nil
}

func (s *search) inGenerated(set term, name string, how manner) []term {
	call, _ := set.at.Node.(*nixparse.Apply)
	file := set.at.File
	if name != anyName {
		switch holds := s.lists(file, generatedNames(file, call), name); {
		case holds == origin.Not:
			return []term{{kind: absent}}
		case holds == origin.Perhaps && how != selecting:
			return []term{{kind: unlisted, at: set.at}}
		}
	}
	values := s.result(s.evaluate(file, call.Args[len(call.Args)-1]))
	if how == selecting || how == asArgument || !s.isOfInterest(name) {
		return values
	}
	// The function is evaluated once for all names, so only what it builds itself is known to be this one's.
	return changed(values, func(t *term) {
		if t.kind != built {
			*t = s.mayDefine(set.at, name)
		}
	})
}

// lists says whether a list of strings holds a name.
func (s *search) lists(file *origin.File, list nixparse.Expr, name string) origin.Certainty {
	var answers []origin.Certainty
	for _, t := range s.evaluate(file, list) {
		literal, ok := t.at.Node.(*nixparse.List)
		if !ok || t.kind != written {
			return origin.Perhaps
		}
		holds := origin.Not
		for _, item := range literal.Items {
			if value := t.at.File.Of(item); value.Text == name && value.IsText {
				holds = origin.Surely
				break
			} else if !value.IsText {
				holds = origin.Perhaps
			}
		}
		answers = append(answers, holds)
	}
	if answers = slices.Compact(answers); len(answers) != 1 {
		return origin.Perhaps
	}
	return answers[0]
}

// picks reports whether a call gives some of the attributes of a set, unchanged.
func picks(call *nixparse.Apply) bool {
	switch origin.FunctionName(call) {
	case "removeAttrs", "getAttrs", "intersectAttrs", "filterAttrs":
		return len(call.Args) == 2
	}
	return false
}

// pickedFrom returns the set that a call picks from.
func pickedFrom(call *nixparse.Apply) nixparse.Expr {
	if origin.FunctionName(call) == "removeAttrs" {
		return call.Args[0]
	}
	return call.Args[1]
}

// keeps says whether a call that picks attributes keeps one of some name.
func (s *search) keeps(file *origin.File, call *nixparse.Apply, name string) origin.Certainty {
	switch origin.FunctionName(call) {
	case "getAttrs":
		return s.lists(file, call.Args[0], name)
	case "removeAttrs":
		return s.lists(file, call.Args[1], name).Negated()
	}
	return origin.Perhaps
}

// pick evaluates a call that picks attributes. What is no set in view stays what it is.
func (s *search) pick(file *origin.File, call *nixparse.Apply) []term {
	return changed(s.evaluate(file, pickedFrom(call)), func(t *term) {
		isLost := t.kind == unknown || t.kind == inNixpkgs && !isCUDASet(*t)
		if !isLost || origin.FunctionName(call) == "getAttrs" {
			*t = term{kind: stacked, at: Place{file, call}, stack: &stack{base: []term{*t}, isPicked: true}}
		}
	})
}

func (s *search) inPicked(set term, name string, how manner) []term {
	call, _ := set.at.Node.(*nixparse.Apply)
	file, whole := set.at.File, set.stack.base[0]
	keeps := s.keeps(file, call, name)
	if keeps == origin.Not {
		return []term{{kind: absent}}
	}
	if keeps == origin.Perhaps && how == probing && isFiller(name) {
		// A filter is there to pick packages, so the set below keeps its callPackage.
		return []term{{kind: absent}}
	}
	terms := s.find(whole, name, how)
	if how == selecting || how == asArgument || !s.isOfInterest(name) {
		return terms
	}
	if isCUDASet(whole.bottom()) {
		return s.withoutTheirSet(terms, set.at, name)
	}
	if keeps == origin.Perhaps && singlesOut(set.at.File, call, name) {
		return perhapsAbsent(terms)
	}
	return terms
}

// withoutTheirSet doubts the members of a CUDA set that some code spreads into another set. Not on every release
// does a `cudaPackages` come along, so a fix might take them from another, and no binding names the version to keep.
func (s *search) withoutTheirSet(terms []term, code Place, name string) []term {
	return changed(terms, func(t *term) {
		if _, isPackage := t.value().Package(); isPackage && t.defined.Node == nil && !t.has(gone) {
			doubt := fmt.Sprintf("the code at %s may supply the `%s` of `%s`, which `cudaPackages` does not follow", s.Where(code), name, dotted(t.holder().Path))
			*t = term{kind: doubtful, at: code, doubt: doubt}
		}
	})
}

// singlesOut reports whether a call that picks attributes has a string, beside its set, that may stand for a name.
func singlesOut(file *origin.File, call *nixparse.Apply, name string) bool {
	return slices.ContainsFunc(call.Args, func(arg nixparse.Expr) bool {
		return arg != pickedFrom(call) && spells(Place{file, arg}, name)
	})
}

// spells reports whether some code, or a variable that it uses, has a string that is a name, its start, or its file's name.
func spells(code Place, name string) bool {
	found := false
	for part := range code.File.Reach(code.Node) {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			if literal, ok := n.(*nixparse.String); ok {
				text, _ := literal.Constant()
				found = found || len(text) > 1 && strings.HasPrefix(name+".nix", text)
			}
			return !found
		})
	}
	return found
}

// perhapsAbsent makes some terms one of two routes, of which the other lacks the attribute.
func perhapsAbsent(terms []term) []term {
	return union(changed(terms, func(t *term) {
		if t.kind != absent {
			t.flags |= perhaps
		}
	}), []term{{kind: absent}})
}

// mayDefine is the doubt that code which cannot be read defines a name.
func (s *search) mayDefine(code Place, name string) term {
	return term{kind: doubtful, flags: computed, at: code, doubt: fmt.Sprintf("the code at %s may define another `%s`", s.Where(code), name)}
}

// feeds reports whether a name goes into code that cannot be followed: as a string, or as an attribute of a set.
// Overlays that compute their names are everywhere, so without that one is taken to leave the name alone.
func (s *search) feeds(code Place, name string) bool {
	seen := map[nixparse.Node]bool{}
	for queue := []Place{code}; len(queue) > 0; queue = queue[1:] {
		e, ok := queue[0].Node.(nixparse.Expr)
		if !ok || seen[e] {
			continue
		}
		seen[e] = true
		for _, t := range s.evaluate(queue[0].File, e) {
			if s.carries(t, name) {
				return true
			}
			queue = append(queue, ingredients(t)...)
		}
	}
	return false
}

// carries reports whether a term is a name, or a set in view that has it. nixpkgs' top level does not count.
func (s *search) carries(t term, name string) bool {
	if literal, ok := t.at.Node.(*nixparse.String); ok {
		text, _ := literal.Constant()
		return text == name
	}
	if t.kind == built || t.bottom().kind == inNixpkgs && !isCUDASet(t.bottom()) {
		return false
	}
	return slices.ContainsFunc(s.find(t, name, asArgument), func(t term) bool { return t.kind != absent && t.kind != unlisted })
}

// ingredients returns the code from which the names in a term may come.
func ingredients(t term) []Place {
	var parts []nixparse.Expr
	switch n := t.at.Node.(type) {
	case *nixparse.List:
		parts = n.Items
	case *nixparse.Operation:
		parts = n.Operands
	case *nixparse.Lambda:
		if t.kind == written {
			parts = append(parts, n.Body)
		}
	case *nixparse.Set:
		parts = nameCode(n)
	case *nixparse.Apply:
		switch name := origin.FunctionName(n); {
		case t.kind == built:
		case t.kind == generated:
			parts = append(parts, generatedNames(t.at.File, n))
		case name == "mapAttrs":
			parts = n.Args[1:]
		case name == "nameValuePair":
			parts = n.Args[:1]
		default:
			parts = n.Args
		}
	}
	places := make([]Place, len(parts))
	for i, part := range parts {
		places[i] = Place{t.at.File, part}
	}
	return places
}

// nameCode returns the code of a set literal that gives a name: in `${name} = …;`, and in a pair for listToAttrs.
func nameCode(set *nixparse.Set) []nixparse.Expr {
	var code []nixparse.Expr
	for _, binding := range set.Bindings {
		switch assign, ok := binding.(*nixparse.Assign); {
		case !ok:
		case assign.Path[0].Dynamic:
			code = append(code, assign.Path[0].Expr)
		case assign.Path[0].Name == "name":
			code = append(code, assign.Value)
		}
	}
	return code
}

// hasComputedName reports whether a set literal has a binding `${name} = …;`.
func hasComputedName(set *nixparse.Set) bool {
	return slices.ContainsFunc(set.Bindings, func(binding nixparse.Binding) bool {
		assign, ok := binding.(*nixparse.Assign)
		return ok && assign.Path[0].Dynamic
	})
}
