package corpus_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var binary = sync.OnceValues(func() (string, error) {
	if err := dependOn("../go.mod", "../go.sum", "../cmd", "../nixparse", "../rewrite", "../rules"); err != nil {
		return "", err
	}
	path := filepath.Join(scratch, "tflint")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "../cmd/tflint").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tflint: %w\n%s", err, out)
	}
	return path, nil
})

// outcome is what a run of tflint printed. Exit code 1 sets pending; any higher one fails the test.
type outcome struct {
	stdout, stderr string
	pending        bool
}

func tflint(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	run, code := tflintWith(t, childEnv(), dir, args...)
	if code != 0 && code != 1 {
		t.Fatalf("tflint %s: exit code %d\n%s", strings.Join(args, " "), code, run.stderr)
	}
	return run
}

// tflintWith is for a run that needs its own environment, or may end with any exit code.
func tflintWith(t *testing.T, env []string, dir string, args ...string) (run outcome, code int) {
	t.Helper()
	path, err := binary()
	must(t, err)
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		t.Fatalf("tflint %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	code = cmd.ProcessState.ExitCode()
	return outcome{stdout.String(), stderr.String(), code == 1}, code
}

type report struct {
	Nixpkgs  string       `json:"nixpkgs"`
	Findings []finding    `json:"findings"`
	Skipped  []skippedUse `json:"skipped"`
}

// skippedUse is a use of a package that is the project's own.
type skippedUse struct {
	Path string `json:"path"`
}

type finding struct {
	Rule      string `json:"rule"`
	Severity  string `json:"severity"`
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Message   string `json:"message"`
}

// place is the finding without its message, which may quote line numbers and source text.
func (f finding) place() string {
	return fmt.Sprintf("%s:%d:%d-%d:%d %s %s", f.Path, f.Line, f.Column, f.EndLine, f.EndColumn, f.Severity, f.Rule)
}

// span returns the finding's byte offsets in the text of its file.
func (f finding) span(text string) (start, end int) {
	lines := strings.SplitAfter(text, "\n")
	offset := func(line, column int) int { return len(strings.Join(lines[:line-1], "")) + column - 1 }
	return offset(f.Line, f.Column), offset(f.EndLine, f.EndColumn)
}

func (r report) String() string {
	var b strings.Builder
	for _, f := range r.Findings {
		b.WriteString(f.place() + ": " + f.Message + "\n")
	}
	return b.String()
}

// rules returns the rules that reported, sorted, each once.
func (r report) rules() []string {
	var names []string
	for _, f := range r.Findings {
		names = append(names, f.Rule)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func check(t *testing.T, dir string, flags ...string) report {
	t.Helper()
	run := tflint(t, dir, slices.Concat([]string{"check", "--format", "json"}, flags)...)
	var r report
	must(t, json.Unmarshal([]byte(run.stdout), &r))
	if r.Findings == nil {
		t.Errorf("findings is no list: %s", run.stdout)
	}
	if run.pending != (len(r.Findings) > 0) {
		t.Errorf("check gave %d findings, and exit code 1 is %t", len(r.Findings), run.pending)
	}
	return r
}

// fixed is a copy of a tree after fix --write.
type fixed struct {
	outcome
	dir   string
	files tree
}

func fix(t *testing.T, input tree, flags ...string) fixed {
	t.Helper()
	return fixIn(t, input.write(t), flags...)
}

func fixIn(t *testing.T, dir string, flags ...string) fixed {
	t.Helper()
	run := tflint(t, dir, slices.Concat([]string{"fix", "--write"}, flags)...)
	return fixed{run, dir, readTree(t, dir)}
}
