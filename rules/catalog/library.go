package catalog

import "slices"

// IsLibrary reports whether a component has headers or libraries, and nothing that a build runs.
func (c *Component) IsLibrary() bool {
	isTool := func(file string) bool { return kindOf(file) == program || kindOf(file) == compilerData }
	hasFiles := false
	for _, row := range ownerRows {
		if row.component != c.Name {
			continue
		}
		if slices.ContainsFunc(row.files(), isTool) {
			return false
		}
		hasFiles = true
	}
	return hasFiles
}
