package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file finds the arguments that `.override` gives to a package of nixpkgs which does not take them.

// Override is a call `package.override { … }`.
type Override struct {
	callers.Arguments
	// About asks for the package, and Scope and Name say where nixpkgs has it.
	About []resolve.Use
	Scope catalog.Scope
	Name  string
	// Refused holds the arguments, written in this file, that the package does not take.
	Refused []*nixparse.Attr
}

// BrokenOverrides returns the overrides with a refused argument: those of TensorFlow, JAX and torch, and
// of any package that is given a CUDA argument.
func (a *Analysis) BrokenOverrides() []Override {
	var broken []Override
	mayMatter := origin.Perhaps
	for _, attr := range a.File.Attrs {
		if attr.Name != "override" {
			continue
		}
		if mayMatter == origin.Perhaps {
			mayMatter = origin.Certain(slices.ContainsFunc(overrideWords, func(word string) bool { return strings.Contains(a.File.Source, word) }))
		}
		if mayMatter == origin.Not {
			break
		}
		if override := a.overrideAt(attr); len(override.Refused) > 0 {
			broken = append(broken, override)
		}
	}
	return broken
}

// overrideWords are those of which the name of a framework or of a CUDA argument has one.
var overrideWords = []string{"tensorflow", "torch", "jax", "cud", "Cuda", "CUDA", "nccl", "cutensor", "nvidia_x11"}

func (a *Analysis) overrideAt(attr *nixparse.Attr) Override {
	selection, ok := attr.Parent().(*nixparse.Select)
	if !ok || selection.Path[len(selection.Path)-1] != attr {
		return Override{}
	}
	call, ok := origin.Around(selection).Parent().(*nixparse.Apply)
	if !ok || call.Func != origin.Around(selection) {
		return Override{}
	}
	value, code := a.File.Prefix(selection, len(selection.Path)-1)
	o := Override{About: []resolve.Use{{File: a.File, Node: code.Expr, Depth: code.Depth, Question: resolve.Function}}}
	if o.Scope, o.Name, ok = placeOf(value); !ok || !catalog.IsFramework(o.Name) && !a.passesCUDA(call.Args[0]) {
		return Override{}
	}
	o.Arguments = a.Finder.Arguments(callers.Call{Kind: callers.Override, File: a.File, Node: call, Args: call.Args[0]})
	o.Refused = slices.DeleteFunc(namesIn(a.File, o.Arguments), func(name *nixparse.Attr) bool { return !a.refuses(o.Scope, o.Name, name.Name) })
	// A caller or an overlay may put another package of nixpkgs under the name, such as the build from source.
	o.Refused = slices.DeleteFunc(o.Refused, func(name *nixparse.Attr) bool {
		return slices.ContainsFunc(a.Sources(o.About), func(source resolve.Source) bool {
			scope, other, ok := placeOf(source.Value)
			return ok && other != o.Name && !a.refuses(scope, other, name.Name)
		})
	})
	return o
}

func (a *Analysis) refuses(scope catalog.Scope, name, argument string) bool {
	takes, known := a.Facts.Takes(scope, name, argument)
	return known && !takes
}

// placeOf returns the set of nixpkgs that a package is in, and its name there.
func placeOf(pkg origin.Value) (catalog.Scope, string, bool) {
	if pkg.Name() == "" || pkg.IsPackageSet() || pkg.IsStdenv() {
		return 0, "", false
	}
	scope, ok := scopeOf(origin.Value{Kind: origin.Nixpkgs, Path: pkg.Path[:len(pkg.Path)-1]})
	// An argument, or a name that an overlay takes, reads as the top level's, which has no framework.
	if scope == catalog.TopLevel && catalog.IsFramework(pkg.Name()) {
		scope = catalog.Python
	}
	return scope, pkg.Name(), ok
}

// passesCUDA reports whether the sets that an argument is made of have a CUDA package or a flag for CUDA.
func (a *Analysis) passesCUDA(argument nixparse.Expr) bool {
	sets, _ := usage.Sets(a.File, argument)
	return slices.ContainsFunc(slices.Concat(sets, origin.Parts(argument)), func(set *nixparse.Set) bool {
		return slices.ContainsFunc(declaredBy(set), func(name *nixparse.Attr) bool {
			return catalog.IsCUDAName(name.Name) || guard.IsCUDAFlag(name.Name) && strings.Contains(strings.ToLower(name.Name), "cud")
		})
	})
}

// namesIn returns the names that a call passes by the sets of one file.
func namesIn(file *origin.File, args callers.Arguments) []*nixparse.Attr {
	var names []*nixparse.Attr
	for _, set := range args.Sets {
		if set.File == file {
			names = append(names, declaredBy(set.Set)...)
		}
	}
	for _, via := range args.Via {
		names = append(names, namesIn(file, via)...)
	}
	return names
}

func declaredBy(set *nixparse.Set) []*nixparse.Attr {
	var names []*nixparse.Attr
	for _, binding := range set.Bindings {
		names = append(names, binding.Declares()...)
	}
	return names
}
