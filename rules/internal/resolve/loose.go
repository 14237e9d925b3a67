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
	if !set.has(open) || isCUDASet(set) && !set.has(unseen) || !set.value().IsPackageSet() || !isOfInterest(name) ||
		s.reach == withinFile || s.finder.Nixpkgs() != "" {
		return nil
	}
	var terms []term
	for _, overlay := range s.overlaysDefining(name) {
		if isSamePlace(overlay.body, set.at) || !slices.ContainsFunc(overlay.applications, func(a callers.Application) bool { return mayApply(a, set) }) {
			continue
		}
		terms = append(terms, s.perhapsFrom(overlay)...)
	}
	if isCUDASet(set) {
		terms = append(terms, changed(s.attribute(s.ownCUDASets(), name), func(t *term) { t.flags |= perhaps })...)
	}
	return terms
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
	if final.seenFrom == nil || !isOfInterest(name) || s.reach == withinFile || s.finder.Nixpkgs() != "" {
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
