package origin

import (
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
)

// marked parses a source, and returns the expression that stands «in guillemets».
func marked(t *testing.T, source string) (*File, nixparse.Expr) {
	t.Helper()
	before, rest, _ := strings.Cut(source, "«")
	text, after, _ := strings.Cut(rest, "»")
	tree, err := nixparse.Parse(before + text + after)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	var found nixparse.Expr
	nixparse.Walk(tree.Root, func(n nixparse.Node) bool {
		if e, ok := n.(nixparse.Expr); ok && int(n.Span().Start) == len(before) && tree.Text(n) == text {
			found = e
		}
		return true
	})
	if found == nil {
		t.Fatalf("%s: no expression is marked", source)
	}
	return New(rewrite.NewFile("a.nix", tree)), found
}

func describe(v Value) string {
	text := map[Kind]string{Unknown: "unknown", Made: "made", Literal: "literal", Null: "null", Arguments: "arguments"}[v.Kind]
	if v.Kind == Nixpkgs {
		text = strings.Join(append([]string{"pkgs"}, v.Path...), ".")
	}
	if v.Output != "" {
		text += " output " + v.Output
	}
	if v.Getter != nil {
		text += " getter " + v.Getter[0]
	}
	if v.Lookalike {
		text += " lookalike"
	} else if v.Overridden {
		text += " overridden"
	}
	if v.Doubtful {
		text += " doubtful"
	}
	return text
}

func TestOf(t *testing.T) {
	for source, want := range map[string]string{
		// Arguments.
		`{ cudnn }: «cudnn»`:                           "pkgs.cudnn",
		`{ cudnn ? null }: «cudnn»`:                    "pkgs.cudnn",
		`{ pkgs, c ? pkgs.cudnn }: «c»`:                "pkgs.cudnn",
		`{ cudnn ? "yes" }: «cudnn»`:                   "pkgs.cudnn",
		`{ cudaPackages ? { } }: «cudaPackages.cudnn»`: "pkgs.cudaPackages.cudnn",
		`{ cudnn }: if cudnn then «cudnn» else 1`:      "unknown",
		`{ cudnn, ... }@args: «args.cudnn»`:            "pkgs.cudnn",
		`{ clangStdenv }: «clangStdenv.lib»`:           "pkgs.lib",
		`{ stdenv }: «stdenv.cc.cc.lib»`:               "pkgs.stdenv.cc.cc.lib",
		`{ cuda_cudart }: «cuda_cudart»`:               "pkgs.cudaPackages.cuda_cudart",
		`{ cudnn }: map (cudnn: «cudnn») [ 1 ]`:        "pkgs.cudnn lookalike",

		// Bindings.
		`{ pkgs }: let a = pkgs; b = a.cudnn; in «b»`:        "pkgs.cudnn",
		`{ cudnn }: rec { a = cudnn; b = «a»; }`:             "pkgs.cudnn",
		`{ cudnn }: { cudnn = 1; b = «cudnn»; }`:             "pkgs.cudnn",
		`{ cudnn }: rec { cudnn = 1; b = «cudnn»; }`:         "literal",
		`{ cudnn }: let inherit cudnn; in «cudnn»`:           "pkgs.cudnn",
		`{ pkgs }: let inherit (pkgs.stdenv) lib; in «lib»`:  "pkgs.lib",
		`{ cudnn }: let s = { a = cudnn; }; in «s.a»`:        "pkgs.cudnn",
		`{ f }: let cudnn = f.mkDerivation { }; in «cudnn»`:  "pkgs.cudnn lookalike",
		`let a = b; b = a; in «a»`:                           "unknown",
		`{ pkgs }: let n = "cudnn"; in «pkgs.${n}»`:          "pkgs.cudnn",
		`{ pkgs }: let n = "cudnn"; in «pkgs."${n}"»`:        "pkgs.cudnn",
		`{ pkgs, n }: «pkgs.${n}»`:                           "unknown",
		`{ c, stdenv, s2 }: «(if c then stdenv else 1).lib»`: "unknown",

		// With.
		`{ pkgs }: with pkgs; «cudnn»`:                        "pkgs.cudnn",
		`{ pkgs }: with pkgs; with cudaPackages; «cudnn»`:     "pkgs.cudaPackages.cudnn",
		`{ pkgs }: with pkgs; with lib; «cudnn»`:              "pkgs.cudnn",
		`{ pkgs }: with pkgs; with { cudnn = 1; }; «cudnn»`:   "literal",
		`{ pkgs }: x: with pkgs; with x; «cudnn»`:             "pkgs.cudnn doubtful",
		`{ cudnn, cudaPackages }: with cudaPackages; «cudnn»`: "pkgs.cudnn",

		// Package sets.
		`{ pkgs }: «pkgs.buildPackages.pkgs.cudnn»`:                      "pkgs.cudnn",
		`final: prev: { a = «prev.cudnn»; }`:                             "pkgs.cudnn",
		`self: super: { a = «self.cudaPackages.nccl»; }`:                 "pkgs.cudaPackages.nccl",
		`final: prev: { cudnn = prev.fetchurl { }; a = «final.cudnn»; }`: "pkgs.cudnn lookalike",
		`«(import <nixpkgs> { }).cudnn»`:                                 "pkgs.cudnn",
		`«import <nixpkgs/lib>»`:                                         "pkgs.lib",
		`«(import ./own.nix { }).cudnn»`:                                 "pkgs.cudnn lookalike",
		`{ nixpkgs }: s: «nixpkgs.legacyPackages.${s}.cudnn»`:            "pkgs.cudnn",
		`{ nixpkgs }: «nixpkgs.legacyPackages.x86_64-linux.cudnn»`:       "pkgs.cudnn",

		`{ pkgs }: «(pkgs // { a = 1; }).cudnn»`:                                         "pkgs.cudnn",
		`let p = f 1; in p.mkShell { a = «p.cudatoolkit»; }`:                             "pkgs.cudatoolkit",
		`{ targetPkgs = p: [ «p.cudatoolkit» ]; }`:                                       "pkgs.cudatoolkit",
		`[ (self: super: «super.version») ]`:                                             "unknown",
		`{ overlays = [ (a: b: { c = «b.zlib»; }) ]; }`:                                  "pkgs.zlib",
		`{ inputs.gpu.url = "github:NixOS/nixpkgs"; outputs = { gpu }: «gpu»; }`:         "pkgs",
		`{ inputs.nixpkgs-x.url = "github:a/b"; outputs = { nixpkgs-x }: «nixpkgs-x»; }`: "unknown",

		// Choices and a derivation's own attributes.
		`{ pkgs, c }: «if c then pkgs.cudnn else pkgs.nccl»`:                            "unknown",
		`{ pkgs, c }: «if c then 1 else pkgs.cudnn»`:                                    "pkgs.cudnn overridden",
		`{ pkgs, c }: «c.a or pkgs.cudnn»`:                                              "pkgs.cudnn overridden",
		`{ s, cudnn }: s.mkDerivation (f: { passthru.a = cudnn; b = «f.passthru.a»; })`: "pkgs.cudnn",
		`{ s, cudnn }: «(s.mkDerivation { passthru = { a = cudnn; }; }).a»`:             "pkgs.cudnn",

		// Overrides and outputs.
		`{ cudnn }: «cudnn.override { }»`:                            "pkgs.cudnn overridden",
		`{ cudnn }: «cudnn.overrideAttrs (_: { src = ./.; })»`:       "made",
		`{ cudnn }: «cudnn.dev»`:                                     "pkgs.cudnn output dev",
		`{ lib, cudnn }: «lib.getDev cudnn»`:                         "pkgs.cudnn getter dev",
		`{ lib, cudnn }: «lib.getOutput "static" cudnn»`:             "pkgs.cudnn getter static",
		`{ overrideCC, stdenv, gcc }: «(overrideCC stdenv gcc).lib»`: "pkgs.lib",
	} {
		file, e := marked(t, source)
		if got := describe(file.Of(e)); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestDependsOn(t *testing.T) {
	for source, want := range map[string]bool{
		`let x = «1»; in x`:                 true,
		`let x = a; a = b; b = «1»; in x`:   true,
		`let x = a; a = [ x «1» ]; in x`:    true,
		`{ x ? a, a ? «1» }: x`:             true,
		`let x = 1; in [ x «1» ]`:           false,
		`let x = 1; a = [ x «1» ]; in a`:    false,
		`let x = b; a = «b»; b = 1; in x a`: false,
	} {
		file, e := marked(t, source)
		// The answer must not rest on what was asked before.
		for _, ref := range file.Scopes.References() {
			fresh := New(file.File)
			fresh.DependsOn(file.Scopes.Resolve(ref).Binding, e)
			if got := fresh.DependsOn(file.Scopes.Lookup(e, "x").Binding, e); got != want {
				t.Errorf("%s, after %s: got %t", source, scope.Name(ref), got)
			}
		}
	}
}
