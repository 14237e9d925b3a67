package rules

import (
	"errors"
	"fmt"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/emit"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var splitOutputs = &Rule{
	Name:    "split-outputs",
	Summary: "A CUDA package used as if one output held all its files",
	Class:   Migration,
	Explanation: "From 24.11 the default output of cudnn and most CUDA components holds only a licence, and from\n" +
		"25.11 their headers are in `include`, not `dev`. A path into the wrong output still evaluates, and\n" +
		"fails hours later or at run time. This finds such paths, uses as a root folder, members of a\n" +
		"toolkit join, and outputs that are selected directly but are missing or empty. For an older\n" +
		"target it reports what 24.11 will break. A path below a variable of the shell or of Make counts too,\n" +
		"if the same script or its derivation sets that to the package.\n\n" +
		"The fix takes the getter that the whole path calls for. A root becomes a join of headers and\n" +
		"libraries, such as `cudnnMerged`, which cudnn's other paths and input lists then take too. nccl\n" +
		"keeps its library in the default output, so it gets `getLib` only in a file that is fixed anyway.\n" +
		"A named list that is used in several ways gets the getter where it is used: `map lib.getLib libs`.\n" +
		"A bare package in an input list or in `makeLibraryPath` is right as it is. A package that may be\n" +
		"null takes no join, and an output chosen as a root is reported only where it is empty.",
	Example: Example{
		Release: catalog.Newest,
		Before: `{ lib, cudaPackages }:
{
  CFLAGS = "-I${cudaPackages.cudnn}/include";
  LDFLAGS = "-L${cudaPackages.cudnn}/lib";
}
`,
		After: `{ lib, cudaPackages }:
{
  CFLAGS = "-I${lib.getInclude cudaPackages.cudnn}/include";
  LDFLAGS = "-L${lib.getLib cudaPackages.cudnn}/lib";
}
`,
	},
	check: checkSplitOutputs,
}

// checkSplitOutputs rewrites
//
//	"${cudnn}/lib"                     =>  "${lib.getLib cudnn}/lib"
//	"${lib.getLib cudnn}/include"      =>  "${lib.getInclude cudnn}/include"
//	cuda_cudart.lib                    =>  lib.getLib cuda_cudart
//	makeLibraryPath [ cudnn.out ]      =>  makeLibraryPath [ cudnn ]
//	map (p: p.lib) [ cuda_cudart ]     =>  map (p: lib.getLib p) [ cuda_cudart ]
//	makeIncludePath libs               =>  makeIncludePath (map lib.getInclude libs)
//	CUDNN_ROOT = cudnn;                =>  CUDNN_ROOT = cudnnMerged;
//
// and adds the outputs that a join of the toolkit lacks of its other members.
//
// The fix is declined where
//   - the callers pin a version that cannot be kept, since half a migration only costs a rebuild;
//   - a root may be null, since a join of it would not be;
//   - a named path or root leads on into another output, since no one getter serves both;
//   - a shared list holds other packages whose outputs the getter would change in a build without CUDA.
func checkSplitOutputs(p *pass) {
	for _, use := range p.code.OutputUses() {
		if finding, ok := judgeOutput(p, use); ok {
			finding.about = p.code.AboutPackage(use.Expr)
			reportOutput(p, use.Span(), use.Value, finding)
		}
	}
	for _, v := range p.code.VariablePaths() {
		checkVariablePath(p, v)
	}
	for _, list := range p.code.SharedLists() {
		checkSharedList(p, list)
	}
	for _, mapped := range p.code.MissingMappedOutputs() {
		checkMappedOutput(p, mapped)
	}
	for _, gap := range p.code.GapsBesideToolkit() {
		reportOutput(p, gap.Span(), gap.Member.Value, p.gapFinding(gap))
	}
}

// reportOutput adds to a finding's fix what goes with every fix of this rule.
func reportOutput(p *pass, span nixparse.Span, value origin.Value, finding Finding) {
	plan := finding.plan
	finding.plan = func(fix *rewrite.Fix) error {
		if err := p.need().MayChangeUses(value); err != nil {
			return err
		}
		// The nccl edits change no derivation, so a fix does without them if it must.
		_ = p.need().Shared(fix, p.file.Root, "nccl", func(fix *rewrite.Fix) error { return pickNCCLLibraries(p, fix) })
		return plan(fix)
	}
	p.report(span, finding)
}

func judgeOutput(p *pass, use derivation.OutputUse) (Finding, bool) {
	switch layout := p.code.Layout(); {
	case use.IsMissingOn(layout):
		// An alias of a missing output is reported where it is defined.
		return missingOutput(p, use), !p.code.IsAlias(use.Expr)
	case use.Kind == usage.Path && !strings.HasPrefix(use.Path, "lib/python"):
		return wrongPath(p, use)
	case p.code.IsNCCLForTensorFlow(use):
		return missingNCCLHeaders(p, use)
	case p.code.IsBrokenRoot(use, layout):
		return Finding{
			Severity: errorIf(p.code.IsBrokenRoot(use, p.facts)),
			Message:  fmt.Sprintf("`%s` is used as a root, but no one output holds its headers and libraries on %s", use.Family, layout.Release),
			Help:     fmt.Sprintf("join them in a `%s`", emit.MergedName(use.Family)),
			plan:     func(fix *rewrite.Fix) error { return p.emit().Merge(fix, use) },
		}, true
	case use.Value.Output == "out" && (use.Kind == usage.LibraryPath || use.Kind == usage.Input) && use.LacksOn(layout, "lib"):
		return Finding{
			Severity: errorIf(use.LacksOn(p.facts, "lib")),
			Message:  fmt.Sprintf("the `out` output of `%s` holds no libraries on %s", use.Family, layout.Release),
			Help:     "list the package itself; the right outputs are then picked",
			plan:     func(fix *rewrite.Fix) error { return p.emit().Pick(fix, use, "") },
		}, true
	}
	return Finding{}, false
}

var errStubsMoved = errors.New("the stubs are in lib/stubs now; mend the path by hand")

func missingOutput(p *pass, use derivation.OutputUse) Finding {
	getter := p.emit().Getter(use.Value.Output)
	home, known := p.code.Layout().OutputHolding(use.Component, use.Wanted())
	if known = known && use.Kind == usage.Path; known && home.Output != "out" {
		getter = p.emit().GetterFor(home)
	}
	return Finding{
		Severity: errorIf(use.IsMissingOn(p.facts)),
		Message:  fmt.Sprintf("`%s` has no `%s` output on %s", use.Family, use.Value.Output, p.code.Layout().Release),
		Help:     fmt.Sprintf("use `lib.%s`, which falls back to the default output", getter),
		plan: func(fix *rewrite.Fix) error {
			switch {
			case known:
				return p.emit().PointAt(fix, use, home, getter)
			case use.AsksFor("stubs") && (use.Kind == usage.Path || use.Kind == usage.LibraryPath):
				return errStubsMoved
			}
			return p.emit().Pick(fix, use, getter)
		},
	}
}

func wrongPath(p *pass, use derivation.OutputUse) (Finding, bool) {
	layout := p.code.Layout()
	output := use.OutputOn(layout)
	home, known := layout.OutputHolding(use.Component, use.Wanted())
	switch {
	case !known, !use.LacksOn(layout, use.Wanted()) && (home.Path == use.Path || home.Path+"/" == use.Path):
		return Finding{}, false
	case p.code.KeepsOldFolder(use.PackageUse, use.Path):
		return Finding{}, false
	case output == "stubs" && strings.HasPrefix(use.Path, "lib"), output == "static" && strings.TrimSuffix(use.Path, "/") == "lib":
		// Their stubs and archives are what the lib of these outputs is asked for.
		return Finding{}, false
	}
	getter, which := p.emit().GetterFor(home), "`"+output+"`"
	if output == "out" {
		which = "default"
	}
	finding := Finding{
		Severity: errorIf(use.LacksOn(p.facts, use.Path) || p.facts.Release == layout.Release),
		Message:  fmt.Sprintf("the %s output of `%s` has no `/%s` on %s", which, use.Family, use.Path, layout.Release),
		Help:     fmt.Sprintf("use `${lib.%s %s}/%s`", getter, use.Family, home.Path),
		plan: func(fix *rewrite.Fix) error {
			if merge := p.emit().MergeTaking(use); merge != nil {
				return merge(fix)
			}
			return p.emit().PointAt(fix, use, home, getter)
		},
	}
	if use.AsksFor("stubs") && home.Path != use.Path {
		finding.Message = fmt.Sprintf("`%s` has its stubs in `/lib/stubs` on %s", use.Family, layout.Release)
	}
	if getter == "" {
		finding.Help = fmt.Sprintf("use `${%s}/%s`", use.Family, home.Path)
	}
	return finding, true
}

// checkVariablePath judges a path below a variable as if the package stood in the variable's place.
func checkVariablePath(p *pass, v derivation.VariablePath) {
	if v.Package == nil || v.Package.IsToolkit() {
		return
	}
	use := derivation.OutputUse{PackageUse: v.Package, Use: v.Use}
	// A missing output is reported where it is selected.
	if finding, ok := judgeOutput(p, use); ok && !use.IsMissingOn(p.code.Layout()) {
		setting := derivation.OutputUse{PackageUse: v.Package, Use: usage.Of(p.file, v.Package.Expr)}
		home, _ := p.code.Layout().OutputHolding(use.Component, use.Wanted())
		finding.about = p.code.AboutPackage(use.Source())
		finding.plan = func(fix *rewrite.Fix) error { return p.emit().PointVariableAt(fix, v, setting, home) }
		reportOutput(p, v.Span(), use.Value, belowVariable(p, v, finding))
	}
}

// checkSharedList puts the getter where a list is used, since no one output suits all the list's uses.
func checkSharedList(p *pass, list derivation.SharedList) {
	var finding Finding
	var wrong []derivation.OutputUse
	for _, element := range list.Elements {
		// A missing output is reported in the list itself.
		if found, ok := judgeOutput(p, element); ok && !element.IsMissingOn(p.code.Layout()) {
			if wrong == nil {
				finding = found
			}
			wrong, finding.about = append(wrong, element), append(finding.about, p.code.AboutPackage(element.Expr)...)
		}
	}
	if wrong == nil {
		return
	}
	finding.plan = decline("other code uses the same list; give this use a list of its own, then fix again")
	if getter := p.emit().GetterForAll(list.Consumer, wrong[0]); getter != "" {
		finding.Help = fmt.Sprintf("use `map lib.%s %s` here", getter, p.file.Text(list.List))
		finding.plan = func(fix *rewrite.Fix) error { return p.emit().PickInList(fix, list.List, wrong[0].Value, getter) }
	}
	reportOutput(p, list.List.Span(), wrong[0].Value, finding)
}

func checkMappedOutput(p *pass, mapped derivation.MappedOutput) {
	output, path := mapped.First.Value.Output, usage.Of(p.file, mapped.Select).Path
	if output == "dev" && strings.HasPrefix(path, "include") {
		output = "include"
	}
	finding, getter := missingOutput(p, mapped.First), p.emit().Getter(output)
	finding.about = mapped.About
	finding.Help = fmt.Sprintf("use `lib.%s`, which falls back to the default output", getter)
	finding.plan = func(fix *rewrite.Fix) error {
		if output == "stubs" && path != "" {
			return errStubsMoved
		}
		return p.emit().PickInFunction(fix, mapped, getter)
	}
	reportOutput(p, mapped.Span(), mapped.First.Value, finding)
}

// missingNCCLHeaders judges nccl in TF_CUDA_PATHS.
func missingNCCLHeaders(p *pass, use derivation.OutputUse) (Finding, bool) {
	if !p.code.LacksNCCLHeaders(use) {
		return Finding{}, false
	}
	return Finding{
		Severity: Error,
		Message:  "with TF_NCCL_VERSION set, TF_CUDA_PATHS needs nccl.h, which is in another output of `nccl`",
		Help:     fmt.Sprintf("add `${lib.%s nccl}` to it", p.emit().Getter("include")),
		plan:     func(fix *rewrite.Fix) error { return p.emit().PickBoth(fix, use) },
	}, true
}

// pickNCCLLibraries says which output is meant where a bare nccl happens to be right, as upstream did.
func pickNCCLLibraries(p *pass, fix *rewrite.Fix) error {
	for _, use := range p.code.OutputUses() {
		isLibrary := use.Kind == usage.Path && strings.HasPrefix(use.Path, "lib") || p.code.IsNCCLForTensorFlow(use)
		if use.Family != "nccl" || !isLibrary || !use.Value.IsBare() || p.suppressed(use.Expr) {
			continue
		}
		about := p.code.AboutPackage(use.Expr)
		if _, isFinding := judgeOutput(p, use); isFinding {
			continue
		}
		if !p.code.IsNixpkgs(about) || p.code.Obstacle(about) != nil || p.need().MayChangeUses(use.Value) != nil {
			continue
		}
		if err := p.emit().Pick(fix, use, "getLib"); err != nil {
			return err
		}
	}
	return nil
}
