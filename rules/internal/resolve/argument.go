package resolve

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// This file evaluates what a function is given, from its calls.

// argument evaluates a named argument.
func (s *search) argument(file *origin.File, formal *nixparse.Formal) []term {
	lambda, _ := formal.Parent().Parent().(*nixparse.Lambda)
	fn := callers.Function{File: file, Lambda: lambda}
	switch {
	case origin.IsFlakeOutputs(lambda):
		return s.input(file, formal.Name)
	case s.reach == withinFile && file.IsEntry(lambda):
		return s.fill([]term{topLevel(assumed)}, formal.Name)
	}
	var terms []term
	calls := s.callsPassing(fn, formal.Name)
	for _, call := range calls {
		terms = append(terms, s.fromCall(fn, formal, call)...)
	}
	isNixpkgs := func(t term) bool { return t.bottom().kind == inNixpkgs }
	if s.isOfInterest(formal.Name) && file.IsEntry(lambda) && !slices.ContainsFunc(terms, isNixpkgs) && hasUnseenCaller(file, calls) {
		terms = append(terms, s.withoutCaller(fn, formal)...)
	}
	if isEntryPoint(fn) && file.IsEntry(lambda) {
		// Whoever else calls it, nix-build and nix-shell do, with no arguments.
		terms = append(terms, s.byDefault(fn, formal)...)
	}
	return distinct(terms)
}

func (s *search) callsPassing(fn callers.Function, name string) []callers.Call {
	calls := s.callsOf(fn.File, fn.Lambda)
	// The names that only a real nixpkgs faults, such as `version` and `src`, are in most of its files.
	isCommon := s.finder.Nixpkgs() != "" && !catalog.IsCUDAName(name) && !catalog.HasHistory(name)
	if s.reach == withOverrides && s.isOfInterest(name) && !isCommon {
		return s.finder.AddOverrides(calls, name)
	}
	return calls
}

// hasUnseenCaller reports whether a file must have a caller beside those in view: because only tests
// call it, or because it lies where packages are called by their folder.
func hasUnseenCaller(file *origin.File, calls []callers.Call) bool {
	if strings.Contains(file.Path, "/pkgs/by-name/") && strings.HasSuffix(file.Path, "/package.nix") &&
		!slices.ContainsFunc(calls, func(call callers.Call) bool { return call.Shared || call.Kind == callers.Assumed }) {
		return true
	}
	return !slices.ContainsFunc(calls, func(call callers.Call) bool { return !isTestOf(file, call) })
}

// isTestOf reports whether a call is named as a test, by an attribute around it or by the part of its path that a file does not share.
func isTestOf(file *origin.File, call callers.Call) bool {
	if call.File == nil || call.Kind == callers.Assumed {
		return false
	}
	names, shared := strings.Split(call.File.Path, "/"), strings.Split(file.Path, "/")
	for len(names) > 0 && len(shared) > 0 && names[0] == shared[0] {
		names, shared = names[1:], shared[1:]
	}
	for n := call.Node; n != nil; n = n.Parent() {
		if assign, ok := n.(*nixparse.Assign); ok {
			for _, attr := range assign.Path {
				names = append(names, attr.Name)
			}
		}
	}
	return slices.ContainsFunc(names, isTestName) && !slices.ContainsFunc(shared, isTestName)
}

func isTestName(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' || r == '.' }), func(word string) bool {
		return slices.Contains([]string{"test", "check", "fixture"}, strings.TrimSuffix(word, "s"))
	})
}

// isOfInterest reports whether a finding can be about a name, so that it is worth a search of the project.
func (s *search) isOfInterest(name string) bool {
	return catalog.IsCUDAName(name) || catalog.HasHistory(name) || s.facts.Answers.Gravest(name) != catalog.Unknown
}

// isStranger reports whether the real nixpkgs lacks a name, and nothing shows that it ever had it. Any
// overlay that cannot be read is then likely to be where it comes from.
func (s *search) isStranger(name string) bool {
	return s.facts.Answers.Gravest(name) == catalog.Missing && !catalog.IsCUDAName(name) && !catalog.HasHistory(name)
}

// isEntryPoint reports whether a function needs no argument and brings a package set of its own, as a shell.nix does.
func isEntryPoint(fn callers.Function) bool {
	formals := fn.Lambda.Formals.Items
	return !slices.ContainsFunc(formals, func(formal *nixparse.Formal) bool { return formal.Default == nil }) &&
		slices.ContainsFunc(formals, func(formal *nixparse.Formal) bool { return fn.File.Of(formal.Default).Is() })
}

// fromCall evaluates what one call gives to an argument.
func (s *search) fromCall(fn callers.Function, formal *nixparse.Formal, call callers.Call) []term {
	return each(s.passed(call, formal.Name), func(t term) []term {
		switch {
		case t.kind != absent && t.kind != unlisted:
			return []term{t}
		case call.Kind == callers.Override:
			return nil
		case call.Kind == callers.Module, call.Kind == callers.Assumed && isModule(fn):
			return s.moduleArgument(fn, formal, call.Kind == callers.Assumed && (fn.Formal("config") == nil || fn.Formal("stdenv") != nil))
		case call.Kind == callers.Assumed:
			return s.withoutCaller(fn, formal)
		case call.Kind == callers.Filled:
			supplied := s.orDefault(fn, formal, s.fill(s.scopeOf(call, fn.File), formal.Name))
			if t.kind == unlisted {
				return union(supplied, s.outOfView(fn, formal))
			}
			return supplied
		case t.kind == unlisted:
			return s.outOfView(fn, formal)
		}
		return s.orDefault(fn, formal, []term{t})
	})
}

// passed evaluates what a call passes under a name.
func (s *search) passed(call callers.Call, name string) []term {
	switch {
	case call.Args == nil && (call.Kind == callers.Opaque || call.Kind == callers.Filled && !call.IsByDirectory()):
		return []term{{kind: unlisted}}
	case call.Args == nil:
		return []term{{kind: absent}}
	}
	sets := s.evaluate(call.File, call.Args)
	if call.Kind == callers.Override || call.Kind == callers.Opaque {
		// Only an override is opaque and still has an argument. Its package is unknown, and it adds no route by what it leaves out.
		return slices.DeleteFunc(s.passedIn(s.result(sets), call, name), func(t term) bool { return t.kind == absent || t.kind == unlisted })
	}
	return s.passedIn(sets, call, name)
}

func (s *search) passedIn(sets []term, call callers.Call, name string) []term {
	return changed(each(sets, func(set term) []term { return s.find(set, name, asArgument) }), func(t *term) {
		t.passed = Place{call.File, call.Node}
	})
}

// passedToAll evaluates an attribute of a function's whole argument: `args.name` in `{ … }@args:`.
func (s *search) passedToAll(fn callers.Function, name string) []term {
	if origin.IsFlakeOutputs(fn.Lambda) {
		return s.input(fn.File, name)
	}
	if formal := fn.Formal(name); formal != nil {
		return s.variable(fn.File, fn.File.Scopes.Declared(fn.Lambda, name))
	}
	if !fn.IsOpen() {
		return []term{{kind: absent}}
	}
	var terms []term
	for _, call := range s.callsPassing(fn, name) {
		terms = append(terms, s.passed(call, name)...)
	}
	return distinct(terms)
}

func (s *search) byDefault(fn callers.Function, formal *nixparse.Formal) []term {
	return changed(s.evaluate(fn.File, formal.Default), func(t *term) {
		if t.kind != inNixpkgs && t.defined.Node == nil {
			t.defined = Place{fn.File, formal}
		}
	})
}

// orDefault puts an argument's default on the routes that have nothing for it.
func (s *search) orDefault(fn callers.Function, formal *nixparse.Formal, terms []term) []term {
	if formal.Default == nil {
		return terms
	}
	return each(terms, func(t term) []term {
		if t.kind != absent && !t.has(gone) {
			return []term{t}
		}
		// A null in the place of a package that is gone is the very fault that the rules look for.
		byDefault := s.byDefault(fn, formal)
		if slices.ContainsFunc(byDefault, func(t term) bool { return t.kind == null || t.isEmptySet() }) {
			return []term{t}
		}
		return byDefault
	})
}

// withoutCaller evaluates an argument of a function that nothing in the project calls.
func (s *search) withoutCaller(fn callers.Function, formal *nixparse.Formal) []term {
	if formal.Default != nil && (isEntryPoint(fn) || fn.File.Of(formal.Default).Is()) {
		return s.byDefault(fn, formal)
	}
	supplied := changed(s.fill(likeliestScope(fn, 0), formal.Name), func(t *term) { t.flags |= assumed })
	if formal.Default != nil && fn.File.Of(formal.Default).Kind == origin.Nixpkgs {
		return union(s.byDefault(fn, formal), slices.DeleteFunc(supplied, func(t term) bool { return t.has(gone) || !t.value().IsKnown() }))
	}
	return s.orDefault(fn, formal, supplied)
}

// outOfView evaluates an argument on a route that cannot be followed.
func (s *search) outOfView(fn callers.Function, formal *nixparse.Formal) []term {
	if inputs := s.flakeInputs(fn.File, formal.Name); inputs != nil {
		return inputs
	}
	return s.orDefault(fn, formal, changed(s.fill(likeliestScope(fn, open|unseen), formal.Name), func(t *term) { t.flags |= unseen }))
}

// likeliestScope is the set whose callPackage a function needs: a CUDA or Python one if it takes what only that has.
func likeliestScope(fn callers.Function, flag flags) []term {
	if slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool {
		return formal.Default == nil && catalog.OnlyInCUDAScope(formal.Name)
	}) {
		return []term{cudaSet(flag)}
	}
	if fn.Formal("buildPythonPackage") != nil {
		return []term{pythonSet(flag)}
	}
	return []term{topLevel(flag)}
}

// isModule reports whether a function can be a module of NixOS, Home Manager or devenv.
func isModule(fn callers.Function) bool {
	_, givesSet := origin.Result(fn.Lambda.Body).(*nixparse.Set)
	return givesSet && fn.IsOpen() && fn.Formal("pkgs") != nil && fn.Formal("pkgs").Default == nil
}

// moduleArgument evaluates an argument that the module system passes, or with mayBePackage set, perhaps callPackage.
func (s *search) moduleArgument(fn callers.Function, formal *nixparse.Formal, mayBePackage bool) []term {
	if formal.Name == "pkgs" {
		return s.modulePackages(fn)
	}
	if special := s.specialArgument(formal.Name); len(special) > 0 {
		return special
	}
	if mayBePackage || formal.Default != nil || !s.isOfInterest(formal.Name) {
		return s.withoutCaller(fn, formal)
	}
	at := Place{fn.File, formal}
	return []term{{kind: doubtful, at: at, doubt: fmt.Sprintf("it is not in view what the module system passes as `%s` at %s", formal.Name, s.Where(at))}}
}

// specialArgument evaluates what the project gives to all its modules under a name.
func (s *search) specialArgument(name string) []term {
	var terms []term
	if s.reach == withinFile || name == "lib" || name == "config" || s.finder.Nixpkgs() != "" {
		return nil
	}
	for _, setting := range []string{"specialArgs", "extraSpecialArgs", "_module"} {
		for _, file := range s.finder.Mentioning(setting) {
			file = s.current(file)
			for _, attr := range file.AttrsNamed(setting) {
				if _, isBound := attr.Parent().(nixparse.Binding); !isBound {
					continue
				}
				sets := s.definitions(file, []*nixparse.Attr{attr})
				if setting == "_module" {
					sets = s.members(sets, "args")
				}
				terms = append(terms, s.members(sets, name)...)
			}
		}
	}
	return distinct(terms)
}

// parameter evaluates the one name that a function gives to all that it takes.
func (s *search) parameter(file *origin.File, param *nixparse.Param) []term {
	lambda, _ := param.Parent().(*nixparse.Lambda)
	if lambda.Formals != nil || origin.IsFlakeOutputs(lambda) {
		return []term{{kind: arguments, at: Place{file, lambda}}}
	}
	if origin.OwnAttributes(lambda) != nil {
		return []term{{kind: built, at: Place{file, origin.Around(lambda).Parent()}}}
	}
	if calls := file.WithPackagesCalls(lambda); calls != nil {
		var interpreters []term
		for _, call := range calls {
			interpreters = union(interpreters, s.holderOf(file, call))
		}
		return s.attribute(interpreters, "pkgs")
	}
	if builder := origin.BuilderOf(lambda); builder != nil {
		return s.scopeIn(s.evaluate(file, builder.Func))
	}
	if set := s.checkoutSet(file, lambda); set != nil {
		return set
	}
	terms, isApplied := s.overlayParameter(file, lambda)
	for _, call := range s.callsOf(file, lambda) {
		switch {
		case call.Args != nil:
			terms = append(terms, changed(s.evaluate(call.File, call.Args), func(t *term) { t.passed = Place{call.File, call.Node} })...)
		case isApplied:
		case call.Kind == callers.Assumed:
			terms = append(terms, term{at: Place{file, param}, flags: assumed})
		default:
			terms = append(terms, lost(file, param)...)
		}
	}
	return distinct(terms)
}

// scopeOf evaluates the sets from which a call of callPackage takes the arguments that it does not pass.
// The file that is called may be nil.
func (s *search) scopeOf(call callers.Call, called *origin.File) []term {
	apply, ok := call.Node.(*nixparse.Apply)
	switch {
	case !ok || call.Kind != callers.Filled || call.IsGuess:
		return []term{topLevel(0)}
	case call.IsByDirectory():
		return s.directoryScope(call.File, apply, called)
	case callers.FillsAt(call.File, apply) == 1:
		return s.scopeIn(s.newScope(call.File, apply))
	}
	return s.scopeIn(s.evaluate(call.File, apply.Func))
}

// scopeIn returns the sets that some callPackage functions belong to.
func (s *search) scopeIn(functions []term) []term {
	if len(functions) == 0 {
		return []term{topLevel(open | anySet)}
	}
	return distinct(changed(functions, func(t *term) {
		switch {
		case t.has(filler):
			t.flags, t.defined, t.passed = t.flags&^filler, Place{}, Place{}
		case t.kind != doubtful && t.kind != foreign:
			*t = topLevel(open | anySet)
		}
	}))
}

// newScope evaluates `callPackageWith set` or `pkgs.newScope set`.
func (s *search) newScope(file *origin.File, call *nixparse.Apply) []term {
	if origin.FunctionName(call) != "newScope" {
		return changed(s.evaluate(file, call.Args[0]), func(t *term) { t.flags |= filler })
	}
	extra := &stack{base: s.scopeIn(s.evaluate(file, call.Func)), layers: []layer{{body: Place{file, call.Args[0]}}}}
	return []term{{kind: stacked, at: Place{file, call}, stack: extra, flags: filler}}
}
