package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// BackendStdenv returns code for the stdenv that suits the nvcc of some builds, followed by a suffix such
// as ".cc". It is to stand at a place, where near is a value of nixpkgs. If nvcc is there only under a
// condition, the code is a choice that gives otherwise without it, so that a build without CUDA stays as it is.
func (w *Writer) BackendStdenv(fix *rewrite.Fix, builds []*derivation.Build, at nixparse.Node, near origin.Value, suffix, otherwise string) (string, rewrite.Form, error) {
	var nvcc []*derivation.PackageUse
	var conditions []string
	for _, build := range builds {
		missing, _ := w.Need.Code.OnlyWithNVCC(build, at)
		slices.Reverse(missing)
		condition, err := w.Condition([][]guard.Condition{missing}, at)
		if err != nil {
			return "", 0, err
		}
		nvcc, conditions = append(nvcc, build.NVCC...), append(conditions, condition)
	}
	if len(slices.Compact(conditions)) > 1 {
		return "", 0, errors.New("the builds that share it have nvcc under different conditions; give each its own compiler, then fix again")
	}
	set, err := w.Need.SetOfNVCC(fix, nvcc, at, near)
	code, condition := set+".backendStdenv"+suffix, conditions[0]
	if err != nil || condition == "" {
		return code, rewrite.Simple, err
	}
	if strings.HasPrefix(condition, "(") && strings.HasSuffix(condition, ")") {
		condition = condition[1 : len(condition)-1]
	}
	return fmt.Sprintf("if %s then %s else %s", condition, code, otherwise), rewrite.Open, nil
}

// UseBackendStdenv has a derivation that takes the default stdenv take the one that suits its nvcc.
func (w *Writer) UseBackendStdenv(fix *rewrite.Fix, d derivation.DefaultStdenv) error {
	builds := []*derivation.Build{d.Build}
	if d.Stdenv.Expr == nil {
		return w.overrideStdenv(fix, d, builds)
	}
	span, near := d.Stdenv.Span(), w.File.OfRef(d.Stdenv)
	code, form, err := w.BackendStdenv(fix, builds, d.Call.Func, near, "", w.File.Source[span.Start:span.End])
	if err != nil {
		return err
	}
	if form != rewrite.Simple {
		code = "(" + code + ")"
	} else if near.IsArgument {
		w.Need.DropUnused(fix, near.Argument.Decl, []nixparse.Node{d.Stdenv.Expr})
	}
	w.edit(fix).ReplacePrefix(span, code)
	return nil
}

// overrideStdenv gives the stdenv to a builder that has its own. Without CUDA, that keeps the one that it had.
func (w *Writer) overrideStdenv(fix *rewrite.Fix, d derivation.DefaultStdenv, builds []*derivation.Build) error {
	near, otherwise := w.File.Of(d.Call.Func), ""
	if missing, _ := w.Need.Code.OnlyWithNVCC(d.Build, d.Call.Func); len(missing) > 0 {
		var err error
		if otherwise, err = w.Need.Name(fix, w.Need.PlaceAt(d.Call.Func, near), "stdenv"); err != nil {
			return err
		}
	}
	code, _, err := w.BackendStdenv(fix, builds, d.Call.Func, near, "", otherwise)
	if err != nil {
		return err
	}
	return w.OverrideBuilder(fix, d.Call, "stdenv = "+code+";")
}

// MoveToBuildInputs takes some libraries, which are under the same conditions, out of a derivation's native inputs.
func (w *Writer) MoveToBuildInputs(fix *rewrite.Fix, group derivation.NativeLibraries) error {
	if group.List == nil {
		return errors.New("its list has a name of its own, which other code may use; move it by hand")
	}
	for _, library := range group.Libraries {
		element := origin.Around(library.Expr)
		list, isListed := element.Parent().(*nixparse.List)
		if !isListed {
			w.RemoveElement(fix, element)
			continue
		}
		// A condition goes with the last of its elements.
		call, isCalled := list.Parent().(*nixparse.Apply)
		if isCalled && guard.IsConditional(call) && len(w.File.CommentsIn(call.Span())) == 0 &&
			!slices.ContainsFunc(list.Items, func(item nixparse.Expr) bool { return !group.Has(item) }) {
			removeList(w.edit(fix), call)
		} else {
			w.edit(fix).Remove(element)
		}
	}
	return w.AddInput(fix, "buildInputs", Addition{
		Call: group.Call, Beside: group.List.Path[0], When: [][]guard.Condition{group.Conditions}, Near: group.Libraries[0].Value,
		Code: func(at nixparse.Node) (string, error) {
			var all []string
			for _, library := range group.Libraries {
				code, ok := w.File.Spell(origin.Ref{Expr: library.Expr}, at)
				if set, hasSet := w.File.Spell(library.Value.Holder, at); !ok && hasSet && library.Value.IsBare() && !library.Value.Overridden {
					code, ok = set+"."+library.Value.Name(), true
				}
				if !ok {
					return "", fmt.Errorf("`%s` is not in scope among the `buildInputs`; move it by hand", w.File.Text(library.Expr))
				}
				all = append(all, code)
			}
			return strings.Join(all, " "), nil
		},
	})
}
