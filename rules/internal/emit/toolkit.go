package emit

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file puts components in the place of a toolkit that is in no join.

type toolkitRewrite struct {
	componentJoin
	derivation.ToolkitUse
	inference derivation.Inference
	// fellows is filled in by replaceElements.
	fellows []fellow
}

// ReplaceToolkit has some components fill the role of a use of the toolkit.
func (w *Writer) ReplaceToolkit(fix *rewrite.Fix, u derivation.ToolkitUse, inference derivation.Inference) error {
	t := &toolkitRewrite{componentJoin{Writer: w, toolkit: u.Value, use: w.Code.AboutPackage(u.Expr)[0], members: inference.Members}, u, inference, nil}
	need.DropAliases(fix, w.File, u.Expr)
	switch u.Role {
	case derivation.InRunPath:
		return t.replaceRunPath(fix)
	case derivation.AsFolder:
		return t.replaceFolder(fix)
	default:
		// The outputs of the toolkit in one list go together.
		return w.Need.Shared(fix, t.elements()[0], "components", t.replaceElements)
	}
}

// replaceFolder writes a join, since only that has the files of several components below one root.
func (t *toolkitRewrite) replaceFolder(fix *rewrite.Fix) error {
	if cudart, ok := t.soleOwnerOfStubs(); ok {
		return t.PointAtComponent(fix, t.PackageUse, t.Use, cudart, t.Use.Path)
	}
	t.Need.WillDrop(t.Expr)
	name, err := t.BindJoin(fix, t.PackageUse, t.members)
	t.edit(fix).Replace(t.Expr, name, rewrite.Simple)
	return err
}

// soleOwnerOfStubs returns the one component that a path to the stubs is needed for. The linker finds the real libraries among the inputs.
func (t *toolkitRewrite) soleOwnerOfStubs() (*catalog.Component, bool) {
	if path.Clean(t.Use.Path) != "lib/stubs" || t.Use.PathSpan == (nixparse.Span{}) {
		return nil, false
	}
	driver, _ := catalog.OwnerOf("lib/stubs/libcuda.so", catalog.Version{})
	management, _ := catalog.OwnerOf("lib/stubs/libnvidia-ml.so", catalog.Version{})
	_, hasHome := t.Code.HomeOf(driver.Component, t.Use.Path)
	return driver.Component, hasHome &&
		!slices.ContainsFunc(t.members, func(member catalog.Member) bool { return member.Component == management.Component }) &&
		!slices.ContainsFunc(t.Ends, func(end usage.End) bool { return !t.Code.HasInput(end, derivation.HostInputs, nil) })
}

// replaceRunPath turns `${cudatoolkit}/lib` into the path of a list of libraries.
func (t *toolkitRewrite) replaceRunPath(fix *rewrite.Fix) error {
	span := nixparse.Span{Start: t.Use.Interpolation.Span().Start, End: t.Use.PathSpan.End}
	if previous, ok := t.previousEntry(); ok {
		span.Start--
		t.edit(fix).Splice(span, "")
		return t.ReplaceToolkit(fix, previous, t.inference)
	}
	if len(t.members) == 1 {
		return t.PointAtComponent(fix, t.PackageUse, t.Use, t.members[0].Component, "lib")
	}
	t.Need.WillDrop(t.Expr)
	t.listName = "cudaLibraries"
	return t.Need.AtHost(fix, t.Expr, func(fix *rewrite.Fix, host need.Host) error {
		libraries, err := t.bindComponents(fix, host)
		if err != nil {
			return err
		}
		lib, err := t.Need.Lib(fix, t.Expr, t.toolkit)
		code := lib + ".makeLibraryPath " + libraries
		if quoted, _ := t.Use.Interpolation.Parent().(nixparse.Expr); t.File.Text(quoted) == `"`+t.File.Source[span.Start:span.End]+`"` {
			t.edit(fix).Replace(quoted, code, rewrite.Call)
		} else {
			t.edit(fix).Splice(span, "${"+code+"}")
		}
		return err
	})
}

// previousEntry returns the entry in front of this one in a run path, if that is the same toolkit's.
func (t *toolkitRewrite) previousEntry() (derivation.ToolkitUse, bool) {
	packages := t.Code.Packages()
	at := slices.Index(packages, t.PackageUse)
	if at == 0 || !t.goesToo(packages[at-1].Expr) {
		return derivation.ToolkitUse{}, false
	}
	previous, start := t.Code.ToolkitUseOf(packages[at-1]), t.Use.Interpolation.Span().Start
	return previous, previous.Role == derivation.InRunPath && previous.Use.PathSpan.End == start-1 && t.File.Source[start-1] == ':'
}

// goesToo reports whether e is the same toolkit, or an output of it, and may be changed.
func (t *toolkitRewrite) goesToo(e nixparse.Expr) bool {
	value := t.File.Of(e)
	return value.Is(t.toolkit.Path...) && value.Argument == t.toolkit.Argument && value.Overridden == t.toolkit.Overridden && !t.Need.Suppressed(e)
}

// inputCode returns the elements of a list of components at a place, and the lists of those that need a guard.
func (t *toolkitRewrite) inputCode(fix *rewrite.Fix, at nixparse.Node, members []catalog.Member) (items []string, guarded string, err error) {
	code, err := t.componentSet(fix, at)
	if err != nil {
		return nil, "", err
	}
	set := cudaSet{Writer: t.Writer, code: code}
	if with := t.File.Scopes.Lookup(at, "cuda_cudart").With; with != nil {
		if subject, _ := t.File.Spell(origin.Ref{Expr: with.Subject}, at); subject == code {
			set.with = at
		}
	}
	// The lists of inputs pick the right platform themselves.
	members = slices.Clone(members)
	for i := range members {
		members[i].BuildHost = false
	}
	// Most lists need no guard, and so no lib.
	items, lists := t.spellMembers(set, "", members)
	if len(lists) > 0 {
		var lib string
		lib, err = t.Need.Lib(fix, at, t.toolkit)
		items, lists = t.spellMembers(set, lib, members)
	}
	for _, archive := range t.inference.Archives {
		if t.Role == derivation.InInputs && slices.ContainsFunc(members, func(member catalog.Member) bool { return member.Component == archive.Component }) {
			items = append(items, set.component(archive.Component)+".static # "+archive.Reason)
			slices.Sort(items)
		}
	}
	return items, strings.Join(append([]string{""}, lists...), "\n"), err
}
