package emit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file gives a derivation what it needs once its copy of the driver is gone: the hook, stubs to link against, or a library path.

// complete sees to that for one end of a use.
func (d *DriverFix) complete(fix *rewrite.Fix, use *derivation.DriverUse, end *derivation.DriverEnd) error {
	isInput := end.Role == derivation.AsInput
	if isInput && end.Host == derivation.InShell && use.Hides() && !d.drivers.IsLoadable(end) {
		if err := d.addLibraryPath(fix, use, end); err != nil {
			return err
		}
	}
	if d.drivers.NeedsHook(end) && !d.becomesHook(use) {
		if err := d.addHook(fix, use, end); err != nil {
			return fmt.Errorf("%w; add `autoAddDriverRunpath` to `nativeBuildInputs` by hand, then fix again", err)
		}
	}
	if !isInput || end.Host == derivation.InFHS {
		return nil
	}
	if d.drivers.MissesDriver(end) {
		const ignored = `[ "libcuda.so*" "libnvcuvid.so*" "libnvidia-*" ]`
		add := d.addition(use, end, func(end *derivation.DriverEnd) bool { return end.Role == derivation.AsInput })
		add.Code = func(nixparse.Node) (string, error) { return List(strings.Fields(strings.Trim(ignored, "[]"))), nil }
		if err := d.AddAttribute(fix, "autoPatchelfIgnoreMissingDeps", add); err != nil {
			return fmt.Errorf("%w; add `autoPatchelfIgnoreMissingDeps = %s;` by hand, then fix again", err, ignored)
		}
	}
	if err := d.linkAgainstStubs(fix, use, end); err != nil {
		return fmt.Errorf("the build may link against it, and %w; give the linker the `lib/stubs` of `cudaPackages.cuda_cudart`, then fix again", err)
	}
	return nil
}

// addition starts one for the builder of an end. It is due with each end there that a test accepts, so that all ask for the same.
func (d *DriverFix) addition(use *derivation.DriverUse, end *derivation.DriverEnd, accepts func(*derivation.DriverEnd) bool) Addition {
	add := Addition{Call: end.Call, GoesWithSet: true, Near: d.File.Of(use.Driver)}
	for _, other := range d.byCall[end.Call] {
		for _, there := range other.Ends {
			if there.Call != end.Call || other.IsStubs && !other.Hides() || len(there.Fields) == 0 || !accepts(there) {
				continue
			}
			if add.When = append(add.When, there.Conditions); add.Beside == nil {
				add.Beside = there.Fields[0]
			}
			add.GoesWithSet = add.GoesWithSet && there.Fields[0].Parent().Parent() == add.Beside.Parent().Parent()
		}
	}
	return add
}

// becomesHook reports whether the hook can simply stand in the place of a use. It must come after autoPatchelfHook.
func (d *DriverFix) becomesHook(use *derivation.DriverUse) bool {
	return !slices.ContainsFunc(use.Ends, func(end *derivation.DriverEnd) bool {
		return end.Field(-1) != "nativeBuildInputs" || !d.drivers.NeedsHook(end) || !d.drivers.RunsHooks(end) || d.drivers.IsPatched(end)
	})
}

// autoHook returns simple code for the hook that puts the machine's driver on every run path of a package.
func (d *DriverFix) autoHook(fix *rewrite.Fix, use *derivation.DriverUse, at nixparse.Node) (string, error) {
	const hook = "autoAddDriverRunpath"
	if d.Facts.Has(catalog.TopLevel, hook) {
		return d.hookNamed(fix, use, at, hook)
	}
	set, err := d.cudaSetBeside(fix, use, at)
	return set + ".autoAddOpenGLRunpathHook", err
}

func (d *DriverFix) addHook(fix *rewrite.Fix, use *derivation.DriverUse, end *derivation.DriverEnd) error {
	switch {
	case end.Call == nil || len(end.Fields) == 0:
		return errors.New("the builder that gets it is not in view")
	case !d.drivers.RunsHooks(end):
		return errors.New("the build skips the fixup phase, in which the driver hook runs")
	}
	return d.Need.Shared(fix, end.Call, "hook", func(fix *rewrite.Fix) error {
		add := d.addition(use, end, d.drivers.NeedsHook)
		add.Code = func(at nixparse.Node) (string, error) { return d.autoHook(fix, use, at) }
		return d.AddInput(fix, "nativeBuildInputs", add)
	})
}

// addLibraryPath serves a shell whose programs found the copy through their run paths.
func (d *DriverFix) addLibraryPath(fix *rewrite.Fix, use *derivation.DriverUse, end *derivation.DriverEnd) error {
	const variable = "LD_LIBRARY_PATH"
	missing := fmt.Errorf("programs built in this shell need a driver; put `${%s.driverLink}/lib` on its %s, then fix again", d.DriverHook(), variable)
	if end.Call == nil {
		return missing
	}
	isSet := false
	usage.EachText(end.Call, func(text *nixparse.Text) {
		if at := strings.LastIndex(text.Raw, variable+"="); at >= 0 {
			isSet = isSet || !usage.SettingAt(text, text.Span().Start+int32(at)).IsComment
		}
	})
	add := d.addition(use, end, func(end *derivation.DriverEnd) bool { return end.Role == derivation.AsInput })
	add.Code = func(at nixparse.Node) (string, error) {
		link, err := d.driverLink(fix, use, at)
		return `"${` + link + `}/lib"`, err
	}
	if isSet || d.AddAttribute(fix, variable, add) != nil {
		return missing
	}
	return nil
}

// cudaSetBeside returns simple code for the CUDA package set that the code around a use takes from, so that no two versions mix.
func (d *DriverFix) cudaSetBeside(fix *rewrite.Fix, use *derivation.DriverUse, at nixparse.Node) (string, error) {
	var packages []*derivation.PackageUse
	for _, part := range d.Code.ExtentOf(at) {
		packages = append(packages, origin.Within(d.Code.Packages(), part)...)
	}
	if len(packages) == 0 {
		return d.Need.Name(fix, d.Need.PlaceAt(at, d.File.Of(use.Driver)), "cudaPackages")
	}
	distance := func(pkg *derivation.PackageUse) int32 {
		return max(pkg.Span().Start-at.Span().Start, at.Span().Start-pkg.Span().Start)
	}
	nearest := slices.MinFunc(packages, func(a, b *derivation.PackageUse) int { return cmp.Compare(distance(a), distance(b)) })
	return d.Need.SetOf(fix, at, d.Code.AboutPackage(nearest.Expr)[0], nearest.Value, true)
}

// stubFolders returns, as text for a string at a place, the folder of each component whose stubs stand in for an end.
func (d *DriverFix) stubFolders(fix *rewrite.Fix, use *derivation.DriverUse, end *derivation.DriverEnd, at nixparse.Node) ([]string, error) {
	set, err := d.cudaSetBeside(fix, use, at)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, name := range d.drivers.StubsFor(end) {
		component, _ := catalog.ComponentNamed(name)
		home, known := d.Code.HomeOf(component, "lib/stubs")
		if !known {
			return nil, fmt.Errorf("it is not known where `%s` keeps its stubs", name)
		}
		code := cudaSet{Writer: d.Writer, code: set}.component(component)
		if getter := d.GetterFor(home); getter != "" {
			lib, err := d.Need.Lib(fix, at, d.File.Of(use.Driver))
			if err != nil {
				return nil, err
			}
			code = lib + "." + getter + " " + code
		}
		folders = append(folders, "${"+code+"}/"+home.Path)
	}
	return folders, nil
}

// pointAtStubs changes a path that is only linked against.
func (d *DriverFix) pointAtStubs(fix *rewrite.Fix, use *derivation.DriverUse) error {
	span, ok := d.pathSpan(use)
	switch {
	case slices.ContainsFunc(use.Ends, func(end *derivation.DriverEnd) bool { return end.Role != derivation.Linked }):
		return errors.New("the linker and the loader share this path; give each its own, then fix again")
	case !ok || d.drivers.StubsFor(use.Ends[0]) == nil:
		return errPathInParts
	}
	folders, err := d.stubFolders(fix, use, use.Ends[0], use.Expr)
	text := strings.Join(folders, " -L")
	if !use.Ends[0].IsFolder() {
		// A stub has no name with the driver's version in it.
		text += "/lib" + use.Ends[0].Library() + ".so"
	}
	d.edit(fix).Splice(span, text)
	return err
}

// linkAgainstStubs gives the linker the stubs, if it found the driver among the inputs.
func (d *DriverFix) linkAgainstStubs(fix *rewrite.Fix, use *derivation.DriverUse, end *derivation.DriverEnd) error {
	flags, links := d.drivers.LinksByInput(end)
	if !links {
		if end.Host == derivation.InShell && !d.drivers.HasLinkPath(end) {
			d.edit(fix).Note("the driver is no longer among the shell's inputs; to link with -lcuda, give the linker the lib/stubs of cudaPackages.cuda_cudart")
		}
		return nil
	}
	code := func(at nixparse.Node) (string, error) {
		folders, err := d.stubFolders(fix, use, end, at)
		return "-L" + strings.Join(folders, " -L"), err
	}
	for _, flag := range flags {
		if strings.HasSuffix(origin.BoundName(flag.Text), "LDFLAGS") {
			text, err := code(flag.Text)
			d.edit(fix).Splice(nixparse.Span{Start: flag.Span.Start, End: flag.Span.Start}, text+" ")
			return err
		}
	}
	if end.Call == nil {
		return errAttributesUnseen
	}
	add := d.addition(use, end, func(end *derivation.DriverEnd) bool { return end.Role == derivation.AsInput })
	add.Code = func(at nixparse.Node) (string, error) {
		text, err := code(at)
		return `"` + text + `"`, err
	}
	if existing := d.ownLinkFlags(end.Call); existing != nil {
		return d.Need.Shared(fix, existing, "stubs", func(fix *rewrite.Fix) error { return d.prependFlags(fix, existing, add.When, code) })
	}
	return d.AddAttribute(fix, linkFlags, add)
}

const linkFlags = "NIX_LDFLAGS"

// ownLinkFlags returns the string that a builder alone, and always, has as its NIX_LDFLAGS, or nil.
func (d *DriverFix) ownLinkFlags(call *nixparse.Apply) *nixparse.String {
	names := origin.Within(d.File.AttrsNamed(linkFlags), call)
	if len(names) != 1 {
		return nil
	}
	quoted, ok := usage.ValueOf(d.File, names[0]).(*nixparse.String)
	if !ok {
		return nil
	}
	ends := d.Code.Ends(quoted, quoted.Span().Start)
	if len(ends) != 1 || ends[0].Call != call || len(ends[0].Conditions) > 0 || ends[0].Field(0) != linkFlags && ends[0].Field(0) != "env" {
		return nil
	}
	return quoted
}

func (d *DriverFix) prependFlags(fix *rewrite.Fix, flags *nixparse.String, when [][]guard.Condition, code func(nixparse.Node) (string, error)) error {
	condition, err := d.Condition(when, flags)
	if err != nil {
		return err
	}
	text, err := code(flags)
	switch start := flags.Span().Start + 1; {
	case condition != "":
		d.edit(fix).Wrap(flags, "(if "+condition+` then "`+text+` " else "") + `, "", rewrite.Operation)
	case flags.Indented:
		d.edit(fix).Wrap(flags, `"`+text+` " + `, "", rewrite.Operation)
	default:
		d.edit(fix).Splice(nixparse.Span{Start: start, End: start}, text+" ")
	}
	return err
}
