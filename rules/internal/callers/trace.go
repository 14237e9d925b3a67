package callers

import (
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// A package can reach an override without a name: as a file's value, or through a function. So each
// override that passes an argument at stake is also traced back, from its subject to the call that made it.

// makers says which calls may have made a package.
type makers struct{ ours, others, unknown bool }

func (m *makers) add(other makers) {
	m.ours, m.others, m.unknown = m.ours || other.ours, m.others || other.others, m.unknown || other.unknown
}

func (s *overrideSearch) traceBack(name string) {
	for _, found := range s.finder.overridesPassing(name) {
		call, _ := found.Node.(*nixparse.Apply)
		if s.found[call] {
			continue
		}
		if made := s.subjectOf(found.File, call, maxHops); made.ours || made.unknown {
			if found.Shared = made.others; made.unknown {
				found.Kind = Opaque
			}
			s.found[call], s.calls = true, append(s.calls, found)
		}
	}
}

// overridesPassing returns every .override of the project that passes an attribute.
func (f *Finder) overridesPassing(name string) []Call {
	f.forgetOldEdition()
	found, known := f.overrides[name]
	if known {
		return found
	}
	for _, file := range f.Mentioning(name) {
		for _, attr := range file.AttrsNamed(name) {
			if call := overrideAround(attr); call != nil {
				found = append(found, Call{Kind: Override, File: file, Node: call, Args: call.Args[0]})
			}
		}
	}
	f.overrides[name] = found
	return found
}

// overrideAround returns the .override call that passes an attribute, or nil.
func overrideAround(attr *nixparse.Attr) *nixparse.Apply {
	set, ok := attr.Parent().Parent().(*nixparse.Set)
	if _, isBound := attr.Parent().(nixparse.Binding); !ok || !isBound {
		return nil
	}
	for n := set.Parent(); ; n = n.Parent() {
		switch n := n.(type) {
		case *nixparse.Paren, *nixparse.Operation, *nixparse.Lambda, *nixparse.If:
		case *nixparse.Apply:
			if origin.FunctionName(n) == "override" {
				return n
			}
			return nil
		default:
			return nil
		}
	}
}

// subjectOf traces the package of `package.override { }`.
func (s *overrideSearch) subjectOf(file *origin.File, call *nixparse.Apply, hops int) makers {
	selection, ok := call.Func.(*nixparse.Select)
	if !ok {
		return makers{unknown: true}
	}
	made := s.trace(file, selection.Subject, hops-1)
	if len(selection.Path) > 1 && !made.ours {
		// It has a name, and the search by names did not come here.
		return makers{others: true}
	}
	return made
}

func (s *overrideSearch) trace(file *origin.File, e nixparse.Expr, hops int) (made makers) {
	if hops <= 0 {
		return makers{unknown: true}
	}
	switch e := file.Expand(e).(type) {
	case *nixparse.If:
		made = s.trace(file, e.Then, hops-1)
		made.add(s.trace(file, e.Else, hops-1))
		return made
	case *nixparse.Select:
		return makers{ours: s.trace(file, e.Subject, hops-1).ours, others: true}
	case *nixparse.Var:
		return s.traceVariable(file, e, hops)
	case *nixparse.Apply:
		return s.traceCall(file, e, hops)
	}
	return makers{others: true}
}

func (s *overrideSearch) traceCall(file *origin.File, call *nixparse.Apply, hops int) makers {
	switch name := origin.FunctionName(call); {
	case s.found[call]:
		return makers{ours: true}
	case strings.HasPrefix(name, "override"):
		return s.subjectOf(file, call, hops)
	case passesOn(name):
		return s.trace(file, call.Args[len(call.Args)-1], hops-1)
	case fillsAt(file, call) >= 0:
		return makers{others: true}
	}
	if function := s.finder.result(file, call, len(call.Args)-1, maxHops); function.Lambda != nil {
		return s.trace(function.File, function.Lambda.Body, hops-1)
	}
	if path, ok := call.Args[0].(*nixparse.Path); ok && origin.FunctionName(call) == "import" && len(call.Args) == 1 {
		if imported := s.finder.imported(file, path); imported != nil {
			return s.trace(imported, imported.Root, hops-1)
		}
	}
	return makers{unknown: true}
}

func (s *overrideSearch) traceVariable(file *origin.File, variable *nixparse.Var, hops int) (made makers) {
	binding := file.Scopes.Resolve(variable).Binding
	if binding == nil {
		return makers{others: true}
	}
	lambda, isArgument := binding.Owner.(*nixparse.Lambda)
	if !isArgument {
		return makers{others: true}
	}
	_, isFormal := binding.Decl.(*nixparse.Formal)
	for _, call := range s.finder.Calls(file, lambda) {
		if !isFormal && call.Kind == Direct {
			made.add(s.trace(call.File, call.Args, hops-1))
			continue
		}
		passes := s.finder.Arguments(call).AllPasses(variable.Name)
		made.add(makers{others: isFormal && len(passes) == 0, unknown: !isFormal})
		for _, pass := range passes {
			if assign, ok := pass.Name.Parent().(*nixparse.Assign); ok {
				made.add(s.trace(pass.Set.File, assign.Value, hops-1))
			}
		}
	}
	return made
}
