package rules

import (
	"errors"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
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
		"the target offers CUDA 13 and no pin excludes it.",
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
		case pkg.Family == "cuda_nvcc" && takesHeaders(member):
			nvcc = &join.Members[i]
		}
	}
	if nvcc == nil || join.Partial || !slices.ContainsFunc(catalog.CUDAOn(p.target.Release).Versions, crt.CUDA.Contains) {
		return
	}
	pins := p.need().Versions(p.file, nvcc.Value)
	if !slices.ContainsFunc(p.possibleCUDA(pins...), crt.CUDA.Contains) {
		return
	}
	breaks := slices.ContainsFunc(pins, func(pin catalog.Version) bool {
		return pin.IsZero() && crt.CUDA.Contains(catalog.CUDAOn(p.target.Release).Default) || !pin.IsZero() && crt.CUDA.Contains(pin)
	})
	p.report(nvcc.Expr.Span(), Finding{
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

func addCompilerHeaders(p *pass, fix *rewrite.Fix, nvcc usage.JoinMember, crt *catalog.Component) error {
	list, ok := nvcc.Expr.Parent().(*nixparse.List)
	if !ok {
		return errors.New("`cuda_nvcc` is not in a list that could be extended")
	}
	code, err := p.need().CUDASet(fix, p.place(list, nvcc.Value), false)
	if err != nil {
		return err
	}
	lib, err := p.lib(fix, list, nvcc.Value)
	set := cudaSet{pass: p, code: code}
	if p.file.Scopes.Lookup(list, crt.Name).With != nil && p.file.Lookup(list, crt.Name).Holder == nvcc.Value.Holder {
		set.with = list
	}
	test := set.inRange(lib, crt.CUDA, catalog.CUDAOn(p.target.Release).Versions)
	p.edit(fix).Wrap(list, "", fmt.Sprintf(" ++ %s.optionals (%s) [ %s ]", lib, test, set.component(crt)), rewrite.Operation)
	return err
}
