package emit

import (
	"errors"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file has the use of a package take the output that holds its files.

// PointAt has a path lead to the home of its file.
func (w *Writer) PointAt(fix *rewrite.Fix, use derivation.OutputUse, home catalog.Location, getter string) error {
	onward, _ := usage.Onward(w.File, use.Expr)
	for _, path := range onward {
		if _, known := w.Code.Layout().OutputHolding(use.Component, path); known && !w.Code.Layout().Holds(use.Component, home.Output, path) {
			return fmt.Errorf("through its name this path leads on to `/%s`, which is in another output; give that a path of its own", path)
		}
	}
	if home.Path != use.Path {
		if use.PathSpan == (nixparse.Span{}) {
			return errSharedPath(home.Path)
		}
		w.edit(fix).Splice(use.PathSpan, "/"+home.Path)
	}
	return w.Pick(fix, use, getter)
}

func errSharedPath(path string) error {
	return fmt.Errorf("the path must become `/%s`, but is shared or computed; mend it by hand", path)
}

// Pick makes a use take the output of a getter, or with none the package itself.
func (w *Writer) Pick(fix *rewrite.Fix, use derivation.OutputUse, getter string) error {
	bare, ok := w.Code.BarePackage(use.Expr)
	if !ok {
		return fmt.Errorf("`%s` is an output already, on which no getter works; choose the output where it is defined", w.File.Text(use.Expr))
	}
	prefix, form := "", rewrite.Simple
	if getter != "" {
		lib, err := w.Need.Lib(fix, use.Expr, use.Value)
		if err != nil {
			return err
		}
		prefix, form = lib+"."+getter+" ", rewrite.Call
	}
	if bare == (origin.Ref{Expr: use.Expr}) {
		w.edit(fix).Call(use.Expr, prefix)
		return nil
	}
	code, ok := w.File.Spell(bare, use.Expr)
	if !ok {
		return errors.New("the package spans several lines; bind it in a let, then fix again")
	}
	w.edit(fix).Replace(use.Expr, prefix+code, form)
	return nil
}

// PickInFunction replaces the selection in `map (p: p.lib) packages` by a getter.
func (w *Writer) PickInFunction(fix *rewrite.Fix, mapped derivation.MappedOutput, getter string) error {
	lib, err := w.Need.Lib(fix, mapped.Select, mapped.First.Value)
	w.edit(fix).Replace(mapped.Select, lib+"."+getter+" "+w.File.Text(mapped.Subject), rewrite.Call)
	return err
}

// PickInList maps a getter over a shared list, for one of its uses.
func (w *Writer) PickInList(fix *rewrite.Fix, list nixparse.Expr, near origin.Value, getter string) error {
	lib, err := w.Need.Lib(fix, list, near)
	w.edit(fix).Call(list, w.mapGetter(list, lib, getter))
	return err
}

// GetterForAll returns the getter that leads every element of a list to a consumer's path, or "".
func (w *Writer) GetterForAll(consumer usage.Consumer, wrong derivation.OutputUse) string {
	home, known := w.Code.Layout().OutputHolding(wrong.Component, consumer.Path)
	getter := w.GetterFor(home)
	outputs := catalog.GetterOutputs(getter)
	if !known || consumer.Kind != usage.Path || home.Path != consumer.Path || outputs == nil {
		return ""
	}
	elements, hasOthers := usage.Elements(w.File, consumer.List)
	isAlwaysCUDA := guard.UnderCUDA(w.File, consumer.List)
	for _, element := range elements {
		pkg, isPackage := element.Value.Package()
		if !isPackage || pkg.IsToolkit() {
			hasOthers = true
			continue
		}
		isAlwaysCUDA = isAlwaysCUDA || element.Guard == nil
		use := &derivation.PackageUse{Expr: element.Expr, Value: element.Value, Package: pkg}
		after := derivation.OutputUse{PackageUse: use, Use: usage.Use{Getter: outputs}}
		if element.Mapping != nil || after.LacksOn(w.Code.Layout(), consumer.Path) {
			return ""
		}
	}
	// Other packages may change their output too, which a build without CUDA must not notice.
	keepsOthers := slices.Equal(consumer.Getter, []string{"dev"}) && outputs[len(outputs)-1] == "dev"
	if hasOthers && !keepsOthers && (!isAlwaysCUDA || home.Path != outputs[0]) {
		return ""
	}
	return getter
}

// PickBoth names a package's libraries and its headers, in a list of roots that commas part.
func (w *Writer) PickBoth(fix *rewrite.Fix, use derivation.OutputUse) error {
	lib, err := w.Need.Lib(fix, use.Expr, use.Value)
	if err != nil {
		return err
	}
	pkg, err := w.spellBare(use.Expr, use.Expr)
	roots := "${" + lib + ".getLib " + pkg + "},${" + lib + "." + w.Getter("include") + " " + pkg + "}"
	if use.Interpolation != nil {
		w.edit(fix).Splice(use.Interpolation.Span(), roots)
	} else {
		w.edit(fix).Replace(use.Expr, `"`+roots+`"`, rewrite.Simple)
	}
	return err
}
