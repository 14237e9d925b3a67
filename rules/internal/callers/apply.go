package callers

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// throughApply follows a value that is applied, or passed to a function.
func (s *flow) throughApply(file *origin.File, call *nixparse.Apply, n nixparse.Node, r route) {
	if call.Func == n {
		s.applied(file, call, 0, r, Direct)
		return
	}
	index := slices.IndexFunc(call.Args, func(arg nixparse.Expr) bool { return arg == n })
	name := origin.FunctionName(call)
	if FillsAt(file, call) == index {
		r, _ = r.after(stepImport)
		s.applied(file, call, index+1, r, Filled)
		return
	}
	if s.intoParameter(file, call.Func, index, r) {
		return
	}
	imported, isPath := r.after(stepImport)
	element, isList := r.after(stepElement)
	key, member, isSet := r.afterAttribute()
	switch {
	case name == "import" && index == 0 && isPath:
		s.applied(file, call, 1, imported, Direct)
	case name == "makeOverridable" && index == 0:
		s.applied(file, call, 1, r, Direct)
	case s.intoLoop(file, call, n, r):
	case name == "attrValues" && isSet:
		s.keys = append(s.keys, key)
		s.follow(file, call, member.merged().before(stepElement))
	case passesOn(name) && index == len(call.Args)-1:
		s.follow(file, call, r)
	case name == "composeManyExtensions" && isList:
		s.follow(file, call, element)
	case name == "composeExtensions", name == "extends":
		s.follow(file, call, r.merged())
	case isPath && readsOnly(name), name == "functionArgs", name == "isFunction":
	default:
		s.lose(file, call, r)
	}
}

// applied takes the arguments of a call, from the given one on.
func (s *flow) applied(file *origin.File, call *nixparse.Apply, first int, r route, kind Kind) {
	for _, arg := range call.Args[first:] {
		rest, ok := r.after(stepApply)
		if !ok {
			s.lose(file, call, r)
			return
		}
		if r = rest; r.steps == "" {
			s.calls = append(s.calls, Call{Kind: kind, File: file, Node: call, Args: arg, Shared: r.shared})
			return
		}
		kind = Direct
	}
	if kind == Filled && r.steps == stepApply {
		// `callPackage ./f.nix`, still waiting for its set.
		s.calls = append(s.calls, Call{Kind: Filled, File: file, Node: call, Shared: true})
		return
	}
	s.follow(file, call, r)
}

// intoParameter follows an argument into a function of the same file, if it is one.
func (s *flow) intoParameter(file *origin.File, function nixparse.Expr, index int, r route) bool {
	lambda, ok := file.Expand(function).(*nixparse.Lambda)
	for ; ok && index > 0; index-- {
		lambda, ok = origin.Result(lambda.Body).(*nixparse.Lambda)
	}
	if !ok {
		return false
	}
	if lambda.Param != nil {
		s.followUses(file, file.Scopes.Declared(lambda, lambda.Param.Name), r.merged())
	}
	if lambda.Formals != nil {
		for _, formal := range lambda.Formals.Items {
			if rest, ok := r.after(stepAttribute(formal.Name)); ok {
				s.followUses(file, file.Scopes.Declared(lambda, formal.Name), rest.merged())
			}
		}
	}
	return true
}

// FillsAt returns which argument of a call is the function that callPackage or its like calls, or -1.
func FillsAt(file *origin.File, call *nixparse.Apply) int {
	takesScope := func(name string) bool {
		return name == "newScope" || origin.IsCallPackage(name) && strings.HasSuffix(name, "With")
	}
	if takesScope(origin.FunctionName(call)) {
		return 1
	}
	named := origin.IsCallPackage(origin.FunctionName(call))
	switch function := file.Expand(call.Func).(type) {
	case *nixparse.Lambda:
		// A callPackage written by hand asks the function what it takes.
		named = strings.Contains(file.Text(function), "functionArgs")
	case *nixparse.Apply:
		named = named || len(function.Args) == 1 && takesScope(origin.FunctionName(function))
	default:
		named = named || origin.IsCallPackage(origin.LastName(function))
	}
	if named {
		return 0
	}
	return -1
}

// passesOn reports whether a function of this name returns its last argument, or some of it.
func passesOn(name string) bool {
	return origin.PassesOn(name) || name == "optionalAttrs" || name == "optionals" || name == "filter"
}

// readsOnly reports whether a function of this name takes a path as data.
func readsOnly(name string) bool {
	switch name {
	case "readFile", "readDir", "pathExists", "hashFile", "baseNameOf", "dirOf", "toString", "cleanSource", "filterSource",
		"sourceByRegex", "sourceFilesBySuffices", "gitignoreSource", "fileContents":
		return true
	}
	return false
}
