package corpus_test

import (
	"fmt"
	"strings"
	"testing"
)

// aliasesOf lists the names that a set has only while aliases are on, as selections from pkgs. The CUDA
// sets of some releases keep theirs regardless, so that file is asked itself.
const aliasesOf = `let
	strict = import <nixpkgs> { config.allowAliases = false; };
	added = prefix: with_: without: map (name: "pkgs.${prefix}${lib.strings.escapeNixIdentifier name}")
		(builtins.attrNames (removeAttrs with_ (builtins.attrNames without)));
	file = import (pkgs.path + "/pkgs/development/cuda-modules/aliases.nix");
	overlay = if builtins.functionArgs file ? lib then file { inherit lib; } else file;
in added "" pkgs strict
	++ added "python3Packages." pkgs.python3Packages strict.python3Packages
	++ added "cudaPackages." (overlay pkgs.cudaPackages pkgs.cudaPackages) { }`

// With --pkgs, each name of the three alias files is an error exactly where Nix fails on it.
func TestTreesFailOnTheAliasesThatAreErrors(t *testing.T) {
	for _, release := range []string{"24.11", "26.11"} {
		t.Run(release, func(t *testing.T) {
			dir := realTree(t, release)
			n := openNixpkgs(t, dir)
			names := strings.Fields(n.value(t, aliasesOf))
			forced := make([]string, len(names))
			for i, name := range names {
				forced[i] = fmt.Sprintf(`builtins.seq %s { drvPath = "evaluates"; }`, name)
			}
			evaluates := n.drvPaths(t, forced)

			const head = "{ pkgs }:\npkgs.mkShell {\n  packages = [ pkgs.cudaPackages.cuda_cudart ];\n  passthru.names = [\n"
			shell := tree{"shell.nix": head + strings.Join(names, "\n") + "\n  ];\n}\n"}
			errors, warnings := map[int]string{}, 0
			for _, f := range check(t, shell.write(t), "--pkgs", dir, "--select", "removed-attribute,renamed-attribute").Findings {
				if f.Severity == "error" {
					errors[f.Line-1-strings.Count(head, "\n")] = f.Message
				} else {
					warnings++
				}
			}
			for i, name := range names {
				if fails := evaluates[forced[i]] == ""; fails != (errors[i] != "") {
					t.Errorf("%s: Nix fails on it: %t; the error found: %q", name, fails, errors[i])
				}
			}
			t.Logf("%d names: Nix fails on %d; %d errors and %d warnings", len(names), len(names)-len(evaluates), len(errors), warnings)
		})
	}
}
