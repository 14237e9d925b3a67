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

// This file finds the GPU compute capabilities that code asks for.

// Capabilities is some of them, with the CUDA that is to build for them.
type Capabilities struct {
	// Items are the elements of their lists.
	Items    []nixparse.Expr
	Supplies []Supply
	// NeedsCuDNN is set if the code is known to use cuDNN, itself or through a framework.
	NeedsCuDNN bool
	// About asks for the nixpkgs that they configure, if that is in view.
	About []resolve.Use
}

// CapabilitiesOf returns those in any list that a build of TensorFlow names for them.
func (a *Analysis) CapabilitiesOf(d *Derivation) Capabilities {
	found := Capabilities{Supplies: a.SuppliesIn(d.Parts()...), NeedsCuDNN: true}
	for _, part := range d.Parts() {
		nixparse.Walk(part, func(n nixparse.Node) bool {
			list, ok := n.(*nixparse.List)
			if ok && strings.HasSuffix(strings.ToLower(settingOf(list)), "capabilities") {
				found.Items = append(found.Items, list.Items...)
			}
			return true
		})
	}
	return found
}

// settingOf is the name of the argument or attribute that e is the value of, or "".
func settingOf(e nixparse.Expr) string {
	switch parent := e.Parent().(type) {
	case *nixparse.Formal:
		return parent.Name
	case *nixparse.Assign:
		return origin.BoundName(parent)
	}
	return ""
}

// ConfiguredCapabilities returns those of each config of nixpkgs in the file.
func (a *Analysis) ConfiguredCapabilities() []Capabilities {
	var all []Capabilities
	for _, name := range a.File.AttrsNamed(catalog.CapabilitiesSetting) {
		if !a.isInConfig(name) {
			continue
		}
		found := Capabilities{Items: a.itemsOf(usage.ValueOf(a.File, name), maxVariables)}
		if len(found.Items) == 0 {
			continue
		}
		var nixpkgs nixparse.Expr
		if call := a.importWith(name); call != nil {
			nixpkgs, found.About = call, a.AboutPackage(call)
		} else if uses := a.File.Scopes.Named("pkgs"); len(uses) > 0 {
			nixpkgs, _ = uses[0].(nixparse.Expr)
		}
		found.Supplies = a.configuredSupplies(nixpkgs)
		found.NeedsCuDNN = a.names(a.File.Root, needsCuDNN) || slices.ContainsFunc(found.Supplies, func(s Supply) bool { return s.IsCuDNN })
		all = append(all, found)
	}
	return all
}

func needsCuDNN(name string) bool {
	return catalog.IsWithCUDA(name) || catalog.IsTensorFlowWheel(name) || slices.Contains([]string{"torch", "torch-bin", "pytorch", "jax"}, name)
}

// isInConfig reports whether a name is defined as an attribute of nixpkgs' config: of a set by
// that name, or of one that shows it by another setting that only a config has.
func (a *Analysis) isInConfig(name *nixparse.Attr) bool {
	set, inSet := name.Parent().Parent().(*nixparse.Set)
	if _, isBinding := name.Parent().(nixparse.Binding); !isBinding || !inSet {
		return false
	}
	if assign, ok := name.Parent().(*nixparse.Assign); ok && len(assign.Path) > 1 {
		return assign.Path[len(assign.Path)-1] == name && assign.Path[len(assign.Path)-2].Name == "config"
	}
	isSetting := func(other string) bool { return a.File.Member(set, other) != nil }
	return origin.BoundName(set) == "config" || slices.ContainsFunc([]string{"allowUnfree", "allowUnfreePredicate"}, isSetting) ||
		a.importWith(name) != nil
}

// importWith returns the import of nixpkgs whose config holds a name, or nil.
func (a *Analysis) importWith(name *nixparse.Attr) *nixparse.Apply {
	for _, call := range a.Calls() {
		if origin.FunctionName(call) != "import" || len(call.Args) != 2 || !a.File.Of(call).Is() {
			continue
		}
		options, _ := usage.Sets(a.File, call.Args[1])
		for _, set := range options {
			for _, config := range a.File.Members(set, "config") {
				sets, _ := usage.Sets(a.File, usage.ValueOf(a.File, config))
				if config.Parent().Span().Contains(name.Span()) || usage.Member(a.File, sets, name.Name) == name {
					return call
				}
			}
		}
	}
	return nil
}

// itemsOf returns the elements of a list, under whatever conditions and priorities. e may be nil.
func (a *Analysis) itemsOf(e nixparse.Expr, depth int) []nixparse.Expr {
	if e == nil || depth == 0 {
		return nil
	}
	var lists []nixparse.Expr
	switch e := a.File.Expand(e).(type) {
	case *nixparse.List:
		return e.Items
	case *nixparse.If:
		lists = []nixparse.Expr{e.Then, e.Else}
	case *nixparse.Operation:
		lists = e.Operands
	case *nixparse.Apply:
		if slices.Contains([]string{"mkDefault", "mkForce", "mkOverride", "mkIf", "optionals"}, origin.FunctionName(e)) {
			lists = e.Args[len(e.Args)-1:]
		}
	}
	var items []nixparse.Expr
	for _, list := range lists {
		items = append(items, a.itemsOf(list, depth-1)...)
	}
	return items
}

// configuredSupplies returns the CUDA that a config applies to: that of the file's packages, else that
// of the sets which it names, else the default of a nixpkgs, which may be nil.
func (a *Analysis) configuredSupplies(nixpkgs nixparse.Expr) []Supply {
	if supplies := a.SuppliesIn(a.File.Root); len(supplies) > 0 {
		return supplies
	}
	var pins []catalog.Version
	for _, set := range a.list().sets {
		if pin, _ := a.File.Of(set).IsCUDASet(); !pin.IsZero() {
			pins = append(pins, pin)
		}
	}
	if pins == nil && nixpkgs != nil {
		return a.supplies(a.Resolver.Attribute(a.File, origin.Ref{Expr: nixpkgs}, "cudaPackages"))
	}
	if pins == nil {
		pins = []catalog.Version{{}}
	}
	var supplies []Supply
	for _, pin := range pins {
		if supply, ok := a.supplyAt(pin); ok {
			supplies = append(supplies, supply)
		}
	}
	return supplies
}
