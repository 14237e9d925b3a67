package verify

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/rules"
)

func TestAttributesAndArguments(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- release.nix --
DRV { number, text, more ? false }: {
  "odd.name"."${"$"}{abort 1}; $(x)" = drv "odd" { };
  broken = throw "first, so that the rest go to the REPL";
  called = { number, ... }@all: drv "called" { n = «0|number»; inherit (all) text; };
  list = [ (drv "first" { }) ];
  number = 1;
  set = { a = drv "a" { t = «""|text»; }; f = x: x; };
}
-- number.nix --
41
`)
	report := p.want(Options{
		File:    "release.nix",
		Attrs:   []string{"broken", `"odd.name".${abort 1}; $(x)`, "called", "list", "list.0", "number", "set"},
		Args:    []Arg{{"number", "import ./number.nix + 1"}},
		ArgStrs: []Arg{{"text", `${x}"`}},
	}, "broken failing", `"odd.name".${abort 1}; $(x) identical`, "called changed", "list.0 identical",
		"number failing", "set.a changed")
	if number, text := *report.Results[2].Causes[0].Variables[0].After, *report.Results[5].Causes[0].Variables[0].After; number != "42" || text != `${x}"` {
		t.Errorf("the arguments arrived as %q and %q", number, text)
	}
	p.wantError(Options{File: "release.nix"}, "release.nix gives no package")
	p.wantError(Options{File: "release.nix", Args: []Arg{{"number", "1 +"}}}, "syntax error")
	p.wantError(Options{File: "release.nix", Attrs: []string{`"a`}}, "closing quote")
	p.wantError(Options{}, "default.nix does not exist")
	p.wantError(Options{File: "release.nix", Pkgs: "."}, "only one of")
}

func TestShapesOfEntryPoint(t *testing.T) {
	var archive string
	var shells, results []string
	for _, shape := range []struct {
		name, text string
		results    []string
	}{
		{"derivation", `{ n ? «1|2» }: drv "a" { inherit n; }`, []string{" changed"}},
		{"set-breaks", `«|abort "x"» { a = drv "a" { }; f = 1; }`, []string{".a broken"}},
		{"set-is-mended", `«abort "x"|» { a = drv "a" { }; f = 1; }`, []string{".a repaired"}},
		{"renamed", `{ «a|b» = drv "a" { }; }`, []string{".a broken", ".b repaired"}},
		{"no-package-any-more", `{ a = «drv "a"|» { }; }`, []string{".a broken"}},
		{"other-value-breaks", `{ a = drv "a" { }; lib = «|abort» { }; }`, []string{".a identical", ".lib broken"}},
		{"no-change", `{ a = drv "a" { }; }`, []string{".a identical"}},
	} {
		shell := shape.name + "/shell.nix"
		archive, shells = archive+"-- "+shell+" --\nDRV "+shape.text+"\n", append(shells, shell)
		for _, result := range shape.results {
			results = append(results, shell+result)
		}
	}
	newProject(t, rules.Migration, archive).want(Options{Named: shells}, results...)
}

func TestPkgs(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV { config ? { } }: let
  callIn = scope: file: extra: import file (builtins.intersectAttrs (builtins.functionArgs (import file)) scope // extra);
  pkgs = {
    inherit drv;
    cudnn = assert config.allowUnfree or false; drv "cudnn" { n = «1|2»; };
    callPackage = callIn pkgs;
    python3Packages.callPackage = callIn (pkgs // { buildPythonPackage = drv; });
  };
in pkgs
-- lazy.nix --
{ drv, cudnn, cudaSupport ? false }: drv "lazy" { x = if cudaSupport then cudnn«|.nothing» else ""; }
-- plain.nix --
{ drv, cudnn }: drv "plain" { inherit cudnn; }«| »
-- python.nix --
{ buildPythonPackage«, absent|» }: buildPythonPackage "python" { }
`)
	p.want(Options{Pkgs: "."}, "default.nix.cudnn failing", "lazy.nix (cudaSupport = false) identical",
		"lazy.nix (cudaSupport = true) broken", "plain.nix changed", "python.nix repaired")
}

func TestOverlays(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- ../nixpkgs.nix --
DRV { config ? { }, overlays ? [ ] }: let
  apply = layers: base: let final = builtins.foldl' (prev: layer: prev // layer final prev) base layers; in final;
  pkgs = apply overlays {
    inherit config drv overlays pkgs;
    callPackage = 1; stdenv = 1; path = 1;
    extend = overlay: import ./nixpkgs.nix { inherit config; overlays = overlays ++ [ overlay ]; };
    foreign = drv "foreign" { };
    python3Packages = apply pkgs.pythonPackagesExtensions or [ ] { foreign = drv "foreign" { }; };
  };
in pkgs
-- default.nix --
DRV import ../nixpkgs.nix { overlays = [ (import ./overlay.nix) ]; } // { extra = drv "extra" { }; }
-- overlay.nix --
final: prev: {
  own = { recurseForDerivations = true; a = final.drv "a" { n = «1|2»; }; };
  pythonPackagesExtensions = [ (_: _: { flow = final.drv "flow" { }; }) ];
}
`)
	p.want(Options{}, "extra identical", "own.a changed", "python3Packages.flow identical")
	p.want(Options{Pkgs: "../nixpkgs.nix"}, "overlay.nix.own.a changed", "overlay.nix.python3Packages.flow identical")
}

func TestPathsThatLeaveTheProject(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
{
  absolute = import ROOT/pkg.nix;
  data = builtins.seq (builtins.readFile ../data/x) import ./pkg.nix;
  linked = import ./link/pkg.nix;
  roundTrip = import ../beside;
  search = import <project/pkg.nix>;
}
-- pkg.nix --
DRV drv "pkg" { n = «1|2»; }
-- unused.nix --
«1|2»
-- ../data/x --
-- ../beside/default.nix --
import ../project/pkg.nix
-- ../beside/entry.nix --
{ a ? ROOT/pkg.nix, b, c }: builtins.mapAttrs (_: import) { inherit a b c; }
-- ../beside/hidden.nix --
{ a = import "ROOT/pkg.nix"; }
`)
	p.must(os.Symlink(p.root, "link"))
	t.Setenv("NIX_PATH", "project="+p.root)
	report := p.want(Options{}, "absolute changed", "data changed", "linked changed", "roundTrip changed", "search changed")
	if !slices.Equal(report.Unread, []string{"unused.nix"}) {
		t.Errorf("unread = %q", report.Unread)
	}
	pkg := filepath.Join(p.root, "pkg.nix")
	p.want(Options{File: "../beside/entry.nix", Args: []Arg{{"b", pkg}}, ArgStrs: []Arg{{"c", pkg}}}, "a changed", "b changed", "c changed")
	p.want(Options{File: "<project>", Attrs: []string{"search"}}, "search changed")
	p.wantError(Options{File: "../beside/hidden.nix"}, "Nix reaches pkg.nix by an absolute path")
}

func TestGitRepositoryIsReadable(t *testing.T) {
	p := newProject(t, rules.Equivalent, `
-- default.nix --
DRV rec { a = drv "a" { src = builtins.fetchGit ./.; }; b = drv "b" { n = import "${a.src}/n.nix"; }; }
-- n.nix --
«1 + 1|2»
`)
	p.git("init")
	p.git("add", ".")
	p.git("commit", "--message=first")
	if unread := p.want(Options{}, "a changed self", "b identical").Unread; len(unread) > 0 {
		t.Errorf("unread = %q", unread)
	}
}

func TestFlake(t *testing.T) {
	for _, folder := range []string{".", "./sub"} {
		p := newProject(t, rules.Migration, strings.ReplaceAll(`
-- FOLDER/flake.nix --
{
  inputs.unlocked = { url = "path:ROOT/../input"; flake = false; };
  outputs = { self, unlocked }: import unlocked import ./outputs.nix self;
}
-- ../input/default.nix --
x: x
-- FOLDER/outputs.nix --
DRV self: let system = "`+nixSystem(t)+`"; in {
  packages.${system} = {
    dated = drv "dated" { rev = self.rev or "dirty"; date = self.lastModified; };
    lost = «|abort» drv "lost" { };
    own = drv "own" { src = self; };
    spelled = drv "spelled" { at = toString ./flake.nix; };
    tracked = assert !builtins.pathExists ./untracked; drv "tracked" { };
  };
  legacyPackages.${system}.old = drv "old" { n = «1|2»; };
  checks.x = { }.«a or (drv "x" { })|a»;
}
`, "FOLDER", folder))
		p.git("init")
		p.wantError(Options{Flakes: []string{folder}}, "git does not track")
		p.git("add", ".")
		p.git("commit", "--message=first")
		p.must(os.WriteFile(filepath.Join(folder, "untracked"), nil, 0o644))
		t.Setenv("GIT_INDEX_FILE", filepath.Join(p.root, ".git", "index")) // as in a hook

		report := p.want(Options{Flakes: []string{folder + "#", folder + "#old", folder + "#checks.x"}},
			"dated identical", "lost broken", "own changed self", "spelled changed self", "tracked identical", "old changed", "checks.x broken")
		if place := filepath.Join(p.root, folder, "outputs.nix"); !strings.Contains(report.Results[6].Error, place) || len(report.Unread) > 0 {
			t.Errorf("error = %q, want it at %s; unread = %q", report.Results[6].Error, place, report.Unread)
		}
		p.want(Options{Flakes: []string{"path:" + folder + "#tracked"}}, "tracked failing")
		p.wantError(Options{Flakes: []string{"github:NixOS/nixpkgs#hello"}}, "must name a folder")
		p.must(os.Unsetenv("GIT_INDEX_FILE"))
	}
}

func TestPathInputOfAFlake(t *testing.T) {
	p := newProject(t, rules.Equivalent, `
-- flake.nix --
{
  inputs.absolute = { url = "path:ROOT/absolute"; flake = false; };
  inputs.relative.url = "path:./relative";
  outputs = { self, absolute, relative }: DRV {
    packages.`+nixSystem(t)+` = { a = drv "a" { n = import absolute + relative.n; }; own = drv "own" { src = self; }; };
  };
}
-- absolute/default.nix --
«1 + 1|2»
-- relative/flake.nix --
{ outputs = _: { n = «1 + 1|2»; }; }
`)
	wantFailures(t, p.want(Options{Strict: true}, "a identical", "own changed self"))
}

func nixSystem(t *testing.T) string {
	t.Helper()
	out, err := exec.Command(testenv.Program(t, "nix-instantiate"), "--store", "dummy://", "--eval", "--expr", "builtins.currentSystem").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Trim(string(out), "\"\n")
}
