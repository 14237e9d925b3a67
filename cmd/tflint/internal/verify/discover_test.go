package verify

import (
	"path/filepath"
	"strings"
	"testing"

	"tflint/rules"
)

func TestEntryPointIsFound(t *testing.T) {
	const (
		shell  = "-- shell.nix --\nDRV drv \"shell\" { n = «1|2»; }\n"
		recipe = "-- default.nix --\n{ drv }: drv \"a\" { n = «1|2»; }\n"
		set    = "-- default.nix --\nDRV { a = drv \"a\" { }; }\n"
	)
	system := nixSystem(t)
	flake := "-- flake.nix --\n{ outputs = _: DRV { packages." + system + ".a = import ./. { inherit drv; }; devShells." +
		system + ".default = drv \"shell\" { n = «1|2»; }; }; }\n"
	for _, test := range []struct {
		name, archive string
		opts          Options
		results       []string
	}{
		{"both files", set + shell, Options{}, []string{"a identical", "shell.nix changed"}},
		{"beside a recipe", recipe + shell, Options{}, []string{"shell.nix changed"}},
		{"named shell", set + "-- gpu/" + shell[3:], Options{Named: []string{"gpu/shell.nix"}}, []string{"gpu/shell.nix changed"}},
		{"fixed shell", set + "-- gpu/" + shell[3:], Options{}, []string{"a identical", "gpu/shell.nix changed"}},
		{"named file", "-- gpu-" + shell[3:], Options{Named: []string{"gpu-shell.nix"}}, []string{"gpu-shell.nix changed"}},
		{"flake", recipe + flake, Options{Strict: true}, []string{"a changed", "devShells.default changed"}},
		{"flake and shell", "-- default.nix --\nfinal: prev: final.drv \"a\" { n = «1|2»; }\n" + shell + strings.Replace(flake, "drv; };", "drv; } 1;", 1),
			Options{Strict: true}, []string{"shell.nix changed", ".#a changed", ".#devShells.default changed"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			wantFailures(t, newProject(t, rules.Migration, test.archive).want(test.opts, test.results...))
		})
	}
}

func TestMarkedSetsAreEntered(t *testing.T) {
	newProject(t, rules.Migration, `
-- default.nix --
DRV let enter = set: set // { recurseForDerivations = true; }; in rec {
  closed = { a = drv "a" { }; };
  loop = enter { inherit loop; };
  lost = «enter { a = drv "a" { }; n = 1; }|throw "gone"»;
  open = enter { deeper = enter { "a.b" = drv "a" { n = «1|2»; }; }; };
}
`).want(Options{}, "lost.a broken", `open.deeper."a.b" changed`)
}

const smallNixpkgs = `
-- default.nix --
DRV { config ? { }, ... }@args: let
  callPackage = file: _: import file { inherit drv config; };
  pkgs = import ./pkgs/top-level/all-packages.nix callPackage // {
    inherit callPackage config;
    stdenv = 1;
    path = ./.;
    named = callPackage ./pkgs/by-name/na/named/package.nix { };
    python3Packages = import ./pkgs/top-level/python-packages.nix callPackage // { recurseForDerivations = true; };
  };
in pkgs
-- pkgs/top-level/all-packages.nix --
callPackage: {
  inherit (callPackage ../tools/two { }) one;
  other = callPackage ../tools/other.nix { };
  vast = builtins.listToAttrs (builtins.genList (n: { name = toString n; value = callPackage ../tools/other.nix { }; }) 501);
}
-- pkgs/top-level/python-packages.nix --
callPackage: {
  flow = callPackage ../python/flow { };
  inline = DRV drv "inline" { n = «1|2»; };
  other = callPackage ../tools/other.nix { };
}
-- pkgs/by-name/na/named/package.nix --
{ drv, config }: drv "named" { n = «1|2»; }
-- pkgs/orphan.nix --
{ cudnn }: cudnn
-- pkgs/python/flow/default.nix --
{ drv, config }: drv "flow" { n = if config.cudaSupport or false then «1|2» else 0; }
-- pkgs/tools/other.nix --
{ drv, config }: drv "other" { cudnn = 1; }
-- pkgs/tools/two/default.nix --
{ drv, config }: { one = drv "one" { n = import ./parts/n.nix; }; }
-- pkgs/tools/two/parts/n.nix --
«1|2»
`

func TestInsideNixpkgs(t *testing.T) {
	p := newProject(t, rules.Migration, smallNixpkgs)
	t.Chdir("pkgs/python/flow")
	wantFailures(t, p.want(Options{Nixpkgs: p.root, Strict: true}, "named changed", "one changed",
		"python3Packages.flow identical", "python3Packages.flow (cudaSupport = true) changed", "python3Packages.inline changed"))

	p.plan.Units = nil
	p.want(Options{Nixpkgs: p.root, Paths: true, Files: []string{filepath.Join(p.root, "pkgs/tools/other.nix")}},
		"other identical", "python3Packages.other identical")
	wantFailures(t, p.want(Options{Nixpkgs: p.root, Paths: true, Files: []string{filepath.Join(p.root, "pkgs/orphan.nix")}}),
		"nothing evaluates, so no path was checked (--paths)")

	p = newProject(t, rules.Equivalent, smallNixpkgs)
	p.want(Options{Nixpkgs: p.root}, "named changed", "one changed", "other identical", "python3Packages.flow identical", "python3Packages.inline changed")
}
