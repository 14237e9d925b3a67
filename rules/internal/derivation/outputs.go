package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// This file says which output of a CUDA package a use gets, and whether that has what the use wants.

// OutputUse is a use of a CUDA package other than the toolkit, with what the code around it does with it.
type OutputUse struct {
	*PackageUse
	usage.Use
}

// Layout returns the facts by which outputs are judged: the target's, or for an older target those of
// the first release that splits outputs, since that is where the code will break. A real nixpkgs
// is asked of the set that the file's packages come from.
func (a *Analysis) Layout() *catalog.Facts {
	if a.layout == nil {
		a.layout = a.Facts.In(a.soleCUDASet()).AtLeast(catalog.SplitLayoutBegins)
	}
	return a.layout
}

// OutputUses returns those of the file, in source order.
func (a *Analysis) OutputUses() []OutputUse {
	if a.outputUses == nil {
		for _, pkg := range a.Packages() {
			if !pkg.IsToolkit() {
				a.outputUses = append(a.outputUses, OutputUse{pkg, usage.Of(a.File, pkg.Expr)})
			}
		}
	}
	return a.outputUses
}

// OutputOn returns the output that a use gets.
func (use OutputUse) OutputOn(facts *catalog.Facts) string {
	if use.Value.Output != "" {
		return use.Value.Output
	}
	if use.Value.Getter == nil {
		return facts.Pick(use.Component, use.Getter...)
	}
	return facts.Pick(use.Component, use.Value.Getter...)
}

// IsMissingOn reports whether the use selects an output that the package does not have.
func (use OutputUse) IsMissingOn(facts *catalog.Facts) bool {
	if !use.CUDA.IsZero() {
		facts = facts.In(use.CUDA.Attribute())
	}
	outputs, known := facts.Outputs(use.Component)
	selected := use.Value.Output
	return known && selected != "" && selected != "out" && !slices.Contains(outputs, selected)
}

// LacksOn reports whether the use's output is known to lack a file.
func (use OutputUse) LacksOn(facts *catalog.Facts, file string) bool {
	_, known := facts.OutputHolding(use.Component, file)
	return known && !facts.Holds(use.Component, use.OutputOn(facts), file)
}

// IsEmptyOn reports whether a use gets an output that holds nothing to build with.
func (use OutputUse) IsEmptyOn(facts *catalog.Facts) bool {
	output := use.OutputOn(facts)
	return (output == "out" || output == "dev") && !slices.ContainsFunc([]string{"bin", "include", "lib"}, func(folder string) bool {
		return facts.Holds(use.Component, output, folder)
	})
}

// AsksFor reports whether the use names an output, whether or not the package has it.
func (use OutputUse) AsksFor(output string) bool {
	return use.Value.Output == output || slices.Equal(use.Value.Getter, []string{output})
}

// Wanted returns the path that a use means. A stubs output has links in lib, which the others lack.
func (use OutputUse) Wanted() string {
	rest, inLib := strings.CutPrefix(use.Path+"/", "lib/")
	if inLib && use.AsksFor("stubs") && !strings.HasPrefix(rest, "stubs/") {
		return "lib/stubs" + strings.TrimPrefix(use.Path, "lib")
	}
	return use.Path
}

// IsBrokenRoot reports whether a use wants both headers and libraries, and lacks one of them.
func (a *Analysis) IsBrokenRoot(use OutputUse, facts *catalog.Facts) bool {
	if use.Kind != usage.Root || use.IsMissingOn(facts) || a.IsNCCLForTensorFlow(use) {
		return false
	}
	if isChosen := use.Value.Getter != nil || use.OutputOn(facts) != "out"; isChosen && !use.IsEmptyOn(facts) {
		return false
	}
	// Naming the store path itself is what `remove-references-to -t` is for.
	if use.Interpolation != nil && strings.Contains(usage.Lead(a.File, use.Interpolation), "remove-references-to") {
		return false
	}
	return use.LacksOn(facts, "include") || use.LacksOn(facts, "lib")
}

// IsNCCLForTensorFlow reports whether a use is nccl in TF_CUDA_PATHS, which takes a header and a
// library from different roots.
func (a *Analysis) IsNCCLForTensorFlow(use OutputUse) bool {
	return use.Family == "nccl" && use.Kind == usage.Root && usage.Reaches(a.File, use.Expr, usage.Names("TF_CUDA_PATHS"))
}

// LacksNCCLHeaders reports whether TensorFlow looks for nccl.h, as it does if TF_NCCL_VERSION is set, and neither a use nor any other gives it that.
func (a *Analysis) LacksNCCLHeaders(use OutputUse) bool {
	givesHeaders := func(use OutputUse) bool { return a.IsNCCLForTensorFlow(use) && !use.LacksOn(a.Layout(), "include") }
	if a.wantsNCCLHeaders == nil {
		a.wantsNCCLHeaders = new(a.setsVariable("TF_NCCL_VERSION") && !slices.ContainsFunc(a.OutputUses(), givesHeaders))
	}
	return *a.wantsNCCLHeaders && !givesHeaders(use)
}

// IsAlias reports whether e is a variable that is bound to an expression, which is then a use of its own.
func (a *Analysis) IsAlias(e nixparse.Expr) bool {
	variable, ok := e.(*nixparse.Var)
	if !ok {
		return false
	}
	binding := a.File.Scopes.Resolve(variable).Binding
	if binding == nil {
		return true
	}
	inherit, isInherited := binding.Decl.Parent().(*nixparse.Inherit)
	return !isInherited || inherit.From == nil
}

// IsStorePath reports whether e is the string of a package, on which no getter works.
func (a *Analysis) IsStorePath(e nixparse.Expr) bool {
	return origin.LastName(a.File.Expand(e)) == "outPath"
}

// BarePackage returns the code within e that is the package before any output was chosen.
func (a *Analysis) BarePackage(e nixparse.Expr) (origin.Ref, bool) {
	e = nixparse.Unparen(e)
	if a.File.Of(e).IsBare() && !a.IsStorePath(e) {
		return origin.Ref{Expr: e}, true
	}
	switch e := e.(type) {
	case *nixparse.Apply:
		last := len(e.Args) - 1
		if _, isGetter := a.File.Getter(e.Func, e.Args[:last]); isGetter {
			return a.BarePackage(e.Args[last])
		}
	case *nixparse.Select:
		depth := len(e.Path) - 1
		if value, _ := a.File.Prefix(e, depth); depth > 0 && !value.IsBare() {
			depth--
		}
		if depth == 0 {
			return a.BarePackage(e.Subject)
		}
		value, code := a.File.Prefix(e, depth)
		_, isPackage := value.Package()
		return code, isPackage && value.IsBare()
	}
	return origin.Ref{}, false
}

// setsVariable reports whether the file gives an environment variable a value, as an attribute or in shell code.
func (a *Analysis) setsVariable(variable string) bool {
	sets := slices.ContainsFunc(a.File.AttrsNamed(variable), func(name *nixparse.Attr) bool {
		value := a.File.OfDefinition(name)
		return value.Kind != origin.Null && (!value.IsText || value.Text != "")
	})
	usage.EachText(a.File.Root, func(text *nixparse.Text) {
		_, value, found := strings.Cut(text.Raw, variable+"=")
		sets = sets || found && !strings.HasPrefix(value, `""`) && !strings.HasPrefix(value, "\n")
	})
	return sets
}

// SharedList is one use of a named list that is used in several ways, so that no one output suits its packages.
type SharedList struct {
	usage.Consumer
	// Elements are the CUDA packages in the list, each as this use takes it.
	Elements []OutputUse
}

// SharedLists returns the uses of such lists that want a path or a root of each package.
func (a *Analysis) SharedLists() []SharedList {
	var lists []*nixparse.Assign
	elements := map[*nixparse.Assign][]OutputUse{}
	for _, use := range a.OutputUses() {
		// Where all the uses of a list agree on a path, that is the use of each element.
		if list := usage.NamedListOf(a.File, use.Expr); list != nil && use.Kind != usage.Path && use.Kind != usage.Root {
			if elements[list] == nil {
				lists = append(lists, list)
			}
			elements[list] = append(elements[list], use)
		}
	}
	var shared []SharedList
	for _, list := range lists {
		for _, consumer := range a.follow().Consumers(list) {
			if consumer.Kind != usage.Path && consumer.Kind != usage.Root {
				continue
			}
			taken := slices.Clone(elements[list])
			for i := range taken {
				taken[i].Use = consumer.Use
			}
			shared = append(shared, SharedList{consumer, taken})
		}
	}
	return shared
}

// MappedOutput is the selection in `map (p: p.lib) packages`, where some of the packages have no such output.
type MappedOutput struct {
	*nixparse.Select
	// First is the selection as a use of the first of those packages, and About holds the uses of all.
	First OutputUse
	About []resolve.Use
}

// MissingMappedOutputs returns those of the file.
func (a *Analysis) MissingMappedOutputs() []MappedOutput {
	var found []MappedOutput
	for _, call := range a.Calls() {
		selections, elements := usage.Selections(a.File, call)
		for _, selection := range selections {
			if mapped := a.mappedOutput(selection, elements); mapped.About != nil {
				found = append(found, mapped)
			}
		}
	}
	return found
}

func (a *Analysis) mappedOutput(selection *nixparse.Select, elements []usage.JoinMember) MappedOutput {
	mapped, output := MappedOutput{Select: selection}, selection.Path[0].Name
	if !slices.Contains([]string{"bin", "dev", "include", "lib", "static", "stubs"}, output) {
		return mapped
	}
	for _, element := range elements {
		pkg, ok := element.Value.Package()
		use := OutputUse{PackageUse: &PackageUse{Expr: selection, Value: element.Value, Package: pkg}}
		use.Value.Output = output
		if ok && !pkg.IsToolkit() && element.Mapping == nil && use.IsMissingOn(a.Layout()) {
			if mapped.About == nil {
				mapped.First = use
			}
			mapped.About = append(mapped.About, a.AboutPackage(element.Package)...)
		}
	}
	return mapped
}
