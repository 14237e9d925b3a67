package origin

import (
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
)

// FunctionName is the last name in what a call applies: mkDerivation in `stdenv.mkDerivation { }`.
func FunctionName(call *nixparse.Apply) string { return LastName(call.Func) }

// LastName is the name of a variable, or the last attribute of a selection, or "".
func LastName(e nixparse.Expr) string {
	switch e := nixparse.Unparen(e).(type) {
	case *nixparse.Var:
		return e.Name
	case *nixparse.Select:
		return e.Path[len(e.Path)-1].Name
	}
	return ""
}

// Called is the name of the function that a call applies, seen through any alias.
func (f *File) Called(call *nixparse.Apply) string {
	if name := f.Of(call.Func).Name(); name != "" {
		return name
	}
	if _, isOwn := f.Expand(call.Func).(*nixparse.Lambda); isOwn {
		return ""
	}
	return LastName(f.Expand(call.Func))
}

func (f *File) ofApply(call *nixparse.Apply) Value {
	name := FunctionName(call)
	if selection, ok := nixparse.Unparen(call.Func).(*nixparse.Select); ok && len(call.Args) == 1 &&
		(strings.HasPrefix(name, "override") && !IsStdenvAdapter(name) || name == "extend" || name == "appendOverlays") {
		// Each link of a chain of overrides asks for all before it.
		return f.remember(call, func() Value {
			value, _ := f.Prefix(selection, len(selection.Path)-1)
			return f.overridden(value, name, call.Args[0])
		})
	}
	switch {
	case name == "import":
		return f.ofImport(call)
	case IsStdenvAdapter(name):
		value := f.Of(call.Args[0])
		value.Kind, value.Path = Nixpkgs, stdenvPath
		return value
	case IsBuilder(name):
		return derivationWith(call.Args[0])
	case IsMaker(name):
		return Value{Kind: Made}
	}
	outputs, ok := f.Getter(call.Func, call.Args[:len(call.Args)-1])
	if !ok {
		return Value{}
	}
	value := f.Of(call.Args[len(call.Args)-1])
	if _, isPackage := value.Package(); !isPackage {
		return Value{}
	}
	if value.IsBare() {
		value.Getter = outputs
	}
	return value
}

// derivationWith is the value of a derivation, given its attributes or the function that returns them.
func derivationWith(attrs nixparse.Expr) Value {
	if lambda, ok := Result(attrs).(*nixparse.Lambda); ok {
		attrs = lambda.Body
	}
	set, _ := Result(attrs).(*nixparse.Set)
	return Value{Kind: Made, Set: set}
}

// Getter reports whether a function and its leading arguments choose an output of a package,
// as lib.getDev and `lib.getOutput "static"` do, and which outputs they try.
func (f *File) Getter(function nixparse.Expr, args []nixparse.Expr) ([]string, bool) {
	if partial, ok := nixparse.Unparen(function).(*nixparse.Apply); ok && len(args) == 0 {
		function, args = partial.Func, partial.Args
	}
	value := f.Of(function)
	name := value.LibFunction()
	if _, isSelected := nixparse.Unparen(function).(*nixparse.Select); isSelected && value.Kind == Unknown {
		// Whatever a lib of unknown origin is, its getters are nixpkgs'.
		name = LastName(function)
	}
	if name == "getOutput" && len(args) == 1 {
		output := f.Of(args[0])
		return []string{output.Text}, output.IsText
	}
	outputs := catalog.GetterOutputs(name)
	return outputs, outputs != nil && len(args) == 0
}

func (f *File) overridden(value Value, how string, with nixparse.Expr) Value {
	if value.Kind == Made {
		return Value{Kind: Made}
	}
	if value.Kind != Nixpkgs || value.Is("lib") {
		return Value{}
	}
	value.Overridden = true
	if lambda, ok := nixparse.Unparen(with).(*nixparse.Lambda); ok {
		with = lambda.Body
	}
	if lambda, ok := with.(*nixparse.Lambda); ok {
		with = lambda.Body
	}
	set, _ := Result(with).(*nixparse.Set)
	switch {
	case set == nil:
	case strings.HasPrefix(how, "overrideScope") || how == "extend":
		value.Set = set
	case how != "override" && f.Member(set, "src") != nil:
		// With another source it is another program, whatever it was derived from.
		return Value{Kind: Made}
	}
	return value
}

func (f *File) ofImport(call *nixparse.Apply) Value {
	imported := call.Args[0]
	_, isPath := Result(imported).(*nixparse.Path)
	source := f.Text(imported) + f.Text(f.Expand(imported))
	namesNixpkgs := strings.Contains(strings.ToLower(source), "nixpkgs") || strings.Contains(source, "<nixos") ||
		strings.Contains(source, "unstable")
	if len(call.Args) == 1 {
		if namesNixpkgs && strings.HasSuffix(strings.TrimRight(source, `>")`), "/lib") {
			return topLevel("lib")
		}
		if isPath {
			return Value{Kind: Made}
		}
		return Value{}
	}
	options, _ := Result(call.Args[1]).(*nixparse.Set)
	configured := options != nil && (f.Member(options, "overlays") != nil || f.Member(options, "config") != nil)
	switch {
	case len(call.Args) == 2 && (namesNixpkgs && !strings.Contains(source, "<nixpkgs/") || configured && !isPath || f.Of(imported).Is()):
		return nixpkgs()
	case isPath:
		return Value{Kind: Made}
	}
	return Value{}
}
