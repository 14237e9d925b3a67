// Package packaging tests the ways in which the tool gets installed.
package packaging

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a program in dir, expects the exit code, and returns all that it printed.
func run(t *testing.T, dir string, code int, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s %s: %v, want exit code %d\n%s", program, strings.Join(args, " "), err, code, out)
	}
	return string(out)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

// copyCheckout copies the module as it is on disk, committed or not, less what builds leave in it.
func copyCheckout(t *testing.T) string {
	t.Helper()
	root, dir := testenv.Root(t), t.TempDir()
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil // gone since its folder was listed
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || name == "vendor"):
			return fs.SkipDir
		case entry.Type().IsRegular() && name != ".git" && name != "tflint":
			write(t, filepath.Join(dir, name), read(t, filepath.Join(root, name)))
		}
		return nil
	}))
	return dir
}

// commitAll makes dir a git repository, and returns its commit.
func commitAll(t *testing.T, dir string) string {
	t.Helper()
	run(t, dir, 0, "git", "init", "-q")
	run(t, dir, 0, "git", "add", ".")
	run(t, dir, 0, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Start")
	return strings.TrimSpace(run(t, dir, 0, "git", "rev-parse", "HEAD"))
}
