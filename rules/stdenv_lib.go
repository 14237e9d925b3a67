package rules

import (
	"errors"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

var stdenvLib = &Rule{
	Name:    "stdenv-lib",
	Summary: "lib reached through a stdenv",
	Class:   Equivalent,
	Explanation: "`stdenv.lib` warns on 21.05 and is gone since 21.11. This finds every route to it:\n" +
		"`stdenv.lib`, `pkgs.clangStdenv.lib`, `inherit (stdenv) lib`, and a `lib` that comes from\n" +
		"`with stdenv;`. `stdenv.cc.cc.lib` is something else and is left alone.\n\n" +
		"The fix uses the `lib` in scope, else `pkgs.lib`, else adds the argument and passes it in the\n" +
		"calls that do not use callPackage. Where `lib` means something else, nixpkgs' gets a second\n" +
		"name. In a nixpkgs checkout, a function whose callers cannot be changed imports `lib` by its\n" +
		"path. An unused `stdenv` argument stays, since callers and overrides may pass it.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, fetchurl, zlib }:\n\nstdenv.mkDerivation {\n  name = \"demo\";\n  meta.license = stdenv.lib.licenses.mit;\n}\n",
		After:   "{ stdenv, lib, fetchurl, zlib }:\n\nstdenv.mkDerivation {\n  name = \"demo\";\n  meta.license = lib.licenses.mit;\n}\n",
	},
	check:           checkStdenvLib,
	checksEveryFile: true,
}

// checkStdenvLib rewrites
//
//	stdenv.lib               =>  lib
//	inherit (stdenv) lib;    =>  inherit lib;
//	with stdenv; lib         =>  with stdenv; lib     with a `lib` bound outside
//
// `stdenv.lib or other` is left alone, since the code has chosen its fallback. The fix is declined
// under an inner `with` that may supply `lib`, and where a caller would have to pass `lib` but cannot be changed.
func checkStdenvLib(p *pass) {
	for _, attr := range p.file.Attrs {
		if attr.Name != "lib" && !attr.Dynamic {
			continue
		}
		if origin.IsReference(attr) {
			checkLibFromWith(p, attr)
		} else if stdenv, code, ok := p.file.Subject(attr); ok && (stdenv.IsStdenv() || isInnerParameter(p.file, stdenv)) {
			if name, _ := p.file.NameOf(attr); name == "lib" {
				checkLibAttribute(p, attr, stdenv, code)
			}
		}
	}
	// Most files take lib as an argument, and then no `with` can supply it.
	if takesLib(p.file.Root) {
		return
	}
	for _, variable := range p.file.Vars {
		if variable.Name == "lib" {
			checkLibFromWith(p, variable)
		}
	}
}

func takesLib(e nixparse.Expr) bool {
	function, ok := e.(*nixparse.Lambda)
	return ok && function.Formals != nil && slices.ContainsFunc(function.Formals.Items, func(f *nixparse.Formal) bool { return f.Name == "lib" })
}

// isInnerParameter reports whether a value is the plain parameter of a function within the file, which its calls may give a stdenv.
func isInnerParameter(file *origin.File, value origin.Value) bool {
	if !value.IsArgument || value.Kind != origin.Unknown {
		return false
	}
	lambda, _ := value.Argument.Owner.(*nixparse.Lambda)
	return lambda.Formals == nil && !file.IsEntry(lambda)
}

func reportStdenvLib(p *pass, span nixparse.Span, stdenv origin.Ref, plan func(*rewrite.Fix) error) {
	use := resolve.UseOf(p.file, stdenv)
	use.Question, use.Tentative = resolve.Stdenv, !p.file.OfRef(stdenv).IsStdenv()
	finding := Finding{Severity: Warning, Message: "`stdenv.lib` is deprecated, and gone from 21.11 on", Help: "use `lib` itself", plan: plan}
	if p.facts.Release >= catalog.StdenvLibRemoved {
		finding.Severity, finding.Message = Error, "`stdenv.lib` is gone since 21.11"
	}
	finding.about = []resolve.Use{use}
	p.report(span, finding)
}

func checkLibAttribute(p *pass, attr *nixparse.Attr, stdenv origin.Value, code origin.Ref) {
	selection, isSelected := attr.Parent().(*nixparse.Select)
	if !isSelected {
		reportStdenvLib(p, attr.Span(), code, func(fix *rewrite.Fix) error { return redefineLib(p, fix, attr, attr, stdenv) })
		return
	}
	isLast := slices.Index(selection.Path, attr) == len(selection.Path)-1
	// With a fallback of its own, the code has chosen what it wants where stdenv.lib is gone.
	if isLast && selection.Default != nil && !p.file.Of(selection.Default).Is("lib") {
		return
	}
	span := nixparse.Span{Start: code.Span().Start, End: attr.Span().End}
	reportStdenvLib(p, span, code, func(fix *rewrite.Fix) error {
		if isLast {
			return replaceByLib(p, fix, selection, stdenv)
		}
		lib, err := p.need().Lib(fix, selection, stdenv)
		p.edit(fix).ReplacePrefix(span, lib)
		return err
	})
}

func checkLibFromWith(p *pass, ref nixparse.Node) {
	if p.file.Scopes.Resolve(ref).With == nil {
		return
	}
	lib := p.file.Lookup(ref, "lib")
	if !lib.Is("lib") || !p.file.OfRef(lib.Holder).IsStdenv() {
		return
	}
	reportStdenvLib(p, ref.Span(), lib.Holder, func(fix *rewrite.Fix) error {
		if lib.Doubtful {
			return errors.New("an inner `with` may supply this `lib` instead; say which one is meant")
		}
		if variable, ok := ref.(*nixparse.Var); ok {
			return replaceByLib(p, fix, variable, lib)
		}
		name, _ := ref.(*nixparse.Attr)
		return redefineLib(p, fix, name, name, lib)
	})
}

// replaceByLib puts lib in the place of an expression, which may be all that defines a `lib`.
func replaceByLib(p *pass, fix *rewrite.Fix, old nixparse.Expr, near origin.Value) error {
	switch parent := origin.Around(old).Parent().(type) {
	case *nixparse.Assign:
		if len(parent.Path) == 1 && parent.Path[0].Name == "lib" {
			return redefineLib(p, fix, parent.Path[0], old, near)
		}
	case *nixparse.Formal:
		if parent.Name == "lib" {
			return replaceLibDefault(p, fix, parent, near)
		}
	}
	lib, err := p.need().Lib(fix, old, near)
	p.edit(fix).Replace(old, lib, rewrite.Simple)
	return err
}

// redefineLib mends `lib = stdenv.lib;` and `inherit (stdenv) lib;`, neither of which may become `lib = lib;`.
func redefineLib(p *pass, fix *rewrite.Fix, name *nixparse.Attr, at nixparse.Node, near origin.Value) error {
	owner := name.Parent().Parent()
	place := p.need().PlaceAt(at, near)
	if p.file.Scopes.Declared(owner, "lib") != nil {
		place.Outside = owner
	}
	lib, err := p.need().Name(fix, place, "lib")
	if err != nil {
		return err
	}
	edit := p.edit(fix)
	edit.Rebind("lib")
	_, inLet := owner.(*nixparse.Let)
	// If the lib outside comes from a `with`, the binding is what shields its uses from inner ones.
	if inLet && lib == "lib" && !p.file.OfRef(p.file.Lookup(owner, "lib").Holder).Is() {
		edit.RemoveDefinition(name)
	} else {
		edit.Redefine(name, "lib", rewrite.Binding("lib", lib))
	}
	return nil
}

// replaceLibDefault mends `lib ? stdenv.lib`.
func replaceLibDefault(p *pass, fix *rewrite.Fix, formal *nixparse.Formal, near origin.Value) error {
	place := p.need().PlaceAt(formal.Default, near)
	if lib, ok := p.need().InScope(place, "lib"); ok {
		p.edit(fix).Replace(formal.Default, lib, rewrite.Simple)
		return nil
	}
	if root, ok := p.file.Spell(near.Root, formal.Default); ok {
		p.edit(fix).Replace(formal.Default, root+".lib", rewrite.Simple)
		return nil
	}
	return p.need().Mandatory(fix, p.file, p.file.Scopes.Lookup(formal.Default, "lib").Binding)
}
