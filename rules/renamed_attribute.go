package rules

import (
	"fmt"

	"tflint/rewrite"
	"tflint/rules/catalog"
)

var renamedAttribute = &Rule{
	Name:    "renamed-attribute",
	Summary: "A name that the target has renamed",
	Class:   Migration,
	Explanation: "Finds names of nixpkgs, `cudaPackages`, the toolkit, cudnn and TensorFlow's Python packages that\n" +
		"are aliases on the target, or gone with a successor: `cudaVersion`, `cuda_cccl`, `pkgs.cudnn`,\n" +
		"`cudatoolkit.cc`, `addOpenGLRunpath`, `tensorflow-tensorboard` and more. Python names are reported\n" +
		"only in an expression that builds TensorFlow or uses CUDA.\n\n" +
		"The fix renames to the end of the alias chain, in arguments and callers too. `cudatoolkit.majorVersion`\n" +
		"held major.minor, and so becomes `cudaMajorMinorVersion`. `addOpenGLRunpath` is also a shell command:\n" +
		"both are renamed or neither, and the command alone is renamed only where the new hook is an input.\n" +
		"An `a or b` that already works is left alone, as is a name that the project defines itself.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ cudaPackages }:\n{\n  name = \"demo-cuda${cudaPackages.cudaVersion}\";\n}\n",
		After:   "{ cudaPackages }:\n{\n  name = \"demo-cuda${cudaPackages.cudaMajorMinorVersion}\";\n}\n",
	},
	check: checkRenamed,
}

// checkRenamed matches
//
//	cudaPackages.cudaVersion    inherit (pkgs) cudnn;    with cudaPackages; cuda_cccl
//	{ addOpenGLRunpath }: …
func checkRenamed(p *pass) {
	checkOldCommand(p)
	for _, m := range p.mentions() {
		to, ok := p.successorOf(m)
		if !ok || !p.matters(m) {
			continue
		}
		finding := Finding{
			about:    p.aboutMention(m),
			Severity: errorIf(!p.status(m).Evaluates()),
			Message:  p.fateOf(m),
			Help:     "use `" + describeSuccessor(m, to) + "`",
		}
		row, _ := catalog.Lookup(m.scope, m.name)
		switch {
		case !to.Verified:
			finding.Help = "its successor is not certain: " + row.Advice
		case row != nil && row.Command:
			finding.Help += ", in shell code too"
			finding.plan = func(fix *rewrite.Fix) error { return renameWithCommand(p, fix, m, to) }
		default:
			finding.plan = func(fix *rewrite.Fix) error { return p.replaceMention(fix, m, to) }
		}
		p.report(p.spelling(m), finding)
	}
}

func describeSuccessor(m mention, to catalog.Replacement) string {
	switch {
	case to.Through != "":
		return fmt.Sprintf("lib.%s %s.%s", to.Through, m.subject.Name(), to.Path)
	case to.Scope == m.scope:
		return to.Path
	case to.Scope == catalog.CUDAPackages:
		return "cudaPackages." + to.Path
	}
	return "pkgs." + to.Path
}
