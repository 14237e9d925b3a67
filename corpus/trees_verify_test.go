package corpus_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tflint/corpus/testenv"
)

// verification is what `verify --format json` prints.
type verification struct {
	Passed   bool
	Failures []string
	Results  []struct {
		Attr, Outcome string
		DeadPaths     []struct{ Variable, Path, Status string }
	}
}

// verify runs verify from an entry point that adds the stand-ins for Haskell.
func (c workingCopy) verify(t *testing.T, args ...string) verification {
	t.Helper()
	entry := fmt.Sprintf("{ ... }@args: (import %q ./.).nixpkgs args", filepath.Join(testenv.Root(t), "corpus", "nixpkgs.nix"))
	must(t, os.WriteFile(filepath.Join(c.dir, "entry.nix"), []byte(entry), 0o600))
	run := tflint(t, c.dir, append([]string{"verify", "--format", "json", "--file", "entry.nix"}, args...)...)
	var v verification
	must(t, json.Unmarshal([]byte(run.stdout), &v))
	counts := map[string]int{}
	for _, r := range v.Results {
		counts[r.Outcome]++
	}
	t.Logf("verify %v: %d attributes: %v; failures: %q", args, len(v.Results), counts, v.Failures)
	return v
}

func (v verification) deadPaths() []string {
	var paths []string
	for _, r := range v.Results {
		for _, p := range r.DeadPaths {
			paths = append(paths, p.Status+" "+p.Variable+" "+p.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestTreesVerifyTensorFlow(t *testing.T) {
	t.Parallel()
	v := copy2311(t).verify(t, "--strict", "pkgs/development/python-modules/tensorflow")
	got := map[string]string{}
	for _, r := range v.Results {
		got[r.Attr] = r.Outcome
	}
	want := map[string]string{"python3Packages.tensorflow-build": "identical", "python3Packages.tensorflow-build (cudaSupport = true)": "changed"}
	if !v.Passed || !maps.Equal(got, want) {
		t.Errorf("passed = %v with %v, want a pass with %v", v.Passed, got, want)
	}
}

func TestTreesVerifyDeadPaths(t *testing.T) {
	t.Parallel()
	c := copyTree(t, "26.11")
	want := []string{
		"mended postPatch cuda12.9-libcufft-11.4.1.4/lib",
		"mended preConfigure cuda12.9-cuda_cupti-12.9.79-dev/include",
		"mended preConfigure cuda12.9-cudnn-9.22.0.52-lib/include",
	}
	if v := c.verify(t, "--paths", "pkgs"); len(v.Failures) != 1 || !slices.Equal(v.deadPaths(), want) {
		t.Errorf("before the fix, the dead paths are\n%q, not\n%q", v.deadPaths(), want)
	}
	c.fix(t, "pkgs/")
	if v := c.verify(t, "--paths", "pkgs"); !v.Passed || len(v.deadPaths()) > 0 || len(v.Results) < 137 {
		t.Errorf("after the fix, passed = %v with the dead paths %q", v.Passed, v.deadPaths())
	}
}
