package emit

import (
	"cmp"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
)

// This file mends paths below a variable of the shell or of Make. The variable stays where it leads
// to the file, and otherwise the package takes its place in that one path.

// PointVariableAt has a path below a component lead to the home of its file. setting is the use that the variable is set to.
func (w *Writer) PointVariableAt(fix *rewrite.Fix, v derivation.VariablePath, setting derivation.OutputUse, home catalog.Location) error {
	if err := w.movePath(fix, v, home.Path); err != nil {
		return err
	}
	if m := w.mergeOf(setting); m != nil && m.takes(setting) {
		if slices.Contains(m.outputs(), home.Output) {
			return m.plan(fix)
		}
	} else if w.Code.Layout().Holds(setting.Component, setting.OutputOn(w.Code.Layout()), home.Path) {
		return nil
	}
	code, err := w.spellSetting(v)
	if err != nil {
		return err
	}
	return w.replaceVariable(fix, v, w.GetterFor(home), code)
}

// PointVariableIntoToolkit changes a path below the toolkit. component, if set, is the one to take the file from.
func (w *Writer) PointVariableIntoToolkit(fix *rewrite.Fix, v derivation.VariablePath, component *catalog.Component, path string) error {
	use := w.Code.AboutPackage(v.Package.Source())[0]
	if home, known := w.Code.HomeOf(component, path); known {
		set, err := w.Need.SetOf(fix, v.Text, use, v.Package.Value, true)
		return cmp.Or(err, w.movePath(fix, v, home.Path), w.replaceVariable(fix, v, w.GetterFor(home), cudaSet{Writer: w, code: set}.component(component)))
	}
	if err := w.hasComponents(v.Package); err != nil {
		return err
	}
	if err := w.movePath(fix, v, path); err != nil || holdsToolkitPath(v.Package, path) {
		return err
	}
	code, err := w.spellSetting(v)
	if err != nil {
		return err
	}
	return w.replaceVariable(fix, v, "", code)
}

// spellSetting returns simple code, valid at the path, for the package that a variable is set to.
func (w *Writer) spellSetting(v derivation.VariablePath) (string, error) {
	name := v.Package.Inherited
	if name == nil {
		return w.spellBare(v.Package.Expr, v.Text)
	}
	if _, from, ok := w.File.Subject(name); ok {
		if set, ok := w.File.Spell(from, v.Text); ok {
			return set + "." + name.Name, nil
		}
	} else if w.File.MeansTheSame(name, v.Text) && v.Package.Value.IsBare() {
		return name.Name, nil
	}
	return "", fmt.Errorf("the package `%s` itself has no name at %s; bind it in a let, then fix again", name.Name, w.Need.Where(w.File, v.Text))
}

func (w *Writer) movePath(fix *rewrite.Fix, v derivation.VariablePath, path string) error {
	if path != v.Path && v.PathSpan == (nixparse.Span{}) {
		return errSharedPath(path)
	}
	if path != v.Path {
		w.edit(fix).Splice(v.PathSpan, spellPath(v.Use, path))
	}
	return nil
}

// replaceVariable interpolates a package, or the output of it that a getter picks.
func (w *Writer) replaceVariable(fix *rewrite.Fix, v derivation.VariablePath, getter, code string) error {
	if getter != "" {
		lib, err := w.Need.Lib(fix, v.Text, v.Package.Value)
		if err != nil {
			return err
		}
		code = lib + "." + getter + " " + code
	}
	w.edit(fix).Splice(v.Variable, "${"+code+"}")
	return nil
}

// moveVariablePaths mends the paths below the variables that hold the join.
func (j *joinRewrite) moveVariablePaths(fix *rewrite.Fix) error {
	for _, v := range j.variablePaths() {
		moved, ok := j.Facts.MovedPath(v.Path)
		if !ok || !moved.Source.Verified || v.Join != j.Join {
			continue
		}
		if v.Obstacle != nil {
			return fmt.Errorf("the components lack the `%s` of `%s`, and %w", moved.Folder, j.File.Source[v.Span().Start:v.Span().End], v.Obstacle)
		}
		if err := j.movePath(fix, v, moved.Path); err != nil {
			return err
		}
	}
	return nil
}
