package corpus_test

import (
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

// wantPromisesKept holds the trial to what every fix promises, whatever the case says.
func (tr trial) wantPromisesKept(t *testing.T) {
	t.Helper()
	if remain := len(tr.left.Findings) > 0; tr.result.pending != remain {
		t.Errorf("fix --write: exit code 1 is %t, but check then finds:\n%s", tr.result.pending, tr.left)
	}
	tr.wantSameWhenSavedOddly(t)
	if len(tr.changed) == 0 {
		return
	}
	if len(tr.found.Findings) == 0 {
		t.Error("fix changed a tree in which check finds nothing")
	}
	wantParsed(t, tr.changed)
	again := fixIn(t, tr.result.dir, tr.fixFlags()...)
	wantSameTree(t, "a second run changes the result", again.files, tr.result.files)
	tr.wantCommentsKept(t)
	wantDiffGives(t, tr.input, tr.fixFlags(), tr.result.files)
	if models := tr.models(tr.found.Nixpkgs); models != nil {
		models = slices.Compact(slices.Concat([]string{"legacy"}, models))
		tr.wantEquivalence(t, models)
		tr.wantSameWithoutCuda(t, models)
	}
}

// wantDiffGives checks that fix writes nothing, and that git turns its diff into want.
func wantDiffGives(t *testing.T, input tree, flags []string, want tree) {
	t.Helper()
	dir := input.write(t)
	run := tflint(t, dir, append([]string{"fix"}, flags...)...)
	if !run.pending {
		t.Error("fix printed a diff and exited 0")
	}
	wantSameTree(t, "fix wrote without --write", readTree(t, dir), input)
	apply := exec.CommandContext(t.Context(), testenv.Program(t, "git"), "apply", "--whitespace=nowarn")
	apply.Dir, apply.Env, apply.Stdin = dir, childEnv(), strings.NewReader(run.stdout)
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s\n%s", err, out, run.stdout)
	}
	wantSameTree(t, "the diff and --write disagree", readTree(t, dir), want)
}

// comment is rough on purpose, so as to share no code with the product. It also takes
// shell comments in strings, which must survive just the same.
var comment = regexp.MustCompile(`(?m)(?:^|\s)(#[^\n$]*)|(/\*(?s:.*?)\*/)`)

func (tr trial) wantCommentsKept(t *testing.T) {
	t.Helper()
	for path, after := range tr.changed {
		for _, match := range comment.FindAllStringSubmatch(tr.input[path], -1) {
			text := match[1] + match[2]
			mayGo := slices.ContainsFunc(tr.directives["drops"], func(part string) bool { return strings.Contains(text, part) })
			if !mayGo && strings.Count(after, text) < strings.Count(tr.input[path], text) {
				t.Errorf("%s lost the comment %q", path, text)
			}
		}
	}
}

// oddHeader is two lines, the first in Latin-1.
const oddHeader = "# caf\xe9\n\n"

// saveOddly gives text a Latin-1 comment, CRLF line ends and no last newline.
func saveOddly(text string) string {
	return strings.ReplaceAll(oddHeader+strings.TrimSuffix(text, "\n"), "\n", "\r\n")
}

func (tr trial) wantSameWhenSavedOddly(t *testing.T) {
	t.Helper()
	dir := tr.input.mapNix(saveOddly).write(t)
	var got, want []string
	for _, f := range check(t, dir, tr.words("flags")...).Findings {
		f.Line -= strings.Count(oddHeader, "\n")
		f.EndLine -= strings.Count(oddHeader, "\n")
		got = append(got, f.place())
	}
	for _, f := range tr.found.Findings {
		want = append(want, f.place())
	}
	if !slices.Equal(got, want) {
		t.Errorf("with CRLF, Latin-1 and no last newline, the findings are\n%q, not\n%q", got, want)
	}
	if len(want) > 0 {
		wantSameTree(t, "with CRLF, Latin-1 and no last newline, the fix differs",
			fixIn(t, dir, tr.fixFlags()...).files, tr.result.files.mapNix(saveOddly))
	}
}

// wantEquivalence checks that the equivalent fixes keep the value wherever the input has one.
func (tr trial) wantEquivalence(t *testing.T, models []string) {
	t.Helper()
	equivalent := fix(t, tr.input, append([]string{"--equivalent-only"}, tr.fixFlags()...)...)
	if maps.Equal(equivalent.files, tr.input) {
		return
	}
	compared := false
	for _, release := range models {
		for _, cuda := range []bool{false, true} {
			w := world{release: release, cuda: cuda}
			compared = tr.wantSameValue(t, "an equivalent fix", w, equivalent.dir) || compared
		}
	}
	if !compared {
		_, err := world{release: "legacy"}.eval(t, tr.inputDir, "digest "+tr.subject())
		t.Errorf("the input evaluates on no model, so nothing shows that the fix is equivalent:\n%v", err)
	}
}

// wantSameWithoutCuda checks that a build which forced no CUDA package still forces none, and is the same.
func (tr trial) wantSameWithoutCuda(t *testing.T, models []string) {
	t.Helper()
	if slices.Contains(tr.found.rules(), "bazel-arguments") {
		return // Its fix changes every build, on purpose.
	}
	for _, release := range models {
		tr.wantSameValue(t, "the fix", world{release: release, poisonCuda: true}, tr.result.dir)
	}
}

// wantSameValue compares the subject in dir with that in the input. It returns false if the latter has no value.
func (tr trial) wantSameValue(t *testing.T, what string, w world, dir string) bool {
	t.Helper()
	before, err := w.eval(t, tr.inputDir, "digest "+tr.subject())
	if err != nil {
		return false
	}
	if after, err := w.eval(t, dir, "digest "+tr.subject()); err != nil {
		t.Errorf("on %v, %s breaks what evaluated:\n%v", w, what, err)
	} else if after != before {
		t.Errorf("on %v, %s changes the value\nfrom %s\nto   %s", w, what, before, after)
	}
	return true
}
