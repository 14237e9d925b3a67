package verify

import (
	"fmt"
	"strings"

	"tflint/cmd/tflint/internal/report"
)

func (t *textWriter) summary(r Report) {
	var outcomes, paths []string
	for _, outcome := range []Outcome{Identical, Changed, Repaired, Broken, Failing} {
		if n := r.count(is(outcome)); n > 0 {
			outcomes = append(outcomes, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	if len(outcomes) > 0 {
		t.Indented(0, report.Count(len(r.Results), "attribute")+": "+strings.Join(outcomes, ", ")+".")
	}
	if n := r.count(hashesItself); n > 0 {
		t.Indented(0, fmt.Sprintf("Of those changed, %d changed only by hashing a fixed file.", n))
	}
	for _, status := range []Status{Mended, Left, Brought} {
		if n := r.countPaths(status); n > 0 {
			paths = append(paths, fmt.Sprintf("%d %s", n, status))
		}
	}
	if len(paths) > 0 {
		t.Indented(0, "Dead paths: "+strings.Join(paths, ", ")+".")
	}
	if n := r.count(is(Failing)); n > 0 && r.opts.Paths {
		t.Indented(0, "No path was checked in "+report.Count(n, "failing attribute")+".")
	}
	t.unproven(r)

	failures := r.failures()
	for _, reason := range failures {
		t.Labelled(report.Bad, "Failed:", reason+".")
	}
	if len(failures) == 0 {
		t.Labelled(report.Good, "Passed:", r.success()+".")
	}
}

// unproven names the fixed files of which the results say nothing, and what to do about it.
func (t *textWriter) unproven(r Report) {
	if len(r.Unread) > 0 {
		t.Indented(0, fmt.Sprintf("No attribute evaluates %d of %s: %s.", len(r.Unread), report.Count(r.ChangedFiles, "fixed file"), someOf(r.Unread)))
		if r.best == unread && r.opts.Pkgs == "" {
			t.Indented(2, "Name one that does with -A, --file or --flake, or have --pkgs call each file.")
		}
	}
	if len(r.SwitchedOff) == 0 {
		return
	}
	t.Indented(0, "The migration in "+someOf(r.SwitchedOff)+" was not evaluated: CUDA was off, or nothing uses that code.")
	anyFails := r.count(is(Failing))+r.count(is(Broken)) > 0
	if anyFails {
		t.Indented(2, "An attribute that fails may be the one that uses it.")
	}
	if !r.triedCUDA {
		t.Indented(2, "Turn CUDA on with the package's own switch, or with `config.cudaSupport = true` where nixpkgs is imported. "+
			"If the entry point takes `pkgs`, pass --arg pkgs 'import <nixpkgs> { config.cudaSupport = true; }'.")
	} else if !anyFails {
		t.Indented(2, "Setting cudaSupport did not reach it. Name an attribute that turns on the package's own switch.")
	}
}

func (r Report) success() string {
	switch {
	case r.ChangedFiles > 0:
		return "the fixes break nothing that was evaluated"
	case r.hasNoCUDA:
		return "there is nothing to fix, and no file names a CUDA package"
	case r.opts.Paths:
		return "there is nothing to fix, and no dead path in what was evaluated"
	}
	return "there is nothing to fix"
}
