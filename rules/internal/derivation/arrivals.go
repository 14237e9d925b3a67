package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/usage"
)

// This file turns Ends around: which CUDA packages does a builder get? To follow them all again
// for each builder would take the square of a file's size.

// arrival is an end of a CUDA package in a list of inputs, or one that is cut short.
type arrival struct {
	usage.End
	// isBare is set if no output of the package was chosen.
	isBare bool
}

// isLinked reports whether the list is one whose libraries the compiler sees.
func (at arrival) isLinked() bool {
	return slices.Contains([]string{"buildInputs", "propagatedBuildInputs", "dependencies"}, at.Field(0))
}

// delivery is a component, or nil for the toolkit, and the builder that gets it, or nil for none.
type delivery struct {
	call      *nixparse.Apply
	component *catalog.Component
}

// mayBeLinked reports whether the compiler of a builder may see a component, or with none the toolkit.
func (a *Analysis) mayBeLinked(call *nixparse.Apply, component *catalog.Component) bool {
	return a.isGiven(call, component, arrival.isLinked) || a.isGiven(nil, component, func(at arrival) bool { return at.IsCutShort })
}

// isGiven reports whether a builder gets a component, or with none the toolkit, as an input that a test accepts.
func (a *Analysis) isGiven(call *nixparse.Apply, component *catalog.Component, accepts func(arrival) bool) bool {
	if a.arrivals == nil {
		a.arrivals = map[delivery][]arrival{}
		for _, pkg := range a.Packages() {
			for _, end := range a.Ends(pkg.Expr, pkg.Span().Start) {
				if at := (arrival{end, pkg.Value.IsBare()}); at.isLinked() || InputList(end) != "" || end.IsCutShort {
					to := delivery{end.Call, pkg.Component}
					a.arrivals[to] = append(a.arrivals[to], at)
				}
			}
		}
	}
	return slices.ContainsFunc(a.arrivals[delivery{call, component}], accepts)
}
