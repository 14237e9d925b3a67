package derivation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
)

// This file knows Python's builders, and evaluates conditions on the version of Python.

// IsPythonBuilder reports whether a function of this name builds a Python package or application.
func IsPythonBuilder(name string) bool {
	return name == "buildPythonPackage" || name == "buildPythonApplication"
}

// ForEveryPython reports whether a condition is known to have one outcome on every Python 3 of the target.
func (a *Analysis) ForEveryPython(condition nixparse.Expr, outcome bool) bool {
	return !slices.ContainsFunc(a.Facts.Python.Versions, func(python catalog.Version) bool {
		return a.onPython(condition, python, maxVariables) != origin.Certain(outcome)
	})
}

// maxVariables bounds the variables that a condition is followed through, which may form a cycle.
const maxVariables = 8

func (a *Analysis) onPython(condition nixparse.Expr, python catalog.Version, variables int) origin.Certainty {
	return guard.Evaluate(condition, func(test nixparse.Expr) origin.Certainty {
		switch definition := a.File.Expand(test); {
		case definition == test:
			return a.testPython(test, python)
		case variables > 0:
			return a.onPython(definition, python, variables-1)
		}
		return origin.Perhaps
	})
}

// testPython evaluates `pythonOlder "3.8"`, `isPy38` and their kin.
func (a *Analysis) testPython(test nixparse.Expr, python catalog.Version) origin.Certainty {
	if comparison, ok := test.(*nixparse.Operation); ok {
		return a.comparePython(comparison, python)
	}
	call, isCall := test.(*nixparse.Apply)
	if !isCall {
		version, isTest := strings.CutPrefix(origin.LastName(test), "isPy")
		if _, err := strconv.Atoi(strings.TrimSuffix(version, "k")); !isTest || err != nil {
			return origin.Perhaps
		}
		return origin.Certain(version == "3k" || version == "3" || version == fmt.Sprint("3", python.Minor))
	}
	name := origin.FunctionName(call)
	isTest := name == "pythonOlder" || name == "pythonAtLeast" ||
		(name == "versionOlder" || name == "versionAtLeast") && len(call.Args) == 2 && a.isPythonVersion(call.Args[0])
	text := a.File.Of(call.Args[len(call.Args)-1]).Text
	bound, err := catalog.ParseVersion(text)
	// The target's patch releases are not known.
	if !isTest || err != nil || strings.Count(text, ".") > 1 {
		return origin.Perhaps
	}
	return origin.Certain((python.Compare(bound) < 0) == strings.HasSuffix(name, "Older"))
}

// comparePython evaluates `python.pythonVersion == "3.9"`, and the same with `!=`.
func (a *Analysis) comparePython(test *nixparse.Operation, python catalog.Version) origin.Certainty {
	if test.Op != nixparse.Equal && test.Op != nixparse.NotEqual || !a.File.Of(test.Operands[0]).Is("python", "pythonVersion") {
		return origin.Perhaps
	}
	other := a.File.Of(test.Operands[1])
	if !other.IsText {
		return origin.Perhaps
	}
	return origin.Certain((other.Text == python.String()) == (test.Op == nixparse.Equal))
}

// isPythonVersion reports whether e is the version of the package set's interpreter.
func (a *Analysis) isPythonVersion(e nixparse.Expr) bool {
	value := a.File.Of(e)
	return value.Is("python", "version") || value.Is("python", "pythonVersion")
}

// DisabledPython returns a Python that a builder's call gets, and for which a condition holds, or zero. Where the
// code does not settle the Python, that is the default, and not sure. Only a run that asks a real nixpkgs goes
// by such a guess, and none within nixpkgs, which offers each package for every Python.
func (a *Analysis) DisabledPython(call *nixparse.Apply, condition nixparse.Expr) (python catalog.Version, isSure bool) {
	disables := func(python catalog.Version) bool { return a.onPython(condition, python, maxVariables) == origin.Surely }
	if !slices.ContainsFunc(a.Facts.Python.Versions, disables) || a.Finder.Nixpkgs() != "" {
		return python, false
	}
	isOpen := true
	for _, source := range a.Sources(a.AboutBuilder(call)) {
		pin, isPython := origin.InterpreterVersion(source.Variant)
		given, isOffered := a.Facts.Python.Given(pin)
		if !isPython || source.Assumed || source.Unseen || source.Release != a.Facts.Release {
			continue
		}
		if isOpen = false; isOffered && disables(given) {
			return given, true
		}
	}
	if isOpen && a.Facts.Answers != nil && disables(a.Facts.Python.Default) {
		return a.Facts.Python.Default, false
	}
	return python, false
}

// IsForOldPython reports whether n is under a `pythonOlder` test that no Python 3 of the target meets.
func (a *Analysis) IsForOldPython(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		for _, condition := range guard.On(n) {
			if strings.Contains(a.File.Text(a.File.Expand(condition.Expr)), "pythonOlder") && a.ForEveryPython(condition.Expr, condition.Negated) {
				return true
			}
		}
	}
	return false
}
