package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// stack is a set that is made by laying others over a base: by `//`, by overlays, or as a scope.
type stack struct {
	base []term
	// layers run from the bottom up.
	layers []layer
	index  *layerIndex
	// running holds layers as their own code knows them. They stand in for those of the list, which is shared and may be long.
	running []layer
	// isFixedPoint is set if the base sees the layers, so that its callPackage supplies what they define.
	isFixedPoint bool
	// outer holds the sets that a scope's callPackage goes on to. They are no part of the scope.
	outer []term
	// final is the whole stack, if this is only the part that lies below one overlay.
	final *stack
	// seenFrom is set if this is the final set of an overlay or a scope, which is that layer.
	seenFrom *layer
	// isOwnCUDASet is set for a scope that is a CUDA package set of the project's making.
	isOwnCUDASet bool
	// isInterpreter is set if the base is a Python, and the layers lie over its packages.
	isInterpreter bool
	// isPicked is set if it has no layers, and only some of the base's attributes, as removeAttrs leaves.
	isPicked bool
}

// layer is one set of a stack.
type layer struct {
	body Place
	// overlay is the function whose body it is, if it is one.
	overlay *nixparse.Lambda
	// isOptional is set for an overlay that is applied only under some condition.
	isOptional bool
	// isUnreadable is set for an overlay in a file that is missing or does not parse. Its body is that file's path.
	isUnreadable bool
	// isOpaque is set for an overlay that a call out of view makes. Its body is that call.
	isOpaque bool
	// isForeign is set for another flake's overlay that is about CUDA. Its body is the place that names it.
	isForeign bool
	// isAside is set for any other overlay of another flake. It matters only to the names that a real nixpkgs is asked about.
	isAside bool
	// folder is set for a scope that has a package for each entry of that folder. Its body is the call that makes it.
	folder string
}

// hasUnread reports whether a stack, which may be nil, has an overlay whose code is out of view.
func (st *stack) hasUnread() bool {
	if st != nil && st.index != nil {
		return 0 <= st.index.firstUnread && st.index.firstUnread < len(st.layers)
	}
	return st != nil && slices.ContainsFunc(st.layers, layer.isUnread)
}

func (l layer) isUnread() bool { return l.isUnreadable || l.isOpaque || l.isForeign || l.isAside }

// merge evaluates `a // b // c`.
func (s *search) merge(file *origin.File, at nixparse.Node, operands []nixparse.Expr) []term {
	merged := &stack{base: s.evaluate(file, operands[0])}
	for _, operand := range operands[1:] {
		merged.layers = append(merged.layers, layer{body: Place{file, operand}})
	}
	return []term{{kind: stacked, at: Place{file, at}, stack: merged}}
}

func (s *search) inStack(set term, name string, how manner) []term {
	st := set.stack
	if st.isInterpreter {
		return s.inInterpreter(set, name, how)
	}
	if st.isPicked {
		return s.inPicked(set, name, how)
	}
	var probe probe
	layers := st.layersFor(name)
	for i := len(layers) - 1; i >= 0 && !probe.isDone; i-- {
		probe.add(layers[i].body, s.inLayer(st, layers[i], name, how))
	}
	if st.isFixedPoint && isFiller(name) && !probe.isDone {
		// prev.callPackage, too, takes its arguments from the final set.
		return union(probe.found, []term{{kind: stacked, at: set.at, stack: cmp.Or(st.final, st), flags: filler}})
	}
	var below []term
	if !probe.isDone {
		below = s.inBase(set, name, how)
	}
	if slices.ContainsFunc(below, func(t term) bool { return t.kind != absent && !t.has(gone) }) {
		probe.lacking = nil
	}
	terms := union(probe.terms(), below, s.fromLaterOverlays(st, name))
	if how == filling && (st.isOwnCUDASet || isCUDASet(set.bottom())) {
		terms = changed(terms, func(t *term) {
			if t.defined.Node != nil || t.kind == built {
				t.flags |= fromCUDAScope
			}
		})
	}
	if probe.hidden.Node == nil {
		return terms
	}
	if slices.ContainsFunc(below, func(t term) bool { return t.kind == inNixpkgs && t.defined.Node == nil }) && how != asArgument {
		return s.inDoubt(terms, name, probe.hidden, "the set at %s may hold another `%s`")
	}
	return union(slices.DeleteFunc(terms, func(t term) bool { return t.kind == absent }), probe.unlisted)
}

func isCUDASet(t term) bool {
	_, ok := t.value().IsCUDASet()
	return ok
}

func (s *search) inLayer(st *stack, l layer, name string, how manner) []term {
	terms := s.inBody(l, name, how)
	if !l.isOverlay() {
		return terms
	}
	if l.isOptional {
		terms = union(terms, []term{{kind: absent}})
	}
	isCertain := !slices.ContainsFunc(terms, func(t term) bool { return t.kind == absent })
	return changed(terms, func(t *term) {
		if !isCertain && t.kind != absent {
			t.flags |= perhaps
		}
		if (t.kind == unknown || t.has(computed)) && st.isOwnCUDASet {
			t.kind = built
		}
		if t.kind == built && len(st.base) == 0 && catalog.IsCUDAName(name) && s.finder.Nixpkgs() != "" {
			// What a scope of nixpkgs builds is nixpkgs' own.
			*t = term{kind: inNixpkgs, path: name, defined: t.defined, flags: ofCheckout}
		}
	})
}

// isOverlay reports whether a layer is an overlay or the function of a scope, and not a plain set.
func (l layer) isOverlay() bool { return l.overlay != nil || l.isOpaque || l.isForeign || l.isAside }

// inBody evaluates a name as one layer defines it, if that applies.
func (s *search) inBody(l layer, name string, how manner) []term {
	switch {
	case l.isUnreadable:
		return []term{{kind: unlisted}}
	case l.folder != "":
		return s.inFolder(l.folder, name)
	case l.isForeign && catalog.IsCUDAName(name), (l.isForeign || l.isAside) && (s.isStranger(name) || s.isNamedAfter(l, name)):
		doubt := fmt.Sprintf("the overlay from another flake at %s may define another `%s`", s.Where(l.body), name)
		return []term{{kind: doubtful, at: l.body, doubt: doubt}}
	case l.isOpaque && s.isOfInterest(name) && (s.isStranger(name) || s.feeds(l.body, name)):
		return []term{s.mayDefine(l.body, name)}
	case l.isForeign, l.isAside, l.isOpaque:
		return []term{{kind: absent}}
	}
	if how != asArgument {
		how = probing
	}
	body, _ := l.body.Node.(nixparse.Expr)
	found := each(s.evaluate(l.body.File, body), func(set term) []term {
		if version, _ := set.bottom().value().IsCUDASet(); how == probing && !version.IsZero() {
			return s.withoutTheirSet(s.find(set, name, how), l.body, name)
		}
		return s.find(set, name, how)
	})
	return each(found, func(t term) []term {
		if t.kind == unlisted && !t.has(unreadable) {
			return s.inUnlisted(l, t, name)
		}
		if how == asArgument {
			return []term{t}
		}
		return []term{s.unlessGuessed(t, name)}
	})
}

// isNamedAfter reports whether an overlay comes from a flake of the name that the real nixpkgs faults, as poetry2nix does.
func (s *search) isNamedAfter(l layer, name string) bool {
	return s.facts.Answers.Gravest(name) != catalog.Unknown && slices.Contains(strings.Split(l.body.File.Text(l.body.Node), "."), name)
}

// inUnlisted looks for a name in a part of a layer that cannot be followed.
func (s *search) inUnlisted(l layer, part term, name string) []term {
	if s.isOfInterest(name) {
		code := cmp.Or(part.at, l.body)
		found, isFolder := s.inListedFolders(name, code, l.body)
		switch {
		case found != nil:
			return found
		case (isFolder || l.isOverlay()) && (s.isStranger(name) || s.feeds(code, name)):
			return []term{s.mayDefine(code, name)}
		case isFolder:
			return []term{{kind: absent}}
		}
	}
	if l.isOverlay() {
		return []term{{kind: absent}}
	}
	return []term{part}
}

// unlessGuessed puts a doubt in the place of a CUDA package that a layer takes from a set out of view, which may be of any version.
func (s *search) unlessGuessed(t term, name string) term {
	if _, isPackage := t.value().Package(); !isPackage || !t.has(unseen) || t.defined.Node == nil || t.has(ofCheckout) {
		return t
	}
	doubt := fmt.Sprintf("it is not in view which `%s` the binding at %s chooses", name, s.Where(t.defined))
	return term{kind: doubtful, at: t.defined, defined: t.defined, doubt: doubt, flags: t.flags & perhaps}
}

func (s *search) inBase(set term, name string, how manner) []term {
	st := set.stack
	whole := cmp.Or(st.final, st)
	if st.isOwnCUDASet && (name == "cudaPackages" || origin.Holds(cudaSet(0).value().Path, name) == origin.Surely) {
		// Its components are generated from manifests, so they have no definitions to find.
		if name == "cudaPackages" {
			return []term{set}
		}
		return []term{{kind: built, at: set.at}}
	}
	if len(st.base) == 0 {
		if how == filling && len(st.outer) > 0 {
			return s.fill(st.outer, name)
		}
		return []term{{kind: absent}}
	}
	return each(st.base, func(base term) []term {
		terms := s.find(base, name, how)
		if !st.isFixedPoint || !base.bottom().value().Is() {
			return terms
		}
		return each(terms, func(t term) []term {
			final := term{kind: stacked, at: set.at, stack: whole}
			switch {
			case t.kind != inNixpkgs || t.defined.Node != nil:
			case t.path == "":
				return []term{final}
			case t.path == "cudatoolkit" && s.defines(whole, "cudaPackages"):
				// nixpkgs takes its toolkit from the final cudaPackages.
				return s.attribute(s.attribute([]term{final}, "cudaPackages"), name)
			case s.defines(whole, "pythonPackagesExtensions") && strings.HasPrefix(t.path, "python"), s.defines(whole, "_cuda") && isCUDASet(t):
				t.stack, t.flags = whole, t.flags|open|unseen
			default:
				t.stack = whole
			}
			return []term{t}
		})
	})
}

// defines reports whether some layer of a stack is written to have a name.
func (s *search) defines(st *stack, name string) bool {
	return slices.ContainsFunc(st.layersFor(name), func(l layer) bool {
		body, _ := l.body.Node.(nixparse.Expr)
		return body != nil && slices.ContainsFunc(origin.Parts(body), func(set *nixparse.Set) bool { return l.body.File.Member(set, name) != nil })
	})
}

// interpreter evaluates `python.override { packageOverrides = …; }`.
func (s *search) interpreter(pythons []term, at Place, overlays []term) []term {
	layers, _ := s.layersOf(overlays, false)
	return []term{{kind: stacked, at: at, stack: &stack{base: pythons, layers: layers, isInterpreter: true}}}
}

func (s *search) inInterpreter(python term, name string, how manner) []term {
	terms := each(python.stack.base, func(base term) []term { return s.find(base, name, how) })
	if name != "pkgs" {
		return terms
	}
	return []term{{kind: stacked, at: python.at, stack: &stack{base: terms, layers: python.stack.layers, isFixedPoint: true}}}
}
