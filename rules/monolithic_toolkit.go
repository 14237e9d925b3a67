package rules

import (
	"fmt"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/usage"
)

var monolithicToolkit = &Rule{
	Name:         "monolithic-toolkit",
	Summary:      "Any other use of cudatoolkit",
	Class:        Migration,
	OffByDefault: true,
	Explanation: "`cudatoolkit` still works, but pulls some twenty components into a build and often into its\n" +
		"closure, and the nixpkgs manual discourages it. This finds every use that no other rule does.\n\n" +
		"Where a path names a file, such as `bin/nvcc` or `nvvm/libdevice`, the fix points at its component.\n" +
		"Elsewhere, only a build can tell which components are needed.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ cudaPackages }:\n{\n  NVCC = \"${cudaPackages.cudatoolkit}/bin/nvcc\";\n}\n",
		After:   "{ cudaPackages }:\n{\n  NVCC = \"${cudaPackages.cuda_nvcc}/bin/nvcc\";\n}\n",
	},
	check: checkMonolithicToolkit,
}

// checkMonolithicToolkit reports each use of the toolkit's files, and rewrites
//
//	"${cudatoolkit}/bin/nvcc"  =>  "${cudaPackages.cuda_nvcc}/bin/nvcc"
//
// It leaves out joins of the toolkit and paths into folders that are gone, which are broken and not
// merely large. There is a fix only where the path is written whole and one component holds its file in
// every CUDA version that the code may get.
func checkMonolithicToolkit(p *pass) {
	if p.facts.Release < catalog.CUDAPackagesBegin {
		return
	}
	for _, pkg := range p.code.Packages() {
		if !pkg.IsToolkit() || !usesFiles(p, pkg) || p.code.IsInToolkitJoin(pkg) {
			continue
		}
		use := usage.Of(p.file, pkg.Expr)
		if _, moved := p.code.MovedPath(pkg, use.Path); moved && p.facts.Release >= catalog.RedistToolkitBegins {
			continue
		}
		finding := Finding{
			about:    p.code.AboutPackage(pkg.Expr),
			Severity: Warning,
			Message:  "`cudatoolkit` brings in the whole toolkit",
			Help:     "take only the components of `cudaPackages` that are needed",
		}
		owner, isOwned := catalog.OwnerOf(use.Path, pkg.CUDA)
		_, hasHome := p.code.HomeOf(owner.Component, use.Path)
		isWrittenWhole := use.PathSpan != (nixparse.Span{}) && !derivation.IsCutShort(p.file, use)
		if isOwned && owner.Source.Verified && hasHome && isWrittenWhole {
			finding.Help = fmt.Sprintf("`%s` is in `cudaPackages.%s`", use.Path, p.facts.MemberName(owner.Component.Name))
			// A file that moves between components with the CUDA version is the user's to place.
			if p.code.HoldsThroughout(owner.CUDA, pkg.CUDA) {
				finding.plan = func(fix *rewrite.Fix) error {
					return p.emit().PointAtComponent(fix, pkg, use, owner.Component, use.Path)
				}
			}
		}
		p.report(pkg.Span(), finding)
	}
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
