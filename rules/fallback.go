package rules

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file finds the code that already deals with a name's absence. Only a test of nixpkgs itself
// counts: what another set has says nothing of the target.

// hasFallback reports whether a mention is not evaluated on the target, or has a default there.
func (p *pass) hasFallback(m mention) bool {
	if selection, ok := m.Parent().(*nixparse.Select); ok && selection.Default != nil && selection.Subject != m.Node && p.status(m) == catalog.Missing {
		return true
	}
	for n := m.Node; n.Parent() != nil; n = n.Parent() {
		if selection, ok := n.Parent().(*nixparse.Select); ok && selection.Default == n && p.finds(selection.Subject, selection.Path, m) == origin.Surely {
			return true
		}
		for _, condition := range guard.On(n) {
			if slices.ContainsFunc(condition.Conjuncts(), func(c guard.Condition) bool { return p.fails(c, m) }) {
				return true
			}
		}
	}
	return false
}

// fails reports whether a condition is a test for an attribute, and is known not to hold on the target.
func (p *pass) fails(c guard.Condition, m mention) bool {
	found := origin.Perhaps
	switch test := p.file.Expand(c.Expr).(type) {
	case *nixparse.HasAttr:
		found = p.finds(test.Subject, test.Path, m)
	case *nixparse.Apply:
		if origin.FunctionName(test) == "hasAttr" && len(test.Args) == 2 {
			found = p.has(p.file.Of(test.Args[1]), p.file.Of(test.Args[0]).Text, m)
		}
	}
	return found == origin.Surely && c.Negated || found == origin.Not && !c.Negated
}

// finds says whether an attribute path leads anywhere on the target.
func (p *pass) finds(subject nixparse.Expr, path []*nixparse.Attr, m mention) origin.Certainty {
	set, found := p.file.Of(subject), origin.Perhaps
	for _, attr := range path {
		name, _ := p.file.NameOf(attr)
		if found = p.has(set, name, m); found == origin.Not {
			break
		}
		set = p.file.Attribute(set, origin.Ref{}, name)
	}
	return found
}

// has says whether a set of nixpkgs has a name on the target. The catalog lists few names that never
// changed, so the successor of the mention in hand counts as known too.
func (p *pass) has(set origin.Value, name string, m mention) origin.Certainty {
	scope, ok := scopeOf(set)
	if !ok {
		return origin.Perhaps
	}
	if scope == catalog.TopLevel && m.scope == catalog.Python && set.IsArgument {
		scope = m.scope
	}
	to, isRenamed := p.successorOf(m)
	switch status := catalog.StatusOf(scope, name, p.target.Release); {
	case status == catalog.Missing:
		return origin.Not
	case status != catalog.Unknown, isRenamed && to.Path == name, p.file.Attribute(set, origin.Ref{}, name).IsKnown():
		return origin.Surely
	}
	return origin.Perhaps
}
