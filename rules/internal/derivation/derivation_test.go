package derivation_test

import (
	"fmt"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/testproject"
)

// row is a file with a «marked» node, and the answer about it.
type row struct{ name, code, want string }

// check puts one question to each row's file, on a release.
func check(t *testing.T, release catalog.Release, rows []row, ask func(*derivation.Analysis, nixparse.Node) string) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			project := testproject.New(t, "{ lib, pkgs, stdenv, symlinkJoin, cudaPackages, ... }:\n"+row.code)
			finder := callers.NewFinder(project)
			index := resolve.NewIndex(finder, func(_, _ string) (catalog.Release, bool) { return 0, false })
			facts := catalog.BuiltIn(release)
			code := &derivation.Analysis{
				File: project.File, Facts: facts, Finder: finder, Resolver: resolve.New(index, project.File, facts),
			}
			if got := ask(code, project.Marked); got != row.want {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}

func TestDerivationOf(t *testing.T) {
	const gpu = `gpu = stdenv.mkDerivation { name = "gpu"; buildInputs = [ cudaPackages.cudnn helper ]; };`
	check(t, 2605, []row{
		{"an input", `stdenv.mkDerivation { buildInputs = [ cudaPackages.cudnn «pkgs.zlib» ]; }`, "CUDA"},
		{"a definition that it uses", `let helper = «pkgs.zlib»; in { ` + gpu + ` }`, "CUDA"},
		{"its neighbour", `let helper = 1; in { ` + gpu + ` cpu = stdenv.mkDerivation { src = «pkgs.zlib»; }; }`, "none"},
		{"a builder that is not known", `pkgs.makeModel { inputs = [ cudaPackages.cudnn «pkgs.zlib» ]; }`, "CUDA"},
		{"TensorFlow by its name", `pkgs.buildPythonPackage { pname = "tensorflow"; src = «pkgs.zlib»; }`, "TensorFlow"},
		{"a shell of that name", `pkgs.mkShell { name = "tensorflow"; packages = [ pkgs.buildPythonPackage «pkgs.zlib» ]; }`, "none"},
	}, func(code *derivation.Analysis, n nixparse.Node) string {
		switch d := code.DerivationOf(n); {
		case d == nil:
			return "none"
		case d.TensorFlowName != nil:
			return "TensorFlow"
		}
		return "CUDA"
	})
}

func TestAttributeUses(t *testing.T) {
	check(t, 2605, []row{
		{"a selection", `«cudaPackages.cudaVersion»`, "`cudaPackages.cudaVersion` does not exist on 26.05"},
		{"under a with", `with pkgs; [ «cudaPackages_11_8» ]`, "`cudaPackages_11_8` throws on 26.05"},
		{"an argument", `{ «cudatoolkit_10» }: cudaPackages.cudnn`, "`cudatoolkit_10` does not exist on 26.05"},
		{"with a default", `«cudaPackages.cudaVersion or "12"»`, ""},
		{"behind a test that fails", `if cudaPackages ? cudaVersion then «cudaPackages.cudaVersion» else ""`, ""},
		{"a Python name outside CUDA code", `{ a = cudaPackages.cudnn; b = «pkgs.python3Packages.backports_weakref»; }`, ""},
	}, func(code *derivation.Analysis, n nixparse.Node) string {
		for _, use := range code.AttributeUses() {
			if n.Span().Contains(use.Span()) && !code.Status(use).Evaluates() && code.Matters(use) {
				return code.Fate(use)
			}
		}
		return ""
	})
}

func TestGaps(t *testing.T) {
	join := func(paths string) string { return "«symlinkJoin { paths = with cudaPackages; " + paths + "; }»" }
	describe := func(code *derivation.Analysis, _ nixparse.Node) string {
		var gaps []string
		for _, gap := range append(code.Gaps(), code.GapsBesideToolkit()...) {
			lacks := strings.Join(gap.Folders, "+")
			if gap.Companion != nil {
				lacks = gap.Companion.Name
			}
			gaps = append(gaps, fmt.Sprint(gap.Member.Value.Name(), " ", lacks, " ", gap.Breaks))
		}
		return strings.Join(gaps, "; ")
	}
	check(t, 2605, []row{
		{"the default output", join("[ cudnn ]"), "cudnn include+lib true"},
		{"dev alone", join("[ (lib.getDev cudnn) ]"), "cudnn include true"},
		{"only the libraries, on purpose", join("[ (lib.getLib cudnn) ]"), ""},
		{"one gap for a function", join("map lib.getDev [ cudnn libcublas ]"), "cudnn include true"},
		{"a function that cannot be read", join("map pkgs.everyOutput [ cudnn ]"), ""},
		{"the compiler's headers", join("[ cuda_nvcc ]"), "cuda_nvcc cuda_crt false"},
		{"the compiler before CUDA 13", join(`lib.optionals (cudaOlder "13") [ cuda_nvcc ]`), ""},
	}, describe)
	check(t, 2311, []row{
		{"before the split", join("[ cudnn ]"), ""},
		{"beside the toolkit, what the split will break", join("[ cudatoolkit cudnn ]"), "cudnn include+lib false"},
	}, describe)
}

func TestDriverHooks(t *testing.T) {
	build := func(hooks, inputs string) string {
		return "«stdenv.mkDerivation { nativeBuildInputs = " + hooks + "; buildInputs = " + inputs + "; }»"
	}
	const hook, driver = "[ pkgs.autoAddDriverRunpath ]", "[ pkgs.linuxPackages.nvidia_x11 ]"
	check(t, 2605, []row{
		{"always", build(hook, driver), "true"},
		{"never", build("[ ]", driver), "false"},
		{"under the same condition", build("lib.optionals gpu "+hook, "lib.optionals (gpu && big) "+driver), "true"},
		{"under another condition", build("lib.optionals big "+hook, "lib.optionals gpu "+driver), "false"},
		{"on Linux alone", build("lib.optionals stdenv.isLinux "+hook, driver), "true"},
		{"through a variable", "let libs = " + driver + "; in " + build(hook, "libs"), "true"},
	}, func(code *derivation.Analysis, _ nixparse.Node) string {
		return fmt.Sprint(code.Drivers().Uses[0].Ends[0].IsSupplied)
	})
}

func TestMixIn(t *testing.T) {
	build := func(inputs string) string { return "«stdenv.mkDerivation { buildInputs = " + inputs + "; }»" }
	const old, newer = "pkgs.cudaPackages_12_6", "pkgs.cudaPackages_12_8"
	check(t, 2605, []row{
		{"one version", build("[ " + old + ".cudnn " + old + ".libcublas ]"), ""},
		{"two pins", build("[ " + old + ".cudnn " + newer + ".libcublas ]"), "12.8"},
		{"a pin and the default", build("[ " + old + ".cudnn pkgs.cudaPackages.libcublas ]"), "12.9"},
		{"alternatives", build("if legacy then [ " + old + ".cudnn ] else [ " + newer + ".cudnn ]"), ""},
	}, func(code *derivation.Analysis, n nixparse.Node) string {
		if mix, ok := code.MixIn(code.DerivationOf(n)); ok {
			return mix.OtherCUDA.String()
		}
		return ""
	})
}

func TestForEveryPython(t *testing.T) {
	check(t, 2605, []row{
		{"too old", `«pythonOlder "3.4"»`, "never"},
		{"negated", `«!(pythonOlder "3.4")»`, "always"},
		{"some", `«pythonOlder "3.13"»`, "open"},
		{"one operand decides", `«isPy27 && unknown»`, "never"},
		{"no operand decides", `«isPy27 || unknown»`, "open"},
		{"an implication", `«isPy27 -> unknown»`, "always"},
		{"through a variable", `let old = isPy27; in «old»`, "never"},
		{"a cycle", `let a = !b; b = !a; in «a»`, "open"},
		{"a patch release", `«pythonOlder "3.4.1"»`, "open"},
	}, func(code *derivation.Analysis, n nixparse.Node) string {
		switch condition, _ := n.(nixparse.Expr); {
		case code.ForEveryPython(condition, true):
			return "always"
		case code.ForEveryPython(condition, false):
			return "never"
		}
		return "open"
	})
}
