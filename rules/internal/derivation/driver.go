package derivation

import (
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/shell"
	"tflint/rules/internal/usage"
)

// This file finds the copies of the NVIDIA driver, and its stubs, that programs would load in the place of the machine's.

// Each of these is a setup hook, and the shell function that it defines.
const (
	OldDriverHook = "addOpenGLRunpath"
	NewDriverHook = "addDriverRunpath"
)

// DriverUse is one use of such a copy, or of a folder of stubs.
type DriverUse struct {
	nixparse.Expr
	usage.Use
	// Driver is Expr less the choice of an output.
	Driver nixparse.Expr
	// IsStubs is set for a folder of stubs.
	IsStubs bool
	// Reading is set for stubs below a shell variable, which Expr is the value of.
	Reading *VariablePath
	// Inherited is set for a name in `attrValues { inherit ...; }`, whose set Expr is.
	Inherited *nixparse.Attr
	Ends      []*DriverEnd
}

// Span is where the use is written.
func (u *DriverUse) Span() nixparse.Span {
	if u.Reading != nil {
		return u.Reading.Span()
	}
	if u.Inherited != nil {
		return u.Inherited.Span()
	}
	return u.Expr.Span()
}

// Source is the code that says whose driver it is.
func (u *DriverUse) Source() nixparse.Node {
	if u.Inherited != nil {
		return u.Inherited
	}
	return u.Driver
}

// Hides reports whether programs load the use. The others, such as a shell's input, only go along with one that they load.
func (u *DriverUse) Hides() bool { return u.Hiding() != nil }

// Hiding returns the first end at which they do, or nil.
func (u *DriverUse) Hiding() *DriverEnd {
	if i := slices.IndexFunc(u.Ends, func(end *DriverEnd) bool { return end.hides }); i >= 0 {
		return u.Ends[i]
	}
	return nil
}

// Drivers says how a file's derivations, shells and settings come by the driver.
type Drivers struct {
	code *Analysis
	// Uses leaves out a machine's own settings, and test phases.
	Uses []*DriverUse
	// parts are the uses of the driver's programs, version or kernel module.
	parts []nixparse.Expr
	// live and copies hold, by builder, where the machine's driver and the copies end up. stubs holds those that link against stubs.
	live, copies map[*nixparse.Apply][]*DriverEnd
	stubs        map[*nixparse.Apply]bool
	// onWSL holds where the driver of Windows ends up, which other machines lack.
	onWSL map[*nixparse.Apply][]*DriverEnd
	// probing holds the builders whose scripts test whether the machine has a driver of its own.
	probing map[*nixparse.Apply]bool
	// hooked holds the builders that put the machine's driver on their run paths, and patched those with autoPatchelfHook.
	hooked, patched Presence
	// lenient holds those that let autoPatchelfHook do without libcuda.
	lenient map[*nixparse.Apply]bool
	// linked holds the driver's libraries that each builder names to the linker.
	linked map[*nixparse.Apply][]LinkFlag
	// monitored holds the builders whose scripts run a program of the driver, and imaged the code that goes into a container image.
	monitored Presence
	imaged    map[nixparse.Node]bool
	// hosts and programs hold the answers of builderHost and runsPrograms.
	hosts    map[*nixparse.Apply]Host
	programs map[*nixparse.Apply]bool
}

// LinkFlag is a word such as -lcuda.
type LinkFlag struct {
	Library string
	Text    *nixparse.Text
	Span    nixparse.Span
}

// Drivers reads the file's uses of the driver.
func (a *Analysis) Drivers() *Drivers {
	d := &Drivers{code: a}
	d.findCopies()
	d.findStubs()
	if len(d.Uses) == 0 {
		return d
	}
	d.readScripts()
	d.readInputs()
	for _, use := range d.Uses {
		for _, end := range d.endsOfUse(use) {
			if use.Ends = append(use.Ends, end); !use.IsStubs {
				d.copies[end.Call] = append(d.copies[end.Call], end)
			} else if end.Role == Linked {
				d.stubs[end.Call] = true
			}
		}
	}
	for _, use := range d.Uses {
		for _, end := range use.Ends {
			d.judge(use, end)
		}
	}
	return d
}

func (d *Drivers) findCopies() {
	file := d.code.File
	var last nixparse.Span
	installed := d.installed()
	for _, driver := range d.code.list().drivers {
		if last.Contains(driver.Span()) {
			continue
		}
		if last = driver.Span(); slices.Contains(installed, file.Text(file.Expand(driver))) {
			continue
		}
		e := withOutput(file, driver)
		if !isExempt(e) && !isAliased(file, e) {
			d.Uses = append(d.Uses, &DriverUse{Expr: e, Use: usage.Of(file, e), Driver: driver})
		} else if isExempt(e) && origin.BoundName(e) == "extraModulePackages" {
			d.parts = append(d.parts, e)
		}
	}
	for _, attr := range file.Attrs {
		if set := listingSet(attr); set != nil && !isExempt(set) {
			d.Uses = append(d.Uses, &DriverUse{Expr: set, Driver: set, Inherited: attr})
		}
	}
	for _, attr := range file.Attrs {
		if !slices.Contains(driverParts, attr.Name) || len(d.Uses) == 0 {
			continue
		}
		if subject, code, ok := file.Subject(attr); ok && subject.IsDriver() {
			d.parts = append(d.parts, code.Expr)
		}
	}
}

// installed returns the code of the driver that a module gives to its machine. The same code elsewhere in it is no copy.
func (d *Drivers) installed() (code []string) {
	file := d.code.File
	for _, driver := range d.code.list().drivers {
		for _, end := range d.code.Ends(driver, driver.Span().Start) {
			if end.Field(-3) == "hardware" && end.Field(-2) == "nvidia" && end.Field(-1) == "package" && len(end.Conditions) == 0 {
				code = append(code, file.Text(file.Expand(driver)))
			}
		}
	}
	return code
}

// listingSet returns the set of `attrValues { inherit (linuxPackages) nvidia_x11; }`, given the driver's name in it, or else nil.
func listingSet(name *nixparse.Attr) nixparse.Expr {
	inherit, ok := name.Parent().(*nixparse.Inherit)
	if !ok || !origin.IsDriverName(name.Name) {
		return nil
	}
	if set, ok := inherit.Parent().(*nixparse.Set); ok {
		if call, ok := origin.Around(set).Parent().(*nixparse.Apply); ok && origin.FunctionName(call) == "attrValues" {
			return set
		}
	}
	return nil
}

// driverParts are the attributes of a driver that must match its libraries.
var driverParts = []string{"bin", "version", "useGLVND", "settings", "persistenced", "fabricmanager", "mod", "open", "modsrc", "firmware", "kernelVersion"}

func (d *Drivers) findStubs() {
	for _, pkg := range d.code.Packages() {
		use := usage.Of(d.code.File, pkg.Expr)
		isOutput := pkg.Value.Output == "stubs" || slices.Equal(pkg.Value.Getter, []string{"stubs"})
		if (isStubsFolder(use.Path) || isOutput && (use.Path == "lib" || guard.IsElement(pkg.Expr))) && !isExempt(pkg.Expr) {
			d.Uses = append(d.Uses, &DriverUse{Expr: pkg.Expr, Use: use, Driver: pkg.Expr, IsStubs: true})
		}
	}
	if !strings.Contains(d.code.File.Source, "/stubs") {
		return
	}
	for _, found := range d.code.VariablePaths() {
		if found.Package != nil && found.Package.Inherited == nil && isStubsFolder(found.Path) && !isExempt(found.Text) {
			d.Uses = append(d.Uses, &DriverUse{Expr: found.Package.Expr, Use: found.Use, Driver: found.Package.Expr, IsStubs: true, Reading: &found})
		}
	}
}

func isStubsFolder(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, "/"), "/stubs")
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

// isAliased reports whether e only gets another name, whose uses count in its place.
func isAliased(file *origin.File, e nixparse.Expr) bool {
	variable := usage.LetVariable(file, usage.WholeValue(e))
	return variable != nil && file.OfBinding(variable).IsDriver()
}

// isExempt reports whether n is in a machine's own settings, or in a test that runs without a GPU.
func isExempt(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if assign, ok := n.(*nixparse.Assign); ok && slices.ContainsFunc(assign.Path, isExemptName) {
			return true
		}
	}
	return false
}

var exemptName = regexp.MustCompile(`^(hardware|boot|xserver|checks)$|(^c|C)heck(Phase|Inputs|Flags|FlagsArray)$|^(pre|post)(Install)?Check$`)

func isExemptName(attr *nixparse.Attr) bool { return exemptName.MatchString(attr.Name) }

// Where NixOS and WSL keep the driver of the running system.
const (
	liveFolder = "/run/opengl-driver"
	wslFolder  = "/usr/lib/wsl"
)

// probe matches a test, by the shell or by Nix, for NixOS or for its driver.
var probe = regexp.MustCompile(`(\s-[defrL]|pathExists)\s+\\?["']?(` + liveFolder + `|/etc/NIXOS)`)

// driverPrograms are those in a driver's bin output.
var driverPrograms = []string{"nvidia-smi", "nvidia-cuda-mps-control", "nvidia-cuda-mps-server", "nvidia-debugdump", "nvidia-powerd", "nvidia-bug-report.sh"}

// readScripts reads what the file's strings say of the driver.
func (d *Drivers) readScripts() {
	file := d.code.File
	d.live, d.copies = map[*nixparse.Apply][]*DriverEnd{}, map[*nixparse.Apply][]*DriverEnd{}
	d.stubs, d.linked, d.hosts = map[*nixparse.Apply]bool{}, map[*nixparse.Apply][]LinkFlag{}, map[*nixparse.Apply]Host{}
	d.programs, d.probing, d.onWSL = map[*nixparse.Apply]bool{}, map[*nixparse.Apply]bool{}, map[*nixparse.Apply][]*DriverEnd{}
	d.hooked, d.monitored = InputsNamed(file, "autoAddDriverRunpath", "autoAddOpenGLRunpathHook"), Presence{}
	usage.EachText(file.Root, func(text *nixparse.Text) {
		if len(shell.Commands(file, text, NewDriverHook))+len(shell.Commands(file, text, OldDriverHook)) > 0 {
			d.hooked.add(WaysOf(file, text))
		}
		if probe.MatchString(text.Raw) {
			for _, way := range WaysOf(file, text) {
				d.probing[way.Call] = true
			}
		}
		if slices.ContainsFunc(driverPrograms, func(program string) bool { return len(shell.Words(file, text, program)) > 0 }) {
			for _, way := range WaysOf(file, text) {
				d.monitored[way.Call] = [][]string{nil}
			}
		}
		for _, library := range driverLibraries {
			for _, word := range shell.Words(file, text, "-l"+library) {
				for _, way := range WaysOf(file, text) {
					d.linked[way.Call] = append(d.linked[way.Call], LinkFlag{library, text, word.Span})
				}
			}
		}
		for at := range offsetsOf(text.Raw, liveFolder) {
			if !strings.HasPrefix(text.Raw[at+len(liveFolder):], "-32") {
				d.addEnds(d.live, text, text.Span().Start+int32(at))
			}
		}
		for at := range offsetsOf(text.Raw, wslFolder) {
			d.addEnds(d.onWSL, text, text.Span().Start+int32(at))
		}
	})
}

// driverLibraries are those of the driver that programs link against.
var driverLibraries = []string{"cuda", "nvidia-ml", "nvcuvid", "nvidia-encode", "nvidia-fbc", "nvidia-opticalflow", "nvidia-ptxjitcompiler", "nvoptix"}

func offsetsOf(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], part)
			if from += at; at < 0 || !yield(from) {
				return
			}
		}
	}
}

func (d *Drivers) addEnds(byBuilder map[*nixparse.Apply][]*DriverEnd, n nixparse.Node, offset int32) {
	for _, end := range d.endsOf(n, offset, "") {
		byBuilder[end.Call] = append(byBuilder[end.Call], end)
	}
}

var coversLibcuda = regexp.MustCompile(`libcuda[.*]|"\*"|\btrue\b|[Ss]upport$`)

// readInputs reads what the file's other code says of the driver.
func (d *Drivers) readInputs() {
	file := d.code.File
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		switch n.(type) {
		case *nixparse.Var, *nixparse.Select:
			if e, _ := n.(nixparse.Expr); origin.LastName(e) == "driverLink" || strings.HasSuffix(file.Text(e), "hardware.nvidia.package") {
				d.addEnds(d.live, e, e.Span().Start)
			}
		}
		return true
	})
	d.patched, d.lenient = InputsNamed(file, "autoPatchelfHook"), map[*nixparse.Apply]bool{}
	for _, attr := range file.AttrsNamed("autoPatchelfIgnoreMissingDeps") {
		if value := usage.ValueOf(file, attr); value != nil && coversLibcuda.MatchString(file.Text(file.Expand(value))) {
			for _, way := range WaysOf(file, attr) {
				d.lenient[way.Call] = true
			}
		}
	}
	d.imaged = map[nixparse.Node]bool{}
	for _, call := range d.code.Calls() {
		if name := origin.FunctionName(call); name == "buildContainer" ||
			(strings.HasPrefix(name, "build") || strings.HasPrefix(name, "stream")) && strings.Contains(name, "Image") {
			for part := range file.Reach(call) {
				d.imaged[part] = true
			}
		}
	}
}
