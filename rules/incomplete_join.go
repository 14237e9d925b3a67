package rules

import (
	"tflint/rules/catalog"
)

var incompleteJoin = &Rule{
	Name:    "incomplete-join",
	Summary: "A join of CUDA components that lacks files it means to have",
	Class:   Migration,
	Explanation: "A join holds only the outputs that it lists, and does not follow propagation. This finds a join of\n" +
		"redist components that takes default outputs only (empty from 24.11), one that takes `getDev` but\n" +
		"not `include` (no headers from 25.11), and one with `cuda_nvcc` but not `cuda_crt`, which holds\n" +
		"`crt/host_config.h` from CUDA 13 on. It warns of a join that serves as a root, such as `CUDA_HOME`,\n" +
		"and takes only the `lib` output of a library whose headers the derivation gets in no other way.\n\n" +
		"The fix adds the outputs, and `cuda_crt` under a version guard. `cuda_crt` is asked for only where\n" +
		"the target offers CUDA 13 and no pin or version test excludes it. Several members get their outputs\n" +
		"from one function, which the file's joins share. A join that only serves a run path takes libraries alone.",
	Example: Example{
		Release: catalog.Newest,
		Before: "{ lib, symlinkJoin, cudaPackages }:\nsymlinkJoin {\n  name = \"cudnn-merged\";\n  paths = [\n" +
			"    (lib.getDev cudaPackages.cudnn)\n    (lib.getLib cudaPackages.cudnn)\n  ];\n}\n",
		After: "{ lib, symlinkJoin, cudaPackages }:\nsymlinkJoin {\n  name = \"cudnn-merged\";\n  paths = [\n" +
			"    (lib.getDev cudaPackages.cudnn)\n    (lib.getInclude cudaPackages.cudnn)\n    (lib.getLib cudaPackages.cudnn)\n  ];\n}\n",
	},
	check: checkIncompleteJoin,
}

// checkIncompleteJoin adds what is missing to a join whose paths are
//
//	[ cuda_cudart libcublas ]      the default outputs, which are empty
//	map lib.getDev components      dev, which has no headers
//	[ libcublas.lib ]              lib, in a join that is used as a root
//	[ cuda_nvcc ]                  the compiler, without cuda_crt
//
// A function that picks the outputs is trusted if it cannot be read. cuda_crt is not asked for if some
// members are out of view, since it may be among them. The fix is declined for a list that other code
// uses too, since that code may want only what the list holds now.
func checkIncompleteJoin(p *pass) {
	for _, gap := range p.code.Gaps() {
		p.report(gap.Span(), p.gapFinding(gap))
	}
}
