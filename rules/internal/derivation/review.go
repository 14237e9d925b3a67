package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file finds the inputs of a CUDA derivation that nixpkgs' reviewers would have changed.

// DefaultStdenv is a derivation with nvcc among its inputs, which is built with nixpkgs' default stdenv.
type DefaultStdenv struct {
	Build *Build
	Call  *nixparse.Apply
	// Stdenv is what mkDerivation is taken from. It is zero for a builder that has its own, as mkShell has.
	Stdenv origin.Ref
}

// DefaultStdenvs returns those of the file, in source order.
func (a *Analysis) DefaultStdenvs() []DefaultStdenv {
	var found []DefaultStdenv
	for _, build := range a.Builds() {
		call, isCall := build.Expr.(*nixparse.Apply)
		if !isCall || !a.hasNVCCAsInput(build) || a.namesHostCompiler(build) {
			continue
		}
		name, attrs := BuilderOf(a.File, call)
		sets, _ := usage.Sets(a.File, attrs)
		selection, isSelected := call.Func.(*nixparse.Select)
		switch {
		case name == "mkDerivation" && isSelected && origin.LastName(selection) == name:
			if _, stdenv := a.File.Prefix(selection, len(selection.Path)-1); a.isDefaultStdenv(stdenv) {
				found = append(found, DefaultStdenv{build, call, stdenv})
			}
		case name != "mkShell" && !IsPythonBuilder(name):
		case len(call.Args) == 1 && !a.File.Of(call.Func).Overridden && usage.Member(a.File, sets, "stdenv") == nil:
			found = append(found, DefaultStdenv{Build: build, Call: call})
		}
	}
	return found
}

func (a *Analysis) hasNVCCAsInput(build *Build) bool {
	return slices.ContainsFunc(build.NVCC, func(nvcc *PackageUse) bool {
		return !nvcc.IsToolkit() && isInput(a.File, nvcc.Expr) &&
			slices.ContainsFunc(WaysOf(a.File, nvcc.Expr), func(way Way) bool { return way.Call == build.Expr })
	})
}

// namesHostCompiler reports whether a build sees to nvcc's compiler in a way of its own.
func (a *Analysis) namesHostCompiler(build *Build) bool {
	for part := range build.parts {
		if len(origin.Within(a.File.AttrsNamed("backendStdenv"), part)) > 0 || len(a.File.NamedWithin(part, "backendStdenv")) > 0 {
			return true
		}
	}
	return false
}

// isDefaultStdenv reports whether code is the attribute stdenv, or an argument of that name which no call in view passes.
func (a *Analysis) isDefaultStdenv(code origin.Ref) bool {
	if selection, ok := code.Expr.(*nixparse.Select); ok && code.Depth > 0 {
		holder, _ := a.File.Prefix(selection, code.Depth-1)
		return selection.Path[code.Depth-1].Name == "stdenv" && holder.Is()
	}
	value := a.File.OfRef(code)
	if origin.LastName(a.File.Expand(code.Expr)) != "stdenv" || !value.IsStdenv() || value.Overridden {
		return false
	}
	formal := value.Formal()
	if formal == nil {
		return value.Holder.Expr != nil && a.File.OfRef(value.Holder).Is()
	}
	return formal.Default == nil && !slices.ContainsFunc(a.Finder.Calls(a.File, callers.FunctionOf(a.File, formal).Lambda), func(call callers.Call) bool {
		return len(a.Finder.Arguments(call).AllNamed("stdenv")) > 0
	})
}

// NativeLibraries are CUDA libraries that a derivation with strictDeps has among its native inputs alone, under the same conditions.
type NativeLibraries struct {
	Call      *nixparse.Apply
	Libraries []*PackageUse
	// List is the derivation's nativeBuildInputs. It is nil if other code may have the libraries by their list's name.
	List       *nixparse.Assign
	Conditions []guard.Condition
}

// Has reports whether an element is one of the libraries.
func (n NativeLibraries) Has(element nixparse.Expr) bool {
	return slices.ContainsFunc(n.Libraries, func(library *PackageUse) bool { return library.Expr == nixparse.Unparen(element) })
}

// MisplacedLibraries returns those of the file.
func (a *Analysis) MisplacedLibraries() []NativeLibraries {
	var groups []NativeLibraries
	hidden := map[delivery]bool{}
	isHidden := func(library delivery) bool {
		if _, known := hidden[library]; !known {
			hidden[library] = a.isHidden(library)
		}
		return hidden[library]
	}
	for _, pkg := range a.Packages() {
		if pkg.IsToolkit() || !pkg.Component.IsLibrary() || !guard.IsElement(pkg.Expr) {
			continue
		}
		ends := a.Ends(pkg.Expr, pkg.Span().Start)
		for _, end := range ends {
			if end.Call == nil || end.IsText || end.Field(0) != "nativeBuildInputs" || !isHidden(delivery{end.Call, pkg.Component}) {
				continue
			}
			group := NativeLibraries{Call: end.Call, Libraries: []*PackageUse{pkg}}
			if list, ok := end.Fields[0].Parent().(*nixparse.Assign); ok && list.Span().Contains(pkg.Span()) && len(end.Aliases) == 0 && len(ends) == 1 {
				group.List = list
				group.Conditions = slices.DeleteFunc(slices.Clone(end.Conditions), func(c guard.Condition) bool { return !list.Span().Contains(c.Span()) })
			}
			if last := len(groups) - 1; last >= 0 && groups[last].Call == group.Call && groups[last].List == group.List && slices.Equal(groups[last].Conditions, group.Conditions) {
				groups[last].Libraries = append(groups[last].Libraries, pkg)
			} else {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// hasStrictDeps reports whether a derivation keeps its native inputs from the compiler, as a Python package does by default.
func (a *Analysis) hasStrictDeps(call *nixparse.Apply) bool {
	name, attrs := BuilderOf(a.File, call)
	sets, whole := usage.Sets(a.File, attrs)
	if member := usage.Member(a.File, sets, "strictDeps"); member != nil {
		return origin.LastName(a.File.Expand(usage.ValueOf(a.File, member))) == "true"
	}
	return whole && IsPythonBuilder(name)
}

// isHidden reports whether a derivation keeps its native inputs from the compiler, and has a library in no other list.
func (a *Analysis) isHidden(library delivery) bool {
	return a.hasStrictDeps(library.call) && !a.mayBeLinked(library.call, library.component) && !a.mayBeLinked(library.call, nil)
}

// WheelsWithoutLibdevice returns the names of the wheels of TensorFlow and JAX that are given CUDA, and nothing that leads to libdevice.
func (a *Analysis) WheelsWithoutLibdevice() []*nixparse.Attr {
	var names []*nixparse.Attr
	for _, d := range a.Derivations() {
		call, isCall := d.Call.(*nixparse.Apply)
		if !isCall || !d.UsesCUDA {
			continue
		}
		_, attrs := BuilderOf(a.File, call)
		sets, _ := usage.Sets(a.File, attrs)
		format, name := usage.Member(a.File, sets, "format"), usage.Member(a.File, sets, "pname")
		if format == nil || name == nil || a.textOf(format) != "wheel" {
			continue
		}
		// From jaxlib 0.4.29 on, the compiler for GPUs is in a wheel such as jax-cuda12-pjrt.
		text := a.textOf(name)
		compiles := name == d.TensorFlowName || text == "jaxlib" || strings.HasPrefix(text, "jax") && strings.HasSuffix(text, "pjrt")
		if compiles && !slices.ContainsFunc(d.Parts(), a.leadsToLibdevice) {
			names = append(names, name)
		}
	}
	return names
}

// leadsToLibdevice reports whether code names libdevice's folder, or takes a package that has it as a whole folder.
func (a *Analysis) leadsToLibdevice(part nixparse.Node) bool {
	found := false
	usage.EachText(part, func(text *nixparse.Text) {
		found = found || slices.ContainsFunc([]string{"libdevice", "nvvm", "xla_gpu_cuda_data_dir"}, func(word string) bool { return strings.Contains(text.Raw, word) })
	})
	// XLA also looks beside the ptxas on PATH.
	isOnPath := func(setting string) bool {
		return setting == "propagatedBuildInputs" || setting == "dependencies" || strings.Contains(setting, "ptxas")
	}
	return found || slices.ContainsFunc(origin.Within(a.Packages(), part), func(pkg *PackageUse) bool {
		kind := usage.Of(a.File, pkg.Expr).Kind
		if pkg.Family == "cuda_nvcc" {
			return kind != usage.Input || usage.Reaches(a.File, pkg.Expr, isOnPath)
		}
		return pkg.IsToolkit() && (kind == usage.Root || a.JoinOf(pkg.Expr) != nil || usage.Reaches(a.File, pkg.Expr, isOnPath))
	})
}
