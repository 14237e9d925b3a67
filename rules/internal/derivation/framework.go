package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// This file finds the uses of nixpkgs' own TensorFlow, torch and JAX.

// takesFramework reports whether a derivation takes a framework that is built with CUDA, or is a
// shell with TensorFlow. A package that merely depends on TensorFlow is an ordinary one.
func (a *Analysis) takesFramework(d *Derivation) bool {
	call, _ := d.Call.(*nixparse.Apply)
	isShell := call != nil && origin.BuilderNamed(origin.FunctionName(call)) == origin.ShellBuilder
	counts := func(name string) bool { return catalog.IsWithCUDA(name) || isShell && catalog.IsTensorFlowWheel(name) }
	return slices.ContainsFunc(d.Parts(), func(part nixparse.Node) bool { return a.names(part, counts) }) || a.isGivenCUDA()
}

// names reports whether some code has a variable or an attribute whose name passes a test.
func (a *Analysis) names(code nixparse.Node, test func(name string) bool) bool {
	return slices.ContainsFunc(origin.Within(a.File.Vars, code), func(v *nixparse.Var) bool { return test(v.Name) }) ||
		slices.ContainsFunc(origin.Within(a.File.Attrs, code), func(attr *nixparse.Attr) bool { return test(attr.Name) })
}

// MissingWheel is a use of nixpkgs' TensorFlow on a Python for which that has no wheel.
type MissingWheel struct {
	nixparse.Node
	Name string
	// Refusal is that of [catalog.Facts.TensorFlowRefusal].
	Refusal string
	About   []resolve.Use
}

// MissingWheels returns those of the file. An argument is none: its package is built for every Python that can have it.
func (a *Analysis) MissingWheels() []MissingWheel {
	var missing []MissingWheel
	for _, n := range a.wheelUses() {
		about := []resolve.Use{{File: a.File, Node: n, Question: resolve.Name}}
		for _, source := range a.Sources(about) {
			pin, isPython := origin.InterpreterVersion(source.Variant)
			python, isOffered := a.Facts.Python.Given(pin)
			isKnown := isPython && isOffered && !source.Unseen && source.Owner == resolve.Nixpkgs && source.Release == a.Facts.Release
			if !isKnown || a.isSkippedOn(n, python) {
				continue
			}
			if refusal := a.Facts.TensorFlowRefusal(source.Value.Name(), python); refusal != "" {
				missing = append(missing, MissingWheel{n, source.Value.Name(), refusal, about})
				break
			}
		}
	}
	return missing
}

// wheelUses returns the names that take TensorFlow, with its own source, from a Python set.
func (a *Analysis) wheelUses() []nixparse.Node {
	var uses []nixparse.Node
	for _, variable := range a.File.Vars {
		if catalog.IsTensorFlowWheel(variable.Name) && a.File.Scopes.Resolve(variable).With != nil &&
			a.File.Of(variable).Name() == variable.Name && isBuiltAsItIs(variable) {
			uses = append(uses, variable)
		}
	}
	for _, attr := range a.File.Attrs {
		if !catalog.IsTensorFlowWheel(attr.Name) {
			continue
		}
		if set, _, ok := a.File.Subject(attr); ok && set.IsPythonSet() && a.isBuiltThrough(attr) {
			uses = append(uses, attr)
		}
	}
	return uses
}

// isBuiltThrough is isBuiltAsItIs for a name that is selected, or inherited for some variable's uses.
func (a *Analysis) isBuiltThrough(attr *nixparse.Attr) bool {
	_, isInherited := attr.Parent().(*nixparse.Inherit)
	if let, ok := attr.Parent().Parent().(*nixparse.Let); ok && isInherited {
		return slices.ContainsFunc(a.File.Scopes.Uses(a.File.Scopes.Declared(let, attr.Name)), isBuiltAsItIs)
	}
	return isBuiltAsItIs(attr)
}

// isBuiltAsItIs reports whether nothing is selected from a package that would do without its source, as
// its version does, or replace it, as overrideAttrs may.
func isBuiltAsItIs(n nixparse.Node) bool {
	selection, ok := n.Parent().(*nixparse.Select)
	if !ok || selection.Default == n {
		return true
	}
	next := slices.IndexFunc(selection.Path, func(attr *nixparse.Attr) bool { return attr == n }) + 1
	return next == len(selection.Path) || selection.Path[next].Name == "override" || origin.IsPackageItself(selection.Path[next].Name)
}

// isSkippedOn reports whether n is under a condition that a version of Python does not meet.
func (a *Analysis) isSkippedOn(n nixparse.Node, python catalog.Version) bool {
	for ; n != nil; n = n.Parent() {
		for _, condition := range guard.On(n) {
			if a.onPython(condition.Expr, python, maxVariables) == origin.Certain(condition.Negated) {
				return true
			}
		}
	}
	return false
}
