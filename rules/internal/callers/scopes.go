package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Way is how a function is applied to a package set.
type Way uint8

// The ways.
const (
	OnImport    Way = iota // import nixpkgs { overlays = [ f ]; }
	ByExtension            // pkgs.extend f, or set.overrideScope f
	AsScope                // makeScope newScope f
	ByModule               // nixpkgs.overlays = [ f ];
	ByExport               // a flake's overlays.default = f;
	OnPython               // python.override { packageOverrides = f; }, or pythonPackagesExtensions
	OnCUDA                 // _cuda.extensions
	OnOtherSet             // haskellPackages.override { overrides = f; }
	OutOfView              // the function goes where it cannot be followed
)

// Application is one place where a function is applied as an overlay or a scope, or may be.
type Application struct {
	Way  Way
	File *origin.File
	// Node is the call that makes the new set, for the first three ways.
	Node nixparse.Node
}

// Applications returns where a function is applied to a package set. It returns none for one that nothing uses.
func (f *Finder) Applications(file *origin.File, function *nixparse.Lambda) []Application {
	search := flow{finder: f}
	search.follow(file, function, route{steps: stepApply})
	var found []Application
	for _, end := range search.ends {
		if way, ok := end.way(); ok {
			found = append(found, Application{way, end.file, end.node})
		}
	}
	return found
}

// routeEnd is where a flow was not followed further, with the steps that were left.
type routeEnd struct {
	file  *origin.File
	node  nixparse.Node
	steps string
}

// settingWays tells the way from the end of a route: `.nixpkgs/.overlays/e/a/` is an element of nixpkgs.overlays.
var settingWays = []struct {
	steps string
	way   Way
}{
	{".nixpkgs/.overlays/e/a/", ByModule},
	{".nixpkgs/.config/.packageOverrides/a/", ByModule},
	{".config/.packageOverrides/a/", OutOfView},
	{".packageOverrides/a/", OnPython},
	{".pythonPackagesExtensions/e/a/", OnPython},
	{".extensions/e/a/", OnCUDA},
	{".overrides/a/", OnOtherSet},
}

func (end routeEnd) way() (Way, bool) {
	if call, ok := end.node.(*nixparse.Apply); ok {
		if way, ok := wayOfCall(origin.FunctionName(call), end.steps); ok {
			return way, true
		}
	}
	for _, setting := range settingWays {
		if strings.HasSuffix(end.steps, setting.steps) {
			return setting.way, true
		}
	}
	steps := strings.Split(end.steps, "/")
	if strings.HasSuffix(end.file.Path, "/flake.nix") && (slices.Contains(steps, ".overlays") || slices.Contains(steps, ".overlay")) {
		return ByExport, true
	}
	// What is left in the value of a file that nothing imports is applied by nothing.
	return OutOfView, end.node != end.file.Root || isApply(end.node)
}

func isApply(n nixparse.Node) bool {
	_, ok := n.(*nixparse.Apply)
	return ok
}

// wayOfCall says how a function of some name applies what it is given, wrapped as the steps say.
func wayOfCall(function, steps string) (Way, bool) {
	switch {
	case steps == ".overlays/e/a/", steps == ".config/.packageOverrides/a/":
		return OnImport, true
	case origin.ExtendsSet(function) && (steps == stepApply || steps == stepElement+stepApply):
		return ByExtension, true
	case origin.MakesScope(function) && (steps == stepApply || steps == ".f/a/"):
		return AsScope, true
	}
	return 0, false
}

// IsByDirectory reports whether the call is one that packagesFromDirectoryRecursive makes, which passes nothing.
func (c Call) IsByDirectory() bool {
	apply, ok := c.Node.(*nixparse.Apply)
	return ok && c.Kind == Filled && origin.FunctionName(apply) == "packagesFromDirectoryRecursive"
}

// ExtendsScope reports whether a set is a part of the body of an overlay, or of a function that takes one package set.
func ExtendsScope(file *origin.File, set *nixparse.Set) bool {
	lambda := origin.FunctionReturning(set)
	if lambda == nil || lambda.Formals != nil {
		return false
	}
	call, isPassed := origin.Around(lambda).Parent().(*nixparse.Apply)
	return file.OverlayAround(lambda) != nil || origin.BoundName(lambda) == "packageOverrides" || isPassed && origin.MakesScope(origin.FunctionName(call))
}
