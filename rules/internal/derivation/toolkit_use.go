package derivation

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file says what the toolkit does for a derivation outside a join, and which components can do that instead.

// ToolkitRole is what a use of the toolkit is there for.
type ToolkitRole uint8

// The roles.
const (
	NoRole        ToolkitRole = iota // none that components are known to fill
	InInputs                         // an element of a list that goes into a derivation's inputs
	InLibraryPath                    // an element of a list for makeLibraryPath
	InRunPath                        // "${cudatoolkit}/lib", where the dynamic loader looks
	AsFolder                         // a root such as CUDA_HOME, or a folder that many components share
)

// ToolkitUse is a use of the toolkit outside a join.
type ToolkitUse struct {
	*PackageUse
	Use  usage.Use
	Role ToolkitRole
	// Ends are the settings that it ends up in.
	Ends []usage.End
}

// ToolkitUseOf describes a use of the toolkit.
func (a *Analysis) ToolkitUseOf(pkg *PackageUse) ToolkitUse {
	u := ToolkitUse{PackageUse: pkg, Use: usage.Of(a.File, pkg.Expr), Ends: a.Ends(pkg.Expr, pkg.Span().Start)}
	isElement := guard.IsElement(pkg.Expr) && len(u.Ends) > 0 &&
		!slices.ContainsFunc(u.Ends, func(end usage.End) bool { return InputList(end) == "" && !takesLibraries(end) })
	isInput := slices.ContainsFunc(u.Ends, func(end usage.End) bool { return InputList(end) != "" })
	switch {
	case isElement && isInput && slices.ContainsFunc(u.Ends, a.isForBazel):
		// Bazel finds nvcc on PATH, and looks for all else beside it.
		u.Role = AsFolder
	case isElement && isInput:
		u.Role = InInputs
	case isElement:
		u.Role = InLibraryPath
	case u.Use.Interpolation != nil && u.Use.PathSpan.Start == u.Use.Interpolation.Span().End && path.Clean(u.Use.Path) == "lib" &&
		!IsContinued(a.File, u.Use) && a.ServesOnlyRunPath(pkg.Expr):
		u.Role = InRunPath
	case u.Use.Kind == usage.Root, u.Use.Kind == usage.Path && !IsContinued(a.File, u.Use) && isInComponents(u.Use.Path):
		u.Role = AsFolder
	}
	return u
}

// SoleOwner returns the one file that a use is there for and its component, if the file is written whole.
func (a *Analysis) SoleOwner(u ToolkitUse) (file string, owner catalog.Owner, ok bool) {
	if call, isCall := origin.Around(u.Expr).Parent().(*nixparse.Apply); isCall && origin.FunctionName(call) == "getExe'" && len(call.Args) == 2 {
		file = "bin/" + a.File.Of(call.Args[1]).Text
	} else if u.Use.PathSpan != (nixparse.Span{}) && !IsCutShort(a.File, u.Use) {
		file = u.Use.Path
	}
	owner, isOwned := catalog.OwnerOf(file, u.CUDA)
	_, hasHome := a.HomeOf(owner.Component, file)
	return file, owner, isOwned && owner.Source.Verified && hasHome
}

// The lists of inputs that the toolkit can be replaced in. What is propagated serves other
// packages too, and check inputs serve a program at run time: the sources speak for neither.
const (
	NativeInputs = "nativeBuildInputs"
	HostInputs   = "buildInputs"
)

// InputList returns NativeInputs or HostInputs if an end is in that list, and otherwise "".
func InputList(end usage.End) string {
	if end.Call == nil || end.IsText || len(end.Fields) > 1 && end.Field(0) != "buildAttrs" {
		return ""
	}
	switch name := end.Field(-1); {
	case name == NativeInputs, name == HostInputs:
		return name
	case name == "packages" && strings.HasPrefix(origin.FunctionName(end.Call), "mkShell"):
		return NativeInputs
	}
	return ""
}

func takesLibraries(end usage.End) bool {
	return end.List != nil && end.Path == "lib" || !end.IsText && end.Field(-1) == "runtimeDependencies"
}

func (a *Analysis) isForBazel(end usage.End) bool {
	return end.Call != nil && a.File.Called(end.Call) == "buildBazelPackage" && !a.configuresTensorFlow(end.Call)
}

// isInComponents reports whether a join of the right components has a path of the toolkit.
func isInComponents(file string) bool {
	_, isOwned := catalog.OwnerOf(file, catalog.Version{})
	return isOwned || slices.Contains([]string{"bin", "include", "lib", "lib/stubs"}, path.Clean(file))
}

// testsForComponents matches a condition that tells a CUDA without components from one with.
var testsForComponents = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"11\.4[."]|\?\s*(cuda_|libcu)`) })

// IsForOldCUDA reports whether a use stands under such a condition.
func (a *Analysis) IsForOldCUDA(u ToolkitUse) bool {
	return slices.ContainsFunc(u.Ends, func(end usage.End) bool {
		return slices.ContainsFunc(end.Conditions, func(c guard.Condition) bool {
			return testsForComponents().MatchString(a.File.Text(a.File.Expand(c.Expr)))
		})
	})
}

// StandIns returns the components that can take the place of a use in each of some CUDA versions.
// nixpkgs' own list serves a build of TensorFlow or JAX, and the version says what TensorFlow loads.
// For any other derivation they are inferred.
func (a *Analysis) StandIns(scan Scanner, u ToolkitUse, possible []catalog.Version) (Inference, error) {
	if a.IsForOldCUDA(u) {
		return Inference{}, errors.New("it is there for a CUDA that has no components; take it out once you need no such version")
	}
	d := a.DerivationOf(u.Expr)
	isTensorFlow, isLoaded := d != nil && d.TensorFlowName != nil, u.Role == InLibraryPath || u.Role == InRunPath
	isConfigured := d != nil && a.configuresTensorFlow(u.Expr)
	var inference Inference
	var err error
	switch {
	case isTensorFlow && (isLoaded || u.Role == InInputs && !isConfigured && !a.UsesBazel(d)):
		inference.Members = a.loadedBy(d, u.Expr)
	case isConfigured:
		inference.Members = a.withNamed(a.Facts.TensorFlowComponents(), u.Expr)
	default:
		inference, err = a.Infer(scan, u.Expr, possible, u.Role == AsFolder)
	}
	if err == nil && isLoaded {
		if inference.Members = a.Libraries(inference.Members); len(inference.Members) == 0 {
			err = errors.New("the sources name no library of the toolkit, so it is not known which are loaded; list them by hand")
		}
	}
	return inference, err
}

// loadedBy returns the components that a derivation of TensorFlow loads.
func (a *Analysis) loadedBy(d *Derivation, toolkit nixparse.Node) []catalog.Member {
	version, _, _ := a.TensorFlowVersion(d.TensorFlowName)
	return a.withNamed(a.Facts.LoadedByTensorFlow(version), toolkit)
}

// HasInput reports whether the derivation at an end has a component in one of its lists, whenever
// that end is reached. With no component, it asks for the toolkit.
func (a *Analysis) HasInput(at usage.End, list string, component *catalog.Component) bool {
	return a.isGiven(at.Call, component, func(given arrival) bool {
		isListed := InputList(given.End) == list || list == HostInputs && !given.IsText && given.Field(0) == "propagatedBuildInputs"
		return given.isBare && isListed && a.Accompanies(given.End, at)
	})
}

// Accompanies reports whether an end is reached whenever another is, in the same derivation.
func (a *Analysis) Accompanies(end, other usage.End) bool {
	if end.Call != other.Call {
		return false
	}
	var known []guard.Condition
	for _, condition := range other.Conditions {
		known = append(known, condition.Conjuncts()...)
	}
	for _, condition := range end.Conditions {
		for _, demand := range condition.Conjuncts() {
			if !slices.ContainsFunc(known, func(c guard.Condition) bool {
				return c.Negated == demand.Negated && a.File.Text(c.Expr) == a.File.Text(demand.Expr)
			}) {
				return false
			}
		}
	}
	return true
}
