package engine

import (
	"maps"
	"slices"
	"strings"

	"tflint/nixparse"
)

// Changing bytes seldom leaves Nix that parses, let alone Nix with a finding. So the fuzzer's
// bytes are read as choices among changes to tokens and subtrees.

// choices is a stream of decisions; once spent, it always chooses the first.
type choices []byte

func (c *choices) below(n int) int {
	value := 0
	for reach := 1; reach < n && len(*c) > 0; reach <<= 8 {
		value, *c = value<<8|int((*c)[0]), (*c)[1:]
	}
	return value % n
}

func pick[T any](c *choices, among []T) T { return among[c.below(len(among))] }

var (
	tellingNames = strings.Fields(`lib stdenv pkgs args cudaPackages cudatoolkit cudnn nccl symlinkJoin callPackage out dev
		cudatoolkit_10 cudnn_cudatoolkit_10 cudaPackages_11 cudaVersion addOpenGLRunpath addDriverRunpath nvidia_x11
		cudnnMerged cudaComponents nixpkgsLib cudaSupport final prev null`)
	// In these, § is the old code and ¤ a name.
	wrappers = []string{
		"(§)", "(with ¤; §)", "with ¤; §", "(¤: §)", "({ ¤ }: §)", "({ ¤ ? null, ... }@args: §)", "(let ¤ = §; in ¤)",
		"(let ¤ = 1; in §)", "(let inherit (pkgs) ¤; in §)", "(rec { ¤ = §; })", "[ § § ]", "(§ ++ §)", "(§ // { inherit ¤; })",
		"(if ¤ then § else §)", "(assert ¤ != null; §)", "(({ ¤ }: §) { inherit ¤; })", "((¤: §) ¤)", `"${§}/lib"`, "§.¤", "(¤.¤ or §)",
		"(lib.optionals cudaSupport §)", "(§.override { inherit ¤; })", "¤", "stdenv.lib", "pkgs.¤", "cudaPackages.¤",
	}
	newBindings = []string{"inherit ¤;", "inherit (¤) ¤;", "¤ = ¤;", "¤ = stdenv.lib;", "¤.¤ = ¤;", "inherit (stdenv) lib;"}
	gaps        = []string{"\n", "\n\n", "\t", " /* note */ ", "/**/", " # note\n", "\n# note\n", " # tflint-nix: ignore stdenv-lib\n"}
)

// mutate changes the tree until the choices are spent. Donors are texts to take code from.
func mutate(files tree, c *choices, donors []string) tree {
	files = maps.Clone(files)
	names := slices.Sorted(maps.Keys(files))
	for count := 0; len(*c) > 0 && len(names) > 0 && count < 12; count++ {
		name := pick(c, names)
		file, err := nixparse.Parse(files[name])
		if err != nil {
			continue
		}
		text := mutation(file, c, donors)
		if _, err := nixparse.Parse(text); err == nil && len(text) < 1<<14 {
			files[name] = text
		}
	}
	return files
}

func mutation(file *nixparse.File, c *choices, donors []string) string {
	node := pick(c, nodesOf(file))
	span, old := node.Span(), file.Text(node)
	before, after := file.Source[:span.Start], file.Source[span.End:]
	switch c.below(12) {
	case 0:
		return before + strings.TrimPrefix(after, ",")
	case 1:
		return before + pick(c, gaps) + old + after
	case 2:
		return before + old + pick(c, gaps) + after
	case 3:
		return strings.TrimRight(before, " \n") + old + strings.TrimLeft(after, " \n")
	case 4:
		word := pick(c, []struct{ old, new string }{{"\n", "\r\n"}, {"  ", "\t"}, {"\n", " "}, {old, pick(c, tellingNames)}})
		return strings.ReplaceAll(file.Source, word.old, word.new)
	case 5, 6:
		return before + borrow(file, node, c) + after
	case 7:
		if donor, err := nixparse.Parse(pick(c, donors)); err == nil {
			return before + pick(c, []string{"", old + " "}) + borrow(donor, node, c) + after
		}
	}
	return before + variant(node, old, c) + after
}

// variant returns new code for the place of a node.
func variant(node nixparse.Node, old string, c *choices) string {
	template := "¤"
	switch node.(type) {
	case nixparse.Expr:
		template = pick(c, wrappers)
	case nixparse.Binding:
		template = "§ " + pick(c, newBindings)
	case *nixparse.Formal:
		template = pick(c, []string{"§, ¤", "¤, §", "§ ? ¤", "§ ? null", "§\n, ¤ ? pkgs.¤"})
	case *nixparse.Formals:
		template = pick(c, []string{"§@args", "args@§", "¤: §"})
	}
	template = strings.Replace(template, "¤", pick(c, tellingNames), pick(c, []int{1, -1, -1}))
	return strings.NewReplacer("§", old, "¤", pick(c, tellingNames)).Replace(template)
}

// borrow returns code from a donor that may fit the place of a node.
func borrow(donor *nixparse.File, node nixparse.Node, c *choices) string {
	alike := slices.DeleteFunc(nodesOf(donor), func(other nixparse.Node) bool { return sortOf(other) != sortOf(node) })
	if len(alike) == 0 {
		return ""
	}
	return donor.Text(pick(c, alike))
}

func sortOf(node nixparse.Node) string {
	switch node.(type) {
	case nixparse.Expr:
		return "expression"
	case nixparse.Binding:
		return "binding"
	case *nixparse.Formal, *nixparse.Attr, *nixparse.Param:
		return "name"
	}
	return "other"
}

func nodesOf(file *nixparse.File) []nixparse.Node {
	var nodes []nixparse.Node
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		nodes = append(nodes, n)
		return true
	})
	return nodes
}
