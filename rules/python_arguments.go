package rules

import (
	"fmt"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/usage"
)

var pythonArguments = &Rule{
	Name:    "python-arguments",
	Summary: "A buildPythonPackage call that the target refuses",
	Class:   Equivalent,
	Explanation: "In an expression that builds TensorFlow or uses CUDA, finds a `buildPythonPackage` or\n" +
		"`buildPythonApplication` with neither `format` nor `pyproject`, which throws from 25.11; with `stdenv`\n" +
		"as an attribute, which is deprecated from 25.11 and an error on 26.11; with `pytestFlagsArray`, which\n" +
		"throws from 26.05; or with a `disabled` that rules out its Python, or all of the target's.\n\n" +
		"The fix adds the old default, `format = \"setuptools\"`, unless some of the attributes are out of\n" +
		"view. It moves `stdenv` into `buildPythonPackage.override { stdenv = …; }`. `disabled` is left to\n" +
		"you, and so is `pytestFlagsArray`, whose words the shell used to split and expand.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ buildPythonPackage, cudaPackages }:\nbuildPythonPackage {\n  pname = \"demo\";\n  version = \"1.0\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
		After: "{ buildPythonPackage, cudaPackages }:\nbuildPythonPackage {\n  pname = \"demo\";\n  version = \"1.0\";\n" +
			"  format = \"setuptools\";\n  buildInputs = [ cudaPackages.cudnn ];\n}\n",
	},
	check: checkPythonArguments,
}

// checkPythonArguments reports `pytestFlagsArray` and a `disabled` that holds for its Python or for all of the target, and rewrites
//
//	buildPythonPackage { pname = "a"; }  =>  buildPythonPackage { pname = "a"; format = "setuptools"; }
//	buildPythonPackage { stdenv = a; }   =>  buildPythonPackage.override { stdenv = a; } { }
//
// `format` is missed only if all the attributes are in view, since the rest may hold it. The fix is
// declined if they come from a function, to whose result `//` cannot add.
func checkPythonArguments(p *pass) {
	for call, name := range p.code.Builders {
		isBuilder := derivation.IsPythonBuilder(name)
		if !isBuilder && origin.FunctionName(call) != "overridePythonAttrs" || p.code.DerivationOf(call) == nil {
			continue
		}
		_, attrs := derivation.BuilderOf(p.file, call)
		sets, whole := usage.Sets(p.file, attrs)
		checkDroppedAttributes(p, call, sets, isBuilder)
		if !isBuilder {
			continue
		}
		if whole && p.facts.Release >= catalog.PythonFormatRequired &&
			usage.Member(p.file, sets, "format") == nil && usage.Member(p.file, sets, "pyproject") == nil {
			p.report(call.Func.Span(), Finding{
				about:    p.code.AboutBuilder(call),
				Severity: Error,
				Message:  fmt.Sprintf("`%s` needs `format` or `pyproject` from %s on", name, catalog.PythonFormatRequired),
				Help:     "add `format = \"setuptools\";`, the old default",
				plan:     func(fix *rewrite.Fix) error { return addFormat(p, fix, attrs, sets) },
			})
		}
		checkDisabled(p, call, usage.Member(p.file, sets, "disabled"))
	}
}

func checkDisabled(p *pass, call *nixparse.Apply, disabled *nixparse.Attr) {
	condition := usage.ValueOf(p.file, disabled)
	if condition == nil {
		return
	}
	finding := Finding{
		about:    p.code.AboutBuilder(call),
		Severity: Error,
		Message:  fmt.Sprintf("this disables the package for every Python 3 of %s", p.facts.Release),
		Help:     fmt.Sprintf("the target has Python %s; move to a version of the package that supports one", p.facts.Python),
	}
	if !p.code.ForEveryPython(condition, true) {
		python, isSure := p.code.DisabledPython(call, condition)
		if python.IsZero() {
			return
		}
		finding.Severity = errorIf(isSure)
		finding.Message = fmt.Sprintf("this disables the package for Python %s, which it gets on %s", python, p.facts.Release)
		if !isSure {
			finding.Message += ", unless code that is not in view takes another"
		}
		finding.Help = fmt.Sprintf("take it from the packages of another Python, or move to a version that supports this one; the target has %s", p.facts.Python)
	}
	p.report(disabled.Parent().Span(), finding)
}

// checkDroppedAttributes reports those that a Python builder, or overridePythonAttrs, no longer accepts.
func checkDroppedAttributes(p *pass, call *nixparse.Apply, sets []*nixparse.Set, isBuilder bool) {
	var about []resolve.Use
	if isBuilder {
		about = p.code.AboutBuilder(call)
	}
	if stdenv := usage.Member(p.file, sets, "stdenv"); stdenv != nil && p.facts.Release >= catalog.PythonStdenvDeprecated {
		finding := Finding{
			about:    about,
			Severity: errorIf(p.facts.Release >= catalog.PythonStdenvRemoved),
			Message: fmt.Sprintf("`stdenv` as an attribute of a Python package is deprecated from %s, and an error from %s on",
				catalog.PythonStdenvDeprecated, catalog.PythonStdenvRemoved),
			Help: "give it to the builder: `buildPythonPackage.override { stdenv = …; }`",
		}
		if isBuilder {
			finding.plan = func(fix *rewrite.Fix) error { return p.emit().MoveToBuilder(fix, call, sets, stdenv) }
		}
		p.report(stdenv.Span(), finding)
	}
	flags := usage.Member(p.file, sets, "pytestFlagsArray")
	if flags != nil && p.facts.Release >= catalog.PytestFlagsArrayThrows && !isEmpty(p, usage.ValueOf(p.file, flags)) {
		p.report(flags.Span(), Finding{
			about:    about,
			Severity: Error,
			Message:  fmt.Sprintf("`pytestFlagsArray` throws from %s on", catalog.PytestFlagsArrayThrows),
			Help:     "use `pytestFlags`, with one argument in each element and no shell quoting, or `enabledTestPaths`, `disabledTests` and their kin",
		})
	}
}

// isEmpty reports whether a value is null or `[ ]`.
func isEmpty(p *pass, value nixparse.Expr) bool {
	list, isList := p.file.Expand(value).(*nixparse.List)
	return isList && len(list.Items) == 0 || p.file.Of(value).Kind == origin.Null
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
