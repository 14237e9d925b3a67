package report

import (
	"cmp"
	"iter"
	"slices"

	"tflint/cmd/tflint/internal/engine"
	"tflint/rules"
	"tflint/rules/catalog"
)

// Run is what a command looked at, and what it found or left.
type Run struct {
	Reports []engine.Report
	// Skipped are the uses of the project's own packages. SkippedShown is set if they have been listed.
	Skipped      []engine.Skipped
	SkippedShown bool
	// Files counts the files looked at, and Failed the paths that could not be handled.
	Files, Failed int
	// Targets holds at least one target; that of the most files comes first.
	Targets []Target
	// Display spells a path as the user would.
	Display func(path string) string
	// FromRoot spells it from the root of its repository, where GitHub looks for it.
	FromRoot func(path string) string
	// ReleaseOf gives a file's target.
	ReleaseOf func(path string) catalog.Release
	// Since is the revision whose findings are left out, if any, and Known is their number.
	Since string
	Known int
}

// Target is a release that some of a run's files are held to.
type Target struct {
	Release catalog.Release
	Assumed bool
	// Source says what chose the release, as in "from flake.lock".
	Source string
	// FromNix is set if the facts are those of the user's own nixpkgs, and not the built-in rows.
	FromNix bool
	Files   int
}

// findings yields each finding with the displayed path of its file.
func (r *Run) findings() iter.Seq2[string, *engine.Finding] {
	return func(yield func(string, *engine.Finding) bool) {
		for _, report := range r.Reports {
			path := r.Display(report.Path)
			for i := range report.Findings {
				if !yield(path, &report.Findings[i]) {
					return
				}
			}
		}
	}
}

// tally counts the findings of one rule, or of all.
type tally struct {
	Rule     string `json:"rule"`
	Count    int    `json:"count"`
	Errors   int    `json:"errors"`
	Warnings int    `json:"warnings"`
	Fixable  int    `json:"fixable"`
}

func (t *tally) add(finding *engine.Finding) {
	t.Count++
	if finding.Severity == rules.Error {
		t.Errors++
	} else {
		t.Warnings++
	}
	if finding.Fixable && finding.Declined == "" {
		t.Fixable++
	}
}

func (r *Run) total() tally {
	var total tally
	for _, finding := range r.findings() {
		total.add(finding)
	}
	return total
}

// byRule counts the findings of each rule that has some, the most frequent first.
func (r *Run) byRule() []*tally {
	tallies := []*tally{}
	index := map[*rules.Rule]*tally{}
	for _, finding := range r.findings() {
		if index[finding.Rule] == nil {
			index[finding.Rule] = &tally{Rule: finding.Rule.Name}
			tallies = append(tallies, index[finding.Rule])
		}
		index[finding.Rule].add(finding)
	}
	slices.SortFunc(tallies, func(a, b *tally) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Rule, b.Rule)) })
	return tallies
}

// awaitsCUDAPackages reports whether a CUDA finding stands in a file whose target is too old for
// what the fixes write.
func (r *Run) awaitsCUDAPackages() bool {
	aboutCUDA := func(finding engine.Finding) bool {
		return !slices.Contains([]string{"syntax", "stdenv-lib", "unused-suppression"}, finding.Rule.Name)
	}
	return slices.ContainsFunc(r.Reports, func(report engine.Report) bool {
		return slices.ContainsFunc(report.Findings, aboutCUDA) && r.ReleaseOf(report.Path) < catalog.CUDAPackagesBegin
	})
}
