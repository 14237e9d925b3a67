package derivation

import (
	"cmp"
	"maps"
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// Derivation is a call of a builder, with all the definitions that it uses.
type Derivation struct {
	Call nixparse.Expr
	// UsesCUDA is set if it takes a CUDA package or package set.
	UsesCUDA bool
	// TensorFlowName is its pname or name if that is TensorFlow's, and otherwise nil.
	TensorFlowName *nixparse.Attr

	parts map[nixparse.Node]bool
}

// Parts returns the call and the definitions that it uses, in source order.
func (d *Derivation) Parts() []nixparse.Node {
	return slices.SortedFunc(maps.Keys(d.parts), func(a, b nixparse.Node) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
}

// derivations holds those of a file that build TensorFlow or use CUDA.
type derivations struct {
	list []*Derivation
	// byPart gives the derivation of each call, and of each definition that it uses.
	byPart map[nixparse.Node]*Derivation
	// whole is set if the file is nothing but that derivation.
	whole *Derivation
}

// Derivations returns the outermost derivations that build TensorFlow or use CUDA, and the shells with TensorFlow, in source order.
func (a *Analysis) Derivations() []*Derivation { return a.findDerivations().list }

// packageSetCalls is the number of callPackage calls from which a file is a set of packages, and not one with helpers.
const packageSetCalls = 5

func (a *Analysis) findDerivations() *derivations {
	if a.derivations != nil {
		return a.derivations
	}
	a.derivations = &derivations{byPart: map[nixparse.Node]*Derivation{}}
	var calls []nixparse.Expr
	var last nixparse.Span
	packages := 0
	for call, name := range a.Builders {
		if (takesInputs(name) || takesInputs(origin.FunctionName(call))) && !last.Contains(call.Span()) {
			calls, last = append(calls, call), call.Span()
		} else if origin.IsCallPackage(origin.FunctionName(call)) {
			packages++
		}
	}
	result := origin.Result(a.File.Root)
	for lambda, ok := result.(*nixparse.Lambda); ok; lambda, ok = result.(*nixparse.Lambda) {
		result = origin.Result(lambda.Body)
	}
	_, isCall := result.(*nixparse.Apply)
	isPackageFile := a.IsRelevant() && isCall && packages < packageSetCalls
	// A file that returns a call is taken to build something, even if the builder is not known.
	if isPackageFile && len(calls) == 0 {
		calls = append(calls, result)
	}
	for _, call := range calls {
		d := a.describe(call)
		if !d.UsesCUDA && d.TensorFlowName == nil && !a.takesFramework(d) {
			continue
		}
		a.derivations.list = append(a.derivations.list, d)
		for part := range d.parts {
			a.derivations.byPart[part] = d
		}
		if isPackageFile && call == result {
			a.derivations.whole = d
		}
	}
	return a.derivations
}

// takesInputs reports whether a builder of this name has input lists, as mkDerivation has.
func takesInputs(name string) bool {
	builder := origin.BuilderNamed(name)
	return builder == origin.PackageBuilder || builder == origin.ShellBuilder || builder == origin.OverrideBuilder
}

// BuilderOf returns the name of the function that a call applies, seen through aliases and
// `.override`, and the attributes that it is given.
func BuilderOf(file *origin.File, call *nixparse.Apply) (name string, attrs nixparse.Expr) {
	if selection, ok := call.Func.(*nixparse.Select); ok && len(call.Args) == 2 && origin.FunctionName(call) == "override" {
		builder, _ := file.Prefix(selection, len(selection.Path)-1)
		return builder.Name(), call.Args[1]
	}
	if name = file.Called(call); origin.BuilderNamed(name) == origin.CommandBuilder && name != "runCommandWith" && len(call.Args) > 1 {
		// The derivation's name comes first.
		return name, call.Args[1]
	}
	return name, call.Args[0]
}

func (a *Analysis) describe(call nixparse.Expr) *Derivation {
	d := &Derivation{Call: call, parts: a.File.Reach(call)}
	isPackage := func(use *PackageUse) bool { return !a.isTentative(use.Expr, use.Value) }
	for part := range d.parts {
		d.UsesCUDA = d.UsesCUDA || slices.ContainsFunc(origin.Within(a.Packages(), part), isPackage) || len(origin.Within(a.list().sets, part)) > 0
		for _, key := range []string{"pname", "name"} {
			for _, name := range origin.Within(a.File.AttrsNamed(key), part) {
				if a.namesTensorFlow(name) && (d.TensorFlowName == nil || name.Span().Start < d.TensorFlowName.Span().Start) {
					d.TensorFlowName = name
				}
			}
		}
	}
	return d
}

// DerivationOf returns the TensorFlow or CUDA derivation that a node is a part of, or nil. Python and
// Bazel findings are reported only within one, so that other packages stay quiet.
func (a *Analysis) DerivationOf(n nixparse.Node) *Derivation {
	c := a.findDerivations()
	if c.whole != nil {
		return c.whole
	}
	if formal, ok := n.(*nixparse.Formal); ok {
		for _, use := range a.File.UsesOf(formal) {
			if d := a.DerivationOf(use); d != nil {
				return d
			}
		}
	}
	if len(c.byPart) == 0 {
		return nil
	}
	return c.byPart[a.File.Nearest(n, "derivation", func(n nixparse.Node) bool { return c.byPart[n] != nil })]
}

// ExtentOf returns the code that belongs with a node: the parts of its derivation, or else the whole file.
func (a *Analysis) ExtentOf(n nixparse.Node) []nixparse.Node {
	d := a.DerivationOf(n)
	if d == nil || d == a.findDerivations().whole {
		return []nixparse.Node{a.File.Root}
	}
	return d.Parts()
}

// HasFixedOutput reports whether the code around a node feeds a hash that a change of inputs may outdate.
func (a *Analysis) HasFixedOutput(span nixparse.Span) bool {
	hashes := slices.Concat(a.File.AttrsNamed("fetchAttrs"), a.File.AttrsNamed("outputHash"))
	return slices.ContainsFunc(hashes, func(hash *nixparse.Attr) bool {
		d := a.DerivationOf(hash)
		if d == nil || d == a.findDerivations().whole {
			return d != nil
		}
		for part := range d.parts {
			if part.Span().Contains(span) {
				return true
			}
		}
		return false
	})
}
