package rules

import (
	"fmt"

	"tflint/rewrite"
	"tflint/rules/internal/derivation"
)

// belowVariable adapts the finding for a path into a package to one that gets there through a variable.
func belowVariable(p *pass, v derivation.VariablePath, finding Finding) Finding {
	verb := "is"
	if v.IsSetTwice {
		verb, finding.Severity = "may be", Warning
	}
	finding.Message += fmt.Sprintf(", and `%s` %s set to it", v.Name, verb)
	if plan := finding.plan; plan != nil {
		finding.plan = func(fix *rewrite.Fix) error {
			if v.Obstacle != nil {
				return v.Obstacle
			}
			if p.code.MayBeNull(v) {
				return fmt.Errorf("`%s` may be null here, so a build without it would change too; put this code under a condition, then fix again", v.Name)
			}
			return plan(fix)
		}
	}
	return finding
}
