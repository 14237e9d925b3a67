package rules

import (
	"fmt"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
)

var monolithicToolkit = &Rule{
	Name:         "monolithic-toolkit",
	Summary:      "Any other use of cudatoolkit",
	Class:        Migration,
	OffByDefault: true,
	Explanation: "`cudatoolkit` still works, but pulls some twenty components into a build and often into its\n" +
		"closure, and the nixpkgs manual discourages it. This finds every use that no other rule does.\n\n" +
		"Where a path names a file, such as `bin/nvcc` or `nvvm/libdevice`, the fix points at its component.\n" +
		"Elsewhere it takes the components that the package's sources and the expression itself need. Among the\n" +
		"inputs, `cuda_nvcc` becomes a native input and the libraries host inputs, under the toolkit's conditions.\n" +
		"A root such as `CUDA_HOME` gets a join of them, and a run path their libraries. TensorFlow and JAX need\n" +
		"no sources: a build gets nixpkgs' list, and a TensorFlow wheel the libraries that its version loads.\n\n" +
		"The sources are a local `src`, those of `--source`, or those that `--fetch-sources` has Nix fetch. Where\n" +
		"they are not wholly in view, the fix is declined, and the summary shows the components that are known.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ cudaPackages }:\n{\n  NVCC = \"${cudaPackages.cudatoolkit}/bin/nvcc\";\n}\n",
		After:   "{ cudaPackages }:\n{\n  NVCC = \"${cudaPackages.cuda_nvcc}/bin/nvcc\";\n}\n",
	},
	check: checkMonolithicToolkit,
}

// checkMonolithicToolkit reports each use of the toolkit's files, and rewrites
//
//	"${cudatoolkit}/bin/nvcc"          =>  "${cudaPackages.cuda_nvcc}/bin/nvcc"
//	buildInputs = [ cudatoolkit ]      =>  nativeBuildInputs = [ cuda_nvcc ]; buildInputs = [ cuda_cudart … ]
//	makeLibraryPath [ cudatoolkit ]    =>  makeLibraryPath [ cuda_cudart … ]
//	--set-rpath ${cudatoolkit}/lib     =>  --set-rpath ${lib.makeLibraryPath cudaLibraries}
//	CUDA_HOME = cudatoolkit            =>  CUDA_HOME = cudatoolkitDevMerged
//
// It leaves out joins of the toolkit and paths into folders that are gone, which are broken and not
// merely large. There is no fix for a toolkit that is propagated, handed on or left to the installed
// program, since the sources do not say what others do with it.
func checkMonolithicToolkit(p *pass) {
	if p.facts.Release < catalog.CUDAPackagesBegin {
		return
	}
	for _, pkg := range p.code.Packages() {
		if !pkg.IsToolkit() || !usesFiles(p, pkg) || p.code.IsInToolkitJoin(pkg) {
			continue
		}
		use := p.code.ToolkitUseOf(pkg)
		if _, moved := p.code.MovedPath(pkg, use.Use.Path); moved && p.facts.Release >= catalog.RedistToolkitBegins {
			continue
		}
		finding := Finding{
			about:    p.code.AboutPackage(pkg.Expr),
			Severity: Warning,
			Message:  "`cudatoolkit` brings in the whole toolkit",
			Help:     "take only the components of `cudaPackages` that are needed",
		}
		if use.Role != derivation.NoRole {
			finding.plan = func(fix *rewrite.Fix) error { return replaceToolkit(p, fix, use) }
		}
		if file, owner, ok := p.code.SoleOwner(use); ok {
			finding.Help = fmt.Sprintf("`%s` is in `cudaPackages.%s`", file, p.facts.MemberName(owner.Component.Name))
			// A file that moves between components with the CUDA version needs a join.
			if p.code.HoldsThroughout(owner.CUDA, pkg.CUDA) {
				finding.plan = func(fix *rewrite.Fix) error {
					return p.emit().PointAtComponent(fix, pkg, use.Use, owner.Component, file)
				}
			}
		}
		p.report(pkg.Span(), finding)
	}
}

func replaceToolkit(p *pass, fix *rewrite.Fix, use derivation.ToolkitUse) error {
	inference, err := p.code.StandIns(p.project.scanSource, use, p.emit().PossibleCUDA(use.Value))
	if err != nil {
		return err
	}
	noteInference(p, fix, inference)
	return p.emit().ReplaceToolkit(fix, use, inference)
}

// usesFiles reports whether a use wants more than the package's name, version or presence.
func usesFiles(p *pass, pkg *derivation.PackageUse) bool {
	if test, _ := guard.NullTest(p.file, pkg.Expr); test != nil {
		return false
	}
	switch parent := pkg.Parent().(type) {
	case *nixparse.Select, *nixparse.HasAttr:
		return false
	case *nixparse.Paren:
		_, isSource := parent.Parent().(*nixparse.Inherit)
		return !isSource
	case *nixparse.Assign:
		// An alias is reported where it is used.
		_, inLet := parent.Parent().(*nixparse.Let)
		return !inLet
	}
	return true
}
