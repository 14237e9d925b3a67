package origin

import (
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// This file holds nixpkgs' naming conventions.

// pythonSet stands for every set of Python packages in a Path.
const pythonSet = "pythonPackages"

// Shared, so that the commonest values cost no allocation.
var (
	stdenvPath = []string{"stdenv"}
	libPath    = []string{"lib"}
)

func isStdenvName(name string) bool {
	if rest, ok := strings.CutPrefix(name, "stdenv"); ok {
		return rest != "Adapters" && rest != "Stages" && !strings.HasPrefix(rest, "Bootstrap")
	}
	name = strings.TrimRight(name, "'_0123456789")
	return strings.HasSuffix(name, "Stdenv") || strings.HasSuffix(name, "stdenv")
}

// IsStdenvAdapter reports whether the function turns a stdenv into another.
func IsStdenvAdapter(name string) bool {
	switch name {
	case "overrideCC", "overrideSDK", "overrideLibcxx", "overrideInStdenv", "overrideSetup", "makeStaticBinaries",
		"makeStaticLibraries", "makeStatic", "keepDebugInfo", "useGoldLinker", "useMoldLinker", "impureUseNativeOptimizations":
		return true
	}
	return false
}

func isCUDASetName(name string) bool { return strings.HasPrefix(name, "cudaPackages") }

// isPackageSetName reports whether nixpkgs holds a whole package set under this name.
func isPackageSetName(name string) bool {
	switch name {
	case "pkgs", "buildPackages", "targetPackages", "pkgsBuildBuild", "pkgsBuildHost", "pkgsBuildTarget", "pkgsHostHost",
		"pkgsHostTarget", "pkgsTargetTarget", "pkgsi686Linux", "pkgsStatic", "pkgsMusl", "pkgsLLVM", "pkgsCuda":
		return true
	}
	return false
}

func isPythonName(name string) bool {
	version, ok := strings.CutPrefix(name, "python")
	return ok && strings.Trim(version, "0123456789") == ""
}

func isPythonSetName(name string) bool {
	python, ok := strings.CutSuffix(name, "Packages")
	return ok && isPythonName(python)
}

func isOutputName(name string) bool {
	return slices.Contains([]string{"out", "bin", "dev", "include", "lib", "static", "stubs"}, name)
}

// byRole is the value of a name that means the same whatever it is taken from.
func byRole(name string) (Value, bool) {
	switch {
	case isStdenvName(name):
		return Value{Kind: Nixpkgs, Path: stdenvPath}, true
	case isCUDASetName(name):
		return nixpkgs(name), true
	case isPythonSetName(name):
		return nixpkgs(pythonSet), true
	}
	return Value{}, false
}

// topLevel is the value of an attribute of the package set, or of an argument of that name.
func topLevel(name string) Value {
	if value, ok := byRole(name); ok {
		return value
	}
	switch {
	case name == "lib":
		return Value{Kind: Nixpkgs, Path: libPath}
	case isPackageSetName(name) || name == "nixpkgs":
		return nixpkgs()
	}
	return nixpkgs(name)
}

// inCUDASet reports whether a CUDA package set has, or had, this name.
func inCUDASet(name string) bool {
	if versioned, ok := catalog.ParseVersioned(name); ok {
		return versioned.CUDA.IsZero()
	}
	_, isAttribute := catalog.Lookup(catalog.CUDAPackages, name)
	_, isComponent := catalog.ComponentNamed(name)
	return isAttribute || isComponent || name == "cudatoolkit" || strings.HasPrefix(name, "cuda_")
}

// inLib reports whether lib has this name. It knows those that the rules ask about.
func inLib(name string) bool {
	switch name {
	case "optional", "optionals", "optionalString", "optionalAttrs", "mkIf", "lists", "strings", "attrsets", "versions",
		"makeLibraryPath", "makeBinPath", "makeIncludePath", "makeSearchPath", "makeSearchPathOutput", "getOutput", "getFirstOutput",
		"concatMap", "concatStringsSep", "concatLists", "flatten", "versionOlder", "versionAtLeast", "assertMsg",
		"cmakeFeature", "mesonOption", "licenses", "maintainers", "platforms":
		return true
	}
	return catalog.GetterOutputs(name) != nil
}

// isOnlyInPackageSets reports whether taking this name from something shows that it is nixpkgs' top level.
func isOnlyInPackageSets(name string) bool {
	switch name {
	case "mkShell", "mkShellNoCC", "symlinkJoin", "runCommand", "writeShellScriptBin", "writeShellApplication", "buildEnv", "fetchFromGitHub":
		return true
	}
	versioned, _ := catalog.ParseVersioned(name)
	return !versioned.CUDA.IsZero() || strings.HasPrefix(name, "buildFHS")
}

// isTakenInOverlays reports whether taking this name from an argument of an overlay's shape shows that it is a package set.
func isTakenInOverlays(name string) bool {
	_, hasRole := byRole(name)
	_, isPython := catalog.Lookup(catalog.Python, name)
	return hasRole || isPython || name == "lib" || name == "pkgs" || IsMaker(name) || isPythonName(name) || catalog.IsCUDAName(name)
}

// isOnlyInCUDASets reports whether a name is a component, which nothing but a CUDA package set holds.
func isOnlyInCUDASets(name string) bool {
	component, ok := catalog.ComponentNamed(name)
	return ok && !component.Separate
}

// PassesOn reports whether a function of this name returns its last argument, as good as unchanged.
func PassesOn(name string) bool {
	switch name {
	case "recurseIntoAttrs", "dontRecurseIntoAttrs", "lowPrio", "hiPrio", "toPythonModule", "toPythonApplication", "disabledIf",
		"warn", "warnIf", "warnIfNot", "trace", "seq":
		return true
	}
	return false
}

// IsCallPackage reports whether a function of this name fills in arguments from a scope.
func IsCallPackage(name string) bool {
	return strings.HasPrefix(name, "call") && strings.Contains(name, "Package") || strings.HasSuffix(name, "CallPackage")
}
