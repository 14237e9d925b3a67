package derivation

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file says what the driver is for in each place where it ends up.

// DriverEnd is one such place.
type DriverEnd struct {
	usage.End
	Role DriverRole
	Host Host
	// IsSupplied is set if the machine's driver is there already, so that the copy can just go.
	IsSupplied bool

	hides bool
}

// DriverRole is what the driver is for.
type DriverRole uint8

// The roles.
const (
	Elsewhere     DriverRole = iota // nothing that is understood
	OnLibraryPath                   // LD_LIBRARY_PATH, or another variable that says what to load
	OnRunPath                       // patchelf --set-rpath, runtimeDependencies
	Linked                          // -L, LIBRARY_PATH, or a build flag that names a library
	AsInput                         // buildInputs, packages, targetPkgs
	ForNixLD                        // programs.nix-ld.libraries
	Joined                          // among the paths of a symlinkJoin
	AsPrograms                      // on PATH
	Mentioned                       // in a shell comment, or a file that the machine's driver has too
)

// Host is the kind of thing that holds a setting.
type Host uint8

// The hosts.
const (
	InSettings Host = iota // a module, a script, or something unknown
	InShell
	InFHS
	InPackage // which is built in a sandbox, where the machine has no driver
)

// Ends returns the settings and builders that an expression ends up in, or what starts at an offset in a string's text.
func (a *Analysis) Ends(n nixparse.Node, offset int32) []usage.End {
	return a.follow().Ends(n, offset)
}

func (a *Analysis) follow() *usage.Follower {
	if a.follower == nil {
		values := len(a.Packages()) + len(a.list().drivers)
		a.follower = usage.NewFollower(a.File, values, func(call *nixparse.Apply) bool { return makesDerivation(a.File, call) })
	}
	return a.follower
}

// IsSearched reports whether e ends up where the dynamic loader looks, and not only the linker.
func (a *Analysis) IsSearched(e nixparse.Expr) bool {
	return slices.ContainsFunc(a.Ends(e, e.Span().Start), func(end usage.End) bool {
		role := (&DriverEnd{End: end}).roleInText()
		return role == OnLibraryPath || role == OnRunPath
	})
}

func (d *Drivers) endsOfUse(use *DriverUse) []*DriverEnd {
	if use.Reading != nil {
		return d.endsOf(use.Reading.Text, use.Reading.Variable.Start, use.Path)
	}
	if use.Inherited != nil {
		return d.endsOf(use.Inherited, use.Span().Start, "")
	}
	var ends []*DriverEnd
	for _, end := range d.endsOf(use.Expr, use.Span().Start, "") {
		// A variable that is set to the whole copy is for whatever the scripts take from below it.
		var below []*DriverEnd
		if use.Kind == usage.Root && end.Role == Elsewhere {
			for _, reading := range usage.Readings(d.code.File, func(name string) bool { return name == end.Variable }) {
				below = append(below, d.endsOf(reading.Text, reading.Variable.Start, reading.Path)...)
			}
		}
		if below = slices.DeleteFunc(below, func(other *DriverEnd) bool { return other.Call != end.Call }); len(below) == 0 {
			below = append(below, end)
		}
		ends = append(ends, below...)
	}
	return ends
}

// endsOf is Ends with the roles. A path is given for text that is one already.
func (d *Drivers) endsOf(n nixparse.Node, offset int32, path string) []*DriverEnd {
	var ends []*DriverEnd
	for _, end := range d.code.Ends(n, offset) {
		end.Path = cmp.Or(path, end.Path)
		e := &DriverEnd{End: end, Host: d.hostOf(&end)}
		e.Role = e.role()
		// An attribute that only gives the value a name is of no account, and neither is a search for files that no driver has.
		isIdle := e.Role == Elsewhere && e.IsNamed || e.List != nil && (e.Path == "include" || strings.HasSuffix(e.Path, "/pkgconfig"))
		if !isIdle {
			ends = append(ends, e)
		}
	}
	return ends
}

var buildPhase = regexp.MustCompile(`^(pre|post)(Patch|Configure|Build|Install|Fixup)$|Phase$|^buildCommand$`)

func (d *Drivers) hostOf(end *usage.End) Host {
	switch field := end.Field(-1); {
	case end.Call == nil && (buildPhase.MatchString(field) || strings.HasSuffix(field, "uildInputs")):
		return InPackage
	case end.Call == nil && (end.IsBelow(shellOptions...) || isDevenvFile(d.code.File) ||
		slices.Contains([]string{"packages", "env", "enterShell"}, end.Field(0))):
		return InShell
	case end.Call == nil:
		return InSettings
	case field == "shellHook" && d.builderHost(end.Call) == InPackage:
		return InSettings
	}
	return d.builderHost(end.Call)
}

func (d *Drivers) builderHost(call *nixparse.Apply) Host {
	host, known := d.hosts[call]
	if known {
		return host
	}
	switch name, _ := BuilderOf(d.code.File, call); {
	case strings.HasPrefix(name, "buildFHS"):
		host = InFHS
	case origin.BuilderNamed(name) == origin.ShellBuilder, d.isShell(call):
		host = InShell
	case !strings.HasPrefix(name, "write") && !strings.Contains(name, "Image"):
		host = InPackage
	}
	d.hosts[call] = host
	return host
}

// isShell reports whether a call of mkDerivation is there to be entered, and not built.
func (d *Drivers) isShell(call *nixparse.Apply) bool {
	file := d.code.File
	name, attrs := BuilderOf(file, call)
	if name != "mkDerivation" {
		return false
	}
	sets, _ := usage.Sets(file, attrs)
	has := func(name string) bool {
		member := usage.Member(file, sets, name)
		value := usage.ValueOf(file, member)
		return member != nil && (value == nil || !file.IsNone(value))
	}
	isFlakeShell := file.Nearest(call, "dev shell", func(n nixparse.Node) bool {
		name := origin.NameGivenBy(n)
		return name != nil && strings.HasPrefix(name.Name, "devShell")
	}) != nil
	if isFlakeShell || path.Base(file.Path) == "shell.nix" {
		return !has("installPhase")
	}
	return has("shellHook") && !slices.ContainsFunc([]string{"src", "srcs", "buildCommand", "installPhase"}, has)
}

func (e *DriverEnd) role() DriverRole {
	switch folder, _, _ := strings.Cut(e.Path, "/"); {
	case e.IsComment:
		return Mentioned
	case slices.ContainsFunc(e.Fields, isExemptName):
		return Elsewhere
	case !e.IsText:
		return e.roleInList()
	case folder == "bin":
		return AsPrograms
	case strings.HasPrefix(e.Path, "share/vulkan/"), strings.HasPrefix(e.Path, "share/glvnd/"), strings.HasPrefix(e.Path, "etc/OpenCL/"):
		if e.Host != InPackage {
			return Mentioned
		}
	case strings.HasPrefix(folder, "lib") || e.Path == "" || strings.Contains(e.Path, "/stubs"):
		return e.roleInText()
	}
	return Elsewhere
}

func (e *DriverEnd) roleInList() DriverRole {
	switch field := e.Field(-1); {
	case field == "runtimeDependencies":
		return OnRunPath
	case field == "libraries" && e.IsBelow("nix-ld"):
		return ForNixLD
	case field == "libraries" && e.IsBelow("languages"):
		return OnLibraryPath
	case field == "paths" && e.Call != nil:
		return Joined
	case field == "path", field == "runtimeInputs":
		return AsPrograms
	case strings.HasSuffix(field, "Inputs"), field == "dependencies", field == "packages" && e.Host == InShell,
		strings.HasSuffix(field, "Pkgs") && e.Host == InFHS:
		return AsInput
	}
	return Elsewhere
}

// loadedFrom are the variables, beside LD_LIBRARY_PATH, that say where a program gets libcuda.
var loadedFrom = []string{"LD_PRELOAD", "TRITON_LIBCUDA_PATH", "NUMBA_CUDA_DRIVER"}

func (e *DriverEnd) roleInText() DriverRole {
	isRunPath := func(name string) bool {
		name = strings.ToLower(name)
		return strings.Contains(name, "rpath") || strings.Contains(name, "runpath")
	}
	isLibraryPath := func(name string) bool {
		return strings.Contains(strings.ToUpper(name), "LD_LIBRARY_PATH") || slices.Contains(loadedFrom, name)
	}
	switch {
	case e.Option == "-L", e.Option == "-rpath-link", e.Variable == "LIBRARY_PATH":
		return Linked
	case isRunPath(e.Option), isRunPath(e.Variable):
		return OnRunPath
	case isLibraryPath(e.Variable):
		return OnLibraryPath
	case e.IsNamed:
	case slices.ContainsFunc(e.Aliases, isLibraryPath):
		return OnLibraryPath
	case slices.ContainsFunc(e.Aliases, isRunPath):
		return OnRunPath
	case e.Host == InPackage && !e.IsWrapped && strings.HasSuffix(strings.ToLower(e.Field(-1)), "flags") &&
		(e.IsFolder() || slices.Contains(driverLibraries, e.Library())):
		return Linked
	}
	return Elsewhere
}

// judge settles whether an end hides the machine's driver, and whether that is supplied there anyway.
func (d *Drivers) judge(use *DriverUse, end *DriverEnd) {
	isHooked := end.Call != nil && d.hooked.covers([]Way{d.wayOf(end)})
	// Whatever a package does with a library path of its own is covered by its hook, unless it links.
	if end.Role == Elsewhere && end.List != nil && end.Path == "lib" && isHooked && d.linked[end.Call] == nil && !use.IsStubs {
		end.Role = OnRunPath
	}
	switch end.Role {
	case OnLibraryPath, OnRunPath:
		isBefore := func(other *DriverEnd) bool { return d.comesWith(other, end) && other.comesBefore(end) }
		isBehind := use.IsStubs && slices.ContainsFunc(slices.Concat(d.live[end.Call], d.onWSL[end.Call], d.copies[end.Call]), isBefore)
		end.hides = (end.Path != "" || !end.IsText) && !isBehind
		end.IsSupplied = end.IsFolder() && (isHooked && end.Host == InPackage && (end.Role == OnRunPath || end.IsWrapped) && end.IsText && end.Field(-1) != "appendRunpaths" ||
			slices.ContainsFunc(d.live[end.Call], func(live *DriverEnd) bool { return d.comesWith(live, end) && live.SharesValue(&end.End) }))
	case AsInput:
		end.hides, end.IsSupplied = !use.IsStubs && d.loadsInputs(end), isHooked
	case Joined:
		end.hides = !use.IsStubs && d.code.IsSearched(end.Call)
	case ForNixLD:
		// What comes from the machine's own kernel packages is likely to be its driver.
		end.hides = !strings.HasPrefix(d.code.File.Text(d.code.File.Expand(use.Driver)), "config.")
	case Linked, Elsewhere:
		// The linker's wrapper puts each folder that it takes a library from on the run path.
		end.hides = !use.IsStubs && (end.List != nil && end.Path == "lib" || end.Role == Linked && end.Host == InPackage)
		end.IsSupplied = isHooked
	case AsPrograms, Mentioned:
	}
}

// loadsInputs reports whether programs get their libraries from the inputs of an end's builder.
func (d *Drivers) loadsInputs(end *DriverEnd) bool {
	switch {
	case end.Host == InFHS:
		return d.code.Facts.Release >= catalog.FHSCacheBegins
	case end.Host != InShell:
		return true
	}
	// A shell's input is on no library path by itself, but one of mkDerivation may be built as well as entered.
	return end.Call != nil && origin.FunctionName(end.Call) == "mkDerivation"
}

// IsFolder reports whether the end is the driver's main folder of libraries, or its stubs.
func (e *DriverEnd) IsFolder() bool {
	return !e.IsText || strings.TrimSuffix(e.Path, "/") == "lib" || isStubsFolder(e.Path)
}

// Library returns the name, as -l takes it, of the file that the end's path names.
func (e *DriverEnd) Library() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(e.Path), "lib"), ".so")
	return name
}

// comesBefore reports whether the loader looks at one end before another.
func (e *DriverEnd) comesBefore(other *DriverEnd) bool {
	switch {
	case e.SharesValue(&other.End):
		return e.Precedes(&other.End)
	case e.Role != OnLibraryPath || e.Variable != other.Variable || e.Host == InSettings && !slices.Equal(e.Fields, other.Fields):
		return false
	// An attribute is set before any script runs.
	case e.Field(-1) == e.Variable, other.Field(-1) != e.Variable && e.Precedes(&other.End):
		return other.Appends
	}
	return !e.Appends
}

// comesWith reports whether one end is there whenever another is.
func (d *Drivers) comesWith(end, other *DriverEnd) bool {
	return !end.IsComment && Presence{other.Call: {d.wayOf(end).conditions}}.covers([]Way{d.wayOf(other)})
}

func (d *Drivers) wayOf(end *DriverEnd) Way {
	way, finder := Way{Call: end.Call}, wayFinder{file: d.code.File}
	for _, condition := range end.Conditions {
		way.conditions = append(way.conditions, finder.spell(condition)...)
	}
	return way
}

// IsLoadable reports whether a shell tells its programs, in any way, where a driver is.
func (d *Drivers) IsLoadable(end *DriverEnd) bool {
	tells := func(other *DriverEnd) bool { return other.Role == OnLibraryPath || other.Role == OnRunPath }
	return slices.ContainsFunc(d.live[end.Call], tells) || slices.ContainsFunc(d.copies[end.Call], tells)
}

// IsOnLibraryPath reports whether a shell's library path has a driver, the machine's or a copy, whenever an end is there.
func (d *Drivers) IsOnLibraryPath(end *DriverEnd) bool {
	isThere := func(other *DriverEnd) bool { return other.Variable == "LD_LIBRARY_PATH" && d.comesWith(other, end) }
	return slices.ContainsFunc(d.live[end.Call], isThere) || slices.ContainsFunc(d.copies[end.Call], isThere)
}
