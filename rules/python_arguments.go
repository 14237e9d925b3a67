package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

var pythonArguments = &Rule{
	Name:    "python-arguments",
	Summary: "A buildPythonPackage call that the target refuses",
	Class:   Equivalent,
	Explanation: "In an expression that builds TensorFlow or uses CUDA, finds a `buildPythonPackage` or\n" +
		"`buildPythonApplication` with neither `format` nor `pyproject`, which throws from 25.11, and a\n" +
		"`disabled` that rules out every Python 3 of the target.\n\n" +
		"The fix adds the old default, `format = \"setuptools\"`. A call whose attributes are not wholly in\n" +
		"view is not judged. `disabled` is left to you.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ buildPythonPackage, cudaPackages }:\nbuildPythonPackage {\n  pname = \"demo\";\n  version = \"1.0\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After: "{ buildPythonPackage, cudaPackages }:\nbuildPythonPackage {\n  pname = \"demo\";\n  version = \"1.0\";\n" +
			"  format = \"setuptools\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check: checkPythonArguments,
}

func checkPythonArguments(p *pass) {
	for _, call := range p.cuda().calls {
		name, attrs := builderOf(p.file, call)
		if name != "buildPythonPackage" && name != "buildPythonApplication" || p.buildOf(call) == nil {
			continue
		}
		sets, whole := usage.Sets(p.file, attrs)
		if whole && p.target.Release >= catalog.PythonFormatRequired &&
			usage.Member(p.file, sets, "format") == nil && usage.Member(p.file, sets, "pyproject") == nil {
			p.report(call.Func.Span(), Finding{
				about:    p.aboutBuilder(call),
				Severity: Error,
				Message:  fmt.Sprintf("`%s` needs `format` or `pyproject` from %s on", name, catalog.PythonFormatRequired),
				Help:     "add `format = \"setuptools\";`, the old default",
				plan:     func(fix *rewrite.Fix) error { return addFormat(p, fix, attrs, sets) },
			})
		}
		disabled := usage.Member(p.file, sets, "disabled")
		if condition := usage.ValueOf(p.file, disabled); condition != nil && p.forEveryPython(condition, true) {
			p.report(disabled.Parent().Span(), Finding{
				about:    p.aboutBuilder(call),
				Severity: Error,
				Message:  fmt.Sprintf("this disables the package for every Python 3 of %s", p.target.Release),
				Help: fmt.Sprintf("the target has Python %s; move to a version of the package that supports one",
					catalog.PythonOn(p.target.Release)),
			})
		}
	}
}

func addFormat(p *pass, fix *rewrite.Fix, attrs nixparse.Expr, sets []*nixparse.Set) error {
	const code = `format = "setuptools";`
	for _, set := range sets {
		// A set elsewhere may go to other builders too, and one under a condition may not arrive.
		_, isConditional := set.Parent().(*nixparse.Apply)
		if !attrs.Span().Contains(set.Span()) || isConditional && set != attrs || set.Rec && len(p.file.NamedWithin(set, "format")) > 0 {
			continue
		}
		for _, beside := range []string{"version", "name", "pname"} {
			if member := p.file.Member(set, beside); member != nil {
				binding, _ := member.Parent().(nixparse.Binding)
				p.edit(fix).BindAfter(binding, "format", code)
				return nil
			}
		}
		p.edit(fix).BindIn(set, "format", code)
		return nil
	}
	if _, isFunction := p.file.Expand(attrs).(*nixparse.Lambda); isFunction {
		return fmt.Errorf("its attributes come from a function; add `%s` there", code)
	}
	p.edit(fix).Wrap(attrs, "", " // { "+code+" }", rewrite.Operation)
	return nil
}

// forEveryPython reports whether a condition is known to have one outcome on every Python 3 of the target.
func (p *pass) forEveryPython(condition nixparse.Expr, outcome bool) bool {
	return !slices.ContainsFunc(catalog.PythonOn(p.target.Release).Versions, func(python catalog.Version) bool {
		holds, known := p.onPython(condition, python, 8)
		return !known || holds != outcome
	})
}

// onPython evaluates a condition for one version of Python, as far as that decides it.
func (p *pass) onPython(e nixparse.Expr, python catalog.Version, depth int) (holds, known bool) {
	if depth == 0 {
		return false, false
	}
	switch e := p.file.Expand(e).(type) {
	case *nixparse.Unary:
		holds, known = p.onPython(e.Operand, python, depth-1)
		return !holds, known
	case *nixparse.Operation:
		decisive, allKnown := e.Op == nixparse.Or, e.Op == nixparse.Or || e.Op == nixparse.And
		if !allKnown {
			return false, false
		}
		for _, operand := range e.Operands {
			holds, known := p.onPython(operand, python, depth-1)
			if known && holds == decisive {
				return decisive, true
			}
			allKnown = allKnown && known
		}
		return !decisive, allKnown
	case *nixparse.Apply:
		name := origin.FunctionName(e)
		isTest := name == "pythonOlder" || name == "pythonAtLeast" ||
			(name == "versionOlder" || name == "versionAtLeast") && len(e.Args) == 2 && p.isPythonVersion(e.Args[0])
		text := p.file.Of(e.Args[len(e.Args)-1]).Text
		bound, err := catalog.ParseVersion(text)
		// The target's patch releases are not known.
		return (python.Compare(bound) < 0) == strings.HasSuffix(name, "Older"), isTest && err == nil && strings.Count(text, ".") < 2
	default:
		version, isTest := strings.CutPrefix(origin.LastName(e), "isPy")
		_, err := strconv.Atoi(strings.TrimSuffix(version, "k"))
		return version == "3k" || version == "3" || version == fmt.Sprint("3", python.Minor), isTest && err == nil
	}
}

// isPythonVersion reports whether e is the version of the package set's interpreter.
func (p *pass) isPythonVersion(e nixparse.Expr) bool {
	return slices.Contains([]string{"python.version", "python.pythonVersion"}, p.file.Text(p.file.Expand(e)))
}
