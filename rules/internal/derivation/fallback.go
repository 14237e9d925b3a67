package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file finds the code that already deals with a name's absence. Only a test of nixpkgs itself
// counts: what another set has says nothing of the target.

// hasFallback reports whether a use is not evaluated on the target, or has a default there.
func (a *Analysis) hasFallback(u AttributeUse) bool {
	own, isSelected := u.Parent().(*nixparse.Select)
	// `or` steps in for a missing name, but not for one that throws.
	if isSelected && own.Default != nil && own.Subject != u.Node && a.Status(u) == catalog.Missing {
		return true
	}
	for n := a.nearestBranch(u.Node); n != nil; n = a.nearestBranch(n.Parent()) {
		selection, ok := n.Parent().(*nixparse.Select)
		if isDefault := ok && selection.Default == n; isDefault && a.finds(selection.Subject, selection.Path, u) == origin.Surely {
			return true
		}
		for _, condition := range guard.On(n) {
			if slices.ContainsFunc(condition.Conjuncts(), func(c guard.Condition) bool { return a.fails(c, u) }) {
				return true
			}
		}
	}
	return false
}

// nearestBranch returns the nearest node, from n up, that is evaluated only under a condition or as a default.
func (a *Analysis) nearestBranch(n nixparse.Node) nixparse.Node {
	return a.File.Nearest(n, "branch", func(n nixparse.Node) bool {
		selection, ok := n.Parent().(*nixparse.Select)
		return ok && selection.Default == n || len(guard.On(n)) > 0
	})
}

// fails reports whether a condition is a test for an attribute or of the release, and is known not to hold on the target.
func (a *Analysis) fails(c guard.Condition, u AttributeUse) bool {
	found := origin.Perhaps
	switch test := a.File.Expand(c.Expr).(type) {
	case *nixparse.HasAttr:
		found = a.finds(test.Subject, test.Path, u)
	case *nixparse.Apply:
		if origin.FunctionName(test) == "hasAttr" && len(test.Args) == 2 {
			found = a.has(a.File.Of(test.Args[1]), a.File.Of(test.Args[0]).Text, u)
		} else {
			found = a.testRelease(test)
		}
	}
	return found == origin.Surely && c.Negated || found == origin.Not && !c.Negated
}

// testRelease evaluates `lib.versionOlder lib.version "23.05"` and its kin.
func (a *Analysis) testRelease(test *nixparse.Apply) origin.Certainty {
	name := origin.FunctionName(test)
	if name != "versionOlder" && name != "versionAtLeast" || len(test.Args) != 2 {
		return origin.Perhaps
	}
	subject := a.File.Of(test.Args[0])
	isRelease := subject.Is("lib", "trivial", "release")
	isVersion := subject.Is("lib", "version") || subject.Is("lib", "trivial", "version")
	bound, err := catalog.ParseRelease(strings.TrimSuffix(a.File.Of(test.Args[1]).Text, "pre"))
	// Before its release, a version ends in "pre", which Nix counts as older.
	if err != nil || !isRelease && (!isVersion || bound == a.Facts.Release) {
		return origin.Perhaps
	}
	return origin.Certain((a.Facts.Release < bound) == (name == "versionOlder"))
}

// finds says whether an attribute path leads anywhere on the target.
func (a *Analysis) finds(subject nixparse.Expr, path []*nixparse.Attr, u AttributeUse) origin.Certainty {
	set, found := a.File.Of(subject), origin.Perhaps
	for _, attr := range path {
		name, _ := a.File.NameOf(attr)
		if found = a.has(set, name, u); found == origin.Not {
			break
		}
		set = a.File.Attribute(set, origin.Ref{}, name)
	}
	return found
}

// has says whether a set of nixpkgs has a name on the target. The catalog lists few names that never
// changed, so the successor of the use in hand counts as known too.
func (a *Analysis) has(set origin.Value, name string, u AttributeUse) origin.Certainty {
	scope, ok := scopeOf(set)
	if !ok {
		return origin.Perhaps
	}
	if scope == catalog.TopLevel && u.Scope == catalog.Python && set.IsArgument {
		scope = u.Scope
	}
	to, isRenamed := a.Facts.Successor(u.Scope, u.Name)
	switch status := a.Facts.Status(scope, name); {
	case status == catalog.Missing:
		return origin.Not
	case status != catalog.Unknown, isRenamed && to.Path == name, a.File.Attribute(set, origin.Ref{}, name).IsKnown():
		return origin.Surely
	}
	return origin.Perhaps
}
