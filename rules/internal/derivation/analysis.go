// Package derivation answers what the derivations of a file take: their inputs, the CUDA packages
// and attributes that they use, their joins and pins, and the conditions on all of these.
// It only reads; need and emit turn its answers into edits.
package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

// CUDAArguments are the packages that a function once took as arguments of their own, and now takes from cudaPackages.
var CUDAArguments = []string{"cudatoolkit", "cudnn", "nccl", "cutensor"}

// Analysis describes one file for one target. Each part is worked out when it is first asked
// for, so a file that has nothing to do with CUDA costs one look at its names.
type Analysis struct {
	File     *origin.File
	Facts    *catalog.Facts
	Finder   *callers.Finder
	Resolver *resolve.Resolver

	// The rest remembers answers, since each finding may ask again what holds for the whole file.
	relevant      *bool
	inventory     *inventory
	derivations   *derivations
	attributeUses []AttributeUse
	concerned     map[nixparse.Node]bool
	usesIn        map[*Derivation][]AttributeUse
	notes         []string
	layout        *catalog.Facts
	fetched       *catalog.Release
	configured    map[*nixparse.Attr]*nixparse.Apply // the import of nixpkgs that a setting is for

	follower         *usage.Follower
	arrivals         map[delivery][]arrival
	outputUses       []OutputUse
	variablePaths    *[]VariablePath
	wantsNCCLHeaders *bool
	named            map[*Derivation][]catalog.Need
	inferences       map[string]inferred

	builds       []*Build
	buildsOfPart map[nixparse.Node][]int // indexes into builds
	compilers    []HostCompiler
	isCompiler   map[nixparse.Node]bool
}

// inventory lists the nodes of a file that have to do with CUDA, in source order.
type inventory struct {
	packages []*PackageUse
	// sets are the variables and selections that are CUDA package sets.
	sets    []nixparse.Expr
	drivers []nixparse.Expr
	formals []*nixparse.Formal
	calls   []*nixparse.Apply
	// builders holds what BuilderOf names for each call.
	builders []string
	joins    []*usage.Join
	joinOf   map[nixparse.Expr]*usage.Join
	joinAt   map[*nixparse.Apply]*usage.Join
}

// PackageUse is an expression that is a CUDA package or an output of one.
type PackageUse struct {
	nixparse.Expr
	Value origin.Value
	origin.Package
	// Inherited is set for a name that a derivation inherits, whose set Expr is. Only a VariablePath has such a use.
	Inherited *nixparse.Attr
}

// Source is the code that says whose package it is.
func (u *PackageUse) Source() nixparse.Node {
	if u.Inherited != nil {
		return u.Inherited
	}
	return u.Expr
}

// IsRelevant reports whether the file names anything of CUDA, or builds or takes TensorFlow. If not, every list here is empty.
func (a *Analysis) IsRelevant() bool {
	if a.relevant == nil {
		a.relevant = new(isRelevant(a.File) || a.Facts.Answers != nil && (hasSignsOfCUDA(a.File) || a.isGivenCUDA()))
	}
	return *a.relevant
}

// Packages returns the outermost expressions that are CUDA packages.
func (a *Analysis) Packages() []*PackageUse { return a.list().packages }

// Formals returns the named arguments of all functions, if the file IsRelevant.
func (a *Analysis) Formals() []*nixparse.Formal { return a.list().formals }

// Calls returns all function calls, if the file IsRelevant.
func (a *Analysis) Calls() []*nixparse.Apply { return a.list().calls }

// Builders yields the Calls, each with the name that BuilderOf gives it.
func (a *Analysis) Builders(yield func(call *nixparse.Apply, name string) bool) {
	for i, call := range a.Calls() {
		if !yield(call, a.inventory.builders[i]) {
			return
		}
	}
}

// JoinOf returns the join that an expression is a member of, or nil.
func (a *Analysis) JoinOf(e nixparse.Expr) *usage.Join { return a.list().joinOf[e] }

func (a *Analysis) list() *inventory {
	if a.inventory != nil {
		return a.inventory
	}
	a.inventory = new(inventory)
	if a.IsRelevant() {
		a.inventory.joinOf, a.inventory.joinAt = map[nixparse.Expr]*usage.Join{}, map[*nixparse.Apply]*usage.Join{}
		a.inventory.collect(a.File, a.File.Root)
	}
	return a.inventory
}

func (inv *inventory) collect(file *origin.File, root nixparse.Node) {
	var last nixparse.Span
	nixparse.Walk(root, func(n nixparse.Node) bool {
		switch n := n.(type) {
		case *nixparse.Formal:
			inv.formals = append(inv.formals, n)
		case *nixparse.Var, *nixparse.Select, *nixparse.Apply:
			e, _ := n.(nixparse.Expr)
			if call, ok := e.(*nixparse.Apply); ok {
				inv.addCall(file, call)
			}
			value := file.Of(e)
			if pkg, ok := value.Package(); ok && !last.Contains(e.Span()) {
				inv.packages, last = append(inv.packages, &PackageUse{Expr: e, Value: value, Package: pkg}), e.Span()
			} else if _, ok := value.IsCUDASet(); ok || len(value.Path) > 1 && strings.HasPrefix(value.Path[0], "cudaPackages") {
				inv.sets = append(inv.sets, e)
			} else if value.IsDriver() || isDriverOutput(file, e) || isDriverOfUnknownSet(value, e) {
				inv.drivers = append(inv.drivers, e)
			}
		}
		return true
	})
}

func (inv *inventory) addCall(file *origin.File, call *nixparse.Apply) {
	builder, _ := BuilderOf(file, call)
	inv.calls, inv.builders = append(inv.calls, call), append(inv.builders, builder)
	if join := usage.JoinAt(file, call); join != nil {
		inv.joins, inv.joinAt[call] = append(inv.joins, join), join
		for _, member := range join.Members {
			inv.joinOf[origin.Result(member.Expr)] = join
		}
	}
}

// isDriverOutput reports whether e selects a driver and its main output in one go.
func isDriverOutput(file *origin.File, e nixparse.Expr) bool {
	selection, ok := e.(*nixparse.Select)
	if !ok || len(selection.Path) < 2 || origin.LastName(e) != "out" {
		return false
	}
	value, _ := file.Prefix(selection, len(selection.Path)-1)
	return value.IsDriver()
}

// isDriverOfUnknownSet reports whether e is like `p.linuxPackages.nvidia_x11`, where nothing says what p is.
func isDriverOfUnknownSet(value origin.Value, e nixparse.Expr) bool {
	selection, ok := e.(*nixparse.Select)
	return ok && value.Kind != origin.Nixpkgs && len(selection.Path) == 2 &&
		strings.HasPrefix(selection.Path[0].Name, "linuxPackages") && origin.IsDriverName(selection.Path[1].Name)
}

// isRelevant is a quick look at a file's names, which spares nearly all files the rest.
func isRelevant(file *origin.File) bool {
	builds := false
	for _, variable := range file.Vars {
		if catalog.IsOfInterest(variable.Name) {
			return true
		}
		builds = builds || startsBuild(variable.Name)
	}
	for _, attr := range file.Attrs {
		if catalog.IsOfInterest(attr.Name) {
			return true
		}
		builds = builds || startsBuild(attr.Name)
	}
	for lambda, ok := origin.Result(file.Root).(*nixparse.Lambda); ok; lambda, ok = origin.Result(lambda.Body).(*nixparse.Lambda) {
		if lambda.Formals != nil && slices.ContainsFunc(lambda.Formals.Items, func(f *nixparse.Formal) bool { return catalog.IsCUDAName(f.Name) }) {
			return true
		}
	}
	return builds && strings.Contains(file.Source, "tensorflow") || mayPassCompiler(file)
}

func startsBuild(name string) bool {
	return strings.HasPrefix(name, "buildPy") || strings.HasPrefix(name, "buildBaz")
}
