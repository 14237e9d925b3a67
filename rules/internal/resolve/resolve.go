// Package resolve answers one question: whose package is this at this use, at which version, and how do we know?
//
// It evaluates the use backwards, across files, as far as the code is in view: through variables,
// callers, merges, overlays and scopes. So evidence counts only if it reaches the use. Where the way
// is lost, a name is taken to be nixpkgs', because silence needs proof and a finding does not.
package resolve

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// Use is a place to ask about.
type Use struct {
	File *origin.File
	// Node is an expression, an argument, or an attribute name that is selected, inherited or defined.
	Node nixparse.Node
	// Depth, unless zero, is how many attributes of Node, a selection, belong to the use.
	Depth    int
	Question Question
	// Tentative is set if nothing but the name speaks for the use, so that doubt is no ground for a finding.
	Tentative bool
}

// UseOf returns the use that some code is of a package or a package set.
func UseOf(file *origin.File, code origin.Ref) Use {
	return Use{File: file, Node: code.Expr, Depth: code.Depth}
}

// Question says what it takes for a use to be nixpkgs'.
type Question uint8

// The questions.
const (
	// Package asks for a CUDA package, a package set or the driver, under whatever name it was handed on.
	Package Question = iota
	// Name asks whether nixpkgs is asked for this very name. One that the project defines is its own, whatever the value.
	Name
	// Function asks for a function of nixpkgs, such as a builder.
	Function
	// Stdenv asks for a stdenv or its lib. Whoever made it, it has nixpkgs' attributes, so only a set that is
	// written out in the same file is the project's own, and no other file is read.
	Stdenv
)

// Owner says whose something is.
type Owner uint8

// The owners.
const (
	Nixpkgs Owner = iota
	InDoubt
	Project
	// Nobody owns a use that only looks like a package.
	Nobody
)

// Place is a node and its file.
type Place struct {
	File *origin.File
	Node nixparse.Node
}

// Source is what a use gets on one route.
type Source struct {
	Owner Owner
	// Value is the part of nixpkgs, and Release that of its nixpkgs, if that is the owner.
	Value   origin.Value
	Release catalog.Release
	// Variant is the top-level name of the stdenv or the Python that Value is or lies in, such as
	// gcc11Stdenv or python312Packages. All of a kind have the same path.
	Variant string
	// Evidence is a clause that says how the owner is known, or what the doubt is. At is the place that it names.
	Evidence string
	At       Place
	// Definition is where a set of the project's gives the package its name, if one does.
	Definition Place
	// Assumed is set if no caller is in view, and Unseen if the route leads out of view.
	Assumed, Unseen bool
	// Open is set if overlays that are not on the route may have been applied.
	Open bool
	// UnderUnread is set if an overlay on the route cannot be read, as another flake's cannot.
	UnderUnread bool
	// Modified is set if the project overrides the package on the way.
	Modified bool
	// FromCUDAScope is set for an argument that a CUDA package set fills in.
	FromCUDAScope bool
}

// CUDA returns the CUDA version that the source pins, or zero for the default.
func (s Source) CUDA() catalog.Version {
	if pkg, ok := s.Value.Package(); ok {
		return pkg.CUDA
	}
	version, _ := s.Value.IsCUDASet()
	return version
}

// Answer holds the sources of a use, one for each route that differs. It is never empty.
type Answer []Source

// Verdict returns the source that decides what becomes of a finding on a release: nixpkgs if it is the
// owner on some route, else a doubt, else the project. It reports false if the use is of other releases alone.
func (a Answer) Verdict(release catalog.Release) (Source, bool) {
	best := -1
	for i, source := range a {
		isOfRelease := source.Owner != Nixpkgs || source.Release == release
		if isOfRelease && (best < 0 || source.Owner < a[best].Owner) {
			best = i
		}
	}
	if best < 0 || a[best].Owner > InDoubt && slices.ContainsFunc(a, func(s Source) bool { return s.Owner == Nixpkgs }) {
		return Source{}, false
	}
	return a[best], true
}

// Obstacle returns the reason, if there is one, why a fix for a release might be wrong on some route.
func (a Answer) Obstacle(release catalog.Release) error {
	for _, source := range a {
		switch {
		case source.Owner == InDoubt:
			return fmt.Errorf("%s; if it is nixpkgs' own, change it by hand", source.Evidence)
		case source.Owner == Project:
			return fmt.Errorf("it is not always nixpkgs' own: %s; change it by hand", source.Evidence)
		case source.Owner == Nixpkgs && source.Release != release:
			return fmt.Errorf("it comes from nixpkgs %s too, which a fix for %s may not suit; change it by hand", source.Release, release)
		}
	}
	return nil
}

// Versions returns the CUDA versions that nixpkgs' package may have. Zero stands for the default.
func (a Answer) Versions() []catalog.Version {
	var versions []catalog.Version
	for _, source := range a {
		if source.Owner == Nixpkgs && !slices.Contains(versions, source.CUDA()) {
			versions = append(versions, source.CUDA())
		}
	}
	if versions == nil {
		return []catalog.Version{{}}
	}
	return versions
}

// IsDecided reports whether the code in view says on every route what the use gets.
func (a Answer) IsDecided() bool {
	return !slices.ContainsFunc(a, func(s Source) bool { return s.Owner != Nixpkgs || s.Assumed || s.Unseen })
}

// IsFromCUDAScope reports whether a CUDA package set fills in the argument on every route that is in view.
func (a Answer) IsFromCUDAScope() bool {
	return slices.ContainsFunc(a, func(s Source) bool { return s.FromCUDAScope }) &&
		!slices.ContainsFunc(a, func(s Source) bool { return !s.FromCUDAScope && !s.Unseen })
}

// Resolver answers for the uses of one file and of its callers. It holds for as long as no file changes.
type Resolver struct {
	*Index
	file *origin.File
	// facts are those of the project's main nixpkgs, and target is its release.
	facts    *catalog.Facts
	target   catalog.Release
	searches [depthCount]*search
	answers  map[asked]Answer
}

type asked struct {
	Use
	depth
}

// New returns the resolver for a file that is being checked.
func New(index *Index, file *origin.File, facts *catalog.Facts) *Resolver {
	return &Resolver{Index: index, file: file, facts: facts, target: facts.Release}
}

// factsOf returns what the nixpkgs of a release holds. Zero stands for the main one.
func (r *Resolver) factsOf(release catalog.Release) *catalog.Facts {
	if release == 0 || release == r.target {
		return r.facts
	}
	return catalog.BuiltIn(release)
}

// Of returns the sources of a use.
func (r *Resolver) Of(use Use) Answer {
	answer := r.answer(use, withCallers)
	if slices.ContainsFunc(answer, func(s Source) bool { return s.Owner != Project }) {
		return answer
	}
	// Silence needs proof, and an override may still pass nixpkgs' package.
	return r.Thoroughly(use)
}

// Thoroughly is Of, with the routes through `.override` too. Finding those takes a search of every
// file's text, which only a fix or a silence is worth.
func (r *Resolver) Thoroughly(use Use) Answer { return r.answer(use, withOverrides) }

// Supplied returns what a callPackage has in its scope under a name, which is nothing if the scope is in view and lacks it.
func (r *Resolver) Supplied(call callers.Call, name string) Answer {
	s := r.search(withCallers)
	terms := s.fill(s.scopeOf(call, nil), name)
	if slices.ContainsFunc(terms, func(t term) bool { return t.kind == absent }) {
		return nil
	}
	return s.sources(terms, func(term) bool { return true })
}

// Attribute returns the sources of an attribute of the set that some code is.
func (r *Resolver) Attribute(file *origin.File, set origin.Ref, name string) Answer {
	s := r.search(withCallers)
	return s.sources(s.attribute(s.code(file, set), name), func(term) bool { return true })
}

func (r *Resolver) answer(use Use, reach depth) Answer {
	if use.Question == Stdenv {
		reach = withinFile
	}
	key := asked{use, reach}
	if answer, known := r.answers[key]; known {
		return answer
	}
	if r.answers == nil {
		r.answers = map[asked]Answer{}
	}
	r.answers[key] = r.search(reach).judge(use)
	return r.answers[key]
}

func (r *Resolver) search(reach depth) *search {
	if r.searches[reach] == nil {
		r.searches[reach] = &search{Resolver: r, reach: reach, own: newResults()}
	}
	return r.searches[reach]
}

// Where names a place for a message.
func (r *Resolver) Where(at Place) string { return r.finder.Where(at.File, at.Node) }

func dotted(path []string) string { return strings.Join(path, ".") }
