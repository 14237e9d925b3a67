package rules

import (
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/resolve"
)

// This file is the one place where it matters to a finding whose package it is about.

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
	sources := p.code.Sources(finding.about)
	source, ok := sources.Verdict(p.facts.Release)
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
				if err := p.code.Obstacle(about); err != nil {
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
	if !p.suppressions.Hide(p.rule.Name, finding.Span) {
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
func (c *fileCheck) releasesBeside() []catalog.Release {
	releases := c.otherReleases
	if c.code.IsRelevant() {
		releases = slices.Concat(releases, c.code.Resolver.OtherReleases())
	}
	slices.Sort(releases)
	return slices.Compact(releases)
}
