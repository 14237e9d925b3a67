package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// A package can reach an override without a name: as a file's value, or through a function. So each
// override that passes an argument at stake is also traced back, from its subject to the call that made it.

// override is one `package.override arguments` of the project.
type override struct {
	Call
	// name is the attribute override itself.
	name *nixparse.Attr
	// packages are the sources of the package, once traced is set.
	packages []source
	traced   bool
}

// overrideList holds the overrides that pass one attribute.
type overrideList struct {
	// bySource holds them by the sources of their packages.
	bySource map[nixparse.Node][]*override
	// byName holds those whose package is known only by a name.
	byName map[string][]namedOverride
	// byMember remembers the answers of overridesOfMember.
	byMember map[string][]*override
	// untraced are those that may be of any package.
	untraced []*override
}

// namedOverride is an override, and the name that stands for its package.
type namedOverride struct {
	*override
	from source
}

// traceBack adds the overrides that pass an attribute, and that are or may be of this package.
func (s *overrideSearch) traceBack(name string) {
	list := s.finder.overridesPassing(name)
	s.addUntraced(list.untraced)
	for _, n := range s.reachedInOrder {
		for _, o := range list.bySource[n] {
			call := o.Call
			call.Shared = slices.ContainsFunc(o.packages, func(from source) bool {
				shared, isOurs := s.reached[from.node]
				return shared || !isOurs || from.kind == holder
			})
			s.add(call)
		}
	}
	for _, member := range s.members {
		s.addUntraced(s.finder.overridesOfMember(list, member))
	}
}

// addUntraced adds one of some overrides that may be of this package. That is enough to show that not all calls are in view.
func (s *overrideSearch) addUntraced(overrides []*override) {
	if at := slices.IndexFunc(overrides, func(o *override) bool { return !s.found[o.Node] }); at >= 0 {
		call := overrides[at].Call
		call.Kind = Opaque
		s.add(call)
	}
}

// overridesPassing returns every override of the project that passes an attribute.
func (f *Finder) overridesPassing(name string) *overrideList {
	f.forgetOldEdition()
	if list := f.traced.overrides[name]; list != nil {
		return list
	}
	if f.traced.indirect == nil {
		f.traced.indirect = f.indirectOverrides()
	}
	list := &overrideList{bySource: map[nixparse.Node][]*override{}, byName: map[string][]namedOverride{}, byMember: map[string][]*override{}}
	f.traced.overrides[name] = list
	for _, o := range slices.Concat(f.literalOverrides(name), f.traced.indirect[name]) {
		f.tracePackage(o)
		if slices.ContainsFunc(o.packages, mayBeAnyPackage) {
			list.untraced = append(list.untraced, o)
		}
		for _, from := range o.packages {
			list.bySource[from.node] = append(list.bySource[from.node], o)
			if from.kind == named {
				list.byName[nameOf(from.node)] = append(list.byName[nameOf(from.node)], namedOverride{o, from})
			}
		}
	}
	return list
}

func (f *Finder) tracePackage(o *override) {
	if o.traced {
		return
	}
	t := backTrace{finder: f}
	switch parent := o.name.Parent().(type) {
	case *nixparse.Select:
		t.selection(o.File, parent.Subject, parent.Path[:len(parent.Path)-1], nil)
	case *nixparse.Inherit:
		t.value(o.File, parent.From, nil)
	}
	o.packages, o.traced = t.sources, true
}

// mayBeAnyPackage reports whether a source has no name, or one that tells nothing, as in `cfg.package`.
func mayBeAnyPackage(from source) bool {
	name := nameOf(from.node)
	return from.kind == untraced || from.kind == named && (name == "package" || name == "pkg" || name == "drv")
}

// literalOverrides returns each `package.override { name = …; }`.
func (f *Finder) literalOverrides(name string) []*override {
	var found []*override
	for _, file := range f.MentioningIf(name, func(text string) bool { return strings.Contains(text, "override") }) {
		for _, attr := range file.AttrsNamed("override") {
			for _, call := range f.overrideCalls(file, attr) {
				if isLiteral(call) && f.namesPassed(call)[name] {
					found = append(found, &override{Call: call, name: attr})
				}
			}
		}
	}
	return found
}

// indirectOverrides returns all the others, by the attributes that they pass.
func (f *Finder) indirectOverrides() map[string][]*override {
	found := map[string][]*override{}
	for _, file := range f.MentioningIf("override", mayOverrideIndirectly) {
		for _, attr := range file.AttrsNamed("override") {
			// Of the places where one function is lost from view, the first that may pass a name says all.
			lost := f.newNameSearch()
			for _, call := range f.overrideCalls(file, attr) {
				if isLiteral(call) {
					continue
				}
				o, search := &override{Call: call, name: attr}, lost
				if call.Args != nil {
					search = f.newNameSearch()
				}
				for name := range search.more(call) {
					found[name] = append(found[name], o)
				}
			}
		}
	}
	return found
}

// isLiteral reports whether an override's set is written at the call, so that its file holds the names.
func isLiteral(call Call) bool {
	_, isSet := call.Args.(*nixparse.Set)
	return isSet
}

// overrideCalls returns the calls of the function that an attribute named override selects.
func (f *Finder) overrideCalls(file *origin.File, attr *nixparse.Attr) []Call {
	var function nixparse.Node
	switch parent := attr.Parent().(type) {
	case *nixparse.Select:
		if parent.Path[len(parent.Path)-1] != attr {
			return nil
		}
		if call, ok := parent.Parent().(*nixparse.Apply); ok && call.Func == parent {
			return []Call{{Kind: Override, File: file, Node: call, Args: call.Args[0]}}
		}
		function = parent
	case *nixparse.Inherit:
		if parent.From == nil {
			return nil
		}
		function = attr
	default:
		return nil
	}
	// It is put aside and called later, or given to map.
	search := flow{finder: f, local: true}
	search.follow(file, function, route{steps: stepApply})
	var calls []Call
	for _, call := range search.calls {
		if call.Kind == Direct && !call.Shared {
			call.Kind = Override
		} else {
			call.Kind = Opaque
		}
		if _, isApplied := call.Node.(*nixparse.Apply); isApplied {
			calls = append(calls, call)
		}
	}
	return calls
}
