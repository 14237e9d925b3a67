package nixpkgs

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/rules/catalog"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, options Options) (*Tree, *catalog.Facts) {
	t.Helper()
	testenv.Program(t, "nix-instantiate")
	tree, err := Find(t.Context(), options)
	t.Cleanup(func() { must(t, tree.Close()) })
	must(t, err)
	facts, err := tree.Facts(t.Context())
	must(t, err)
	return tree, facts
}

func learn(t *testing.T, tree *Tree) bool {
	t.Helper()
	learnt, err := tree.Learn(t.Context())
	must(t, err)
	return learnt
}

const tinyNixpkgs = `{ }:
let
  overridable = f: { override = { __functionArgs = builtins.functionArgs f; __functor = _: f; }; };
  cuda = version: outputs: { cudaMajorMinorVersion = version; libcublas = { type = "derivation"; inherit outputs; }; };
in
{
  lib.version = "27.05.1";
  callPackage = null;
  gone = throw "gone is gone";
  closed = overridable ({ cudaSupport ? false }: { });
  open = overridable ({ ... }: { });
  cudaPackages = cuda "14.0" [ "out" "include" ];
  cudaPackages_14_0 = cuda "14.0" [ "out" "include" ];
  cudaPackages_13_9 = cuda "13.9" [ "out" "dev" ] // { cuda_nvvp = { }; };
}`

// newNixpkgs writes that tree to a folder, and gives the test a home of its own.
func newNixpkgs(t *testing.T, dir string) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	// Nix must find no reason to download its registry of flakes.
	t.Setenv("NIX_CONFIG", "flake-registry = "+filepath.Join(dir, "no-registry.json"))
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "default.nix"), []byte(tinyNixpkgs), 0o600))
	return dir
}

func TestAnswersOverruleTheRows(t *testing.T) {
	tree, facts := open(t, Options{Name: newNixpkgs(t, t.TempDir())})
	cublas, _ := catalog.ComponentNamed("libcublas")
	ask := func() string {
		var said []any
		for _, q := range [][2]string{{"closed", "cudaSupport"}, {"closed", "cudnn"}, {"open", "cudnn"}} {
			takes, known := facts.Takes(catalog.TopLevel, q[0], q[1])
			said = append(said, takes, known)
		}
		byDefault, _ := facts.Outputs(cublas)
		pinned, _ := facts.In("cudaPackages_13_9").Outputs(cublas)
		return fmt.Sprintln(said, byDefault, pinned,
			facts.Has(catalog.CUDAPackages, "cuda_nvvp"), facts.In("cudaPackages_14_0").Has(catalog.CUDAPackages, "cuda_nvvp"))
	}
	got := ask()
	for learn(t, tree) {
		got = ask()
	}
	if want := "[true true false true false false] [include] [dev] true false\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

// startsNix asks one question of a nixpkgs, and reports whether that took Nix.
func startsNix(t *testing.T, options Options) bool {
	t.Helper()
	tree, facts := open(t, options)
	facts.Status(catalog.TopLevel, "gone")
	learn(t, tree)
	if answer := facts.Answer(catalog.TopLevel, "gone"); facts.Release != 2705 || answer.Message != "gone is gone" {
		t.Fatalf("%s: release %s, and the answer %+v", options.Name, facts.Release, answer)
	}
	return tree.nix != nil
}

func TestOnlyATreeThatCannotChangeIsKept(t *testing.T) {
	stored := Options{Name: newNixpkgs(t, filepath.Join(t.TempDir(), "nix/store", strings.Repeat("a", 32)+"-source"))}
	if !startsNix(t, stored) || startsNix(t, stored) {
		t.Error("a tree in the store must take Nix once")
	}
	files, err := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "tflint-nix/nixpkgs/*"))
	must(t, err)
	text, err := os.ReadFile(files[0])
	must(t, err)
	must(t, os.WriteFile(files[0], []byte(strings.Replace(string(text), "is gone", "is here", 1)), 0o600))
	if !startsNix(t, stored) {
		t.Error("a damaged record was believed")
	}
	tree, _ := open(t, Options{Name: newNixpkgs(t, t.TempDir())})
	if tree.cache != "" {
		t.Error("the answers of a plain folder are kept")
	}
}

func TestFlakeReferenceAndInput(t *testing.T) {
	repository := t.TempDir()
	newNixpkgs(t, filepath.Join(repository, "inner"))
	cmd := exec.CommandContext(t.Context(), "sh", "-c",
		"git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm tree && git rev-parse HEAD")
	cmd.Dir = repository
	testenv.Program(t, "git")
	out, err := cmd.Output()
	must(t, err)
	rev, url := strings.TrimSpace(string(out)), "file://"+repository

	project := t.TempDir()
	locked, err := json.Marshal(map[string]string{"type": "git", "url": url, "ref": "main", "rev": rev, "dir": "inner"})
	must(t, err)
	lock := `{"root": "root", "nodes": {"root": {"inputs": {"next": ["tool", "base"], "tool": "tool"}},
		"tool": {"inputs": {"base": "node"}}, "node": {"locked": ` + string(locked) + `}}}`
	must(t, os.WriteFile(filepath.Join(project, "flake.lock"), []byte(lock), 0o600))
	must(t, os.WriteFile(filepath.Join(project, "flake.nix"), []byte(`abort "the project was evaluated"`), 0o600))

	for _, name := range []string{"next", "git+" + url + "?dir=inner&ref=main&rev=" + rev} {
		if options := (Options{Name: name, Project: project}); !startsNix(t, options) || startsNix(t, options) {
			t.Errorf("%s must take Nix once", name)
		}
	}
	if _, err := Find(t.Context(), Options{Name: "typo", Project: project}); err == nil || !strings.Contains(err.Error(), "it has next, tool") {
		t.Errorf("an unknown input gave %v", err)
	}
}

func TestSuccessorIn(t *testing.T) {
	for message, want := range map[string]string{
		"'a' has been renamed to/replaced by 'b-c_2'":         "b-c_2",
		"a has been renamed to/replaced by 'stdenv.b'":        "stdenv.b",
		"`a` was renamed to `b`.":                             "b",
		"a has been renamed to b":                             "b",
		"'a' has been replaced by 'b'":                        "b",
		"a has been replaced by b":                            "",
		"'a' has been renamed to 'b', which lacks the server": "",
		"'a' has been removed. Consider using 'b'":            "",
		"'a' has been renamed to '${b}'":                      "",
	} {
		if got := successorIn(message); got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}
