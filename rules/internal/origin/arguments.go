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
	lambda, _ := binding.Owner.(*nixparse.Lambda)
	if _, isPackage := value.Package(); isPackage && !f.getsPackages(lambda, binding) {
		value = Value{}
	}
	if formal.Name == "self" {
		value = Value{Kind: Made}
	}
	if isFlakeOutputs(lambda) && strings.HasPrefix(formal.Name, "nixpkgs") {
		// Another input beside nixpkgs is there to keep an old one, unless it says that it is new.
		isSecond := formal.Name != "nixpkgs" && f.Scopes.Declared(lambda, "nixpkgs") != nil
		value = Value{Kind: Nixpkgs, Foreign: isSecond && !strings.Contains(formal.Name, "unstable")}
	}
	value.Argument, value.IsArgument = binding, true
	return value
}

func isFlakeOutputs(lambda *nixparse.Lambda) bool {
	assign, ok := lambda.Parent().(*nixparse.Assign)
	return ok && BoundName(assign) == "outputs"
}

// IsFlakeInput reports whether a variable is an input of the flake that the file is.
func IsFlakeInput(binding *scope.Binding) bool {
	lambda, ok := binding.Owner.(*nixparse.Lambda)
	return ok && isFlakeOutputs(lambda)
}

// getsPackages reports whether an argument that is named as a package can be one, from a package set.
func (f *File) getsPackages(lambda *nixparse.Lambda, argument *scope.Binding) bool {
	takes := func(name string) bool { return f.Scopes.Declared(lambda, name) != nil }
	_, givesSet := Result(lambda.Body).(*nixparse.Set)
	isModule := takes("config") && takes("pkgs") && !takes("stdenv") && givesSet && lambda.Formals.Ellipsis != nixparse.Span{}
	if call, ok := Around(lambda).Parent().(*nixparse.Apply); isModule || isFlakeOutputs(lambda) || ok && strings.HasPrefix(FunctionName(call), "override") {
		return false
	}
	return !slices.ContainsFunc(f.Scopes.Uses(argument), isUsedAsSetting)
}

// isUsedAsSetting reports whether a variable is a condition, or is compared with a string.
func isUsedAsSetting(use nixparse.Node) bool {
	switch parent := use.Parent().(type) {
	case *nixparse.If:
		return parent.Cond == use
	case *nixparse.Unary:
		return true
	case *nixparse.Apply:
		return strings.HasPrefix(FunctionName(parent), "optional") && len(parent.Args) == 2 && parent.Args[0] == use
	case *nixparse.Operation:
		compares := parent.Op == nixparse.Equal || parent.Op == nixparse.NotEqual
		return parent.Op == nixparse.And || parent.Op == nixparse.Or || compares && slices.ContainsFunc(parent.Operands, func(e nixparse.Expr) bool {
			_, isString := e.(*nixparse.String)
			return isString
		})
	}
	return false
}

// isUsedAsPackageSet reports whether a variable is asked for something that only nixpkgs' top level has.
func isUsedAsPackageSet(use nixparse.Node) bool {
	selection, ok := use.Parent().(*nixparse.Select)
	return ok && selection.Subject == use &&
		slices.Contains([]string{"mkShell", "mkShellNoCC", "symlinkJoin", "runCommand", "writeShellScriptBin"}, selection.Path[0].Name)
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
	case slices.ContainsFunc(f.Scopes.Uses(binding), isUsedAsPackageSet):
		value = nixpkgs()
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
	if call, ok := Around(outer).Parent().(*nixparse.Apply); ok && strings.HasPrefix(FunctionName(call), "override") {
		return strings.HasPrefix(FunctionName(call), "overrideScope")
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
			return Value{Kind: set.Kind, Path: set.Path, Foreign: set.Foreign}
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

// IsCoerced reports whether e is interpolated or added to, and so at once made a string or a path.
func IsCoerced(e nixparse.Expr) bool {
	switch parent := Around(e).Parent().(type) {
	case *nixparse.Interpolation:
		return true
	case *nixparse.Operation:
		return parent.Op == nixparse.Add
	}
	return false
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
