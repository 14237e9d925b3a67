package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var driverOnRunpath = &Rule{
	Name:    "driver-on-runpath",
	Summary: "A copy of the NVIDIA driver, or its stubs, where programs look for it",
	Class:   Migration,
	Explanation: "`libcuda.so` must be that of the running kernel's driver. A `nvidia_x11` on a run path or in\n" +
		"`LD_LIBRARY_PATH`, or among a package's inputs, works only until the machine's driver differs, and\n" +
		"a stubs folder there never does. NixOS hardware settings and test phases are not reported.\n\n" +
		"Where the package already applies `addDriverRunpath` or one of its kin, the fix drops the entry, and\n" +
		"the argument if that was its last use. Elsewhere, add `autoAddDriverRunpath` to `nativeBuildInputs`,\n" +
		"or in a shell put `${addDriverRunpath.driverLink}/lib` on the path.",
	Example: Example{
		Release: catalog.Newest,
		Before: "{ stdenv, autoAddDriverRunpath, linuxPackages, zlib }:\nstdenv.mkDerivation {\n  name = \"demo\";\n" +
			"  nativeBuildInputs = [ autoAddDriverRunpath ];\n  buildInputs = [ zlib linuxPackages.nvidia_x11 ];\n}\n",
		After: "{ stdenv, autoAddDriverRunpath, linuxPackages, zlib }:\nstdenv.mkDerivation {\n  name = \"demo\";\n" +
			"  nativeBuildInputs = [ autoAddDriverRunpath ];\n  buildInputs = [ zlib ];\n}\n",
	},
	check: checkDriver,
}

type driverUse struct {
	nixparse.Expr
	usage.Use
	what string
}

// checkDriver matches
//
//	makeLibraryPath [ nvidia_x11 ]    buildInputs = [ nvidia_x11 ];
//	LD_LIBRARY_PATH=${nvidia_x11}/lib    patchelf --set-rpath ${cudatoolkit}/lib/stubs
func checkDriver(p *pass) {
	var uses []driverUse
	for _, e := range p.cuda().drivers {
		use := usage.Of(p.file, e)
		isLibrary := use.Kind == usage.Path && strings.HasPrefix(use.Path, "lib") && isSearched(p, e)
		if (isLibrary || use.Kind == usage.LibraryPath || use.Kind == usage.Input && !isShellInput(use)) && !p.need().IsOwn(p.file, p.file.Of(e)) {
			uses = append(uses, driverUse{e, use, "a fixed copy of the NVIDIA driver"})
		}
	}
	for _, pkg := range p.cuda().packages {
		use := usage.Of(p.file, pkg.Expr)
		isStubs := pkg.value.Output == "stubs" || slices.Equal(pkg.value.Getter, []string{"stubs"})
		isFolder := use.Kind == usage.Path && (strings.HasSuffix(strings.TrimSuffix(use.Path, "/"), "/stubs") || isStubs && use.Path == "lib")
		if isFolder && isSearched(p, pkg.Expr) || isStubs && use.Kind == usage.LibraryPath && isSearched(p, pkg.Expr) {
			uses = append(uses, driverUse{pkg.Expr, use, "a folder of driver stubs"})
		}
	}
	uses = slices.DeleteFunc(uses, func(use driverUse) bool { return isExempt(use.Expr) })
	for _, use := range uses {
		reportDriver(p, use, uses)
	}
}

func reportDriver(p *pass, use driverUse, all []driverUse) {
	hook := "addDriverRunpath"
	if !catalog.Has(catalog.TopLevel, hook, p.target.Release) {
		hook = "addOpenGLRunpath"
	}
	finding := Finding{
		Severity: Warning,
		Message:  use.what + " hides the driver of the machine that runs the program",
		Help: fmt.Sprintf("drop it and run `%[1]s` on the libraries and programs; in a shell, put `${%[1]s.driverLink}/lib` on the path instead",
			hook),
	}
	if appliesHook(p, use.Expr) {
		finding.Help = "drop it; the driver hook is applied already"
		finding.plan = func(fix *rewrite.Fix) error {
			if formal := need.ArgumentOf(p.file.Of(use.Expr)); formal != nil {
				// The argument may stay, if callers stand in the way.
				_ = p.need().Shared(fix, formal, "drop", func(fix *rewrite.Fix) error { return dropDriverArgument(p, fix, formal, all) })
			}
			return dropDriver(p, fix, use)
		}
	}
	p.report(use.Expr.Span(), finding)
}

// isSearched reports whether e ends up where the dynamic loader looks, and not only the linker.
func isSearched(p *pass, e nixparse.Expr) bool {
	return usage.Reaches(p.file, e, func(setting string) bool {
		setting = strings.ToLower(setting)
		loader := max(strings.LastIndex(setting, "ld_library_path"), strings.LastIndex(setting, "rpath"), strings.LastIndex(setting, "runpath"))
		return loader >= 0 && !strings.Contains(setting[loader:], " -l") && !strings.Contains(setting[loader:], "rpath-link") &&
			!strings.Contains(setting[loader:], " library_path")
	})
}

func isShellInput(use usage.Use) bool {
	set, _ := use.Binding.Parent().(nixparse.Expr)
	call, isArgument := origin.Around(set).Parent().(*nixparse.Apply)
	return isArgument && strings.HasPrefix(origin.FunctionName(call), "mkShell") || origin.BoundName(use.Binding) == "packages"
}

// isExempt reports whether n is in a machine's own settings, or in a test that runs without a GPU.
func isExempt(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if assign, ok := n.(*nixparse.Assign); ok && slices.ContainsFunc(assign.Path, func(attr *nixparse.Attr) bool {
			return attr.Name == "hardware" || attr.Name == "boot" || attr.Name == "xserver" || strings.Contains(strings.ToLower(attr.Name), "check")
		}) {
			return true
		}
	}
	return false
}

// appliesHook reports whether the package around n puts the machine's driver on its run paths.
func appliesHook(p *pass, n nixparse.Node) bool {
	extent := p.extentOf(n)
	about := extent[0]
	return p.need().Shared(new(rewrite.Fix), about, "hook", func(*rewrite.Fix) error {
		applies := false
		for _, part := range extent {
			nixparse.Walk(part, func(n nixparse.Node) bool {
				if text, ok := n.(*nixparse.Text); ok {
					applies = applies || len(commandsIn(text, "addDriverRunpath"))+len(commandsIn(text, "addOpenGLRunpath")) > 0
				} else if e, ok := n.(nixparse.Expr); ok && strings.HasPrefix(origin.LastName(e), "autoAdd") && strings.Contains(origin.LastName(e), "Runpath") {
					applies = applies || !strings.Contains(origin.LastName(e), "Compat") && usage.Of(p.file, e).Kind == usage.Input
				}
				return !applies
			})
		}
		if applies {
			return nil
		}
		return errNoHook
	}) == nil
}

var errNoHook = errors.New("no driver hook is applied")

func dropDriver(p *pass, fix *rewrite.Fix, use driverUse) error {
	if use.Kind != usage.Path {
		removeElement(p, fix, use.Expr)
		need.DropAliases(fix, p.file, use.Expr)
		return nil
	}
	if use.Interpolation == nil || use.PathSpan.Start != use.Interpolation.Span().End {
		return errors.New("the path is put together from parts; take it out by hand")
	}
	span := nixparse.Span{Start: use.Interpolation.Span().Start, End: use.PathSpan.End}
	switch source := p.file.Source; {
	case source[span.Start-1] == ':':
		span.Start--
	case source[span.End] == ':':
		span.End++
	default:
		return errors.New("it is the only entry of its path; take the setting out by hand")
	}
	p.edit(fix).Splice(span, "")
	return nil
}

// dropDriverArgument drops every use of an argument, and then the argument.
func dropDriverArgument(p *pass, fix *rewrite.Fix, formal *nixparse.Formal, all []driverUse) error {
	for _, ref := range guard.DropNullTests(p.edit(fix), p.file, need.Uses(p.file, formal)) {
		i := slices.IndexFunc(all, func(use driverUse) bool { return use.Expr == ref })
		if i < 0 || p.suppressed(ref) || !appliesHook(p, ref) {
			return errors.New("the argument has other uses")
		}
		if err := dropDriver(p, fix, all[i]); err != nil {
			return err
		}
	}
	return p.need().DropArgument(fix, p.file, formal)
}
