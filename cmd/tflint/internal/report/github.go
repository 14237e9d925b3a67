package report

import (
	"fmt"
	"strings"
)

// GitHub prints each finding as a workflow command that annotates its place.
func (p *Printer) GitHub(run *Run) {
	for _, report := range run.Reports {
		file, regions := githubProperty(run.FromRoot(report.Path)), newRegions(report.Source)
		for _, f := range report.Findings {
			at := regions.of(f.Span)
			p.write(fmt.Sprintf("::%s file=%s,line=%d", f.Severity, file, at.StartLine))
			if at.StartLine == at.EndLine { // GitHub takes columns only within a line
				p.write(fmt.Sprintf(",col=%d,endColumn=%d", at.StartColumn, at.EndColumn))
			}
			p.line(fmt.Sprintf(",endLine=%d,title=tflint-nix (%s)::", at.EndLine, f.Rule.Name), githubData(withHelp(f.Message, f.Help)))
		}
	}
}

var (
	githubDataEscapes     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubPropertyEscapes = strings.NewReplacer(":", "%3A", ",", "%2C")
)

func githubData(text string) string     { return Safe(githubDataEscapes.Replace(text)) }
func githubProperty(text string) string { return githubPropertyEscapes.Replace(githubData(text)) }

// withHelp serves the formats that have one text for a finding.
func withHelp(message, help string) string {
	if help == "" {
		return message
	}
	return message + "\nhelp: " + help
}
