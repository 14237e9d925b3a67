package packaging

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

// pre-commit clones the URL and runs go install there. The subtests share that one build.
func TestInstalledFromAGitURL(t *testing.T) {
	testenv.Program(t, "pre-commit")
	home := t.TempDir()
	t.Setenv("PRE_COMMIT_HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	// pre-commit sets a GOPATH of its own, and would download the modules again.
	t.Setenv("GOMODCACHE", strings.TrimSpace(run(t, ".", 0, "go", "env", "GOMODCACHE")))

	source, project := copyCheckout(t), t.TempDir()
	write(t, project+"/.pre-commit-config.yaml", fmt.Sprintf(
		"repos: [{repo: %q, rev: %q, hooks: [{id: tflint-nix}, {id: tflint-nix-fix}]}]\n", "file://"+source, commitAll(t, source)))
	const before, after = "{ lib, stdenv }: stdenv.lib.id\n", "{ lib, stdenv }: lib.id\n"
	names := []string{"-dash.nix", "sub/with space.nix"}
	for _, name := range names {
		write(t, filepath.Join(project, name), before)
	}
	commitAll(t, project)
	run(t, project, 0, "pre-commit", "install-hooks")

	t.Run("hooks", func(t *testing.T) {
		out := run(t, project, 1, "pre-commit", "run", "--all-files", "tflint-nix")
		for _, name := range names {
			if !strings.Contains(out, name+":1:") || read(t, filepath.Join(project, name)) != before {
				t.Errorf("the check must report %s and leave it as it is:\n%s", name, out)
			}
		}
		// pre-commit fails a hook that changes files.
		out = run(t, project, 1, "pre-commit", "run", "--all-files", "tflint-nix-fix")
		for _, name := range names {
			if got := read(t, filepath.Join(project, name)); got != after {
				t.Errorf("%s is %q, want %q:\n%s", name, got, after, out)
			}
		}
		if out := run(t, project, 0, "pre-commit", "run", "--all-files"); strings.Count(out, "Passed") != 2 {
			t.Errorf("both hooks must pass now:\n%s", out)
		}
	})

	t.Run("samples", func(t *testing.T) {
		installed, err := filepath.Glob(home + "/repo*/golangenv-*/bin/*")
		if err != nil || len(installed) != 1 || filepath.Base(installed[0]) != "tflint" {
			t.Fatalf("installed %v, %v; want tflint alone", installed, err)
		}
		migratesSamples(t, installed[0])
	})
}

func migratesSamples(t *testing.T, tflint string) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir+"/pkgs", os.DirFS(testenv.Shared(t, "samples"))))
	findings := run(t, dir, 1, tflint, "check", "--format", "line", "pkgs")
	// What an old TensorFlow cannot do on a new nixpkgs is left for a person, hence the 1.
	run(t, dir, 1, tflint, "fix", "--write", "pkgs")
	for sample, wantJoins := range map[string]bool{
		"libtensorflow-1.14": true, "tensorflow-1.3": true, "tensorflow-2.13": true, "tensorflow-wheel": false,
	} {
		name := "pkgs/" + sample + "/default.nix"
		if !strings.Contains(findings, name+":") {
			t.Errorf("%s is not flagged", name)
		}
		text := read(t, filepath.Join(dir, name))
		for _, join := range []string{"cudatoolkitDevMerged", "cudnnMerged"} {
			if strings.Contains(text, join) != wantJoins {
				t.Errorf("%s has %s: %v, want %v", name, join, !wantJoins, wantJoins)
			}
		}
		run(t, dir, 0, "nix-instantiate", "--store", "dummy://", "--parse", name)
	}
}
