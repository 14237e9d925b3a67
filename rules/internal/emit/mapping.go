package emit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file writes the function that takes a list of packages to the outputs that a join needs.

// pickerName is what nixpkgs calls such a function.
const pickerName = "getAllOutputs"

// listPlace is where a mapping is to stand.
type listPlace struct {
	// at is the code that the mapping goes around or replaces, and near a package of the same nixpkgs.
	at   nixparse.Expr
	near origin.Value
	// host is set if the mapping goes into a new binding there instead.
	host *need.Host
	// forLoader is set for a join that only serves a run path.
	forLoader bool
	// isLong is set if the list will take several lines, or is one of several.
	isLong bool
}

// mapOutputs returns the start of a call that takes a list of components to the outputs for a join.
// The function is written in place only where it stands once, in front of a short list.
func (w *Writer) mapOutputs(fix *rewrite.Fix, place listPlace) (string, error) {
	at := nixparse.Node(place.at)
	if place.host != nil {
		at = place.host.At
	}
	lib, err := w.Need.Lib(fix, at, place.near)
	if err != nil {
		return "", err
	}
	if place.forLoader {
		return w.mapGetter(at, lib, "getLib"), nil
	}
	name := w.pickerInScope(at)
	if name == "" && (place.isLong || w.mappedJoins() > 1) {
		name = w.bindPicker(fix, place)
	}
	if name == "" {
		return w.mapper(lib, w.joinOutputs(), false) + " ", nil
	}
	return lib + ".concatMap " + name + " ", nil
}

// mapGetter returns the start of a call that applies one getter to a list.
func (w *Writer) mapGetter(at nixparse.Node, lib, getter string) string {
	if w.File.Scopes.Lookup(at, "map").Global {
		return "map " + lib + "." + getter + " "
	}
	return "builtins.map " + lib + "." + getter + " "
}

// pickerInScope returns the name of a function that a place sees and that takes the right outputs, or "".
func (w *Writer) pickerInScope(at nixparse.Node) string {
	var seen []*scope.Binding
	for _, name := range w.pickerNames() {
		if binding := w.File.Scopes.Lookup(at, name).Binding; binding != nil {
			seen = append(seen, binding)
		}
	}
	slices.SortFunc(seen, func(a, b *scope.Binding) int { return cmp.Compare(a.Decl.Span().Start, b.Decl.Span().Start) })
	for _, binding := range seen {
		if picks := usage.PicksOf(w.File, origin.Definition(binding)); slices.EqualFunc(picks, w.joinOutputs(), func(tried []string, output string) bool {
			return len(tried) > 0 && tried[0] == output
		}) {
			return binding.Name
		}
	}
	return ""
}

// pickerNamesIn returns the distinct names of a file that an earlier fix may have given to such a function.
func pickerNamesIn(file *origin.File) []string {
	var names []string
	for _, attr := range file.Attrs {
		if strings.HasPrefix(attr.Name, pickerName) {
			names = append(names, attr.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var errNoLet = errors.New("no let can hold the function")

// bindPicker binds the function as far out as it can, so that other joins find it. It returns "" if it cannot.
func (w *Writer) bindPicker(fix *rewrite.Fix, place listPlace) (name string) {
	// The function can always be written in place, so a failure needs no reason.
	_ = w.Need.AtHost(fix, place.at, func(fix *rewrite.Fix, host need.Host) error {
		isTooDeep := place.host != nil && !host.Scope.Span().Contains(place.host.Scope.Span())
		if isTooDeep || host.Scope == place.at {
			return errNoLet
		}
		lib, err := w.Need.Lib(fix, host.At, place.near)
		if err != nil {
			return err
		}
		code := w.picker(lib, w.joinOutputs(), false)
		name = w.Need.NewName(w.File, pickerName, host.Scope, code)
		host.Bind(w.edit(fix), name, name+" = "+code+";")
		return nil
	})
	return name
}

// mapper returns the function that takes a list of packages to some outputs of each, and with keeps set to the packages too.
func (w *Writer) mapper(lib string, outputs []string, keeps bool) string {
	return lib + ".concatMap (" + w.picker(lib, outputs, keeps) + ")"
}

// picker is mapper for one package.
func (w *Writer) picker(lib string, outputs []string, keeps bool) string {
	// The parameter must not hide the variable that lib is taken from.
	param := "p"
	if variable, _, _ := strings.Cut(lib, "."); variable == param {
		param = "package"
	}
	items := w.pickItems(lib, param, outputs)
	if keeps {
		items = append([]string{param}, items...)
	}
	return param + ": " + List(items)
}
