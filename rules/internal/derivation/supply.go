package derivation

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// This file works out which CUDA and cuDNN some code really gets on the target.

// Supply is the versions that a use of a CUDA package or package set gets on one route.
type Supply struct {
	// CuDNN is that of the same set. It is zero where an override may have changed it.
	CUDA, CuDNN catalog.Version
	// IsCuDNN is set if the package is cuDNN itself.
	IsCuDNN bool
	// Unseen is set if the route leads out of view, so that the versions are only the likeliest.
	Unseen bool
}

// SuppliesIn returns the distinct supplies of the CUDA packages in some code. It has none for the project's
// own packages, for those of another nixpkgs, and for versions that the target lacks.
func (a *Analysis) SuppliesIn(parts ...nixparse.Node) []Supply {
	var sources resolve.Answer
	for _, part := range parts {
		for _, pkg := range origin.Within(a.Packages(), part) {
			sources = append(sources, a.Sources(a.AboutPackage(pkg.Expr))...)
		}
	}
	// Code that takes a cuDNN which the default set lacks is meant for a caller who passes another set.
	if slices.ContainsFunc(sources, func(source resolve.Source) bool {
		pkg, _ := source.Value.Package()
		return source.Assumed && pkg.Family == "cudnn" && pkg.CUDA.IsZero() && !catalog.CuDNNSupports(pkg.Own, a.Facts.CUDA.Default)
	}) {
		sources = slices.DeleteFunc(sources, func(source resolve.Source) bool { return source.Assumed && source.CUDA().IsZero() })
	}
	return a.supplies(sources)
}

// SuppliesOf returns those of one package.
func (a *Analysis) SuppliesOf(pkg *PackageUse) []Supply {
	return a.supplies(a.Sources(a.AboutPackage(pkg.Source())))
}

// MovedPath reports whether a package lacks a path of the old toolkit, and where its files went.
func (a *Analysis) MovedPath(pkg *PackageUse, path string) (catalog.Moved, bool) {
	moved, ok := a.Facts.MovedPath(path)
	return moved, ok && !a.KeepsOldFolder(pkg, path)
}

// KeepsOldFolder reports whether a path has moved only in other CUDA versions than those which a package gets.
func (a *Analysis) KeepsOldFolder(pkg *PackageUse, path string) bool {
	moved, ok := a.Facts.MovedPath(path)
	if !ok || moved.CUDA == (catalog.VersionRange{}) {
		return false
	}
	supplies := a.SuppliesOf(pkg)
	return len(supplies) > 0 && !slices.ContainsFunc(supplies, func(supply Supply) bool { return moved.CUDA.Contains(supply.CUDA) })
}

func (a *Analysis) supplies(sources resolve.Answer) []Supply {
	var supplies []Supply
	for _, source := range sources {
		if source.Owner != resolve.Nixpkgs || source.Release != a.Facts.Release {
			continue
		}
		pkg, _ := source.Value.Package()
		supply, ok := a.supplyAt(source.CUDA())
		supply.IsCuDNN, supply.Unseen = pkg.Family == "cudnn", source.Unseen
		if source.Modified {
			supply.CuDNN = catalog.Version{}
		} else if supply.IsCuDNN && !pkg.Own.IsZero() {
			supply.CuDNN, _ = a.Facts.CuDNN.Given(pkg.Own)
		}
		if ok && !slices.Contains(supplies, supply) {
			supplies = append(supplies, supply)
		}
	}
	return supplies
}

// supplyAt returns the versions of the package set that a pin names, or with none of the default set.
func (a *Analysis) supplyAt(pin catalog.Version) (Supply, bool) {
	cuda, ok := a.Facts.CUDA.Given(pin)
	cudnn, _ := a.Facts.CuDNN.NewestWhere(func(cudnn catalog.Version) bool { return catalog.CuDNNSupports(cudnn, cuda) })
	return Supply{CUDA: cuda, CuDNN: cudnn}, ok
}
