package rules

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var toolkitPath = &Rule{
	Name:    "toolkit-path",
	Summary: "A path into cudatoolkit that the redist toolkit lacks",
	Class:   Migration,
	Explanation: "From 24.05, `cudatoolkit` is a join of redist components and has no `lib64`, `targets` or\n" +
		"`extras/CUPTI` folder. A path into one still evaluates, and finds nothing.\n\n" +
		"The fix points at the component that holds the file or, for a folder that many share, at the\n" +
		"toolkit's `lib` or `include`.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ lib, cudaPackages }:\n{\n  LD_LIBRARY_PATH = \"${cudaPackages.cudatoolkit}/extras/CUPTI/lib64\";\n}\n",
		After:   "{ lib, cudaPackages }:\n{\n  LD_LIBRARY_PATH = \"${lib.getLib cudaPackages.cuda_cupti}/lib\";\n}\n",
	},
	check: checkToolkitPaths,
}

// checkToolkitPaths matches
//
//	"${cudatoolkit}/lib64"    "${cudatoolkit}/targets/${system}/lib"    cudatoolkit + "/extras/CUPTI"
func checkToolkitPaths(p *pass) {
	if p.target.Release < catalog.RedistToolkitBegins {
		return
	}
	for _, pkg := range p.cuda().packages {
		if !pkg.IsToolkit() {
			continue
		}
		use := usage.Of(p.file, pkg.Expr)
		moved, ok := catalog.MovedPath(use.Path)
		if !ok || p.isInToolkitJoin(pkg) || p.isRunfile(pkg) {
			continue
		}
		finding := Finding{
			about:    p.aboutPackage(pkg.Expr),
			Severity: Error,
			Message:  fmt.Sprintf("`cudatoolkit` has no `%s` folder from %s on", moved.Folder, catalog.RedistToolkitBegins),
			Help:     fmt.Sprintf("its files are in `%s`", strings.TrimSuffix("${cudatoolkit}/"+moved.Path, "/")),
		}
		component := moved.Component
		if owner, ok := catalog.OwnerOf(moved.Path, pkg.CUDA); ok && owner.Source.Verified && owner.CUDA == (catalog.VersionRange{}) && !isCutShort(p.file, use) {
			component = cmp.Or(component, owner.Component)
		}
		switch _, known := p.homeOf(component, moved.Path); {
		case !moved.Source.Verified || use.PathSpan == nixparse.Span{}:
		case isOpenEnded(p.file, use, moved):
			finding.plan = func(*rewrite.Fix) error {
				return errors.New("the rest of the path is not written here, and may have to change too; mend it by hand")
			}
		case known:
			finding.Help = fmt.Sprintf("its files are in `cudaPackages.%s`", component.NameOn(p.target.Release))
			finding.plan = func(fix *rewrite.Fix) error { return p.pointAtComponent(fix, pkg, use, component, moved.Path) }
		default:
			finding.plan = func(fix *rewrite.Fix) error { return pointAtToolkit(p, fix, pkg, use, moved.Path) }
		}
		p.report(nixparse.Span{Start: pkg.Span().Start, End: max(pkg.Span().End, use.PathSpan.End)}, finding)
	}
}

// isContinued reports whether more of a path follows what is written: a variable, or a shell's choice in braces.
func isContinued(file *origin.File, use usage.Use) bool {
	return use.PathSpan.End > 0 && int(use.PathSpan.End) < len(file.Source) && strings.IndexByte("${-_", file.Source[use.PathSpan.End]) >= 0
}

// isCutShort reports whether the last name of a path is only the start of one.
func isCutShort(file *origin.File, use usage.Use) bool {
	return isContinued(file, use) && !strings.HasSuffix(use.Path, "/")
}

// isOpenEnded reports whether a path stops before the folders that have moved are all named.
func isOpenEnded(file *origin.File, use usage.Use, moved catalog.Moved) bool {
	if moved.Path != "" {
		return isCutShort(file, use) && moved.Component != nil && (moved.Path != "lib" || !strings.HasSuffix(use.Path, "64")) && moved.Path != "include"
	}
	if isContinued(file, use) || strings.TrimSuffix(use.Path, "/") == "targets" {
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

// isRunfile reports whether a toolkit is of a version too old for components, which the target still has as it was.
func (p *pass) isRunfile(pkg *packageUse) bool {
	for _, version := range p.sourcesOf(p.aboutPackage(pkg.Expr)).Versions() {
		if version.IsZero() || len(p.possibleCUDA(version)) > 0 && version.Compare(catalog.FirstRedistCUDA()) >= 0 ||
			!version.HasMinor && version.Major >= catalog.FirstRedistCUDA().Major || !catalog.CUDAOn(p.target.Release).Has(version) {
			return false
		}
	}
	return true
}

// isInToolkitJoin reports whether cudatoolkit-joined sees to a use.
func (p *pass) isInToolkitJoin(pkg *packageUse) bool {
	for n := nixparse.Node(pkg.Expr); n != nil; n = n.Parent() {
		if e, ok := n.(nixparse.Expr); ok && p.cuda().joinOf[e] != nil {
			return p.cuda().joinOf[e].HoldsToolkit() && (e == pkg.Expr || strings.HasPrefix(usage.Of(p.file, pkg.Expr).Path, "targets"))
		}
	}
	return false
}

func (p *pass) homeOf(component *catalog.Component, path string) (catalog.Location, bool) {
	if component == nil || component.Separate {
		return catalog.Location{}, false
	}
	// The getters that are right from 24.11 on are harmless before.
	return component.OutputHolding(path, max(p.target.Release, catalog.SplitLayoutBegins))
}

// pointAtComponent has a path into the toolkit start at the component that holds it.
func (p *pass) pointAtComponent(fix *rewrite.Fix, pkg *packageUse, use usage.Use, component *catalog.Component, path string) error {
	set, err := p.setOf(fix, pkg.Expr, p.aboutPackage(pkg.Expr)[0], pkg.value, true)
	if err != nil {
		return err
	}
	home, _ := p.homeOf(component, path)
	code, form := cudaSet{pass: p, code: set}.component(component), rewrite.Simple
	if getter := p.getterFor(home); getter != "" {
		lib, err := p.lib(fix, pkg.Expr, pkg.value)
		if err != nil {
			return err
		}
		code, form = lib+"."+getter+" "+code, rewrite.Call
	} else if strings.HasSuffix(code, ")") {
		code, form = code[1:len(code)-1], rewrite.Fallback
	}
	p.edit(fix).Replace(pkg.Expr, code, form)
	p.edit(fix).Splice(use.PathSpan, "/"+home.Path)
	need.DropAliases(fix, p.file, pkg.Expr)
	return nil
}

func pointAtToolkit(p *pass, fix *rewrite.Fix, pkg *packageUse, use usage.Use, path string) error {
	// The new path is right only for a toolkit that is made of components.
	if _, err := p.setOf(new(rewrite.Fix), pkg.Expr, p.aboutPackage(pkg.Expr)[0], pkg.value, true); need.IsPin(err) {
		return err
	}
	if path == "" && !strings.HasSuffix(use.Path, "/") {
		p.edit(fix).Splice(use.PathSpan, "")
	} else {
		p.edit(fix).Splice(use.PathSpan, "/"+path)
	}
	if pkg.value.IsBare() || strings.HasPrefix(path, "lib") {
		return nil
	}
	code, err := p.spellBare(pkg.Expr, pkg.Expr)
	p.edit(fix).Replace(pkg.Expr, code, rewrite.Simple)
	return err
}
