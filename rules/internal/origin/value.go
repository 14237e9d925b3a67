// Package origin says what an expression denotes in nixpkgs, as far as its file shows.
//
// It is an abstract evaluator whose values are attribute paths. An argument stands for the
// attribute of its name, since that is what callPackage supplies. All ways to one thing end at one
// path: pkgs.buildPackages.clangStdenv.lib and lib are both "lib".
//
// It reads names generously, since what it does not put forward is never reported. Whether a value
// really is nixpkgs' is for package resolve to say.
package origin

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/catalog"
)

// Kind says how much is known of a value.
type Kind uint8

// The kinds.
const (
	Unknown   Kind = iota
	Nixpkgs        // Path says which part of it
	Made           // built by the project: a derivation, or what one of its files gives
	Literal        // a list, number, function or the like; or Set, or Text
	Null           // null
	Arguments      // the @ name of an argument list
)

// Value is what an expression denotes.
type Value struct {
	Kind Kind
	// Path is the attribute path, empty for the package set itself. It may be shared.
	Path []string
	// Output is an output of a CUDA package that was selected with a dot.
	Output string
	// Getter lists the outputs that a function such as lib.getDev was told to try.
	Getter []string
	// Overridden is set after .override and the like.
	Overridden bool
	// MayBeNull is set for a package that a condition chooses in the place of null.
	MayBeNull bool
	// Chosen is set, with Overridden, for a package that a condition or a fallback picks among several.
	Chosen bool
	// Lookalike is set, with Overridden, for what only has the name of a CUDA package as far as the file shows.
	Lookalike bool
	// Doubtful is set if a `with` of unknown content may supply the name instead.
	Doubtful bool

	// Argument is the function argument that the value, or the set it is taken from, arrives by.
	Argument *scope.Binding
	// IsArgument says that it is the value itself.
	IsArgument bool
	// Holder is the set that the value was last taken from, and Root the package set above that.
	Holder, Root Ref

	// Set is the set literal that the value is, that an overlay lays over it, or that a derivation is made from.
	Set *nixparse.Set
	// Nested holds the places that define the value, if it is a set spelled with paths: a in `a.b = 1;`.
	Nested []*nixparse.Attr
	// Text is the string that the value is, if IsText.
	Text   string
	IsText bool
}

// Ref points at code: an expression, or the start of a selection.
type Ref struct {
	Expr nixparse.Expr
	// Depth, unless zero, is how many attributes of Expr, a *nixparse.Select, belong to the code.
	Depth int
}

// Is reports whether the value is that attribute of nixpkgs, or with no path the package set.
func (v Value) Is(path ...string) bool { return v.Kind == Nixpkgs && slices.Equal(v.Path, path) }

// IsPackageSet reports whether the value is nixpkgs' top level, a CUDA package set or a Python one.
func (v Value) IsPackageSet() bool {
	_, isCUDASet := v.IsCUDASet()
	return isCUDASet || v.Is() || v.IsPythonSet()
}

// IsKnown reports whether the value is one of the things that the rules speak about. Any other path may
// be no more than the name of an argument.
func (v Value) IsKnown() bool {
	_, isPackage := v.Package()
	return isPackage || v.IsPackageSet() || v.IsStdenv() || v.IsDriver()
}

// IsDriver reports whether the value is a copy of the NVIDIA driver.
func (v Value) IsDriver() bool {
	isFunction := v.Name() == "mkDriver" || v.Name() == "extend" || strings.HasPrefix(v.Name(), "override")
	return IsDriverName(v.Name()) || len(v.Path) > 1 && v.Path[len(v.Path)-2] == "nvidiaPackages" && !isFunction
}

// IsDriverName reports whether a set of kernel packages has a driver by this name.
func IsDriverName(name string) bool { return strings.HasPrefix(name, "nvidia_x11") }

// IsStdenv reports whether the value is any of nixpkgs' standard environments.
func (v Value) IsStdenv() bool { return v.Is("stdenv") }

// Name is the last attribute of the path, or "".
func (v Value) Name() string {
	if v.Kind != Nixpkgs || len(v.Path) == 0 {
		return ""
	}
	return v.Path[len(v.Path)-1]
}

// LibFunction is the name of the function of lib that the value is, or "".
func (v Value) LibFunction() string {
	if v.Kind == Nixpkgs && len(v.Path) > 1 && v.Path[0] == "lib" {
		return v.Name()
	}
	return ""
}

// IsCUDASet reports whether the value is cudaPackages or a sibling, and the version that its name pins.
func (v Value) IsCUDASet() (catalog.Version, bool) {
	if v.Kind != Nixpkgs || len(v.Path) != 1 || !isCUDASetName(v.Path[0]) {
		return catalog.Version{}, false
	}
	versioned, _ := catalog.ParseVersioned(v.Path[0])
	return versioned.CUDA, true
}

// IsPythonSet reports whether the value is a set of Python packages.
func (v Value) IsPythonSet() bool { return v.Is(pythonSet) }

// Package is the toolkit, one of its components or a library released beside it.
type Package struct {
	// Family is the name without versions, such as cudatoolkit, cudnn or cuda_nvcc.
	Family string
	// Component is nil for the toolkit.
	Component *catalog.Component
	// CUDA and Own are the versions of CUDA and of the library that the names pin, if they do.
	CUDA, Own catalog.Version
	// InSet says that it is taken from a CUDA package set, not from the top level.
	InSet bool
}

// IsToolkit reports whether the package is cudatoolkit.
func (p Package) IsToolkit() bool { return p.Component == nil }

// Package reports whether the value is a CUDA package or an output of one.
func (v Value) Package() (Package, bool) {
	if v.Kind != Nixpkgs || len(v.Path) == 0 || len(v.Path) > 2 {
		return Package{}, false
	}
	pkg := Package{Family: v.Name(), InSet: len(v.Path) == 2}
	if versioned, ok := catalog.ParseVersioned(pkg.Family); ok {
		pkg.Family, pkg.CUDA, pkg.Own = versioned.Family, versioned.CUDA, versioned.Own
	}
	if pkg.InSet {
		if !isCUDASetName(v.Path[0]) {
			return Package{}, false
		}
		if versioned, ok := catalog.ParseVersioned(v.Path[0]); ok {
			pkg.CUDA = versioned.CUDA
		}
	}
	if pkg.Family == "cudatoolkit" {
		return pkg, true
	}
	component, ok := catalog.ComponentNamed(pkg.Family)
	pkg.Component = component
	return pkg, ok && (pkg.InSet || component.Separate)
}

// IsToolkit reports whether the value is cudatoolkit or an output of it.
func (v Value) IsToolkit() bool {
	pkg, ok := v.Package()
	return ok && pkg.IsToolkit()
}

// IsBare reports whether no output of the package has been chosen.
func (v Value) IsBare() bool { return v.Output == "" && v.Getter == nil }

func nixpkgs(path ...string) Value { return Value{Kind: Nixpkgs, Path: path} }
