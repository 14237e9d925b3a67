package emit

import (
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file replaces a toolkit that is an element of a list: of inputs, or for a library path.

// elements returns the use, and those of the same toolkit in its list, in source order.
func (t *toolkitRewrite) elements() []nixparse.Expr {
	element := origin.Around(t.Expr)
	if list, ok := element.Parent().(*nixparse.List); ok {
		return slices.DeleteFunc(slices.Clone(list.Items), func(item nixparse.Expr) bool { return item != element && !t.goesToo(item) })
	}
	return []nixparse.Expr{element}
}

// replaceElements puts the components that belong in the toolkit's list in its place, and adds the others to theirs.
func (t *toolkitRewrite) replaceElements(fix *rewrite.Fix) error {
	old := t.elements()
	t.fellows = t.findFellows()
	for _, element := range old {
		need.DropAliases(fix, t.File, element)
	}
	here := slices.DeleteFunc(slices.Clone(t.members), func(member catalog.Member) bool {
		return !slices.ContainsFunc(t.Ends, func(end usage.End) bool {
			if list := derivation.InputList(end); list != "" {
				return t.lacks(end, list, member) && !t.isSpare(end, old[0])
			}
			return len(t.Code.Libraries([]catalog.Member{member})) > 0
		})
	})
	here = slices.CompactFunc(here, func(a, b catalog.Member) bool { return a.Component == b.Component })
	items, guarded, err := t.inputCode(fix, old[0], here)
	if err != nil {
		return err
	}
	t.putInstead(fix, old, items, guarded)
	return errors.Join(t.addOthers(fix, derivation.NativeInputs), t.addOthers(fix, derivation.HostInputs))
}

// lacks reports whether a member belongs in a list of the derivation at an end, and is not there yet.
func (t *toolkitRewrite) lacks(end usage.End, list string, member catalog.Member) bool {
	// cuda_cudart brings cuda_crt along.
	isPropagated := member.Component.Name == "cuda_crt" &&
		slices.ContainsFunc(t.members, func(other catalog.Member) bool { return other.Component.Name == "cuda_cudart" })
	return member.BuildHost == (list == derivation.NativeInputs) && !isPropagated && !t.Code.HasInput(end, list, member.Component)
}

func (t *toolkitRewrite) putInstead(fix *rewrite.Fix, old []nixparse.Expr, items []string, guarded string) {
	edit := t.edit(fix)
	holder, _ := old[0].Parent().(nixparse.Expr)
	_, isListed := holder.(*nixparse.List)
	switch {
	case len(items) == 0 && guarded == "":
		for _, element := range old {
			t.RemoveElement(fix, element)
		}
	case isListed:
		edit.ReplaceElements(old, items)
		if guarded != "" {
			edit.Wrap(holder, "", guarded, rewrite.Operation)
		}
	case len(items) == 1 && guarded == "" && !strings.Contains(items[0], "#"):
		edit.Replace(old[0], items[0], rewrite.Simple)
	default:
		makePlural(edit, old[0])
		edit.Replace(old[0], simpleList(items, guarded), rewrite.Simple)
	}
}

// fellow is an end of a use of the toolkit among the inputs, which this run replaces.
type fellow struct {
	usage.End
	use nixparse.Expr
}

// findFellows returns those of this use's derivations, its own among them, in source order.
func (t *toolkitRewrite) findFellows() []fellow {
	var fellows []fellow
	for _, pkg := range t.Code.Packages() {
		if !t.goesToo(pkg.Expr) {
			continue
		}
		u := t.Code.ToolkitUseOf(pkg)
		for _, end := range u.Ends {
			isOurs := slices.ContainsFunc(t.Ends, func(own usage.End) bool { return own.Call == end.Call })
			if isOurs && u.Role == derivation.InInputs && derivation.InputList(end) != "" && !t.Code.IsForOldCUDA(u) {
				fellows = append(fellows, fellow{end, pkg.Expr})
			}
		}
	}
	return fellows
}

// isSpare reports whether the components get to an end by another use. Of two that are alike, the first stays.
func (t *toolkitRewrite) isSpare(end usage.End, first nixparse.Expr) bool {
	return slices.ContainsFunc(t.fellows, func(other fellow) bool {
		return derivation.InputList(other.End) == derivation.InputList(end) && t.Code.Accompanies(other.End, end) &&
			(other.use.Span().End <= first.Span().Start || !t.Code.Accompanies(end, other.End))
	})
}

// addOthers fills a list that the toolkit is not in, under the conditions that the toolkit has in the other.
func (t *toolkitRewrite) addOthers(fix *rewrite.Fix, list string) error {
	var additions []Addition
	wanted := map[*nixparse.Apply][]catalog.Member{}
	// The fixes of all the fellows make the same addition, under one condition.
	for _, from := range t.fellows {
		end := from.End
		// A toolkit in that list is replaced there.
		if slices.ContainsFunc(t.fellows, func(other fellow) bool {
			return derivation.InputList(other.End) == list && t.Code.Accompanies(other.End, end)
		}) {
			continue
		}
		for _, member := range t.members {
			if t.lacks(end, list, member) && !slices.Contains(wanted[end.Call], member) {
				wanted[end.Call] = append(wanted[end.Call], member)
			}
		}
		if at := slices.IndexFunc(additions, func(add Addition) bool { return add.Call == end.Call }); at >= 0 {
			additions[at].When = append(additions[at].When, end.Conditions)
		} else {
			additions = append(additions, Addition{Call: end.Call, Beside: end.Fields[len(end.Fields)-1], When: [][]guard.Condition{end.Conditions}, Near: t.toolkit})
		}
	}
	for _, add := range additions {
		members := wanted[add.Call]
		if len(members) == 0 {
			continue
		}
		add.Elements = func(at nixparse.Node) ([]string, string, error) { return t.inputCode(fix, at, members) }
		if err := t.AddInput(fix, list, add); err != nil {
			return err
		}
	}
	return nil
}
