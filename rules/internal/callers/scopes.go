package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Supply is what a callPackage has in its scope under a name.
type Supply uint8

// The answers of Supplies.
const (
	FromNixpkgs Supply = iota
	FromProject        // the project puts something else there
	Nothing            // the scope is in view and lacks the name
)

// Supplies says what a Filled call gives to an argument that it does not pass.
func (f *Finder) Supplies(call Call, name string) Supply {
	file := call.File
	apply, ok := call.Node.(*nixparse.Apply)
	if !ok {
		return FromNixpkgs
	}
	passes, inView := call.scope(name)
	switch {
	case len(passes) > 0 && isOwn(file, passes[0].Name):
		return FromProject
	case len(passes) > 0:
		return FromNixpkgs
	case inView:
		return Nothing
	}
	// The set around the call may be the scope's own.
	for _, attr := range DefinedAround(file, apply, name) {
		// In nixpkgs the outermost set is the package set, and any within it has names of its own.
		if f.Nixpkgs() == "" && isOwn(file, attr) || f.Nixpkgs() != "" && origin.BoundName(attr.Parent().Parent()) != "" && !file.OfDefinition(attr).Is(name) {
			return FromProject
		}
	}
	return FromNixpkgs
}

// DefinedAround returns where the overlays and scopes that hold a node define a name.
func DefinedAround(file *origin.File, n nixparse.Node, name string) []*nixparse.Attr {
	var found []*nixparse.Attr
	for ; n != nil; n = n.Parent() {
		if set, ok := n.(*nixparse.Set); ok && ExtendsScope(file, set) && file.Member(set, name) != nil {
			found = append(found, file.Member(set, name))
		}
	}
	return found
}

// ScopePasses returns what the scope of a call's callPackage is written to hold under a name.
func (f *Finder) ScopePasses(call Call, name string) []Pass {
	passes, _ := call.scope(name)
	return passes
}

// scope looks for a name in the scope of `callPackageWith scope` or `newScope scope`, and reports
// whether all of that is in view.
func (c Call) scope(name string) (passes []Pass, inView bool) {
	maker, ok := c.Node.(*nixparse.Apply)
	if ok && c.Kind == Filled && fillsAt(c.File, maker) == 0 {
		maker, ok = c.File.Expand(maker.Func).(*nixparse.Apply)
	}
	if !ok || c.Kind != Filled {
		return nil, false
	}
	parts := []nixparse.Expr{c.File.Expand(maker.Args[0])}
	if merge, ok := parts[0].(*nixparse.Operation); ok {
		parts = merge.Operands
	}
	inView = origin.FunctionName(maker) != "newScope"
	for _, part := range slices.Backward(parts) {
		set, ok := c.File.Expand(part).(*nixparse.Set)
		if inView = inView && ok; ok && c.File.Member(set, name) != nil {
			return []Pass{{Set{File: c.File, Set: set, Shared: true}, c.File.Member(set, name)}}, inView
		}
	}
	return nil, inView
}

func isOwn(file *origin.File, name *nixparse.Attr) bool {
	kind := file.OfDefinition(name).Kind
	return kind == origin.Made || kind == origin.Literal
}

// ExtendsScope reports whether a set is the body of an overlay, or of a scope's `self:` function.
func ExtendsScope(file *origin.File, set *nixparse.Set) bool {
	for n := set.Parent(); ; n = n.Parent() {
		switch n := n.(type) {
		case *nixparse.Paren, *nixparse.Let, *nixparse.With, *nixparse.Operation:
		case *nixparse.Lambda:
			if outer, ok := n.Parent().(*nixparse.Lambda); ok && file.IsOverlay(outer) {
				return true
			}
			return n.Formals == nil && (n.Param.Name == "self" || n.Param.Name == "final" || origin.BoundName(n) == "packageOverrides")
		default:
			return false
		}
	}
}

// Overlaid returns where the project's overlays and scopes define a name. In nixpkgs itself they
// are the package set, not something laid over it.
func (f *Finder) Overlaid(name string) []Pass {
	if f.Nixpkgs() != "" {
		return nil
	}
	f.forgetOldEdition()
	found, known := f.overlaid[name]
	if known {
		return found
	}
	for _, file := range f.Mentioning(name) {
		for _, attr := range file.AttrsNamed(name) {
			if set, ok := attr.Parent().Parent().(*nixparse.Set); ok && file.Member(set, name) == attr && ExtendsScope(file, set) {
				found = append(found, Pass{Set{File: file, Set: set}, attr})
			}
		}
	}
	f.overlaid[name] = found
	return found
}

// Defines reports whether an overlay or scope of the project puts a package of its own under a name.
func (f *Finder) Defines(name string) bool {
	return slices.ContainsFunc(f.Overlaid(name), func(p Pass) bool { return isOwn(p.Set.File, p.Name) })
}

// IsFromCUDASet reports whether a call is made with the callPackage of a CUDA package set.
func (c Call) IsFromCUDASet() bool {
	apply, ok := c.Node.(*nixparse.Apply)
	if !ok || c.Kind != Filled {
		return false
	}
	function := c.File.Expand(apply.Func)
	if maker, ok := function.(*nixparse.Apply); ok {
		function = maker.Func
	}
	holder := c.File.Of(function).Holder
	if holder.Expr == nil {
		return false
	}
	_, isSet := c.File.OfRef(holder).IsCUDASet()
	return isSet
}

// HasOwnCUDASet reports whether the project makes a CUDA package set of its own, as nixpkgs does.
func (f *Finder) HasOwnCUDASet() bool {
	return slices.ContainsFunc(f.Overlaid("cudaPackages"), func(p Pass) bool {
		value := p.Value()
		if assign, ok := p.Name.Parent().(*nixparse.Assign); ok && value.Kind != origin.Made {
			name, _, _ := strings.Cut(p.Set.File.Text(assign.Value), " //")
			return name == "final" || name == "self"
		}
		return value.Kind == origin.Made
	})
}
