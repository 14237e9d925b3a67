package derivation

import (
	"cmp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/resolve"
)

// This file asks a real nixpkgs about the names below its top level that lie in no scope of the
// catalog: qt5.full, xorg.libX11, stdenv.glibc. Values take several paths for one, so these are read as they are spelled.

// DeadMember is such a name on which Nix fails.
type DeadMember struct {
	*nixparse.Attr
	// Path spells it from the top level.
	Path   string
	Answer catalog.Answer
	// Doubt is as in AttributeUse.
	Doubt string
}

// DeadMembers returns those of the file. A name under a condition is none, since it may be meant for another
// platform or release. Within nixpkgs there are none either: its own scopes supply their own sets of such names.
func (a *Analysis) DeadMembers() []DeadMember {
	if a.Facts.Answers == nil || a.Finder.Nixpkgs() != "" {
		return nil
	}
	var dead []DeadMember
	for _, attr := range a.File.Attrs {
		selection, ok := attr.Parent().(*nixparse.Select)
		if !ok || attr != selection.Path[0] || selection.Default != nil || !a.isConcerned(selection) || a.nearestBranch(selection) != nil {
			continue
		}
		if member, ok := a.deadMemberIn(selection); ok {
			dead = append(dead, member)
		}
	}
	return dead
}

func (a *Analysis) deadMemberIn(selection *nixparse.Select) (DeadMember, bool) {
	root, path, members := a.topLevelNameIn(selection)
	// The user's config is not the one that Nix is asked with, and lib has more in a flake or a module.
	if root == nil || path == "config" || path == "lib" {
		return DeadMember{}, false
	}
	rootName := path
	for _, attr := range members {
		name, isNamed := a.File.NameOf(attr)
		set, _, _ := a.File.Subject(attr)
		_, isInCatalog := scopeOf(set)
		_, isCUDAPackage := set.Package()
		// These have rules of their own.
		if !isNamed || strings.Contains(name, ".") || isInCatalog || isCUDAPackage || set.IsStdenv() && name == "lib" {
			break
		}
		answer := a.Facts.Answers.Get(catalog.Question{Set: path, Name: name, Topic: catalog.MemberTopic})
		if path += "." + name; !answer.Status.Evaluates() {
			return a.vouchedMember(root, rootName, DeadMember{Attr: attr, Path: path, Answer: answer})
		}
	}
	return DeadMember{}, false
}

// topLevelNameIn returns the last name of a selection that may be one of the top level, and the attributes after it.
func (a *Analysis) topLevelNameIn(selection *nixparse.Select) (root nixparse.Node, name string, members []*nixparse.Attr) {
	for i, attr := range slices.Backward(selection.Path) {
		if set, _, _ := a.File.Subject(attr); set.Is() {
			if name, ok := a.File.NameOf(attr); ok && !strings.Contains(name, ".") {
				return attr, name, selection.Path[i+1:]
			}
			return nil, "", nil
		}
	}
	if variable, ok := selection.Subject.(*nixparse.Var); ok && a.File.Of(variable).Is(variable.Name) {
		return variable, variable.Name, selection.Path
	}
	return nil, "", nil
}

// vouchedMember reports whether the name that a member is taken from is the top level's, as it is, on every route.
func (a *Analysis) vouchedMember(root nixparse.Node, name string, member DeadMember) (DeadMember, bool) {
	variable, isVariable := root.(*nixparse.Var)
	// A Python set may supply the variable just as well.
	if isVariable && a.isIn(catalog.Python, name) && name != "stdenv" {
		return member, false
	}
	isMissing := member.Answer.Status == catalog.Missing
	sources := a.Resolver.Of(resolve.Use{File: a.File, Node: root, Question: resolve.Name})
	if slices.ContainsFunc(sources, func(s resolve.Source) bool {
		isSameName := cmp.Or(s.Variant, strings.Join(s.Value.Path, ".")) == name
		return s.Owner != resolve.Nixpkgs || s.Release != a.Facts.Release || s.Modified || !isSameName || isMissing && s.UnderUnread
	}) {
		return member, false
	}
	switch {
	case isVariable && a.File.Of(variable).IsArgument && !sources.IsDecided():
		member.Doubt = "unless a caller out of view passes another `" + name + "`"
	case isMissing && slices.ContainsFunc(sources, func(s resolve.Source) bool { return s.Open || s.Unseen }):
		member.Doubt = overlayDoubt
	}
	return member, !isMissing || !a.isBoundSomewhere(member.Name)
}
