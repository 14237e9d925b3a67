package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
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
		"target it reports what 24.11 will break.\n\n" +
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

// splitPass is one run of split-outputs.
type splitPass struct {
	*pass
	// layout is the release whose outputs are judged: the target, or the first that splits them.
	layout catalog.Release
	uses   []outputUse
	merges map[mergeKey]*merge
}

type outputUse struct {
	*packageUse
	usage.Use
}

// checkSplitOutputs matches
//
//	"${cudnn}/lib"    cudnn + "/include"    "${lib.getLib cudnn}/include"
//	CUDNN_ROOT = cudnn;    "--with-nccl=${nccl}"
//	cuda_cudart.lib    makeLibraryPath [ cudnn.out ]    map (p: "${p}/lib") [ cudnn ]
//	symlinkJoin { paths = [ cudatoolkit cudnn ]; }
func checkSplitOutputs(p *pass) {
	if len(p.cuda().packages) == 0 {
		return
	}
	s := &splitPass{pass: p, layout: max(p.target.Release, catalog.SplitLayoutBegins), merges: map[mergeKey]*merge{}}
	for _, pkg := range p.cuda().packages {
		if !pkg.IsToolkit() {
			s.uses = append(s.uses, outputUse{pkg, usage.Of(p.file, pkg.Expr)})
		}
	}
	s.findMerges()
	for _, use := range s.uses {
		if finding, ok := s.judge(use); ok {
			finding.about = s.aboutPackage(use.Expr)
			s.report(use.Span(), use.value, finding)
		}
	}
	s.checkSharedLists()
	for _, call := range p.cuda().calls {
		s.checkMapped(call)
	}
	for _, join := range p.cuda().joins {
		if !join.HoldsToolkit() {
			continue
		}
		for _, gap := range p.gapsIn(join, s.layout) {
			s.report(gap.span(), gap.member.Value, gap.finding(p))
		}
	}
}

// report adds to a finding's fix what goes with every fix of this rule.
func (s *splitPass) report(span nixparse.Span, value origin.Value, finding Finding) {
	plan := finding.plan
	finding.plan = func(fix *rewrite.Fix) error {
		if err := s.checkArgument(value); err != nil {
			return err
		}
		// The nccl edits change no derivation, so a fix does without them if it must.
		_ = s.need().Shared(fix, s.file.Root, "nccl", s.pickNCCLLibraries)
		return plan(fix)
	}
	s.pass.report(span, finding)
}

// outputOn returns the output that a use gets on a release.
func (use outputUse) outputOn(release catalog.Release) string {
	if use.value.Output != "" {
		return use.value.Output
	}
	if use.value.Getter == nil {
		return use.Component.Pick(release, use.Getter...)
	}
	return use.Component.Pick(release, use.value.Getter...)
}

// isMissingOn reports whether the use selects an output that the package does not have.
func (use outputUse) isMissingOn(release catalog.Release) bool {
	outputs, known := use.Component.Outputs(release)
	selected := use.value.Output
	return known && selected != "" && selected != "out" && !slices.Contains(outputs, selected)
}

// lacksOn reports whether the use's output is known to lack a file on a release.
func (use outputUse) lacksOn(release catalog.Release, file string) bool {
	_, known := use.Component.OutputHolding(file, release)
	return known && !use.Component.Holds(use.outputOn(release), file, release)
}

func (s *splitPass) judge(use outputUse) (Finding, bool) {
	switch {
	case use.isMissingOn(s.layout):
		// An alias of a missing output is reported where it is defined.
		return s.missingOutput(use), !s.isAlias(use.Expr)
	case use.Kind == usage.Path && !strings.HasPrefix(use.Path, "lib/python"):
		return s.wrongPath(use)
	case use.Kind == usage.Root:
		return s.wrongRoot(use)
	case use.value.Output == "out" && (use.Kind == usage.LibraryPath || use.Kind == usage.Input) && use.lacksOn(s.layout, "lib"):
		return Finding{
			Severity: errorIf(use.lacksOn(s.target.Release, "lib")),
			Message:  fmt.Sprintf("the `out` output of `%s` holds no libraries on %s", use.Family, s.layout),
			Help:     "list the package itself; the right outputs are then picked",
			plan:     func(fix *rewrite.Fix) error { return s.pick(fix, use, "") },
		}, true
	}
	return Finding{}, false
}

// isAlias reports whether e is a variable that is bound to an expression, which is then a use of its own.
func (s *splitPass) isAlias(e nixparse.Expr) bool {
	variable, ok := e.(*nixparse.Var)
	if !ok {
		return false
	}
	binding := s.file.Scopes.Resolve(variable).Binding
	if binding == nil {
		return true
	}
	inherit, isInherited := binding.Decl.Parent().(*nixparse.Inherit)
	return !isInherited || inherit.From == nil
}

// asksFor reports whether the use names an output, whether or not the package has it.
func (use outputUse) asksFor(output string) bool {
	return use.value.Output == output || slices.Equal(use.value.Getter, []string{output})
}

// wanted returns the path that a use means. A stubs output has links in lib, which the others lack.
func (use outputUse) wanted() string {
	rest, inLib := strings.CutPrefix(use.Path+"/", "lib/")
	if inLib && use.asksFor("stubs") && !strings.HasPrefix(rest, "stubs/") {
		return "lib/stubs" + strings.TrimPrefix(use.Path, "lib")
	}
	return use.Path
}

func (s *splitPass) missingOutput(use outputUse) Finding {
	getter := s.getter(use.value.Output)
	home, known := use.Component.OutputHolding(use.wanted(), s.layout)
	if known = known && use.Kind == usage.Path; known && home.Output != "out" {
		getter = s.getterFor(home)
	}
	return Finding{
		Severity: errorIf(use.isMissingOn(s.target.Release)),
		Message:  fmt.Sprintf("`%s` has no `%s` output on %s", use.Family, use.value.Output, s.layout),
		Help:     fmt.Sprintf("use `lib.%s`, which falls back to the default output", getter),
		plan: func(fix *rewrite.Fix) error {
			switch {
			case known:
				return s.pointAt(fix, use, home, getter)
			case use.asksFor("stubs") && (use.Kind == usage.Path || use.Kind == usage.LibraryPath):
				return errors.New("the stubs are in lib/stubs now; mend the path by hand")
			}
			return s.pick(fix, use, getter)
		},
	}
}

func (s *splitPass) wrongPath(use outputUse) (Finding, bool) {
	output := use.outputOn(s.layout)
	home, known := use.Component.OutputHolding(use.wanted(), s.layout)
	switch {
	case !known, !use.lacksOn(s.layout, use.wanted()) && (home.Path == use.Path || home.Path+"/" == use.Path):
		return Finding{}, false
	case output == "stubs" && strings.HasPrefix(use.Path, "lib"), output == "static" && strings.TrimSuffix(use.Path, "/") == "lib":
		// Their stubs and archives are what the lib of these outputs is asked for.
		return Finding{}, false
	}
	getter, which := s.getterFor(home), "`"+output+"`"
	if output == "out" {
		which = "default"
	}
	finding := Finding{
		Severity: errorIf(use.lacksOn(s.target.Release, use.Path) || s.target.Release == s.layout),
		Message:  fmt.Sprintf("the %s output of `%s` has no `/%s` on %s", which, use.Family, use.Path, s.layout),
		Help:     fmt.Sprintf("use `${lib.%s %s}/%s`", getter, use.Family, home.Path),
		plan: func(fix *rewrite.Fix) error {
			if m := s.mergeOf(use); m != nil && m.takes(use) {
				return m.plan(fix)
			}
			return s.pointAt(fix, use, home, getter)
		},
	}
	if use.asksFor("stubs") && home.Path != use.Path {
		finding.Message = fmt.Sprintf("`%s` has its stubs in `/lib/stubs` on %s", use.Family, s.layout)
	}
	if getter == "" {
		finding.Help = fmt.Sprintf("use `${%s}/%s`", use.Family, home.Path)
	}
	return finding, true
}

// pointAt has a path lead to the home of its file.
func (s *splitPass) pointAt(fix *rewrite.Fix, use outputUse, home catalog.Location, getter string) error {
	onward, _ := usage.Onward(s.file, use.Expr)
	for _, path := range onward {
		if _, known := use.Component.OutputHolding(path, s.layout); known && !use.Component.Holds(home.Output, path, s.layout) {
			return fmt.Errorf("through its name this path leads on to `/%s`, which is in another output; give that a path of its own", path)
		}
	}
	if home.Path != use.Path {
		if use.PathSpan == (nixparse.Span{}) {
			return fmt.Errorf("the path must become `/%s`, but is shared or computed; mend it by hand", home.Path)
		}
		s.edit(fix).Splice(use.PathSpan, "/"+home.Path)
	}
	return s.pick(fix, use, getter)
}

// pick makes a use take the output of a getter, or with none the package itself.
func (s *splitPass) pick(fix *rewrite.Fix, use outputUse, getter string) error {
	bare, ok := s.barePackage(use.Expr)
	if !ok {
		return fmt.Errorf("`%s` is an output already, on which no getter works; choose the output where it is defined", s.file.Text(use.Expr))
	}
	prefix, form := "", rewrite.Simple
	if getter != "" {
		lib, err := s.lib(fix, use.Expr, use.value)
		if err != nil {
			return err
		}
		prefix, form = lib+"."+getter+" ", rewrite.Call
	}
	if bare == (origin.Ref{Expr: use.Expr}) {
		s.edit(fix).Call(use.Expr, prefix)
		return nil
	}
	code, ok := s.file.Spell(bare, use.Expr)
	if !ok {
		return errors.New("the package spans several lines; bind it in a let, then fix again")
	}
	s.edit(fix).Replace(use.Expr, prefix+code, form)
	return nil
}
