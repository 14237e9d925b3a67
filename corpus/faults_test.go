package corpus_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

// faultFolders are the folders of ../shared/faults whose inputs must give their results.
var faultFolders = []string{"silent", "wrong", "facts", "shells", "verify", "patches"}

// faultRelease names the real tree on which their expressions are evaluated.
const faultRelease = "26.11"

var faultKeys = strings.Fields("flags setup finds spares unrelated target fixed safe has lacks writes grows passes fails says")

// fault is an input with its right result. ../shared/faults/README.md describes the directives.
type fault struct{ testCase }

// Each group of directives is a subtest, so that one which skips for want of the real tree leaves the others to run.
func TestFaults(t *testing.T) {
	t.Parallel()
	for _, folder := range faultFolders {
		paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "faults/"+folder), "*.txtar"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no inputs in %s: %v", folder, err)
		}
		for _, path := range paths {
			t.Run(folder+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
				t.Parallel()
				fault{readArchive(t, path, faultKeys)}.judge(t)
			})
		}
	}
}

func (f fault) judge(t *testing.T) {
	t.Helper()
	judged := false
	for _, group := range []struct {
		name, keys string
		want       func(*testing.T)
	}{
		{"check", "finds spares", f.wantFindings},
		{"unrelated", "unrelated", f.wantNoneHidden},
		{"target", "target", f.wantTarget},
		{"fix", "fixed safe writes grows", f.wantFixed},
		{"run", "passes fails", f.wantExitCodes},
	} {
		if len(f.words(strings.Fields(group.keys)...)) > 0 {
			judged = true
			t.Run(group.name, group.want)
		}
	}
	if !judged {
		t.Error("no directive says what should happen")
	}
	if len(f.words("has", "lacks")) > 0 && len(f.words("fixed", "safe")) == 0 {
		t.Error("has and lacks need a value, from fixed or safe")
	}
	if len(f.words("says")) > 0 && len(f.words("passes", "fails")) == 0 {
		t.Error("says needs a run, from passes or fails")
	}
}

// layOut writes files and runs the setup commands on them.
func (f fault) layOut(t *testing.T, files tree) string {
	t.Helper()
	dir := files.write(t)
	for _, command := range f.directives["setup"] {
		if strings.HasPrefix(command, "git ") {
			testenv.Program(t, "git")
		}
		cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
		cmd.Dir, cmd.Env = dir, childEnv()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("setup: %s: %v\n%s", command, err, out)
		}
	}
	return dir
}

// withTree puts the real tree's folder in the place of the word TREE.
func withTree(t *testing.T, args []string) []string {
	t.Helper()
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.Contains(arg, "TREE") {
			args[i] = strings.ReplaceAll(arg, "TREE", realTree(t, faultRelease))
		}
	}
	return args
}

func (f fault) flags(t *testing.T) []string {
	t.Helper()
	return withTree(t, f.words("flags"))
}

func (f fault) wantFindings(t *testing.T) {
	found := check(t, f.layOut(t, f.input), f.flags(t)...)
	for key, want := range map[string]bool{"finds": true, "spares": false} {
		for _, directive := range f.directives[key] {
			path, text, _ := strings.Cut(directive, " ")
			at := strings.LastIndex(f.input[path], text)
			if at < 0 {
				t.Fatalf("%s: %s lacks %q", key, path, text)
			}
			overlaps := slices.ContainsFunc(found.Findings, func(got finding) bool {
				if got.Path != path {
					return false
				}
				start, end := got.span(f.input[path])
				return start < at+len(text) && at < end
			})
			if overlaps != want {
				t.Errorf("%s: %s, but the findings are:\n%s", key, directive, found)
			}
		}
	}
}

func (f fault) wantNoneHidden(t *testing.T) {
	rest := maps.Clone(f.input)
	for _, path := range f.words("unrelated") {
		if _, exists := rest[path]; !exists {
			t.Fatalf("unrelated: %s is no input", path)
		}
		delete(rest, path)
	}
	without := check(t, f.layOut(t, rest), f.flags(t)...)
	if len(without.Findings) == 0 {
		t.Fatal("nothing is found even without the unrelated files")
	}
	with := check(t, f.layOut(t, f.input), f.flags(t)...)
	for _, lost := range vanished(without.marks(rest), with.marks(f.input)) {
		t.Errorf("the unrelated files hide %v", lost)
	}
}

func (f fault) wantTarget(t *testing.T) {
	// In this format the summary is alone on stderr, so no message can stand in for it.
	run := tflint(t, f.layOut(t, f.input), append([]string{"check", "--format", "line"}, f.flags(t)...)...)
	wantSaid(t, run.stderr, f.directives["target"])
}

func wantSaid(t *testing.T, output string, texts []string) {
	t.Helper()
	unwrapped := strings.Join(strings.Fields(output), " ")
	for _, text := range texts {
		if !strings.Contains(unwrapped, text) {
			t.Errorf("the output lacks %q:\n%s", text, output)
		}
	}
}

func (f fault) wantFixed(t *testing.T) {
	result := fixIn(t, f.layOut(t, f.input), f.flags(t)...)
	defer func() {
		if t.Failed() {
			t.Logf("%s-- summary --\n%s", result.files.changedFrom(f.input), result.stderr)
		}
	}()
	if result.pending && f.directives["fixed"] != nil {
		t.Error("fixed: fix --write exits 1")
	}
	for _, text := range f.directives["writes"] {
		if !strings.Contains(result.files.String(), text) {
			t.Errorf("writes: the result lacks %q", text)
		}
	}
	for _, word := range f.words("grows") {
		limit, err := strconv.Atoi(word)
		must(t, err)
		if grown := strings.Count(result.files.String(), "\n") - strings.Count(f.input.String(), "\n"); grown > limit {
			t.Errorf("grows: by %d lines, not at most %d", grown, limit)
		}
	}
	for _, key := range []string{"fixed", "safe"} {
		for _, expr := range f.directives[key] {
			t.Run("value", func(t *testing.T) { f.wantValue(t, result, expr, key == "safe" && result.pending) })
		}
	}
}

func (f fault) wantValue(t *testing.T, result fixed, expr string, declined bool) {
	t.Helper()
	n := openNixpkgs(t, realTree(t, faultRelease))
	expr = withTree(t, []string{expr})[0]
	value, err := n.eval(t, result.dir, expr)
	if declined {
		before, errBefore := n.eval(t, f.layOut(t, f.input), expr)
		if value != before || errorKind(err) != errorKind(errBefore) {
			t.Fatalf("safe: the fix is declined, yet %s changes\nfrom %s %v\nto   %s %v", expr, before, errBefore, value, err)
		}
		if err != nil {
			return // It had no value before either, so no pattern applies.
		}
	}
	if err != nil {
		t.Fatalf("after the fix, %s: %v", expr, err)
	}
	for key, want := range map[string]bool{"has": true, "lacks": false} {
		for _, pattern := range f.directives[key] {
			if regexp.MustCompile(pattern).MatchString(value) != want {
				t.Errorf("%s: %s, but the value is:\n%s", key, pattern, value)
			}
		}
	}
}

// errorKind is Nix's message without the place, which differs between two copies of a tree.
func errorKind(err error) string {
	if err == nil {
		return ""
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	line, _, _ = strings.Cut(line, " at /")
	return line
}

func (f fault) wantExitCodes(t *testing.T) {
	for key, wantZero := range map[string]bool{"passes": true, "fails": false} {
		for _, command := range f.directives[key] {
			args, env := withTree(t, strings.Fields(command)), childEnv()
			if args[0] == "verify" || slices.Contains(args, "--verify") {
				env = openNixpkgs(t, realTree(t, faultRelease)).env
			}
			dir := f.layOut(t, f.input)
			before := readTree(t, dir)
			run, code := tflintWith(t, env, dir, args...)
			if (code == 0) != wantZero {
				t.Errorf("%s: %s exits %d:\n%s%s", key, command, code, run.stdout, run.stderr)
			}
			if !wantZero {
				wantSameTree(t, "fails: "+command+" writes", readTree(t, dir), before)
			}
			wantSaid(t, run.stdout+run.stderr, f.directives["says"])
		}
	}
}
