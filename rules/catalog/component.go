package catalog

import "slices"

// A Layout is the way in which a release spreads a component's files over outputs.
type Layout uint8

// The layouts, oldest first.
const (
	SingleLayout  Layout = iota // one output holds everything
	FatLayout                   // several outputs, all linked into the default one, which lib's getters return as it is
	SplitLayout                 // headers in dev, libraries in lib, leftovers in the default output
	IncludeLayout               // as before, but headers in include
)

// LayoutOn returns the layout of a release.
func LayoutOn(release Release) Layout {
	switch {
	case release >= IncludeLayoutBegins:
		return IncludeLayout
	case release >= SplitLayoutBegins:
		return SplitLayout
	case release >= FatLayoutBegins:
		return FatLayout
	default:
		return SingleLayout
	}
}

// A Component is a package of cudaPackages that holds a part of the toolkit, or a library released beside it.
type Component struct {
	// Name is the oldest of its names: see [Facts.MemberName].
	Name string
	// CUDA is the versions whose package sets have it.
	CUDA VersionRange
	// Separate is set for the libraries that never were part of the toolkit, such as cudnn.
	Separate bool
	Source   Source

	// fromSource is set for a package that stdenv splits, and that the fat layout passed by.
	fromSource bool
	outputs    []outputRow
	// staticFrom is the first CUDA version for which it has the static output of its rows.
	staticFrom Version
}

// An outputRow lists a component's outputs besides "out", on x86_64-linux.
type outputRow struct {
	releases Range
	names    []string
	source   Source
}

var componentIndex = func() map[string]*Component {
	index := make(map[string]*Component, len(components))
	for i := range components {
		index[components[i].Name] = &components[i]
	}
	for _, row := range cudaPackagesRows {
		if component, ok := index[row.Name]; ok && row.Successor.Path != "" {
			index[row.Successor.Path] = component
		}
	}
	return index
}()

// ComponentNamed returns the component that has, or once had, this name in cudaPackages.
func ComponentNamed(name string) (*Component, bool) {
	component, ok := componentIndex[name]
	return component, ok
}

// Outputs returns a component's outputs besides "out", and false if they are not known.
func (f *Facts) Outputs(c *Component) ([]string, bool) {
	if outputs, ok := f.answeredOutputs(c); ok {
		return outputs, true
	}
	for _, row := range c.outputs {
		if !row.releases.Contains(f.Release) {
			continue
		}
		if !c.staticFrom.IsZero() && f.cudaOfSet().Compare(c.staticFrom) < 0 {
			return slices.DeleteFunc(slices.Clone(row.names), func(name string) bool { return name == "static" }), true
		}
		return row.names, true
	}
	return nil, LayoutOn(f.Release) == SingleLayout
}

// cudaOfSet returns the version of the CUDA set that the facts are those of: see [Facts.In].
func (f *Facts) cudaOfSet() Version {
	pinned, _ := ParseVersioned(f.cudaSet)
	cuda, ok := f.CUDA.Given(pinned.CUDA)
	if !ok {
		// A set that is gone is a finding of its own, and the code will move to another.
		return f.CUDA.Default
	}
	return cuda
}

// Pick returns the output that lib.getFirstOutput gives for these candidates: the first
// that the component has, else "out". [GetterOutputs] has the candidates of the other getters.
func (f *Facts) Pick(c *Component, candidates ...string) string {
	if f.isFat(c) {
		return "out"
	}
	return f.firstOutput(c, candidates)
}

func (f *Facts) isFat(c *Component) bool {
	return LayoutOn(f.Release) == FatLayout && !c.fromSource
}

func (f *Facts) firstOutput(c *Component, candidates []string) string {
	outputs, _ := f.Outputs(c)
	for _, candidate := range candidates {
		if slices.Contains(outputs, candidate) {
			return candidate
		}
	}
	return "out"
}

// GetterOutputs returns the outputs that a function of lib, such as "getInclude", tries
// in turn before it falls back to "out". It returns nil for any other name.
func GetterOutputs(getter string) []string { return getterOutputs[getter] }

var getterOutputs = map[string][]string{
	"getBin":     {"bin"},
	"getDev":     {"dev"},
	"getInclude": {"include", "dev"},
	"getLib":     {"lib"},
	"getMan":     {"man"},
	"getStatic":  {"static", "lib"},
}
