package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file adds to a join what it lacks.

// Fill closes a gap.
func (w *Writer) Fill(fix *rewrite.Fix, g derivation.Gap) error {
	if g.Companion != nil {
		return w.addCompanion(fix, g.Member, g.Companion)
	}
	member, edit := g.Member, w.edit(fix)
	if member.Mapping != nil && !member.Value.IsBare() {
		return errors.New("the function cannot pick from an output that is chosen already; list the package itself, then fix again")
	}
	if member.Mapping != nil {
		return w.fillMapping(fix, g)
	}
	if list := w.listOfBareComponents(g); list != nil {
		lib, err := w.Need.Lib(fix, list, member.Value)
		edit.Call(list, w.allOutputs(lib))
		return err
	}
	if member.Shared != nil {
		return errors.New("other code uses the same list; give the join a list of its own, then fix again")
	}
	if member.Embedded {
		return errors.New("the package is no element of its own in the join's paths; list it there, then fix again")
	}
	lib, err := w.Need.Lib(fix, member.Expr, member.Value)
	if err != nil {
		return err
	}
	// Code that is more than a name is written once.
	if _, isCall := nixparse.Unparen(member.Expr).(*nixparse.Apply); isCall && member.Value.IsBare() && len(w.additions(g)) > 1 {
		return w.fillByMapping(fix, g, lib)
	}
	pkg, err := w.spellBare(member.Expr, member.Expr)
	if err != nil {
		return err
	}
	items := w.pickItems(lib, pkg, w.additions(g))
	if makePlural(edit, member.Expr) {
		edit.Wrap(member.Expr, "[ ", " "+strings.Join(items, " ")+" ]", rewrite.Simple)
		return nil
	}
	edit.InsertAfter(member.Expr, items...)
	return nil
}

// additions returns the outputs that close the gap.
func (w *Writer) additions(g derivation.Gap) []string {
	if !g.IsDefaultOnly() {
		// A join of every output had the stubs through lib, until 25.11.
		if g.Member.Mapping != nil && derivation.Takes(g.Picks, "lib") && derivation.Takes(g.Picks, "static") && !derivation.Takes(g.Picks, "stubs") {
			return []string{"include", "stubs"}
		}
		return []string{"include"}
	}
	has, _ := g.Facts.Outputs(g.Component)
	return slices.DeleteFunc(w.joinOutputs(), func(output string) bool {
		return g.Member.Mapping == nil && !slices.Contains(has, output) || output == "static" && g.Component.Separate && g.Member.Mapping == nil
	})
}

// fillByMapping has a function take the outputs of the member.
func (w *Writer) fillByMapping(fix *rewrite.Fix, g derivation.Gap, lib string) error {
	member, edit := g.Member.Expr, w.edit(fix)
	mapper := w.mapper(lib, w.additions(g), true) + " "
	list, isListed := member.Parent().(*nixparse.List)
	code, isOneLine := w.File.Spell(origin.Ref{Expr: member}, member)
	switch {
	case makePlural(edit, member):
		edit.Wrap(member, mapper+"[ ", " ]", rewrite.Call)
	case isListed && len(list.Items) == 1:
		edit.Call(list, mapper)
	case isListed && isOneLine && len(w.File.CommentsOn(member)) == 0:
		replaceByList(edit, member, mapper+"[ "+code+" ]", nil)
	default:
		return errors.New("the package would be written once for each output; bind it in a let, then fix again")
	}
	return nil
}

// listOfBareComponents returns the join's paths if they are nothing but several toolkit components.
func (w *Writer) listOfBareComponents(g derivation.Gap) nixparse.Expr {
	isComponent := func(member usage.JoinMember) bool {
		_, ok := member.Value.Package()
		return ok && !member.Value.IsToolkit() && member.Value.IsBare() && member.Mapping == nil && !w.Need.Suppressed(member.Expr)
	}
	others := slices.ContainsFunc(g.Join.Members, func(member usage.JoinMember) bool { return !isComponent(member) })
	name := usage.Member(w.File, g.Join.Sets, "paths")
	if others || g.Join.Partial || origin.IsReference(name) || len(g.Join.Members) < 2 && g.Member.Shared == nil && !g.Member.Embedded {
		return nil
	}
	return origin.Result(g.Join.Paths)
}

// fillMapping has the function that picks the outputs pick the missing ones too.
func (w *Writer) fillMapping(fix *rewrite.Fix, g derivation.Gap) error {
	mapping, edit := g.Member.Mapping, w.edit(fix)
	if len(mapping.Items) > 0 {
		lib, err := w.Need.Lib(fix, mapping.Items[0], g.Member.Value)
		last := len(mapping.Items) - 1
		afterDev := slices.IndexFunc(mapping.Picks, func(tried []string) bool { return derivation.Takes([][]string{tried}, "dev") })
		items := w.itemsOf(mapping, lib, w.additions(g))
		if afterDev >= 0 && afterDev < last {
			edit.InsertAfter(mapping.Items[afterDev], items[0])
			items = items[1:]
		}
		if len(items) > 0 {
			edit.InsertAfter(mapping.Items[last], items...)
		}
		return err
	}
	call := mapping.Call
	lib, err := w.Need.Lib(fix, call, g.Member.Value)
	outputs := w.additions(g)
	if !g.IsDefaultOnly() {
		outputs = append([]string{"dev"}, outputs...)
	}
	edit.ReplacePrefix(nixparse.Span{Start: call.Span().Start, End: call.Args[0].Span().End}, w.mapper(lib, outputs, false))
	return err
}

// addCompanion adds cuda_crt beside cuda_nvcc, under a test for the versions that have it.
func (w *Writer) addCompanion(fix *rewrite.Fix, nvcc usage.JoinMember, crt *catalog.Component) error {
	edit, before, after := w.edit(fix), "", ""
	list, _ := nvcc.Expr.Parent().(nixparse.Expr)
	_, isListed := list.(*nixparse.List)
	call, _ := nvcc.Expr.(*nixparse.Apply)
	switch {
	case nvcc.Shared != nil && nvcc.Guard != nil:
		return errors.New("other code uses the list that holds `cuda_nvcc`; give the join a list of its own, then fix again")
	case nvcc.Shared != nil:
		// The list's other users may want only what it holds.
		list = nvcc.Shared
	case isListed:
	case call != nil && origin.FunctionName(call) == "attrValues":
		list = call
	case makePlural(edit, nvcc.Expr):
		list, before, after = nvcc.Expr, "[ ", " ]"
	default:
		return errors.New("`cuda_nvcc` is not in a list that could be extended")
	}
	code, err := w.Need.SetOf(fix, list, w.Code.AboutPackage(nvcc.Package)[0], nvcc.Value, false)
	if err != nil {
		return err
	}
	lib, err := w.Need.Lib(fix, list, nvcc.Value)
	set := cudaSet{Writer: w, code: code}
	if w.File.Scopes.Lookup(list, crt.Name).With != nil && w.File.Lookup(list, crt.Name).Holder == nvcc.Value.Holder {
		set.with = list
	}
	test := set.inRange(lib, crt.CUDA, w.Facts.CUDA.Versions)
	edit.Wrap(list, before, fmt.Sprintf("%s ++ %s.optionals (%s) [ %s ]", after, lib, test, set.component(crt)), rewrite.Operation)
	return err
}
