package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// With a real nixpkgs to ask, any name can be found dead, not only those that have a row. This file puts
// forward the others. They are every name of an expression, so only those that nixpkgs faults become uses.

// withAnswers returns the uses that the rows know, and those of any other name that the real nixpkgs faults.
func (a *Analysis) withAnswers(uses []AttributeUse) []AttributeUse {
	rows := catalog.BuiltIn(a.Facts.Release)
	uses = slices.DeleteFunc(uses, func(u AttributeUse) bool { return rows.Status(u.Scope, u.Name) == catalog.Unknown })
	hasRow := map[nixparse.Node]bool{}
	for i, u := range uses {
		uses[i].In, hasRow[u.Node] = a.setOf(u), true
	}
	add := func(n nixparse.Node, ask func() (AttributeUse, bool)) {
		if hasRow[n] || !a.isConcerned(n) {
			return
		}
		if u, ok := ask(); ok {
			uses = append(uses, u)
		}
	}
	for _, attr := range a.File.Attrs {
		add(attr, func() (AttributeUse, bool) { return a.askAttribute(attr) })
	}
	for _, variable := range a.File.Vars {
		add(variable, func() (AttributeUse, bool) { return a.askReference(variable, variable.Name) })
	}
	for _, formal := range a.Formals() {
		add(formal, func() (AttributeUse, bool) { return a.askArgument(formal) })
	}
	return uses
}

// Answer returns what the real nixpkgs, if there is one, says of a use.
func (a *Analysis) Answer(u AttributeUse) catalog.Answer {
	return a.Facts.In(u.In).Answer(u.Scope, u.Name)
}

// Refusal returns the error with which a package declines to build, where it is surely an input and its set is known.
func (a *Analysis) Refusal(u AttributeUse) string {
	// TensorFlow's refusal is one of the MissingWheels.
	if u.Scope != catalog.Python || u.In == "" || catalog.IsTensorFlowWheel(u.Name) || !a.isSurelyInput(u.Node) {
		return ""
	}
	if refusal := a.Facts.In(u.In).Refusal(u.Name); a.Answer(u).Status == catalog.Present {
		return refusal
	}
	return ""
}

// isFaulted puts all its questions, so that Nix answers them together.
func (a *Analysis) isFaulted(u AttributeUse) bool {
	ban, refusal := a.Ban(u), a.Refusal(u)
	return a.Answer(u).Status > catalog.Present || ban != "" || refusal != ""
}

// setOf names the Python or CUDA set that a use takes from, or is "" if that may vary.
func (a *Analysis) setOf(u AttributeUse) string {
	if u.Holder.Expr == nil || u.Scope != catalog.Python && u.Scope != catalog.CUDAPackages {
		return ""
	}
	// The condition may be a test of the set's version.
	if u.Scope == catalog.CUDAPackages && a.nearestBranch(u.Node) != nil {
		return ""
	}
	sets := a.Resolver.Of(resolve.UseOf(a.File, u.Holder))
	name := nameOfSet(sets[0], u.Scope)
	if slices.ContainsFunc(sets, func(set resolve.Source) bool { return nameOfSet(set, u.Scope) != name }) {
		return ""
	}
	// A function may be meant for another CUDA set than the default, which its callers out of view then pass.
	if u.Set.Formal() != nil && name == "cudaPackages" && !sets.IsDecided() {
		return ""
	}
	return name
}

// soleCUDASet names the pinned set that all the CUDA packages of the file come from, if there is a real nixpkgs to ask of it.
func (a *Analysis) soleCUDASet() string {
	if a.Facts.Answers == nil {
		return ""
	}
	var versions []catalog.Version
	for _, pkg := range a.Packages() {
		versions = append(versions, a.Sources(a.AboutPackage(pkg.Expr)).Versions()...)
	}
	if versions = slices.Compact(versions); len(versions) != 1 || versions[0].IsZero() {
		return ""
	}
	return versions[0].Attribute()
}

func nameOfSet(set resolve.Source, scope catalog.Scope) string {
	python, isPython := origin.InterpreterVersion(set.Variant)
	switch {
	case set.Owner != resolve.Nixpkgs:
	case scope == catalog.CUDAPackages:
		return set.CUDA().Attribute()
	case isPython:
		return python.Interpreter() + "Packages"
	}
	return ""
}

// flakeAttributes are what a flake has beside its packages. A flake of nixpkgs reads as its package set.
var flakeAttributes = []string{"legacyPackages", "outPath", "rev", "shortRev", "narHash", "lastModified", "lastModifiedDate", "sourceInfo", "nixosModules", "inputs", "outputs"}

func (a *Analysis) askAttribute(attr *nixparse.Attr) (AttributeUse, bool) {
	name, isNamed := a.File.NameOf(attr)
	set, holder, isSelected := a.File.Subject(attr)
	if isNamed && !isSelected && origin.IsReference(attr) {
		return a.askReference(attr, name)
	}
	u := AttributeUse{Node: attr, Name: name, Set: set, Holder: holder}
	var isKnown bool
	if u.Scope, isKnown = scopeOf(set); !isKnown || !isNamed || slices.Contains(flakeAttributes, name) {
		return u, false
	}
	// Outputs are the business of other rules, and an override may add any attribute.
	if _, isPackage := set.Package(); isPackage && (origin.IsPackageItself(name) || set.Overridden) {
		return u, false
	}
	u.In = a.setOf(u)
	if isParameter(set) && u.Scope == catalog.TopLevel {
		return a.inScopeOfCaller(u)
	}
	return a.vouched(u)
}

// isParameter reports whether a value is the one argument of a function, such as either of an overlay.
func isParameter(set origin.Value) bool { return set.IsArgument && set.Formal() == nil }

// askReference finds the set that supplies a name under `with`.
func (a *Analysis) askReference(ref nixparse.Node, name string) (AttributeUse, bool) {
	if a.File.Scopes.Resolve(ref).With == nil {
		return AttributeUse{}, false
	}
	u, isFound := a.supplierOf(ref, name)
	if !isFound {
		return u, false
	}
	return a.vouched(u)
}

// supplierOf returns the use that a name under `with` is of a package set: of the innermost that has it, or
// else, if no other set can have it, of the innermost that lacks it.
func (a *Analysis) supplierOf(ref nixparse.Node, name string) (AttributeUse, bool) {
	var lacking AttributeUse
	isSure := true
	for with := a.File.Scopes.EnclosingWith(ref); with != nil; with = a.File.Scopes.EnclosingWith(with) {
		set := a.File.Of(with.Subject)
		u, status := AttributeUse{Node: ref, Name: name, Set: set, Holder: origin.Ref{Expr: with.Subject}}, catalog.Unknown
		switch {
		case set.Set != nil && a.File.Member(set.Set, name) != nil:
			return u, false
		case set.IsPackageSet():
			u.Scope, _ = scopeOf(set)
			u.In = a.setOf(u)
			if status = a.Answer(u).Status; status == catalog.Missing && lacking.Node == nil {
				lacking = u
			}
		case set.Kind == origin.Nixpkgs:
			status = a.Facts.Answers.Get(catalog.Question{Set: strings.Join(set.Path, "."), Name: name}).Status
		case set.Kind == origin.Literal && set.Set != nil:
			status = catalog.Missing
		}
		if status != catalog.Unknown && status != catalog.Missing {
			return u, set.IsPackageSet()
		}
		isSure = isSure && status == catalog.Missing
	}
	return lacking, isSure && lacking.Node != nil
}

// IsHidden reports whether the real nixpkgs shows that a name, put in the place of a use, would come from
// another set: from a nearer `with`, or from the Python set whose callPackage fills in the arguments.
func (a *Analysis) IsHidden(u AttributeUse, name string) bool {
	if a.Facts.Answers == nil {
		return false
	}
	if formal, ok := u.Node.(*nixparse.Formal); ok {
		return u.Scope == catalog.TopLevel && a.takesPythonPackages(formal) && a.isIn(catalog.Python, name)
	}
	supplier, _ := a.supplierOf(u.Node, name)
	return supplier.Node != nil && supplier.Holder != u.Holder
}

// isListed reports whether the code that ends in a name is an element of a list.
func (a *Analysis) isListed(n nixparse.Node) bool {
	if selection, ok := n.Parent().(*nixparse.Select); ok && selection.Path[len(selection.Path)-1] == n {
		n = selection
	}
	e, ok := n.(nixparse.Expr)
	return ok && guard.IsElement(e)
}

const overlayDoubt = "unless an overlay out of view adds it"

// vouched reports whether nixpkgs faults a use. A name that it merely lacks may never have been nixpkgs', and so
// counts only if nothing in the project can supply it. Where code out of view might, the use gets a Doubt.
func (a *Analysis) vouched(u AttributeUse) (AttributeUse, bool) {
	if !a.isFaulted(u) {
		return u, false
	}
	if a.Answer(u).Status != catalog.Missing {
		return u, true
	}
	sources := a.Sources(a.AboutAttribute(u))
	_, isFormal := u.Node.(*nixparse.Formal)
	isOpen := slices.ContainsFunc(sources, func(s resolve.Source) bool { return s.Open })
	if slices.ContainsFunc(sources, func(s resolve.Source) bool { return s.Owner != resolve.Nixpkgs }) {
		return u, false
	}
	switch {
	case isFormal && !sources.IsDecided():
		u.Doubt = "unless a caller out of view passes it"
	case isOpen, a.isOfLooseOverlay(u):
		u.Doubt = overlayDoubt
	}
	mayBeOwn := u.Doubt != "" || u.Set.Argument != nil && !sources.IsDecided()
	return u, !mayBeOwn || !a.isBoundSomewhere(u.Name)
}

// isBoundSomewhere reports whether any set of the project gives a name a value.
func (a *Analysis) isBoundSomewhere(name string) bool {
	return slices.ContainsFunc(a.Finder.Mentioning(name), func(file *origin.File) bool {
		return slices.ContainsFunc(file.AttrsNamed(name), func(attr *nixparse.Attr) bool {
			_, isAssigned := attr.Parent().(*nixparse.Assign)
			return isAssigned
		})
	})
}
