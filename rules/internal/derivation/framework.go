package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file finds the uses of nixpkgs' own TensorFlow, torch and JAX.

// takesFramework reports whether a derivation takes a framework that is built with CUDA, or is a
// shell with TensorFlow. A package that merely depends on TensorFlow is an ordinary one.
func (a *Analysis) takesFramework(d *Derivation) bool {
	call, _ := d.Call.(*nixparse.Apply)
	isShell := call != nil && origin.BuilderNamed(origin.FunctionName(call)) == origin.ShellBuilder
	counts := func(name string) bool { return catalog.IsWithCUDA(name) || isShell && catalog.IsTensorFlowWheel(name) }
	for part := range d.parts {
		if slices.ContainsFunc(origin.Within(a.File.Vars, part), func(v *nixparse.Var) bool { return counts(v.Name) }) ||
			slices.ContainsFunc(origin.Within(a.File.Attrs, part), func(attr *nixparse.Attr) bool { return counts(attr.Name) }) {
			return true
		}
	}
	return false
}
