package resolve

import (
	"cmp"
	"path"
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
}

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
	var probe probe
	for i := len(st.layers) - 1; i >= 0 && !probe.isDone; i-- {
		probe.add(st.layers[i].body, s.inLayer(st, st.layers[i], name, how))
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
	return append(slices.DeleteFunc(terms, func(t term) bool { return t.kind == absent }), term{kind: unlisted, at: probe.hidden})
}

func isCUDASet(t term) bool {
	_, ok := t.value().IsCUDASet()
	return ok
}

func (s *search) inLayer(st *stack, l layer, name string, how manner) []term {
	if l.isUnreadable {
		return []term{{kind: unlisted}}
	}
	if how != asArgument {
		how = probing
	}
	body, _ := l.body.Node.(nixparse.Expr)
	terms := each(s.evaluate(l.body.File, body), func(set term) []term {
		return each(s.find(set, name, how), func(t term) []term {
			if t.kind != unlisted || t.has(unreadable) {
				return []term{t}
			}
			if found, isFolder := s.inFolder(l.body, name); isFolder {
				return found
			}
			if l.overlay != nil {
				// Overlays that compute their names are everywhere, and nothing shows that this one touches CUDA.
				return []term{{kind: absent}}
			}
			return []term{t}
		})
	})
	if l.overlay == nil {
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
		if t.kind == unknown && st.isOwnCUDASet {
			t.kind = built
		}
		if t.kind == built && len(st.base) == 0 && catalog.IsCUDAName(name) && s.finder.Nixpkgs() != "" {
			// What a scope of nixpkgs builds is nixpkgs' own.
			*t = term{kind: inNixpkgs, path: name, defined: t.defined, flags: ofCheckout}
		}
	})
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
	return slices.ContainsFunc(st.layers, func(l layer) bool {
		body, _ := l.body.Node.(nixparse.Expr)
		return !l.isUnreadable && slices.ContainsFunc(origin.Parts(body), func(set *nixparse.Set) bool { return l.body.File.Member(set, name) != nil })
	})
}

// inFolder looks for a name in a set that is made by listing a folder, with a package for each entry.
func (s *search) inFolder(set Place, name string) (terms []term, isFolder bool) {
	if !isOfInterest(name) {
		return nil, false
	}
	for _, folder := range listedFolders(set) {
		isFolder = true
		for _, ending := range []string{".nix", "/default.nix", "/package.nix"} {
			if file := s.open(path.Join(folder, name+ending)); file != nil {
				at := Place{file, file.Root}
				return []term{{kind: built, at: at, defined: at}}, true
			}
		}
	}
	return []term{{kind: absent}}, isFolder
}

// listedFolders returns the folders whose entries go into some code, sorted.
func listedFolders(code Place) []string {
	var folders []string
	for part := range code.File.Reach(code.Node) {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			var folder nixparse.Expr
			switch n := n.(type) {
			case *nixparse.Apply:
				if origin.FunctionName(n) == "readDir" {
					folder = n.Args[0]
				}
			case *nixparse.Assign:
				if origin.BoundName(n) == "directory" {
					folder = n.Value
				}
			}
			if written, ok := code.File.Expand(folder).(*nixparse.Path); ok {
				folders = append(folders, path.Join(path.Dir(code.File.Path), code.File.Text(written)))
			}
			return true
		})
	}
	slices.Sort(folders)
	return folders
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
