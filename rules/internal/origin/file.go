package origin

import (
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/catalog"
)

// File answers for one file, and remembers its answers.
type File struct {
	*rewrite.File

	known    map[nixparse.Node]*Value
	subjects map[*nixparse.With]Value
	overlays map[*nixparse.Lambda]bool
	attrs    map[string][]*nixparse.Attr
	allAttrs bool
	members  map[*nixparse.Set]map[string][]*nixparse.Attr
	reaches  map[*scope.Binding]map[nixparse.Node]bool
	// firstMet numbers definitions so that none uses one with a higher number, directly or not.
	firstMet map[nixparse.Node]int
	nearest  map[climb]nixparse.Node
	depth    int
}

// New prepares a file for questions.
func New(file *rewrite.File) *File { return &File{File: file} }

// maxDepth bounds a chain of aliases, so that no file can exhaust the stack.
const maxDepth = 120_000

// Of returns the value of an expression.
func (f *File) Of(e nixparse.Expr) Value {
	if f.depth > maxDepth {
		return Value{}
	}
	f.depth++
	defer func() { f.depth-- }()
	switch e := Result(e).(type) {
	case *nixparse.Var:
		return f.Lookup(e, e.Name)
	case *nixparse.Select:
		return f.ofSelect(e)
	case *nixparse.Apply:
		return f.ofApply(e)
	case *nixparse.If:
		return either(f.Of(e.Then), f.Of(e.Else))
	case *nixparse.Operation:
		return f.ofUpdate(e)
	case *nixparse.Set:
		if e.OldLet {
			return Value{}
		}
		return Value{Kind: Literal, Set: e}
	case *nixparse.String:
		text, ok := e.Constant()
		return Value{Kind: Literal, Text: text, IsText: ok}
	case *nixparse.List, *nixparse.Lambda, *nixparse.Literal, *nixparse.Path:
		return Value{Kind: Literal}
	}
	return Value{}
}

// Result strips what only leads up to a value: parentheses, let, with and assert.
func Result(e nixparse.Expr) nixparse.Expr {
	for {
		switch outer := e.(type) {
		case *nixparse.Paren:
			e = outer.Expr
		case *nixparse.Let:
			e = outer.Body
		case *nixparse.With:
			e = outer.Body
		case *nixparse.Assert:
			e = outer.Body
		default:
			return e
		}
	}
}

// ofUpdate is the value of a package set that is merged with other sets.
func (f *File) ofUpdate(e *nixparse.Operation) Value {
	if e.Op != nixparse.Update {
		return Value{}
	}
	for i, operand := range e.Operands {
		set := f.Of(operand)
		if !set.IsPackageSet() {
			continue
		}
		merged := Value{Kind: Nixpkgs, Path: set.Path, Overridden: true}
		if over := f.Of(e.Operands[len(e.Operands)-1]); i < len(e.Operands)-1 && over.Kind == Literal {
			merged.Set = over.Set
		}
		return merged
	}
	return Value{}
}

// either is the value of a choice between two.
func either(a, b Value) Value {
	if b.IsKnown() && (!a.IsKnown() || a.Lookalike) {
		a, b = b, a
	}
	pkg, isPackage := a.Package()
	other, isOtherPackage := b.Package()
	_, isCUDASet := a.IsCUDASet()
	switch {
	case isPackage && b.Kind == Null:
		// It is not what its holder has, and in that like an override.
		a.MayBeNull, a.Overridden = true, true
		return a
	case isPackage && isOtherPackage && (pkg.Family != other.Family || a.Output != b.Output || !slices.Equal(a.Getter, b.Getter)):
		return Value{}
	case isPackage:
		a.Chosen, a.Overridden, a.IsArgument, a.MayBeNull = true, true, false, a.MayBeNull || b.MayBeNull
		if isOtherPackage && (pkg.CUDA != other.CUDA || pkg.Own != other.Own) {
			a.Path = []string{"cudaPackages", pkg.Family}
		}
		return a
	case a.IsStdenv() && (b.IsStdenv() || b.Kind == Unknown), a.Is("lib") && b.Is("lib"):
		return a
	case isCUDASet:
		return nixpkgs("cudaPackages")
	case a.IsPackageSet():
		return nixpkgs(a.Path...)
	}
	return Value{}
}

// orLookalike is the value of something that goes by a name: that of a CUDA package, if nothing better is known.
func orLookalike(value Value, name string) Value {
	if !catalog.IsCUDAName(name) || value.IsKnown() || value.Kind == Literal || value.Kind == Null {
		return value
	}
	named := nixpkgs(name)
	if catalog.OnlyInCUDAScope(name) {
		named = nixpkgs("cudaPackages", name)
	}
	if _, isPackage := named.Package(); !isPackage {
		return value
	}
	named.Lookalike, named.Overridden = true, true
	named.Argument, named.Holder = value.Argument, value.Holder
	return named
}

// Lookup returns the value that a variable of this name has at a place.
func (f *File) Lookup(at nixparse.Node, name string) Value {
	switch found := f.Scopes.Lookup(at, name); {
	case found.Binding != nil:
		return f.OfBinding(found.Binding)
	case found.With != nil:
		return f.fromWith(found.With, name)
	case !found.Global:
		return topLevel(name)
	case name == "null":
		return Value{Kind: Null}
	case name == "true" || name == "false":
		return Value{Kind: Literal}
	}
	return Value{}
}

// OfBinding returns the value of a variable.
func (f *File) OfBinding(binding *scope.Binding) Value {
	value := f.ofDeclaration(binding.Decl, binding)
	if _, isArgument := binding.Decl.(*nixparse.Formal); isArgument && value.Kind == Unknown {
		// Its uses show that it is no package, whatever it is called.
		return value
	}
	return orLookalike(value, binding.Name)
}

// OfDefinition returns the value that a binding gives to one of the names it declares.
func (f *File) OfDefinition(name *nixparse.Attr) Value { return f.ofDeclaration(name, nil) }

func (f *File) ofDeclaration(decl nixparse.Node, binding *scope.Binding) Value {
	return f.remember(decl, func() Value {
		switch decl := decl.(type) {
		case *nixparse.Formal:
			return f.ofFormal(binding, decl)
		case *nixparse.Param:
			return f.ofParam(binding, decl)
		case *nixparse.Attr:
			return f.ofAttr(decl)
		}
		return Value{}
	})
}

// remember works out the value of a node once.
func (f *File) remember(n nixparse.Node, workOut func() Value) Value {
	if value := f.known[n]; value != nil {
		return *value
	}
	if f.known == nil {
		f.known = map[nixparse.Node]*Value{}
	}
	// A cycle finds this still unknown.
	value := new(Value)
	f.known[n] = value
	*value = workOut()
	return *value
}

func (f *File) ofAttr(name *nixparse.Attr) Value {
	var value Value
	switch binding := name.Parent().(type) {
	case *nixparse.Assign:
		if binding.Path[len(binding.Path)-1] != name {
			return Value{Kind: Literal, Nested: []*nixparse.Attr{name}}
		}
		value = f.Of(binding.Value)
	case *nixparse.Inherit:
		if binding.From == nil {
			return f.Lookup(name, name.Name)
		}
		value = f.Attribute(f.Of(binding.From), Ref{Expr: binding.From.Expr}, name.Name)
	}
	// However it was made, what is called pkgs or stdenv is meant as one.
	if value.Kind == Unknown || value.Kind == Made {
		if role, ok := byRole(name.Name); ok && value.Kind == Unknown {
			return role
		}
		if name.Name == "pkgs" || name.Name == "nixpkgs" {
			return nixpkgs()
		}
		if isStdenvName(name.Name) && !f.isDerivation(name) {
			return topLevel(name.Name)
		}
		if isCUDASetName(name.Name) {
			return nixpkgs(name.Name)
		}
	}
	// So is what has the names of a package set taken from it.
	if !value.IsKnown() && value.Kind != Literal && f.isUsedAsPackageSet(f.Scopes.Declared(name.Parent().Parent(), name.Name)) {
		return nixpkgs()
	}
	return value
}

func (f *File) isDerivation(name *nixparse.Attr) bool {
	assign, ok := name.Parent().(*nixparse.Assign)
	if !ok {
		return false
	}
	call, ok := Result(assign.Value).(*nixparse.Apply)
	return ok && FunctionName(call) == "mkDerivation"
}

// Definition returns the expression that a variable is bound to with `=`, or nil.
func Definition(binding *scope.Binding) nixparse.Expr {
	if binding == nil || binding.Definitions > 1 {
		return nil
	}
	if assign, ok := binding.Decl.Parent().(*nixparse.Assign); ok && len(assign.Path) == 1 {
		return assign.Value
	}
	return nil
}

// Expand follows variables to the expression that gives e its value.
func (f *File) Expand(e nixparse.Expr) nixparse.Expr {
	// The bound ends a cycle.
	for range 64 {
		e = Result(e)
		variable, ok := e.(*nixparse.Var)
		if !ok {
			break
		}
		definition := Definition(f.Scopes.Resolve(variable).Binding)
		if definition == nil {
			break
		}
		e = definition
	}
	return e
}

// fewNames is how many names AttrsNamed searches for one by one. An index of all costs about as much as those searches.
const fewNames = 24

// AttrsNamed returns every attribute name of the file that is spelled so, in source order.
func (f *File) AttrsNamed(name string) []*nixparse.Attr {
	if attrs, ok := f.attrs[name]; ok || f.allAttrs {
		return attrs
	}
	if f.allAttrs = len(f.attrs) == fewNames; f.allAttrs || f.attrs == nil {
		f.attrs = map[string][]*nixparse.Attr{}
	}
	f.attrs[name] = nil
	for _, attr := range f.Attrs {
		if (f.allAttrs || attr.Name == name) && !attr.Dynamic {
			f.attrs[attr.Name] = append(f.attrs[attr.Name], attr)
		}
	}
	return f.attrs[name]
}

// IsNone reports whether e is null or `{ }`, the defaults that stand for no package.
func (f *File) IsNone(e nixparse.Expr) bool {
	value := f.Of(e)
	return value.Kind == Null || value.Kind == Literal && value.Set != nil && len(value.Set.Bindings) == 0
}
