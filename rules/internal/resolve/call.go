package resolve

import (
	"path"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// This file evaluates calls. A function's body is evaluated once, for all its callers together.

func (s *search) call(file *origin.File, call *nixparse.Apply) []term {
	here, last := Place{file, call}, call.Args[len(call.Args)-1]
	if at := callers.FillsAt(file, call); at >= 0 {
		return s.calledPackage(file, call, at)
	}
	switch name := origin.FunctionName(call); {
	case name == "throw", name == "abort":
		return nil
	case name == "import":
		return s.apply(s.imported(file, call.Args[0]), here, call.Args[1:])
	case origin.ExtendsSet(name):
		return s.extension(file, call)
	case origin.MakesScope(name):
		return s.scope(file, call)
	case origin.IsStdenvAdapter(name):
		return lost(file, call)
	case strings.HasPrefix(name, "override"):
		return s.overridden(file, call)
	case origin.PassesOn(name):
		return s.evaluate(file, last)
	case picks(call):
		return s.pick(file, call)
	case isForEachSystem(call):
		return []term{{kind: perSystem, at: Place{file, last}}}
	case name == "recursiveUpdate" && len(call.Args) == 2:
		return s.merge(file, call, call.Args)
	case (name == "optionalAttrs" || name == "mkIf") && len(call.Args) == 2:
		return union(s.evaluate(file, last), []term{{kind: absent}})
	case makesOverlays(name):
		return []term{{kind: written, at: here}}
	case generatedNames(file, call) != nil:
		return []term{{kind: generated, at: here}}
	case origin.IsMaker(name):
		return []term{{kind: built, at: here}}
	}
	if _, isGetter := file.Getter(call.Func, call.Args[:len(call.Args)-1]); isGetter {
		return s.evaluate(file, last)
	}
	return s.apply(s.evaluate(file, call.Func), here, call.Args)
}

// apply evaluates what some functions give for the arguments of a call.
func (s *search) apply(functions []term, call Place, args []nixparse.Expr) []term {
	for _, arg := range args {
		functions = each(functions, func(function term) []term {
			if lambda, ok := function.at.Node.(*nixparse.Lambda); ok && function.kind == written {
				return s.evaluate(function.at.File, lambda.Body)
			}
			return s.instance(function, call, arg)
		})
	}
	return functions
}

// result evaluates the body of each function among some terms.
func (s *search) result(functions []term) []term {
	return each(functions, func(function term) []term {
		if lambda, ok := function.at.Node.(*nixparse.Lambda); ok && function.kind == written {
			return s.evaluate(function.at.File, lambda.Body)
		}
		return []term{function}
	})
}

// calledPackage evaluates `callPackage function { }`, where the function is the argument at an index.
func (s *search) calledPackage(file *origin.File, call *nixparse.Apply, at int) []term {
	if at >= len(call.Args) {
		return s.newScope(file, call)
	}
	functions := each(s.evaluate(file, call.Args[at]), func(t term) []term {
		if _, isPath := t.at.Node.(*nixparse.Path); isPath && t.kind == written {
			return s.importOf(t)
		}
		return []term{t}
	})
	return changed(s.result(functions), func(t *term) {
		// Whatever a file of the project makes in ways that cannot be followed is the project's.
		if t.kind == unknown || t.kind == built && t.at.File != file {
			t.defined = Place{file, call}
		}
		if t.kind == unknown {
			t.kind, t.at = built, Place{file, call}
		}
	})
}

// imported evaluates `import e`.
func (s *search) imported(file *origin.File, e nixparse.Expr) []term {
	return each(s.evaluate(file, e), s.importOf)
}

func (s *search) importOf(source term) []term {
	written, isPath := source.at.Node.(*nixparse.Path)
	switch {
	case source.kind == doubtful, source.kind == foreign:
		return []term{source}
	case source.kind == inNixpkgs && source.path == "":
		return []term{{kind: importer, release: source.release}}
	case !isPath || len(written.Parts) > 1:
		// A download or a search path holds none of the project's overlays.
		return []term{{at: source.at, flags: assumed}}
	}
	from := source.at.File
	if s.open(path.Join(path.Dir(from.Path), from.Text(written), "pkgs/top-level/impure.nix")) != nil {
		return []term{{kind: importer}}
	}
	if s.reach == withinFile {
		return lost(from, written)
	}
	if file := s.current(s.finder.Imported(from, written)); file != nil {
		return s.evaluate(file, file.Root)
	}
	return []term{{at: source.at, flags: unreadable}}
}

// overridden evaluates `package.override { }` and its kin.
func (s *search) overridden(file *origin.File, call *nixparse.Apply) []term {
	if len(call.Args) > 1 {
		// A builder is overridden, and then called.
		return []term{{kind: built, at: Place{file, call}}}
	}
	subjects := s.holderOf(file, call)
	given := s.result(s.result(s.evaluate(file, call.Args[0])))
	if origin.FunctionName(call) != "override" && len(s.members(given, "src")) > 0 {
		// With another source it is another program, whatever it was derived from.
		return []term{{kind: built, at: Place{file, call}}}
	}
	if overlays := s.members(given, "packageOverrides"); len(overlays) > 0 {
		return s.interpreter(subjects, Place{file, call}, overlays)
	}
	return changed(subjects, func(t *term) { t.flags |= modified })
}
