package engine

import (
	"maps"
	"strings"
	"testing"
)

// verdict is what a fix does about a caller.
type verdict string

const (
	changesCaller verdict = "the caller changes too"
	sparesCaller  verdict = "the package alone changes"
	declines      verdict = "the fix is declined"
)

// wantVerdict fixes a package with some other files around it.
func wantVerdict(t *testing.T, name, text string, others tree, want verdict) {
	t.Helper()
	files := tree{name: text}
	maps.Copy(files, others)
	plan := mustFix(t, files.job())
	if len(plan.Failures) > 0 {
		t.Fatal(plan.Failures[0].Err)
	}
	after, got := files.after(plan), changesCaller
	if after[name] == text {
		got = declines
	} else if after[name] = text; maps.Equal(after, files) {
		got = sparesCaller
	}
	if got != want {
		t.Errorf("%s, want: %s\n%s%s", got, want, files.after(plan), strings.Join(reasons(plan), "\n"))
	}
}

func TestBuiltPaths(t *testing.T) {
	// caller imports a path in a function with some more arguments.
	caller := func(arguments, path string) string {
		return "{ pkgs" + arguments + " }: import " + path + " { inherit (pkgs) stdenv; }"
	}
	const passesRoot = "{ pkgs }: import ./nix/all.nix { inherit pkgs; top = ./.; }"
	for name, c := range map[string]struct {
		all, entry string
		want       verdict
	}{
		"default":           {caller(", top ? ../.", `(top + "/tools/hello/default.nix")`), "", changesCaller},
		"interpolated":      {caller(", top ? ../.", `"${top}/tools/hello"`), "", changesCaller},
		"added path":        {caller(", top ? ../.", `(top + /tools/hello)`), "", changesCaller},
		"in two steps":      {caller(", top ? ../.", `(toString top + "/tools" + "/hello")`), "", changesCaller},
		"made a path again": {caller(", top ? ../.", `(/. + top + "/tools/hello")`), "", changesCaller},
		"appended":          {caller(", top ? ../.", `(pkgs.lib.path.append top "tools/hello")`), "", changesCaller},
		"upwards":           {caller(", top ? ./.", `(top + "/../tools/hello")`), "", changesCaller},
		"passed":            {caller(", top", `(top + "/tools/hello")`), passesRoot, changesCaller},
		"passed over":       {caller(", top ? ../other", `(top + "/tools/hello")`), passesRoot, changesCaller},
		"through a let":     {caller(", top", `(let dir = top + "/tools"; in dir + "/hello")`), passesRoot, changesCaller},
		"in a set":          {caller("", `(let dirs.tools = ../tools; in dirs.tools + "/hello")`), "", changesCaller},
		"only default.nix": {
			caller(", dir", `(dir + "/default.nix")`), "{ pkgs }: import ./nix/all.nix { inherit pkgs; dir = ./tools + \"/hello\"; }", declines,
		},
		"computed name":   {caller(", top, name", `(top + "/tools/${name}")`), passesRoot, declines},
		"passed folder":   {caller(", dir, n", `(dir + "/${n}")`), "{ pkgs }: import ./nix/all.nix { inherit pkgs; dir = ./tools; n = \"hello\"; }", declines},
		"two names":       {caller(", a, b", `../${a}/${b}/default.nix`), "", declines},
		"rest in a list":  {`{ pkgs, top }: map (p: import (top + p) { inherit (pkgs) stdenv; }) [ "/tools/hello/default.nix" ]`, "", declines},
		"unknown":         {caller(", top", `(top + "/tools/hello")`), "", declines},
		"unknown, filled": {`{ pkgs, top }: pkgs.callPackage (top + "/tools/hello") { }`, "", sparesCaller},
		"another suffix":  {caller(", top", `(top + "/games/hello")`), "", sparesCaller},
		"part of a name":  {caller(", top", `(top + "/ools/hello")`), "", sparesCaller},
		"another folder":  {caller(", top ? ../other", `(top + "/tools/hello")`), "", sparesCaller},
		"any default.nix": {caller(", src", `"${src}/default.nix"`), "", sparesCaller},
		"nixpkgs":         {caller("", `(pkgs.path + "/tools/hello")`), "", sparesCaller},
		"a download":      {caller("", `"${fetchTarball "https://example.org"}/tools/hello"`), "", sparesCaller},
		"an input":        {caller(", inputs", `"${inputs.other}/tools/hello"`), "", sparesCaller},
		"data":            {`{ top }: builtins.readFile (top + "/tools/hello/default.nix")`, "", sparesCaller},
		"a cycle":         {caller("", `(let a = a + "/x"; in a + "/games/hello")`), "", sparesCaller},
		"does not parse":  {`{ dir, n }: import (dir + "/${n}") {`, "", sparesCaller},
	} {
		t.Run(name, func(t *testing.T) {
			others := tree{"nix/all.nix": c.all}
			if c.entry != "" {
				others["default.nix"] = c.entry
			}
			wantVerdict(t, "tools/hello/default.nix", "{ stdenv }: stdenv.lib.id 1", others, c.want)
		})
	}
}

func TestOverrides(t *testing.T) {
	const pin = "{ inherit (pkgs.cudaPackages_12_8) cudnn; }"
	for name, c := range map[string]struct {
		body string
		want verdict
	}{
		"a variable":         {"let gpu = PIN; f = p: p.override gpu; in f ours", changesCaller},
		"a merge":            {"let gpu = PIN; f = p: p.override (gpu // { a = 1; }); in f ours", changesCaller},
		"a parameter":        {"let f = set: p: p.override set; in f PIN ours", changesCaller},
		"a named argument":   {"let f = { p }: p.override PIN; p = ours; in f { inherit p; }", changesCaller},
		"a helper's file":    {"import ./helper.nix ours PIN", changesCaller},
		"a list":             {"map (p: p.override PIN) [ ours ]", changesCaller},
		"put aside":          {"let f = ours.override; in f PIN", changesCaller},
		"by name":            {"let f = p: p.override PIN; in f (import ./overlay.nix pkgs pkgs).tool", changesCaller},
		"from the overlay":   {"let f = p: p.override PIN; in f pkgs.tool", changesCaller},
		"a set's file":       {"let f = p: p.override (import ./gpu.nix pkgs); in f ours", declines},
		"an attribute":       {"let sets.gpu = PIN; f = p: p.override sets.gpu; in f ours", declines},
		"a function":         {"let make = _: PIN; f = p: p.override (old: make old); in f ours", declines},
		"merged by lib":      {"let f = p: p.override (pkgs.lib.recursiveUpdate { } PIN); in f ours", declines},
		"generated":          {`let f = p: p.override (pkgs.lib.genAttrs [ "cudnn" ] (_: null)); in f ours`, declines},
		"given to map":       {"map ours.override [ PIN ]", declines},
		"any package":        {"let gpu = PIN; in pkgs.lib.mapAttrs (_: p: p.override gpu) config.all", declines},
		"any name":           {"let gpu = PIN; in pkgs.${config.name}.override gpu", declines},
		"an option":          {"let gpu = PIN; in config.tool.package.override gpu", declines},
		"ours and another":   {"let f = p: p.override PIN; in [ (f ours) (f other) ]", declines},
		"another":            {"let gpu = PIN; f = p: p.override gpu; in [ ours (f other) ]", sparesCaller},
		"another in a list":  {"let gpu = PIN; in [ ours ] ++ map (p: p.override gpu) [ other pkgs.magma ]", sparesCaller},
		"another in a set":   {"let all = { inherit ours other; }; f = p: p.override PIN; in f all.other", sparesCaller},
		"another, in a file": {"[ ours (import ./helper.nix pkgs.magma PIN) ]", sparesCaller},
		"other names":        {"let set = { zlib = null; }; in pkgs.lib.mapAttrs (_: p: p.override set) config.all", sparesCaller},
		"removed":            {`pkgs.lib.mapAttrs (_: p: p.override (removeAttrs PIN [ "cudnn" ])) config.all`, sparesCaller},
	} {
		t.Run(name, func(t *testing.T) {
			wantVerdict(t, "a.nix", "{ stdenv, cudnn }: stdenv.mkDerivation { buildInputs = [ cudnn ]; }", tree{
				"default.nix": "{ pkgs, config }: let ours = pkgs.callPackage ./a.nix { }; other = pkgs.callPackage ./b.nix { }; in\n" +
					strings.ReplaceAll(c.body, "PIN", pin),
				"b.nix":       "{ ... }: 1",
				"gpu.nix":     "pkgs: " + pin,
				"helper.nix":  "p: set: p.override set",
				"overlay.nix": "final: prev: { tool = final.callPackage ./a.nix { }; }",
			}, c.want)
		})
	}
}

func TestOverrideOfAPackageFromALoop(t *testing.T) {
	wantVerdict(t, "pkgs/tool/default.nix", "{ stdenv, cudnn }: stdenv.mkDerivation { buildInputs = [ cudnn ]; }", tree{
		"overlay.nix": "final: prev: builtins.mapAttrs (name: _: final.callPackage ./pkgs/${name} { }) (builtins.readDir ./pkgs)",
		"gpu.nix":     "{ pkgs }: pkgs.tool.override { inherit (pkgs.cudaPackages_12_8) cudnn; }",
	}, declines)
}
