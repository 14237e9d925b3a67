package corpus_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// trial is a case together with what tflint made of it.
type trial struct {
	testCase
	// inputDir holds the input, unchanged.
	inputDir    string
	found, left report
	result      fixed
	changed     tree
}

func TestCases(t *testing.T) {
	t.Parallel()
	eachCase(t, func(t *testing.T, c testCase) {
		tr := try(t, c)
		tr.wantReport(t)
		tr.wantText(t)
		tr.wantPromisesKept(t)
		tr.wantOnModel(t)
		tr.compareOrRecord(t, tr.sections())
	})
}

// eachCase runs test on every case, as parallel subtests named TOPIC/NAME.
func eachCase(t *testing.T, test func(*testing.T, testCase)) {
	t.Helper()
	paths, err := filepath.Glob("cases/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "cases/"), ".txtar"), func(t *testing.T) {
			t.Parallel()
			test(t, readCase(t, path))
		})
	}
}

func try(t *testing.T, c testCase) trial {
	t.Helper()
	tr := trial{testCase: c, inputDir: c.input.write(t)}
	tr.found = check(t, tr.inputDir, c.words("flags")...)
	tr.result = fix(t, c.input, c.fixFlags()...)
	tr.changed = tr.result.files.changedFrom(c.input)
	tr.left = tr.found
	if len(tr.changed) > 0 {
		tr.left = check(t, tr.result.dir, c.words("flags")...)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s-- findings --\n%s%s-- summary --\n%s", c.comment, tr.found, tr.changed, tr.result.stderr)
		}
	})
	return tr
}

// stockEnding is the end of a summary that says nothing of the case. The scripts of cmd/tflint test it.
var stockEnding = regexp.MustCompile(`(?ms)^(The facts for \S+ are provisional|Not checked:).*`)

func (tr trial) sections() tree {
	sections := tree{"findings": tr.found.String()}
	if tr.result.pending {
		sections["reasons"] = stockEnding.ReplaceAllString(tr.result.stderr, "")
	}
	for path, text := range tr.changed {
		sections["want/"+path] = text
	}
	return sections
}

// wantReport checks the directives about what check reports.
func (tr trial) wantReport(t *testing.T) {
	t.Helper()
	for key, r := range map[string]report{"finds": tr.found, "leaves": tr.left} {
		required, allowed := tr.rules(key)
		got := slices.DeleteFunc(r.rules(), func(rule string) bool { return slices.Contains(allowed, rule) })
		if !slices.Equal(got, required) {
			t.Errorf("%s: got %v, want %v", key, r.rules(), tr.words(key))
		}
	}
	for _, f := range tr.found.Findings {
		if slices.Contains(tr.words("warns"), f.Rule) && f.Severity != "warning" {
			t.Errorf("warns: got %s", f.place())
		}
	}
	for _, path := range tr.words("skips") {
		if !slices.Contains(tr.found.Skipped, skippedUse{path}) {
			t.Errorf("skips: no use in %s is counted as the project's own", path)
		}
	}
}

// wantText checks the directives about the messages and the result's text.
func (tr trial) wantText(t *testing.T) {
	t.Helper()
	// The summary may wrap its lines.
	said := strings.Join(strings.Fields(tr.found.String()+tr.result.stderr), " ")
	for _, text := range tr.directives["says"] {
		if !strings.Contains(said, text) {
			t.Errorf("says: no message has %q", text)
		}
	}
	result := tr.result.files.String()
	for _, text := range tr.directives["writes"] {
		if !strings.Contains(result, text) {
			t.Errorf("writes: the result lacks %q", text)
		}
	}
	for _, text := range tr.directives["drops"] {
		if strings.Contains(result, text) {
			t.Errorf("drops: the result has %q", text)
		}
	}
	for _, path := range tr.words("untouched") {
		if text, exists := tr.input[path]; !exists || tr.result.files[path] != text {
			t.Errorf("untouched: %s changed, or is no input", path)
		}
	}
}

// wantOnModel checks that a result with nothing left evaluates, and the directives that need Nix.
func (tr trial) wantOnModel(t *testing.T) {
	t.Helper()
	for _, release := range tr.models(tr.found.Nixpkgs) {
		if len(tr.left.Findings) == 0 {
			wantEvaluates(t, release, tr.result.dir, tr.subject())
		}
		w := world{release: release, cuda: true}
		if tr.declinedAsAllowed(t, w) {
			continue
		}
		for _, claim := range tr.directives["holds"] {
			if got := w.value(t, tr.result.dir, tr.about(claim)); got != "true" {
				t.Errorf("holds: on %v, %s is %s", w, claim, got)
			}
		}
		tr.wantFiles(t, w, tr.result.dir, "has", true)
		tr.wantFiles(t, w, tr.result.dir, "lacks", false)
		tr.wantFiles(t, w, tr.result.dir, "gains", true)
		tr.wantFiles(t, w, tr.inputDir, "gains", false)
	}
}

// declinedAsAllowed reports whether a fix that the case makes optional was declined, and the subject is as it was.
func (tr trial) declinedAsAllowed(t *testing.T, w world) bool {
	t.Helper()
	_, optional := tr.rules("leaves")
	if !slices.ContainsFunc(tr.left.rules(), func(rule string) bool { return slices.Contains(optional, rule) }) {
		return false
	}
	// A subject without a value gives the empty string.
	before, _ := w.eval(t, tr.inputDir, "digest "+tr.subject())
	after, _ := w.eval(t, tr.result.dir, "digest "+tr.subject())
	return before == after
}

// about puts the case's subject in scope of expr, as `it`.
func (c testCase) about(expr string) string {
	return fmt.Sprintf("let it = %s; in %s", c.subject(), expr)
}

func (tr trial) wantFiles(t *testing.T, w world, dir, key string, want bool) {
	t.Helper()
	side := "after"
	if dir == tr.inputDir {
		side = "before"
	}
	for _, directive := range tr.directives[key] {
		expr, files, _ := strings.Cut(directive, " ")
		for file := range strings.FieldsSeq(files) {
			if got := w.reaches(t, dir, tr.about(expr), file); got != want {
				t.Errorf("%s: on %v, %s the fix, %s below %s exists: %t", key, w, side, file, expr, got)
			}
		}
	}
}

// wantEvaluates checks that subject evaluates without a warning, with CUDA off and on.
func wantEvaluates(t *testing.T, release, dir, subject string) {
	t.Helper()
	for _, cuda := range []bool{false, true} {
		w := world{release: release, cuda: cuda, fatalWarnings: true}
		if _, err := w.eval(t, dir, "digest "+subject); err != nil {
			t.Errorf("nothing is left to do, but the result fails on %v:\n%v", w, err)
		}
	}
}
