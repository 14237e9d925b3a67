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
	// advice says what to do about a refusal, as a sentence without capital or full stop. It may be empty.
	advice string
	source Source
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
	row, known := f.argumentRow(scope, name, argument)
	return row.takes, known
}

// ArgumentAdvice says what to do about an argument that a package does not take, or is "".
func (f *Facts) ArgumentAdvice(scope Scope, name, argument string) string {
	row, _ := f.argumentRow(scope, name, argument)
	return row.advice
}

// IsFramework reports whether a Python package of this name is, or was, nixpkgs' TensorFlow, JAX or torch.
func IsFramework(name string) bool {
	return slices.ContainsFunc(recipeRows, func(row recipeRow) bool { return slices.Contains(row.packages, name) })
}

func (f *Facts) argumentRow(scope Scope, name, argument string) (argumentRow, bool) {
	at := slices.IndexFunc(recipeRows, func(row recipeRow) bool {
		return row.releases.Contains(f.Release) && slices.Contains(row.packages, name)
	})
	if scope != Python || at < 0 {
		return argumentRow{}, false
	}
	for _, row := range argumentRows {
		if row.recipes&recipeRows[at].recipe != 0 && row.releases.Contains(f.Release) && slices.Contains(row.arguments, argument) {
			return row, true
		}
	}
	return argumentRow{}, false
}
