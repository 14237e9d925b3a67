package rules

import (
	"errors"
	"fmt"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// pass is one rule's run over one file.
type pass struct {
	*survey
	rule    *Rule
	planner *need.Planner
}

// report adds a finding of the pass's rule at a span, unless a comment suppresses it.
func (p *pass) report(span nixparse.Span, finding Finding) {
	finding.Rule, finding.Span = p.rule, span
	if !p.adjudicate(&finding) || p.suppressions.suppress(p.rule.Name, span) {
		return
	}
	switch plan := finding.plan; {
	case plan != nil && p.suppressions.unclear:
		finding.plan = func(*rewrite.Fix) error { return errors.New(unclearIgnore) }
	case plan == nil || p.rule.Class != Migration:
	case p.target.Release < catalog.CUDAPackagesBegin:
		finding.plan = nil
		finding.Help += fmt.Sprintf("; nixpkgs %s lacks the redist packages of %s, so pass `--nixpkgs RELEASE` when you move on",
			p.target.Release, catalog.CUDAPackagesBegin)
	default:
		finding.plan = func(fix *rewrite.Fix) error {
			if own := p.ownRelease(); p.target.Assumed && own != 0 && own < oldestAssumed {
				return fmt.Errorf("the file fetches nixpkgs %s itself; pass `--nixpkgs RELEASE` to say which one it is to work with", own)
			}
			if p.hasFixedOutput(span) {
				p.edit(fix).Note("a fixed-output hash here (fetchAttrs or outputHash) may need refreshing; tflint never changes one")
			}
			for _, note := range p.versionNotes() {
				p.edit(fix).Note(note)
			}
			return plan(fix)
		}
	}
	p.findings = append(p.findings, finding)
}

// edit returns an editor for the pass's file.
func (p *pass) edit(fix *rewrite.Fix) rewrite.Editor { return fix.In(p.file.File) }

// suppressed reports whether a comment keeps the rule away from a node.
func (p *pass) suppressed(n nixparse.Node) bool { return p.suppressions.covers(p.rule.Name, n.Span()) }

// errorIf is the severity of something that may or may not break on the target.
func errorIf(breaks bool) Severity {
	if breaks {
		return Error
	}
	return Warning
}

// need returns the planner of the pass's fixes.
func (p *pass) need() *need.Planner {
	if p.planner == nil {
		p.planner = &need.Planner{
			Finder: p.finder, Resolver: p.resolver, Release: p.target.Release, MovePins: p.target.MovePins, CUDA: p.target.CUDA, Locked: p.locked,
		}
	}
	return p.planner
}

// pinRule is the rule that reports and moves version pins.
const pinRule = "removed-attribute"

func (p *pass) locked(file *origin.File, at nixparse.Node) string {
	suppressions := p.suppressions
	if file != p.file {
		if reason := p.project.Locked(file.Path, p.rule); reason != "" {
			return reason
		}
		if suppressions = p.ofCallers[file.Path]; suppressions == nil || suppressions.file != file.File {
			suppressions = readSuppressions(file.File)
			p.ofCallers[file.Path] = suppressions
		}
	}
	// A pin that is kept from moving in its own file is kept from its callee's fix too.
	if suppressions.unclear {
		return unclearIgnore
	}
	if suppressions.covers(p.rule.Name, at.Span()) || file != p.file && p.rule.Class == Migration && suppressions.covers(pinRule, at.Span()) {
		return "a comment suppresses the rule there"
	}
	return ""
}

func (p *pass) place(at nixparse.Node, near origin.Value) need.Place {
	return need.Place{File: p.file, At: at, Near: near}
}

// setOf returns code, valid at a place, for the package set of the CUDA package that a use is.
func (p *pass) setOf(fix *rewrite.Fix, at nixparse.Node, use resolve.Use, value origin.Value, components bool) (string, error) {
	return p.need().CUDASet(fix, need.Place{File: p.file, At: at, Near: value, Use: use}, components)
}
