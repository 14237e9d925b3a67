package catalog

import (
	"path"
	"slices"
	"strings"
)

// A Location is where a component keeps a file or folder.
type Location struct {
	Output string
	// Path is the path within Output. It differs from the one asked for where the
	// component has no such folder: "lib64" is "lib", for one.
	Path string
}

// A fileKind is what decides the output that a file goes to.
type fileKind uint8

const (
	otherFile fileKind = iota
	program
	header
	library
	archive
	stub
	buildConfig // pkg-config and CMake files
	compilerData
)

// homes lists the outputs that take each kind, best first. Without any of them a file stays in "out".
var homes = [...][]string{
	program:      {"bin"},
	header:       {"include", "dev"},
	library:      {"lib"},
	archive:      {"static", "lib"},
	stub:         {"stubs", "lib"},
	buildConfig:  {"dev"},
	compilerData: {"bin"},
}

func kindOf(file string) fileKind {
	switch {
	case under(file, "bin"):
		return program
	case under(file, "include"):
		return header
	case under(file, "nvvm"):
		return compilerData
	case under(file, "lib/pkgconfig"), under(file, "share/pkgconfig"), under(file, "lib/cmake"):
		return buildConfig
	case under(file, "lib") && strings.HasSuffix(file, ".a"):
		return archive
	case under(file, "lib/stubs"):
		return stub
	case under(file, "lib"):
		return library
	default:
		return otherFile
	}
}

// under reports whether file is folder or lies in it.
func under(file, folder string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// OutputHolding says where a component keeps a path such as "lib", "include/cudnn.h" or
// "lib/stubs/libcuda.so". It reports false where that is not known: for the root, for a
// folder such as "share", and for a kind of file that the component does not have.
func (f *Facts) OutputHolding(c *Component, file string) (Location, bool) {
	file = strings.TrimPrefix(file, "/")
	if moved, ok := f.MovedPath(file); ok && (moved.Component == nil || moved.Component == c) {
		file = moved.Path
	}
	kind := kindOf(path.Clean(file))
	output := f.firstOutput(c, homes[kind])
	// An output that is named for the kind bears out a row that is only recalled.
	if _, known := f.Outputs(c); !known || !c.hasKind(kind, output != "out") {
		return Location{}, false
	}
	// Before it had a static output, nccl moved its archive to dev by hand.
	if kind == archive && output == "out" && c.fromSource {
		output = f.firstOutput(c, homes[buildConfig])
	}
	// The builder of the toolkit's components puts their pkg-config files under share.
	if under(file, "lib/pkgconfig") && !c.Separate {
		file = "share" + strings.TrimPrefix(file, "lib")
	}
	return Location{output, file}, true
}

// Holds reports whether a path is found in that output of the component, be it through a link.
// Ask it only of paths that [Facts.OutputHolding] knows.
func (f *Facts) Holds(c *Component, output, file string) bool {
	home, ok := f.OutputHolding(c, file)
	if !ok {
		return false
	}
	linksStubs := home.Output == "stubs" && LayoutOn(f.Release) < IncludeLayout
	return output == home.Output || output == "out" && f.isFat(c) || output == "lib" && linksStubs
}

// hasKind reports whether a row lists such a file of the component.
func (c *Component) hasKind(kind fileKind, trustsRecalled bool) bool {
	// No row lists build files; whatever has headers may have them.
	if kind == buildConfig {
		kind = header
	}
	return kind != otherFile && slices.ContainsFunc(ownerRows, func(row ownerRow) bool {
		return row.component == c.Name && (row.source.Verified || trustsRecalled) &&
			slices.ContainsFunc(row.files(), func(file string) bool { return kindOf(file) == kind })
	})
}
