package derivation

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// This file marks out the TensorFlow and CUDA expressions, whose every name a real nixpkgs is asked about.
// One dead name anywhere on the way stops a build, so that is all of a file that shows a sign of either, less
// the derivations that show none. In a long list of packages it is only the calls that do.

// longPackageList is the number of attribute names from which a file is a list of packages, most of which have nothing to do with each other.
const longPackageList = 1000

// isConcerned reports whether a node is a part of such an expression.
func (a *Analysis) isConcerned(n nixparse.Node) bool {
	if a.Facts.Answers == nil {
		return false
	}
	if a.concerned == nil {
		a.markConcerned()
	}
	if formal, ok := n.(*nixparse.Formal); ok && len(a.File.UsesOf(formal)) > 0 {
		return slices.ContainsFunc(a.File.UsesOf(formal), a.isInConcerned)
	}
	return a.isInConcerned(n)
}

// isInConcerned lets the nearest node decide that is marked either way.
func (a *Analysis) isInConcerned(n nixparse.Node) bool {
	isMarked := func(n nixparse.Node) bool { _, ok := a.concerned[n]; return ok }
	return a.concerned[a.File.Nearest(n, "concerned", isMarked)] || a.DerivationOf(n) != nil
}

func (a *Analysis) markConcerned() {
	signs, isList := signsOfCUDA(a.File), len(a.File.Attrs) >= longPackageList
	a.concerned = map[nixparse.Node]bool{a.File.Root: len(signs) > 0 && !isList}
	taken := map[nixparse.Node]bool{}
	var last nixparse.Span
	for _, call := range a.Calls() {
		name := origin.FunctionName(call)
		if origin.BuilderNamed(name) == origin.NoBuilder && (!isList || !origin.IsCallPackage(name) && name != "override") || last.Contains(call.Span()) {
			continue
		}
		last, a.concerned[call] = call.Span(), false
		parts := a.File.Reach(call)
		for part := range parts {
			if len(origin.Within(signs, part)) > 0 {
				maps.Copy(taken, parts)
				break
			}
		}
	}
	// A derivation that shows no sign is still concerned if one that does takes it.
	for part := range taken {
		a.concerned[part] = true
		for _, call := range origin.Within(a.Calls(), part) {
			if _, isMarked := a.concerned[call]; isMarked {
				a.concerned[call] = true
			}
		}
	}
}

// signsOfCUDA returns the names in a file that speak of CUDA or TensorFlow, in source order.
func signsOfCUDA(file *origin.File) []nixparse.Node {
	var signs []nixparse.Node
	for _, variable := range file.Vars {
		if isSign(variable.Name) {
			signs = append(signs, variable)
		}
	}
	for _, attr := range file.Attrs {
		if isSign(attr.Name) {
			signs = append(signs, attr)
		}
	}
	slices.SortFunc(signs, func(a, b nixparse.Node) int { return int(a.Span().Start - b.Span().Start) })
	return signs
}

var sign = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[_-])(cuda|(lib)?tensorflow)|Cuda`) })

func isSign(name string) bool {
	return catalog.IsCUDAName(name) || maySpellSign(name) && sign().MatchString(name)
}

// maySpellSign spares nearly all texts a closer look.
func maySpellSign(text string) bool {
	return strings.Contains(text, "uda") || strings.Contains(text, "tensorflow")
}

func hasSignsOfCUDA(file *origin.File) bool {
	return maySpellSign(file.Source) && len(signsOfCUDA(file)) > 0
}

// frameworkArguments are the packages that a caller may pass in a build with CUDA.
var frameworkArguments = []string{"torch", "pytorch", "jax", "jaxlib"}

// isGivenCUDA reports whether the file is a package that names nothing of CUDA, but is called with a
// framework that does: `{ torch = torchWithCuda; }`. nixpkgs itself turns CUDA on by its config instead.
func (a *Analysis) isGivenCUDA() bool {
	lambda, ok := origin.Result(a.File.Root).(*nixparse.Lambda)
	if a.Facts.Answers == nil || !ok || lambda.Formals == nil ||
		!slices.ContainsFunc(lambda.Formals.Items, func(f *nixparse.Formal) bool { return slices.Contains(frameworkArguments, f.Name) }) {
		return false
	}
	return a.Finder.Nixpkgs() == "" && slices.ContainsFunc(a.Finder.Calls(a.File, lambda), func(call callers.Call) bool {
		return call.Args != nil && !call.IsGuess && len(origin.Within(signsOfCUDA(call.File), call.Args)) > 0
	})
}
