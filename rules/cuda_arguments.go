package rules

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
)

var cudaArguments = &Rule{
	Name:    "cuda-arguments",
	Summary: "cudnn, nccl or cutensor as an argument, which callPackage cannot supply",
	Class:   Migration,
	Explanation: "Since 22.05, `cudnn`, `nccl` and `cutensor` are only in `cudaPackages`. As arguments they make\n" +
		"callPackage fail or, with `? null`, silently stay null.\n\n" +
		"The fix takes one `cudaPackages` argument and inherits them from it. `cudatoolkit` goes with them,\n" +
		"and whenever the function takes `cudaPackages`, so that versions cannot mix. Callers change too:\n" +
		"`cudatoolkit = cudatoolkit_11_8` becomes `cudaPackages = cudaPackages_11_8`. If the target lacks\n" +
		"that version, or pins disagree, the fix is declined until `--cuda` settles it.\n\n" +
		"Null tests go from assertions only. One that selects behaviour outside a CUDA guard, or a caller\n" +
		"that passes null, makes the argument a switch, and the fix is declined. Nothing is reported where\n" +
		"a CUDA package set calls the function, the default comes from `cudaPackages`, or the project\n" +
		"supplies a package of its own.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, cudatoolkit, cudnn }:\n\nstdenv.mkDerivation {\n  name = \"demo\";\n  buildInputs = [ cudatoolkit cudnn ];\n}\n",
		After: "{ stdenv, cudaPackages }:\n\nlet\n  inherit (cudaPackages) cudatoolkit cudnn;\nin\n" +
			"stdenv.mkDerivation {\n  name = \"demo\";\n  buildInputs = [ cudatoolkit cudnn ];\n}\n",
	},
	check: checkCUDAArguments,
}

// checkCUDAArguments rewrites
//
//	{ cudnn, nccl ? null }: …         =>  { cudaPackages }: let inherit (cudaPackages) cudnn nccl; in …
//	{ cudatoolkit, cudaPackages }: …  =>  { cudaPackages }: let inherit (cudaPackages) cudatoolkit; in …
//
// and has the callers pass the package set. `cudatoolkit` alone is no finding, since callPackage still supplies it.
//
// The fix is declined where
//   - a caller or an override is out of view, since it may pass the old argument;
//   - the callers' pins disagree, or the target lacks one, since a version never changes unasked;
//   - null selects behaviour, since the argument would no longer be a switch.
func checkCUDAArguments(p *pass) {
	done := map[callers.Function]bool{}
	for _, formal := range p.code.Formals() {
		if !slices.Contains(derivation.CUDAArguments, formal.Name) {
			continue
		}
		if fn := callers.FunctionOf(p.file, formal); !done[fn] {
			done[fn] = true
			checkCUDAFunction(p, fn)
		}
	}
}

func checkCUDAFunction(p *pass, fn callers.Function) {
	// changes reports whether the fix is to take an argument away.
	changes := func(formal *nixparse.Formal) bool {
		return p.code.IsNixpkgs(p.code.AboutPackage(formal)) && !p.suppressed(formal)
	}
	toolkit := fn.Formal("cudatoolkit")
	takesSet := fn.Formal("cudaPackages") != nil && len(p.file.UsesOf(fn.Formal("cudaPackages"))) > 0
	onlyToolkit := true
	var legacy []*nixparse.Formal
	for _, name := range derivation.CUDAArguments[1:] {
		if formal := fn.Formal(name); formal != nil && isLegacyArgument(p, formal) {
			legacy = append(legacy, formal)
			takesSet = takesSet || len(p.file.UsesOf(formal)) > 0 && changes(formal)
			onlyToolkit = onlyToolkit && !p.code.IsNixpkgs(p.code.AboutPackage(formal))
		}
	}
	if toolkit != nil && takesSet && isLegacyArgument(p, toolkit) {
		legacy = append(legacy, toolkit)
	}
	var names []string
	for _, formal := range legacy {
		if changes(formal) {
			names = append(names, formal.Name)
		}
	}
	plan := func(fix *rewrite.Fix) error { return p.need().ConvertArguments(fix, fn, names) }
	for _, formal := range legacy {
		finding := Finding{
			about:    p.code.AboutPackage(formal),
			Severity: errorIf(p.facts.Release >= catalog.CUDAPackagesBegin),
			Message:  fmt.Sprintf("callPackage cannot supply `%s` from 22.05 on", formal.Name),
			Help:     fmt.Sprintf("take `cudaPackages` as the argument, and `inherit (cudaPackages) %s`", formal.Name),
			plan:     plan,
		}
		if formal == toolkit {
			finding.Severity, finding.Message = Warning, "`cudatoolkit` may be of another CUDA version than `cudaPackages`"
		}
		if formal != toolkit || onlyToolkit {
			p.report(formal.Span(), finding)
		}
	}
}

// isLegacyArgument reports whether an argument asks nixpkgs' top level for a CUDA package.
func isLegacyArgument(p *pass, formal *nixparse.Formal) bool {
	fn := callers.FunctionOf(p.file, formal)
	pkg, isPackage := p.file.OfBinding(p.file.Scopes.Declared(fn.Lambda, formal.Name)).Package()
	return isPackage && !pkg.InSet && !p.code.Sources(p.code.AboutPackage(formal)).IsFromCUDAScope()
}
