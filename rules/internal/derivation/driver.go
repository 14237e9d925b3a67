package derivation

import (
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

// DriverUse is such a copy on a run path, in LD_LIBRARY_PATH or among a package's inputs.
type DriverUse struct {
	nixparse.Expr
	usage.Use
	// Driver is Expr less the choice of an output.
	Driver nixparse.Expr
	// IsStubs is set for a folder of stubs.
	IsStubs bool
}

// DriverUses returns those of the file. A machine's own settings and test phases have none.
func (a *Analysis) DriverUses() []DriverUse {
	var uses []DriverUse
	for _, driver := range a.list().drivers {
		e := withOutput(a.File, driver)
		use := usage.Of(a.File, e)
		isLibrary := use.Kind == usage.Path && strings.HasPrefix(use.Path, "lib") && a.IsSearched(e)
		isInput := use.Kind == usage.Input && !isShellInput(use) || IsRuntimeDependency(a.File, e)
		if isLibrary || isInput || use.Kind == usage.LibraryPath {
			uses = append(uses, DriverUse{e, use, driver, false})
		}
	}
	for _, pkg := range a.Packages() {
		use := usage.Of(a.File, pkg.Expr)
		isOutput := pkg.Value.Output == "stubs" || slices.Equal(pkg.Value.Getter, []string{"stubs"})
		isFolder := use.Kind == usage.Path && (strings.HasSuffix(strings.TrimSuffix(use.Path, "/"), "/stubs") || isOutput && use.Path == "lib")
		if (isFolder || isOutput && use.Kind == usage.LibraryPath) && a.IsSearched(pkg.Expr) {
			uses = append(uses, DriverUse{pkg.Expr, use, pkg.Expr, true})
		}
	}
	return slices.DeleteFunc(uses, func(use DriverUse) bool { return isExempt(use.Expr) })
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

// IsRuntimeDependency reports whether e is listed for autoPatchelfHook to put on every run path.
func IsRuntimeDependency(file *origin.File, e nixparse.Expr) bool {
	return guard.IsElement(e) && usage.Reaches(file, e, func(setting string) bool { return setting == "runtimeDependencies" })
}

// IsSearched reports whether e ends up where the dynamic loader looks, and not only the linker.
func (a *Analysis) IsSearched(e nixparse.Expr) bool {
	return usage.Reaches(a.File, e, func(setting string) bool {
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

// DriverHooks says how the file's derivations find the driver.
type DriverHooks struct {
	code *Analysis
	// hooked holds those that put the machine's driver on their run paths, linked those that
	// name a library of the driver to the linker, and patched those where autoPatchelfHook must find one.
	hooked, linked, patched Presence
}

// DriverHooks reads the hooks and the shell code of the file.
func (a *Analysis) DriverHooks() *DriverHooks {
	h := &DriverHooks{
		code: a, linked: Presence{},
		hooked:  InputsNamed(a.File, "autoAddDriverRunpath", "autoAddOpenGLRunpathHook"),
		patched: InputsNamed(a.File, "autoPatchelfHook"),
	}
	usage.EachText(a.File.Root, func(text *nixparse.Text) {
		if len(shell.Commands(a.File, text, NewDriverHook))+len(shell.Commands(a.File, text, OldDriverHook)) > 0 {
			h.hooked.add(WaysOf(a.File, text))
		}
		if len(shell.Words(a.File, text, "-lcuda")) > 0 || strings.Contains(text.Raw, "-lnvidia-") || strings.Contains(text.Raw, "-lnvcuvid") {
			h.linked.add(WaysOf(a.File, text))
		}
	})
	for _, attr := range a.File.AttrsNamed("autoPatchelfIgnoreMissingDeps") {
		for _, way := range WaysOf(a.File, attr) {
			delete(h.patched, way.Call)
		}
	}
	return h
}

// Cover reports whether every package that a use gets into applies the driver hook whenever it does.
func (h *DriverHooks) Cover(use DriverUse) bool {
	return h.hooked.covers(WaysOf(h.code.File, use.Expr))
}

// StillNeeds says why the hook is no substitute for a use, and what to do instead. It is "" if the use can go.
func (h *DriverHooks) StillNeeds(use DriverUse) string {
	file := h.code.File
	reaches := func(accepts func(string) bool) bool { return usage.Reaches(file, use.Expr, accepts) }
	switch isInput := use.Kind == usage.Input; {
	case IsRuntimeDependency(file, use.Expr):
		return "autoPatchelfHook writes the run paths anew; list `addDriverRunpath.driverLink` here instead"
	case isInput && h.patched.Meets(file, use.Expr):
		return "autoPatchelfHook needs it to find libcuda; add `autoPatchelfIgnoreMissingDeps = [ \"libcuda.so.1\" ];`, then drop it"
	case (isInput || !h.code.IsSearched(use.Expr)) && (h.linked.Meets(file, use.Expr) || reaches(usage.Names("LIBRARY_PATH"))):
		return "the build links against it; give the linker the `lib/stubs` of `cudaPackages.cuda_cudart`, then drop it"
	case reaches(func(setting string) bool {
		return setting == "LD_LIBRARY_PATH" || strings.Contains(setting, "LD_LIBRARY_PATH=")
	}):
		return "the driver hook acts only on what is installed; drop it if nothing that runs with this setting loads libcuda"
	case use.Kind == usage.Path && !use.IsStubs && strings.TrimSuffix(use.Path, "/") != "lib":
		return "the driver hook adds only `lib`; take this path from `addDriverRunpath.driverLink` instead"
	}
	return ""
}
