package derivation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file says what a use of a compiler is for.

// placeCompiler finds the builds that some code gives a compiler to, and whether it is for a package that these merely depend on.
func (a *Analysis) placeCompiler(n nixparse.Node) (use CompilerUse, isForDependency bool) {
	use.Node = n
	var without []*Build
	for _, build := range a.buildsHolding(n) {
		if len(build.NVCC) == 0 {
			without = append(without, build)
		} else if missing, meets := a.OnlyWithNVCC(build, n); meets && (len(missing) == 0 || !asksForPlatform(n)) {
			use.Builds = append(use.Builds, build)
		}
	}
	for _, build := range without {
		if !slices.ContainsFunc(use.Builds, func(outer *Build) bool { return outer.Holds(build.Expr) }) {
			use.IsShared = true
			continue
		}
		// A script is a part of the build around it, but a package, or the settings of a service, stand alone.
		call, isCall := build.Expr.(*nixparse.Apply)
		_, isNamed := build.Parent().(*nixparse.Assign)
		isForDependency = isForDependency || isCall && takesInputs(origin.FunctionName(call)) || !isCall && isNamed
	}
	return use, isForDependency || a.isPassedOn(n)
}

// isPassedOn reports whether n is an argument of another package, as in `zlib.override { stdenv = n; }`.
func (a *Analysis) isPassedOn(n nixparse.Node) bool {
	nearest, _ := a.File.Nearest(n, "build or package argument", func(n nixparse.Node) bool {
		call, ok := n.(*nixparse.Apply)
		return ok && (a.isBuild(call) || givesArguments(a.File, call))
	}).(*nixparse.Apply)
	return nearest != nil && givesArguments(a.File, nearest)
}

// givesArguments reports whether a call is a callPackage, or an override of something other than a builder.
func givesArguments(file *origin.File, call *nixparse.Apply) bool {
	name := origin.FunctionName(call)
	return origin.IsCallPackage(name) || name == "override" && len(call.Args) == 1 && origin.BuilderNamed(file.Of(call).Name()) == origin.NoBuilder
}

// selected returns a use with the attributes that are selected from it. It is nil for a name in an inherit.
func selected(n nixparse.Node) nixparse.Expr {
	if selection, ok := n.Parent().(*nixparse.Select); ok && selection.Subject == n {
		return selection
	}
	e, _ := n.(nixparse.Expr)
	return e
}

// asksForPlatform reports whether a use takes only what every stdenv has alike, as `gcc12Stdenv.hostPlatform.isLinux` does.
func asksForPlatform(n nixparse.Node) bool {
	name := origin.LastName(selected(n))
	return strings.HasPrefix(name, "is") || strings.HasSuffix(name, "Platform") || name == "system"
}

// isForItsLibraries reports whether a use takes only the runtime of a compiler, as `gcc15.cc.lib` does.
func isForItsLibraries(file *origin.File, n nixparse.Node) bool {
	e := selected(n)
	if e == nil {
		return false
	}
	call, isArgument := origin.Around(e).Parent().(*nixparse.Apply)
	return strings.HasPrefix(origin.LastName(e), "lib") ||
		isArgument && origin.FunctionName(call) == "getLib" || usage.Of(file, e).Kind == usage.LibraryPath && usage.NamedListOf(file, e) == nil
}

// NamesVersion reports whether a build of a use spells a file or folder of one version of gcc, such as `include/c++/12.4.0`.
func (a *Analysis) NamesVersion(use CompilerUse, major int) bool {
	return slices.ContainsFunc(use.Builds, func(build *Build) bool { return build.namesVersion(major) })
}

func (b *Build) namesVersion(major int) bool {
	found, known := b.versionsNamed[major]
	if known {
		return found
	}
	versioned := regexp.MustCompile(fmt.Sprintf(`/(c\+\+/|lib(exec)?/gcc/[^/\s]*/|bin/(gcc|g\+\+)-)%d\b`, major))
	for part := range b.parts {
		usage.EachText(part, func(text *nixparse.Text) { found = found || versioned.MatchString(text.Raw) })
	}
	b.versionsNamed[major] = found
	return found
}

// hostSettings are parts of the variables and flags that tell nvcc, CMake or TensorFlow which host compiler to use.
var hostSettings = []string{"CUDAHOSTCXX", "HOST_COMPILER", "NVCC_CCBIN", "-ccbin", "compiler-bindir"}

// IsGivenToNVCC reports whether n ends up in a setting that names nvcc's host compiler.
func (a *Analysis) IsGivenToNVCC(n nixparse.Node) bool {
	return usage.Reaches(a.File, n, func(setting string) bool {
		return slices.ContainsFunc(hostSettings, func(name string) bool {
			// Another interpolation after the name is the compiler, and this one something else.
			at := strings.LastIndex(setting, name)
			return at >= 0 && !strings.Contains(setting[at:], "${")
		})
	})
}
