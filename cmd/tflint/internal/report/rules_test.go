package report

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tflint/cmd/tflint/internal/engine"
	"tflint/corpus/testenv"
	"tflint/rules"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

const rulesPreface = `# Rules

<!-- Generated from the rules' own text: go test ./cmd/tflint/internal/report -update -->

An *equivalent* fix gives the same derivation wherever the old text evaluated. A *migration*
changes the derivation on purpose. [Configuration](configuration.md) shows how to choose rules and
suppress findings. ` + "`tflint explain RULE`" + ` prints a section of this page.

| Rule | Fix | Default | Finds |
| --- | --- | --- | --- |
`

func TestRulesPageIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(rulesPreface)
	for _, rule := range rules.All() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s | %s |\n", rule.Name, className(rule), defaultOf(rule), rule.Summary)
	}
	for _, rule := range rules.All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s", rule.Name, markdown(rule))
	}
	path := filepath.Join(testenv.Root(t), "docs", "rules.md")
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(path); err != nil || string(saved) != page.String() {
		t.Errorf("docs/rules.md is out of date (%v); run: go test ./cmd/tflint/internal/report -update", err)
	}
}

// jobOn gives a job on one unsaved file.
func jobOn(source string, settings engine.Settings) *engine.Job {
	const path = "/project/default.nix"
	return &engine.Job{
		Files:    []string{path},
		Unsaved:  map[string]string{path: source},
		Settings: func(string) engine.Settings { return settings },
		Display:  filepath.Base,
		Project: func(string) engine.Project {
			return engine.Project{Root: "/project", Files: func() []string { return []string{path} }}
		},
	}
}

func check(t *testing.T, job *engine.Job) []engine.Report {
	t.Helper()
	result, err := engine.Check(t.Context(), job)
	if err != nil || len(result.Failures) > 0 {
		t.Fatal(err, result.Failures)
	}
	return result.Reports
}

func TestExamples(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.Name, func(t *testing.T) {
			// The other rules run too where the example is checked: a suppression is stale only if its rule ran.
			target := rules.Target{Release: rule.Example.Release}
			drawn := func(source string) (names []string) {
				for _, report := range check(t, jobOn(source, engine.Settings{Target: target, Rules: rules.All()})) {
					for _, finding := range report.Findings {
						names = append(names, finding.Rule.Name)
					}
				}
				return names
			}
			if names := drawn(rule.Example.Before); !slices.Contains(names, rule.Name) {
				t.Errorf("Before draws only %v", names)
			}
			if names := drawn(rule.Example.After); slices.Contains(names, rule.Name) || slices.Contains(names, "syntax") {
				t.Errorf("After draws %v", names)
			}
			if rule.Class == rules.NoFix {
				return
			}
			plan, err := engine.Fix(t.Context(), jobOn(rule.Example.Before, engine.Settings{Target: target, Rules: []*rules.Rule{rule}}))
			if err != nil || len(plan.Units) != 1 {
				t.Fatalf("no fix: %v, %+v", err, plan)
			}
			if got := plan.Units[0][0].After; got != rule.Example.After {
				t.Errorf("the fix gives\n%s\nwant\n%s", got, rule.Example.After)
			}
		})
	}
}

func TestRuleTextsFit80Columns(t *testing.T) {
	out := printed(Screen{}, func(p *Printer) {
		p.Rules(rules.All())
		for _, rule := range rules.All() {
			p.Explain(rule)
		}
	})
	for line := range strings.SplitSeq(out, "\n") {
		if columns(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}
