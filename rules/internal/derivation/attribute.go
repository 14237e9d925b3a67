package derivation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// AttributeUse is a place that asks a set of nixpkgs for a name that has come or gone in some release,
// or that a real nixpkgs faults.
// Its node is an attribute of a selection or an inherit, a variable under a `with`, or an argument.
type AttributeUse struct {
	nixparse.Node
	Name  string
	Scope catalog.Scope
	// Set is the value that is asked, and Holder its code. Both are zero if the node is an argument.
	Set    origin.Value
	Holder origin.Ref
	// In names the Python or CUDA set that a real nixpkgs is asked of, if the code settles which it is.
	In string
	// Doubt is a clause that says how a name which nixpkgs lacks may still be supplied, or "".
	Doubt string
}

// AttributeUses returns those of the file, in source order.
func (a *Analysis) AttributeUses() []AttributeUse {
	if a.attributeUses != nil || !a.IsRelevant() {
		return a.attributeUses
	}
	a.attributeUses = []AttributeUse{}
	for _, attr := range a.File.Attrs {
		if name, ok := a.File.NameOf(attr); !ok || !catalog.HasHistory(name) {
			continue
		} else if subject, holder, ok := a.File.Subject(attr); ok {
			a.addUse(AttributeUse{Node: attr, Name: name, Set: subject, Holder: holder})
		} else if origin.IsReference(attr) {
			a.addReference(attr, name)
		}
	}
	for _, variable := range a.File.Vars {
		if catalog.HasHistory(variable.Name) {
			a.addReference(variable, variable.Name)
		}
	}
	for _, formal := range a.Formals() {
		if catalog.HasHistory(formal.Name) {
			a.addFormal(formal)
		}
	}
	if a.Facts.Answers != nil {
		a.attributeUses = a.withAnswers(a.attributeUses)
	}
	slices.SortFunc(a.attributeUses, func(a, b AttributeUse) int { return int(a.Span().Start - b.Span().Start) })
	return a.attributeUses
}

func (a *Analysis) addReference(ref nixparse.Node, name string) {
	if a.File.Scopes.Resolve(ref).With == nil {
		return
	}
	value := a.File.Lookup(ref, name)
	// Every stdenv has one path, and so has every Python set.
	isNamed := value.Name() == name || value.IsStdenv() || value.IsPythonSet()
	if isNamed && value.Holder.Expr != nil && !a.outerWithHas(value.Holder.Expr, name) {
		a.addUse(AttributeUse{Node: ref, Name: name, Set: a.File.OfRef(value.Holder), Holder: value.Holder})
	}
}

// outerWithHas reports whether a name that is gone from the set of one with is found in a with around it.
func (a *Analysis) outerWithHas(inner nixparse.Expr, name string) bool {
	statusIn := func(subject nixparse.Expr) catalog.Status {
		set := a.File.Of(subject)
		if _, isSet := set.IsCUDASet(); isSet {
			return a.Facts.Status(catalog.CUDAPackages, name)
		} else if set.Is() {
			return a.Facts.Status(catalog.TopLevel, name)
		}
		return catalog.Unknown
	}
	with, ok := inner.Parent().(*nixparse.With)
	if !ok || statusIn(inner) != catalog.Missing {
		return false
	}
	for with = a.File.Scopes.EnclosingWith(with); with != nil; with = a.File.Scopes.EnclosingWith(with) {
		if statusIn(with.Subject) == catalog.Present {
			return true
		}
	}
	return false
}

// scopeOf returns the part of the catalog that has the attributes of a value.
func scopeOf(set origin.Value) (catalog.Scope, bool) {
	pkg, isPackage := set.Package()
	_, isCUDASet := set.IsCUDASet()
	switch {
	case isCUDASet:
		return catalog.CUDAPackages, true
	case set.IsPythonSet():
		return catalog.Python, true
	case isFlags(set):
		return catalog.Flags, true
	case isPackage && pkg.IsToolkit():
		return catalog.Toolkit, true
	case isPackage && pkg.Family == "cudnn":
		return catalog.CuDNN, true
	}
	return catalog.TopLevel, set.Is()
}

// isFlags reports whether a value is the flags of a CUDA package set, under either name.
func isFlags(v origin.Value) bool {
	return (v.Name() == "flags" || v.Name() == "cudaFlags") && len(v.Path) == 2 && strings.HasPrefix(v.Path[0], "cudaPackages")
}

func (a *Analysis) addUse(u AttributeUse) {
	var ok bool
	if u.Scope, ok = scopeOf(u.Set); !ok {
		return
	}
	if u.Scope == catalog.TopLevel && u.Set.IsArgument && u.Set.Formal() == nil {
		u.Scope = a.scopeOfParameter(u)
	}
	a.attributeUses = append(a.attributeUses, u)
}

// scopeOfParameter says which set an overlay's parameter is. The overlay itself does not say: that shows where it is applied.
func (a *Analysis) scopeOfParameter(u AttributeUse) catalog.Scope {
	if a.isSurelyPython(u.Name) {
		return catalog.Python
	}
	sources := a.Resolver.Of(resolve.UseOf(a.File, u.Holder))
	if slices.ContainsFunc(sources, func(source resolve.Source) bool { _, isCUDASet := source.Value.IsCUDASet(); return !isCUDASet }) {
		return catalog.TopLevel
	}
	return catalog.CUDAPackages
}

// isSurelyPython reports whether a name is a Python set's, and not one that the top level may have too.
func (a *Analysis) isSurelyPython(name string) bool {
	row, ok := catalog.Lookup(catalog.Python, name)
	return ok && (row.Throws != 0 || row.Gone != 0) || origin.NamesOwnPython(name)
}

func (a *Analysis) addFormal(formal *nixparse.Formal) {
	u := AttributeUse{Node: formal, Name: formal.Name}
	fn := callers.FunctionOf(a.File, formal)
	_, isPython := catalog.Lookup(catalog.Python, u.Name)
	_, isTopLevel := catalog.Lookup(catalog.TopLevel, u.Name)
	versioned, isVersioned := catalog.ParseVersioned(u.Name)
	switch {
	case formal.Default != nil && a.File.Of(formal.Default).Kind == origin.Nixpkgs:
		// The default is the use.
		return
	case a.isSurelyPython(u.Name), isPython && fn.Formal("buildPythonPackage") != nil:
		u.Scope = catalog.Python
	case isVersioned && !versioned.CUDA.IsZero(), isTopLevel && !slices.Contains(CUDAArguments, u.Name):
	default:
		u.Scope = catalog.CUDAPackages
	}
	a.attributeUses = append(a.attributeUses, u)
}

// NameSpan is where a use's name is spelled: for `${name}`, in the string that the variable holds.
func (a *Analysis) NameSpan(u AttributeUse) nixparse.Span {
	if attr, ok := u.Node.(*nixparse.Attr); ok {
		if constant := a.SoleConstant(attr); constant != nil {
			return constant.Span()
		}
	}
	return u.Span()
}

// SoleConstant returns the string that `${variable}` stands for, if every use of the variable is such a name.
func (a *Analysis) SoleConstant(attr *nixparse.Attr) nixparse.Expr {
	variable, ok := attr.Expr.(*nixparse.Var)
	if !ok {
		return nil
	}
	binding := a.File.Scopes.Resolve(variable).Binding
	constant, ok := origin.Definition(binding).(*nixparse.String)
	if !ok {
		return nil
	}
	for _, use := range a.File.Scopes.Uses(binding) {
		if _, isName := use.Parent().(*nixparse.Attr); !isName {
			return nil
		}
	}
	return constant
}

// UsesOf returns the code that takes a use's value: the uses of what it binds, or else itself.
func (a *Analysis) UsesOf(u AttributeUse) (uses []nixparse.Node, binds bool) {
	switch parent := u.Parent().(type) {
	case *nixparse.Formals:
		return a.File.Scopes.Uses(a.File.Scopes.Declared(parent.Parent(), u.Name)), true
	case *nixparse.Inherit:
		if let, inLet := parent.Parent().(*nixparse.Let); inLet {
			return a.File.Scopes.Uses(a.File.Scopes.Declared(let, u.Name)), true
		}
	case *nixparse.Select:
		if _, isAttr := u.Node.(*nixparse.Attr); isAttr {
			return []nixparse.Node{parent}, false
		}
	}
	return []nixparse.Node{u.Node}, false
}

// Status says what the use gets on the target.
func (a *Analysis) Status(u AttributeUse) catalog.Status {
	return a.Facts.In(u.In).Status(u.Scope, u.Name)
}

// Matters reports whether a use is evaluated on the target, in code that has to do with TensorFlow or CUDA.
func (a *Analysis) Matters(u AttributeUse) bool {
	isGeneral := (u.Scope == catalog.TopLevel || u.Scope == catalog.Python) && !catalog.IsCUDAName(u.Name)
	if isGeneral && a.DerivationOf(u.Node) == nil && !a.isConcerned(u.Node) && !a.isInCUDAShellModule(u.Node) || a.hasFallback(u) {
		return false
	}
	formal, isFormal := u.Node.(*nixparse.Formal)
	if !isFormal {
		return true
	}
	if formal.Default != nil && (!a.File.IsNone(formal.Default) || a.isDriverInUse(formal)) && a.Status(u) == catalog.Missing {
		return false
	}
	// Callers pass names such as cudaVersion by hand, so those are a CUDA set's only where one fills them in.
	return u.Scope != catalog.CUDAPackages || catalog.OnlyInCUDAScope(u.Name) || a.Sources(a.AboutAttribute(u)).IsFromCUDAScope()
}

// isDriverInUse reports whether an argument is the driver, and is more than tested for null. callPackage
// never supplied that, so its default means what it always did.
func (a *Analysis) isDriverInUse(formal *nixparse.Formal) bool {
	return origin.IsDriverName(formal.Name) && slices.ContainsFunc(a.File.UsesOf(formal), func(use nixparse.Node) bool {
		variable, isVariable := use.(*nixparse.Var)
		if !isVariable {
			return true
		}
		test, _ := guard.NullTest(a.File, variable)
		return test == nil
	})
}

// IsRemoved reports whether a use that matters asks for something that the target has dropped without a successor.
func (a *Analysis) IsRemoved(u AttributeUse) bool {
	if a.Status(u).Evaluates() {
		return !a.ForeignCUDA(u).IsZero() && a.Matters(u)
	}
	// To the rows, a name that is yet to come was not removed. A real nixpkgs fails on it all the same.
	row, hasRow := catalog.Lookup(u.Scope, u.Name)
	if a.Answer(u).Status == catalog.Unknown && (hasRow && !row.Outdated(a.Facts.Release) || a.Facts.Release < catalog.CUDAPackagesBegin) {
		return false
	}
	_, renamed := a.Facts.Successor(u.Scope, u.Name)
	return !renamed && a.Matters(u) && !a.isHostCompiler(u)
}

// IsInOwnDefinition reports whether a use of an overlay's final set lies in that overlay's own definition of a name.
func (a *Analysis) IsInOwnDefinition(u AttributeUse, name string) bool {
	if !u.Set.IsArgument {
		return false
	}
	overlay, ok := u.Set.Argument.Owner.(*nixparse.Lambda)
	if !ok || !a.File.IsOverlay(overlay) {
		return false
	}
	inner, _ := overlay.Body.(*nixparse.Lambda)
	for _, part := range origin.Parts(inner.Body) {
		member := a.File.Member(part, name)
		if member == nil {
			continue
		}
		reached := a.File.Reach(member.Parent())
		for n := u.Node; n != nil; n = n.Parent() {
			if reached[n] {
				return true
			}
		}
	}
	return false
}

// Fate says what has become of a use on the target.
func (a *Analysis) Fate(u AttributeUse) string {
	name, fate := u.Name, "does not exist"
	switch pkg, isPackage := u.Set.Package(); {
	case isPackage:
		name = pkg.Family + "." + name
	case u.Scope == catalog.Flags:
		name = "cudaPackages.flags." + name
	case u.Scope == catalog.CUDAPackages:
		name = cmp.Or(u.In, "cudaPackages") + "." + name
	case u.In != "" && a.Status(u) == catalog.Missing:
		name = u.In + "." + name
	}
	switch a.Status(u) {
	case catalog.Aliased:
		fate = "is only an alias"
	case catalog.Warns:
		fate = "prints a warning"
	case catalog.Throws:
		fate = "throws"
	default:
	}
	fate = fmt.Sprintf("`%s` %s on %s", name, fate, a.Facts.Release)
	if message := a.Answer(u).Message; message != "" {
		fate += ": " + message
	}
	return fate
}
