package corpus_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

// These tests run tflint on the real trees that README.md lists. With -v they log the counts of docs/figures.md.

// workingCopy is a copy of a real tree, which a test may change.
type workingCopy struct {
	dir string
	// original holds the Nix files as the given tree has them.
	original tree
}

// copyTree keeps the folder's name, which ends up in store paths. It copies the Nix files, so that
// no write of tflint's can reach the given tree, and links the others where it can.
func copyTree(t *testing.T, name string) workingCopy {
	t.Helper()
	from := realTree(t, name)
	c := workingCopy{filepath.Join(t.TempDir(), filepath.Base(from)), tree{}}
	must(t, fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		source, target := filepath.Join(from, path), filepath.Join(c.dir, path)
		isNix := strings.HasSuffix(path, ".nix")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(target, 0o750)
		case entry.Type() == fs.ModeSymlink:
			link, err := os.Readlink(source)
			must(t, err)
			return os.Symlink(link, target)
		case !isNix && os.Link(source, target) == nil:
			return nil
		}
		info, err := entry.Info()
		must(t, err)
		text, err := os.ReadFile(source)
		if isNix {
			c.original[path] = string(text)
		}
		must(t, err)
		return os.WriteFile(target, text, info.Mode().Perm())
	}))
	return c
}

func copy2311(t *testing.T) workingCopy {
	t.Helper()
	c := copyTree(t, "23.11")
	if _, err := os.Stat(filepath.Join(c.dir, ".version")); err != nil {
		// The upload of this tree lost its hidden files.
		must(t, os.WriteFile(filepath.Join(c.dir, ".version"), []byte("23.11"), 0o600))
	}
	return c
}

// check runs check, and logs what it found.
func (c workingCopy) check(t *testing.T, when string, args ...string) report {
	t.Helper()
	found := check(t, c.dir, args...)
	counts := map[string]int{}
	for _, f := range found.Findings {
		counts[f.Rule+" "+f.Severity]++
	}
	t.Logf("%s: %d findings and %d skipped uses, for nixpkgs %s: %v", when, len(found.Findings), len(found.Skipped), found.Nixpkgs, counts)
	return found
}

// fix runs fix --write, and returns the files that then differ from those of the given tree.
func (c workingCopy) fix(t *testing.T, args ...string) tree {
	t.Helper()
	run := tflint(t, c.dir, append([]string{"fix", "--write"}, args...)...)
	changed := tree{}
	for path, before := range c.original {
		after, err := os.ReadFile(filepath.Join(c.dir, path))
		must(t, err)
		if string(after) != before {
			changed[path] = string(after)
		}
	}
	t.Logf("after the fix, %d of %d Nix files differ: %v", len(changed), len(c.original), changed.paths())
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the summary of fix:\n%s", run.stderr)
		}
	})
	return changed
}

// refusingOldJoins is nixpkgs with CUDA on, in which a join of the toolkit's lib output throws.
// Looking at names would not do: ucx gives its join the name of the toolkit.
const refusingOldJoins = `(import <nixpkgs> {
	config.cudaSupport = true;
	overlays = [ (_: prev: {
		symlinkJoin = args: prev.symlinkJoin (args // {
			paths = if builtins.match ".*-cudatoolkit-[0-9.]+-lib( .*)?" (toString args.paths) == null
				then args.paths else throw "an old join";
		});
	}) ];
})`

func prefixed(prefix string, names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}

func TestTreesJoinsAreMigrated(t *testing.T) {
	t.Parallel()
	c := copy2311(t)
	joins := prefixed("pkgs/development/", []string{
		"libraries/openmpi/default.nix",
		"libraries/science/math/libtorch/test/default.nix",
		"libraries/ucx/default.nix",
		"python-modules/jaxlib/default.nix",
		"python-modules/tensorflow/default.nix",
		"python-modules/torch/default.nix",
	})
	packages := []string{"python3Packages.tensorflow-build", "python3Packages.jaxlib-build", "python3Packages.torch", "openmpi", "ucx"}

	n := openNixpkgs(t, c.dir)
	off, on := n.drvPaths(t, prefixed("pkgs.", packages)), n.drvPaths(t, prefixed("withCuda.", packages))
	if len(off) != len(packages) || len(on) != len(packages) {
		t.Fatalf("before the fix, only these evaluate: %v %v", off, on)
	}
	if free := n.drvPaths(t, prefixed(refusingOldJoins+".", packages)); len(free) > 0 {
		t.Fatalf("before the fix, the test sees no old join in %v", slices.Collect(maps.Values(free)))
	}

	if found := filesWithJoins(c.check(t, "before the fix", "pkgs/")); !slices.Equal(found, joins) {
		t.Errorf("check finds joins in\n%q, not in\n%q", found, joins)
	}
	changed := c.fix(t, "pkgs/")
	for _, path := range joins {
		if !strings.Contains(changed[path], "cuda_cudart") {
			t.Errorf("%s gets no list of components", path)
		}
	}
	if left := filesWithJoins(c.check(t, "after the fix", "pkgs/")); left != nil {
		t.Errorf("joins are left in %q", left)
	}

	for _, name := range packages {
		if got, err := n.eval(t, scratch, "pkgs."+name+".drvPath"); got != off["pkgs."+name] {
			t.Errorf("with CUDA off, %s was %s, and is %s %v", name, off["pkgs."+name], got, err)
		}
		if _, err := n.eval(t, scratch, refusingOldJoins+"."+name+".drvPath"); err != nil {
			t.Errorf("with CUDA on, %s: %v", name, err)
		}
	}
}

// filesWithJoins returns the path of each finding on a toolkit join.
func filesWithJoins(r report) []string {
	var paths []string
	for _, f := range r.Findings {
		if f.Rule == "cudatoolkit-joined" {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func TestTreesFixMatchesUpstream(t *testing.T) {
	t.Parallel()
	const (
		file = "pkgs/development/python-modules/tensorflow/default.nix"
		drv  = "withCuda.python311Packages.tensorflow-build.drvPath"
	)
	c := copyTree(t, "24.11")
	n := openNixpkgs(t, c.dir)
	upstream := n.value(t, drv)

	// git apply refuses this diff, whose last hunk is a line short.
	undo := exec.CommandContext(t.Context(), testenv.Program(t, "patch"), "--reverse", "--force", "--strip=1",
		"--no-backup-if-mismatch", "--input", testenv.Shared(t, "expected/upstream-migration.diff"))
	undo.Dir, undo.Env = c.dir, childEnv()
	if out, err := undo.CombinedOutput(); err != nil {
		t.Fatalf("undoing the upstream diff: %v\n%s", err, out)
	}
	if n.value(t, drv) == upstream {
		t.Fatal("undoing the upstream diff changes nothing")
	}

	c.check(t, "before the fix", file)
	changed := c.fix(t, file)
	got := n.value(t, drv)
	if got != upstream {
		t.Errorf("the fix gives %s, and upstream %s:\n%s", got, upstream, changed)
	}
	t.Logf("upstream's derivation is %s, and that of the fix %s", upstream, got)
}

func TestTreesCudaPackagesStillEvaluate(t *testing.T) {
	t.Parallel()
	c := copyTree(t, "26.11")
	n := openNixpkgs(t, c.dir)
	packages := cudaPackagesOf(t, n, c.original)
	before := n.drvPaths(t, packages)
	// One of each way in which the list is derived, so that none of them can come up empty unseen.
	for _, name := range []string{`"zfp"`, `python3Packages."torch"`, `python3Packages."jaxlib-build"`, `cudaPackages."cudnn"`} {
		if before["withCuda."+name] == "" {
			t.Errorf("%s is not among the packages that evaluate before the fix", name)
		}
	}

	for _, f := range c.check(t, "before the fix", "pkgs/").Findings {
		if f.Rule == "cuda-arguments" && strings.Contains(f.Path, "/cuda-modules/") {
			t.Errorf("the CUDA scope supplies this argument: %s", f.place())
		}
	}
	if len(c.fix(t, "pkgs/")) == 0 {
		t.Error("the fix changes nothing, so this shows nothing")
	}
	c.check(t, "after the fix", "pkgs/")

	evaluated := slices.Sorted(maps.Keys(before))
	after := n.drvPaths(t, evaluated)
	broken, rebuilt := 0, 0
	for _, name := range evaluated {
		switch after[name] {
		case before[name]:
		case "":
			// Each cause costs a run of Nix, and most packages break through the same few dependencies.
			if broken++; broken > 10 {
				t.Errorf("the fix breaks %s", name)
				continue
			}
			_, err := n.eval(t, scratch, name+".drvPath")
			t.Errorf("the fix breaks %s: %v", name, err)
		default:
			rebuilt++
		}
	}
	t.Logf("of %d CUDA attributes, %d evaluate before the fix and %d after it; %d have another .drv", len(packages), len(before), len(after), rebuilt)
}

var (
	namesCuda = regexp.MustCompile(`(?i)cuda|cudnn|nccl`)
	// calledFile matches `name = callPackage ../folder` in the lists of pkgs/top-level.
	calledFile = regexp.MustCompile(`(?m)^ +([\w-]+) =[^;=]*?callPackages?\s+\.\./([\w./+-]+)`)
	cudaAlias  = regexp.MustCompile(`(?m)^ {2,4}([\w-]+(?:WithCuda|-cuda)[\w-]*) =`)
)

// cudaPackagesOf returns an expression for each member of cudaPackages, and for each top-level
// or Python package that has a file which names CUDA.
func cudaPackagesOf(t *testing.T, n nixpkgs, files tree) []string {
	t.Helper()
	var packages []string
	add := func(set, name string) { packages = append(packages, fmt.Sprintf("withCuda.%s%q", set, name)) }

	// hasCuda holds the files that name CUDA, and the folders above them.
	hasCuda := map[string]bool{}
	for path, text := range files {
		if !namesCuda.MatchString(text) {
			continue
		}
		if parts := strings.Split(path, "/"); len(parts) > 4 && parts[1] == "by-name" {
			add("", parts[3])
		}
		for ; path != "."; path = filepath.Dir(path) {
			hasCuda[path] = true
		}
	}
	for list, set := range map[string]string{"all-packages.nix": "", "python-packages.nix": "python3Packages."} {
		text := files["pkgs/top-level/"+list]
		for _, call := range calledFile.FindAllStringSubmatch(text, -1) {
			if hasCuda[filepath.Join("pkgs", call[2])] {
				add(set, call[1])
			}
		}
		for _, alias := range cudaAlias.FindAllStringSubmatch(text, -1) {
			add(set, alias[1])
		}
	}
	for name := range strings.FieldsSeq(n.value(t, "builtins.attrNames withCuda.cudaPackages")) {
		add("cudaPackages.", name)
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

// ownName matches the names of what nvidia-sdk and cuda-legacy define for themselves.
var ownName = regexp.MustCompile(`(?i)cuda|cudnn|nccl|cutensor|tensorrt|nsight|lib(cu|nv|npp)`)

func TestTreesKeepTheirOwnPackages(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"nvidia-sdk", "cuda-legacy-2024", "cuda-legacy-2025"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := copyTree(t, name)
			if len(c.original) == 0 {
				t.Fatal("the tree has no Nix files")
			}
			found := c.check(t, "before the fix")
			for i, m := range found.marks(c.original) {
				// These projects also take names from nixpkgs, such as addOpenGLRunpath, and those do go away.
				aboutNixpkgs := strings.HasSuffix(m.rule, "-attribute") && !ownName.MatchString(m.text)
				if f := found.Findings[i]; f.Severity == "error" && !aboutNixpkgs {
					t.Errorf("%s: %s", f.place(), f.Message)
				}
			}
			for path, after := range c.fix(t) {
				if got, want := linesWithOwnNames(after), linesWithOwnNames(c.original[path]); !slices.Equal(got, want) {
					t.Errorf("the fix rewrites the project's own packages in %s:\nfrom %q\nto   %q", path, want, got)
				}
			}
		})
	}
}

// linesWithOwnNames takes the two names of nixpkgs' driver hook as one, since it may share a line with the others.
func linesWithOwnNames(text string) []string {
	lines := strings.Split(strings.ReplaceAll(text, "addOpenGLRunpath", "addDriverRunpath"), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return !ownName.MatchString(line) })
}

func TestTreesModernCodeIsClean(t *testing.T) {
	t.Parallel()
	c := copyTree(t, "home-manager")
	if len(c.original) == 0 {
		t.Fatal("the tree has no Nix files")
	}
	if found := c.check(t, fmt.Sprintf("in %d Nix files", len(c.original))); len(found.Findings) > 0 {
		t.Errorf("check finds:\n%s", found)
	}
}
