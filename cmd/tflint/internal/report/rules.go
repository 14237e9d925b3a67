package report

import (
	"cmp"
	"fmt"
	"strings"

	"tflint/rules"
)

// Rules lists the rules with their class and default.
func (p *Printer) Rules(all []*rules.Rule) {
	const row = "%-21s %-11s %-8s "
	p.line(p.paint(bold, fmt.Sprintf(row+"finds", "rule", "fix", "default")))
	for _, rule := range all {
		label := fmt.Sprintf(row, rule.Name, className(rule), defaultOf(rule))
		p.wrap(nil, label, strings.Repeat(" ", len(label)), rule.Summary)
	}
	p.line()
	p.Say("`tflint explain RULE` says more, with an example.")
}

func className(rule *rules.Rule) string { return cmp.Or(string(rule.Class), "none") }

func defaultOf(rule *rules.Rule) string {
	if rule.OffByDefault {
		return "off"
	}
	return "on"
}

// Explain says what a rule finds and why, and shows its example.
func (p *Printer) Explain(rule *rules.Rule) {
	p.wrap(bold, rule.Name+": ", "  ", rule.Summary)
	p.line()
	p.prose(rule.Explanation)
	p.Say("%s", traits(rule))
	before, after := exampleTitles(rule)
	for _, part := range [][2]string{{before, rule.Example.Before}, {after, rule.Example.After}} {
		p.line("\n", p.paint(bold, part[0]), "\n")
		for line := range strings.SplitSeq(strings.TrimRight(part[1], "\n"), "\n") {
			p.line(strings.TrimRight("    "+line, " "))
		}
	}
}

// prose fills paragraphs and list items to the screen, and leaves indented code as it is.
func (p *Printer) prose(text string) {
	for paragraph := range strings.SplitSeq(strings.Trim(text, "\n"), "\n\n") {
		if strings.HasPrefix(paragraph, "    ") || strings.HasPrefix(paragraph, "\t") {
			p.line(paragraph, "\n")
			continue
		}
		for i, item := range strings.Split("\n"+paragraph, "\n- ") {
			item = strings.Join(strings.Fields(item), " ")
			if i > 0 {
				p.wrap(nil, "- ", "  ", item)
			} else if item != "" {
				p.Say("%s", item)
			}
		}
		p.line()
	}
}

func traits(rule *rules.Rule) string {
	fix := "No fix."
	switch rule.Class {
	case rules.Equivalent:
		fix = "The fix is equivalent: it gives the same derivation."
	case rules.Migration:
		fix = "The fix is a migration: it may change the derivation."
	case rules.NoFix:
	}
	if rule.OffByDefault {
		return fix + " Off by default; `--extend-select " + rule.Name + "` turns it on."
	}
	return fix + " On by default."
}

func exampleTitles(rule *rules.Rule) (before, after string) {
	before = fmt.Sprintf("Before, on nixpkgs %v:", rule.Example.Release)
	if rule.Class == rules.NoFix {
		return before, "After, mended by hand:"
	}
	return before, "After `tflint fix`:"
}

// markdown is Explain for docs/rules.md and for SARIF.
func markdown(rule *rules.Rule) string {
	const code = "%s\n\n```nix\n%s\n```\n"
	before, after := exampleTitles(rule)
	return strings.TrimSpace(rule.Explanation) + "\n\n" + traits(rule) + "\n\n" +
		fmt.Sprintf(code, before, strings.Trim(rule.Example.Before, "\n")) + "\n" +
		fmt.Sprintf(code, after, strings.Trim(rule.Example.After, "\n"))
}
