package rules

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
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
		"the argument if that was its last use. An entry that the build itself may need, to link or to run a\n" +
		"tool, is left to you. Without the hook, add `autoAddDriverRunpath` to `nativeBuildInputs`, or in a\n" +
		"shell put `${addDriverRunpath.driverLink}/lib` on the path.",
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
	// driver is Expr less the choice of an output.
	driver nixparse.Expr
	what   string
}

const fixedDriver = "a fixed copy of the NVIDIA driver"

// checkDriver matches
//
//	makeLibraryPath [ nvidia_x11 ]    buildInputs = [ nvidia_x11 ];
//	LD_LIBRARY_PATH=${nvidia_x11}/lib    patchelf --set-rpath ${cudatoolkit}/lib/stubs
func checkDriver(p *pass) {
	var uses []driverUse
	for _, driver := range p.cuda().drivers {
		e := withOutput(p.file, driver)
		use := usage.Of(p.file, e)
		isLibrary := use.Kind == usage.Path && strings.HasPrefix(use.Path, "lib") && isSearched(p, e)
		isInput := use.Kind == usage.Input && !isShellInput(use) || isRuntimeDependency(p.file, e)
		if isLibrary || isInput || use.Kind == usage.LibraryPath {
			uses = append(uses, driverUse{e, use, driver, fixedDriver})
		}
	}
	for _, pkg := range p.cuda().packages {
		use := usage.Of(p.file, pkg.Expr)
		isStubs := pkg.value.Output == "stubs" || slices.Equal(pkg.value.Getter, []string{"stubs"})
		isFolder := use.Kind == usage.Path && (strings.HasSuffix(strings.TrimSuffix(use.Path, "/"), "/stubs") || isStubs && use.Path == "lib")
		if isFolder && isSearched(p, pkg.Expr) || isStubs && use.Kind == usage.LibraryPath && isSearched(p, pkg.Expr) {
			uses = append(uses, driverUse{pkg.Expr, use, pkg.Expr, "a folder of driver stubs"})
		}
	}
	uses = slices.DeleteFunc(uses, func(use driverUse) bool { return isExempt(use.Expr) })
	if len(uses) == 0 {
		return
	}
	drop := newDriverDrop(p, uses)
	for _, use := range uses {
		reportDriver(p, use, drop)
	}
}

// withOutput returns the code that takes the libraries' output of a driver, or else the driver.
func withOutput(file *origin.File, driver nixparse.Expr) nixparse.Expr {
	e := origin.Around(driver)
	switch parent := e.Parent().(type) {
	case *nixparse.Select:
		if parent.Subject == e && len(parent.Path) == 1 && parent.Path[0].Name == "out" {
			return parent
		}
	case *nixparse.Apply:
		last := len(parent.Args) - 1
		if outputs, ok := file.Getter(parent.Func, parent.Args[:last]); ok && parent.Args[last] == e &&
			(slices.Contains(outputs, "lib") || slices.Equal(outputs, []string{"out"})) {
			return parent
		}
	}
	return driver
}

// isRuntimeDependency reports whether e is listed for autoPatchelfHook to put on every run path.
func isRuntimeDependency(file *origin.File, e nixparse.Expr) bool {
	return isElement(e) && usage.Reaches(file, e, func(setting string) bool { return setting == "runtimeDependencies" })
}

func reportDriver(p *pass, use driverUse, drop *driverDrop) {
	hook := newDriverHook
	if !catalog.Has(catalog.TopLevel, hook, p.target.Release) {
		hook = oldDriverHook
	}
	finding := Finding{
		about:    p.aboutPackage(use.driver),
		Severity: Warning,
		Message:  use.what + " hides the driver of the machine that runs the program",
		Help: fmt.Sprintf("drop it and run `%[1]s` on the libraries and programs; in a shell, put `${%[1]s.driverLink}/lib` on the path instead",
			hook),
	}
	if drop.isHooked(use) {
		if finding.Help = drop.beyondHook(use); finding.Help == "" {
			finding.Help = "drop it; the driver hook is applied already"
			finding.plan = func(fix *rewrite.Fix) error { return drop.plan(fix, use) }
		}
	}
	p.report(use.Span(), finding)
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
