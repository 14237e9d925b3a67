package origin

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/catalog"
)

func (f *File) ofFormal(binding *scope.Binding, formal *nixparse.Formal) Value {
	value := topLevel(formal.Name)
	if catalog.OnlyInCUDAScope(formal.Name) && !value.IsStdenv() {
		value = nixpkgs("cudaPackages", formal.Name)
	}
	if formal.Default != nil {
		_, hasRole := byRole(formal.Name)
		switch byDefault := f.Of(formal.Default); {
		case byDefault.Kind == Nixpkgs:
			value = byDefault
		case byDefault.Kind == Literal, value.Is("lib"):
			value = Value{}
		case byDefault.Kind == Made && !hasRole && !value.Is():
			value = byDefault
		}
	}
	if formal.Name == "self" {
		value = Value{Kind: Made}
	}
	value.Argument, value.IsArgument = binding, true
	return value
}

func (f *File) ofParam(binding *scope.Binding, param *nixparse.Param) Value {
	lambda, _ := param.Parent().(*nixparse.Lambda)
	value, _ := byRole(param.Name)
	switch body, isFinal := f.overlayBody(lambda); {
	case lambda.Formals != nil:
		value = Value{Kind: Arguments}
	case value.Kind == Nixpkgs:
	case f.selectsPythonPackages(lambda):
		value = nixpkgs(pythonSet)
	case body != nil:
		value = f.overlaid(lambda)
		if isFinal {
			value.Set = OverlaySet(body)
		}
	case param.Name == "pkgs", param.Name == "lib" && f.IsEntry(lambda):
		value = topLevel(param.Name)
	}
	value.Argument, value.IsArgument = binding, true
	return value
}

// overlayBody returns the body of the overlay of which a function takes the first or second argument.
func (f *File) overlayBody(lambda *nixparse.Lambda) (body nixparse.Expr, isFinal bool) {
	if inner, ok := lambda.Body.(*nixparse.Lambda); ok && f.IsOverlay(lambda) {
		return inner.Body, true
	}
	if outer, ok := lambda.Parent().(*nixparse.Lambda); ok && f.IsOverlay(outer) {
		return lambda.Body, false
	}
	return nil, false
}

// IsOverlay reports whether a function is `final: prev: …`, by its names or by where it stands.
func (f *File) IsOverlay(outer *nixparse.Lambda) bool {
	inner, ok := outer.Body.(*nixparse.Lambda)
	if !ok || outer.Formals != nil || inner.Formals != nil {
		return false
	}
	if _, takesMore := inner.Body.(*nixparse.Lambda); takesMore {
		return false
	}
	names := strings.ToLower(outer.Param.Name + " " + inner.Param.Name)
	if strings.Contains(names, "attrs") {
		return false
	}
	if call, ok := Around(outer).Parent().(*nixparse.Apply); ok && FunctionName(call) == "overrideAttrs" {
		return false
	}
	conventional := slices.ContainsFunc([]string{"final", "prev", "self", "super"}, func(word string) bool {
		return strings.Contains(names, word)
	})
	return conventional || outer.Parent() == nil && OverlaySet(inner.Body) != nil ||
		strings.Contains(strings.ToLower(BoundName(outer)), "overlay")
}

// OverlaySet returns the attributes that an overlay's body defines, if they are in view.
func OverlaySet(body nixparse.Expr) *nixparse.Set {
	set, _ := Result(body).(*nixparse.Set)
	return set
}

// overlaid is the set that an overlay lies over.
func (f *File) overlaid(lambda *nixparse.Lambda) Value {
	if outer, ok := lambda.Parent().(*nixparse.Lambda); ok && f.IsOverlay(outer) {
		lambda = outer
	}
	if call, ok := Around(lambda).Parent().(*nixparse.Apply); ok && strings.HasPrefix(FunctionName(call), "overrideScope") {
		if selection, ok := call.Func.(*nixparse.Select); ok {
			set, _ := f.Prefix(selection, len(selection.Path)-1)
			return Value{Kind: set.Kind, Path: set.Path}
		}
	}
	if name := BoundName(lambda); name == "pythonPackagesExtensions" || strings.HasPrefix(lambda.Param.Name, "py") {
		return nixpkgs(pythonSet)
	}
	return nixpkgs()
}

func (f *File) selectsPythonPackages(lambda *nixparse.Lambda) bool {
	call, ok := Around(lambda).Parent().(*nixparse.Apply)
	return ok && FunctionName(call) == "withPackages" && strings.Contains(strings.ToLower(f.Text(call.Func)), "python")
}

// IsEntry reports whether a function is the file's value, or what that returns once applied.
func (f *File) IsEntry(lambda *nixparse.Lambda) bool {
	for e := Result(f.Root); ; {
		outer, ok := e.(*nixparse.Lambda)
		if !ok || outer == lambda {
			return ok
		}
		e = Result(outer.Body)
	}
}

// Around returns e with the parentheses around it.
func Around(e nixparse.Expr) nixparse.Expr {
	for {
		paren, ok := e.Parent().(*nixparse.Paren)
		if !ok {
			return e
		}
		e = paren
	}
}

// BoundName is the last name of the nearest binding that holds n, or "".
func BoundName(n nixparse.Node) string {
	for ; n != nil; n = n.Parent() {
		if assign, ok := n.(*nixparse.Assign); ok {
			return assign.Path[len(assign.Path)-1].Name
		}
	}
	return ""
}
