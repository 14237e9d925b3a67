package callers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/testproject"
)

// callee ends a project whose a.nix is the function that is asked about.
const callee = "\n-- a.nix --\n«{ cudnn }: 1»"

type row struct{ name, project, want string }

// A question describes each thing that it finds about a function.
type question func(*callers.Finder, callers.Function) []string

// run compares the answers, sorted and without repeats, with each row's.
func run(t *testing.T, ask question, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			project := testproject.New(t, r.project)
			lambda, ok := project.Marked.(*nixparse.Lambda)
			if !ok {
				t.Fatal("the marked node is no function")
			}
			found := ask(callers.NewFinder(project), callers.Function{File: project.File, Lambda: lambda})
			slices.Sort(found)
			if got := strings.Join(slices.Compact(found), " | "); got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
		})
	}
}

func describe(calls []callers.Call) []string {
	var texts []string
	for _, call := range calls {
		text := [...]string{"direct", "filled", "override", "module", "assumed", "opaque"}[call.Kind]
		if call.Shared {
			text = "shared " + text
		}
		if call.Args != nil {
			text += " " + call.File.Text(call.Args)
		}
		texts = append(texts, text)
	}
	return texts
}

func calls(f *callers.Finder, fn callers.Function) []string {
	return describe(f.Calls(fn.File, fn.Lambda))
}

func TestCallsWithinAFile(t *testing.T) {
	run(t, calls, []row{
		{"at once", `(«{ a }: a») x`, "direct x"},
		{"unused", `let f = «{ a }: a»; in 1`, ""},
		{"by two names", `let f = «{ a }: a»; g = f; in [ (f x) (g y) ]`, "direct x | direct y"},
		{"curried", `let f = v: «{ a }: a»; in f 1 x`, "direct x"},
		{"behind an assertion", `(assert c; «{ a }: a») x`, "direct x"},
		{"one of two branches", `(if c then «{ a }: a» else g) x`, "shared direct x"},
		{"a default", `{ f ? «{ a }: a» }: f x`, "shared direct x"},
		{"selected", `let s.t.f = «{ a }: a»; in [ (s.t.f x) (s.t.g y) ]`, "direct x"},
		{"selected by a computed name", `let s = { f = «{ a }: a»; }; in s.${n} x`, "shared direct x"},
		{"the default of a selection", `(s.f or («{ a }: a»)) x`, "shared direct x"},
		{"bound to a computed name", `{ ${n} = «{ a }: a»; }`, "opaque"},
		{"the body of a with", `(with s; «{ a }: a») x`, "direct x"},
		{"supplied by a with", `with { f = «{ a }: a»; }; [ (f x) (let f = g; in f y) ]`, "direct x"},
		{"inherited from a set", `let s = { f = «{ a }: a»; }; inherit (s) f g; in [ (f x) (g y) ]`, "direct x"},
		{"inherited from the scope", `let f = «{ a }: a»; in { inherit f; }.f x`, "direct x"},
		{"an old let", `(let { body = «{ a }: a»; }) x`, "direct x"},
		{"merged", `({ f = «{ a }: a»; } // s).f x`, "direct x"},
		{"piped", `x |> («{ a }: a»)`, "opaque"},
		{"passed to a function in view", `let use = { f }: f x; in use { f = «{ a }: a»; }`, "shared direct x"},
		{"passed out of view", `use («{ a }: a»)`, "opaque"},
		{"asked for its arguments", `let f = «{ a }: a»; in builtins.functionArgs f`, ""},
		{"made overridable", `lib.makeOverridable («{ a }: a») x`, "direct x"},
		{"wrapped without end", `let f = «{ a }: a»; s = [ f s ]; in 1`, "opaque"},
	})
}

func TestCallsAcrossFiles(t *testing.T) {
	const inFolder = "\n-- p/a/default.nix --\n«{ cudnn }: 1»"
	run(t, calls, []row{
		{"no caller", `1` + callee, "assumed"},
		{"exported in a set", `{ f = «{ a }: a»; }`, "opaque"},
		{"import", `import ./a.nix x` + callee, "direct x"},
		{"callPackage", `pkgs.callPackage ./a.nix x` + callee, "filled x"},
		{"callPackageWith", `lib.callPackageWith pkgs ./a.nix x` + callee, "filled x"},
		{"callPackage without its set", `callPackage ./a.nix` + callee, "shared filled"},
		{"a module", `{ imports = [ ./a.nix ]; }` + callee, "module"},
		{"read as text", `builtins.readFile ./a.nix` + callee, "assumed"},
		{"a folder", `import ./p/a x` + inFolder, "direct x"},
		{"a root that is passed", "import ./b.nix { root = ./.; }\n-- b.nix --\n{ root }: import (root + \"/a.nix\") x" + callee, "direct x"},
		{"a root in a variable", `let root = ./p; in import (root + "/a") x` + inFolder, "direct x"},
		{"a flake's self", "1\n-- flake.nix --\n{ outputs = { self, other }: [ (import \"${self}/a.nix\" x) (import \"${other}/a.nix\" y) ]; }" + callee, "direct x"},
		{"a computed name", `callPackage ./p/${n} x` + inFolder, "shared filled x"},
		{"every file of a folder", `map (p: import p x) (lib.filesystem.listFilesRecursive ./p)` + inFolder, "shared direct x"},
		{"packages by folder", `lib.packagesFromDirectoryRecursive { directory = ./p; }` + inFolder, "shared filled"},
		{"a loop over a list", `lib.forEach [ ./a.nix ] (p: callPackage p x)` + callee, "shared filled x"},
		{"a loop over a set", `mapAttrs (_: p: callPackage p x) { b = ./a.nix; }` + callee, "shared filled x"},
		{"a loop over a set's values", `map (p: callPackage p x) (attrValues { b = ./a.nix; })` + callee, "shared filled x"},
		{"a loop out of view", `mapAttrs load { b = ./a.nix; }` + callee, "opaque"},
		{"a loader", "import ./l.nix { dir = ./p; }\n-- l.nix --\n{ dir }: mapAttrs (n: _: callPackage (dir + \"/${n}\") x) (readDir dir)" + inFolder, "shared filled x"},
	})
}

// further describes the calls that WithOverrides adds for the argument cudnn.
func further(f *callers.Finder, fn callers.Function) []string {
	known := f.Calls(fn.File, fn.Lambda)
	return describe(f.WithOverrides(known, "cudnn")[len(known):])
}

func TestOverrides(t *testing.T) {
	const (
		made    = `(callPackage ./a.nix { })`
		args    = `{ cudnn = 1; }`
		inOther = "\n-- b.nix --\n{ pkgs }: "
	)
	run(t, further, []row{
		{"on the call", made + `.override ` + args + callee, "override " + args},
		{"after overrideAttrs", `(` + made + `.overrideAttrs f).override ` + args + callee, "override " + args},
		{"by an overlay's name", `final: prev: { b = final.callPackage ./a.nix { }; }` + inOther + `pkgs.b.override ` + args + callee, "override " + args},
		{"of nixpkgs' package of that name", `{ b = ` + made + `; }` + inOther + `pkgs.b.override ` + args + callee, ""},
		{"through a helper", `let pin = p: p.override ` + args + `; in pin ` + made + callee, "override " + args},
		{"with a named set", `let s = ` + args + `; in ` + made + `.override s` + callee, "override s"},
		{"with a set that is put together", made + `.override (recursiveUpdate s (genAttrs [ "cudnn" ] f))` + callee, `override (recursiveUpdate s (genAttrs [ "cudnn" ] f))`},
		{"of who knows what, with the name removed", `[ ` + made + ` ((f 1).override (removeAttrs ` + args + ` [ "cudnn" ])) ]` + callee, ""},
		{"put aside", `let inherit ` + made + ` override; in override ` + args + callee, "override " + args},
		{"of a file's value", made + inOther + `(import (./. + "/default.nix")).override ` + args + callee, "override " + args},
		{"in a loop", `map (p: p.override ` + args + `) [ ` + made + ` (callPackage ./c.nix { }) ]` + callee, "shared override " + args},
		{"by a loop's key", `final: prev: mapAttrs (_: p: final.callPackage p { }) { b = ./a.nix; }` + inOther + `pkgs.b.override ` + args + callee, "shared override " + args},
		{"of who knows what", `[ ` + made + ` ((f 1).override ` + args + `) ]` + callee, "opaque " + args},
		{"of who knows what, with another name", `[ ` + made + ` ((f 1).override { b = 1; }) ]` + callee, ""},
		{"through passthru", `(mkDerivation { passthru.b = ` + made + `; }).b.override ` + args + callee, "override " + args},
		{"through a builder's attribute", `(mkDerivation (_: { b = ` + made + `; })).b.override ` + args + callee, "override " + args},
		{"through overrideAttrs", `(w.overrideAttrs (_: { passthru.b = ` + made + `; })).b.override ` + args + callee, "shared override " + args},
		{"of another wrapper's member", `[ (mkDerivation { passthru.b = ` + made + `; }) ((mkDerivation { passthru.b = callPackage ./c.nix { }; }).b.override ` + args + `) ]` + callee, ""},
		{"of the member of a wrapper out of view", `mkDerivation { passthru.b = ` + made + `; }` + inOther + `pkgs.w.b.override ` + args + callee, "opaque " + args},
		{"of a member that was an argument", "callPackage ./w.nix { c = " + made + "; }\n-- w.nix --\n{ c }: mkDerivation { passthru.b = c; }" + inOther + `pkgs.w.b.override ` + args + callee, "opaque " + args},
		{"of a member that an overlay renames", `final: prev: { w = mkDerivation { passthru.b = ` + made + `; }; c = prev.w.b; }` + inOther + `pkgs.c.override ` + args + callee, "opaque " + args},
		{"of a member that a with supplies", `mkDerivation { passthru.b = ` + made + `; }` + inOther + `with pkgs.w; b.override ` + args + callee, "opaque " + args},
		{"of the package that a test is named for", "mkDerivation { passthru.tests = { python = " + made + "; }; }\n-- pkgs/top-level/all-packages.nix --\n{ python }: python.override " + args + callee, ""},
		{"in an overlay's nested set", `final: prev: { my = { b = ` + made + `; }; }` + inOther + `pkgs.my.b.override ` + args + callee, "opaque " + args},
	})
}

func TestCallsOfUnknownPaths(t *testing.T) {
	const (
		args   = `{ cudnn = 1; }`
		opaque = "opaque " + args
		deep   = "\n-- p/q/a.nix --\n«{ cudnn }: 1»"
	)
	run(t, further, []row{
		{"callPackage", `{ at }: callPackage (at 1) ` + args + callee, opaque},
		{"import", `{ at }: import (at 1) ` + args + callee, opaque},
		{"a helper of the same file", `let at = n: ./. + "/${n}"; in callPackage (at (f 1)) ` + args + deep, opaque},
		{"after a comment", "{ at }:\n# The import of a tool.\nbuiltins.import\n  (at 1)\n  " + args + callee, opaque},
		{"by another name", `{ at }: let call = pkgs.callPackage; in call (at 1) ` + args + callee, opaque},
		{"a callPackage of the project's", `{ at, callGPUPackage }: callGPUPackage (at 1) ` + args + callee, opaque},
		{"inherited", `{ at }: let inherit (pkgs) callPackage; in callPackage (at 1) ` + args + callee, opaque},
		{"a path that is added to", `callPackage (./p + n) ` + args + deep, opaque},
		{"a string", `{ dir, n }: callPackage "${dir}/${n}" ` + args + deep, opaque},
		{"called later", `{ at }: let f = callPackage (at 1); in f ` + args + callee, opaque},
		{"curried", `{ at }: import (at 1) 2 ` + args + "\n-- a.nix --\nv: «{ cudnn }: 1»", opaque},
		{"arguments from another file", "{ at }: import ./l.nix { inherit at; extra = " + args + "; }\n-- l.nix --\n{ at, extra }: callPackage (at 1) extra" + callee, "opaque extra"},
		{"a helper that loads", `{ my }: my.load "q/a" ` + args + deep, opaque},
		{"a helper that loads another file", `{ my }: my.load "q/b" ` + args + deep, ""},
		{"a name with slashes", `callPackage ./p/${n} ` + args + deep, opaque},
		{"in another folder", `callPackage ./r/${n} ` + args + deep, ""},
		{"in a download", `callPackage "${fetchGit { }}/a.nix" ` + args + callee, ""},
		{"one of some other paths", `map (p: callPackage p ` + args + `) [ ./b.nix ./c.nix ]` + callee, ""},
		{"without the argument", `{ at }: callPackage (at 1) { }` + callee, ""},
		{"with an argument that it lacks", `{ at }: callPackage (at 1) { cudnn = 1; b = 2; }` + callee, ""},
		{"without an argument that it needs", `{ at }: import (at 1) ` + args + "\n-- a.nix --\n«{ cudnn, b }: 1»", ""},
	})
}

func TestArguments(t *testing.T) {
	passed := func(f *callers.Finder, fn callers.Function) []string {
		var texts []string
		for _, call := range f.Calls(fn.File, fn.Lambda) {
			args := f.Arguments(call)
			for _, argument := range args.AllNamed("cudnn") {
				texts = append(texts, fmt.Sprintf("%s shared=%t", argument.Set.File.Text(argument.Name.Parent()), argument.Set.Shared))
			}
			if args.Unseen {
				texts = append(texts, "unseen")
			}
			if len(args.Forwards) > 0 {
				texts = append(texts, "forwarded")
			}
		}
		return texts
	}
	run(t, passed, []row{
		{"a literal", `import ./a.nix { cudnn = 1; }` + callee, "cudnn = 1; shared=false"},
		{"merged with what is out of view", `import ./a.nix ({ cudnn = 1; } // f 1)` + callee, "cudnn = 1; shared=false | unseen"},
		{"either branch", `import ./a.nix (if c then { cudnn = 1; } else { cudnn = 2; })` + callee, "cudnn = 1; shared=false | cudnn = 2; shared=false"},
		{"a set that others use", `let s = { cudnn = 1; }; in [ (import ./a.nix s) (f s) ]` + callee, "cudnn = 1; shared=true"},
		{"from a table", `let t = { a = { cudnn = 1; }; b = { cudnn = 2; }; }; in import ./a.nix t.a` + callee, "cudnn = 1; shared=true"},
		{"from the caller's caller", `let f = { s }: import ./a.nix s; in f { s = { cudnn = 1; }; }` + callee, "cudnn = 1; shared=false"},
		{"handed on whole", `{ cudnn, ... }@args: import ./a.nix args` + callee, "forwarded"},
	})
}

func TestApplications(t *testing.T) {
	ways := func(f *callers.Finder, fn callers.Function) []string {
		var texts []string
		for _, application := range f.Applications(fn.File, fn.Lambda) {
			texts = append(texts, [...]string{"import", "extension", "scope", "module", "export", "python", "cuda", "other", "out of view"}[application.Way])
		}
		return texts
	}
	const overlay = `(«final: prev: { }»)`
	run(t, ways, []row{
		{"nothing applies it", overlay, ""},
		{"on import", `import <nixpkgs> { overlays = [ ` + overlay + ` ]; }`, "import"},
		{"composed", `pkgs.extend (lib.composeManyExtensions [ ` + overlay + ` ])`, "extension"},
		{"a scope", `lib.makeScope newScope («self: { }»)`, "scope"},
		{"a module", `{ nixpkgs.overlays = [ ` + overlay + ` ]; }`, "module"},
		{"a flake", "1\n-- flake.nix --\n{ outputs = _: { overlays.default = " + overlay + "; }; }", "export"},
		{"Python", `python.override { packageOverrides = ` + overlay + `; }`, "python"},
		{"passed out of view", `f ` + overlay, "out of view"},
	})
}
