package callers

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// WithOverrides returns every call that could break if the function stopped taking some names:
// those of AddOverrides, and an Opaque one if a call passes such a name to a file whose path cannot
// be worked out.
func (f *Finder) WithOverrides(calls []Call, names ...string) []Call {
	search := f.findOverrides(calls, names)
	if len(calls) > 0 && calls[0].called != nil {
		for _, name := range names {
			search.addUnknownLoad(calls[0].called, name)
		}
	}
	return search.calls
}

// AddOverrides returns the calls, and each .override of a package that one of them makes.
// Packages are followed by the names of their attributes and aliases. An override that passes one
// of the given names is also traced back to its package, and is Opaque if that fails.
func (f *Finder) AddOverrides(calls []Call, names ...string) []Call {
	return f.findOverrides(calls, names).calls
}

func (f *Finder) findOverrides(calls []Call, names []string) *overrideSearch {
	search := f.newOverrideSearch(calls)
	for _, call := range calls {
		if made, ok := call.Node.(*nixparse.Apply); ok && (call.Kind == Filled || origin.FunctionName(made) == "makeOverridable") {
			search.follow(call.File, made, call.Shared)
		} else if call.Kind == Assumed {
			search.export(export{name: packageName(call.File.Path), inNixpkgs: f.Nixpkgs() != ""})
		}
		// A loop over a folder names each package for its file, and one over a set for its key, in a set that may or may not join nixpkgs.
		if call.Kind == Filled && call.Shared && call.called != nil {
			for _, name := range append([]string{packageName(call.called.File.Path)}, call.called.keys...) {
				search.export(export{name: name, inNixpkgs: true, shared: true})
			}
		}
	}
	// A name is followed only now, when all the definitions of this package are known.
	search.followExports()
	for _, name := range names {
		search.traceBack(name)
	}
	return search
}

func (f *Finder) newOverrideSearch(calls []Call) *overrideSearch {
	search := &overrideSearch{
		finder: f, calls: slices.Clip(calls), found: map[nixparse.Node]bool{}, reached: map[nixparse.Node]bool{},
		definitions: map[*nixparse.Attr]bool{}, isMember: map[*nixparse.Attr]bool{}, exported: map[export]bool{},
	}
	for _, call := range calls {
		search.found[call.Node] = true
	}
	return search
}

// packageName is the attribute that a by-name layout gives to a file.
func packageName(file string) string {
	if name := strings.TrimSuffix(path.Base(file), ".nix"); name != "default" && name != "package" {
		return name
	}
	return path.Base(path.Dir(file))
}

// overrideSearch follows a package forwards, from the calls that make it to the places that override it.
type overrideSearch struct {
	finder      *Finder
	calls       []Call
	found       map[nixparse.Node]bool
	definitions map[*nixparse.Attr]bool
	exports     []export
	exported    map[export]bool
	// members are the names that sets give to the package, and isMember holds the places that do.
	members  []string
	isMember map[*nixparse.Attr]bool
	// reached holds the nodes whose value is the package, and whether it may be another too.
	reached        map[nixparse.Node]bool
	reachedInOrder []nixparse.Node
}

func (s *overrideSearch) add(call Call) {
	if !s.found[call.Node] {
		s.found[call.Node], s.calls = true, append(s.calls, call)
	}
}

func (s *overrideSearch) reach(n nixparse.Node, shared bool) {
	wasShared, known := s.reached[n]
	if !known {
		s.reachedInOrder = append(s.reachedInOrder, n)
	}
	s.reached[n] = shared || wasShared
}

func (s *overrideSearch) export(found export) {
	if !s.exported[found] {
		s.exported[found], s.exports = true, append(s.exports, found)
	}
}

// export is an attribute under which the package can be reached from other files.
type export struct {
	name string
	// inNixpkgs says that it joins the package set, as an overlay's attributes do.
	inNixpkgs, shared bool
}

// follow goes on from a node whose value is the package.
func (s *overrideSearch) follow(file *origin.File, n nixparse.Node, shared bool) {
	s.reach(n, shared)
	switch parent := n.Parent().(type) {
	case *nixparse.Paren, *nixparse.Let:
		s.follow(file, parent, shared)
	case *nixparse.With:
		if parent.Body == n {
			s.follow(file, parent, shared)
		}
	case *nixparse.If:
		if parent.Cond != n {
			s.follow(file, parent, true)
		}
	case *nixparse.Apply:
		if passesOn(origin.FunctionName(parent)) && parent.Args[len(parent.Args)-1] == n || s.overridesArgument(file, parent, n) {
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

// overridesArgument reports whether a call gives its last argument to a function like `p: p.override { }`.
func (s *overrideSearch) overridesArgument(file *origin.File, call *nixparse.Apply, argument nixparse.Node) bool {
	if call.Args[len(call.Args)-1] != argument {
		return false
	}
	function := s.finder.result(file, call, len(call.Args)-1, maxHops)
	if function.Lambda == nil {
		return false
	}
	body, ok := origin.Result(function.Lambda.Body).(*nixparse.Apply)
	return ok && isOverriding(body) && slices.ContainsFunc(function.WholeUses(), func(use nixparse.Node) bool { return use.Parent() == body.Func })
}

// selected looks at the attributes that are selected from the package: `.override` is a call, and what that
// or `.overrideAttrs` returns can be overridden again.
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
		s.add(Call{Kind: Override, File: file, Node: call, Args: call.Args[0], Shared: shared})
		s.follow(file, call, shared)
	case "overrideAttrs", "overridePythonAttrs":
		s.follow(file, call, shared)
	}
}

// bound goes on from a name that a let or a set gives to the package: to its uses as a variable, and to other files.
func (s *overrideSearch) bound(file *origin.File, name *nixparse.Attr, shared bool) {
	if s.definitions[name] || name.Dynamic {
		return
	}
	s.definitions[name] = true
	s.noteMember(file, name)
	owner := name.Parent().Parent()
	if binding := file.Scopes.Declared(owner, name.Name); binding != nil {
		for _, use := range file.Scopes.Uses(binding) {
			s.follow(file, use, shared)
		}
	}
	// `tests.python = package;` within a package does not make it the python of other files.
	if set, ok := owner.(*nixparse.Set); ok && !isPassed(set) && !isWithinPackage(set) {
		s.export(export{name: name.Name, inNixpkgs: s.finder.Nixpkgs() != "" || ExtendsScope(file, set), shared: shared})
	}
}

// followExports goes on from each use of an exported name, which may export further ones.
func (s *overrideSearch) followExports() {
	for done := 0; done < len(s.exports); {
		s.followExport(s.exports[done])
		done++
	}
}

func (s *overrideSearch) followExport(exported export) {
	uses := s.finder.usesOf(exported.name)
	// If something else goes by the same name, an override may be meant for either.
	shared := exported.shared || slices.ContainsFunc(uses.definitions, func(attr *nixparse.Attr) bool { return !s.definitions[attr] })
	for _, use := range uses.taken {
		if use.fromNixpkgs && !exported.inNixpkgs {
			continue
		}
		if use.argument != nil {
			s.reach(use.argument, shared)
		}
		s.reach(use.node, shared)
		attr, isAttribute := use.node.(*nixparse.Attr)
		if selection, ok := use.node.Parent().(*nixparse.Select); ok && isAttribute {
			s.selected(use.file, selection, selection.Path[slices.Index(selection.Path, attr)+1:], shared)
		} else {
			s.follow(use.file, use.node, shared)
		}
	}
}

// nameUses are the places in the project where a package may go by one name.
type nameUses struct {
	// definitions are the attributes of that name whose value the project builds.
	definitions []*nixparse.Attr
	taken       []nameUse
}

// nameUse is an attribute that is selected or inherited, or a variable that an argument or a with supplies.
type nameUse struct {
	file *origin.File
	node nixparse.Node
	// argument declares the variable, if it is an argument.
	argument    nixparse.Node
	fromNixpkgs bool
}

func (f *Finder) usesOf(name string) *nameUses {
	f.forgetOldEdition()
	if uses := f.traced.names[name]; uses != nil {
		return uses
	}
	uses := new(nameUses)
	for _, file := range f.Mentioning(name) {
		for _, attr := range file.AttrsNamed(name) {
			if subject, _, isTaken := file.Subject(attr); isTaken {
				uses.taken = append(uses.taken, nameUse{file: file, node: attr, fromNixpkgs: subject.Kind == origin.Nixpkgs})
			} else if isExport(attr) && file.OfDefinition(attr).Kind == origin.Made {
				uses.definitions = append(uses.definitions, attr)
			}
		}
		for _, ref := range file.Scopes.Named(name) {
			switch binding, value := file.Scopes.Resolve(ref).Binding, file.Lookup(ref, name); {
			case binding == nil:
				uses.taken = append(uses.taken, nameUse{file: file, node: ref, fromNixpkgs: value.Kind == origin.Nixpkgs && !value.IsArgument})
			case value.IsArgument:
				uses.taken = append(uses.taken, nameUse{file: file, node: ref, argument: binding.Decl})
			}
		}
	}
	f.traced.names[name] = uses
	return uses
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

// isPassed reports whether a set is the argument of a function that may do anything with it.
func isPassed(set *nixparse.Set) bool {
	call, ok := origin.Around(set).Parent().(*nixparse.Apply)
	return ok && !passesOn(origin.FunctionName(call))
}
