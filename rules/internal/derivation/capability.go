package derivation

import (
	"cmp"
	"slices"
	"strings"
	"sync"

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
	supplies := sync.OnceValues(a.suppliesOfFile)
	namesCuDNN := sync.OnceValue(func() bool { return a.names(a.File.Root, needsCuDNN) })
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
		var isSettled bool
		if found.Supplies, isSettled = supplies(); !isSettled && nixpkgs != nil {
			found.Supplies = a.supplies(a.Resolver.Attribute(a.File, origin.Ref{Expr: nixpkgs}, "cudaPackages"))
		}
		found.NeedsCuDNN = namesCuDNN() || slices.ContainsFunc(found.Supplies, func(s Supply) bool { return s.IsCuDNN })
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

// importWith returns the import of nixpkgs whose config holds a setting of capabilities, or nil.
func (a *Analysis) importWith(name *nixparse.Attr) *nixparse.Apply {
	if a.configured != nil {
		return a.configured[name]
	}
	a.configured = map[*nixparse.Attr]*nixparse.Apply{}
	for _, call := range a.Calls() {
		if origin.FunctionName(call) != "import" || len(call.Args) != 2 || !a.File.Of(call).Is() {
			continue
		}
		options, _ := usage.Sets(a.File, call.Args[1])
		for _, set := range options {
			for _, config := range a.File.Members(set, "config") {
				sets, _ := usage.Sets(a.File, usage.ValueOf(a.File, config))
				within := slices.Clip(origin.Within(a.File.AttrsNamed(catalog.CapabilitiesSetting), config.Parent()))
				for _, setting := range append(within, usage.Member(a.File, sets, catalog.CapabilitiesSetting)) {
					a.configured[setting] = cmp.Or(a.configured[setting], call)
				}
			}
		}
	}
	return a.configured[name]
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

// suppliesOfFile returns the CUDA that a config applies to: that of the file's packages, else that of the
// sets which it names. Failing both it returns the target's default, which another nixpkgs may overrule.
func (a *Analysis) suppliesOfFile() (supplies []Supply, isSettled bool) {
	if supplies := a.SuppliesIn(a.File.Root); len(supplies) > 0 {
		return supplies, true
	}
	var pins []catalog.Version
	for _, set := range a.list().sets {
		if pin, _ := a.File.Of(set).IsCUDASet(); !pin.IsZero() && !slices.Contains(pins, pin) {
			pins = append(pins, pin)
		}
	}
	if isSettled = pins != nil; !isSettled {
		pins = []catalog.Version{{}}
	}
	for _, pin := range pins {
		if supply, ok := a.supplyAt(pin); ok {
			supplies = append(supplies, supply)
		}
	}
	return supplies, isSettled
}
