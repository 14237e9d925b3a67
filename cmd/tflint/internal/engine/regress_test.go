package engine

import "testing"

// Each of these once made the fix loop break a promise. The fuzzer found them.
var regressions = map[string]tree{
	"a set within a set":            {"a.nix": `{ pkgs }: pkgs.cudaPackages_11.cudaPackages_11`},
	"a pin in a pinned set":         {"a.nix": `{ cudaPackages_12_6 }: { inherit (cudaPackages_12_6) cudatoolkit_10 cudnn_8_6; }`},
	"a pin in a build's pinned set": {"a.nix": `{ f, cudaPackages_12_6 }: f { inherit (cudaPackages_12_6) cudatoolkit_10 cudnn; }`},
	"a pin in a pinned package":     {"a.nix": `{ f, cudnn_cudatoolkit_10 }: f { inherit (cudnn_cudatoolkit_10) cudnn_cudatoolkit_10; }`},
	"two arguments become one":      {"a.nix": `{ f, cudaPackages_12_6, cudaPackages_13_0 ? null }: f { buildInputs = cudaPackages_12_6; }`},
	"a list between keywords":       {"a.nix": `{ lib, c, symlinkJoin, cudatoolkit }: symlinkJoin { paths = if c then[ cudatoolkit ]else [ ]; }`},
	"an operand before a keyword": {"a.nix": `{ lib, c, symlinkJoin, cudatoolkit }:
		symlinkJoin { paths = if c then [ cudatoolkit ] ++ [ "${cudatoolkit}/targets/" ]else [ ]; }`},
	"a comment between words that go": {"a.nix": `{ lib, symlinkJoin, cudatoolkit }: symlinkJoin { x = 1;
		paths = [ cudatoolkit.out ] ++ lib.optionals (lib.versionOlder/**/cudatoolkit.version "11") [ "${cudatoolkit}/targets/x" ]; }`},
	"an alias beside a binding that goes": {"a.nix": `{ stdenv }: (let inherit (stdenv) lib; in (lib: stdenv.lib) 1)`},
	"an alias in an inherit's source":     {"a.nix": `{ stdenv }: let inherit (lib: stdenv.lib) a; in a`},
	"a fix in an inherit that goes":       {"a.nix": `{ stdenv }: let inherit (let inherit (stdenv) lib; in stdenv) lib; a = 1; in lib`},
	"a renamed name inherited again":      {"a.nix": `{ cudaPackages }: let inherit (cudaPackages) cudaFlags; in let inherit cudaFlags; in cudaFlags`},
	"a join that names itself":            {"a.nix": `{ symlinkJoin, cudatoolkit }: let j = symlinkJoin { name = "${j}"; paths = [ cudatoolkit ]; }; in j`},
	"a null test in a join": {"a.nix": `{ symlinkJoin, cudatoolkit }:
		let j = symlinkJoin { paths = assert cudatoolkit != null; [ cudatoolkit ]; }; in j`},
	"arguments used in what is replaced": {"a.nix": `{ stdenv }@args: (assert args; stdenv).lib`},
	"a getter on a chosen output":        {"a.nix": `{ lib, symlinkJoin, cudaPackages }: symlinkJoin { paths = map lib.getLib [ cudaPackages.cudnn.out ]; }`},
	"an override of a chosen output": {"a.nix": `{ lib, symlinkJoin, cudaPackages }:
		symlinkJoin { paths = [ (cudaPackages.nccl.out.override { }) ]; }`},
	"a moved name that a with has too": {"a.nix": `with pkgs; { cudaPackages }:
		let inherit (cudaPackages) autoAddDriverRunpath; in [ autoAddDriverRunpath ]`},
	"a function over a named list": {"a.nix": `{ lib, cudaPackages }: let l = [ cudaPackages.cudnn ]; in lib.concatMap (p: [ (lib.getDev p) ]) l`},
	"a let straight after a colon": {"a.nix": `{ cudnn }@args:{ buildInputs = cudnn; }`},
	"a fallback after a variable":  {"a.nix": `{ pkgs, cudaPackages }: [ cudaPackages.addOpenGLRunpath or 1 pkgs.addOpenGLRunpath ]`},
	"a pin passed within its build": {"a.nix": `{ pkgs }: with pkgs;
		mkShell { buildInputs = [ (({ cudnn_cudatoolkit_10 }: nccl) { inherit cudnn_cudatoolkit_10; }) ]; }`},
	"a pin handed inwards": {"a.nix": `{ stdenv, cudatoolkit_10 }:
		stdenv.mkDerivation (({ cudatoolkit_10 }: { buildInputs = [ cudatoolkit_10 ]; }) { inherit cudatoolkit_10; })`},
	"a pin handed to two functions": {"a.nix": `{ stdenv, cudatoolkit_10 }:
		let f = { cudatoolkit_10 }: cudatoolkit_10; g = { cudatoolkit_10 }: cudatoolkit_10; in
		stdenv.mkDerivation { buildInputs = [ (f { inherit cudatoolkit_10; }) (g { inherit cudatoolkit_10; }) ]; }`},
	"a cycle of imports that wraps in two ways": {
		"a.nix": `{ stdenv }: [ stdenv.lib (import ./b.nix) ]`,
		"b.nix": `let a = import ./a.nix; in { one = a; other = x: a; }`,
	},
	"an argument that is its own default": {
		"a.nix": `{ pkgs }: import ./b.nix { inherit (pkgs) addOpenGLRunpath; }`,
		"b.nix": `{ addOpenGLRunpath ? addOpenGLRunpath }: 1`,
	},
}

func TestRegressions(t *testing.T) {
	for name, files := range regressions {
		t.Run(name, func(t *testing.T) {
			for _, target := range targets {
				if err := brokenPromise(t, files, target); err != nil {
					t.Errorf("for %+v: %v", target, err)
				}
			}
		})
	}
}
