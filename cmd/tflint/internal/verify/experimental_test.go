package verify

import (
	"os/exec"
	"testing"

	"tflint/rules"
)

func TestContentAddressedAndImpure(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV let
  floating = { __contentAddressed = true; outputHashAlgo = "sha256"; outputHashMode = "recursive"; };
  below = drv "below" (floating // { outputs = [ "out" "dev" ]; n = «1|2»; });
  cudnn = drv "cudnn-9" (floating // { outputs = [ "out" "lib" ]; });
in {
  dependent = drv "dependent" { x = drv "deferred" { x = "${below} ${below.dev}"; }; y = "${cudnn}/lib"; };
  impure = drv "impure" { __impure = true; n = «1|2»; };
}
`)
	t.Setenv("NIX_CONFIG", "experimental-features = ca-derivations impure-derivations")
	wantText(t, p.want(Options{}, "dependent changed", "impure changed"), `
changed   dependent
  below
    n: 1 -> 2
  dead path: cudnn-9/lib
    in y of dependent
    lib is in the output lib of cudnn
changed   impure
  impure
    n: 1 -> 2

2 attributes: 2 changed.
Dead paths: 1 left.
Passed: the fixes break nothing that was evaluated.
`)
}

func TestDynamicDerivations(t *testing.T) {
	p := newProject(t, rules.Migration, `
-- default.nix --
DRV let
  maker = drv "made.drv" { __contentAddressed = true; outputHashAlgo = "sha256"; outputHashMode = "text"; n = «1|2»; };
in drv "taker" { x = builtins.outputOf (builtins.outputOf maker.outPath "out") "dev"; y = "${maker} ${drv "plain" { }}"; }
`)
	t.Setenv("NIX_CONFIG", "experimental-features = ca-derivations dynamic-derivations")
	if exec.Command("nix-instantiate", "--store", "dummy://", "--eval", "--expr", "builtins.outputOf").Run() != nil {
		t.Skip("this Nix has no dynamic derivations; the package drv tests their form")
	}
	if causes := p.want(Options{}, "default.nix changed").Results[0].Causes; len(causes) != 1 || causes[0].Name != "made.drv" {
		t.Errorf("causes = %+v", causes)
	}
}
