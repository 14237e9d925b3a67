package catalog

import "slices"

// A recipe is one of the files of nixpkgs that define TensorFlow, JAX or torch. Recipes combine with |.
type recipe uint8

const (
	tensorFlowSource recipe = 1 << iota
	tensorFlowWheel
	jaxRecipe
	jaxlibSource
	jaxlibWheel
	torchSource
	torchWheel
)

// A recipeRow says from which recipe some Python packages are made.
type recipeRow struct {
	packages []string
	releases Range
	recipe   recipe
	source   Source
}

// An argumentRow says whether some recipes take some arguments.
type argumentRow struct {
	recipes   recipe
	takes     bool
	releases  Range
	arguments []string
	source    Source
}

// Takes reports whether `.override` of a package accepts an argument, and whether that is known.
// The rows know the arguments of TensorFlow, JAX and torch that have gone, and their CUDA switches.
func (f *Facts) Takes(scope Scope, name, argument string) (takes, known bool) {
	if to, renamed := f.Successor(scope, name); renamed {
		scope, name = to.Scope, to.Path
	}
	if answered := f.answeredArgument(scope, name, argument); answered != Unknown {
		return answered != Missing, true
	}
	at := slices.IndexFunc(recipeRows, func(row recipeRow) bool {
		return row.releases.Contains(f.Release) && slices.Contains(row.packages, name)
	})
	if scope != Python || at < 0 {
		return false, false
	}
	for _, row := range argumentRows {
		if row.recipes&recipeRows[at].recipe != 0 && row.releases.Contains(f.Release) && slices.Contains(row.arguments, argument) {
			return row.takes, true
		}
	}
	return false, false
}
