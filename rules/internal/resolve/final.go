package resolve

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// This file evaluates the package sets that overlays, scopes and modules are given.

// overlayParameter evaluates final or prev of an overlay, or the parameter of a scope. It reports
// false if the function is none of those.
func (s *search) overlayParameter(file *origin.File, lambda *nixparse.Lambda) (terms []term, isApplied bool) {
	function := lambda
	if outer, ok := lambda.Parent().(*nixparse.Lambda); ok && origin.HasOverlayShape(outer) {
		function = outer
	}
	isOverlay, own := file.IsOverlay(function), layerOf(file, function, false)
	// A function of one parameter gets the set below it, unless it is a scope.
	takesFinal := function == lambda && origin.HasOverlayShape(function)
	base := term{kind: inNixpkgs, path: dotted(file.OfBinding(file.Scopes.Declared(lambda, lambda.Param.Name)).Path)}
	if !base.value().IsPackageSet() {
		base = topLevel(0)
	}
	for _, application := range s.applicationsOf(file, function) {
		sets := s.appliedTo(application, base)
		if application.Way == callers.OnPython {
			sets = s.pythonUnder(application, file, function)
		}
		if sets == nil || application.Way == callers.OutOfView && !isOverlay {
			continue
		}
		for _, set := range sets {
			terms = append(terms, seenBy(own, set, takesFinal || application.Way == callers.AsScope && function == lambda))
		}
	}
	isCalled := func() bool {
		return slices.ContainsFunc(s.callsOf(file, lambda), func(call callers.Call) bool { return call.Args != nil })
	}
	if len(terms) == 0 && isOverlay && !isCalled() {
		// Whoever applies it, what it defines is in its final set.
		terms = []term{seenBy(own, base, takesFinal)}
	}
	return terms, len(terms) > 0
}

// appliedTo evaluates the set that an application makes, or else the one that it lies over.
func (s *search) appliedTo(application callers.Application, base term) []term {
	switch application.Way {
	case callers.OnImport, callers.ByExtension, callers.AsScope:
		call, _ := application.Node.(nixparse.Expr)
		return s.evaluate(application.File, call)
	case callers.ByModule, callers.ByExport, callers.OutOfView:
		// Whoever applies it may apply the project's other overlays beside it.
		return []term{base.with(open)}
	case callers.OnCUDA:
		return []term{cudaSet(0)}
	case callers.OnOtherSet:
		return []term{{kind: inNixpkgs, path: "haskellPackages"}}
	default:
		return []term{base}
	}
}

// pythonUnder evaluates the Python set that an overlay lies over. Its callPackage goes on to the top level, whose overlays count.
func (s *search) pythonUnder(application callers.Application, file *origin.File, overlay *nixparse.Lambda) []term {
	if call, ok := application.Node.(*nixparse.Apply); ok {
		sets := each(s.evaluate(application.File, call), func(set term) []term {
			switch {
			case set.kind != stacked:
				return nil
			case set.stack.isInterpreter:
				return s.attribute([]term{set}, "pkgs")
			}
			return s.attribute([]term{set}, "python3Packages")
		})
		if len(sets) > 0 && !slices.ContainsFunc(sets, func(set term) bool { return !set.bottom().value().IsPythonSet() }) {
			return sets
		}
	}
	for n := overlay.Parent(); n != nil; n = n.Parent() {
		if outer, ok := n.(*nixparse.Lambda); ok && file.IsOverlay(outer) {
			return s.attribute(s.variable(file, file.Scopes.Declared(outer, outer.Param.Name)), "python3Packages")
		}
	}
	return []term{pythonSet(0)}
}

// seenBy returns what an overlay gets of a set that it is, or is yet to be, a layer of.
func seenBy(own layer, set term, isFinal bool) term {
	if set.has(ofCheckout) {
		return set
	}
	at := -1
	if set.kind == stacked {
		at = set.stack.position(own)
	}
	if at < 0 {
		// Its own definitions are on the way now, and no longer a matter of doubt.
		if set.kind == inNixpkgs {
			set.at = own.body
		}
		set, at = term{kind: stacked, at: own.body, stack: &stack{base: []term{set}, layers: []layer{own}, isFixedPoint: true}}, 0
	}
	whole := *set.stack
	// Where its code runs, it has been applied.
	if whole.layers[at] != own {
		whole.running = append(slices.Clip(whole.running), own)
	}
	whole.seenFrom, set.stack = &own, &whole
	if !isFinal {
		below := whole
		below.layers, below.final, below.seenFrom = whole.layers[:at], &whole, nil
		set.stack = &below
	}
	return set
}

func (l layer) isSame(other layer) bool { return l.body.IsSame(other.body) }

// IsSame compares paths and offsets, since a file that is being checked may have been read a second time.
func (p Place) IsSame(other Place) bool {
	return p.File != nil && other.File != nil && p.File.Path == other.File.Path && p.Node.Span().Start == other.Node.Span().Start
}

// checkoutSet evaluates a parameter of the functions that define the package sets of a nixpkgs checkout, or gives nil.
func (s *search) checkoutSet(file *origin.File, lambda *nixparse.Lambda) []term {
	name := path.Base(file.Path)
	if s.reach == withinFile || name != "all-packages.nix" && name != "python-packages.nix" && name != "aliases.nix" && name != "python-aliases.nix" ||
		path.Dir(file.Path) != s.finder.Nixpkgs()+"/pkgs/top-level" || !isOutermost(lambda) || lambda.Param.Name == "lib" {
		return nil
	}
	set := term{kind: inNixpkgs, at: layerOf(file, lambda, false).body, flags: ofCheckout}
	if strings.HasPrefix(name, "python") {
		set.path = pythonSet(0).path
	}
	return []term{set}
}

// isOutermost reports whether no set literal holds a node.
func isOutermost(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if _, ok := n.(*nixparse.Set); ok {
			return false
		}
	}
	return true
}

// modulePackages evaluates the pkgs of a module. Its own overlays apply, and those of other modules may.
func (s *search) modulePackages(module callers.Function) []term {
	settings := s.evaluate(module.File, module.Lambda.Body)
	overlays := slices.Concat(s.overlaysIn(s.setting(settings, "nixpkgs")), s.overlaysIn(s.setting(settings, "config", "nixpkgs")))
	if len(overlays) == 0 {
		return []term{topLevel(open)}
	}
	return s.overlaid([]term{topLevel(open)}, Place{module.File, module.Lambda}, overlays)
}
