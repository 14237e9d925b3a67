package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
)

var hostCompiler = &Rule{
	Name:    "host-compiler",
	Summary: "A gcc beside nvcc that the target lacks, or that its CUDA refuses",
	Class:   Migration,
	Explanation: "nvcc accepts only some versions of gcc, so shells and packages pin one, such as `gcc12` or\n" +
		"`gcc12Stdenv`. nixpkgs later drops it, or the CUDA version changes. This finds such a pin in a\n" +
		"derivation, shell or module that has `cuda_nvcc` or the toolkit, and as the `stdenv` that is passed to\n" +
		"such a package. The plain `gcc` and `pkgs.stdenv.cc` count only where nvcc is told to use it, as by\n" +
		"`CUDAHOSTCXX` or `-ccbin`.\n\n" +
		"The fix takes `backendStdenv`, or its `cc`, from the package set of that nvcc, which knows a gcc\n" +
		"that suits it. Where nvcc is under a condition such as `cudaSupport`, so is the new compiler, and\n" +
		"the build without CUDA keeps the old one. The fix is declined if a build without nvcc shares the\n" +
		"pin, if the pin serves two CUDA versions or is passed to another package, or if a path names its version.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ gcc12Stdenv, cudaPackages }:\ngcc12Stdenv.mkDerivation {\n  name = \"demo\";\n  nativeBuildInputs = [ cudaPackages.cuda_nvcc ];\n}\n",
		After:   "{ cudaPackages }:\ncudaPackages.backendStdenv.mkDerivation {\n  name = \"demo\";\n  nativeBuildInputs = [ cudaPackages.cuda_nvcc ];\n}\n",
	},
	check: checkHostCompiler,
}

// checkHostCompiler rewrites, beside nvcc,
//
//	gcc12Stdenv  =>  cudaPackages.backendStdenv
//	pkgs.gcc12   =>  pkgs.cudaPackages.backendStdenv.cc
//	gcc15Stdenv  =>  if cudaSupport then cudaPackages.backendStdenv else gcc15Stdenv     if nvcc is under cudaSupport
//
// A gcc that nvcc refuses is an error only where nvcc is told to use it, since nixpkgs' nvcc otherwise finds its own.
func checkHostCompiler(p *pass) {
	for _, gcc := range p.code.HostCompilers() {
		suffix := ".cc"
		if gcc.IsStdenv {
			suffix = ""
		}
		finding := Finding{
			about:    p.code.AboutAttribute(gcc.AttributeUse),
			Severity: Error,
			Message:  p.code.Fate(gcc.AttributeUse),
			Help:     fmt.Sprintf("use `cudaPackages.backendStdenv%s`, which suits the nvcc of its package set", suffix),
			plan:     func(fix *rewrite.Fix) error { return replaceCompiler(p, fix, gcc, suffix) },
		}
		if newest, isRefused := catalog.NewestGCC(gcc.RefusedBy); isRefused {
			finding.Message = fmt.Sprintf("`%s` has gcc %d, and the nvcc of CUDA %s accepts none newer than %d", gcc.Name, gcc.Major, gcc.RefusedBy, newest)
			finding.Severity = errorIf(slices.ContainsFunc(gcc.Uses, func(use derivation.CompilerUse) bool { return p.code.IsGivenToNVCC(use.Node) }))
		}
		if p.facts.Release < catalog.BackendStdenvBegins {
			finding.Help, finding.plan = "use a gcc that the target has and its nvcc accepts", nil
		}
		p.report(gcc.Span(), finding)
	}
}

func replaceCompiler(p *pass, fix *rewrite.Fix, gcc derivation.HostCompiler, suffix string) error {
	var gone []nixparse.Node
	for _, use := range gcc.Uses {
		if use.IsPassed {
			return errors.New("it is passed to another package; pass the `backendStdenv` of the CUDA set that this package gets, where CUDA is on")
		}
		if p.code.NamesVersion(use, gcc.Major) {
			return fmt.Errorf("a path beside it names gcc %d, which another compiler would lack; change both by hand", gcc.Major)
		}
		if use.IsShared {
			return errors.New("a build without nvcc has this compiler too; give the two their own, then fix again")
		}
		if origin.BoundName(use.Node) == "backendStdenv" {
			return errors.New("it is given as `backendStdenv`; remove that binding, and the package set chooses a gcc that suits its nvcc")
		}
		// Of `pkgs.gcc12.cc`, only the start is the compiler.
		span, selection := use.Span(), (*nixparse.Select)(nil)
		if outer, ok := use.Node.(*nixparse.Select); ok && outer.Path[len(outer.Path)-1] != gcc.Node {
			span.End, selection = gcc.Span().End, outer
		}
		near := p.file.Attribute(gcc.Set, gcc.Holder, gcc.Name)
		if gcc.Holder.Expr == nil {
			near = p.file.Lookup(use.Node, gcc.Name)
		}
		code, form, err := p.emit().BackendStdenv(fix, use.Builds, use.Node, near, suffix, p.file.Source[span.Start:span.End])
		if err != nil {
			return err
		}
		// A copy of such a condition would be one more use to replace, without end.
		if strings.Count(code, gcc.Name) > 1 {
			return errors.New("the condition on nvcc depends on this compiler; change it by hand")
		}
		if form == rewrite.Simple {
			gone = append(gone, use.Node)
		} else if selection != nil || origin.NameGivenBy(use.Node) != nil {
			code = "(" + code + ")"
		}
		if form != rewrite.Simple && gcc.RefusedBy.IsZero() {
			p.edit(fix).Note(fmt.Sprintf("the build without CUDA still asks for %s, which nixpkgs %s lacks", gcc.Name, p.facts.Release))
		}
		if attr, isInherited := use.Node.(*nixparse.Attr); isInherited {
			p.edit(fix).Rebind(attr.Name)
			p.edit(fix).Redefine(attr, attr.Name, rewrite.Binding(attr.Name, code))
		} else if e, _ := use.Node.(nixparse.Expr); selection == nil {
			p.edit(fix).Replace(e, code, form)
		} else {
			p.edit(fix).ReplacePrefix(span, code)
		}
	}
	if _, binds := p.code.UsesOf(gcc.AttributeUse); binds {
		p.need().DropUnused(fix, gcc.Node, gone)
	}
	return nil
}
