package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/baseline"
	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/report"
	"tflint/nixparse"
	"tflint/rules"
)

type checkFlags struct {
	selection
	format, failOn *choice
	revision       string
	statistics     bool
	showSkipped    bool
}

func (a *app) checkCommand() *cobra.Command {
	f := &checkFlags{
		format: newChoice("text", "json", "line", "github", "sarif"),
		failOn: newChoice(string(rules.Warning), string(rules.Error)),
	}
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report what breaks, or is legacy, on the target nixpkgs",
		Long: `Check every .nix file below the paths (default .), or the standard input for -.

Exit code: 0 with no findings, 1 with findings, 2 on a wrong call or I/O error.`,
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("new-from-rev") && f.revision == "" {
				return errors.New("--new-from-rev: no revision is named")
			}
			return a.check(command.Context(), f, paths)
		},
	}
	f.addFlags(command)
	flags := command.Flags()
	flags.Var(f.format, "format", "`FORMAT` of the output: text, json, line,\ngithub or sarif")
	flags.BoolVar(&f.statistics, "statistics", false, "count the findings by rule")
	flags.BoolVar(&f.showSkipped, "show-skipped", false, "list the uses that were skipped as the\nproject's own, with the evidence")
	flags.Var(f.failOn, "fail-on", "the least `SEVERITY` that exits 1: warning or\nerror")
	flags.StringVar(&f.revision, "new-from-rev", "", "report only findings that git's `REV` lacks")
	f.addStdinFlag(command)
	completeWith(command, "format", f.format.complete)
	completeWith(command, "fail-on", f.failOn.complete)
	completeWith(command, "new-from-rev", cobra.NoFileCompletions)
	return command
}

func (a *app) check(ctx context.Context, f *checkFlags, paths []string) error {
	if f.statistics && (f.format.value == "github" || f.format.value == "sarif") {
		return fmt.Errorf("--statistics has no %s form; use it with text or json", f.format.value)
	}
	w, err := a.prepare(&f.selection, paths)
	if err != nil {
		return err
	}
	if f.format.value == "sarif" {
		w.job.QuickFixes = firstInEachFile(report.MaxSARIFFixes)
	}
	w.job.OmitSources = f.revision == "" && (f.format.value == "json" || f.format.value == "line" || f.statistics)
	result, err := engine.Check(ctx, &w.job)
	if err != nil {
		return err
	}
	run := w.run(result.Reports, result.Failures)
	run.Skipped, run.SkippedShown = result.Skipped, f.showSkipped
	if f.revision != "" {
		run.Since = f.revision
		if run.Reports, run.Known, err = baseline.Subtract(ctx, f.revision, &w.job, run.Reports); err != nil {
			return fmt.Errorf("--new-from-rev: %w", err)
		}
	}
	if fails(run.Reports, rules.Severity(f.failOn.value)) {
		a.exit = exitFindings
	}
	summary := a.printFindings(f, run)
	if f.showSkipped && !a.readerLeft() {
		a.printSkipped(f.format.value, run)
	}
	if !a.readerLeft() && summary != nil {
		summary.CheckSummary(run)
	}
	return errors.Join(w.errs...)
}

// printFindings returns where the summary goes: nowhere for the formats that programs read, and
// to stderr for those whose every line is a finding.
func (a *app) printFindings(f *checkFlags, run *report.Run) (summary *report.Printer) {
	switch format := f.format.value; {
	case format == "json":
		a.stdout().JSON(run, f.statistics)
		return nil
	case format == "sarif":
		a.stdout().SARIF(run, a.version)
		return nil
	case f.statistics:
		a.stdout().Statistics(run)
		return a.stdout()
	case format == "line":
		a.stdout().Lines(run)
		return a.stderr()
	case format == "github":
		a.stdout().GitHub(run)
		return a.stderr()
	}
	a.stdout().Text(run)
	return a.stdout()
}

// printSkipped lists the skipped uses after the findings, or on stderr if the format has no place
// for them. JSON holds them anyway.
func (a *app) printSkipped(format string, run *report.Run) {
	switch format {
	case "text":
		a.stdout().SkippedText(run)
	case "line":
		a.stdout().SkippedLines(run)
	case "github", "sarif":
		a.stderr().SkippedLines(run)
	}
}

func fails(reports []engine.Report, least rules.Severity) bool {
	return slices.ContainsFunc(reports, func(r engine.Report) bool {
		return slices.ContainsFunc(r.Findings, func(f engine.Finding) bool { return f.Severity == rules.Error || f.Severity == least })
	})
}

// firstInEachFile picks the first n findings of every file.
func firstInEachFile(n int) func(path string, _ nixparse.Span) bool {
	var mu sync.Mutex
	picked := map[string][]nixparse.Span{}
	return func(path string, span nixparse.Span) bool {
		mu.Lock()
		defer mu.Unlock()
		// A file may be checked again, once Nix has answered.
		if len(picked[path]) < n && !slices.Contains(picked[path], span) {
			picked[path] = append(picked[path], span)
		}
		return slices.Contains(picked[path], span)
	}
}
