package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// A package can be a member of another package or of a nested set, as with `passthru.unwrapped = package`,
// and be overridden there: `wrapper.unwrapped.override { … }`. If the wrapper is in view, the override
// is traced back through it. If not, all that is known is the member's name.

// noteMember records a name that a set gives to the package, and those under which a function that gets the set hands it on.
func (s *overrideSearch) noteMember(file *origin.File, name *nixparse.Attr) {
	_, inSet := name.Parent().Parent().(*nixparse.Set)
	if !inSet || name.Dynamic || s.isMember[name] {
		return
	}
	s.isMember[name] = true
	if !slices.Contains(s.members, name.Name) {
		s.members = append(s.members, name.Name)
	}
	callee, formal, ok := s.finder.Receiver(file, name)
	if !ok {
		return
	}
	for _, use := range callee.UsesOf(formal) {
		if assign, ok := use.Parent().(*nixparse.Assign); ok {
			s.noteMember(callee, assign.Path[len(assign.Path)-1])
		} else if inherited, ok := use.(*nixparse.Attr); ok {
			s.noteMember(callee, inherited)
		}
	}
}

// overridesOfMember returns those of a list's overrides whose package is a member, of some name, of something out of view.
func (f *Finder) overridesOfMember(list *overrideList, member string) []*override {
	found, known := list.byMember[member]
	if known || len(list.byName) == 0 {
		return found
	}
	for _, named := range list.byName[member] {
		if isMemberUse(named.from.file, named.from.node) {
			found = append(found, named.override)
		}
	}
	for _, alias := range f.aliasesOfMember(member) {
		for _, named := range list.byName[alias] {
			found = append(found, named.override)
		}
	}
	list.byMember[member] = found
	return found
}

// isMemberUse reports whether a name is taken from something other than a package set.
func isMemberUse(file *origin.File, name nixparse.Node) bool {
	if attr, ok := name.(*nixparse.Attr); ok {
		if subject, _, isTaken := file.Subject(attr); isTaken {
			return !subject.IsPackageSet()
		}
	}
	// An argument comes from a package set. Anything else is a variable that a with supplies.
	_, isArgument := name.(*nixparse.Formal)
	return !isArgument && !file.Lookup(name, nameOf(name)).Is(nameOf(name))
}

// aliasesOfMember returns the names under which overlays and scopes put a member in their set: `alias = wrapper.member;`.
func (f *Finder) aliasesOfMember(member string) []string {
	// A list of thousands of packages is parsed once, where its text would be searched again for each.
	const longText = 64 << 10
	mayAlias := func(text string) bool {
		return len(text) > longText || strings.Contains(text, "."+member+";") || strings.Contains(text, ") "+member+";")
	}
	var aliases []string
	for _, file := range f.MentioningIf(member, mayAlias) {
		for _, attr := range file.AttrsNamed(member) {
			alias := attr
			if assign, ok := attr.Parent().Parent().(*nixparse.Assign); ok && origin.LastName(assign.Value) == member {
				alias = assign.Path[0]
			}
			_, _, isTaken := file.Subject(attr)
			if set, ok := alias.Parent().Parent().(*nixparse.Set); ok && isTaken && isMemberUse(file, attr) && ExtendsScope(file, set) {
				aliases = append(aliases, alias.Name)
			}
		}
	}
	return aliases
}

// isWithinPackage reports whether a node lies in the arguments of a builder, as `passthru.tests` does.
func isWithinPackage(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if lambda, ok := n.(*nixparse.Lambda); ok && origin.HasOverlayShape(lambda) {
			return false
		}
		if call, ok := n.(*nixparse.Apply); ok {
			if name := origin.FunctionName(call); origin.IsMaker(name) {
				return !origin.MakesScope(name) && !origin.IsCallPackage(name)
			}
		}
	}
	return false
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
