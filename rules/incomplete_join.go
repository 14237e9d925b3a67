package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var incompleteJoin = &Rule{
	Name:    "incomplete-join",
	Summary: "A join of CUDA components that lacks files it means to have",
	Class:   Migration,
	Explanation: "A join holds only the outputs that it lists, and does not follow propagation. This finds a join of\n" +
		"redist components that takes default outputs only (empty from 24.11), one that takes `getDev` but\n" +
		"not `include` (no headers from 25.11), and one with `cuda_nvcc` but not `cuda_crt`, which holds\n" +
		"`crt/host_config.h` from CUDA 13 on.\n\n" +
		"The fix adds the outputs, and `cuda_crt` under a version guard. `cuda_crt` is asked for only where\n" +
		"the target offers CUDA 13 and no pin or version test excludes it.",
	Example: Example{
		Release: catalog.Newest,
		Before: "{ lib, symlinkJoin, cudaPackages }:\nsymlinkJoin {\n  name = \"cudnn-merged\";\n  paths = [\n" +
			"    (lib.getDev cudaPackages.cudnn)\n    (lib.getLib cudaPackages.cudnn)\n  ];\n}\n",
		After: "{ lib, symlinkJoin, cudaPackages }:\nsymlinkJoin {\n  name = \"cudnn-merged\";\n  paths = [\n" +
			"    (lib.getDev cudaPackages.cudnn)\n    (lib.getInclude cudaPackages.cudnn)\n    (lib.getLib cudaPackages.cudnn)\n  ];\n}\n",
	},
	check: checkIncompleteJoin,
}

// checkIncompleteJoin matches joins whose paths are
//
//	[ cuda_cudart libcublas ]
//	map lib.getDev components
//	[ cuda_nvcc ]
func checkIncompleteJoin(p *pass) {
	for _, join := range p.cuda().joins {
		if join.HoldsToolkit() {
			continue
		}
		for _, gap := range p.gapsIn(join, p.target.Release) {
			p.report(gap.span(), gap.finding(p))
		}
		checkCompilerHeaders(p, join)
	}
}

func checkCompilerHeaders(p *pass, join *usage.Join) {
	crt, _ := catalog.ComponentNamed("cuda_crt")
	var nvcc *usage.JoinMember
	for i, member := range join.Members {
		switch pkg, _ := member.Value.Package(); {
		case pkg.Component == crt:
			return
		case pkg.Family == "cuda_nvcc" && takesHeaders(member) && !p.isOnlyBefore(member, crt.CUDA.From):
			nvcc = &join.Members[i]
		}
	}
	if nvcc == nil || join.Partial || !slices.ContainsFunc(catalog.CUDAOn(p.target.Release).Versions, crt.CUDA.Contains) {
		return
	}
	about := p.aboutPackage(nvcc.Package)
	pins := p.sourcesOf(about).Versions()
	if !slices.ContainsFunc(p.possibleCUDA(pins...), crt.CUDA.Contains) {
		return
	}
	breaks := slices.ContainsFunc(pins, func(pin catalog.Version) bool {
		return pin.IsZero() && crt.CUDA.Contains(catalog.CUDAOn(p.target.Release).Default) || !pin.IsZero() && crt.CUDA.Contains(pin)
	})
	p.report(nvcc.Expr.Span(), Finding{
		about:    about,
		Severity: errorIf(breaks),
		Message:  fmt.Sprintf("from CUDA %d on, this join lacks `crt/host_config.h`, which moves from `cuda_nvcc` to `cuda_crt`", crt.CUDA.From.Major),
		Help:     fmt.Sprintf("add `cuda_crt` under `cudaAtLeast \"%d\"`", crt.CUDA.From.Major),
		plan:     func(fix *rewrite.Fix) error { return addCompilerHeaders(p, fix, *nvcc, crt) },
	})
}

// takesHeaders tells a member that is there for its headers too from one that is there for a tool.
func takesHeaders(member usage.JoinMember) bool {
	picks := [][]string{member.Value.Getter}
	if member.Mapping != nil && !member.Mapping.Opaque {
		picks = member.Mapping.Picks
	}
	return slices.ContainsFunc(picks, func(tried []string) bool { return len(tried) == 0 || tried[0] != "bin" && tried[0] != "lib" })
}

// isOnlyBefore reports whether a test such as `cudaOlder "12"` keeps a member from a CUDA version and all after it.
func (p *pass) isOnlyBefore(member usage.JoinMember, version catalog.Version) bool {
	excludes := func(c guard.Condition) bool {
		test, ok := c.Expr.(*nixparse.Apply)
		if !ok {
			return false
		}
		name := origin.FunctionName(test)
		isOlder := (name == "cudaOlder" || name == "versionOlder") && !c.Negated || (name == "cudaAtLeast" || name == "versionAtLeast") && c.Negated
		bound, err := catalog.ParseVersion(p.file.Of(test.Args[len(test.Args)-1]).Text)
		return isOlder && err == nil && bound.Compare(version) <= 0 && strings.Contains(p.file.Text(test), "cuda")
	}
	n := nixparse.Node(member.Expr)
	// The condition may stand at the name of the member's list.
	if member.Guard != nil && !member.Guard.Span().Contains(n.Span()) {
		n = member.Guard
		if call, ok := n.(*nixparse.Apply); ok && guard.IsConditional(call) {
			n = call.Args[1]
		}
	}
	for ; n != nil; n = n.Parent() {
		if slices.ContainsFunc(guard.On(n), func(c guard.Condition) bool { return slices.ContainsFunc(c.Conjuncts(), excludes) }) {
			return true
		}
	}
	return false
}

func addCompilerHeaders(p *pass, fix *rewrite.Fix, nvcc usage.JoinMember, crt *catalog.Component) error {
	edit, before, after := p.edit(fix), "", ""
	list, _ := nvcc.Expr.Parent().(nixparse.Expr)
	_, isListed := list.(*nixparse.List)
	call, _ := nvcc.Expr.(*nixparse.Apply)
	switch {
	case nvcc.Shared != nil && nvcc.Guard != nil:
		return errors.New("other code uses the list that holds `cuda_nvcc`; give the join a list of its own, then fix again")
	case nvcc.Shared != nil:
		// The list's other users may want only what it holds.
		list = nvcc.Shared
	case isListed:
	case call != nil && origin.FunctionName(call) == "attrValues":
		list = call
	case makePlural(edit, nvcc.Expr):
		list, before, after = nvcc.Expr, "[ ", " ]"
	default:
		return errors.New("`cuda_nvcc` is not in a list that could be extended")
	}
	code, err := p.setOf(fix, list, p.aboutPackage(nvcc.Package)[0], nvcc.Value, false)
	if err != nil {
		return err
	}
	lib, err := p.lib(fix, list, nvcc.Value)
	set := cudaSet{pass: p, code: code}
	if p.file.Scopes.Lookup(list, crt.Name).With != nil && p.file.Lookup(list, crt.Name).Holder == nvcc.Value.Holder {
		set.with = list
	}
	test := set.inRange(lib, crt.CUDA, catalog.CUDAOn(p.target.Release).Versions)
	edit.Wrap(list, before, fmt.Sprintf("%s ++ %s.optionals (%s) [ %s ]", after, lib, test, set.component(crt)), rewrite.Operation)
	return err
}
