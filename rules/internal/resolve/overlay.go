package resolve

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// This file evaluates the sets that overlays and scopes make.

// instance evaluates a call of a function that is not in view. Given overlays, it is nixpkgs.
func (s *search) instance(function term, call Place, arg nixparse.Expr) []term {
	if function.kind == doubtful || function.kind == foreign {
		return []term{function}
	}
	overlays := s.overlaysIn(s.evaluate(call.File, arg))
	base := term{kind: inNixpkgs, release: function.release}
	switch {
	case len(overlays) > 0:
		return s.overlaid([]term{base}, call, overlays)
	case function.kind == importer:
		return []term{base}
	}
	return []term{{at: call, flags: function.flags & (assumed | unreadable)}}
}

// overlaysIn evaluates the overlays among the options of nixpkgs.
func (s *search) overlaysIn(options []term) []term {
	return slices.Concat(s.setting(options, "config", "packageOverrides"), s.setting(options, "overlays"))
}

// setting evaluates an attribute path, or gives nil if no set in view has it. One that is set under a
// condition has a second route, on which it is absent.
func (s *search) setting(sets []term, path ...string) []term {
	for _, name := range path {
		sets = each(sets, func(set term) []term {
			if set.kind == inNixpkgs {
				return []term{{kind: absent}}
			}
			return changed(s.find(set, name, asArgument), func(t *term) {
				if t.kind == unlisted || t.kind == absent {
					*t = term{kind: absent}
				}
			})
		})
	}
	if !slices.ContainsFunc(sets, func(t term) bool { return t.kind != absent }) {
		return nil
	}
	return sets
}

// overlaid lays some overlays, or lists of them, over a set.
func (s *search) overlaid(base []term, at Place, overlays []term) []term {
	layers, isWhole := s.layersOf(overlays, false)
	if !isWhole {
		base = changed(base, func(t *term) { t.flags |= open })
	}
	return []term{{kind: stacked, at: at, stack: &stack{base: base, layers: layers, index: indexLayers(layers), isFixedPoint: true}}}
}

// extension evaluates `pkgs.extend overlay` and its kin.
func (s *search) extension(file *origin.File, call *nixparse.Apply) []term {
	base := s.holderOf(file, call)
	if slices.ContainsFunc(base, func(t term) bool {
		return t.has(ofCheckout) && isCUDASet(t) && t.defined.Node == nil && t.at.File == file
	}) {
		// This is how nixpkgs puts its own CUDA set together.
		return base
	}
	return s.overlaid(base, Place{file, call}, s.evaluate(file, call.Args[0]))
}

// cudaSetMarks are the names by which every CUDA package set says which version it is.
var cudaSetMarks = [2]string{"cudaMajorMinorVersion", "cudaMajorVersion"}

// scope evaluates `makeScope newScope function` and its kin.
func (s *search) scope(file *origin.File, call *nixparse.Apply) []term {
	functions, outer := s.evaluate(file, call.Args[len(call.Args)-1]), []term(nil)
	switch origin.FunctionName(call) {
	case "makeScopeWithSplicing'":
		functions, outer = s.members(functions, "f"), s.members(s.evaluate(file, call.Args[0]), "newScope")
	case "makeScope":
		outer = s.evaluate(file, call.Args[0])
	}
	scope := &stack{isFixedPoint: true, outer: s.scopeIn(outer)}
	scope.layers, _ = s.layersOf(functions, false)
	if len(scope.layers) == 0 {
		return []term{{kind: built, at: Place{file, call}}}
	}
	scope.isOwnCUDASet = s.defines(scope, cudaSetMarks[0]) && s.defines(scope, cudaSetMarks[1])
	if scope.isOwnCUDASet && s.finder.Nixpkgs() != "" {
		set := cudaSet(ofCheckout | assumed)
		set.at = Place{file, call}
		return []term{set}
	}
	return []term{{kind: stacked, at: Place{file, call}, stack: scope}}
}

// makesOverlays reports whether a function of this name gives overlays, or a list of them, that layersOf can read.
func makesOverlays(name string) bool {
	switch name {
	case "optional", "optionals", "attrValues", "composeManyExtensions", "composeExtensions", "extends":
		return true
	}
	return false
}

// layersOf returns the layers that some overlays or lists of them add, and whether those are all. Several
// terms are alternatives.
func (s *search) layersOf(overlays []term, isOptional bool) (layers []layer, isWhole bool) {
	if s.nesting >= maxNesting {
		s.privateSteps++
		return nil, false
	}
	// A list can hold itself.
	s.nesting += maxNesting / 16
	defer func() { s.nesting -= maxNesting / 16 }()
	isWhole = true
	for _, t := range overlays {
		more, isAll := s.layersIn(t, isOptional || len(overlays) > 1)
		layers, isWhole = append(layers, more...), isWhole && isAll
	}
	return layers, isWhole
}

func (s *search) layersIn(t term, isOptional bool) (layers []layer, isWhole bool) {
	switch {
	case t.kind == foreign && t.has(aboutCUDA):
		return []layer{{body: t.at, isForeign: true, isOptional: isOptional}}, true
	case t.kind == foreign && s.facts.Answers != nil:
		return []layer{{body: t.at, isAside: true, isOptional: isOptional}}, true
	case t.kind == foreign, t.kind == absent, t.kind == null:
		// Another flake's overlay is not the project's doing, and is taken to leave CUDA alone.
		return nil, true
	case t.has(unreadable):
		return []layer{{body: t.at, isUnreadable: true}}, true
	case t.kind == unknown && isCall(t.at.Node):
		return []layer{{body: t.at, isOpaque: true, isOptional: isOptional}}, false
	case t.kind != written:
		return nil, false
	}
	file := t.at.File
	var parts []nixparse.Expr
	switch n := t.at.Node.(type) {
	case *nixparse.Lambda:
		return []layer{layerOf(file, n, isOptional)}, true
	case *nixparse.List:
		parts = n.Items
	case *nixparse.Operation:
		parts = n.Operands
	case *nixparse.Apply:
		switch name := origin.FunctionName(n); name {
		case "attrValues":
			return s.layersOf(s.allMembers(s.evaluate(file, n.Args[0])), isOptional)
		case "extends":
			parts = slices.Clone(n.Args)
			slices.Reverse(parts)
		case "optional", "optionals":
			parts, isOptional = n.Args[1:], true
		default:
			parts = n.Args
		}
	}
	isWhole = true
	for _, part := range parts {
		overlays := changed(s.evaluate(file, part), func(t *term) {
			if t.kind == foreign {
				t.at = Place{file, part}
			}
		})
		more, isAll := s.layersOf(overlays, isOptional)
		layers, isWhole = append(layers, more...), isWhole && isAll
	}
	return layers, isWhole
}

func isCall(n nixparse.Node) bool {
	_, ok := n.(*nixparse.Apply)
	return ok
}

// allMembers evaluates every attribute of some sets.
func (s *search) allMembers(sets []term) []term {
	return each(sets, func(set term) []term {
		var names []*nixparse.Attr
		switch literal, isLiteral := set.at.Node.(*nixparse.Set); {
		case set.kind == foreign:
			return []term{set}
		case set.kind == nested:
			names = origin.NamesBelow(*set.names)
		case set.kind == written && isLiteral:
			for _, binding := range literal.Bindings {
				names = append(names, binding.Declares()...)
			}
		default:
			return lost(set.at.File, set.at.Node)
		}
		var terms []term
		for _, name := range names {
			terms = append(terms, s.find(set, name.Name, asArgument)...)
		}
		return terms
	})
}

func layerOf(file *origin.File, overlay *nixparse.Lambda, isOptional bool) layer {
	body := overlay.Body
	if inner, ok := origin.Result(body).(*nixparse.Lambda); ok {
		body = inner.Body
	}
	return layer{body: Place{file, body}, overlay: overlay, isOptional: isOptional}
}
