package report

import (
	"fmt"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/rules"
)

// Diff prints a unified diff: byte for byte, unless it goes to a terminal or is coloured.
func (p *Printer) Diff(diff string) {
	if !p.screen.Terminal && !p.screen.Color {
		p.write(diff)
		return
	}
	inHunk := false
	for line := range strings.Lines(diff) {
		line = safeCode(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		switch {
		case strings.HasPrefix(line, "@@"):
			line, inHunk = p.paint(cyan, line), true
		case !inHunk:
			line = p.paint(bold, line)
		case strings.HasPrefix(line, "+"):
			line = p.paint(added, line)
		case strings.HasPrefix(line, "-"):
			line = p.paint(gone, line)
		}
		p.line(line)
	}
}

// Source prints the text of a file: byte for byte, unless it goes to a terminal.
func (p *Printer) Source(text string) {
	if !p.screen.Terminal {
		p.write(text)
		return
	}
	for line := range strings.Lines(text) {
		p.line(safeCode(strings.TrimRight(line, "\r\n")))
	}
}

// Fixes is what became of a plan.
type Fixes struct {
	// Units were applied, if Applied is set, and else only shown.
	Units   []engine.Unit
	Applied bool
	// Unwritten holds the units that were to be written and were not.
	Unwritten []engine.Unit
	// ApplyIn is the folder for git apply, if that is not the working folder.
	ApplyIn string
	// Verified is set if writing them depended on their verification.
	Verified bool
}

// FixSummary says what was fixed, and what is left for a person: the findings of the run.
func (p *Printer) FixSummary(run *Run, fixes Fixes) {
	changes := slices.Concat(fixes.Units...)
	p.fatal(run)
	p.fixed(changes, fixes.Applied)
	p.grouped("Changed argument lists:", run, changes, argumentChanges)
	p.grouped("Notes:", run, changes, func(change engine.Change) []string { return change.Notes })
	p.unwritten(run, slices.Concat(fixes.Unwritten...))
	left := p.left(run, len(changes) > 0 && !fixes.Applied)
	switch {
	case run.Files == 0:
		p.Say("No Nix files to fix.")
	case len(changes) > 0 && !fixes.Applied && fixes.ApplyIn != "":
		p.Say("Nothing was written. Add `--write`, or give the diff to `git apply` in %s.", fixes.ApplyIn)
	case len(changes) > 0 && !fixes.Applied:
		p.Say("Nothing was written. Add `--write`, or give the diff to `git apply`.")
	case left > 0 || run.Failed > 0 || len(fixes.Unwritten) > 0:
	case len(changes) == 0:
		p.Say("Nothing to fix in %s.", Count(run.Files, "file"))
	default:
		p.Say("No findings are left.")
	}
	p.skippedCount(run, "tflint check --show-skipped")
	p.closing(run)
	p.unchecked(run, fixes)
}

// fatal comes first, so that nobody takes the fixes below it for a working TensorFlow.
func (p *Printer) fatal(run *Run) {
	for path, finding := range run.findings() {
		if finding.Fatal {
			p.line(p.paint(red, "No fix makes this TensorFlow work on the target: "), place(path, finding.Start))
			p.wrap(nil, "  ", "  ", finding.Message)
			p.line()
		}
	}
}

// unchecked says what a run that never asked Nix leaves open.
func (p *Printer) unchecked(run *Run, fixes Fixes) {
	if run.Files == 0 || fixes.Verified || run.Targets[0].FromNix {
		return
	}
	const open = "Not checked: whether the code evaluates, and names that tflint has no row for."
	if len(fixes.Units) > 0 && !fixes.Applied {
		p.Say("%s `tflint verify --pkgs '<nixpkgs>'` evaluates the fixes on your nixpkgs.", open)
	} else {
		p.Say("%s `tflint check --pkgs '<nixpkgs>'` asks your nixpkgs for every name.", open)
	}
}

func (p *Printer) fixed(changes []engine.Change, applied bool) {
	if len(changes) == 0 {
		return
	}
	byRule, total := map[*rules.Rule]int{}, 0
	for _, change := range changes {
		for rule, n := range change.Fixed {
			byRule[rule] += n
			total += n
		}
	}
	verb := "Would fix"
	if applied {
		verb = "Fixed"
	}
	p.line(p.paint(bold, fmt.Sprintf("%s %s in %s:", verb, Count(total, "finding"), Count(len(changes), "file"))))
	digits := len(fmt.Sprint(total))
	for _, rule := range rules.All() {
		if n := byRule[rule]; n > 0 {
			p.line(fmt.Sprintf("  %*d %s (%s)", digits, n, rule.Name, rule.Class))
		}
	}
	p.line()
}

func argumentChanges(change engine.Change) []string {
	var parts []string
	if len(change.Added) > 0 {
		parts = append(parts, "added "+strings.Join(change.Added, ", "))
	}
	if len(change.Dropped) > 0 {
		parts = append(parts, "dropped "+strings.Join(change.Dropped, ", "))
	}
	if parts == nil {
		return nil
	}
	return []string{strings.Join(parts, "; ")}
}

// grouped prints a section of remarks on files. Files with the same remark stand together, and
// a crowd of them is abridged, so that the rare remarks of a large run are still seen.
func (p *Printer) grouped(title string, run *Run, changes []engine.Change, remarksOn func(engine.Change) []string) {
	const crowd, sample = 200, 5
	var remarks []string
	paths := map[string][]string{}
	for _, change := range changes {
		for _, remark := range remarksOn(change) {
			if paths[remark] == nil {
				remarks = append(remarks, remark)
			}
			paths[remark] = append(paths[remark], run.Display(change.Path))
		}
	}
	if remarks == nil {
		return
	}
	p.line(p.paint(bold, title))
	for _, remark := range remarks {
		group := paths[remark]
		if len(group) == 1 {
			p.wrap(nil, "  ", "    ", group[0]+": "+remark)
			continue
		}
		p.wrap(nil, "  ", "    ", "In "+Count(len(group), "file")+": "+remark)
		shown := group
		if len(group) > crowd {
			shown = group[:sample]
		}
		for _, path := range shown {
			p.line("    - ", Safe(path))
		}
		if len(shown) < len(group) {
			p.line(fmt.Sprintf("    and %d more", len(group)-len(shown)))
		}
	}
	p.line()
}

// unwritten is never abridged: after an interrupt, it is how the user tells old files from new.
func (p *Printer) unwritten(run *Run, changes []engine.Change) {
	if len(changes) == 0 {
		return
	}
	p.line(p.paint(bold, "Not written, and so unchanged: "+Count(len(changes), "file")))
	for _, change := range changes {
		p.line("  ", Safe(run.Display(change.Path)))
	}
	p.line()
}

// left lists the findings that remain, each with its reason, and returns their number.
func (p *Printer) left(run *Run, afterDiff bool) int {
	total := run.total().Count
	if total == 0 {
		return 0
	}
	title := "Left for a person: " + Count(total, "finding") + " in " + Count(len(run.Reports), "file")
	if afterDiff {
		title += " (lines as after the diff)"
	}
	p.line(p.paint(bold, title))
	const indent = "          "
	for path, finding := range run.findings() {
		p.heading("  ", path, finding)
		p.wrap(nil, "    ", "    ", finding.Message)
		if finding.Declined != "" {
			p.wrap(cyan, "    not fixed: ", indent, finding.Declined)
		}
		if finding.Help != "" && finding.Declined == "" {
			p.wrap(cyan, "    help: ", indent, finding.Help)
		}
	}
	p.line()
	return total
}
