package derivation

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file reads which versions of CUDA and cuDNN the code chooses.

// PossibleCUDA returns the versions with components that a package may have on the target. A zero pin allows any.
func (a *Analysis) PossibleCUDA(pins ...catalog.Version) []catalog.Version {
	var possible []catalog.Version
	for _, pin := range pins {
		if pin.HasMinor {
			possible = append(possible, pin)
			continue
		}
		for _, version := range a.Facts.CUDA.Versions {
			if version.Compare(catalog.FirstRedistCUDA()) >= 0 && (pin.IsZero() || pin.Matches(version)) {
				possible = append(possible, version)
			}
		}
	}
	return possible
}

// HoldsThroughout reports whether a range has every version that a pin allows.
func (a *Analysis) HoldsThroughout(versions catalog.VersionRange, pin catalog.Version) bool {
	for _, version := range a.PossibleCUDA(pin) {
		if !versions.Contains(version) {
			return false
		}
	}
	return true
}

// IsRunfile reports whether a toolkit is of a version too old for components, which the target still has as it was.
func (a *Analysis) IsRunfile(pkg *PackageUse) bool {
	for _, version := range a.Sources(a.AboutPackage(pkg.Source())).Versions() {
		if version.IsZero() || len(a.PossibleCUDA(version)) > 0 && version.Compare(catalog.FirstRedistCUDA()) >= 0 ||
			!version.HasMinor && version.Major >= catalog.FirstRedistCUDA().Major || !a.Facts.CUDA.Has(version) {
			return false
		}
	}
	return true
}

// ForeignCUDA returns the version of the set that a cuDNN or TensorRT is taken from, if the target has that
// only for others. A set that comes from no caller in view may well be the right one.
func (a *Analysis) ForeignCUDA(u AttributeUse) catalog.Version {
	versioned, ok := catalog.ParseVersioned(u.Name)
	if !ok || versioned.Family != "cudnn" && versioned.Family != "tensorrt" || u.Scope != catalog.CUDAPackages || !a.Status(u).Evaluates() || u.Holder.Expr == nil {
		return catalog.Version{}
	}
	sets := a.Resolver.Of(resolve.UseOf(a.File, u.Holder))
	if !sets.IsDecided() || u.Set.Overridden {
		return catalog.Version{}
	}
	var cuda catalog.Version
	for _, pin := range sets.Versions() {
		if cuda = cmp.Or(pin, a.Facts.CUDA.Default); versioned.FitsCUDA(cuda) {
			return catalog.Version{}
		}
	}
	return cuda
}

// AttributeUsesIn returns the attribute uses that are a part of a derivation, in source order.
func (a *Analysis) AttributeUsesIn(d *Derivation) []AttributeUse {
	if a.usesIn == nil {
		a.usesIn = map[*Derivation][]AttributeUse{}
		for _, use := range a.AttributeUses() {
			owner := a.DerivationOf(use.Node)
			a.usesIn[owner] = append(a.usesIn[owner], use)
		}
	}
	return a.usesIn[d]
}

// VersionNotes says what the versions that a file keeps ask of its user, though they are no finding.
func (a *Analysis) VersionNotes() []string {
	if a.notes != nil {
		return a.notes
	}
	a.notes = []string{}
	release := a.Facts.Release
	for _, u := range a.AttributeUses() {
		note, byDefault := "", a.Facts.CUDA.Default
		switch pinned, ok := catalog.ParseVersioned(u.Name); {
		case !ok:
		case a.Status(u) == catalog.Warns:
			note = fmt.Sprintf("%s is deprecated on %s, and prints a warning", u.Name, release)
		case a.Status(u).Evaluates() && u.Set.Is("cudaPackages") && !pinned.FitsCUDA(byDefault):
			note = fmt.Sprintf("%s is not in the default CUDA %s of %s; callers must pass an older cudaPackages", u.Name, byDefault, release)
		}
		if note != "" && !slices.Contains(a.notes, note) {
			a.notes = append(a.notes, note)
		}
	}
	return a.notes
}

var releaseInURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)nixpkgs[\w/.-]*/(?:nixos-|nixpkgs-|release-)?(\d\d\.\d\d)\b[\w.-]*\.tar`)
})

// FetchedRelease returns the release of a nixpkgs that the file fetches by its address, or zero.
func (a *Analysis) FetchedRelease() catalog.Release {
	if a.fetched == nil {
		a.fetched = new(catalog.Release)
		if match := releaseInURL().FindStringSubmatch(a.File.Source); match != nil {
			*a.fetched, _ = catalog.ParseRelease(match[1])
		}
	}
	return *a.fetched
}

// Mix is a package of one CUDA version in a derivation that pins another.
type Mix struct {
	Pinned, Other *PackageUse
	// OtherCUDA is the version of Other.
	OtherCUDA catalog.Version
}

// MixIn returns the first package of a derivation that is surely not of the CUDA version which it pins.
func (a *Analysis) MixIn(d *Derivation) (Mix, bool) {
	var uses []*PackageUse
	for _, part := range d.Parts() {
		for _, pkg := range origin.Within(a.Packages(), part) {
			// What is merely named, or given to another package, is no part of this one.
			if usage.Of(a.File, pkg.Expr).Kind != usage.Other || a.JoinOf(pkg.Expr) != nil {
				uses = append(uses, pkg)
			}
		}
	}
	at := slices.IndexFunc(uses, func(use *PackageUse) bool {
		return !use.CUDA.IsZero() && !use.Value.IsArgument && !use.Value.Chosen && a.IsNixpkgs(a.AboutPackage(use.Expr))
	})
	if at < 0 {
		return Mix{}, false
	}
	pinned := uses[at]
	for _, use := range uses {
		versions := a.VersionsOf(use)
		isDecided := !use.CUDA.IsZero() || a.isPlainlyDefault(use)
		if isDecided && !slices.ContainsFunc(versions, pinned.CUDA.Matches) && !areAlternatives(pinned.Expr, use.Expr) {
			return Mix{pinned, use, versions[0]}, true
		}
	}
	return Mix{}, false
}

// VersionsOf returns the CUDA versions that a package has on its routes.
func (a *Analysis) VersionsOf(use *PackageUse) []catalog.Version {
	var versions []catalog.Version
	for _, version := range a.Sources(a.AboutPackage(use.Expr)).Versions() {
		versions = append(versions, cmp.Or(version, a.Facts.CUDA.Default))
	}
	return versions
}

// isPlainlyDefault reports whether nothing but the target, or a caller in view, decides an unpinned package's version.
func (a *Analysis) isPlainlyDefault(use *PackageUse) bool {
	if !use.InSet || use.Value.Holder.Expr == nil {
		// Of the top-level names without a version, only the toolkit still has one.
		return use.IsToolkit() && !use.Value.Overridden
	}
	set := a.File.OfRef(use.Value.Holder)
	return set.Is("cudaPackages") && (set.IsArgument || set.Holder.Expr != nil && a.File.OfRef(set.Holder).Is())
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
