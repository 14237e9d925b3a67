package rules

import (
	"tflint/nixparse"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
)

// survey is what the rules share while they check one file.
type survey struct {
	*Checker
	file         *origin.File
	target       Target
	rules        []*Rule
	suppressions *suppressions
	findings     []Finding
}

// pass is one rule's run over one file.
type pass struct {
	*survey
	rule    *Rule
	planner *need.Planner
}

// report adds a finding of the pass's rule at a span, unless a comment suppresses it.
func (p *pass) report(span nixparse.Span, finding Finding) {
	if p.suppressions.suppress(p.rule.Name, span) {
		return
	}
	finding.Rule, finding.Span = p.rule, span
	p.findings = append(p.findings, finding)
}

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
			Finder: p.finder, Release: p.target.Release, MovePins: p.target.MovePins, CUDA: p.target.CUDA, Locked: p.locked,
		}
	}
	return p.planner
}

func (p *pass) locked(file *origin.File, at nixparse.Node) string {
	suppressions := p.suppressions
	if file != p.file {
		if reason := p.project.Locked(file.Path, p.rule); reason != "" {
			return reason
		}
		suppressions = readSuppressions(file.File)
	}
	if suppressions.covers(p.rule.Name, at.Span()) {
		return "a comment suppresses the rule there"
	}
	return ""
}

func (p *pass) place(at nixparse.Node, near origin.Value) need.Place {
	return need.Place{File: p.file, At: at, Near: near}
}
