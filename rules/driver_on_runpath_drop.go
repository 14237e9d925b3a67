package rules

import (
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// driverDrop takes the driver out of the packages of one file, where the hook does its job.
type driverDrop struct {
	*pass
	// uses holds those that are reported, by their expression and by the driver within it.
	uses map[nixparse.Node]driverUse
	// hooked holds the builds that put the machine's driver on their run paths, linked those that
	// name a library of the driver to the linker, and patched those where autoPatchelfHook must find one.
	hooked, linked, patched routesByCall
	// keeps holds the answers of keepsElement.
	keeps map[nixparse.Expr]bool
}

func newDriverDrop(p *pass, uses []driverUse) *driverDrop {
	d := &driverDrop{
		pass: p, uses: map[nixparse.Node]driverUse{}, linked: routesByCall{}, keeps: map[nixparse.Expr]bool{},
		hooked:  inputsNamed(p.file, "autoAddDriverRunpath", "autoAddOpenGLRunpathHook"),
		patched: inputsNamed(p.file, "autoPatchelfHook"),
	}
	for _, use := range uses {
		d.uses[use.Expr], d.uses[use.driver] = use, use
	}
	usage.EachText(p.file.Root, func(text *nixparse.Text) {
		if len(commandsIn(p.file, text, newDriverHook))+len(commandsIn(p.file, text, oldDriverHook)) > 0 {
			d.hooked.add(routesOf(p.file, text))
		}
		if len(wordsIn(p.file, text, "-lcuda")) > 0 || strings.Contains(text.Raw, "-lnvidia-") || strings.Contains(text.Raw, "-lnvcuvid") {
			d.linked.add(routesOf(p.file, text))
		}
	})
	for _, attr := range p.file.AttrsNamed("autoPatchelfIgnoreMissingDeps") {
		for _, r := range routesOf(p.file, attr) {
			delete(d.patched, r.call)
		}
	}
	return d
}

// isHooked reports whether every package that a use gets into applies the hook whenever it does.
func (d *driverDrop) isHooked(use driverUse) bool { return d.hooked.covers(routesOf(d.file, use.Expr)) }

// beyondHook says what to do about a use that the hook is no substitute for, or is "".
func (d *driverDrop) beyondHook(use driverUse) string {
	isIn := func(builds routesByCall) bool {
		return slices.ContainsFunc(routesOf(d.file, use.Expr), func(r route) bool { return builds[r.call] != nil })
	}
	reaches := func(accepts func(string) bool) bool { return usage.Reaches(d.file, use.Expr, accepts) }
	switch isInput := use.Kind == usage.Input; {
	case isRuntimeDependency(d.file, use.Expr):
		return "autoPatchelfHook writes the run paths anew; list `addDriverRunpath.driverLink` here instead"
	case isInput && isIn(d.patched):
		return "autoPatchelfHook needs it to find libcuda; add `autoPatchelfIgnoreMissingDeps = [ \"libcuda.so.1\" ];`, then drop it"
	case (isInput || !isSearched(d.pass, use.Expr)) && (isIn(d.linked) || reaches(usage.Names("LIBRARY_PATH"))):
		return "the build links against it; give the linker the `lib/stubs` of `cudaPackages.cuda_cudart`, then drop it"
	case reaches(func(setting string) bool {
		return setting == "LD_LIBRARY_PATH" || strings.Contains(setting, "LD_LIBRARY_PATH=")
	}):
		return "the driver hook acts only on what is installed; drop it if nothing that runs with this setting loads libcuda"
	case use.Kind == usage.Path && use.what == fixedDriver && strings.TrimSuffix(use.Path, "/") != "lib":
		return "the driver hook adds only `lib`; take this path from `addDriverRunpath.driverLink` instead"
	}
	return ""
}

func (d *driverDrop) plan(fix *rewrite.Fix, use driverUse) error {
	if formal := need.ArgumentOf(d.file.Of(use.driver)); formal != nil {
		// The argument may stay, if callers stand in the way.
		_ = d.need().Shared(fix, formal, "drop", func(fix *rewrite.Fix) error { return d.dropArgument(fix, formal) })
	}
	return d.drop(fix, use)
}

// dropArgument drops every use of an argument, and then the argument.
func (d *driverDrop) dropArgument(fix *rewrite.Fix, formal *nixparse.Formal) error {
	for _, ref := range guard.DropNullTests(d.edit(fix), d.file, need.Uses(d.file, formal)) {
		use, isReported := d.uses[ref]
		if !isReported || d.suppressed(ref) || !d.isHooked(use) || d.beyondHook(use) != "" {
			return errors.New("the argument has other uses")
		}
		if err := d.drop(fix, use); err != nil {
			return err
		}
	}
	return d.need().DropArgument(fix, d.file, formal)
}

// An empty path would vanish as a shell word, or stand for the current folder.
var errOnlyEntry = errors.New("it may be the only entry of its path; take the setting out by hand")

func (d *driverDrop) drop(fix *rewrite.Fix, use driverUse) error {
	switch {
	case use.Kind == usage.Path:
		return d.dropFromText(fix, use)
	case !isElement(use.Expr):
		return errors.New("it is one branch of a choice; take it out by hand")
	case use.Kind == usage.LibraryPath && !d.hasCompany(use.Expr):
		return errOnlyEntry
	}
	removeElement(d.pass, fix, use.Expr)
	need.DropAliases(fix, d.file, use.driver)
	return nil
}

func (d *driverDrop) dropFromText(fix *rewrite.Fix, use driverUse) error {
	if use.Interpolation == nil || use.PathSpan.Start != use.Interpolation.Span().End || isContinued(d.file, use.Use) {
		return errors.New("the path is put together from parts; take it out by hand")
	}
	span := nixparse.Span{Start: use.Interpolation.Span().Start, End: use.PathSpan.End}
	switch source := d.file.Source; {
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
func (d *driverDrop) hasCompany(element nixparse.Expr) bool {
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
func (d *driverDrop) keepsElement(e nixparse.Expr) bool {
	keeps, known := d.keeps[e]
	if known {
		return keeps
	}
	// Until the answer is in, a list that holds itself keeps nothing.
	d.keeps[e] = false
	switch list := d.file.Expand(e).(type) {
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
