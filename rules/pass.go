package rules

import (
	"errors"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/emit"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/suppress"
)

// fileCheck is what the rules share while they check one file against one target.
type fileCheck struct {
	*Checker
	file         *origin.File
	code         derivation.Analysis
	target       Target
	facts        *catalog.Facts
	rules        []*Rule
	suppressions *suppress.Set
	// isSecondary is set for a run against the release of a further nixpkgs, which reports only what comes from that.
	isSecondary bool

	findings []Finding
	skipped  []Skipped
	// hidden holds the findings that comments suppress, once a rule has asked for them.
	hidden []Finding
	// otherReleases holds the releases whose packages the run met and left alone.
	otherReleases []catalog.Release
}

// pass is one rule's run over one file. A rule matches on p.code, calls p.report, and asks
// p.need and p.emit for the fix.
type pass struct {
	*fileCheck
	rule   *Rule
	writer *emit.Writer
}

// unclearIgnore is why a file is left as it is.
const unclearIgnore = "the file has an `ignore-file` comment that names no known rule"

// report adds a finding of the pass's rule at a span, unless the package is not nixpkgs' or a comment hides it.
func (p *pass) report(span nixparse.Span, finding Finding) {
	finding.Rule, finding.Span = p.rule, span
	if !p.adjudicate(&finding) || p.suppressions.Hide(p.rule.Name, span) {
		return
	}
	switch plan := finding.plan; {
	case plan != nil && p.suppressions.Unclear:
		finding.plan = decline(unclearIgnore)
	case plan == nil || p.rule.Class != Migration:
	case p.facts.Release < catalog.CUDAPackagesBegin:
		finding.plan = nil
		finding.Help += fmt.Sprintf("; nixpkgs %s lacks the redist packages of %s, so pass `--nixpkgs RELEASE` when you move on",
			p.facts.Release, catalog.CUDAPackagesBegin)
	default:
		finding.plan = func(fix *rewrite.Fix) error { return p.migrate(fix, span, plan) }
	}
	p.findings = append(p.findings, finding)
}

// migrate plans a fix that changes the derivation, with the notes that the user needs for that.
func (p *pass) migrate(fix *rewrite.Fix, span nixparse.Span, plan func(*rewrite.Fix) error) error {
	if own := p.code.FetchedRelease(); p.target.Assumed && own != 0 && own < need.OldestAssumed {
		return fmt.Errorf("the file fetches nixpkgs %s itself; pass `--nixpkgs RELEASE` to say which one it is to work with", own)
	}
	if p.code.HasFixedOutput(span) {
		p.edit(fix).Note("a fixed-output hash here (fetchAttrs or outputHash) may need refreshing; tflint never changes one")
	}
	for _, note := range p.code.VersionNotes() {
		p.edit(fix).Note(note)
	}
	return plan(fix)
}

// decline is the plan of a fix that cannot be made.
func decline(reason string) func(*rewrite.Fix) error {
	return func(*rewrite.Fix) error { return errors.New(reason) }
}

// errorIf is the severity of something that may or may not break on the target.
func errorIf(breaks bool) Severity {
	if breaks {
		return Error
	}
	return Warning
}

// edit returns an editor for the pass's file.
func (p *pass) edit(fix *rewrite.Fix) rewrite.Editor { return fix.In(p.file.File) }

// suppressed reports whether a comment keeps the rule away from a node.
func (p *pass) suppressed(n nixparse.Node) bool { return p.suppressions.Covers(p.rule.Name, n.Span()) }

// emit returns what writes the code of the pass's fixes.
func (p *pass) emit() *emit.Writer {
	if p.writer == nil {
		p.writer = emit.New(&need.Planner{
			Finder: p.finder, Resolver: p.code.Resolver, Code: &p.code, Facts: p.facts,
			Assumed: p.target.Assumed, MovePins: p.target.MovePins, CUDA: p.target.CUDA,
			Locked: p.locked, Suppressed: p.suppressed,
		})
	}
	return p.writer
}

// need returns what gives the pass's fixes their names and changes their callers.
func (p *pass) need() *need.Planner { return p.emit().Need }

// locked says why the pass's fixes must not change some code, in its file or in a caller, or is "".
func (p *pass) locked(file *origin.File, at nixparse.Node) string {
	comments := p.suppressions
	if file != p.file {
		if reason := p.project.Locked(file.Path, p.rule); reason != "" {
			return reason
		}
		if comments = p.ofCallers[file.Path]; comments == nil || comments.File != file.File {
			comments = suppress.Read(file.File, isRule)
			p.ofCallers[file.Path] = comments
		}
	}
	if comments.Unclear {
		return unclearIgnore
	}
	// A pin that a comment keeps in its own file is kept from its callee's migration too.
	keepsPin := func(rule *Rule) bool { return rule.reportsPins && comments.Covers(rule.Name, at.Span()) }
	if comments.Covers(p.rule.Name, at.Span()) || file != p.file && p.rule.Class == Migration && slices.ContainsFunc(all, keepsPin) {
		return "a comment suppresses the rule there"
	}
	return ""
}
