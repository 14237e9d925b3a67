package rules

import (
	"tflint/rewrite"
	"tflint/rules/internal/origin"
)

// LoadsBuiltPath reports whether a file may load a path that it builds, as in `import (dir + "/${name}")`.
// If not, it can only call the files that it names. The Checker keeps nothing of the file.
func (c *Checker) LoadsBuiltPath(file *rewrite.File) bool {
	return c.finder.LoadsBuiltPath(origin.New(file))
}
