package rules

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file spells components and their outputs for the target.

// oldestAssumed is the oldest release that a user who named none is likely to be on.
const oldestAssumed = catalog.IncludeLayoutBegins

// getter returns the function of lib that picks an output, without its `lib.`.
func (p *pass) getter(output string) string {
	name := map[string]string{"bin": "getBin", "dev": "getDev", "lib": "getLib", "include": "getInclude", "static": "getStatic"}[output]
	switch {
	case name != "" && catalog.Has(catalog.Lib, name, p.target.Release):
		return name
	case output == "include":
		return "getDev"
	}
	return `getOutput "` + output + `"`
}

// getterFor returns the getter for a file that lies in an output, or "" for the default output.
func (p *pass) getterFor(home catalog.Location) string {
	switch {
	case home.Output == "out":
		return ""
	case home.Path == "include" || strings.HasPrefix(home.Path, "include/"):
		return p.getter("include")
	}
	return p.getter(home.Output)
}

// joinOutputs returns the outputs that a join takes to hold all of a component. Before 25.11, the
// stubs output would put a libcuda.so in the join's lib, where it hides the real driver.
func (p *pass) joinOutputs() []string {
	if p.target.Release < catalog.IncludeLayoutBegins {
		return []string{"bin", "dev", "lib", "static"}
	}
	return []string{"bin", "dev", "include", "lib", "static", "stubs"}
}

// joinGetter is getter for a join, where getStatic would fall back to lib, and not to what upstream's holds.
func (p *pass) joinGetter(output string) string {
	if output == "static" {
		return `getOutput "static"`
	}
	return p.getter(output)
}

// picks returns a list element for each of some outputs of a package.
func (p *pass) picks(lib, pkg string, outputs []string) []string {
	items := make([]string, len(outputs))
	for i, output := range outputs {
		items[i] = fmt.Sprintf("(%s.%s %s)", lib, p.joinGetter(output), pkg)
	}
	return items
}

// allOutputs returns the start of a call that takes a list of components to all their outputs.
func (p *pass) allOutputs(lib string) string {
	return p.mapper(lib, p.joinOutputs(), false) + " "
}

// mapper returns the function that takes a list of packages to some outputs of each, and with keeps set to the packages too.
func (p *pass) mapper(lib string, outputs []string, keeps bool) string {
	// The parameter must not hide the variable that lib is taken from.
	param := "p"
	if variable, _, _ := strings.Cut(lib, "."); variable == param {
		param = "package"
	}
	items := p.picks(lib, param, outputs)
	if keeps {
		items = append([]string{param}, items...)
	}
	return lib + ".concatMap (" + param + ": " + listOf(items) + ")"
}

// listOf writes a list as nixfmt does.
func listOf(items []string) string {
	if len(items) == 1 && !strings.Contains(items[0], "#") {
		return "[ " + items[0] + " ]"
	}
	return "[\n" + indented(strings.Join(items, "\n")) + "\n]"
}

func indented(code string) string { return "  " + strings.ReplaceAll(code, "\n", "\n  ") }

// cudaSet spells the members of a CUDA package set.
type cudaSet struct {
	*pass
	code string
	// with, if set, is a place under `with code;`, where members go by their bare names.
	with nixparse.Node
}

func (s cudaSet) member(name string) string {
	if s.with != nil && s.file.Scopes.Lookup(s.with, name).Binding == nil {
		return name
	}
	return s.code + "." + name
}

// component returns simple code for a component, with its older name to fall back on if the user may need that.
func (s cudaSet) component(component *catalog.Component) string {
	name := component.NameOn(s.target.Release)
	if older := component.NameOn(oldestAssumed); s.target.Assumed && older != name {
		return "(" + s.code + "." + name + " or " + s.member(older) + ")"
	}
	return s.member(name)
}

// inRange returns the test that the set's CUDA has a component.
func (s cudaSet) inRange(lib string, cuda catalog.VersionRange, possible []catalog.Version) string {
	atLeast := func(version catalog.Version) string {
		text := strings.TrimSuffix(version.String(), ".0")
		if s.target.Release < catalog.CUDAAtLeastBegins {
			return fmt.Sprintf("%s.versionAtLeast %s %q", lib, s.member("cudaMajorMinorVersion"), text)
		}
		return fmt.Sprintf("%s %q", s.member("cudaAtLeast"), text)
	}
	var tests []string
	if slices.ContainsFunc(possible, func(v catalog.Version) bool { return v.Compare(cuda.From) < 0 }) {
		tests = append(tests, atLeast(cuda.From))
	}
	if !cuda.Until.IsZero() && slices.ContainsFunc(possible, func(v catalog.Version) bool { return v.Compare(cuda.Until) >= 0 }) {
		tests = append(tests, "!"+atLeast(cuda.Until))
	}
	return strings.Join(tests, " && ")
}

// possibleCUDA returns the versions with components that a package may have on the target.
func (p *pass) possibleCUDA(pins ...catalog.Version) []catalog.Version {
	var possible []catalog.Version
	for _, pin := range pins {
		if pin.HasMinor {
			possible = append(possible, pin)
			continue
		}
		for _, version := range catalog.CUDAOn(p.target.Release).Versions {
			if version.Compare(catalog.FirstRedistCUDA()) >= 0 && (pin.IsZero() || pin.Matches(version)) {
				possible = append(possible, version)
			}
		}
	}
	return possible
}

// lib returns code for lib at a place, from the nixpkgs of a value.
func (p *pass) lib(fix *rewrite.Fix, at nixparse.Node, near origin.Value) (string, error) {
	return p.need().Name(fix, p.place(at, near), "lib")
}

// isStorePath reports whether e is the string of a package, on which no getter works.
func (p *pass) isStorePath(e nixparse.Expr) bool {
	return origin.LastName(p.file.Expand(e)) == "outPath"
}

// barePackage returns the code within e that is the package before any output was chosen.
func (p *pass) barePackage(e nixparse.Expr) (origin.Ref, bool) {
	e = nixparse.Unparen(e)
	if p.file.Of(e).IsBare() && !p.isStorePath(e) {
		return origin.Ref{Expr: e}, true
	}
	switch e := e.(type) {
	case *nixparse.Apply:
		last := len(e.Args) - 1
		if _, isGetter := p.file.Getter(e.Func, e.Args[:last]); isGetter {
			return p.barePackage(e.Args[last])
		}
	case *nixparse.Select:
		depth := len(e.Path) - 1
		if value, _ := p.file.Prefix(e, depth); depth > 0 && !value.IsBare() {
			depth--
		}
		if depth == 0 {
			return p.barePackage(e.Subject)
		}
		value, code := p.file.Prefix(e, depth)
		_, isPackage := value.Package()
		return code, isPackage && value.IsBare()
	}
	return origin.Ref{}, false
}

// spellBare returns simple code for the package of e before any output was chosen, as a place can have it.
func (p *pass) spellBare(e nixparse.Expr, at nixparse.Node) (string, error) {
	if code, ok := p.barePackage(e); ok {
		if text, ok := p.file.Spell(code, at); ok {
			return text, nil
		}
	}
	value := p.file.Of(e)
	if holder, ok := p.file.Spell(value.Holder, at); ok && !value.Overridden && !value.IsArgument {
		return holder + "." + value.Name(), nil
	}
	return "", fmt.Errorf("the package `%s` itself has no name at %s; bind it in a let, then fix again", value.Name(), p.finder.Where(p.file, at))
}
