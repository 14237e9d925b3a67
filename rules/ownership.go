package rules

import (
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/resolve"
)

// This file is the one place where it matters to a finding whose package it is about.

// aboutPackage is the subject of a finding on the package, package set or driver that a node is.
func (p *pass) aboutPackage(n nixparse.Node) []resolve.Use {
	e, isExpr := n.(nixparse.Expr)
	return []resolve.Use{{File: p.file, Node: n, Tentative: isExpr && p.isTentative(e, p.file.Of(e))}}
}

// aboutBuilder is the subject of a finding on what a call gives to one of nixpkgs' builders.
func (p *pass) aboutBuilder(call *nixparse.Apply) []resolve.Use {
	return []resolve.Use{{File: p.file, Node: call.Func, Question: resolve.Function}}
}

// sourcesOf returns the sources of some uses together.
func (s *survey) sourcesOf(uses []resolve.Use) resolve.Answer {
	if len(uses) == 1 {
		return s.resolver.Of(uses[0])
	}
	var sources resolve.Answer
	for _, use := range uses {
		sources = append(sources, s.resolver.Of(use)...)
	}
	return sources
}

// isNixpkgs reports whether a finding on some uses would stand.
func (p *pass) isNixpkgs(uses []resolve.Use) bool {
	source, ok := p.sourcesOf(uses).Verdict(p.target.Release)
	return ok && source.Owner == resolve.Nixpkgs
}

// obstacle returns the reason, if there is one, why some uses must not be changed as if they were nixpkgs'.
func (p *pass) obstacle(uses []resolve.Use) error {
	for _, use := range uses {
		if err := p.resolver.Thoroughly(use).Obstacle(p.target.Release); err != nil {
			return err
		}
	}
	return nil
}

// adjudicate settles a finding by whose package it is about. It reports whether the finding is to be shown.
//
//	nixpkgs', on some route          it stands, and is fixed if that suits every route
//	in doubt                         it is a warning that names the doubt, without a fix
//	the project's, on every route    it is counted as skipped
//	of another nixpkgs release       it is left to the run for that release
func (p *pass) adjudicate(finding *Finding) bool {
	if len(finding.about) == 0 {
		return !p.isSecondary
	}
	sources := p.sourcesOf(finding.about)
	source, ok := sources.Verdict(p.target.Release)
	switch {
	case !ok:
		for _, other := range sources {
			if other.Owner == resolve.Nixpkgs {
				p.otherReleases = append(p.otherReleases, other.Release)
			}
		}
		return false
	case source.Owner == resolve.Nixpkgs:
		if plan, about := finding.plan, finding.about; plan != nil {
			finding.plan = func(fix *rewrite.Fix) error {
				if err := p.obstacle(about); err != nil {
					return err
				}
				return plan(fix)
			}
		}
		return true
	case p.isSecondary, source.Owner == resolve.Nobody:
		return false
	case source.Owner == resolve.InDoubt:
		finding.Severity, finding.plan = Warning, nil
		finding.Message += ", if it is nixpkgs' own; " + source.Evidence
		return true
	}
	if !p.suppressions.suppress(p.rule.Name, finding.Span) {
		p.skip(finding, source)
	}
	return false
}

func (p *pass) skip(finding *Finding, source resolve.Source) {
	use := finding.about[0]
	name := p.file.Text(use.Node)
	if formal, ok := use.Node.(*nixparse.Formal); ok {
		name = formal.Name
	}
	p.skipped = append(p.skipped, Skipped{
		Rule: p.rule, Span: finding.Span, Name: name, Evidence: source.Evidence,
		DefinitionPath: source.At.File.Path, DefinitionLine: source.At.File.Position(source.At.Node.Span().Start).Line,
	})
}

// releasesBeside returns the releases, other than the target, that the file's code may take packages from.
func (s *survey) releasesBeside() []catalog.Release {
	releases := s.otherReleases
	if s.cuda().relevant {
		releases = slices.Concat(releases, s.resolver.OtherReleases())
	}
	slices.Sort(releases)
	return slices.Compact(releases)
}
