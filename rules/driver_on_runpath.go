package rules

import (
	"fmt"
	"slices"

	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
)

var driverOnRunpath = &Rule{
	Name:    "driver-on-runpath",
	Summary: "A copy of the NVIDIA driver, or its stubs, where programs look for it",
	Class:   Migration,
	Explanation: "`libcuda.so` must be that of the running kernel's driver. A `nvidia_x11` or `nvidiaPackages.*` on a\n" +
		"library path or run path, in an FHS environment, or among a package's inputs or link flags works only\n" +
		"until the machine's driver differs, and a stubs folder in front of the driver never does. NixOS\n" +
		"hardware settings and the driver that they install, a driver built from a source of your own, test\n" +
		"phases and a shell's input that is on no library path are not reported.\n\n" +
		"On a path, `addDriverRunpath.driverLink` takes the copy's place. Among a package's inputs,\n" +
		"`autoAddDriverRunpath` does, under the same conditions, and a package that compiles gets CUDA's stubs to\n" +
		"link against. The shell's input and the argument go once nothing needs them. Programs then load the\n" +
		"driver from `/run/opengl-driver/lib`. NixOS keeps it there; on other distributions, set that folder up\n" +
		"with links to the system's driver.\n\n" +
		"The fix is declined where the copy's programs, version or kernel module are used, as `nvidia-smi` and\n" +
		"bumblebee do, in a container image, for a library path that the build itself runs with, where a\n" +
		"`filter` or `map` on the way needs a package, and where the code tests for the machine's driver first.",
	Example: Example{
		Release: catalog.Newest,
		Before: "{ pkgs }:\npkgs.mkShell {\n  packages = [ pkgs.zlib pkgs.linuxPackages.nvidia_x11 ];\n" +
			"  LD_LIBRARY_PATH = \"${pkgs.linuxPackages.nvidia_x11}/lib\";\n}\n",
		After: "{ pkgs }:\npkgs.mkShell {\n  packages = [ pkgs.zlib ];\n" +
			"  LD_LIBRARY_PATH = \"${pkgs.addDriverRunpath.driverLink}/lib\";\n}\n",
	},
	check: checkDriver,
}

// checkDriver follows each copy of the driver to where it ends up, and rewrites
//
//	LD_LIBRARY_PATH=${nvidia_x11}/lib     =>  LD_LIBRARY_PATH=${addDriverRunpath.driverLink}/lib
//	makeLibraryPath [ zlib nvidia_x11 ]   =>  makeLibraryPath [ zlib addDriverRunpath.driverLink ]
//	buildInputs = [ nvidia_x11 ];         =>  nativeBuildInputs = [ autoAddDriverRunpath ];
//	-L${nvidia_x11}/lib                   =>  -L${cudaPackages.cuda_cudart}/lib/stubs
//
// Where the hook or the same path supplies the machine's driver already, the copy just goes.
// Drivers.Obstacle has the cases in which only a person can tell what the copy is for.
func checkDriver(p *pass) {
	drivers := p.code.Drivers()
	if !slices.ContainsFunc(drivers.Uses, (*derivation.DriverUse).Hides) {
		return
	}
	mender := p.emit().DriverFix(drivers)
	for _, use := range drivers.Uses {
		if !use.Hides() {
			continue
		}
		what := "a fixed copy of the NVIDIA driver"
		if use.IsStubs {
			what = "a folder of driver stubs"
		}
		finding := Finding{
			about:    p.code.AboutPackage(use.Source()),
			Severity: Warning,
			Message:  what + " hides the driver of the machine that runs the program",
			Help:     drivers.Obstacle(use),
		}
		if finding.Help == "" {
			finding.Help = driverAdvice(use, mender.DriverHook())
			finding.plan = func(fix *rewrite.Fix) error { return mender.Plan(fix, use) }
		}
		p.report(use.Span(), finding)
	}
}

func driverAdvice(use *derivation.DriverUse, hook string) string {
	const elsewhere = "; other distributions than NixOS need /run/opengl-driver set up"
	switch end := use.Hiding(); {
	case end.Role == derivation.Linked && end.Host == derivation.InPackage:
		return "link against the `lib/stubs` of `cudaPackages.cuda_cudart`, and let the driver hook supply the driver" + elsewhere
	case end.IsSupplied:
		return "drop it; the machine's driver is supplied already"
	case end.Role == derivation.AsInput && end.Host == derivation.InFHS:
		return "drop it; an FHS environment finds the machine's driver by itself" + elsewhere
	case end.Role == derivation.AsInput && end.Host == derivation.InPackage:
		return "drop it, and add `autoAddDriverRunpath` to `nativeBuildInputs`" + elsewhere
	}
	return fmt.Sprintf("put `${%s.driverLink}/lib` on the library path instead", hook) + elsewhere
}
