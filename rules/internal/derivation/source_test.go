package derivation_test

import (
	"fmt"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/testproject"
)

func TestSourcesOf(t *testing.T) {
	src := func(code string) string { return `«stdenv.mkDerivation { src = ` + code + `; }»` }
	set := func(code string) string {
		return src(`with lib.fileset; toSource { root = ./.; fileset = ` + code + `; }`)
	}
	const argument = "{ src ? ./fallback }: «stdenv.mkDerivation { inherit src; }»"
	check(t, 2605, []row{
		{"a path", src(`./code/../lib`), "/lib"},
		{"a sum", src(`./. + "/code"`), "/code"},
		{"a variable", `let top = lib.cleanSource ./.; in ` + src(`"${top}/code"`), "/code"},
		{"finalAttrs", `«stdenv.mkDerivation (finalAttrs: { src = ./code; })»`, "/code"},
		{"runCommand", `«pkgs.runCommand "run" { src = ./code; } ""»`, "/code"},
		{"cleanSourceWith", src(`lib.cleanSourceWith { filter = _: _: true; src = builtins.path { path = ./code; }; }`), "/code"},
		{"sourceByRegex", src(`lib.sourceByRegex ./code [ ".*" ]`), "/code"},
		{"gitignoreSource", src(`pkgs.nix-gitignore.gitignoreSource [ ] ./code`), "/code, not ignored"},
		{"a choice", src(`if stdenv.isLinux then ./one else ./other`), "/one; /other"},
		{"srcs", `«stdenv.mkDerivation { srcs = [ ./one ./other ]; }»`, "/one; /other"},
		{"unions", set(`unions [ ./code (maybeMissing ./Makefile) ]`), "/, only [/code /Makefile]"},
		{"difference", set(`difference (gitTracked ./.) (unions [ ./examples ./doc ])`), "/, only [/], except [/examples /doc], not ignored"},
		{"a difference of unknown files", set(`difference ./code (fileFilter (f: f.hasExt "md") ./code)`), "/, only [/code]"},
		{"what is brought back", set(`union (difference ./. ./examples) ./examples/one`), "/, only [/ /examples/one]"},
		{"intersection", set(`intersection (gitTracked ./.) ./code`), "/, only [/code], not ignored"},
		{"an unknown file set", set(`pkgs.pick ./code`), "/"},
		{"a default", "let make = " + argument + "; in make { }", "/fallback"},
		{"an argument", "let make = " + argument + "; in [ (make { src = ./one; }) (make { }) ]", "/one; /fallback"},
		{"an argument that is fetched once", "let make = " + argument + "; in [ (make { src = pkgs.fetchzip { }; }) (make { }) ]", "for Nix"},
		{"a flake's self", "{ outputs = { self, ... }: " + src("self") + "; }", "/, not ignored"},
		{"a flake's inputs.self", "{ outputs = inputs: " + src(`"${inputs.self.outPath}/code"`) + "; }", "/code, not ignored"},
		{"another self", "self: " + src("self"), "for Nix"},
		{"a download", src(`pkgs.fetchzip { }`), "for Nix"},
		{"a cycle", `let one = other; other = one; in ` + src("one"), "for Nix"},
		{"no src", `«pkgs.mkShell { }»`, "none"},
	}, func(code *derivation.Analysis, n nixparse.Node) string {
		var texts []string
		for _, source := range code.SourcesOf(n.(*nixparse.Apply)) {
			texts = append(texts, describeSource(source))
		}
		return strings.NewReplacer(testproject.Root+"/", "/", testproject.Root, "/").Replace(strings.Join(texts, "; "))
	})
}

func describeSource(source derivation.Source) string {
	text := source.Path
	switch {
	case source.Expression != "":
		return "for Nix"
	case text == "":
		return "none"
	}
	if source.Only != nil {
		text += fmt.Sprint(", only ", source.Only)
	}
	if source.Except != nil {
		text += fmt.Sprint(", except ", source.Except)
	}
	if source.SkipsIgnored {
		text += ", not ignored"
	}
	return text
}
