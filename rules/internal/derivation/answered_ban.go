package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
)

// waivers holds, for each ban, the settings of nixpkgs' config that let a package evaluate in spite of it.
var waivers = map[catalog.Ban][]string{
	catalog.Broken:      {"allowBroken", "allowBrokenPredicate", "problems"},
	catalog.Insecure:    {"permittedInsecurePackages", "allowInsecurePredicate", "allowInsecure"},
	catalog.Unavailable: {"allowUnsupportedSystem"},
}

// Ban returns the ban for which the real nixpkgs refuses a package that is surely an input, unless the project
// waives it. Within nixpkgs there is none, since its packages share the fate of their inputs on purpose.
func (a *Analysis) Ban(u AttributeUse) catalog.Ban {
	isSetKnown := u.Scope == catalog.TopLevel || u.In != ""
	if a.Facts.Answers == nil || !isSetKnown || !a.isSurelyInput(u.Node) || a.Finder.Nixpkgs() != "" {
		return ""
	}
	ban := a.Facts.Answers.Get(catalog.Question{Set: u.In, Name: u.Name, Topic: catalog.BanTopic}).Ban
	if slices.ContainsFunc(waivers[ban], a.isBoundSomewhere) {
		return ""
	}
	return ban
}

// isSurelyInput reports whether a name, or a use of an argument, is an element of a list under no condition.
func (a *Analysis) isSurelyInput(n nixparse.Node) bool {
	if formal, ok := n.(*nixparse.Formal); ok {
		return slices.ContainsFunc(a.File.UsesOf(formal), a.isSurelyInput)
	}
	return a.isListed(n) && a.nearestBranch(n) == nil
}
