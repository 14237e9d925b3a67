package rules

import (
	"cmp"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
)

var overrideArguments = &Rule{
	Name:    "override-arguments",
	Summary: "An .override with an argument that the package no longer takes",
	Class:   Migration,
	Explanation: "Finds an `.override` of nixpkgs' TensorFlow, JAX or torch with an argument that the target's package\n" +
		"does not take, which fails to evaluate: `cudatoolkit`, `cudnn`, `cudaArchList`, `cudaSupport` for\n" +
		"`jaxlib`, or a switch of the source build for TensorFlow's wheel. With `--pkgs`, it judges every\n" +
		"package that is given a CUDA argument.\n\n" +
		"The fix passes one `cudaPackages` in the place of `cudatoolkit`, `cudnn` and `nccl`, at the version\n" +
		"that they pin, and drops `nvidia_x11`. If the target lacks that version, or the pins disagree, it is\n" +
		"declined until `--cuda` settles it. Other arguments are left to you. A comment that suppresses a\n" +
		"finding on an argument's value keeps this rule away from that argument too.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ pkgs }:\npkgs.python3Packages.torch.override {\n  cudatoolkit = pkgs.cudaPackages_12_9.cudatoolkit;\n}\n",
		After:   "{ pkgs }:\npkgs.python3Packages.torch.override {\n  cudaPackages = pkgs.cudaPackages_12_9;\n}\n",
	},
	check:           checkOverrideArguments,
	checksEveryFile: true,
}

// checkOverrideArguments rewrites
//
//	torch.override { cudatoolkit = pkgs.cudatoolkit_11_8; cudnn = …; }  =>  torch.override { cudaPackages = pkgs.cudaPackages_11_8; }
//
// The fix is declined where
//   - a package is overridden or the project's own, since no cudaPackages holds it;
//   - the pins disagree, or the target lacks one, since a version never changes unasked;
//   - a comment keeps one of the packages as it is, since they go together.
func checkOverrideArguments(p *pass) {
	for _, override := range p.code.BrokenOverrides() {
		var packages []string
		var kept *nixparse.Attr
		for _, name := range override.Refused {
			if slices.Contains(derivation.CUDAArguments, name.Name) && !slices.Contains(packages, name.Name) {
				packages = append(packages, name.Name)
			}
			if slices.Contains(packages, name.Name) && (p.suppressed(name) || p.isValueKept(name)) {
				kept = name
			}
		}
		takesSet, _ := p.facts.Takes(override.Scope, override.Name, "cudaPackages")
		for _, name := range override.Refused {
			finding := Finding{
				about:    override.About,
				Severity: Error,
				Message:  fmt.Sprintf("`%s` takes no argument `%s` on %s", override.Name, name.Name, p.facts.Release),
				Help:     cmp.Or(p.facts.ArgumentAdvice(override.Scope, override.Name, name.Name), "remove it, or see what the package takes in its place"),
			}
			switch {
			case takesSet && slices.Contains(packages, name.Name):
				finding.Help = "pass `cudaPackages` in its place"
				finding.plan = func(fix *rewrite.Fix) error { return p.need().PassSet(fix, override.Arguments, packages) }
				if kept != nil {
					finding.plan = decline(fmt.Sprintf("a comment keeps the `%s` beside it, and `cudaPackages` would replace both", kept.Name))
				}
			case name.Name == "nvidia_x11":
				finding.Help = "remove it: the package finds the driver of the running system"
				finding.plan = func(fix *rewrite.Fix) error { return p.need().Withhold(fix, override.Arguments, name.Name) }
			}
			if p.suppressed(name) || !p.isValueKept(name) {
				p.report(name.Span(), finding)
			}
		}
	}
}
