package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

// blocks returns the fenced blocks of one language on a page of the manual.
func blocks(t *testing.T, page, language string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), page))
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

func shell(t *testing.T, dir, command string) (output string, code int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// replay runs a console block's commands, and wants its output. A line of … stands for any lines.
func replay(t *testing.T, dir, block string) {
	t.Helper()
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		command, want, _ := strings.Cut(strings.TrimSuffix(step, "\n")+"\n", "\n")
		got, _ := shell(t, dir, command)
		pattern := strings.ReplaceAll(regexp.QuoteMeta(want), "…\n", `(.*\n)*`)
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(got) {
			t.Errorf("%s printed\n%s\nbut the manual shows\n%s", command, got, want)
		}
	}
}

func copyFolder(t *testing.T, from, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(filepath.Join(testenv.Root(t), from))); err != nil {
		t.Fatal(err)
	}
}

func TestReadmeShowsARealDiff(t *testing.T) {
	t.Parallel()
	block, dir := blocks(t, "README.md", "console")[0], t.TempDir()
	var before strings.Builder
	for _, line := range strings.SplitAfter(block, "\n")[4:] {
		if strings.HasPrefix(line, "-") || strings.HasPrefix(line, " ") {
			before.WriteString(line[1:])
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "demo.nix"), []byte(before.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	replay(t, dir, block)
}

// The package packaging tests `go install`, and this test is a part of `go test`.
func TestReadmeCommands(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "nix-instantiate")
	dir := t.TempDir()
	copyFolder(t, "corpus/example", filepath.Join(dir, "corpus/example"))
	copyFolder(t, "corpus/example", filepath.Join(dir, "pkgs"))
	copyFolder(t, "corpus/model", filepath.Join(dir, ".model"))
	entry := `import ./pkgs { pkgs = import ./.model { release = "26.11"; }; }`
	if err := os.WriteFile(filepath.Join(dir, "default.nix"), []byte(entry), 0o644); err != nil {
		t.Fatal(err)
	}
	want := []struct {
		output string
		code   int
	}{{"+  cudatoolkitDevMerged = ", 1}, {"7 findings", 1}, {"+  cudnnMerged = ", 1}, {"2 repaired", 0}, {"Fixed 7 findings", 0}}
	for line := range strings.Lines(strings.Join(blocks(t, "README.md", "sh"), "")) {
		command := strings.Replace(line, "go run ./cmd/tflint", "tflint", 1)
		if strings.HasPrefix(command, "go test ./... ") || strings.HasPrefix(command, "go install ./cmd/tflint ") {
			continue
		}
		if len(want) == 0 {
			t.Fatalf("no result is expected of %s", line)
		}
		if output, code := shell(t, dir, command); code != want[0].code || !strings.Contains(output, want[0].output) {
			t.Errorf("%s exited %d and printed\n%s\nwant %+v", line, code, output, want[0])
		}
		want = want[1:]
	}
	if len(want) > 0 {
		t.Errorf("the README has no commands for %+v", want)
	}
}

func TestWalkThrough(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "nix-instantiate")
	dir := t.TempDir()
	copyFolder(t, "corpus/example", filepath.Join(dir, "example"))
	copyFolder(t, "corpus/model", filepath.Join(dir, "model"))
	for _, block := range blocks(t, "docs/migration.md", "console") {
		replay(t, dir, block)
	}
}
