package callers

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// A package can be a member of another package or of a nested set, as with `passthru.unwrapped = package`,
// and be overridden there: `wrapper.unwrapped.override { … }`. If the wrapper is in view, the override
// is traced back through it. If not, all that is known is the member's name.

// noteMember records a name that a set gives to the package, and those under which a function that gets the set hands it on.
func (s *overrideSearch) noteMember(file *origin.File, name *nixparse.Attr) {
	set, ok := name.Parent().Parent().(*nixparse.Set)
	if !ok || name.Dynamic || s.isMember[name] {
		return
	}
	s.isMember[name] = true
	if !slices.Contains(s.members, name.Name) {
		s.members = append(s.members, name.Name)
	}
	callee, ok := s.finder.Callee(file, set)
	if !ok || callee.Formal(name.Name) == nil {
		return
	}
	for _, use := range callee.File.Scopes.Uses(callee.File.Scopes.Declared(callee.Lambda, name.Name)) {
		if assign, ok := use.Parent().(*nixparse.Assign); ok {
			s.noteMember(callee.File, assign.Path[len(assign.Path)-1])
		} else if inherited, ok := use.(*nixparse.Attr); ok {
			s.noteMember(callee.File, inherited)
		}
	}
}

// overridesOfMember returns those of a list's overrides whose package is a member, of some name, of something out of view.
func (f *Finder) overridesOfMember(list *overrideList, member string) []*override {
	if found, known := list.byMember[member]; known || len(list.bySource) == 0 {
		return found
	}
	// The member may be given other names before it is overridden.
	search := f.newOverrideSearch(nil)
	search.export(export{name: member, isMember: true})
	search.followExports()
	var found []*override
	for _, n := range search.reachedInOrder {
		found = append(found, list.bySource[n]...)
	}
	list.byMember[member] = found
	return found
}

// attributeOfPackage traces an attribute of what a builder or overrideAttrs makes, which has those of the set that it is given.
func (t *backTrace) attributeOfPackage(file *origin.File, call *nixparse.Apply, w *want) bool {
	if !w.is(selectAttribute) || w.name == "" {
		return false
	}
	inPassthru := t.want(want{action: selectAttribute, name: "passthru", file: file, node: call, next: w})
	for _, arg := range call.Args {
		for _, set := range origin.Parts(finalResult(arg)) {
			if t.members(file, set, inPassthru) || t.members(file, set, w) {
				return true
			}
		}
	}
	return false
}

// finalResult returns what a function gives once it has all its arguments, and anything else as it is.
func finalResult(e nixparse.Expr) nixparse.Expr {
	if lambda, ok := origin.Result(e).(*nixparse.Lambda); ok {
		return finalResult(lambda.Body)
	}
	return e
}
