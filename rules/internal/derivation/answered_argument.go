package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// This file asks a real nixpkgs about the names whose set the file does not show: arguments, and what an overlay takes.

func (a *Analysis) askArgument(formal *nixparse.Formal) (AttributeUse, bool) {
	u := AttributeUse{Node: formal, Name: formal.Name}
	if slices.Contains(CUDAArguments, u.Name) || origin.IsFlakeOutputs(callers.FunctionOf(a.File, formal).Lambda) {
		return u, false
	}
	// A default steps in for a name that nixpkgs lacks.
	if formal.Default != nil && !a.isIn(catalog.TopLevel, u.Name) && !a.isIn(catalog.Python, u.Name) {
		return u, false
	}
	return a.inScopeOfCaller(u)
}

// isIn reports whether the real nixpkgs has a name in a scope, be it one that throws.
func (a *Analysis) isIn(scope catalog.Scope, name string) bool {
	status := a.Facts.Answer(scope, name).Status
	return status != catalog.Unknown && status != catalog.Missing
}

// takesPythonPackages reports whether the function of an argument takes what only a Python set has.
func (a *Analysis) takesPythonPackages(formal *nixparse.Formal) bool {
	return slices.ContainsFunc(callers.FunctionOf(a.File, formal).Lambda.Formals.Items, func(other *nixparse.Formal) bool {
		return other.Default == nil && !a.isIn(catalog.TopLevel, other.Name) && a.isIn(catalog.Python, other.Name)
	})
}

// inScopeOfCaller judges an argument, or an attribute of an overlay's parameter. Which set is asked
// shows only where the function is called, and that search is made only for a name that some set faults.
func (a *Analysis) inScopeOfCaller(u AttributeUse) (AttributeUse, bool) {
	topLevel, python := a.Facts.Answer(catalog.TopLevel, u.Name), a.Facts.Answer(catalog.Python, u.Name)
	formal, isFormal := u.Node.(*nixparse.Formal)
	isSound := a.Ban(u) == "" && topLevel.Status == catalog.Present || topLevel.Supplied && isFormal
	isOfPython := isFormal && python.Status == catalog.Present && callers.FunctionOf(a.File, formal).Formal("buildPythonPackage") != nil
	if topLevel.Status == catalog.Unknown || isOfPython || isSound && (python.Status <= catalog.Present || python.Status == catalog.Missing) {
		return u, false
	}
	sources := a.Sources(a.AboutAttribute(u))
	source, _ := sources.Verdict(a.Facts.Release)
	isGuess := source.Owner != resolve.Nixpkgs || source.Assumed || source.Unseen || a.isOfLooseOverlay(u)
	switch path := source.Value.Path; {
	case isGuess && a.isIn(catalog.Python, u.Name) && (!isFormal && !a.isIn(catalog.TopLevel, u.Name) || isFormal && a.takesPythonPackages(formal)):
		u.Scope = catalog.Python
	case isGuess && !isFormal && python.Status == catalog.Present:
		// It may be an overlay of the Python packages.
		return u, false
	case isGuess && !a.isIn(catalog.TopLevel, u.Name) && a.isIn(catalog.CUDAPackages, u.Name):
		u.Scope = catalog.CUDAPackages
	case len(path) > 1:
		var isKnown bool
		if u.Scope, isKnown = scopeOf(origin.Value{Kind: origin.Nixpkgs, Path: path[:len(path)-1]}); !isKnown {
			return u, false
		}
	}
	if isFormal && !a.isFilledIn(formal, u, isGuess) {
		return u, false
	}
	return a.vouched(u)
}

// isOfLooseOverlay reports whether a use takes from the parameter of an overlay that nothing in view applies.
func (a *Analysis) isOfLooseOverlay(u AttributeUse) bool {
	if !isParameter(u.Set) {
		return false
	}
	lambda, _ := u.Set.Argument.Owner.(*nixparse.Lambda)
	if lambda == nil || a.File.OverlayAround(lambda) == nil {
		return false
	}
	return !slices.ContainsFunc(a.Finder.Applications(a.File, a.File.OverlayAround(lambda)), func(application callers.Application) bool {
		return application.Way != callers.OutOfView
	})
}

// isFilledIn reports whether there is reason to think that an argument gets nixpkgs' attribute of its name.
// With no caller in view that takes a sign: an argument such as `system` or `version` is often passed by hand.
func (a *Analysis) isFilledIn(formal *nixparse.Formal, u AttributeUse, isGuess bool) bool {
	fn, answer := callers.FunctionOf(a.File, formal), a.Answer(u)
	switch {
	case answer.Status == catalog.Missing && (answer.Supplied || formal.Default != nil):
		return false
	case !isGuess:
		return true
	case !a.File.IsEntry(fn.Lambda):
		return false
	}
	// nixpkgs has a `src` that throws only to catch callers who forget to pass theirs.
	isForCallPackage := fn.Formal("pkgs") == nil && formal.Default == nil && answer.Status == catalog.Throws && u.Name != "src"
	return isForCallPackage || slices.ContainsFunc(a.File.UsesOf(formal), a.isListed)
}
