package corpus_test

import (
	"flag"
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var programCount = flag.Int("programs", 400, "how many programs TestStdenvLibKeepsValues generates; seeds count up from 0")

// meaning is what a name stands for at some place in a generated program.
type meaning int

const (
	aString meaning = iota + 1
	theLib
	theStdenv
	thePkgs
	// aFakeStdenv is the program's own set with a lib in it.
	aFakeStdenv
)

// names is the scope of a generated expression. A lexical name beats one from any with.
type names struct{ lexical, with map[string]meaning }

func (n names) meaning(name string) meaning {
	if m, bound := n.lexical[name]; bound {
		return m
	}
	return n.with[name]
}

func (n names) bind(name string, m meaning) names {
	n.lexical = maps.Clone(n.lexical)
	n.lexical[name] = m
	return n
}

func (n names) open(members map[string]meaning) names {
	n.with = maps.Clone(n.with)
	maps.Copy(n.with, members)
	return n
}

// generator writes programs whose value is a list of strings, which shows what each name meant.
// Tracking the meanings lets it write only programs that evaluate.
type generator struct {
	*rapid.T
	labels int
}

func (g *generator) label() string {
	g.labels++
	return fmt.Sprintf(`"s%d"`, g.labels)
}

func (g *generator) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(g.T, "choice")
}

// leaf uses every name in scope, in the way that its meaning allows.
func (g *generator) leaf(scope names) string {
	uses := []string{g.label()}
	for _, name := range []string{"stdenv", "env", "lib", "lib'", "pkgs"} {
		switch scope.meaning(name) {
		case aString:
			uses = append(uses, name)
		case theLib:
			uses = append(uses, name+".licenses.mit")
		case thePkgs:
			uses = append(uses, name+g.pick(".stdenv.lib.licenses.mit", ".system"))
		case theStdenv, aFakeStdenv:
			uses = append(uses, fmt.Sprintf(g.pick(
				"%s.lib.licenses.mit", "(with %s.lib; licenses.mit)", `"${%s.lib.licenses.mit}"`,
				"(let inherit (%s.lib) licenses; in licenses.mit)", "{ inherit (%s) lib; }.lib.licenses.mit",
			), name))
		}
	}
	return "[ " + strings.Join(uses, " ") + " ]"
}

// definition returns a name, an expression for it that does not mention it, and its meaning.
func (g *generator) definition(scope names) (name, value string, m meaning) {
	name = g.pick("lib", "lib", "lib", "lib'", "stdenv", "env", "pkgs")
	fromStdenv := scope.meaning("stdenv") == theStdenv && name != "stdenv" && rapid.Bool().Draw(g.T, "real")
	switch {
	case fromStdenv && name == "env":
		return name, "stdenv", theStdenv
	case fromStdenv && name != "pkgs":
		return name, "stdenv.lib", theLib
	case name == "stdenv" || name == "env":
		return name, "{ lib.licenses.mit = " + g.label() + "; }", aFakeStdenv
	default:
		return name, g.label(), aString
	}
}

func (g *generator) expression(scope names, depth int) string {
	if depth == 0 {
		return g.leaf(scope)
	}
	inner := func(scope names) string { return g.expression(scope, depth-1) }
	shape := g.pick("let", "rec", "lambda", "default", "with", "pair", "let inherit", "rec inherit", "with stdenv")
	if strings.Contains(shape, " ") && scope.meaning("stdenv") != theStdenv {
		shape = "let"
	}
	name, value, m := g.definition(scope)
	switch shape {
	case "let":
		return fmt.Sprintf("(let %s = %s; in %s)", name, value, inner(scope.bind(name, m)))
	case "rec":
		return fmt.Sprintf("(rec { %s = %s; body = %s; }).body", name, value, inner(scope.bind(name, m)))
	case "lambda":
		return fmt.Sprintf("((%s: %s) %s)", name, inner(scope.bind(name, m)), value)
	case "default":
		return fmt.Sprintf("(({ %s ? %s }: %s) { })", name, value, inner(scope.bind(name, m)))
	case "with":
		return fmt.Sprintf("(with { %s = %s; }; %s)", name, value, inner(scope.open(map[string]meaning{name: m})))
	case "let inherit":
		return fmt.Sprintf("(let inherit (stdenv) %s; in %s)", g.pick("lib", "system lib"), inner(scope.bind("lib", theLib)))
	case "rec inherit":
		return fmt.Sprintf("(rec { inherit (stdenv) lib; body = %s; }).body", inner(scope.bind("lib", theLib)))
	case "with stdenv":
		return fmt.Sprintf("(with stdenv; %s)", inner(scope.open(map[string]meaning{"lib": theLib})))
	default:
		return fmt.Sprintf("(%s\n++ %s)", inner(scope), inner(scope))
	}
}

var program = rapid.Custom(func(t *rapid.T) string {
	g := generator{T: t}
	header := g.pick("{ stdenv }:", "{ stdenv, ... }@args:", "{ lib, stdenv }:", "{ pkgs, stdenv }:", "{ stdenv, lib ? stdenv.lib }:")
	scope := names{lexical: map[string]meaning{}, with: map[string]meaning{}}
	for name, m := range map[string]meaning{"stdenv": theStdenv, "lib": theLib, "pkgs": thePkgs} {
		if strings.Contains(header, name) {
			scope.lexical[name] = m
		}
	}
	return header + "\n" + g.expression(scope, rapid.IntRange(1, 4).Draw(t, "depth")) + "\n"
})

// All programs are drawn first, so that one run of tflint fixes them all.
func TestStdenvLibKeepsValues(t *testing.T) {
	t.Parallel()
	input := tree{}
	for seed := range *programCount {
		input[fmt.Sprintf("seed%d.nix", seed)] = program.Example(seed)
	}
	inputDir := input.write(t)
	result := fix(t, input, "--select", "stdenv-lib")
	changed := result.files.changedFrom(input)
	if len(changed) < len(input)/2 {
		t.Errorf("only %d of %d programs were changed:\n%s", len(changed), len(input), result.stderr)
	}
	unfinished := map[string]bool{}
	for _, f := range check(t, result.dir, "--select", "stdenv-lib").Findings {
		unfinished[f.Path] = true
	}
	t.Logf("of %d programs, %d changed and %d have findings left", len(input), len(changed), len(unfinished))

	for _, path := range input.paths() {
		subject := "call ./" + path
		before := world{release: "legacy"}.value(t, inputDir, subject)
		releases := []string{"legacy"}
		if !unfinished[path] {
			// With no finding left, the program must do without stdenv.lib.
			releases = append(releases, "26.11")
		}
		for _, release := range releases {
			if after, err := (world{release: release}).eval(t, result.dir, subject); err != nil || after != before {
				t.Errorf("%s on %s:\n%sbecame\n%sgot  %s\nwant %s\n%v", path, release, input[path], result.files[path], after, before, err)
			}
		}
	}
	wantSameTree(t, "a second run changes the result", fixIn(t, result.dir, "--select", "stdenv-lib").files, result.files)
}
