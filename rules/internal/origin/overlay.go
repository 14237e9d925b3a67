package origin

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// This file tells which functions get a package set. It errs towards yes: that only puts a use
// forward, and package resolve then follows the function to where it is applied.

// OverlayAround returns the function `final: prev: …` of which a lambda takes the first or the second argument, or nil.
func (f *File) OverlayAround(lambda *nixparse.Lambda) *nixparse.Lambda {
	if f.IsOverlay(lambda) {
		return lambda
	}
	if outer, ok := lambda.Parent().(*nixparse.Lambda); ok && f.IsOverlay(outer) {
		return outer
	}
	return nil
}

// HasOverlayShape reports whether a function takes two plain arguments and no more.
func HasOverlayShape(outer *nixparse.Lambda) bool {
	inner, ok := outer.Body.(*nixparse.Lambda)
	if !ok || outer.Formals != nil || inner.Formals != nil {
		return false
	}
	_, takesMore := inner.Body.(*nixparse.Lambda)
	return !takesMore
}

// IsOverlay reports whether a function is an overlay: it stands where one is applied, or it has that
// shape and uses its arguments as package sets.
func (f *File) IsOverlay(outer *nixparse.Lambda) bool {
	if !HasOverlayShape(outer) {
		return false
	}
	// The answer may take a look at each use of the arguments, and is asked for each definition.
	is, known := f.overlays[outer]
	if !known {
		if f.overlays == nil {
			f.overlays = map[*nixparse.Lambda]bool{}
		}
		is = f.actsAsOverlay(outer)
		f.overlays[outer] = is
	}
	return is
}

func (f *File) actsAsOverlay(outer *nixparse.Lambda) bool {
	inner, _ := outer.Body.(*nixparse.Lambda)
	if call, ok := Around(outer).Parent().(*nixparse.Apply); ok && call.Func != Around(outer) {
		// Given to overrideAttrs or mapAttrs, it gets something else.
		if name := FunctionName(call); appliesOverlay(name) || strings.HasPrefix(name, "override") || strings.Contains(strings.ToLower(name), "map") {
			return appliesOverlay(name)
		}
	}
	if standsAsOverlay(outer) {
		return true
	}
	final, prev := f.Scopes.Declared(outer, outer.Param.Name), f.Scopes.Declared(inner, inner.Param.Name)
	if f.isUsedAsPackageSet(final) || f.isUsedAsPackageSet(prev) || f.takes(final, isTakenInOverlays) || f.takes(prev, isTakenInOverlays) {
		return true
	}
	// A file that is nothing but such a function is there to be applied.
	anything := func(string) bool { return true }
	return f.IsEntry(outer) && len(Parts(inner.Body)) > 0 && (f.takes(final, anything) || f.takes(prev, anything))
}

func appliesOverlay(function string) bool {
	return ExtendsSet(function) || function == "extends" || function == "composeExtensions"
}

// ExtendsSet reports whether a set's function of this name lays overlays over it.
func ExtendsSet(function string) bool {
	return function == "extend" || function == "appendOverlays" || strings.HasPrefix(function, "overrideScope")
}

// MakesScope reports whether a function of this name gives another function its own result.
func MakesScope(function string) bool {
	return strings.HasPrefix(function, "makeScope") || function == "fix" || function == "fix'" || function == "makeExtensible"
}

// FunctionReturning returns the function of whose result a set literal is a part, or nil.
func FunctionReturning(set *nixparse.Set) *nixparse.Lambda {
	for n := set.Parent(); ; n = n.Parent() {
		switch n := n.(type) {
		case *nixparse.Paren, *nixparse.Let, *nixparse.With, *nixparse.Assert, *nixparse.If, *nixparse.Operation, *nixparse.Apply:
		case *nixparse.Lambda:
			if slices.Contains(Parts(n.Body), set) {
				return n
			}
			return nil
		default:
			return nil
		}
	}
}

// standsAsOverlay reports whether a function is bound, alone or in a list, to a name under which overlays are applied.
func standsAsOverlay(function *nixparse.Lambda) bool {
	depth := 0
	for n := function.Parent(); n != nil && depth < 2; n = n.Parent() {
		switch n := n.(type) {
		case *nixparse.Lambda:
			return false
		case *nixparse.Apply:
			if name := FunctionName(n); name == "appendOverlays" || name == "composeManyExtensions" {
				return true
			}
		case *nixparse.Assign:
			depth++
			if slices.ContainsFunc(n.Path, func(attr *nixparse.Attr) bool {
				return attr.Name == "overlay" || attr.Name == "overlays" || attr.Name == "packageOverrides" || attr.Name == "pythonPackagesExtensions"
			}) {
				return true
			}
		}
	}
	return false
}

// takes reports whether the code takes from a variable an attribute that a test accepts.
func (f *File) takes(binding *scope.Binding, accepts func(name string) bool) bool {
	isAccepted := func(attr *nixparse.Attr) bool { return accepts(attr.Name) }
	return binding != nil && slices.ContainsFunc(f.Scopes.Uses(binding), func(use nixparse.Node) bool {
		variable, ok := use.(*nixparse.Var)
		if !ok {
			return false
		}
		e := Around(variable)
		switch parent := e.Parent().(type) {
		case *nixparse.Select:
			return parent.Subject == e && isAccepted(parent.Path[0])
		case *nixparse.Inherit:
			return slices.ContainsFunc(parent.Names, isAccepted)
		case *nixparse.With:
			return parent.Subject == e && slices.ContainsFunc(Within(f.Scopes.References(), parent.Body), func(ref nixparse.Node) bool {
				return accepts(scope.Name(ref)) && f.Scopes.Resolve(ref).With == parent
			})
		}
		return false
	})
}

// isUsedAsPackageSet reports whether a variable is asked for something that only a package set has.
func (f *File) isUsedAsPackageSet(binding *scope.Binding) bool {
	return f.takes(binding, isOnlyInPackageSets)
}

// overlaid is the set that an overlay lies over.
func (f *File) overlaid(outer *nixparse.Lambda) Value {
	if call, ok := Around(outer).Parent().(*nixparse.Apply); ok && strings.HasPrefix(FunctionName(call), "overrideScope") {
		if selection, ok := call.Func.(*nixparse.Select); ok {
			set, _ := f.Prefix(selection, len(selection.Path)-1)
			return Value{Kind: set.Kind, Path: set.Path}
		}
	}
	if BoundName(outer) == "pythonPackagesExtensions" || isPythonOverride(outer) {
		return nixpkgs(pythonSet)
	}
	inner, _ := outer.Body.(*nixparse.Lambda)
	for _, lambda := range []*nixparse.Lambda{outer, inner} {
		if f.takes(f.Scopes.Declared(lambda, lambda.Param.Name), isOnlyInCUDASets) {
			return nixpkgs("cudaPackages")
		}
	}
	return nixpkgs()
}

// isPythonOverride reports whether an overlay is the packageOverrides of an interpreter. That of nixpkgs' config takes one argument.
func isPythonOverride(outer *nixparse.Lambda) bool {
	assign, ok := Around(outer).Parent().(*nixparse.Assign)
	return ok && BoundName(assign) == "packageOverrides"
}

// BuilderOf returns the call that hands a package set to a function, as `buildFHSEnv { targetPkgs = p: …; }` does, or nil.
func BuilderOf(lambda *nixparse.Lambda) *nixparse.Apply {
	if assign, ok := Around(lambda).Parent().(*nixparse.Assign); ok {
		if set, ok := assign.Parent().(*nixparse.Set); ok && listsPackages(BoundName(assign)) {
			call, _ := Around(set).Parent().(*nixparse.Apply)
			return call
		}
	}
	return nil
}

// listsPackages reports whether an FHS environment calls the function of this name with a package set.
func listsPackages(name string) bool {
	return name == "targetPkgs" || name == "multiPkgs" || name == "extraPkgs" || name == "extraLibraries"
}

// picksFromPackageSet reports whether a function is given as targetPkgs or its like, directly or by a name.
func (f *File) picksFromPackageSet(lambda *nixparse.Lambda) bool {
	assign, ok := Around(lambda).Parent().(*nixparse.Assign)
	if !ok {
		return false
	}
	binding := f.Scopes.Declared(assign.Parent(), assign.Path[0].Name)
	return listsPackages(BoundName(assign)) ||
		binding != nil && slices.ContainsFunc(f.Scopes.Uses(binding), func(use nixparse.Node) bool { return listsPackages(BoundName(use)) })
}

// OwnAttributes returns the attributes of the derivation whose function a lambda is, as in
// `mkDerivation (finalAttrs: { … })`, or nil.
func OwnAttributes(lambda *nixparse.Lambda) nixparse.Expr {
	call, ok := Around(lambda).Parent().(*nixparse.Apply)
	if !ok || lambda.Formals != nil || !IsBuilder(FunctionName(call)) {
		return nil
	}
	return lambda.Body
}
