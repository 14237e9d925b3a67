package resolve

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// term is one thing that an expression may evaluate to. An expression has a list of them, one for
// each route. Lists are shared, and never changed in place.
type term struct {
	kind  kind
	flags flags
	// path and release say which part of which nixpkgs an inNixpkgs is. Zero is the release of the main one.
	path    string
	release catalog.Release
	// variant is that of a Source.
	variant string
	// defaultCUDA names the set that stands in for cudaPackages here, as cudaPackages_12 does in its own pkgs.
	defaultCUDA string
	// at is the code that the term is, or where the way was lost.
	at Place
	// stack holds the layers of a stacked set. For a part of nixpkgs it is the stack that it was taken from, if any.
	stack *stack
	// names holds the places that define a nested set.
	names *[]*nixparse.Attr
	// doubt is the clause that a doubtful or foreign term is reported with.
	doubt string
	// defined is where the last attribute on the way was defined, and passed the nearest call that passed it.
	defined, passed Place
}

type kind uint8

const (
	unknown   kind = iota // the way is lost
	inNixpkgs             // an attribute path of nixpkgs
	written               // a set, list, function or string that is written out
	nested                // a set that is spelled with paths: a in `a.b = 1;`
	generated             // a set whose every attribute one function gives, as genAttrs makes
	perSystem             // the outputs that flake-utils makes of a function, or with a path the one of that name
	ownFlake              // the self of a flake
	built                 // a derivation or other thing of the project's making
	stacked               // sets that are laid over each other
	arguments             // all that a function with an argument list is given
	importer              // nixpkgs' own function, which takes its overlays and config
	foreign               // a part of another flake
	doubtful
	null
	// These two are what looking for an attribute may give.
	absent   // the set is in view, and lacks it
	unlisted // the set's attributes are not in view
)

type flags uint16

const (
	assumed       flags = 1 << iota // no caller is in view, so callPackage is taken to supply it
	unseen                          // it is only taken to be nixpkgs', since the way is lost
	open                            // overlays that are not on the way may have been applied to it
	anySet                          // it is the set of a callPackage that is not in view, and need not be the top level
	perhaps                         // it comes from an overlay that may or may not apply
	gone                            // the release lacks this attribute
	modified                        // it is overridden
	fromCUDAScope                   // a CUDA package set fills it in
	ofCheckout                      // it is a definition of the nixpkgs checkout that is being checked
	filler                          // it is not the set but its callPackage
	unreadable                      // it is a file of the project's that is missing or does not parse
	aboutCUDA                       // it is a part of another flake, and CUDA is in its name or address
	computed                        // it is in doubt because code that cannot be read may define it
)

func (t term) has(flag flags) bool { return t.flags&flag != 0 }

func (t term) with(flag flags) term {
	t.flags |= flag
	return t
}

func (t term) value() origin.Value {
	if t.kind != inNixpkgs {
		return origin.Value{}
	}
	if t.path == "" {
		return origin.Value{Kind: origin.Nixpkgs}
	}
	return origin.Value{Kind: origin.Nixpkgs, Path: strings.Split(t.path, ".")}
}

// holder returns the set of which a part of nixpkgs is an attribute.
func (t term) holder() origin.Value {
	value := t.value()
	value.Path = value.Path[:max(len(value.Path)-1, 0)]
	return value
}

// isEmptySet reports whether the term is `{ }`, which stands for "none" as null does.
func (t term) isEmptySet() bool {
	set, ok := t.at.Node.(*nixparse.Set)
	return ok && t.kind == written && len(set.Bindings) == 0
}

// bottom returns the set that lies under all the layers of a term.
func (t term) bottom() term {
	for t.kind == stacked && len(t.stack.base) > 0 {
		t = t.stack.base[0]
	}
	return t
}

func topLevel(flag flags) term { return term{kind: inNixpkgs, flags: flag} }

func cudaSet(flag flags) term { return term{kind: inNixpkgs, path: "cudaPackages", flags: flag} }

func pythonSet(flag flags) term { return term{kind: inNixpkgs, path: "pythonPackages", flags: flag} }

func lost(file *origin.File, n nixparse.Node) []term { return []term{{at: Place{file, n}}} }

// each returns all that a function makes of some terms, without repeats.
func each(terms []term, of func(term) []term) []term {
	if len(terms) == 1 {
		return of(terms[0])
	}
	var all []term
	for _, t := range terms {
		all = append(all, of(t)...)
	}
	return distinct(all)
}

// changed returns a copy of some terms with a change made to each.
func changed(terms []term, change func(*term)) []term {
	terms = slices.Clone(terms)
	for i := range terms {
		change(&terms[i])
	}
	return terms
}

// distinct drops repeats in place. Thousands of callers that pass the same package make one route.
func distinct(terms []term) []term {
	if len(terms) < 2 {
		return terms
	}
	seen := make(map[term]bool, len(terms))
	return slices.DeleteFunc(terms, func(t term) bool {
		t.passed = Place{}
		isRepeat := seen[t]
		seen[t] = true
		return isRepeat
	})
}

func union(lists ...[]term) []term { return distinct(slices.Concat(lists...)) }
