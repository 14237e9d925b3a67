package callers

import (
	"maps"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// namesPassed returns the attributes that an override may pass, wherever its set is written. Unlike
// Arguments it need not understand how the set gets there, and would rather name too many.
func (f *Finder) namesPassed(call Call) map[string]bool { return f.newNameSearch().more(call) }

func (f *Finder) newNameSearch() *nameSearch {
	return &nameSearch{finder: f, seen: map[nixparse.Node]bool{}, kept: map[*nixparse.Apply]map[string]bool{}}
}

// more is namesPassed, and may leave out what the search has found for earlier calls.
func (s *nameSearch) more(call Call) map[string]bool {
	s.names = map[string]bool{}
	if call.Args != nil {
		s.value(call.File, call.Args)
	} else if apply, ok := call.Node.(*nixparse.Apply); ok {
		s.values(call.File, apply.Args)
	}
	return s.names
}

type nameSearch struct {
	finder *Finder
	names  map[string]bool
	seen   map[nixparse.Node]bool
	// kept remembers keptBy, since nested calls of removeAttrs would be searched once for each way to them.
	kept map[*nixparse.Apply]map[string]bool
}

func (s *nameSearch) values(file *origin.File, exprs []nixparse.Expr) {
	for _, e := range exprs {
		s.value(file, e)
	}
}

func (s *nameSearch) value(file *origin.File, e nixparse.Expr) {
	if set, ok := e.(*nixparse.Set); ok {
		s.source(source{written, file, set})
		return
	}
	for _, from := range s.finder.sourcesOf(file, e) {
		if !s.seen[from.node] && len(s.seen) < maxVisits {
			s.seen[from.node] = true
			s.source(from)
		}
	}
}

func (s *nameSearch) source(from source) {
	file := from.file
	switch n := from.node.(type) {
	case *nixparse.Set:
		for _, binding := range n.Bindings {
			for _, attr := range binding.Declares() {
				s.source(source{written, file, attr})
			}
		}
	case *nixparse.Attr:
		if name, known := file.NameOf(n); known && from.kind == written {
			s.names[name] = true
		}
	case *nixparse.Formals:
		for _, formal := range n.Items {
			s.names[formal.Name] = true
		}
	case *nixparse.String:
		// As in `genAttrs [ "cudnn" ] f`.
		if text, ok := n.Constant(); ok {
			s.names[text] = true
		}
	case *nixparse.Lambda:
		s.value(file, n.Body)
	case *nixparse.Operation:
		s.values(file, n.Operands)
	case *nixparse.List:
		s.values(file, n.Items)
	case *nixparse.Apply:
		s.call(from, n)
	}
}

// call takes a function that is out of view to merge or filter its arguments, as recursiveUpdate does.
func (s *nameSearch) call(from source, call *nixparse.Apply) {
	file := from.file
	switch filled := FillsAt(file, call); {
	case filled >= 0 && filled < len(call.Args) && from.kind == written:
		if function := s.finder.result(file, call, filled+1, maxHops); function.Lambda != nil {
			s.value(function.File, function.Lambda.Body)
		}
	case from.kind != untraced:
	case origin.FunctionName(call) == "removeAttrs" && len(call.Args) == 2:
		maps.Copy(s.names, s.keptBy(file, call))
	default:
		s.values(file, call.Args)
	}
}

// keptBy returns the names that a call of removeAttrs leaves in its set.
func (s *nameSearch) keptBy(file *origin.File, call *nixparse.Apply) map[string]bool {
	if names, known := s.kept[call]; known {
		return names
	}
	// The set may come to the override by another way too, with all its names, so this search starts afresh.
	inner := nameSearch{s.finder, map[string]bool{}, map[nixparse.Node]bool{}, s.kept}
	s.kept[call] = inner.names
	inner.value(file, call.Args[0])
	if list, ok := file.Expand(call.Args[1]).(*nixparse.List); ok {
		for _, item := range list.Items {
			delete(inner.names, file.Of(item).Text)
		}
	}
	return inner.names
}
