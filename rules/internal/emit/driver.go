package emit

import (
	"errors"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
)

// This file puts the driver of the running system in the place of a copy.

// DriverFix plans that for one file.
type DriverFix struct {
	*Writer
	drivers *derivation.Drivers
	// uses holds the file's driver uses by their expression, and byCall by the builders that they end up in.
	uses   map[nixparse.Node]*derivation.DriverUse
	byCall map[*nixparse.Apply][]*derivation.DriverUse
	// keeps holds the answers of keepsElement, and dropping the aliases that dropReference is at.
	keeps    map[nixparse.Expr]bool
	dropping map[*scope.Binding]bool
}

// DriverFix returns the planner for a file's uses of the driver.
func (w *Writer) DriverFix(drivers *derivation.Drivers) *DriverFix {
	d := &DriverFix{
		Writer: w, drivers: drivers, keeps: map[nixparse.Expr]bool{}, dropping: map[*scope.Binding]bool{},
		uses: map[nixparse.Node]*derivation.DriverUse{}, byCall: map[*nixparse.Apply][]*derivation.DriverUse{},
	}
	for _, use := range drivers.Uses {
		if use.Reading == nil {
			d.uses[use.Expr] = use
		}
		for _, end := range use.Ends {
			d.byCall[end.Call] = append(d.byCall[end.Call], use)
		}
	}
	return d
}

// DriverHook is the target's name for the package that knows the folder of the running system's driver.
func (w *Writer) DriverHook() string {
	if w.Facts.Has(catalog.TopLevel, derivation.NewDriverHook) {
		return derivation.NewDriverHook
	}
	return derivation.OldDriverHook
}

// Plan mends a use that hides the machine's driver. The uses that only went along with it go too, and then the argument.
func (d *DriverFix) Plan(fix *rewrite.Fix, use *derivation.DriverUse) error {
	if err := d.mend(fix, use); err != nil {
		return err
	}
	d.release(fix, use)
	for _, end := range use.Ends {
		_ = d.Need.Shared(fix, d.keyOf(end), "companions", func(fix *rewrite.Fix) error {
			for _, other := range d.byCall[end.Call] {
				if !other.Hides() && d.goes(other) && d.mend(fix, other) == nil {
					d.release(fix, other)
				}
			}
			return nil
		})
	}
	return nil
}

// keyOf returns a node that stands for the builder of an end, or for the file if there is none.
func (d *DriverFix) keyOf(end *derivation.DriverEnd) nixparse.Node {
	if end.Call == nil {
		return d.File.Root
	}
	return end.Call
}

// mayChange reports whether nothing speaks against a change of a use.
func (d *DriverFix) mayChange(use *derivation.DriverUse) bool {
	return !d.Need.Suppressed(use.Expr) && d.drivers.Obstacle(use) == "" && d.Code.Obstacle(d.Code.AboutPackage(use.Source())) == nil
}

var errDriverStays = errors.New("a copy of the driver stays in use")

// goes reports whether the fixes mend a use. One that hides nothing goes with the copies beside it that do, if they all go.
func (d *DriverFix) goes(use *derivation.DriverUse) bool {
	if use.Hides() {
		return d.mayChange(use)
	}
	return !use.IsStubs && len(use.Ends) > 0 && d.mayChange(use) && !slices.ContainsFunc(use.Ends, func(end *derivation.DriverEnd) bool {
		return d.Need.Shared(new(rewrite.Fix), d.keyOf(end), "all go", func(fix *rewrite.Fix) error {
			err := errDriverStays
			for _, other := range d.byCall[end.Call] {
				if other.IsStubs || !other.Hides() {
					continue
				}
				if !d.mayChange(other) || d.mend(fix, other) != nil {
					return errDriverStays
				}
				err = nil
			}
			return err
		}) != nil
	})
}

func (d *DriverFix) mend(fix *rewrite.Fix, use *derivation.DriverUse) error {
	return d.Need.Shared(fix, use.Expr, fmt.Sprint("mend ", use.Span().Start), func(fix *rewrite.Fix) error {
		need.DropAliases(fix, d.File, use.Driver)
		if err := d.rewrite(fix, use); err != nil {
			return err
		}
		for _, end := range use.Ends {
			if err := d.complete(fix, use, end); err != nil {
				return err
			}
			if !end.IsSupplied && end.Role != derivation.Mentioned {
				d.edit(fix).Note("programs now load the driver from /run/opengl-driver/lib; on other distributions than NixOS, " +
					"set that folder up with links to the system's driver")
			}
		}
		return nil
	})
}

// rewrite changes the use itself.
func (d *DriverFix) rewrite(fix *rewrite.Fix, use *derivation.DriverUse) error {
	some := func(test func(*derivation.DriverEnd) bool) bool { return slices.ContainsFunc(use.Ends, test) }
	switch {
	case some(func(end *derivation.DriverEnd) bool { return end.Role == derivation.AsInput }):
		return d.takeFromInputs(fix, use)
	case some(func(end *derivation.DriverEnd) bool {
		return end.Role == derivation.Linked && end.Host == derivation.InPackage
	}):
		return d.pointAtStubs(fix, use)
	case !some(func(end *derivation.DriverEnd) bool {
		return end.Role != derivation.Linked || !d.drivers.IsOnLibraryPath(end)
	}):
		// A program that is linked against stubs loads them, unless the library path has the driver.
		if len(d.Code.Packages()) > 0 && d.Need.Shared(fix, use.Expr, "stubs", func(fix *rewrite.Fix) error { return d.pointAtStubs(fix, use) }) == nil {
			return nil
		}
	case !some(func(end *derivation.DriverEnd) bool { return !end.IsSupplied && !d.drivers.NeedsHook(end) }):
		if d.drop(fix, use) {
			return nil
		}
	}
	return d.pointAtLive(fix, use)
}

// driverLink returns simple code for the folder of the running system's driver.
func (d *DriverFix) driverLink(fix *rewrite.Fix, use *derivation.DriverUse, at nixparse.Node) (string, error) {
	hook, err := d.hookNamed(fix, use, at, d.DriverHook())
	return hook + ".driverLink", err
}

// hookNamed returns simple code for a hook. That of any nixpkgs will do, so one in scope spares an argument.
func (d *DriverFix) hookNamed(fix *rewrite.Fix, use *derivation.DriverUse, at nixparse.Node, name string) (string, error) {
	place := d.Need.PlaceAt(at, d.File.Of(use.Driver))
	if _, ok := d.Need.InScope(place, name); !ok {
		if code, ok := d.Need.InScope(d.Need.PlaceAt(at, origin.Value{}), name); ok {
			return code, nil
		}
	}
	return d.Need.Name(fix, place, name)
}

var errPathInParts = errors.New("the path is put together from parts; change it by hand")

func (d *DriverFix) pointAtLive(fix *rewrite.Fix, use *derivation.DriverUse) error {
	if use.Reading != nil {
		span, ok := d.pathSpan(use)
		if !ok {
			return errPathInParts
		}
		link, err := d.driverLink(fix, use, use.Reading.Text)
		d.edit(fix).Splice(span, "${"+link+"}/lib")
		return err
	}
	link, err := d.driverLink(fix, use, use.Expr)
	// Neither a copy nor the machine's driver has a lib64.
	if use.IsStubs && use.Path != "" || use.Path == "lib64" {
		if use.PathSpan == (nixparse.Span{}) || derivation.IsCutShort(d.File, use.Use) {
			return errPathInParts
		}
		d.edit(fix).Splice(use.PathSpan, "/lib")
	}
	d.edit(fix).Replace(use.Expr, link, rewrite.Simple)
	return err
}

// takeFromInputs takes a copy out of a list of inputs. The machine's folder cannot stand in for it, since an
// input must exist in the sandbox; so each library path that is made of the same list gets that folder by itself.
func (d *DriverFix) takeFromInputs(fix *rewrite.Fix, use *derivation.DriverUse) error {
	if !guard.IsElement(use.Expr) {
		return errors.New("it is one branch of a choice, or a member of a set; take it out by hand")
	}
	if d.becomesHook(use) {
		hook, err := d.autoHook(fix, use, use.Expr)
		d.edit(fix).Replace(use.Expr, hook, rewrite.Simple)
		return err
	}
	d.RemoveElement(fix, use.Expr)
	for _, end := range use.Ends {
		if end.Role == derivation.AsInput || end.IsSupplied && d.keepsElement(end.List) {
			continue
		}
		if end.List == nil {
			return fmt.Errorf("its list is also given to `%s`; give that a list of its own, then fix again", end.Variable)
		}
		code, err := d.listOf(fix, Addition{
			When: [][]guard.Condition{end.Conditions[:end.InList]}, Near: d.File.Of(use.Driver),
			Code: func(at nixparse.Node) (string, error) { return d.driverLink(fix, use, at) },
		}, end.List)
		if err != nil {
			return err
		}
		d.edit(fix).Wrap(origin.Result(end.List), code+" ++ ", "", rewrite.Operation)
	}
	return nil
}
