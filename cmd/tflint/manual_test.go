package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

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
	block := blocks(t, "README.md", "console")[0]
	for _, line := range []string{"\n-  cudatoolkit_joined = ", "\n+  cudaComponents ="} {
		if !strings.Contains(block, line) {
			t.Errorf("the opening example must show a join becoming a list of components, but lacks %q", line)
		}
	}
	replay(t, testenv.Root(t), block)
}

func TestManualShowsRealComponents(t *testing.T) {
	t.Parallel()
	replay(t, testenv.Root(t), blocks(t, "README.md", "console")[1])
	replay(t, testenv.Root(t), blocks(t, "docs/components.md", "console")[0])
}

// result is what a command of the README must give.
type result struct {
	code    int
	outputs []string
}

func wantResult(t *testing.T, dir, command string, want result) {
	t.Helper()
	output, code := shell(t, dir, command)
	missing := slices.DeleteFunc(slices.Clone(want.outputs), func(text string) bool { return strings.Contains(output, text) })
	if code != want.code || len(missing) > 0 {
		t.Errorf("%s exited %d and printed\n%s\nwant exit code %d, and also %q", command, code, output, want.code, missing)
	}
}

var bothJoins = result{1, []string{"+  cudatoolkitDevMerged = symlinkJoin", "+  cudnnMerged = symlinkJoin"}}

// The command runs in the checkout itself, as a new user runs it, so that all the other Nix files there are in view.
// Of the block's other commands, the package packaging tests `go install`, and this test is a part of `go test`.
func TestReadmeCommandInTheClone(t *testing.T) {
	t.Parallel()
	command, _, _ := strings.Cut(blocks(t, "README.md", "sh")[0], "\n")
	if !strings.HasPrefix(command, "go run ./cmd/tflint fix corpus/example ") {
		t.Fatalf("the README's first command is %s", command)
	}
	wantResult(t, testenv.Root(t), command, bothJoins)
}

func TestReadmeCommandsInYourOwnTree(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "nix-instantiate")
	dir := t.TempDir()
	copyFolder(t, "corpus/example", filepath.Join(dir, "pkgs"))
	if err := os.WriteFile(filepath.Join(dir, "default.nix"), []byte("import ./pkgs { }\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	// The model is this user's <nixpkgs>.
	prelude := fmt.Sprintf("export NIX_PATH='nixpkgs=%s'\n", filepath.Join(testenv.Root(t), "corpus", "model"))
	want := []result{{1, []string{"7 findings"}}, bothJoins, {0, []string{"2 repaired"}}, {0, []string{"Fixed 7 findings"}}}
	commands := slices.Collect(strings.Lines(strings.Join(blocks(t, "README.md", "sh")[1:], "")))
	if len(commands) != len(want) {
		t.Fatalf("the README has %d commands for your own tree, and this test %d results", len(commands), len(want))
	}
	for i, command := range commands {
		wantResult(t, dir, prelude+command, want[i])
	}
}

// treefmt fails a run on any exit code but 0. It runs the command with the options, and then the files.
func TestTreefmtOptionsPassWhenAFixIsDeclined(t *testing.T) {
	t.Parallel()
	var config struct {
		Formatter map[string]struct {
			Command string
			Options []string
		}
	}
	if err := toml.Unmarshal([]byte(blocks(t, "docs/integrations.md", "toml")[0]), &config); err != nil {
		t.Fatal(err)
	}
	formatter := config.Formatter["tflint-nix"]
	dir := t.TempDir()
	wantResult(t, dir, `echo '{ lib, stdenv }: stdenv.lib.id' >fixed.nix; echo 'stdenv: stdenv.lib.id' >declined.nix`, result{})
	command := formatter.Command + " " + strings.Join(formatter.Options, " ")
	wantResult(t, dir, command+" fixed.nix declined.nix", result{0, []string{"Fixed 1 finding", "not fixed: "}})
	wantResult(t, dir, command+" missing.nix", result{2, []string{"missing.nix"}})
}

// The page says to work in a copy of the folder corpus. That copy may or may not lie in a git repository,
// which decides how far tflint looks for callers.
func TestWalkThrough(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "nix-instantiate")
	testenv.Program(t, "git")
	for name, prelude := range map[string]string{"without git": "true", "in git": "git init -q"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			copyFolder(t, "corpus", dir)
			wantResult(t, dir, prelude, result{})
			for _, block := range blocks(t, "docs/migration.md", "console") {
				replay(t, dir, block)
			}
		})
	}
}
