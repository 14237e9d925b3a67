package rules

import (
	"fmt"
	"slices"

	"tflint/rules/catalog"
	"tflint/rules/internal/suppress"
)

var unusedSuppression = &Rule{
	Name:    suppress.UnusedRule,
	Summary: "A tflint-nix comment that suppresses nothing",
	Explanation: `Reports a ` + "`# tflint-nix:`" + ` comment that cannot be read, names no known rule, or
names a rule that has no finding there. Left in place, it would hide the next real one.

A comment for a rule that is not selected is left alone.`,
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ lib }:\n# tflint-nix: ignore stdenv-lib still built on 20.09\nlib.licenses.mit\n",
		After:   "{ lib }:\nlib.licenses.mit\n",
	},
	check:           checkSuppressions,
	checksEveryFile: true,
	runsLast:        true,
}

// checkSuppressions reports a comment that cannot be read, names no rule, or has hidden nothing.
// A comment for a rule that did not run is left alone, since that rule may have a finding there.
func checkSuppressions(p *pass) {
	for _, comment := range p.suppressions.Comments {
		warn := func(message, help string) {
			p.report(comment.Span, Finding{Severity: Warning, Message: message, Help: help})
		}
		if comment.Malformed {
			warn("this comment is no valid suppression",
				"write `# tflint-nix: ignore RULE[,RULE] reason`, or `ignore-file` in the place of `ignore`")
		}
		for i, name := range comment.Rules {
			switch rule, known := Named(name); {
			case name == suppress.EveryRule:
				if !comment.Used[i] && !slices.ContainsFunc(all, p.skips) {
					warn("this comment suppresses nothing", "remove it")
				}
			case !known:
				warn(fmt.Sprintf("there is no rule `%s`", name), "`tflint rules` lists the names")
			case rule.check == nil:
				warn(fmt.Sprintf("a comment cannot suppress `%s`", name), "remove it; `exclude` in the configuration leaves a file out")
			case !comment.Used[i] && slices.Contains(p.rules, rule) && rule != p.rule:
				warn(fmt.Sprintf("this comment suppresses nothing of `%s`", name), "remove it, or move it to the code that it is meant for")
			}
		}
	}
}

// skips reports whether a default rule was left out of the run.
func (p *pass) skips(rule *Rule) bool {
	return rule.check != nil && !rule.OffByDefault && !slices.Contains(p.rules, rule)
}
