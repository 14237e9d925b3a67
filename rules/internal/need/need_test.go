package need_test

import (
	"slices"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/testproject"
)

// row is a project with a «marked» node. want is the texts of the files that change, with ` | ` between
// them, or `declined: ` and a part of the reason.
type row struct{ name, project, want string }

// check makes one request of each row's project, for nixpkgs 26.05. A file named locked.nix must not change.
func check(t *testing.T, rows []row, request func(*need.Planner, *rewrite.Fix, nixparse.Node) error) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			project, facts := testproject.New(t, row.project), catalog.BuiltIn(2605)
			finder := callers.NewFinder(project)
			index := resolve.NewIndex(finder, func(_, _ string) (catalog.Release, bool) { return 0, false })
			resolver := resolve.New(index, project.File, facts)
			planner := &need.Planner{
				Finder: finder, Resolver: resolver, Facts: facts,
				Code:       &derivation.Analysis{File: project.File, Facts: facts, Finder: finder, Resolver: resolver},
				Suppressed: func(nixparse.Node) bool { return false },
				Locked: func(file *origin.File, _ nixparse.Node) string {
					return map[string]string{"locked.nix": "it is locked"}[project.Display(file.Path)]
				},
			}
			fix := new(rewrite.Fix)
			err := request(planner, fix, project.Marked)
			if reason, declines := strings.CutPrefix(row.want, "declined: "); declines || err != nil {
				if !declines || err == nil || !strings.Contains(err.Error(), reason) {
					t.Fatalf("got the error %v, want %q", err, row.want)
				}
			} else if got := apply(t, fix); got != row.want {
				t.Errorf("got  %q\nwant %q", got, row.want)
			}
		})
	}
}

// apply returns the changed files, each on one line, in the order of their paths.
func apply(t *testing.T, fix *rewrite.Fix) string {
	t.Helper()
	var batch rewrite.Batch
	batch.Add(fix)
	var texts []string
	for _, file := range slices.SortedFunc(slices.Values(batch.Files()), func(a, b *rewrite.File) int { return strings.Compare(a.Path, b.Path) }) {
		result, err := batch.Apply(file, new(nixparse.Parser))
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, strings.Join(strings.Fields(result.File.Source), " "))
	}
	return strings.Join(texts, " | ")
}

func TestLib(t *testing.T) {
	const callee = "\n-- a.nix --\n{ stdenv }: «stdenv»"
	check(t, []row{
		{"in scope", "{ lib, stdenv }: «stdenv»", "{ lib, stdenv }: lib"},
		{"from pkgs", "{ pkgs }: «pkgs.stdenv»", "{ pkgs }: pkgs.lib"},
		{"callPackage supplies it", "{ callPackage }: callPackage ./a.nix { }" + callee, "{ stdenv, lib }: lib"},
		{"an import passes it", "{ lib, stdenv }: import ./a.nix { inherit stdenv; }" + callee,
			"{ stdenv, lib }: lib | { lib, stdenv }: import ./a.nix { inherit stdenv lib; }"},
		{"the caller is locked", "null\n-- locked.nix --\n{ lib, stdenv }: import ./a.nix { inherit stdenv; }" + callee, "declined: it is locked"},
	}, func(p *need.Planner, fix *rewrite.Fix, n nixparse.Node) error {
		e, _ := n.(nixparse.Expr)
		lib, err := p.Lib(fix, e, p.Code.File.Of(e))
		fix.In(p.Code.File.File).Replace(e, lib, rewrite.Simple)
		return err
	})
}

func TestConvertArguments(t *testing.T) {
	const callee, converted = "\n-- a.nix --\n{ «cudnn» }: [ cudnn ]", "{ cudaPackages }: let inherit (cudaPackages) cudnn; in [ cudnn ]"
	calls := func(arguments string) string { return "{ pkgs }: pkgs.callPackage ./a.nix { " + arguments + " }" }
	check(t, []row{
		{"nothing is passed", calls("") + callee, converted},
		{"a pin is kept", calls("inherit (pkgs.cudaPackages_12_6) cudnn;") + callee, converted + " | " + calls("cudaPackages = pkgs.cudaPackages_12_6;")},
		{"an unused argument just goes", "{ stdenv, «cudnn» }: stdenv", "{ stdenv }: stdenv"},
		{"the target lacks the pin", calls("cudnn = pkgs.cudnn_cudatoolkit_10;") + callee, "declined: the target lacks it"},
		{"null is passed", calls("cudnn = null;") + callee, "declined: makes it a switch"},
		{"the whole set is used", "{ «cudnn», ... }@args: [ cudnn (builtins.attrNames args) ]", "declined: the whole argument set"},
	}, func(p *need.Planner, fix *rewrite.Fix, n nixparse.Node) error {
		formal, _ := n.(*nixparse.Formal)
		return p.ConvertArguments(fix, callers.FunctionOf(p.Code.File, formal), []string{formal.Name})
	})
}

func TestDropArgument(t *testing.T) {
	const callee = "\n-- a.nix --\n{ zlib, «enum34» }: zlib"
	check(t, []row{
		{"with what is passed", "{ pkgs }: pkgs.callPackage ./a.nix { enum34 = null; }" + callee, "{ zlib }: zlib | { pkgs }: pkgs.callPackage ./a.nix { }"},
		{"the arguments are out of view", "{ extra }: import ./a.nix extra.args" + callee, "declined: default.nix:1"},
	}, func(p *need.Planner, fix *rewrite.Fix, n nixparse.Node) error {
		formal, _ := n.(*nixparse.Formal)
		return p.DropArgument(fix, p.Code.File, formal)
	})
}

func TestMovePin(t *testing.T) {
	build := func(inputs string) string {
		return "{ pkgs }: pkgs.stdenv.mkDerivation { buildInputs = " + inputs + "; }"
	}
	const hands = "{ callPackage, «cudatoolkit_10» }: callPackage ./a.nix { inherit cudatoolkit_10; }\n-- a.nix --\n{ cudatoolkit_10 }: "
	check(t, []row{
		{"alone", "{ pkgs }: pkgs.«cudatoolkit_10»", "{ pkgs }: pkgs.cudaPackages_12_6.cudatoolkit"},
		{"with the rest of its derivation", build("[ pkgs.«cudatoolkit_10» pkgs.cudaPackages_12_8.cudnn ]"),
			build("[ pkgs.cudaPackages_12_6.cudatoolkit pkgs.cudaPackages_12_6.cudnn ]")},
		{"with the function that it is handed to", hands + "cudatoolkit_10",
			"{ cudaPackages_12_6 }: cudaPackages_12_6.cudatoolkit | { callPackage, cudaPackages_12_6 }: callPackage ./a.nix { inherit cudaPackages_12_6; }"},
		{"that function asserts on it", hands + `assert cudatoolkit_10.version == "10.2"; null`, "declined: the assertion at a.nix:1"},
		{"one of several", "{ pkgs }: [ pkgs.«cudatoolkit_10» pkgs.cudatoolkit_11 ]", "declined: several versions"},
	}, func(p *need.Planner, fix *rewrite.Fix, n nixparse.Node) error {
		p.MovePins, p.CUDA = true, catalog.Version{Major: 12, Minor: 6, HasMinor: true}
		return p.MovePin(fix, origin.Within(p.Code.AttributeUses(), n)[0])
	})
}
