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
		return w.Need.Shared(fix, list, "outputs", func(fix *rewrite.Fix) error {
			mapper, err := w.mapOutputs(fix, w.placeOfList(list, g))
			w.edit(fix).Call(list, mapper)
			return err
		})
	}
	if member.Shared != nil {
		return errors.New("other code uses the same list; give the join a list of its own, then fix again")
	}
	if member.Embedded {
		return errors.New("the package is no element of its own in the join's paths; list it there, then fix again")
	}
	isShared := func() bool {
		return g.Purpose != derivation.RunPath && (w.mappedJoins() > 1 || w.pickerInScope(member.Expr) != "")
	}
	if g.SuitsMapping() && w.isMappable(member.Expr) && (len(g.Fellows) > 1 || isShared()) {
		// Later rounds would see fewer members that fall short, so all are mapped at once.
		return w.Need.Shared(fix, g.Join.Call, "outputs", func(fix *rewrite.Fix) error { return w.mapFellows(fix, g) })
	}
	lib, err := w.Need.Lib(fix, member.Expr, member.Value)
	if err != nil {
		return err
	}
	if len(g.Fellows) == 1 && g.Purpose == derivation.RunPath {
		edit.Call(member.Expr, lib+".getLib ")
		return nil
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
	if g.Purpose == derivation.RunPath {
		return []string{"lib"}
	}
	has, _ := g.Facts.Outputs(g.Component)
	return slices.DeleteFunc(w.joinOutputs(), func(output string) bool {
		return g.Member.Mapping == nil && !slices.Contains(has, output) || output == "static" && g.Component.Separate && g.Member.Mapping == nil
	})
}

func (w *Writer) placeOfList(list nixparse.Expr, g derivation.Gap) listPlace {
	return listPlace{at: list, near: g.Member.Value, forLoader: g.Purpose == derivation.RunPath, isLong: strings.Contains(w.File.Text(list), "\n")}
}

// mapFellows has a function take the outputs of all the members that lack them, in each list that holds some.
func (w *Writer) mapFellows(fix *rewrite.Fix, g derivation.Gap) error {
	var lists []nixparse.Expr
	for _, fellow := range g.Fellows {
		list, _ := fellow.Expr.Parent().(nixparse.Expr)
		if fellow.Shared == nil && !fellow.Embedded && w.isMappable(fellow.Expr) && !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	edit := w.edit(fix)
	for _, holder := range lists {
		var runs [][]nixparse.Expr
		list, isListed := holder.(*nixparse.List)
		if isListed {
			runs = w.runsOf(list, g.Fellows)
		}
		place := w.placeOfList(holder, g)
		place.isLong = place.isLong || len(lists) > 1 || len(runs) > 1
		mapper, err := w.mapOutputs(fix, place)
		if err != nil {
			return err
		}
		if isListed {
			edit.CallOnRuns(list, runs, mapper)
		} else if optional, ok := holder.(*nixparse.Apply); ok && makePlural(edit, optional.Args[1]) {
			edit.Wrap(optional.Args[1], mapper+"[ ", " ]", rewrite.Call)
		}
	}
	return nil
}

// runsOf returns the stretches of a list that a function is to map. Other members part them, and so
// keep their order, which decides between files of one name.
func (w *Writer) runsOf(list *nixparse.List, fellows []usage.JoinMember) [][]nixparse.Expr {
	var runs [][]nixparse.Expr
	for rest := list.Items; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(item nixparse.Expr) bool { return !w.isMappable(item) })
		if end < 0 {
			end = len(rest)
		}
		if slices.ContainsFunc(fellows, func(fellow usage.JoinMember) bool { return slices.Contains(rest[:end], fellow.Expr) }) {
			runs = append(runs, rest[:end])
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return runs
}

// isMappable reports whether an element is a component of nixpkgs whose outputs are yet to be chosen.
func (w *Writer) isMappable(element nixparse.Expr) bool {
	return w.isBareComponent(element, w.File.Of(element)) && w.Code.IsNixpkgs(w.Code.AboutPackage(origin.Result(element)))
}

func (w *Writer) isBareComponent(e nixparse.Expr, value origin.Value) bool {
	pkg, ok := value.Package()
	return ok && !pkg.IsToolkit() && value.IsBare() && !w.Need.Suppressed(e)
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

// listOfBareComponents returns what to map of a join's paths, if they are nothing but several toolkit components.
func (w *Writer) listOfBareComponents(g derivation.Gap) nixparse.Expr {
	others := slices.ContainsFunc(g.Join.Members, func(member usage.JoinMember) bool {
		return member.Mapping != nil || !w.isBareComponent(member.Expr, member.Value)
	})
	name := usage.Member(w.File, g.Join.Sets, "paths")
	if others || g.Join.Partial || origin.IsReference(name) || len(g.Join.Members) < 2 && g.Member.Shared == nil && !g.Member.Embedded {
		return nil
	}
	paths := origin.Result(g.Join.Paths)
	// Where one operand holds all that fall short, the others can stay as they are.
	if sum, ok := paths.(*nixparse.Operation); ok && len(g.Fellows) > 0 {
		for _, operand := range sum.Operands {
			if !slices.ContainsFunc(g.Fellows, func(fellow usage.JoinMember) bool { return !operand.Span().Contains(fellow.Span()) }) {
				return origin.Result(operand)
			}
		}
	}
	return paths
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
	switch {
	case g.IsHeadless():
		outputs = append(outputs, "lib")
	case !g.IsDefaultOnly():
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
	// cuda_crt has one output, so it can follow a mapping, which spares parentheses.
	if nvcc.Mapping != nil && nvcc.Mapping.Call != nil && list.Parent() == nvcc.Mapping.Call && origin.FunctionName(nvcc.Mapping.Call) == "concatMap" {
		list = nvcc.Mapping.Call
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
