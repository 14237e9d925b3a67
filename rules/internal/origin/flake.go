package origin

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tflint/nixparse"
	"tflint/nixparse/scope"
)

// Input is an input of a flake, as flake.nix declares it.
type Input struct {
	// Address is its url, or else the other strings that say where it is, parted by slashes.
	Address string
	// Follows is the path of the input that it stands for, or "".
	Follows string
}

// IsFlakeOutputs reports whether a function is the outputs of a flake.
func IsFlakeOutputs(lambda *nixparse.Lambda) bool {
	assign, ok := Around(lambda).Parent().(*nixparse.Assign)
	return ok && len(assign.Path) == 1 && assign.Path[0].Name == "outputs"
}

// IsFlakeInput reports whether a variable is an input of the flake that the file is.
func IsFlakeInput(binding *scope.Binding) bool {
	lambda, ok := binding.Owner.(*nixparse.Lambda)
	return ok && IsFlakeOutputs(lambda)
}

// Input returns an input of the flake that the file is. One that is not declared has its name for an address.
func (f *File) Input(name string) Input {
	flake, ok := Result(f.Root).(*nixparse.Set)
	if !ok {
		return Input{Address: name}
	}
	declared := f.Below(f.Members(flake, "inputs"), name)
	text := func(key string) string {
		definitions := f.Below(declared, key)
		if len(definitions) == 0 {
			return ""
		}
		if assign, ok := definitions[0].Parent().(*nixparse.Assign); ok {
			// An address may be written without quotes.
			return strings.Trim(f.Text(assign.Value), `"`)
		}
		return ""
	}
	var parts []string
	for _, key := range []string{"url", "id", "repo", "ref", "rev"} {
		if part := text(key); part != "" {
			parts = append(parts, part)
		}
	}
	input := Input{Address: strings.Join(parts, "/"), Follows: text("follows")}
	if input == (Input{}) {
		input.Address = name
	}
	return input
}

var nixpkgsAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[:/])(nixpkgs(-channels|-unfree|-weekly)?(\.git)?($|[/?])|nixexprs\.tar)`)
})

// IsNixpkgsInput reports whether an input of the flake that the file is leads to nixpkgs.
func (f *File) IsNixpkgsInput(name string) bool {
	input := f.Input(name)
	if input.Follows != "" && !strings.Contains(input.Follows, "/") {
		name, input = input.Follows, f.Input(input.Follows)
	}
	// The one that is called nixpkgs may be a copy at any address.
	isUndeclared := input.Address == name && strings.HasPrefix(name, "nixpkgs")
	return name == "nixpkgs" || isUndeclared || nixpkgsAddress().MatchString(input.Address) || strings.Contains(input.Follows, "/nixpkgs")
}

// NixpkgsInputs returns the names of the flake's inputs that lead to nixpkgs, sorted.
func (f *File) NixpkgsInputs() []string {
	flake, ok := Result(f.Root).(*nixparse.Set)
	if !ok {
		return nil
	}
	var names []string
	for _, name := range NamesBelow(f.Members(flake, "inputs")) {
		names = append(names, name.Name)
	}
	if outputs := f.Outputs(); outputs != nil && f.Scopes.Declared(outputs, "nixpkgs") != nil {
		names = append(names, "nixpkgs")
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !f.IsNixpkgsInput(name) })
}

// Outputs returns the function of the flake that the file is, or nil.
func (f *File) Outputs() *nixparse.Lambda {
	flake, ok := Result(f.Root).(*nixparse.Set)
	if !ok || f.Member(flake, "outputs") == nil {
		return nil
	}
	assign, ok := f.Member(flake, "outputs").Parent().(*nixparse.Assign)
	if !ok {
		return nil
	}
	lambda, _ := nixparse.Unparen(assign.Value).(*nixparse.Lambda)
	return lambda
}

// ofInput is the value of a flake's input.
func (f *File) ofInput(name string) Value {
	switch {
	case name == "self":
		return Value{Kind: Made}
	case f.IsNixpkgsInput(name):
		return nixpkgs()
	}
	return Value{}
}
