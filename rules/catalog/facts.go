package catalog

import (
	"slices"
	"strings"
)

// Facts is what one nixpkgs holds: its names, its versions and the outputs of its CUDA components.
// Whatever differs from one nixpkgs to the next is asked here, so that it has a single source.
type Facts struct {
	Release Release
	// The versions on offer. Python's are those of Python 3.
	CUDA, CuDNN, Bazel, Python Offer
	// Answers, unless nil, are those of a real nixpkgs of this release. They overrule the rows.
	Answers *Answers
	// Definitions, unless nil, are those of the checkout that the code is a part of. They overrule the rows too.
	Definitions Definitions

	// cudaSet and pythonSet name the sets that Answers are asked of, if not the default ones.
	cudaSet, pythonSet string
}

// Definitions are the names in the files of a nixpkgs. They are safe for concurrent use, and can be compared.
type Definitions interface {
	// Defines reports whether a name is given a value, outside of the alias files.
	Defines(scope Scope, name string) bool
}

// BuiltIn returns the facts of a release as the catalog's rows have them.
func BuiltIn(release Release) *Facts {
	// This is small enough to be inlined, so that a caller who keeps no pointer allocates nothing.
	facts := fromRows(release)
	return &facts
}

func fromRows(release Release) Facts {
	return Facts{
		Release: release,
		CUDA:    offerOn(cudaOffers, release),
		CuDNN:   offerOn(cudnnOffers, release),
		Bazel:   offerOn(bazelOffers, release),
		Python:  offerOn(pythonOffers, release),
	}
}

// AtLeast returns f, or the built-in facts of a release if f is older than that.
func (f *Facts) AtLeast(release Release) *Facts {
	if f.Release < release {
		return BuiltIn(release)
	}
	return f
}

// Status says what selecting name from scope does. The rows know the names of [Lookup],
// [ParseVersioned] and [ComponentNamed], and a real nixpkgs knows all.
func (f *Facts) Status(scope Scope, name string) Status {
	if answered := f.Answer(scope, name).Status; answered != Unknown {
		return answered
	}
	status := f.statusInRows(scope, name)
	// The CUDA sets warn from within, where their definitions do not show it.
	if status > Present && (status != Warns || scope != TopLevel) && f.Definitions != nil && f.Definitions.Defines(scope, name) {
		return Present
	}
	return status
}

func (f *Facts) statusInRows(scope Scope, name string) Status {
	if row, ok := Lookup(scope, name); ok {
		return row.On(f.Release)
	}
	if versioned, ok := ParseVersioned(name); ok && (scope == TopLevel || scope == CUDAPackages) {
		return f.versionedStatus(versioned, scope, name)
	}
	if component, ok := ComponentNamed(name); ok && scope == CUDAPackages {
		if f.hasComponent(component) {
			return Present
		}
		return Missing
	}
	return Unknown
}

// Has reports whether name evaluates in scope. A name that the catalog does not know is taken to exist.
func (f *Facts) Has(scope Scope, name string) bool { return f.Status(scope, name).Evaluates() }

// hasComponent reports whether some package set has the attribute. From the include
// layout on all do for a component that is still made, if only as a placeholder that refuses to build.
func (f *Facts) hasComponent(c *Component) bool {
	return f.Release >= IncludeLayoutBegins && c.CUDA.Until.IsZero() ||
		f.Release >= CUDAPackagesBegin && slices.ContainsFunc(f.CUDA.Versions, c.CUDA.Contains)
}

// Successor returns what a name is called now. It reports false unless the name has been renamed.
func (f *Facts) Successor(scope Scope, name string) (Replacement, bool) {
	if versioned, ok := ParseVersioned(name); ok {
		return f.versionedSuccessor(versioned, scope, name)
	}
	if to, ok := f.answeredSuccessor(scope, name); ok {
		return to, true
	}
	if row, ok := Lookup(scope, name); ok {
		return f.followRenames(row)
	}
	return Replacement{}, false
}

// versionedSuccessor gives the same versions under the package set of their CUDA:
// cudnn_8_6_cudatoolkit_11_8 is cudaPackages_11_8.cudnn_8_6.
func (f *Facts) versionedSuccessor(versioned Versioned, scope Scope, name string) (Replacement, bool) {
	if scope != TopLevel || versioned.CUDA.IsZero() || versioned.Family == "cudaPackages" || f.Has(scope, name) {
		return Replacement{}, false
	}
	set, member := versioned.CUDA.Attribute(), f.MemberName(versioned.Family)
	if !versioned.Own.IsZero() {
		member = versioned.Family + "_" + strings.ReplaceAll(versioned.Own.String(), ".", "_")
	}
	isVerified := isSurelyOffered(versioned.CUDA, f.CUDA, cudaOffers) &&
		(versioned.Family != "cudnn" || versioned.Own.IsZero() || isSurelyOffered(versioned.Own, f.CuDNN, cudnnOffers))
	return Replacement{Successor: Successor{Path: set + "." + member}, Verified: isVerified}, f.Has(TopLevel, set) && f.Has(CUDAPackages, member)
}

func (f *Facts) followRenames(row *Attribute) (Replacement, bool) {
	if !f.isOutdated(row) {
		return Replacement{}, false
	}
	end := Replacement{Verified: true}
	for link := row; link.Successor.Path != ""; {
		end.Successor, end.Since = link.Successor, 0
		end.Verified = end.Verified && link.Source.Verified
		head, _, _ := strings.Cut(end.Path, ".")
		next, known := Lookup(end.Scope, head)
		if known && f.isOutdated(next) && next.Successor.Path != "" {
			link = next
			continue
		}
		if known {
			end.Since = next.Since
		}
		if end.Scope == CUDAPackages {
			end.Since = max(end.Since, CUDAPackagesBegin)
		}
		if (end.Since <= f.Release || f.Answer(end.Scope, head).Status != Unknown) && f.Has(end.Scope, head) {
			return end, true
		}
		break
	}
	return Replacement{}, false
}

// isOutdated is [Attribute.Outdated], unless a real nixpkgs says otherwise.
func (f *Facts) isOutdated(row *Attribute) bool {
	return row.Since <= f.Release && f.Status(row.Scope, row.Name) != Present
}

// MemberName returns the name that the CUDA package sets prefer for a package: cuda_cccl became cccl, for one.
func (f *Facts) MemberName(name string) string {
	component, ok := ComponentNamed(name)
	if !ok {
		return name
	}
	if replacement, ok := f.Successor(CUDAPackages, component.Name); ok {
		return replacement.Path
	}
	return component.Name
}
