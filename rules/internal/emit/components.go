package emit

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/need"
	"tflint/rules/internal/usage"
)

// This file spells the components of a CUDA package set, and paths into them.

// cudaSet spells the members of a CUDA package set.
type cudaSet struct {
	*Writer
	code string
	// with, if set, is a place under `with code;`, where members go by their bare names.
	with nixparse.Node
}

func (s cudaSet) member(name string) string {
	if s.with != nil && s.File.Scopes.Lookup(s.with, name).Binding == nil {
		return name
	}
	return s.code + "." + name
}

// component returns simple code for a component, with its older name to fall back on if the user may need that.
func (s cudaSet) component(component *catalog.Component) string {
	name := s.Facts.MemberName(component.Name)
	if older := catalog.BuiltIn(need.OldestAssumed).MemberName(component.Name); s.Need.Assumed && older != name {
		return "(" + s.code + "." + name + " or " + s.member(older) + ")"
	}
	return s.member(name)
}

// inRange returns the test that the set's CUDA lies in a range, for those bounds that some possible version breaks.
func (s cudaSet) inRange(lib string, cuda catalog.VersionRange, possible []catalog.Version) string {
	atLeast := func(version catalog.Version) string {
		text := strings.TrimSuffix(version.String(), ".0")
		if s.Facts.Release < catalog.CUDAAtLeastBegins {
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

// PointAtComponent has a path into the toolkit start at the component that holds it.
func (w *Writer) PointAtComponent(fix *rewrite.Fix, pkg *derivation.PackageUse, use usage.Use, component *catalog.Component, path string) error {
	set, err := w.Need.SetOf(fix, pkg.Expr, w.Code.AboutPackage(pkg.Expr)[0], pkg.Value, true)
	if err != nil {
		return err
	}
	home, _ := w.Code.HomeOf(component, path)
	// lib.getExe' needs neither a path nor a getter.
	hasPath := use.PathSpan != (nixparse.Span{})
	code, form := cudaSet{Writer: w, code: set}.component(component), rewrite.Simple
	if getter := w.GetterFor(home); getter != "" && hasPath {
		lib, err := w.Need.Lib(fix, pkg.Expr, pkg.Value)
		if err != nil {
			return err
		}
		code, form = lib+"."+getter+" "+code, rewrite.Call
	} else if strings.HasSuffix(code, ")") {
		code, form = code[1:len(code)-1], rewrite.Fallback
	}
	w.edit(fix).Replace(pkg.Expr, code, form)
	if hasPath {
		w.edit(fix).Splice(use.PathSpan, "/"+home.Path)
	}
	need.DropAliases(fix, w.File, pkg.Expr)
	return nil
}

// PointIntoToolkit changes a path below the toolkit, for a folder that many components share.
func (w *Writer) PointIntoToolkit(fix *rewrite.Fix, pkg *derivation.PackageUse, use usage.Use, path string) error {
	if err := w.hasComponents(pkg); err != nil {
		return err
	}
	w.edit(fix).Splice(use.PathSpan, spellPath(use, path))
	if holdsToolkitPath(pkg, path) {
		return nil
	}
	code, err := w.spellBare(pkg.Expr, pkg.Expr)
	w.edit(fix).Replace(pkg.Expr, code, rewrite.Simple)
	return err
}

// hasComponents returns an error for a toolkit whose pin keeps it from being made of components, and so from their paths.
func (w *Writer) hasComponents(pkg *derivation.PackageUse) error {
	if _, err := w.Need.SetOf(new(rewrite.Fix), pkg.Source(), w.Code.AboutPackage(pkg.Source())[0], pkg.Value, true); need.IsPin(err) {
		return err
	}
	return nil
}

// spellPath returns the text that takes the place of a use's path.
func spellPath(use usage.Use, path string) string {
	if path == "" && !strings.HasSuffix(use.Path, "/") {
		return ""
	}
	return "/" + path
}

// holdsToolkitPath reports whether the output that a use takes of the toolkit has a path.
func holdsToolkitPath(pkg *derivation.PackageUse, path string) bool {
	return pkg.Value.IsBare() || strings.HasPrefix(path, "lib")
}
