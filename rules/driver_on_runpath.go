package rules

import (
	"fmt"

	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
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

// checkDriver takes the driver out of
//
//	makeLibraryPath [ nvidia_x11 ]       buildInputs = [ nvidia_x11 ];
//	LD_LIBRARY_PATH=${nvidia_x11}/lib    patchelf --set-rpath ${cudatoolkit}/lib/stubs
//
// There is a fix only where the package applies the driver hook under the same conditions, since
// nothing else would supply libcuda, and where the build itself does not link against the entry. It is
// declined for the only entry of a path, since an empty path means the current folder.
func checkDriver(p *pass) {
	uses := p.code.DriverUses()
	if len(uses) == 0 {
		return
	}
	hooks, hook := p.code.DriverHooks(), derivation.NewDriverHook
	if !p.facts.Has(catalog.TopLevel, hook) {
		hook = derivation.OldDriverHook
	}
	drop := p.emit().DriverDrop(uses, hooks)
	for _, use := range uses {
		what := "a fixed copy of the NVIDIA driver"
		if use.IsStubs {
			what = "a folder of driver stubs"
		}
		finding := Finding{
			about:    p.code.AboutPackage(use.Driver),
			Severity: Warning,
			Message:  what + " hides the driver of the machine that runs the program",
			Help: fmt.Sprintf("drop it and run `%[1]s` on the libraries and programs; in a shell, put `${%[1]s.driverLink}/lib` on the path instead",
				hook),
		}
		if hooks.Cover(use) {
			if finding.Help = hooks.StillNeeds(use); finding.Help == "" {
				finding.Help = "drop it; the driver hook is applied already"
				finding.plan = func(fix *rewrite.Fix) error { return drop.Plan(fix, use) }
			}
		}
		p.report(use.Span(), finding)
	}
}
