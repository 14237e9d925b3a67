package rules

import (
	"cmp"
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var toolkitPath = &Rule{
	Name:    "toolkit-path",
	Summary: "A path into cudatoolkit that the redist toolkit lacks",
	Class:   Migration,
	Explanation: "From 24.05, `cudatoolkit` is a join of redist components and has no `lib64`, `targets` or\n" +
		"`extras/CUPTI` folder, and from 25.11 that of CUDA 12 has no `nvvm/lib64`. A path into one still\n" +
		"evaluates, and finds nothing. That goes too for a path below a variable of the shell or of Make, such\n" +
		"as `$CUDA_PATH/lib64`, that the same script or its derivation sets to the toolkit.\n\n" +
		"The fix points at the component that holds the file or, for a folder that many share, at the\n" +
		"toolkit's `lib` or `include`. A variable stays wherever it can. The fix is declined if the variable is\n" +
		"set twice, under a condition that the path is not under, or to a package that may be null.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ lib, cudaPackages }:\n{\n  LD_LIBRARY_PATH = \"${cudaPackages.cudatoolkit}/extras/CUPTI/lib64\";\n}\n",
		After:   "{ lib, cudaPackages }:\n{\n  LD_LIBRARY_PATH = \"${lib.getLib cudaPackages.cuda_cupti}/lib\";\n}\n",
	},
	check: checkToolkitPaths,
}

// checkToolkitPaths rewrites
//
//	"${cudatoolkit}/lib64"                  =>  "${cudatoolkit}/lib"
//	"${cudatoolkit}/targets/${system}/lib"  =>  "${cudatoolkit}/lib"
//	cudatoolkit + "/extras/CUPTI/lib64"     =>  lib.getLib cudaPackages.cuda_cupti + "/lib"
//	"$CUDA_PATH/lib64"                      =>  "$CUDA_PATH/lib"
//
// A toolkit that is pinned to a version from before the components still has these folders, and a
// member of a toolkit join goes with the join. The fix is declined if the path goes on elsewhere, since
// the rest may have to change too.
func checkToolkitPaths(p *pass) {
	if p.facts.Release < catalog.RedistToolkitBegins {
		return
	}
	for _, pkg := range p.code.Packages() {
		if !pkg.IsToolkit() {
			continue
		}
		use := usage.Of(p.file, pkg.Expr)
		finding, isWrong := judgeToolkitPath(p, pkg, use, func(fix *rewrite.Fix, component *catalog.Component, path string) error {
			if component != nil {
				return p.emit().PointAtComponent(fix, pkg, use, component, path)
			}
			return p.emit().PointIntoToolkit(fix, pkg, use, path)
		})
		if isWrong && !p.code.IsInToolkitJoin(pkg) {
			p.report(nixparse.Span{Start: pkg.Span().Start, End: max(pkg.Span().End, use.PathSpan.End)}, finding)
		}
	}
	for _, v := range p.code.VariablePaths() {
		if v.Package == nil || !v.Package.IsToolkit() {
			continue
		}
		finding, isWrong := judgeToolkitPath(p, v.Package, v.Use, func(fix *rewrite.Fix, component *catalog.Component, path string) error {
			if moved, _ := p.code.MovedPath(v.Package, v.Path); moved.Component == nil && p.code.ToolkitHolds(component, path) {
				component = nil
			}
			return p.emit().PointVariableIntoToolkit(fix, v, component, path)
		})
		if isWrong {
			p.report(v.Span(), belowVariable(p, v, finding))
		}
	}
}

// pathMender has a path lead to its new place: in a component or, if that is nil, in the toolkit.
type pathMender func(fix *rewrite.Fix, component *catalog.Component, path string) error

func judgeToolkitPath(p *pass, pkg *derivation.PackageUse, use usage.Use, mend pathMender) (Finding, bool) {
	moved, ok := p.code.MovedPath(pkg, use.Path)
	if !ok || p.code.IsRunfile(pkg) {
		return Finding{}, false
	}
	finding := Finding{
		about:    p.code.AboutPackage(pkg.Source()),
		Severity: Error,
		Message:  fmt.Sprintf("`cudatoolkit` has no `%s` folder from %s on", moved.Folder, moved.Since),
		Help:     fmt.Sprintf("its files are in `%s`", strings.TrimSuffix("${cudatoolkit}/"+moved.Path, "/")),
	}
	component := moved.Component
	owner, isOwned := catalog.OwnerOf(moved.Path, pkg.CUDA)
	neverMoves := isOwned && owner.CUDA == (catalog.VersionRange{})
	if neverMoves && owner.Source.Verified && !derivation.IsCutShort(p.file, use) {
		component = cmp.Or(component, owner.Component)
	}
	switch _, known := p.code.HomeOf(component, moved.Path); {
	case !moved.Source.Verified || use.PathSpan == nixparse.Span{}:
	case isOpenEnded(p.file, use, moved):
		finding.plan = decline("the rest of the path is not written here, and may have to change too; mend it by hand")
	case known:
		finding.Help = fmt.Sprintf("its files are in `cudaPackages.%s`", p.facts.MemberName(component.Name))
		finding.plan = func(fix *rewrite.Fix) error { return mend(fix, component, moved.Path) }
	default:
		finding.plan = func(fix *rewrite.Fix) error { return mend(fix, nil, moved.Path) }
	}
	return finding, true
}

// isOpenEnded reports whether a path stops before the folders that have moved are all named.
func isOpenEnded(file *origin.File, use usage.Use, moved catalog.Moved) bool {
	if moved.Path != "" {
		isWholeFolder := moved.Path == "include" || moved.Path == "lib" && strings.HasSuffix(use.Path, "64")
		return derivation.IsCutShort(file, use) && moved.Component != nil && !isWholeFolder
	}
	if derivation.IsContinued(file, use) || strings.TrimSuffix(use.Path, "/") == "targets" {
		return true
	}
	// A name for CUPTI's folder is likely to get a lib64 appended.
	if moved.Component == nil || use.Interpolation == nil || use.Interpolation.Parent().Span().End != use.PathSpan.End+1 {
		return false
	}
	quoted, _ := use.Interpolation.Parent().(*nixparse.String)
	switch parent := origin.Around(quoted).Parent().(type) {
	case *nixparse.Operation:
		return true
	case *nixparse.Assign:
		binding := file.Scopes.Declared(parent.Parent(), parent.Path[0].Name)
		return binding != nil && len(file.Scopes.Uses(binding)) > 0
	}
	return false
}
