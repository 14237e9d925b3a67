package derivation

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file cuts an attribute out of its file, as code that Nix can evaluate alone. The package as a
// whole often cannot be: that is why it is being migrated.

// nixpkgsVariable is a name that no file uses.
const nixpkgsVariable = "tflintNixpkgs"

// standalone returns a function from nixpkgs to the value of an attribute. It repeats the scopes
// around the attribute, of which Nix evaluates only what that uses.
func (a *Analysis) standalone(name *nixparse.Attr) string {
	set, _ := name.Parent().Parent().(*nixparse.Set)
	code := "(" + a.File.Text(set) + ")." + name.Name
	for n := nixparse.Node(set); n.Parent() != nil; n = n.Parent() {
		switch parent := n.Parent().(type) {
		case *nixparse.Let:
			code = a.within(parent.Bindings, code)
		case *nixparse.Set:
			if parent.Rec {
				code = a.within(parent.Bindings, code)
			}
		case *nixparse.With:
			if parent.Body == n {
				code = "with " + a.File.Text(parent.Subject) + ";\n" + code
			}
		case *nixparse.Lambda:
			code = "let\n" + a.argumentsOf(parent) + "in\n" + code
		}
	}
	return nixpkgsVariable + ":\n" + code
}

// within puts code in the scope of some bindings. The nixpkgs that they import gives way to the one that is passed.
func (a *Analysis) within(bindings []nixparse.Binding, code string) string {
	var text strings.Builder
	for _, binding := range bindings {
		if assign, ok := binding.(*nixparse.Assign); ok && len(assign.Path) == 1 && a.File.Of(assign.Value).Is() {
			fmt.Fprintf(&text, "%s = %s;\n", a.File.Text(assign.Path[0]), nixpkgsVariable)
		} else {
			text.WriteString(a.File.Text(binding) + "\n")
		}
	}
	return fmt.Sprintf("(rec {\n%s%[2]sValue = %s;\n}).%[2]sValue", text.String(), nixpkgsVariable, code)
}

// argumentsOf binds a function's arguments as callPackage would, in a build with CUDA.
func (a *Analysis) argumentsOf(lambda *nixparse.Lambda) string {
	var text strings.Builder
	unknown := func(name string) string { return fmt.Sprintf(`(throw "only a caller knows the argument %s")`, name) }
	if lambda.Param != nil {
		value := unknown(lambda.Param.Name)
		if own := origin.OwnAttributes(lambda); own != nil {
			value = a.File.Text(own)
		} else if a.File.OfBinding(a.File.Scopes.Declared(lambda, lambda.Param.Name)).Is() {
			value = nixpkgsVariable
		}
		fmt.Fprintf(&text, "%s = %s;\n", lambda.Param.Name, value)
	}
	if lambda.Formals == nil {
		return text.String()
	}
	first, second := nixpkgsVariable, nixpkgsVariable+".python3Packages"
	if slices.ContainsFunc(lambda.Formals.Items, func(formal *nixparse.Formal) bool { return formal.Name == "buildPythonPackage" }) {
		first, second = second, first
	}
	for _, formal := range lambda.Formals.Items {
		byDefault := unknown(formal.Name)
		if formal.Default != nil {
			byDefault = "(" + a.File.Text(formal.Default) + ")"
		}
		if guard.IsCUDAFlag(formal.Name) && (formal.Default == nil || isSwitch(formal.Default)) {
			byDefault = "true"
		}
		// The top level has an attribute src, which only throws.
		if formal.Name != "src" {
			byDefault = fmt.Sprintf("%s.%s or %s.%s or %s", first, formal.Name, second, formal.Name, byDefault)
		}
		fmt.Fprintf(&text, "%s = %s;\n", formal.Name, byDefault)
	}
	return text.String()
}

func isSwitch(byDefault nixparse.Expr) bool {
	return origin.LastName(byDefault) == "false" || origin.LastName(byDefault) == "cudaSupport"
}
