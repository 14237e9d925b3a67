package emit

import (
	"errors"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file takes copies of the NVIDIA driver out of packages in which the driver hook does their job.

// DriverDrop plans that for one file.
type DriverDrop struct {
	*Writer
	hooks *derivation.DriverHooks
	// uses holds the file's driver uses, by their expression and by the driver within it.
	uses map[nixparse.Node]derivation.DriverUse
	// keeps holds the answers of keepsElement.
	keeps map[nixparse.Expr]bool
}

// DriverDrop returns the planner for some uses.
func (w *Writer) DriverDrop(uses []derivation.DriverUse, hooks *derivation.DriverHooks) *DriverDrop {
	d := &DriverDrop{Writer: w, hooks: hooks, uses: map[nixparse.Node]derivation.DriverUse{}, keeps: map[nixparse.Expr]bool{}}
	for _, use := range uses {
		d.uses[use.Expr], d.uses[use.Driver] = use, use
	}
	return d
}

// Plan drops a use, and the argument that it comes from if nothing else needs that.
func (d *DriverDrop) Plan(fix *rewrite.Fix, use derivation.DriverUse) error {
	if formal := d.File.Of(use.Driver).Formal(); formal != nil {
		// The argument may stay, if callers stand in the way.
		_ = d.Need.Shared(fix, formal, "drop", func(fix *rewrite.Fix) error { return d.dropArgument(fix, formal) })
	}
	return d.drop(fix, use)
}

// dropArgument drops every use of an argument, and then the argument.
func (d *DriverDrop) dropArgument(fix *rewrite.Fix, formal *nixparse.Formal) error {
	for _, ref := range guard.DropNullTests(d.edit(fix), d.File, d.File.UsesOf(formal)) {
		use, isReported := d.uses[ref]
		if !isReported || d.Need.Suppressed(ref) || !d.hooks.Cover(use) || d.hooks.StillNeeds(use) != "" {
			return errors.New("the argument has other uses")
		}
		if err := d.drop(fix, use); err != nil {
			return err
		}
	}
	return d.Need.DropArgument(fix, d.File, formal)
}

// An empty path would vanish as a shell word, or stand for the current folder.
var errOnlyEntry = errors.New("it may be the only entry of its path; take the setting out by hand")

func (d *DriverDrop) drop(fix *rewrite.Fix, use derivation.DriverUse) error {
	switch {
	case use.Kind == usage.Path:
		return d.dropFromText(fix, use)
	case !guard.IsElement(use.Expr):
		return errors.New("it is one branch of a choice; take it out by hand")
	case use.Kind == usage.LibraryPath && !d.hasCompany(use.Expr):
		return errOnlyEntry
	}
	d.RemoveElement(fix, use.Expr)
	need.DropAliases(fix, d.File, use.Driver)
	return nil
}

func (d *DriverDrop) dropFromText(fix *rewrite.Fix, use derivation.DriverUse) error {
	if use.Interpolation == nil || use.PathSpan.Start != use.Interpolation.Span().End || derivation.IsContinued(d.File, use.Use) {
		return errors.New("the path is put together from parts; take it out by hand")
	}
	span := nixparse.Span{Start: use.Interpolation.Span().Start, End: use.PathSpan.End}
	switch source := d.File.Source; {
	case source[span.Start-1] == ':':
		span.Start--
	case source[span.End] == ':':
		span.End++
	default:
		return errOnlyEntry
	}
	d.edit(fix).Splice(span, "")
	return nil
}

// hasCompany reports whether an element's list, or one that is added to it, has an element that stays.
func (d *DriverDrop) hasCompany(element nixparse.Expr) bool {
	for n := element.Parent(); n != nil; n = n.Parent() {
		switch n := n.(type) {
		case *nixparse.List:
			if d.keepsElement(n) {
				return true
			}
		case *nixparse.Operation:
			if n.Op == nixparse.Concat && d.keepsElement(n) {
				return true
			}
		case *nixparse.Apply:
			if origin.FunctionName(n) == "makeLibraryPath" {
				return false
			}
		case *nixparse.Assign:
			return false
		}
	}
	return false
}

// keepsElement reports whether a list, or a sum of lists, has an element in view that is no driver.
func (d *DriverDrop) keepsElement(e nixparse.Expr) bool {
	keeps, known := d.keeps[e]
	if known {
		return keeps
	}
	// Until the answer is in, a list that holds itself keeps nothing.
	d.keeps[e] = false
	switch list := d.File.Expand(e).(type) {
	case *nixparse.List:
		keeps = slices.ContainsFunc(list.Items, func(item nixparse.Expr) bool {
			_, goes := d.uses[nixparse.Unparen(item)]
			return !goes
		})
	case *nixparse.Operation:
		keeps = slices.ContainsFunc(list.Operands, d.keepsElement)
	}
	d.keeps[e] = keeps
	return keeps
}
