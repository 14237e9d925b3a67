package rules

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file is the part of split-outputs for nccl, which keeps its library in the default output.

// isNCCLForTensorFlow reports whether a use is nccl in TF_CUDA_PATHS, which takes a header and a
// library from different roots.
func (s *splitPass) isNCCLForTensorFlow(use outputUse) bool {
	return use.Family == "nccl" && use.Kind == usage.Root && usage.Reaches(s.file, use.Expr, usage.Names("TF_CUDA_PATHS"))
}

// ncclHeaders judges nccl in TF_CUDA_PATHS. TensorFlow looks for nccl.h only if TF_NCCL_VERSION is set.
func (s *splitPass) ncclHeaders(use outputUse) (Finding, bool) {
	if !use.lacksOn(s.layout, "include") || !s.setsNCCLVersion() || slices.ContainsFunc(s.uses, func(other outputUse) bool {
		return other.Family == "nccl" && !other.lacksOn(s.layout, "include") && s.isNCCLForTensorFlow(other)
	}) {
		return Finding{}, false
	}
	return Finding{
		Severity: Error,
		Message:  "with TF_NCCL_VERSION set, TF_CUDA_PATHS needs nccl.h, which is in another output of `nccl`",
		Help:     fmt.Sprintf("add `${lib.%s nccl}` to it", s.getter("include")),
		plan: func(fix *rewrite.Fix) error {
			lib, err := s.lib(fix, use.Expr, use.value)
			if err != nil {
				return err
			}
			pkg, err := s.spellBare(use.Expr, use.Expr)
			libraries, headers := lib+".getLib "+pkg, lib+"."+s.getter("include")+" "+pkg
			if use.Interpolation != nil {
				s.edit(fix).Splice(use.Interpolation.Span(), "${"+libraries+"},${"+headers+"}")
			} else {
				s.edit(fix).Replace(use.Expr, `"${`+libraries+"},${"+headers+`}"`, rewrite.Simple)
			}
			return err
		},
	}, true
}

func (s *splitPass) setsNCCLVersion() bool {
	const variable = "TF_NCCL_VERSION"
	sets := slices.ContainsFunc(s.file.AttrsNamed(variable), func(name *nixparse.Attr) bool {
		value := s.file.OfDefinition(name)
		return value.Kind != origin.Null && (!value.IsText || value.Text != "")
	})
	usage.EachText(s.file.Root, func(text *nixparse.Text) {
		_, value, found := strings.Cut(text.Raw, variable+"=")
		sets = sets || found && !strings.HasPrefix(value, `""`) && !strings.HasPrefix(value, "\n")
	})
	return sets
}

// pickNCCLLibraries says which output is meant where a bare nccl happens to be right, as upstream did.
func (s *splitPass) pickNCCLLibraries(fix *rewrite.Fix) error {
	for _, use := range s.uses {
		if use.Family != "nccl" || !use.value.IsBare() || s.suppressed(use.Expr) {
			continue
		}
		_, isFinding := s.judge(use)
		isLibrary := use.Kind == usage.Path && strings.HasPrefix(use.Path, "lib") || s.isNCCLForTensorFlow(use)
		if isLibrary && !isFinding && s.isNixpkgs(s.aboutPackage(use.Expr)) && s.obstacle(s.aboutPackage(use.Expr)) == nil && s.checkArgument(use.value) == nil {
			if err := s.pick(fix, use, "getLib"); err != nil {
				return err
			}
		}
	}
	return nil
}
