package rules

import (
	"fmt"
	"strings"

	"tflint/rewrite"
	"tflint/rules/internal/derivation"
)

// gapFinding words what a join lacks. It is reported under incomplete-join, or beside the monolithic
// toolkit under split-outputs, since those are the names that users' suppressions hold.
func (p *pass) gapFinding(gap derivation.Gap) Finding {
	finding := Finding{
		about:    gap.About,
		Severity: errorIf(gap.Breaks),
		plan:     func(fix *rewrite.Fix) error { return p.emit().Fill(fix, gap) },
	}
	if gap.Companion != nil {
		major := gap.Companion.CUDA.From.Major
		finding.Message = fmt.Sprintf("from CUDA %d on, this join lacks `crt/host_config.h`, which moves from `cuda_nvcc` to `cuda_crt`", major)
		finding.Help = fmt.Sprintf("add `cuda_crt` under `cudaAtLeast \"%d\"`", major)
		return finding
	}
	name := fmt.Sprintf("`%s`", gap.Member.Value.Name())
	if gap.Member.Mapping != nil {
		name = "its components"
	}
	finding.Message = fmt.Sprintf("this join lacks the %s of %s on %s", contentsOf(gap.Folders), name, gap.Facts.Release)
	finding.Help = "`dev` holds no headers any more; add `lib.getInclude`"
	switch {
	case gap.IsHeadless():
		finding.Help = "it is used as a root, and `lib` holds only libraries; add the output that holds the headers"
	case gap.IsDefaultOnly() && gap.Purpose == derivation.RunPath:
		finding.Help = "the default output holds only leftovers; take the libraries with `lib.getLib`"
	case gap.IsDefaultOnly():
		finding.Help = "the default output holds only leftovers; add the others with `lib.getDev`, `lib.getLib` and their kin"
	}
	return finding
}

// contentsOf says what some of the folders bin, include and lib hold.
func contentsOf(folders []string) string {
	words := strings.NewReplacer("bin", "programs", "include", "headers", "lib", "libraries")
	return words.Replace(strings.Replace(strings.Join(folders, " and "), " and ", ", ", max(len(folders)-2, 0)))
}
