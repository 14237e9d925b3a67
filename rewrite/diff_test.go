package rewrite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/nixparse"
)

var diffCases = []struct{ name, before, after, hunks string }{
	{"one line", "a\n", "b\n", "@@ -1 +1 @@\n-a\n+b\n"},
	{"from nothing", "", "a\nb\n", "@@ -0,0 +1,2 @@\n+a\n+b\n"},
	{"to nothing", "a\n", "", "@@ -1 +0,0 @@\n-a\n"},
	{"context", "1\n2\n3\n4\n5\n6\n7\n8\n", "1\n2\n3\n4\nx\n5\n6\n7\n8\n", "@@ -2,6 +2,7 @@\n 2\n 3\n 4\n+x\n 5\n 6\n 7\n"},
	{"six lines apart", "a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n", "@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n"},
	{
		"seven lines apart", "a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\n",
		"@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-b\n",
	},
	{"moved line", "a\nb\nc\n", "b\nc\na\n", "@@ -1,3 +1,3 @@\n-a\n b\n c\n+a\n"},
	{"no last newline", "a\nz", "b\nz", "@@ -1,2 +1,2 @@\n-a\n+b\n z\n\\ No newline at end of file\n"},
	{"last newline added", "a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
	{"CRLF", "a\r\nb\r\n", "a\r\nc\r\n", "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n"},
	{"lone CR", "a\rb\n", "a\rc\n", "@@ -1 +1 @@\n-a\rb\n+a\rc\n"},
	{"invalid UTF-8", "\xe9\n\xff\n", "\xe9\n\xfe\n", "@@ -1,2 +1,2 @@\n \xe9\n-\xff\n+\xfe\n"},
	{"lines like headers", "-- a/x\n", "++ b/x\n", "@@ -1 +1 @@\n--- a/x\n+++ b/x\n"},
}

var diffNames = []struct{ path, written string }{
	{"pkgs/x.nix", "a/pkgs/x.nix"},
	{"-x.nix", "a/-x.nix"},
	{"my pkgs/x y.nix", "a/my pkgs/x y.nix\t"},
	{"é.nix", `"a/\303\251.nix"`},
	{"é x.nix", `"a/\303\251 x.nix"` + "\t"},
	{"a\"b\\c\t\n\x1b.nix", `"a/a\"b\\c\t\n\033.nix"`},
}

func TestDiff(t *testing.T) {
	for _, c := range diffCases {
		if got, want := Diff("x.nix", c.before, c.after), "--- a/x.nix\n+++ b/x.nix\n"+c.hunks; got != want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, want)
		}
		if got := Diff("x.nix", c.before, c.before); got != "" {
			t.Errorf("%s: equal texts gave %q", c.name, got)
		}
	}
	for _, c := range diffNames {
		if got := Diff(c.path, "a\n", "b\n"); !strings.HasPrefix(got, "--- "+c.written+"\n") {
			t.Errorf("%q: got %q, want the name %q", c.path, got, c.written)
		}
	}
}

func TestLineEdits(t *testing.T) {
	got := LineEdits("a\nb\nc\nd", "new\na\nc\ne")
	want := []Edit{{Text: "new\n"}, {Span: nixparse.Span{Start: 2, End: 4}}, {Span: nixparse.Span{Start: 6, End: 7}, Text: "e"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The files lie below the top of the repository, where git is most particular about paths.
func TestGitTakesTheDiff(t *testing.T) {
	program, top := testenv.Program(t, "git"), t.TempDir()
	dir := filepath.Join(top, "below")
	var patch strings.Builder
	want := map[string]string{}
	add := func(path, before, after string) {
		file := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(before), 0o644); err != nil {
			t.Fatal(err)
		}
		patch.WriteString(Diff(path, before, after))
		want[file] = after
	}
	for _, c := range diffCases {
		add(c.name, c.before, c.after)
	}
	for _, c := range diffNames {
		add(c.path, "a\n", "b\n")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 50 {
		before := randomLines(random, random.IntN(2000), 1+random.IntN(3000))
		add(strconv.Itoa(i), strings.Join(before, ""), strings.Join(editLines(random, before), ""))
	}

	for _, args := range [][]string{{"init", "--quiet", top}, {"apply"}} {
		git := exec.CommandContext(t.Context(), program, args...)
		git.Dir, git.Stdin, git.Env = dir, strings.NewReader(patch.String()), []string{"GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args[0], err, out)
		}
	}
	for file, after := range want {
		if got, err := os.ReadFile(file); err != nil || string(got) != after {
			t.Errorf("%q: got %.80q, %v; want %.80q", file, got, err, after)
		}
	}
}

func randomLines(random *rand.Rand, count, kinds int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintln(random.IntN(kinds))
	}
	return lines
}

// editLines deletes some blocks of lines and copies others to new places.
func editLines(random *rand.Rand, lines []string) []string {
	lines = slices.Clone(lines)
	for range random.IntN(30) {
		from := random.IntN(len(lines) + 1)
		to := min(from+random.IntN(1<<random.IntN(10)), len(lines))
		if random.IntN(2) == 0 {
			lines = slices.Delete(lines, from, to)
		} else {
			lines = slices.Insert(lines, random.IntN(len(lines)+1), slices.Clone(lines[from:to])...)
		}
	}
	return lines
}

// largeDiffs make line i of each side. In each, one line in ten is changed.
var largeDiffs = map[string]func(i int, changed bool) string{
	"distinct lines": func(i int, changed bool) string { return fmt.Sprintln(i, changed) },
	"repeated lines": func(i int, changed bool) string { return fmt.Sprintln(i%10, changed) },
	"changed to a line that is there": func(i int, changed bool) string {
		if changed {
			i += 3
		}
		return fmt.Sprintln(i % 7)
	},
}

func largeDiff(lines int, line func(int, bool) string) (before, after string) {
	var a, b strings.Builder
	for i := range lines {
		a.WriteString(line(i, false))
		b.WriteString(line(i, i%10 == 0))
	}
	return a.String(), b.String()
}

// 70,000 distinct lines are more than there are runes below the surrogates.
func TestLargeDiffsStaySmall(t *testing.T) {
	const lines = 70_000
	for name, line := range largeDiffs {
		before, after := largeDiff(lines, line)
		checkDiff(t, before, after)
		if removed := strings.Count(Diff("x", before, after), "\n-"); removed > lines/10 {
			t.Errorf("%s: %d lines are removed, want at most %d", name, removed, lines/10)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	for name, line := range largeDiffs {
		for _, lines := range []int{50_000, 500_000} {
			b.Run(fmt.Sprintf("%s/%d", name, lines), func(b *testing.B) {
				before, after := largeDiff(lines, line)
				for b.Loop() {
					Diff("x", before, after)
				}
			})
		}
	}
}

// FuzzDiff tries each input as it is, and with each byte made a block of lines, to outgrow diffWindow.
func FuzzDiff(f *testing.F) {
	for _, c := range diffCases {
		f.Add(c.before, c.after)
	}
	blocks := func(text string) string {
		var out strings.Builder
		for _, c := range []byte(text[:min(len(text), 64)]) {
			for i := range int(c) % 64 {
				fmt.Fprintln(&out, i%(int(c)/2+1)+int(c)/64*int(c))
			}
		}
		return out.String()
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		checkDiff(t, before, after)
		checkDiff(t, blocks(before), blocks(after))
	})
}

func checkDiff(t *testing.T, before, after string) {
	t.Helper()
	if got := splice(before, LineEdits(before, after)); got != after {
		t.Fatalf("the line edits give %.200q, want %.200q", got, after)
	}
	if got := applyDiff(t, before, Diff("x", before, after)); got != after {
		t.Fatalf("the diff gives %.200q, want %.200q", got, after)
	}
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@\n$`)

// applyDiff is a strict patch: every line number, count and context line must be right.
func applyDiff(t *testing.T, before, diff string) string {
	t.Helper()
	diff = strings.TrimPrefix(diff, "--- a/x\n+++ b/x\n")
	old, rest := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(diff))
	var result []string
	done := 0
	for len(rest) > 0 {
		header := hunkHeader.FindStringSubmatch(rest[0])
		if header == nil {
			t.Fatalf("%q is no hunk header", rest[0])
		}
		var removed, added []string
		for rest = rest[1:]; len(rest) > 0 && rest[0][0] != '@'; rest = rest[1:] {
			mark, line := rest[0][0], rest[0][1:]
			if len(rest) > 1 && rest[1] == "\\ No newline at end of file\n" {
				line, rest = strings.TrimSuffix(line, "\n"), rest[1:]
			}
			if mark != '+' {
				removed = append(removed, line)
			}
			if mark != '-' {
				added = append(added, line)
			}
		}
		from, to := parseHunkRange(header[1], header[2])
		result = append(result, old[done:from]...)
		freshFrom, freshTo := parseHunkRange(header[3], header[4])
		if !slices.Equal(old[from:to], removed) || freshFrom != len(result) || freshTo-freshFrom != len(added) {
			t.Fatalf("the hunk %q does not fit", header[0])
		}
		result, done = append(result, added...), to
	}
	return strings.Join(append(result, old[done:]...), "")
}

func parseHunkRange(start, count string) (from, to int) {
	from, _ = strconv.Atoi(start)
	length := 1
	if count != "" {
		length, _ = strconv.Atoi(count[1:])
	}
	if length > 0 {
		from--
	}
	return from, from + length
}
