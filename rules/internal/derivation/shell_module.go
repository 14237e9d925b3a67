package derivation

import (
	"path"
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// This file finds the shells that devshell and devenv make of a module's options, with no builder in view.

// shellOptions are the options that hold such a shell.
var shellOptions = []string{"devshells", "devshell", "devenv"}

func isDevenvFile(file *origin.File) bool { return path.Base(file.Path) == "devenv.nix" }

// isInCUDAShellModule reports whether a node is in such a shell, and that shell takes a CUDA package.
func (a *Analysis) isInCUDAShellModule(n nixparse.Node) bool {
	if len(a.Packages()) == 0 {
		return false
	}
	if isDevenvFile(a.File) {
		return true
	}
	option, ok := a.File.Nearest(n, "shell option", func(n nixparse.Node) bool {
		assign, ok := n.(*nixparse.Assign)
		return ok && slices.ContainsFunc(assign.Path, func(attr *nixparse.Attr) bool { return slices.Contains(shellOptions, attr.Name) })
	}).(*nixparse.Assign)
	return ok && a.describe(option.Value).UsesCUDA
}
