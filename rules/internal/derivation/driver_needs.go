package derivation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file says what must take the place of a copy of the driver, and when nothing can.

// Obstacle says why the machine's driver is no substitute for a use, and what to do instead. It is "" if the use can go.
func (d *Drivers) Obstacle(use *DriverUse) string {
	file := d.code.File
	if file.Nearest(use.Expr, "image", func(n nixparse.Node) bool { return d.imaged[n] }) != nil ||
		slices.ContainsFunc(use.Ends, func(end *DriverEnd) bool { return end.IsBelow("containers", "oci-containers") }) {
		return "it goes into a container image, which has no /run/opengl-driver; let the container runtime supply the driver, then drop it"
	}
	if pkg, _ := file.Of(use.Driver).Package(); use.IsStubs && !pkg.IsToolkit() && pkg.Family != "cuda_cudart" && pkg.Family != "cuda_nvml_dev" &&
		!slices.ContainsFunc(use.Ends, func(end *DriverEnd) bool { return end.IsSupplied }) {
		return fmt.Sprintf("these are stubs of `%s` itself; put its libraries on the path instead", pkg.Family)
	}
	if part := d.partInUse(use); part != "" && !use.IsStubs {
		return fmt.Sprintf("%s must match these libraries; take both from the machine's driver, or suppress this finding", part)
	}
	if use.Inherited != nil {
		return "it is inherited into a set; move it to a list that is added to the set's values, then fix again"
	}
	if isDriverOfUnknownSet(file.Of(use.Driver), use.Driver) {
		return "it is not known which package set this comes from; take it from `pkgs`, then fix again"
	}
	for _, end := range use.Ends {
		if reason := d.obstacleAt(use, end); reason != "" {
			return reason
		}
	}
	return ""
}

// partInUse names the program, version or kernel module of a copy that the code around a use relies on, or is "".
func (d *Drivers) partInUse(use *DriverUse) string {
	file := d.code.File
	isBeside := func(call *nixparse.Apply) bool {
		return slices.ContainsFunc(use.Ends, func(end *DriverEnd) bool { return call == nil || end.Call == nil || end.Call == call })
	}
	for _, part := range d.parts {
		if slices.ContainsFunc(WaysOf(file, part), func(way Way) bool { return isBeside(way.Call) }) {
			return fmt.Sprintf("the driver's programs, version or kernel module at line %d", file.Position(part.Span().Start).Line)
		}
	}
	for _, end := range use.Ends {
		if d.runsPrograms(end.Call) {
			return "the driver's programs, such as `nvidia-smi`,"
		}
	}
	return ""
}

// runsPrograms reports whether a builder runs the programs of a copy.
func (d *Drivers) runsPrograms(call *nixparse.Apply) bool {
	runs, known := d.programs[call]
	if !known {
		isRun := d.monitored[call] != nil
		runs = slices.ContainsFunc(d.copies[call], func(end *DriverEnd) bool {
			return end.Role == AsPrograms || end.Role == AsInput && end.Host != InPackage && (isRun || d.monitored[nil] != nil)
		})
		d.programs[call] = runs
	}
	return runs
}

func (d *Drivers) obstacleAt(use *DriverUse, end *DriverEnd) string {
	isInPackage := end.Host == InPackage
	switch value := d.code.File.Of(use.Driver); {
	case !use.IsStubs && d.isFallback(end):
		return "the code tests for the machine's driver, so this may be meant for machines without one; drop it by hand, or suppress this finding"
	case versionedFile.MatchString(end.Path):
		return "the file is named after this copy's version; name it as `.so.1` does, then fix again"
	case end.Role == Joined:
		return "a join cannot hold the machine's driver; drop it, and put `${addDriverRunpath.driverLink}/lib` on the path in front of the join"
	case end.Role == ForNixLD:
		return "nix-ld takes only packages; list `config.hardware.nvidia.package` instead"
	case end.Role == Elsewhere && (isInPackage || !end.IsText || !strings.HasPrefix(end.Path, "lib")):
		if end.Variable == "" {
			return "it is also handed to code that may need it for something else; see to that by hand"
		}
		return fmt.Sprintf("it is not clear what `%s` needs it for; see to that by hand", end.Variable)
	case end.IsInspected && end.Role != AsInput:
		return "a function on the way takes it for a package, and the machine's driver is only a folder; " +
			"drop it, and put `${addDriverRunpath.driverLink}/lib` in front of the finished path"
	case end.Host == InFHS && end.Role == AsInput && end.hides && d.code.Facts.Release < catalog.FHSCacheVerified:
		return "drop it if your nixpkgs' FHS environments search /usr/lib before /run/opengl-driver/lib, which is not verified for this release"
	case end.IsPassed && (end.Role == AsInput || d.NeedsHook(end)):
		return "it is given to a function that may build other things too; drop it here, and supply the machine's driver there"
	case use.Reading != nil && use.Reading.Obstacle != nil:
		return use.Reading.Obstacle.Error()
	case use.IsStubs && (end.Role == Linked || end.Role == AsInput):
		return "the linker needs these stubs too; give the library path a value of its own"
	case isInPackage && end.Role == OnLibraryPath && !end.IsWrapped:
		return "the driver hook acts only on what is installed; drop it if nothing that runs with this setting loads libcuda"
	case isInPackage && end.Role == Linked && (end.List != nil || d.StubsFor(end) == nil), end.Role == AsInput && end.Host != InFHS && d.lacksStubs(end):
		return "the build links against it; give the linker the `lib/stubs` of `cudaPackages.cuda_cudart` if they suffice, then drop it"
	case !use.IsStubs && !end.IsSupplied && len(end.Conditions) == 0 && guard.IsElement(use.Expr) && d.mayBeNull(value):
		return "it may be null, and nothing else says when the driver is wanted; put it under a condition, then fix again"
	}
	return ""
}

var versionedFile = regexp.MustCompile(`\.so\.\d{3}`)

// isFallback reports whether a test for the machine's driver may decide that an end is taken.
func (d *Drivers) isFallback(end *DriverEnd) bool {
	file := d.code.File
	return d.probing[end.Call] || slices.ContainsFunc(end.Conditions, func(c guard.Condition) bool {
		for part := range file.Reach(c.Expr) {
			if probe.MatchString(file.Text(part)) {
				return true
			}
		}
		return false
	})
}

func (d *Drivers) mayBeNull(value origin.Value) bool {
	formal := value.Formal()
	return value.MayBeNull || formal != nil && formal.Default != nil && d.code.File.IsNone(formal.Default)
}

// stubOwners gives the component that has the stub of each library of the driver, if one does.
var stubOwners = map[string]string{"cuda": "cuda_cudart", "nvidia-ml": "cuda_nvml_dev"}

func (d *Drivers) lacksStubs(end *DriverEnd) bool {
	return slices.ContainsFunc(d.linked[end.Call], func(flag LinkFlag) bool { return stubOwners[flag.Library] == "" })
}

// StubsFor returns the components whose stubs the linker needs in the place of an end, or nil if no stubs will do.
func (d *Drivers) StubsFor(end *DriverEnd) []string {
	var owners []string
	for _, flag := range d.linked[end.Call] {
		owners = append(owners, stubOwners[flag.Library])
	}
	switch {
	case !end.IsFolder():
		owners = []string{stubOwners[end.Library()]}
	case strings.Contains(strings.ToLower(end.Option+end.Variable), "nvml"):
		owners = []string{stubOwners["nvidia-ml"]}
	case len(owners) > 0:
	case d.code.DerivationOf(end.Fields[0]) != nil || end.Host != InPackage:
		owners = []string{stubOwners["cuda"]}
	default:
		// A package that takes nothing of CUDA may as well be a monitor of GPUs.
		owners = []string{stubOwners["cuda"], stubOwners["nvidia-ml"]}
	}
	slices.Sort(owners)
	if owners = slices.Compact(owners); owners[0] == "" || len(owners) > 1 && end.IsText && end.Option != "-L" {
		return nil
	}
	return owners
}

// LinksByInput reports whether the linker may find the driver only because it is an input, and gives the flags that show it.
// A package's own build files are out of view and may say -lcuda, so any package that compiles is taken to link.
func (d *Drivers) LinksByInput(end *DriverEnd) (flags []LinkFlag, links bool) {
	if d.HasLinkPath(end) {
		return nil, false
	}
	flags = d.linked[end.Call]
	return flags, flags != nil || end.Host == InPackage && d.mayLink(end)
}

// HasLinkPath reports whether the builder of an end gives the linker a folder with the driver or its stubs.
func (d *Drivers) HasLinkPath(end *DriverEnd) bool {
	return d.stubs[end.Call] || slices.ContainsFunc(d.copies[end.Call], func(other *DriverEnd) bool { return other.Role == Linked })
}

// mayLink is false for a package of binaries, and for TensorFlow, whose build finds the toolkit's stubs.
func (d *Drivers) mayLink(end *DriverEnd) bool {
	if built := d.code.DerivationOf(end.Fields[0]); built != nil && built.TensorFlowName != nil {
		return false
	}
	format := d.member(end, "format")
	return !d.IsPatched(end) && !d.sets(end, "dontBuild") && (format == nil || d.code.textOf(format) != "wheel")
}

// IsPatched reports whether the package of an end has autoPatchelfHook, which writes its run paths anew.
func (d *Drivers) IsPatched(end *DriverEnd) bool {
	return end.Host == InPackage && d.patched[end.Call] != nil
}

// MissesDriver reports whether that hook fails the package unless it finds the driver.
func (d *Drivers) MissesDriver(end *DriverEnd) bool { return d.IsPatched(end) && !d.lenient[end.Call] }

// RunsHooks reports whether the package of an end has the usual fixup phase.
func (d *Drivers) RunsHooks(end *DriverEnd) bool {
	if end.Call == nil {
		return false
	}
	name, _ := BuilderOf(d.code.File, end.Call)
	builder := origin.BuilderNamed(name)
	return builder != origin.CommandBuilder && builder != origin.FolderBuilder && !d.sets(end, "buildCommand", "phases", "fixupPhase", "dontFixup")
}

// NeedsHook reports whether a package must get the driver hook once an end is gone. A run path that is set
// before the fixup phase needs it too, since that phase drops each folder in which it finds no library.
func (d *Drivers) NeedsHook(end *DriverEnd) bool {
	if end.Host != InPackage || end.IsSupplied {
		return false
	}
	isKept := !end.IsText || end.IsBelow("postFixup", "appendRunpaths") || !d.RunsHooks(end) || d.sets(end, "dontPatchELF")
	return end.Role == AsInput || end.Role == Linked || end.Role == OnRunPath && end.IsFolder() && !isKept
}

// sets reports whether the builder of an end is given one of some attributes.
func (d *Drivers) sets(end *DriverEnd, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return d.member(end, name) != nil })
}

// member returns where the builder of an end is given an attribute, or nil.
func (d *Drivers) member(end *DriverEnd, name string) *nixparse.Attr {
	if end.Call == nil {
		return nil
	}
	_, attrs := BuilderOf(d.code.File, end.Call)
	sets, _ := usage.Sets(d.code.File, attrs)
	return usage.Member(d.code.File, sets, name)
}
