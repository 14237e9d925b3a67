package deadpath

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/verify/drv"
	"tflint/rules/catalog"
)

// component is a CUDA component as one derivation builds it. The target of the fixes has no say in
// this: the nixpkgs that was evaluated may be of another release.
type component struct {
	*catalog.Component
	facts *catalog.Facts
	// cuda is zero if the derivation's name does not tell.
	cuda catalog.Version
	// isUnsplit is set for a library that is unpacked as it comes, with whatever folders that has.
	isUnsplit bool
}

var (
	// setPrefix matches what a package set puts before a name, as in python3.13-torch and cuda12.9-cudnn.
	setPrefix = regexp.MustCompile(`^(python|cuda|cudatoolkit-)([0-9.]+)-([a-zA-Z])`)
	version   = regexp.MustCompile(`-[0-9].*`)
)

func packageName(name string) string {
	return version.ReplaceAllString(setPrefix.ReplaceAllString(name, "$3"), "")
}

func componentOf(n *node) *component {
	row, ok := catalog.ComponentNamed(n.pname)
	if !ok {
		return nil
	}
	c := &component{Component: row.WithOutputs(slices.Collect(maps.Keys(n.outputs))), isUnsplit: row.Separate && len(n.outputs) == 1}
	if prefix := setPrefix.FindStringSubmatch(n.name); prefix != nil {
		if prefix[1] == "python" {
			return nil // bindings of the same name
		}
		c.cuda, _ = catalog.ParseVersion(prefix[2]) // else it stays unknown
	}
	release := catalog.SplitLayoutBegins
	if n.outputs["include"] != nil {
		release = catalog.IncludeLayoutBegins
	}
	for input := range n.inputs {
		// lndir is what links all outputs into the default one.
		if strings.HasPrefix(drv.NameOf(input), "lndir-") {
			release = catalog.FatLayoutBegins
		}
	}
	c.facts = catalog.BuiltIn(release)
	return c
}

// judge says from the catalog whether an output has a file.
func (c *component) judge(output, file string) verdict {
	if moved, ok := catalog.MovedPath(file); ok && !c.isUnsplit {
		return verdict{absent, c.judge(output, moved.Path).holder}
	}
	owner, isOwned := ownerOf(file, c.cuda)
	top, _, _ := strings.Cut(file, "/")
	// nvcc holds a copy of nvvm where that is a component of its own.
	if isOwned && owner.Name != c.Name && (top != "nvvm" || c.isListed()) {
		return verdict{absent, &Holder{Component: owner.Name, Path: file}}
	}
	home, known := c.facts.OutputHolding(c.Component, file)
	if !known {
		if isShared(file) && c.isListed() && !c.hasFolder(output, file) {
			return verdict{presence: absent}
		}
		return verdict{}
	}
	holder := &Holder{c.Name, home.Output, home.Path}
	switch {
	case c.facts.Holds(c.Component, output, file) && (home.Path == file || c.isUnsplit):
		return verdict{present, holder}
	case !isOwned && home.Path == file && !strings.HasPrefix(file, "lib/stubs") && c.hasFolder(output, top):
		return verdict{holder: holder}
	}
	return verdict{absent, holder}
}

// ownerOf returns the component that surely has a file in a CUDA version, or with none in all.
func ownerOf(file string, cuda catalog.Version) (*catalog.Component, bool) {
	owner, ok := catalog.OwnerOf(file, cuda)
	isSure := ok && owner.Source.Verified && (!cuda.IsZero() || owner.CUDA == catalog.VersionRange{})
	return owner.Component, isSure
}

// samples holds, for each folder that components share, a path of each kind that may lie in it.
var samples = map[string][]string{"bin": {"bin"}, "include": {"include"}, "lib": {"lib", "lib/any.a", "lib/stubs"}}

func isShared(file string) bool { return samples[file] != nil }

func (c *component) hasFolder(output, folder string) bool {
	return slices.ContainsFunc(samples[folder], func(file string) bool { return c.facts.Holds(c.Component, output, file) })
}

// isListed reports whether the catalog knows any of the component's files.
func (c *component) isListed() bool {
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(samples))...), func(file string) bool {
		_, known := c.facts.OutputHolding(c.Component, file)
		return known
	})
}
