package resolve

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// This file finds the overlays that are not on the way to a use, and may apply to it all the same.

// looseOverlay is an overlay of the project that defines some name, with the ways in which it is applied.
type looseOverlay struct {
	layer
	name         *nixparse.Attr
	applications []callers.Application
}

// fromLooseOverlays evaluates a name as the overlays define it that may have been applied to a set out of view.
func (s *search) fromLooseOverlays(set term, name string) []term {
	if !set.has(open) || isCUDASet(set) && !set.has(unseen) || !set.value().IsPackageSet() || !s.isOfInterest(name) ||
		s.reach == withinFile || s.finder.Nixpkgs() != "" {
		return nil
	}
	var terms []term
	for _, overlay := range s.overlaysDefining(name) {
		if overlay.body.IsSame(set.at) || !slices.ContainsFunc(overlay.applications, func(a callers.Application) bool { return mayApply(a, set) }) {
			continue
		}
		terms = append(terms, s.perhapsFrom(overlay)...)
	}
	if set.value().Is() {
		terms = append(terms, s.fromIndirectOverlays(set, name)...)
	}
	if isCUDASet(set) {
		terms = append(terms, changed(s.attribute(s.ownCUDASets(), name), func(t *term) { t.flags |= perhaps })...)
	}
	return terms
}

// fromIndirectOverlays evaluates a name as the top-level overlays define it that have no binding for it in
// their own body: they import their set, compute it, or come from another flake.
func (s *search) fromIndirectOverlays(set term, name string) []term {
	var terms []term
	for _, overlay := range s.listedOverlays() {
		isDirect := func(direct looseOverlay) bool { return direct.isSame(overlay) && len(direct.applications) > 0 }
		if overlay.body.IsSame(set.at) || slices.ContainsFunc(s.overlaysDefining(name), isDirect) {
			continue
		}
		for _, t := range s.inBody(overlay, name, probing) {
			if t.kind == doubtful || t.kind == built || t.defined.Node != nil {
				terms = append(terms, t.with(perhaps))
			}
		}
	}
	return terms
}

// listedOverlays returns the overlays that the project gives to nixpkgs or to the module system, or that a flake exports.
func (s *search) listedOverlays() []layer {
	s.forgetOldEdition()
	if s.listed != nil {
		return s.listed
	}
	// Reading a list may lead back here, and then finds none.
	s.listed = []layer{}
	found := []layer{}
	for _, file := range s.finder.Mentioning("overlays") {
		// A search of its own reads only the project's copies of the files, which the index may keep.
		reader := New(s.Index, file, s.facts).search(withCallers)
		for _, attr := range file.AttrsNamed("overlays") {
			for _, overlay := range reader.overlaysSetBy(file, attr) {
				if !overlay.isUnreadable && !slices.ContainsFunc(found, overlay.isSame) {
					found = append(found, overlay)
				}
			}
		}
	}
	s.listed = found
	return found
}

// overlaysSetBy returns the overlays that an attribute `overlays` applies or exports.
func (s *search) overlaysSetBy(file *origin.File, attr *nixparse.Attr) []layer {
	set, isInSet := attr.Parent().Parent().(*nixparse.Set)
	if _, isBound := attr.Parent().(nixparse.Binding); !isBound || !isInSet {
		return nil
	}
	_, isPassed := origin.Around(set).Parent().(*nixparse.Apply)
	assign, _ := attr.Parent().(*nixparse.Assign)
	isOption := origin.BoundName(set) == "nixpkgs" || assign != nil && slices.ContainsFunc(assign.Path, func(a *nixparse.Attr) bool { return a.Name == "nixpkgs" })
	if !isPassed && !isOption && file.Outputs() == nil {
		return nil
	}
	layers, _ := s.layersOf(each(s.definitions(file, []*nixparse.Attr{attr}), func(t term) []term {
		if _, isSet := t.at.Node.(*nixparse.Set); isSet || t.kind == nested {
			return s.allMembers([]term{t})
		}
		return []term{t}
	}), true)
	return layers
}

// ownCUDASets evaluates the CUDA package sets that the project makes.
func (s *search) ownCUDASets() []term {
	var sets []term
	for _, function := range s.overlaysDefining(cudaSetMarks[0]) {
		for _, application := range function.applications {
			if application.Way == callers.AsScope {
				sets = append(sets, s.appliedTo(application, term{})...)
			}
		}
	}
	return slices.DeleteFunc(sets, func(set term) bool { return set.kind != stacked || !set.stack.isOwnCUDASet })
}

// fromLaterOverlays evaluates a name as the overlays define it that extend a final set after it is made.
func (s *search) fromLaterOverlays(final *stack, name string) []term {
	if final.seenFrom == nil || !s.isOfInterest(name) || s.reach == withinFile || s.finder.Nixpkgs() != "" {
		return nil
	}
	var terms []term
	for _, overlay := range s.overlaysDefining(name) {
		extends := func(application callers.Application) bool {
			return application.Way == callers.ByExtension && slices.ContainsFunc(s.appliedTo(application, term{}), func(set term) bool {
				return set.kind == stacked && slices.ContainsFunc(set.stack.base, final.seenFrom.isIn)
			})
		}
		if !overlay.isIn(term{kind: stacked, stack: final}) && slices.ContainsFunc(overlay.applications, extends) {
			terms = append(terms, s.perhapsFrom(overlay)...)
		}
	}
	return terms
}

// isIn reports whether a layer is one of a set, or of one that lies under it.
func (l layer) isIn(set term) bool {
	return set.kind == stacked && (slices.ContainsFunc(set.stack.layers, l.isSame) || slices.ContainsFunc(set.stack.base, l.isIn))
}

func (s *search) perhapsFrom(overlay looseOverlay) []term {
	file := overlay.body.File
	return changed(s.definitions(file, []*nixparse.Attr{overlay.name}), func(t *term) {
		t.flags, t.defined = t.flags&^gone|perhaps, Place{file, overlay.name}
		*t = s.unlessGuessed(*t, overlay.name.Name)
	})
}

func (s *search) overlaysDefining(name string) []looseOverlay {
	s.forgetOldEdition()
	found, known := s.overlays[name]
	if known {
		return found
	}
	for _, file := range s.finder.Mentioning(name) {
		for _, attr := range file.AttrsNamed(name) {
			set, ok := attr.Parent().Parent().(*nixparse.Set)
			if !ok || file.Member(set, name) != attr {
				continue
			}
			function := origin.FunctionReturning(set)
			if function == nil || function.Formals != nil {
				continue
			}
			if outer, ok := function.Parent().(*nixparse.Lambda); ok && origin.HasOverlayShape(outer) {
				function = outer
			}
			// Where it goes out of view, only its shape can say that it is an overlay.
			applications := slices.DeleteFunc(s.finder.Applications(file, function), func(a callers.Application) bool {
				return a.Way == callers.OutOfView && !file.IsOverlay(function) && origin.BoundName(function) != "packageOverrides"
			})
			found = append(found, looseOverlay{layerOf(file, function, true), attr, applications})
		}
	}
	s.overlays[name] = found
	return found
}

// mayApply reports whether an application is to a package set of the same kind as another.
func mayApply(application callers.Application, set term) bool {
	switch value := set.value(); application.Way {
	case callers.OnImport, callers.ByModule, callers.ByExport:
		return value.Is()
	case callers.OnPython:
		return value.IsPythonSet()
	case callers.OnCUDA:
		return isCUDASet(set)
	case callers.ByExtension:
		call, _ := application.Node.(*nixparse.Apply)
		extended := application.File.Of(call)
		_, isOfCUDA := extended.IsCUDASet()
		return isOfCUDA && isCUDASet(set) || extended.Is(value.Path...)
	case callers.OutOfView:
		return true
	default:
		return false
	}
}
