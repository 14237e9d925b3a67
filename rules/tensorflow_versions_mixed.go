package rules

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// checkOneCUDA is the part of tensorflow-versions that finds two CUDA versions in one derivation.
func checkOneCUDA(p *pass, b *build) {
	var uses []*packageUse
	for _, part := range b.parts() {
		for _, pkg := range origin.Within(p.cuda().packages, part) {
			// What is merely named, or given to another package, is no part of this one.
			if usage.Of(p.file, pkg.Expr).Kind != usage.Other || p.cuda().joinOf[pkg.Expr] != nil {
				uses = append(uses, pkg)
			}
		}
	}
	pinned := slices.IndexFunc(uses, func(use *packageUse) bool {
		return !use.CUDA.IsZero() && !use.value.IsArgument && !use.value.Chosen && p.isNixpkgs(p.aboutPackage(use.Expr))
	})
	if pinned < 0 {
		return
	}
	first := uses[pinned]
	for _, use := range uses {
		versions := p.sourcesOf(p.aboutPackage(use.Expr)).Versions()
		for i, version := range versions {
			if version.IsZero() {
				versions = slices.Clone(versions)
				versions[i] = catalog.CUDAOn(p.target.Release).Default
			}
		}
		if slices.ContainsFunc(versions, first.CUDA.Matches) || areAlternatives(first.Expr, use.Expr) || use.CUDA.IsZero() && !isPlainlyDefault(p, use) {
			continue
		}
		p.report(use.Span(), Finding{
			about:    p.aboutPackage(use.Expr),
			Severity: Error,
			Message:  fmt.Sprintf("this is of CUDA %s, but line %d puts CUDA %s in the same derivation", versions[0], p.file.Position(first.Span().Start).Line, first.CUDA),
			Help:     "take all CUDA packages from one `cudaPackages` set",
		})
		return
	}
}

// isPlainlyDefault reports whether nothing but the target, or a caller in view, decides an unpinned package's version.
func isPlainlyDefault(p *pass, use *packageUse) bool {
	if !use.InSet || use.value.Holder.Expr == nil {
		// Of the top-level names without a version, only the toolkit still has one.
		return use.IsToolkit() && !use.value.Overridden
	}
	set := p.file.OfRef(use.value.Holder)
	return set.Is("cudaPackages") && (set.IsArgument || set.Holder.Expr != nil && p.file.OfRef(set.Holder).Is())
}

// areAlternatives reports whether each of two expressions is under a condition that the other is not.
func areAlternatives(a, b nixparse.Node) bool {
	isApart := func(n, other nixparse.Node) bool {
		for ; n != nil && !n.Span().Contains(other.Span()); n = n.Parent() {
			if len(guard.On(n)) > 0 {
				return true
			}
		}
		return false
	}
	return isApart(a, b) && isApart(b, a)
}
