package callers

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// WithOverrides returns the calls, and each .override of a package that one of them makes.
// Packages are followed by the names of their attributes and aliases. An override that passes one
// of the given names is also traced back to its package, and is Opaque if that fails.
func (f *Finder) WithOverrides(calls []Call, names ...string) []Call {
	search := overrideSearch{finder: f, calls: slices.Clip(calls), definitions: map[*nixparse.Attr]bool{}, found: map[nixparse.Node]bool{}}
	for _, call := range calls {
		search.found[call.Node] = true
	}
	for _, call := range calls {
		if made, ok := call.Node.(*nixparse.Apply); ok && (call.Kind == Filled || origin.FunctionName(made) == "makeOverridable") {
			search.follow(call.File, made, call.Shared)
		} else if call.Kind == Assumed {
			search.exports = append(search.exports, export{name: packageName(call.File.Path)})
		}
	}
	// A name is followed only now, when all the definitions of this package are known.
	for done := 0; done < len(search.exports); {
		search.followExport(search.exports[done])
		done++
	}
	for _, name := range names {
		search.traceBack(name)
	}
	return search.calls
}

// packageName is the attribute that a by-name layout gives to a file.
func packageName(file string) string {
	if name := strings.TrimSuffix(path.Base(file), ".nix"); name != "default" && name != "package" {
		return name
	}
	return path.Base(path.Dir(file))
}

type overrideSearch struct {
	finder      *Finder
	calls       []Call
	found       map[nixparse.Node]bool
	definitions map[*nixparse.Attr]bool
	exports     []export
}

// export is an attribute under which the package can be reached from other files.
type export struct {
	name string
	// inNixpkgs says that it joins the package set, as an overlay's attributes do.
	inNixpkgs, shared bool
}

// follow goes on from a node whose value is the package.
func (s *overrideSearch) follow(file *origin.File, n nixparse.Node, shared bool) {
	switch parent := n.Parent().(type) {
	case *nixparse.Paren, *nixparse.Let, *nixparse.With:
		s.follow(file, parent, shared)
	case *nixparse.If:
		s.follow(file, parent, true)
	case *nixparse.Apply:
		if passesOn(origin.FunctionName(parent)) {
			s.follow(file, parent, shared)
		}
	case *nixparse.Select:
		s.selected(file, parent, parent.Path, shared)
	case *nixparse.Assign:
		s.bound(file, parent.Path[len(parent.Path)-1], shared)
	case *nixparse.Inherit:
		if name, ok := n.(*nixparse.Attr); ok {
			s.bound(file, name, shared)
		}
	}
}

// selected goes on where the rest of a selection's path is taken from the package.
func (s *overrideSearch) selected(file *origin.File, selection *nixparse.Select, rest []*nixparse.Attr, shared bool) {
	if len(rest) == 0 {
		s.follow(file, selection, shared)
		return
	}
	call, isCall := selection.Parent().(*nixparse.Apply)
	if !isCall || call.Func != selection || len(rest) > 1 {
		return
	}
	switch rest[0].Name {
	case "override":
		if !s.found[call] {
			s.found[call] = true
			s.calls = append(s.calls, Call{Kind: Override, File: file, Node: call, Args: call.Args[0], Shared: shared})
		}
		s.follow(file, call, shared)
	case "overrideAttrs", "overridePythonAttrs":
		s.follow(file, call, shared)
	}
}

func (s *overrideSearch) bound(file *origin.File, name *nixparse.Attr, shared bool) {
	if s.definitions[name] || name.Dynamic {
		return
	}
	s.definitions[name] = true
	owner := name.Parent().Parent()
	if binding := file.Scopes.Declared(owner, name.Name); binding != nil {
		for _, use := range file.Scopes.Uses(binding) {
			s.follow(file, use, shared)
		}
	}
	if set, ok := owner.(*nixparse.Set); ok && !isPassed(set) {
		found := export{name: name.Name, inNixpkgs: s.finder.Nixpkgs() != "" || ExtendsScope(file, set), shared: shared}
		if !slices.Contains(s.exports, found) {
			s.exports = append(s.exports, found)
		}
	}
}

func (s *overrideSearch) followExport(exported export) {
	files := s.finder.Mentioning(exported.name)
	// If something else goes by the same name, an override may be meant for either.
	shared := exported.shared || slices.ContainsFunc(files, func(file *origin.File) bool {
		return slices.ContainsFunc(file.AttrsNamed(exported.name), func(attr *nixparse.Attr) bool {
			return !s.definitions[attr] && isExport(attr) && file.OfDefinition(attr).Kind == origin.Made
		})
	})
	for _, file := range files {
		for _, attr := range file.AttrsNamed(exported.name) {
			subject, _, isTaken := file.Subject(attr)
			if !isTaken || subject.Kind == origin.Nixpkgs && !exported.inNixpkgs {
				continue
			}
			if selection, ok := attr.Parent().(*nixparse.Select); ok {
				s.selected(file, selection, selection.Path[slices.Index(selection.Path, attr)+1:], shared)
			} else {
				s.bound(file, attr, shared)
			}
		}
		for _, ref := range file.Scopes.Named(exported.name) {
			if value := file.Lookup(ref, exported.name); value.Kind != origin.Nixpkgs || exported.inNixpkgs || value.IsArgument {
				if binding := file.Scopes.Resolve(ref).Binding; binding == nil || value.IsArgument {
					s.follow(file, ref, shared)
				}
			}
		}
	}
}

// isExport reports whether a name is defined with `=` in a set that is no function's argument.
func isExport(name *nixparse.Attr) bool {
	assign, ok := name.Parent().(*nixparse.Assign)
	if !ok || assign.Path[len(assign.Path)-1] != name {
		return false
	}
	set, ok := assign.Parent().(*nixparse.Set)
	return ok && !isPassed(set)
}

func isPassed(set *nixparse.Set) bool {
	call, ok := origin.Around(set).Parent().(*nixparse.Apply)
	return ok && !passesOn(origin.FunctionName(call))
}
