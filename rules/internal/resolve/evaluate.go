package resolve

import (
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/internal/origin"
)

// depth says how far a search looks.
type depth uint8

const (
	withinFile depth = iota
	withCallers
	withOverrides
	depthCount
)

// search evaluates expressions to terms. It is lazy, as Nix is: a set is not looked into until an attribute is asked for.
type search struct {
	*Resolver
	reach       depth
	own, shared *results
	// stored is the project's copy of the file that is being checked, once it is needed.
	stored *origin.File
	// nesting counts the results that are being worked out, and sharing those of them that may be shared.
	nesting, sharing int
	// privateSteps counts the steps that make a result private.
	privateSteps int
}

// maxNesting bounds a chain of aliases or callers. Past it the way counts as lost.
const maxNesting = 30_000

// remember works out the terms of a node once. A cycle finds none, which adds no route.
func (s *search) remember(file *origin.File, n nixparse.Node, workOut func() []term) []term {
	var shared map[Place]result
	if all := s.sharedResults(file); all != nil {
		shared = all.values
	}
	if terms, ok := recall(s, s.own.values, shared, Place{file, n}, workOut); ok {
		return terms
	}
	return s.asWritten(file, n)
}

// asWritten takes the file's word for a node that lies too far to follow.
func (s *search) asWritten(file *origin.File, n nixparse.Node) []term {
	var value origin.Value
	switch n := n.(type) {
	case nixparse.Expr:
		value = file.Of(n)
	case *nixparse.Attr:
		value = file.OfDefinition(n)
	case *nixparse.Formal:
		value = file.OfBinding(file.Scopes.Declared(n.Parent().Parent(), n.Name))
	}
	if value.Kind == origin.Nixpkgs && !value.Lookalike {
		return []term{{kind: inNixpkgs, path: dotted(value.Path), flags: unseen}}
	}
	return lost(file, n)
}

func (s *search) code(file *origin.File, code origin.Ref) []term {
	if selection, ok := code.Expr.(*nixparse.Select); ok && code.Depth > 0 {
		return s.prefix(file, selection, code.Depth)
	}
	return s.evaluate(file, code.Expr)
}

func (s *search) evaluate(file *origin.File, e nixparse.Expr) []term {
	switch e := origin.Result(e).(type) {
	case *nixparse.Var:
		return s.reference(file, e)
	case *nixparse.Select:
		return s.remember(file, e, func() []term { return s.selection(file, e) })
	case *nixparse.Apply:
		return s.remember(file, e, func() []term { return adopt(s.call(file, e), file.Of(e)) })
	case *nixparse.If:
		return s.remember(file, e, func() []term { return union(s.evaluate(file, e.Then), s.evaluate(file, e.Else)) })
	case *nixparse.Operation:
		switch e.Op {
		case nixparse.Update:
			return s.remember(file, e, func() []term { return s.merge(file, e, e.Operands) })
		case nixparse.Add, nixparse.PipeInto, nixparse.PipeFrom:
			return lost(file, e)
		default:
			return []term{{kind: written, at: Place{file, e}}}
		}
	default:
		return []term{{kind: written, at: Place{file, e}}}
	}
}

// reference evaluates a variable, or a name that an inherit takes from the scope.
func (s *search) reference(file *origin.File, ref nixparse.Node) []term {
	switch found, name := file.Scopes.Resolve(ref), scope.Name(ref); {
	case found.Binding != nil:
		return s.variable(file, found.Binding)
	case found.With != nil:
		return adopt(s.fromWith(file, found.With, name), file.Lookup(ref, name))
	case !found.Global:
		// Only scopedImport can supply it.
		return s.fill([]term{topLevel(assumed)}, name)
	case name == "null":
		return []term{{kind: null}}
	case name == "true", name == "false":
		return []term{{kind: written, at: Place{file, ref}}}
	}
	return lost(file, ref)
}

func (s *search) variable(file *origin.File, binding *scope.Binding) []term {
	switch decl := binding.Decl.(type) {
	case *nixparse.Formal:
		return s.remember(file, decl, func() []term { return adopt(s.argument(file, decl), file.OfBinding(binding)) })
	case *nixparse.Param:
		return s.remember(file, decl, func() []term { return adopt(s.parameter(file, decl), file.OfBinding(binding)) })
	case *nixparse.Attr:
		if set, ok := binding.Owner.(*nixparse.Set); ok && binding.Definitions > 1 {
			return s.definitions(file, file.Members(set, binding.Name))
		}
		return s.definitions(file, []*nixparse.Attr{decl})
	}
	return nil
}

// definitions evaluates an attribute, given the places that define it.
func (s *search) definitions(file *origin.File, names []*nixparse.Attr) []term {
	switch {
	case len(names) == 0:
		return []term{{kind: absent}}
	case origin.IsNested(names):
		return []term{{kind: nested, at: Place{file, names[0]}, names: &names}}
	}
	return s.definition(file, names[0])
}

// definition evaluates what a binding gives to one of the names that it declares.
func (s *search) definition(file *origin.File, name *nixparse.Attr) []term {
	return s.remember(file, name, func() []term {
		var terms []term
		switch binding := name.Parent().(type) {
		case *nixparse.Assign:
			terms = s.evaluate(file, binding.Value)
		case *nixparse.Inherit:
			if binding.From == nil {
				return s.reference(file, name)
			}
			terms = s.attribute(s.evaluate(file, binding.From), name.Name)
		}
		return adopt(terms, file.OfDefinition(name))
	})
}

func (s *search) selection(file *origin.File, e *nixparse.Select) []term {
	terms := s.prefix(file, e, len(e.Path))
	isPresent := func(t term) bool {
		return t.kind != inNixpkgs && t.kind != unknown || t.value().IsKnown() && !t.has(gone|unseen)
	}
	if e.Default == nil || len(terms) > 0 && !slices.ContainsFunc(terms, func(t term) bool { return !isPresent(t) }) {
		return terms
	}
	return union(terms, s.evaluate(file, e.Default))
}

// prefix evaluates a selection's subject and its first attributes.
func (s *search) prefix(file *origin.File, e *nixparse.Select, depth int) []term {
	terms := s.evaluate(file, e.Subject)
	for _, attr := range e.Path[:depth] {
		if name, ok := file.NameOf(attr); ok {
			terms = s.attribute(terms, name)
		} else {
			terms = each(terms, func(set term) []term { return s.anyAttribute(set, Place{file, e}) })
		}
	}
	return terms
}

// holderOf evaluates the set that a call takes its function from: pkgs in `pkgs.extend f`.
func (s *search) holderOf(file *origin.File, call *nixparse.Apply) []term {
	if selection, ok := nixparse.Unparen(call.Func).(*nixparse.Select); ok {
		return s.prefix(file, selection, len(selection.Path)-1)
	}
	return lost(file, call)
}

// adopt takes the file's word that something is a package set or a stdenv, on the routes that show nothing better.
func adopt(terms []term, value origin.Value) []term {
	if !value.IsPackageSet() && !value.IsStdenv() {
		return terms
	}
	path := dotted(value.Path)
	_, isCUDASet := value.IsCUDASet()
	if isCUDASet {
		path = "cudaPackages"
	}
	isVague := func(t term) bool {
		// A CUDA set that the project builds is its own. Anything else that it builds under such a name is made from nixpkgs.
		return t.kind == unknown || t.kind == inNixpkgs && !t.value().IsKnown() || t.kind == built && !isCUDASet
	}
	if !slices.ContainsFunc(terms, isVague) {
		return terms
	}
	return changed(terms, func(t *term) {
		if !isVague(*t) {
			return
		}
		if !t.has(assumed) {
			t.flags |= open | unseen
		}
		t.kind, t.path, t.at, t.flags = inNixpkgs, path, Place{}, t.flags&^(gone|unreadable)
	})
}
