package origin

import "strings"

// Builder is the kind of derivation that a function of nixpkgs makes, told by the function's name.
type Builder uint8

// The kinds of builder.
const (
	NoBuilder       Builder = iota
	PackageBuilder          // mkDerivation, buildPythonPackage and the like, which run the hooks of their inputs
	ShellBuilder            // mkShell, buildFHSEnv
	OverrideBuilder         // overrideAttrs, which makes a package anew
	CommandBuilder          // runCommand
	FolderBuilder           // symlinkJoin, linkFarm and others that only gather what is built already
	OtherBuilder            // any other name that starts with build or write
)

// BuilderNamed returns what a function of this name builds.
func BuilderNamed(name string) Builder {
	switch name {
	case "mkDerivation":
		return PackageBuilder
	case "overrideAttrs", "overridePythonAttrs":
		return OverrideBuilder
	case "derivation", "symlinkJoin", "buildEnv", "linkFarm", "makeSetupHook":
		return FolderBuilder
	}
	startsWith := func(start string) bool { return strings.HasPrefix(name, start) }
	switch {
	case startsWith("mkShell"), startsWith("buildFHS"):
		return ShellBuilder
	case startsWith("build") && (strings.HasSuffix(name, "Package") || strings.HasSuffix(name, "Application")):
		return PackageBuilder
	case startsWith("runCommand"):
		return CommandBuilder
	case startsWith("build"), startsWith("write"):
		return OtherBuilder
	}
	return NoBuilder
}

// IsBuilder reports whether a function of this name makes a package of the attributes that it is given.
func IsBuilder(name string) bool { return BuilderNamed(name) == PackageBuilder }

// IsMaker reports whether a function of this name gives something of the caller's own making.
func IsMaker(name string) bool {
	builder := BuilderNamed(name)
	return builder == PackageBuilder || builder == CommandBuilder || builder == FolderBuilder ||
		MakesScope(name) || IsCallPackage(name) || strings.HasPrefix(name, "fetch")
}
