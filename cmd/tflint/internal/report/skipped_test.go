package report

import (
	"strings"
	"testing"

	"tflint/cmd/tflint/internal/engine"
	"tflint/nixparse"
	"tflint/rules"
)

// runWithSkipped has a finding in one of three files, and a skipped use in another.
func runWithSkipped() *Run {
	rule, _ := rules.Named("split-outputs")
	run := runOf("a.nix", "MARK", "wrong")
	run.Files = 3
	run.Display = func(path string) string { return strings.TrimPrefix(path, "/project/") }
	run.Skipped = []engine.Skipped{{
		Path: "/project/b.nix", Rule: rule, Start: nixparse.Position{Line: 4, Column: 7}, End: nixparse.Position{Line: 4, Column: 12},
		Name: "cudnn", Evidence: "its caller\x1b passes it", DefinitionPath: "/project/own.nix", DefinitionLine: 9,
	}}
	return run
}

func TestSkippedLists(t *testing.T) {
	for want, list := range map[string]func(*Printer, *Run){
		"b.nix:4:7: skipped[split-outputs]\n  `cudnn` is the project's own\n  evidence: its caller\\x1b passes it\n  defined at: own.nix:9\n\n": (*Printer).SkippedText,
		"b.nix:4:7: skipped: `cudnn` is the project's own: its caller\\x1b passes it (defined at own.nix:9) [split-outputs]\n":                  (*Printer).SkippedLines,
	} {
		if got := printed(Screen{}, func(p *Printer) { list(p, runWithSkipped()) }); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestSkippedInJSON(t *testing.T) {
	const want = `],"skipped":[
{"rule":"split-outputs","path":"b.nix","line":4,"column":7,"endLine":4,"endColumn":12,"name":"cudnn",` +
		`"evidence":"its caller\u001b passes it","definition":{"path":"own.nix","line":9}}
]}
`
	if got := printed(Screen{}, func(p *Printer) { p.JSON(runWithSkipped(), false) }); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end in\n%s", got, want)
	}
}

func TestSkippedInSummaries(t *testing.T) {
	shown, none := runWithSkipped(), runWithSkipped()
	shown.SkippedShown, none.Skipped = true, nil
	check, fix := (*Printer).CheckSummary, func(p *Printer, run *Run) { p.FixSummary(run, Fixes{}) }
	for _, c := range []struct {
		summary func(*Printer, *Run)
		run     *Run
		want    string
	}{
		{check, runWithSkipped(), "in 1 of 3 files.\n1 use skipped as the project's own; see `--show-skipped`.\nTarget"},
		{check, shown, "in 1 of 3 files.\n1 use skipped as the project's own.\nTarget"},
		{check, none, "in 1 of 3 files.\nTarget"},
		{fix, runWithSkipped(), "\n1 use skipped as the project's own; see `tflint check --show-skipped`.\nTarget"},
		{fix, none, "\n\nTarget"},
	} {
		if got := printed(Screen{}, func(p *Printer) { c.summary(p, c.run) }); !strings.Contains(got, c.want) {
			t.Errorf("got\n%swant it to hold\n%s", got, c.want)
		}
	}
}
