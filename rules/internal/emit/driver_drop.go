package emit

import (
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file takes a copy of the driver out of its list or path, and the argument that it came by.

// drop takes a use out, and reports whether it could. An empty path would vanish as a shell word, or stand for the current folder.
func (d *DriverFix) drop(fix *rewrite.Fix, use *derivation.DriverUse) bool {
	if guard.IsElement(use.Expr) {
		if !d.hasCompany(use.Expr) {
			return false
		}
		d.RemoveElement(fix, use.Expr)
		return true
	}
	span, ok := d.pathSpan(use)
	switch source := d.File.Source; {
	case !ok:
		return false
	case source[span.Start-1] == ':' && source[span.Start-2] != '+':
		span.Start--
	case source[span.End] == ':':
		span.End++
	default:
		return false
	}
	d.edit(fix).Splice(span, "")
	return true
}

// pathSpan returns where a string has a use with the whole of its path.
func (d *DriverFix) pathSpan(use *derivation.DriverUse) (nixparse.Span, bool) {
	var root nixparse.Span
	if use.Reading != nil {
		root = use.Reading.Variable
	} else if use.Interpolation != nil {
		root = use.Interpolation.Span()
	}
	isWhole := root.End > 0 && use.PathSpan.Start == root.End && !derivation.IsContinued(d.File, use.Use)
	return nixparse.Span{Start: root.Start, End: use.PathSpan.End}, isWhole
}

// hasCompany reports whether an element's list, or one that is added to it, has an element that stays.
func (d *DriverFix) hasCompany(element nixparse.Expr) bool {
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
func (d *DriverFix) keepsElement(e nixparse.Expr) bool {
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

// release drops the arguments that a use came by, where the fixes leave them without a use.
func (d *DriverFix) release(fix *rewrite.Fix, use *derivation.DriverUse) {
	for part := range d.File.Reach(use.Driver) {
		for _, ref := range d.File.FreeReferences(part) {
			binding := d.File.Scopes.Resolve(ref).Binding
			if binding == nil || !isDriverSource(d.File.OfBinding(binding)) {
				continue
			}
			// The argument stays if callers stand in the way.
			_ = d.Need.Shared(fix, binding.Decl, "release", func(fix *rewrite.Fix) error { return d.dropVariable(fix, binding) })
		}
	}
}

func isDriverSource(value origin.Value) bool {
	return value.IsDriver() || value.Name() == "nvidiaPackages" || strings.HasPrefix(value.Name(), "linuxPackages")
}

var errStillUsed = errors.New("the variable has other uses")

// dropVariable mends every use of a variable, and then drops it.
func (d *DriverFix) dropVariable(fix *rewrite.Fix, variable *scope.Binding) error {
	for _, ref := range guard.DropNullTests(d.edit(fix), d.File, d.File.Scopes.Uses(variable)) {
		if err := d.dropReference(fix, ref); err != nil {
			return err
		}
	}
	if formal, ok := variable.Decl.(*nixparse.Formal); ok {
		return d.Need.DropArgument(fix, d.File, formal)
	}
	name, isNamed := variable.Decl.(*nixparse.Attr)
	if _, inLet := variable.Owner.(*nixparse.Let); !inLet || !isNamed {
		return errStillUsed
	}
	d.edit(fix).RemoveDefinition(name)
	return nil
}

// dropReference mends the use that a variable is in, or drops the aliases that it defines.
func (d *DriverFix) dropReference(fix *rewrite.Fix, ref nixparse.Node) error {
	for n := ref; n != nil; n = n.Parent() {
		if use := d.uses[n]; use != nil && d.goes(use) {
			return d.mend(fix, use)
		}
		aliases := d.declaredBy(n)
		if aliases == nil {
			continue
		}
		for _, alias := range aliases {
			if alias == nil || d.dropping[alias] || !isDriverSource(d.File.OfBinding(alias)) || len(d.File.Scopes.Uses(alias)) == 0 {
				return errStillUsed
			}
			d.dropping[alias] = true
			err := d.dropVariable(fix, alias)
			if delete(d.dropping, alias); err != nil {
				return err
			}
		}
		return nil
	}
	return errStillUsed
}

// declaredBy returns the variables that a binding or an argument declares, with a nil for an attribute that is none.
func (d *DriverFix) declaredBy(n nixparse.Node) (variables []*scope.Binding) {
	switch n := n.(type) {
	case *nixparse.Formal:
		return []*scope.Binding{d.File.Scopes.Declared(n.Parent().Parent(), n.Name)}
	case nixparse.Binding:
		for _, name := range n.Declares() {
			variables = append(variables, d.File.Scopes.Declared(n.Parent(), name.Name))
		}
	}
	return variables
}
