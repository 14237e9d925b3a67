package derivation

import (
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file follows a compiler into a package that takes it as its stdenv: `callPackage ./x.nix { stdenv = gcc12Stdenv; }`.

var pinnedStdenv = regexp.MustCompile(`gcc\d+Stdenv`)

// mayPassCompiler is a quick look for such a call, whose file need not name anything of CUDA.
func mayPassCompiler(file *origin.File) bool {
	return strings.Contains(file.Source, "Stdenv") && len(file.AttrsNamed("stdenv")) > 0 && pinnedStdenv.MatchString(file.Source)
}

// passedToNVCC reports whether n is the stdenv of a package in view that runs nvcc, or of one that the call gives CUDA.
// It returns the CUDA version that refuses a gcc there, if that is known.
func (a *Analysis) passedToNVCC(n nixparse.Node, gcc int) (refusedBy catalog.Version, ok bool) {
	e, isExpr := n.(nixparse.Expr)
	if !isExpr || !a.isPassedOn(n) {
		return refusedBy, false
	}
	binding, isBound := origin.Around(e).Parent().(*nixparse.Assign)
	if !isBound || len(binding.Path) != 1 || binding.Path[0].Name != "stdenv" {
		return refusedBy, false
	}
	file, formal, isInView := a.Finder.Receiver(a.File, binding.Path[0])
	if !isInView {
		set, isSet := binding.Parent().(*nixparse.Set)
		return refusedBy, isSet && a.passesCUDA(set)
	}
	callee := &Analysis{File: file, Facts: a.Facts, Finder: a.Finder, Resolver: a.Resolver}
	builds := slices.DeleteFunc(slices.Clone(callee.Builds()), func(build *Build) bool {
		return len(build.NVCC) == 0 || !slices.ContainsFunc(file.UsesOf(formal), build.Holds)
	})
	// A package that names backendStdenv has chosen its compiler, whatever it is passed.
	if !slices.ContainsFunc(builds, callee.namesHostCompiler) {
		refusedBy = callee.refusing(builds, gcc)
	}
	return refusedBy, len(builds) > 0
}
