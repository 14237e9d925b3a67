package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rules"
	"tflint/rules/catalog"
)

// Text prints each finding with its line of source and what to do.
func (p *Printer) Text(run *Run) {
	for _, report := range run.Reports {
		path := run.Display(report.Path)
		for i := range report.Findings {
			finding := &report.Findings[i]
			p.heading("", path, finding)
			p.wrap(nil, "  ", "  ", finding.Message)
			p.frame(report.Source, finding)
			if finding.Help != "" {
				p.wrap(cyan, "  help: ", "        ", finding.Help)
			}
			if finding.Declined != "" {
				p.wrap(cyan, "  no fix: ", "        ", finding.Declined)
			}
			p.line()
		}
	}
}

// Lines prints one line for each finding, in the form that editors jump to.
func (p *Printer) Lines(run *Run) {
	for path, finding := range run.findings() {
		p.line(p.paint(bold, place(path, finding.Start)), ": ", p.paint(severityStyle(finding.Severity), string(finding.Severity)),
			": ", Safe(finding.Message), " [", finding.Rule.Name, "]")
	}
}

// heading prints the place, severity and rule on one line, however long, for the sake of grep.
func (p *Printer) heading(indent, path string, finding *engine.Finding) {
	p.line(indent, p.paint(bold, place(path, finding.Start)), ": ",
		p.paint(severityStyle(finding.Severity), string(finding.Severity)), "[", finding.Rule.Name, "]")
}

func place(path string, start nixparse.Position) string {
	return Safe(path) + ":" + strconv.Itoa(start.Line) + ":" + strconv.Itoa(start.Column)
}

func severityStyle(severity rules.Severity) *color.Color {
	if severity == rules.Error {
		return red
	}
	return yellow
}

// Statistics prints a table of the findings by rule.
func (p *Printer) Statistics(run *Run) {
	tallies := run.byRule()
	if len(tallies) == 0 {
		return
	}
	p.line(p.paint(bold, fmt.Sprintf("%7s  %-22s %7s %9s %8s", "count", "rule", "errors", "warnings", "fixable")))
	for _, t := range tallies {
		p.line(fmt.Sprintf("%7d  %-22s %7d %9d %8d", t.Count, t.Rule, t.Errors, t.Warnings, t.Fixable))
	}
	p.line()
}

// CheckSummary prints the counts, and the target with where it came from.
func (p *Printer) CheckSummary(run *Run) {
	total, noun := run.total(), "finding"
	if run.Since != "" {
		noun = "new finding"
	}
	switch {
	case run.Files == 0:
		p.Say("No Nix files to check.")
	case total.Count == 0:
		p.Say("No %ss in %s.", noun, Count(run.Files, "file"))
	default:
		files := Count(run.Files, "file")
		if len(run.Reports) < run.Files {
			files = fmt.Sprintf("%d of %s", len(run.Reports), files)
		}
		p.Say("%s (%s, %s) in %s.", Count(total.Count, noun), Count(total.Errors, "error"), Count(total.Warnings, "warning"), files)
	}
	if run.Known > 0 {
		p.Say("Not shown: %s that %s has too.", Count(run.Known, "finding"), run.Since)
	}
	p.skippedCount(run, "--show-skipped")
	if total.Fixable > 0 {
		p.Say("%d may be fixable: `tflint fix` shows the diff, and `--write` applies it.", total.Fixable)
	}
	p.closing(run)
}

// VerifySummary says what the verified fixes leave undone: the findings of the run.
func (p *Printer) VerifySummary(run *Run) {
	if left := run.total().Count; left > 0 {
		p.Say("The fixes leave %s for a person; `tflint fix` gives the reasons.", Count(left, "finding"))
	}
	p.closing(run)
}

// closing prints the lines with which every summary ends.
func (p *Printer) closing(run *Run) {
	if run.Failed > 0 {
		p.Say("%s could not be handled; the errors name each.", Count(run.Failed, "path"))
	}
	if len(run.Targets) == 1 {
		p.Say("Target: %s.", describe(run.Targets[0]))
	} else {
		p.Say("The files have different targets:")
		for _, target := range run.Targets {
			p.wrap(nil, "  ", "    ", Count(target.Files, "file")+": "+describe(target))
		}
	}
	if run.awaitsCUDAPackages() {
		p.Say("Before %v, nixpkgs lacks the cudaPackages that the CUDA fixes write. When you move on, "+
			"pass the new release, as in `--nixpkgs %v`.", catalog.CUDAPackagesBegin, catalog.Newest)
	}
	if slices.ContainsFunc(run.Targets, func(target Target) bool { return target.Release.Provisional() && !target.FromNix }) {
		p.Say("The facts for %v are provisional; `--pkgs` takes them from your nixpkgs.", catalog.Newest)
	}
}

func describe(target Target) string {
	notes := []string{target.Source}
	if target.Assumed {
		notes = append(notes, "name yours with --nixpkgs")
	}
	if target.Release > catalog.Newest {
		notes = append(notes, "the newest known is "+catalog.Newest.String())
	}
	return fmt.Sprintf("nixpkgs %v (%s)", target.Release, strings.Join(notes, "; "))
}
