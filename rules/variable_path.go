package rules

import (
	"fmt"

	"tflint/rules/internal/derivation"
)

// belowVariable adapts the finding for a path into a package to one that gets there through a variable.
func belowVariable(v derivation.VariablePath, finding Finding) Finding {
	verb := "is"
	if v.IsSetTwice {
		verb, finding.Severity = "may be", Warning
	}
	finding.Message += fmt.Sprintf(", and `%s` %s set to it", v.Name, verb)
	if v.Obstacle != nil && finding.plan != nil {
		finding.plan = decline(v.Obstacle.Error())
	}
	return finding
}
