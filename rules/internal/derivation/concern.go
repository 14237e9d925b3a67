package derivation

import (
	"maps"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file marks out the TensorFlow and CUDA expressions, whose every name a real nixpkgs is asked about.
// Beside the derivations they are the overrides, environments and lists that name something of either.

// isConcerned reports whether a node is a part of such an expression.
func (a *Analysis) isConcerned(n nixparse.Node) bool {
	if a.Facts.Answers == nil {
		return false
	}
	if a.concerned == nil {
		a.concerned = map[nixparse.Node]bool{}
		a.markConcerned()
	}
	if formal, ok := n.(*nixparse.Formal); ok && slices.ContainsFunc(a.File.UsesOf(formal), a.isInConcerned) {
		return true
	}
	return a.isInConcerned(n) || a.DerivationOf(n) != nil
}

func (a *Analysis) isInConcerned(n nixparse.Node) bool {
	return a.File.Nearest(n, "concerned", func(n nixparse.Node) bool { return a.concerned[n] }) != nil
}

func (a *Analysis) markConcerned() {
	signs := signsOfCUDA(a.File)
	nixparse.Walk(a.File.Root, func(n nixparse.Node) bool {
		if !gathersPackages(n) {
			return true
		}
		parts := a.File.Reach(n)
		for part := range parts {
			if len(origin.Within(signs, part)) == 0 {
				continue
			}
			maps.Copy(a.concerned, parts)
			for with := a.File.Scopes.EnclosingWith(n); with != nil; with = a.File.Scopes.EnclosingWith(with) {
				maps.Copy(a.concerned, a.File.Reach(with.Subject))
			}
			break
		}
		return false
	})
}

// gathersPackages reports whether a node is a list, or a call that makes one package of others.
func gathersPackages(n nixparse.Node) bool {
	call, isCall := n.(*nixparse.Apply)
	if !isCall {
		_, isList := n.(*nixparse.List)
		return isList
	}
	name := origin.FunctionName(call)
	return origin.BuilderNamed(name) != origin.NoBuilder || origin.IsCallPackage(name) || name == "override" || name == "withPackages"
}

const cudaSwitch = "cudaSupport"

// signsOfCUDA returns, in source order, the names of CUDA or TensorFlow that a file takes, and the overrides that set the CUDA switch.
func signsOfCUDA(file *origin.File) []nixparse.Node {
	var signs []nixparse.Node
	for _, variable := range file.Vars {
		if isSign(variable.Name) {
			signs = append(signs, variable)
		}
	}
	for _, attr := range file.Attrs {
		if _, isAssigned := attr.Parent().(*nixparse.Assign); !isAssigned && isSign(attr.Name) || attr.Name == cudaSwitch && isOverridden(attr) {
			signs = append(signs, attr)
		}
	}
	slices.SortFunc(signs, func(a, b nixparse.Node) int { return int(a.Span().Start - b.Span().Start) })
	return signs
}

func isSign(name string) bool {
	return catalog.IsCUDAName(name) || strings.HasPrefix(strings.TrimPrefix(name, "lib"), "tensorflow")
}

// isOverridden reports whether an attribute is an argument of `.override`.
func isOverridden(attr *nixparse.Attr) bool {
	set, isInSet := attr.Parent().Parent().(*nixparse.Set)
	if !isInSet {
		return false
	}
	call, ok := origin.Around(set).Parent().(*nixparse.Apply)
	return ok && origin.FunctionName(call) == "override"
}

// hasSignsOfCUDA is a look at a file's text first, which spares nearly all files the look at its names.
func hasSignsOfCUDA(file *origin.File) bool {
	return (strings.Contains(file.Source, cudaSwitch) || strings.Contains(file.Source, "tensorflow")) && len(signsOfCUDA(file)) > 0
}
