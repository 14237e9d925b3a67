package origin

import (
	"strconv"
	"strings"

	"tflint/rules/catalog"
)

// NamesOwnPython reports whether every Python package set has a name, for its own interpreter or for itself.
// At the top level these names stood for Python 2.
func NamesOwnPython(name string) bool { return name == "python" || name == pythonSet }

// InterpreterVersion reads the name of an interpreter or its package set: python312Packages is of 3.12, and python3 of 3.
func InterpreterVersion(name string) (catalog.Version, bool) {
	digits, ok := strings.CutPrefix(strings.TrimSuffix(strings.TrimSuffix(name, "Packages"), "Full"), "python")
	if !ok || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return catalog.Version{}, false
	}
	minor, err := strconv.Atoi(digits[1:])
	return catalog.Version{Major: int(digits[0] - '0'), Minor: minor, HasMinor: err == nil}, true
}
