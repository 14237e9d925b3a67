package resolve_test

import (
	"slices"
	"strings"
	"testing"

	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/testproject"
)

const target catalog.Release = 2605

func ask(t *testing.T, text string, question resolve.Question) resolve.Answer {
	t.Helper()
	project := testproject.New(t, text)
	locks := func(_, input string) (catalog.Release, bool) { return 2305, input == "locked" }
	resolver := resolve.New(resolve.NewIndex(callers.NewFinder(project), locks), project.File, catalog.BuiltIn(target))
	return resolver.Of(resolve.Use{File: project.File, Node: project.Marked, Question: question})
}

// describe lists the sources in a form that does not depend on the order of the routes.
func describe(answer resolve.Answer) string {
	var sources []string
	for _, source := range answer {
		text := [...]string{strings.Join(source.Value.Path, "."), "doubt", "own", "nobody"}[source.Owner]
		if source.Owner == resolve.Nixpkgs && source.Release != target {
			text += "@" + source.Release.String()
		}
		sources = append(sources, text)
	}
	slices.Sort(sources)
	return strings.Join(slices.Compact(sources), " | ")
}

const (
	// callee ends a project whose a.nix takes cudnn.
	callee    = "\n-- a.nix --\n{ cudnn }: «cudnn»"
	ownCuDNN  = "(final: _: { cudnn = final.callPackage ./own.nix { }; })"
	pinsCuDNN = "(_: prev: { inherit (prev.cudaPackages_12_6) cudnn; })"
	cudaScope = `{ lib, pkgs }: lib.makeScope pkgs.newScope (own: { cudaMajorVersion = "12"; cudaMajorMinorVersion = "12.4"; `
)

func TestPackages(t *testing.T) {
	for _, c := range []struct{ name, project, want string }{
		{"no caller", `{ cudnn }: «cudnn»`, "cudnn"},
		{"an empty default", `{ cudaPackages ? { } }: «cudaPackages.cudnn»`, "cudaPackages.cudnn"},
		{"a default that callPackage overrides", `{ a, cudatoolkit ? a.mkDerivation { } }: «cudatoolkit»`, "cudatoolkit"},
		{"a default that stays in force", `{ a, cudnn ? a.mkDerivation { } }: «cudnn»`, "own"},
		{"a pin by a caller", `{ pkgs }: pkgs.callPackage ./a.nix { inherit (pkgs.cudaPackages_12_6) cudnn; }` + callee, "cudaPackages_12_6.cudnn"},
		{"one caller of two passes its own", `{ pkgs }: [ (pkgs.callPackage ./a.nix { }) (import ./a.nix { cudnn = pkgs.runCommand "a" { } ""; }) ]` + callee, "cudnn | own"},
		{"an override passes nixpkgs'", `{ pkgs }: (pkgs.callPackage ./a.nix { cudnn = pkgs.fetchurl { }; }).override { inherit (pkgs.cudaPackages) cudnn; }` + callee, "cudaPackages.cudnn | own"},
		{"arguments handed on", "{ pkgs }: import ./b.nix { cudnn = pkgs.fetchurl { }; }\n-- b.nix --\n{ ... }@args: import ./a.nix args" + callee, "own"},
		{"a caller passes what is out of view", `{ f }: import ./a.nix { cudnn = f 1; }` + callee, "doubt"},

		{"an overlay that nothing applies", ownCuDNN + callee, "cudnn"},
		{"an overlay on another set", `[ (import <nixpkgs> { overlays = [ ` + ownCuDNN + ` ]; }) ((import <nixpkgs> { }).callPackage ./a.nix { }) ]` + callee, "cudnn"},
		{"an overlay on import", `(import <nixpkgs> { overlays = [ ` + ownCuDNN + ` ]; }).callPackage ./a.nix { }` + callee, "own"},
		{"the last overlay wins", `(import <nixpkgs> { overlays = [ ` + ownCuDNN + pinsCuDNN + ` ]; }).callPackage ./a.nix { }` + callee, "cudaPackages_12_6.cudnn"},
		{"a conditional overlay", `{ c, lib }: (import <nixpkgs> { overlays = lib.optional c ` + ownCuDNN + `; }).callPackage ./a.nix { }` + callee, "doubt | own"},
		{"through the Python set", `{ pkgs }: (pkgs.extend ` + ownCuDNN + `).python3Packages.callPackage ./a.nix { }` + callee, "own"},
		{"prev lies below", `final: prev: { cudnn = final.fetchurl { }; a = «prev.cudnn»; }`, "cudnn"},
		{"prev's callPackage sees final", `final: prev: { cudnn = final.fetchurl { }; a = prev.callPackage ./a.nix { }; }` + callee, "own"},
		{"the toolkit follows the set", `{ pkgs }: «(pkgs.extend (f: _: { cudaPackages = f.cudaPackages_12_6; })).cudatoolkit»`, "cudaPackages_12_6.cudatoolkit"},
		{"but not a merged one", `{ pkgs }: «(pkgs // { cudaPackages = pkgs.cudaPackages_12_6; }).cudatoolkit»`, "cudatoolkit"},
		{"another module's overlay", "{ nixpkgs.overlays = [ " + ownCuDNN + " ]; }\n-- m.nix --\n{ pkgs, ... }: { a = «pkgs.cudnn»; }", "doubt | own"},
		{"a Haskell overlay", "{ pkgs }: pkgs.haskellPackages.override { overrides = " + ownCuDNN + "; }\n-- m.nix --\n{ pkgs, ... }: { a = «pkgs.cudnn»; }", "cudnn"},
		{"a folder of packages", "{ pkgs }: «(pkgs.extend (f: _: builtins.mapAttrs (n: _: 1) (builtins.readDir ./p))).cudnn»\n-- p/cudnn/default.nix --\n1", "own"},

		{"a folder less one entry", "{ pkgs }: «(pkgs.extend (f: _: builtins.mapAttrs (n: _: 1) (removeAttrs (builtins.readDir ./p) [ \"cudnn\" ]))).cudnn»\n-- p/cudnn/default.nix --\n1", "doubt | own"},
		{"a folder that is a scope", byFolder("newScope") + "\n-- p/ml/cudnn.nix --\n1\n-- p/ml/a.nix --\n{ cudnn }: «cudnn»", "own"},
		{"the scope of another folder", byFolder("newScope") + "\n-- p/ml/cudnn.nix --\n1\n-- p/a.nix --\n{ cudnn }: «cudnn»", "cudnn"},
		{"a folder that is no scope", byFolder("") + "\n-- p/cudnn.nix --\n1\n-- p/a.nix --\n{ cudnn }: «cudnn»", "cudnn"},
		{"a module's overlay under mkIf", `{ pkgs, lib, c, ... }: { config = lib.mkIf c { nixpkgs.overlays = [ ` + ownCuDNN + ` ]; a = «pkgs.cudnn»; }; }`, "doubt | own"},
		{"another module's overlay imports its set", "{ nixpkgs.overlays = [ (f: _: import ./p.nix f) ]; }\n-- p.nix --\np: { cudnn = p.fetchurl { }; }\n-- m.nix --\n{ pkgs, ... }: { a = «pkgs.cudnn»; }", "doubt | own"},

		{"generated names", overlaid(`f: p: p.lib.genAttrs [ "cudnn" ] (n: f.fetchurl { })`), "own"},
		{"other generated names", overlaid(`f: p: p.lib.genAttrs [ "b" ] (n: f.fetchurl { })`), "cudnn"},
		{"generated values", overlaid(`f: p: p.lib.genAttrs [ "cudnn" ] (n: p.cudaPackages_12_6.${n})`), "doubt"},
		{"picked from a CUDA set", overlaid(`f: p: p.lib.filterAttrs (n: _: true) p.cudaPackages_12_6`), "doubt"},
		{"others picked from a CUDA set", overlaid(`f: p: p.lib.getAttrs [ "nccl" ] p.cudaPackages_12_6`), "cudnn"},
		{"removed from the overlay", overlaid(`f: p: removeAttrs { cudnn = f.fetchurl { }; } [ "cudnn" ]`), "cudnn"},
		{"mapped from a CUDA set", overlaid(`f: p: { b = 1; } // builtins.mapAttrs (_: v: v) p.cudaPackages_12_6 // p.g 1`), "doubt"},
		{"pairs that have the name", overlaid(`f: p: builtins.listToAttrs [ { name = "cudnn"; value = p.b; } ]`), "doubt"},
		{"pairs that only use CUDA", overlaid(`f: p: builtins.listToAttrs [ { name = "b"; value = p.cudaPackages; } ]`), "cudnn"},
		{"a computed name", overlaid(`let n = "cudnn"; in f: p: { ${n} = p.b; }`), "doubt"},
		{"from a computed set", overlaid(`f: p: { cudnn = p.${p.b}.cudnn; }`), "doubt"},
		{"made by a function out of view", overlaid(`pkgs.g [ "cudnn" ]`), "doubt"},
		{"made of other names", overlaid(`pkgs.g [ "b" ]`), "cudnn"},

		{"only a test calls it", "1\n-- tests/t.nix --\n{ pkgs }: import ../a.nix { cudnn = pkgs.fetchurl { }; }" + callee, "cudnn | own"},
		{"only a check calls it", `{ pkgs }: { checks.a = import ./a.nix { cudnn = pkgs.fetchurl { }; }; }` + callee, "cudnn | own"},
		{"a test calls its own helper", "1\n-- tests/t.nix --\n{ pkgs }: import ./a.nix { cudnn = pkgs.fetchurl { }; }\n-- tests/a.nix --\n{ cudnn }: «cudnn»", "own"},

		{"a scope", `{ lib, pkgs }: lib.makeScope pkgs.newScope (s: { inherit (pkgs.cudaPackages_12_6) cudnn; a = s.callPackage ./a.nix { }; })` + callee, "cudaPackages_12_6.cudnn"},
		{"a CUDA scope of the project", cudaScope + `a = own.callPackage ./a.nix { }; })` + callee, "own"},
		{"the CUDA scope of a checkout", cudaScope + "a = own.callPackage ./a.nix { }; })\n-- pkgs/top-level/all-packages.nix --\n1" + callee, "cudaPackages.cudnn"},

		{"either branch", `{ pkgs, c }: «if c then pkgs.cudaPackages_12_6.cudnn else pkgs.cudaPackages.cudnn»`, "cudaPackages.cudnn | cudaPackages_12_6.cudnn"},
		{"an inner with in view", "{ pkgs }: with pkgs; with import ./h.nix; «cudatoolkit»\n-- h.nix --\n{ a = 1; }", "cudatoolkit"},
		{"an inner with out of view", `{ pkgs }: with pkgs; with import ./h.nix; «cudatoolkit»`, "doubt"},
		{"what a package hands on", `{ stdenv, cudaPackages_12_6 }: «(stdenv.mkDerivation { passthru.cudnn = cudaPackages_12_6.cudnn; }).cudnn»`, "cudaPackages_12_6.cudnn"},
		{"a version that is named as a package", "«(import ./v.nix).cudnn»\n-- v.nix --\n{ cudnn = \"9\"; }", "nobody"},
		{"a cycle", `let a = b // { }; b = a // { }; in «a.cudaPackages.cudnn»`, ""},

		{"the only input", flake(`gpu.url = "github:NixOS/nixpkgs/nixos-22.11";`), "cudatoolkit"},
		{"a second input", flake(`nixpkgs.url = "a"; gpu.url = "github:NixOS/nixpkgs/nixos-22.11";`), "cudatoolkit@22.11"},
		{"one that follows", flake(`nixpkgs.url = "a"; gpu.follows = "nixpkgs";`), "cudatoolkit"},
		{"one of no known release", flake(`nixpkgs.url = "a"; gpu.url = "github:NixOS/nixpkgs/0123abc";`), "doubt"},
		{"one that is locked", strings.ReplaceAll(flake(`nixpkgs.url = "a"; gpu.url = "github:NixOS/nixpkgs/0123abc";`), "gpu", "locked"), "cudatoolkit@23.05"},
		{"another flake", flake(`gpu.url = "github:a/b";`), "doubt"},
		{"another flake's CUDA overlay", outputs(`«(import nixpkgs { overlays = [ other.overlays.cuda ]; }).cudatoolkit»`), "doubt"},
		{"another flake's other overlay", outputs(`«(import nixpkgs { overlays = [ other.overlays.default ]; }).cudatoolkit»`), "cudatoolkit"},
		{"an export beside another", outputs(`{ overlays.a = `+pinsCuDNN+`; overlays.b = f: _: { a = f.callPackage ./a.nix { }; }; }`) + callee, "cudaPackages_12_6.cudnn | cudnn"},
		{"an export beside a computed overlay", outputs(`{ overlays.a = f: p: p.lib.getAttrs [ "cudnn" ] p.cudaPackages_12_6; overlays.b = f: _: { a = f.callPackage ./a.nix { }; }; }`) + callee, "doubt"},
		{"self for each system", outputs(`other.lib.eachDefaultSystem (s: { packages.b = other.fetchurl { }; a = import ./a.nix { cudnn = self.packages.${s}.b; }; })`) + callee, "own"},
		{"self's outputs", outputs(`{ b = other.fetchurl { }; a = import ./a.nix { cudnn = self.outputs.b; }; }`) + callee, "own"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(ask(t, c.project, resolve.Package)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// overlaid is a project that calls a.nix from a set with one overlay.
func overlaid(overlay string) string {
	return "{ pkgs }: (pkgs.extend (" + overlay + ")).callPackage ./a.nix { }" + callee
}

func byFolder(more string) string {
	return "{ pkgs }: pkgs.lib.packagesFromDirectoryRecursive { inherit (pkgs) callPackage " + more + "; directory = ./p; }"
}

func outputs(body string) string {
	return "1\n-- flake.nix --\n{ outputs = { self, nixpkgs, other }: " + body + "; }"
}

func flake(inputs string) string {
	return "1\n-- flake.nix --\n{ inputs = { " + inputs + " }; outputs = { gpu, ... }: «gpu.legacyPackages.x86_64-linux.cudatoolkit»; }"
}

func TestNames(t *testing.T) {
	const takesHook = "\n-- a.nix --\n{ «addOpenGLRunpath» }: 1"
	for _, c := range []struct{ name, project, want string }{
		{"callPackage", `{ pkgs }: pkgs.callPackage ./a.nix { }` + takesHook, "addOpenGLRunpath"},
		{"the successor is passed", `{ pkgs }: import ./a.nix { addOpenGLRunpath = pkgs.addDriverRunpath; }` + takesHook, "addDriverRunpath"},
		{"something else is passed", `{ pkgs }: import ./a.nix { addOpenGLRunpath = pkgs.hello; }` + takesHook, "nobody"},
		{"an overlay brings it back", `f: _: { addOpenGLRunpath = f.addDriverRunpath; a = f.callPackage ./a.nix { }; }` + takesHook, "own"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(ask(t, c.project, resolve.Name)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestVerdict(t *testing.T) {
	main, other := resolve.Source{Release: target}, resolve.Source{Release: 2211}
	doubt, own := resolve.Source{Owner: resolve.InDoubt}, resolve.Source{Owner: resolve.Project}
	for _, c := range []struct {
		name           string
		answer         resolve.Answer
		owner          resolve.Owner
		judged, isFree bool
	}{
		{"nixpkgs alone", resolve.Answer{main}, resolve.Nixpkgs, true, true},
		{"nixpkgs on some route", resolve.Answer{own, doubt, main}, resolve.Nixpkgs, true, false},
		{"doubt before silence", resolve.Answer{own, doubt}, resolve.InDoubt, true, false},
		{"own on every route", resolve.Answer{own}, resolve.Project, true, false},
		{"two releases", resolve.Answer{other, main}, resolve.Nixpkgs, true, false},
		{"another release", resolve.Answer{own, other}, resolve.Nixpkgs, false, false},
	} {
		source, judged := c.answer.Verdict(target)
		if isFree := c.answer.Obstacle(target) == nil; source.Owner != c.owner || judged != c.judged || isFree != c.isFree {
			t.Errorf("%s: got owner %d, judged %t, free to fix %t", c.name, source.Owner, judged, isFree)
		}
	}
}

func TestEvidenceNamesTheDefinitionAndTheCall(t *testing.T) {
	answer := ask(t, "{ pkgs }:\nlet own = pkgs.fetchurl { };\nin import ./a.nix { cudnn = own; }"+callee, resolve.Package)
	if want := "it is defined at default.nix:2, and the call at default.nix:3 passes it"; answer[0].Evidence != want {
		t.Errorf("got %q, want %q", answer[0].Evidence, want)
	}
}
