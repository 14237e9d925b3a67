package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file finds where nvcc runs.

// Build is code whose programs run together: a derivation, or the settings of a module or of devenv that list packages.
type Build struct {
	nixparse.Expr
	// NVCC holds the places that bring nixpkgs' nvcc in, alone or with the toolkit.
	NVCC []*PackageUse

	parts map[nixparse.Node]bool
	// versionsNamed remembers namesVersion.
	versionsNamed map[int]bool
}

// Holds reports whether n is in the build, or in a definition that it uses.
func (b *Build) Holds(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if b.parts[n] {
			return true
		}
	}
	return false
}

// Builds returns those of the file, outer ones first. It is empty unless the file names nvcc or the toolkit.
func (a *Analysis) Builds() []*Build {
	if a.builds != nil {
		return a.builds
	}
	a.builds = []*Build{}
	nvcc := slices.DeleteFunc(slices.Clone(a.Packages()), func(pkg *PackageUse) bool { return !a.bringsNVCC(pkg) })
	if len(nvcc) == 0 {
		return a.builds
	}
	a.buildsOfPart = map[nixparse.Node][]int{}
	nixparse.Walk(a.File.Root, func(n nixparse.Node) bool {
		if e, ok := n.(nixparse.Expr); ok && a.isBuild(e) {
			build := &Build{Expr: e, parts: a.File.Reach(e), versionsNamed: map[int]bool{}}
			for part := range build.parts {
				a.buildsOfPart[part] = append(a.buildsOfPart[part], len(a.builds))
			}
			a.builds = append(a.builds, build)
		}
		return true
	})
	// What one list or script repeats has the same source and conditions each time. It counts once, and once more as an input.
	type mention struct {
		build   *Build
		holder  nixparse.Node
		code    string
		isInput bool
	}
	counted := map[mention]bool{}
	for _, pkg := range nvcc {
		holder := a.File.Nearest(pkg.Expr, "whole list or string", isInNoListOrString)
		for _, build := range a.buildsHolding(pkg.Expr) {
			if key := (mention{build, holder, a.File.Text(pkg.Expr), isInput(a.File, pkg.Expr)}); !counted[key] && a.runsIn(build, pkg.Expr, maxWrappers) {
				build.NVCC, counted[key] = append(build.NVCC, pkg), true
			}
		}
	}
	return a.builds
}

func isInNoListOrString(n nixparse.Node) bool {
	switch n.Parent().(type) {
	case *nixparse.List, *nixparse.String, *nixparse.Interpolation:
		return false
	}
	return true
}

// buildsHolding returns the Builds that hold n, in their order. Asking each build would take the square of a file's packages.
func (a *Analysis) buildsHolding(n nixparse.Node) []*Build {
	all := a.Builds()
	var indexes []int
	for ; n != nil; n = n.Parent() {
		indexes = append(indexes, a.buildsOfPart[n]...)
	}
	slices.Sort(indexes)
	var holding []*Build
	for _, i := range slices.Compact(indexes) {
		holding = append(holding, all[i])
	}
	return holding
}

// bringsNVCC reports whether a use puts nvcc to work, and does not merely name it or take the toolkit's libraries.
func (a *Analysis) bringsNVCC(pkg *PackageUse) bool {
	if !pkg.IsToolkit() && pkg.Family != "cuda_nvcc" {
		return false
	}
	runs := false
	switch use := usage.Of(a.File, pkg.Expr); use.Kind {
	case usage.Input, usage.Root:
		runs = true
	case usage.Path:
		runs = strings.HasPrefix(use.Path, "bin")
	case usage.Other, usage.LibraryPath:
		// A list with a name may serve as inputs too.
		call, isArgument := origin.Around(pkg.Expr).Parent().(*nixparse.Apply)
		runs = guard.IsElement(pkg.Expr) && (use.Kind == usage.Other || usage.NamedListOf(a.File, pkg.Expr) != nil) ||
			isArgument && strings.HasPrefix(origin.FunctionName(call), "getExe")
	}
	return runs && a.IsNixpkgs(a.AboutPackage(pkg.Expr))
}

// maxWrappers bounds the joins and scripts that nvcc is followed through, which may form a cycle.
const maxWrappers = 3

// runsIn reports whether a package that a build holds is for that build, and not for its passthru or for a package that it depends on.
func (a *Analysis) runsIn(build *Build, pkg nixparse.Expr, wrappers int) bool {
	return slices.ContainsFunc(a.Ends(pkg, pkg.Span().Start), func(end usage.End) bool {
		if end.IsBelow("passthru", "meta") {
			return false
		}
		if end.Call == nil {
			_, isSettings := build.Expr.(*nixparse.Set)
			return isSettings
		}
		// A join or a script hands nvcc on.
		name, _ := BuilderOf(a.File, end.Call)
		return end.Call.Span().Contains(build.Span()) || !takesInputs(name) && wrappers > 0 && a.runsIn(build, end.Call, wrappers-1)
	})
}

func (a *Analysis) isBuild(e nixparse.Expr) bool {
	switch e := e.(type) {
	case *nixparse.Apply:
		return makesDerivation(a.File, e) || takesInputs(origin.FunctionName(e))
	case *nixparse.Set:
		return slices.ContainsFunc(e.Bindings, a.listsPackages)
	}
	return false
}

// listsPackages reports whether a binding is a list such as `packages` or `environment.systemPackages`.
func (a *Analysis) listsPackages(binding nixparse.Binding) bool {
	assign, ok := binding.(*nixparse.Assign)
	if !ok {
		return false
	}
	name := origin.BoundName(assign)
	if name != "packages" && name != "path" && !strings.HasSuffix(name, "Packages") && !strings.HasSuffix(name, "Inputs") {
		return false
	}
	elements, _ := usage.Elements(a.File, assign.Value)
	return len(elements) > 0
}

// OnlyWithNVCC returns the conditions on a build's nvcc that are not on a node already. It reports
// false if the node is evaluated only when there is no nvcc.
func (a *Analysis) OnlyWithNVCC(build *Build, n nixparse.Node) (missing []guard.Condition, meets bool) {
	own := guard.Demands(a.File, n, build.Holds)
	implies := func(c guard.Condition) bool { return c.ImpliesCUDA(a.File) }
	if slices.ContainsFunc(own, func(c guard.Condition) bool { return implies(c.Opposite()) }) {
		return nil, false
	}
	for _, nvcc := range build.NVCC {
		demands := guard.Demands(a.File, nvcc.Expr, build.Holds)
		if slices.ContainsFunc(demands, func(c guard.Condition) bool { return c.Opposite().IsAmong(a.File, own) }) {
			continue
		}
		demands = slices.DeleteFunc(demands, func(c guard.Condition) bool { return c.IsAmong(a.File, own) })
		// A flag for CUDA says it all, whatever else nvcc depends on.
		if slices.ContainsFunc(own, implies) {
			demands = nil
		} else if at := slices.IndexFunc(demands, implies); at >= 0 {
			demands = demands[at : at+1]
		}
		if !meets || len(demands) < len(missing) {
			missing, meets = demands, true
		}
	}
	return missing, meets
}
