package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file puts the questions to resolve: whose package is it that a finding or a fix is about?

// AboutPackage asks for the package, package set or driver that a node is.
func (a *Analysis) AboutPackage(n nixparse.Node) []resolve.Use {
	e, isExpr := n.(nixparse.Expr)
	return []resolve.Use{{File: a.File, Node: n, Tentative: isExpr && a.isTentative(e, a.File.Of(e))}}
}

// AboutAttribute asks for a name of nixpkgs, or for the package that it is an attribute of.
func (a *Analysis) AboutAttribute(u AttributeUse) []resolve.Use {
	if u.Scope == catalog.Toolkit || u.Scope == catalog.CuDNN {
		return []resolve.Use{resolve.UseOf(a.File, u.Holder)}
	}
	return []resolve.Use{{File: a.File, Node: u.Node, Question: resolve.Name}}
}

// AboutBuilder asks for the builder that a call applies.
func (a *Analysis) AboutBuilder(call *nixparse.Apply) []resolve.Use {
	return []resolve.Use{{File: a.File, Node: call.Func, Question: resolve.Function}}
}

// isTentative reports whether a use is an attribute of something unknown, such as cfg.cudnn, with no
// path after it to show that it is a package and not a version or a switch.
func (a *Analysis) isTentative(e nixparse.Expr, value origin.Value) bool {
	return value.Lookalike && value.Holder.Expr != nil && value.IsBare() && usage.Of(a.File, e).Kind != usage.Path
}

// Sources returns the sources of some uses together.
func (a *Analysis) Sources(uses []resolve.Use) resolve.Answer {
	if len(uses) == 1 {
		return a.Resolver.Of(uses[0])
	}
	var sources resolve.Answer
	for _, use := range uses {
		sources = append(sources, a.Resolver.Of(use)...)
	}
	return sources
}

// IsNixpkgs reports whether some uses get nixpkgs' package on at least one route.
func (a *Analysis) IsNixpkgs(uses []resolve.Use) bool {
	source, ok := a.Sources(uses).Verdict(a.Facts.Release)
	return ok && source.Owner == resolve.Nixpkgs
}

// Obstacle returns the reason, if there is one, why some uses must not be changed as if they were nixpkgs'.
func (a *Analysis) Obstacle(uses []resolve.Use) error {
	for _, use := range uses {
		if err := a.Resolver.Thoroughly(use).Obstacle(a.Facts.Release); err != nil {
			return err
		}
	}
	return nil
}

// IsPassedDriver reports whether some caller in view gives an argument a driver of nixpkgs.
func (a *Analysis) IsPassedDriver(formal *nixparse.Formal) bool {
	isPassed := func(s resolve.Source) bool { return s.Value.IsDriver() && len(s.Value.Path) > 1 }
	return origin.Value{Kind: origin.Nixpkgs, Path: []string{formal.Name}}.IsDriver() && len(a.File.UsesOf(formal)) > 0 &&
		slices.ContainsFunc(a.Resolver.Thoroughly(resolve.Use{File: a.File, Node: formal}), isPassed)
}
