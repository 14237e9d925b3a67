package need

import (
	"errors"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// holdsTrue remembers a yes or no for the pass.
func (p *Planner) holdsTrue(q question, ask func() bool) bool {
	return p.once(new(rewrite.Fix), q, func(*rewrite.Fix) error {
		if ask() {
			return nil
		}
		return errNo
	}) == nil
}

var errNo = errors.New("no")

// IsOwn reports whether what reads as a top-level attribute of nixpkgs is of the project's own
// making: because a caller passes one, or an overlay defines one.
func (p *Planner) IsOwn(file *origin.File, value origin.Value) bool {
	return p.isOwn(file, value, maxLevels)
}

func (p *Planner) isOwn(file *origin.File, value origin.Value, hops int) bool {
	formal := ArgumentOf(value)
	switch {
	case value.Kind != origin.Nixpkgs:
		return value.Kind == origin.Made
	case len(value.Path) > 1:
		return strings.HasPrefix(value.Path[0], "cudaPackages") && p.holdsTrue(question{what: "own set"}, p.HasOwnCUDASet)
	case formal == nil && value.Root.Expr != nil && isBelow(file.OfRef(value.Root)):
		return false
	case formal == nil:
		return p.holdsTrue(question{what: "own " + value.Name()}, func() bool { return p.Defines(value.Name()) })
	case hops == 0:
		return false
	}
	return p.holdsTrue(question{formal, "own"}, func() bool {
		_, isPackage := value.Package()
		return isPackage && p.HasOwnCUDASet() && p.IsInCUDAScope(FunctionOf(file, formal)) || slices.ContainsFunc(p.Calls(file, FunctionOf(file, formal).Lambda), func(call callers.Call) bool {
			return p.givesOwn(call, formal.Name, hops)
		})
	})
}

func (p *Planner) givesOwn(call callers.Call, name string, hops int) bool {
	args := p.Arguments(call)
	if passes := args.AllPasses(name); len(passes) > 0 {
		return slices.ContainsFunc(passes, func(pass callers.Pass) bool { return p.isOwn(pass.Set.File, pass.Value(), hops-1) })
	}
	for _, forward := range args.Forwards {
		if hops > 1 && slices.ContainsFunc(p.Calls(forward.File, forward.Lambda), func(outer callers.Call) bool { return p.givesOwn(outer, name, hops-1) }) {
			return true
		}
	}
	return call.Kind == callers.Filled && p.Supplies(call, name) == callers.FromProject || call.Kind != callers.Direct && p.Defines(name)
}

// IsInCUDAScope reports whether a CUDA package set supplies a function's arguments.
func (p *Planner) IsInCUDAScope(fn callers.Function) bool {
	return p.holdsTrue(question{fn.Lambda, "scope"}, func() bool {
		return slices.ContainsFunc(fn.Lambda.Formals.Items, func(formal *nixparse.Formal) bool {
			return catalog.OnlyInCUDAScope(formal.Name) && formal.Default == nil
		}) || p.isCalledByCUDASets(fn)
	})
}

func (p *Planner) isCalledByCUDASets(fn callers.Function) bool {
	calls := p.Calls(fn.File, fn.Lambda)
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call callers.Call) bool { return !call.IsFromCUDASet() })
}

// GetsFromNixpkgs reports whether some call gives an argument what nixpkgs has under its name, or
// under that name's successor. Otherwise the name is the function's own business.
func (p *Planner) GetsFromNixpkgs(file *origin.File, formal *nixparse.Formal) bool {
	return p.getsFromNixpkgs(FunctionOf(file, formal), formal.Name, maxLevels)
}

func (p *Planner) getsFromNixpkgs(fn callers.Function, name string, hops int) bool {
	return hops > 0 && slices.ContainsFunc(p.Calls(fn.File, fn.Lambda), func(call callers.Call) bool {
		args := p.Arguments(call)
		if passes := args.AllPasses(name); len(passes) > 0 {
			return slices.ContainsFunc(passes, func(pass callers.Pass) bool {
				value := pass.Value()
				if from := ArgumentOf(value); from != nil && from.Name == name {
					return p.getsFromNixpkgs(FunctionOf(pass.Set.File, from), name, hops-1)
				}
				return p.namesAttribute(value, name)
			})
		}
		for _, forward := range args.Forwards {
			if forward.IsOpen() || forward.Formal(name) != nil {
				return p.getsFromNixpkgs(forward, name, hops-1) && (call.Kind == callers.Filled || forward.Formal(name) != nil)
			}
		}
		return call.Kind == callers.Assumed || call.Kind == callers.Filled && !args.Unseen
	})
}

// namesAttribute reports whether a value is a known attribute of that name, or what it was renamed to.
func (p *Planner) namesAttribute(value origin.Value, name string) bool {
	if value.Kind != origin.Nixpkgs || len(value.Path) == 0 {
		return false
	}
	scope, set := catalog.TopLevel, origin.Value{Kind: origin.Nixpkgs, Path: value.Path[:len(value.Path)-1]}
	if _, isSet := set.IsCUDASet(); isSet {
		scope = catalog.CUDAPackages
	} else if _, isPython := catalog.Lookup(catalog.Python, name); isPython {
		scope = catalog.Python
	} else if !set.Is() {
		return false
	}
	if row, ok := catalog.Lookup(scope, name); ok && value.Name() != name {
		to, renamed := row.Replacement(p.Release)
		return renamed && to.Path == value.Name()
	}
	return value.Name() == name
}

// IsDefinedFor reports whether the project itself puts a name in the set that a place takes it from.
func (p *Planner) IsDefinedFor(file *origin.File, at nixparse.Node, name string, set origin.Value) bool {
	// A package set that refers to itself, as nixpkgs' own does.
	if p.Nixpkgs() != "" && len(callers.DefinedAround(file, at, name)) > 0 {
		return true
	}
	if _, isCUDASet := set.IsCUDASet(); isCUDASet && !set.Overridden {
		return p.HasOwnCUDASet()
	}
	// The definition itself, and what an overlay takes from below, still mean nixpkgs' own.
	return slices.ContainsFunc(p.Overlaid(name), func(pass callers.Pass) bool {
		return pass.Set.File.Path != file.Path || !pass.Name.Parent().Span().Contains(at.Span()) && !isBelow(set)
	})
}

// isBelow reports whether a set is the second argument of an overlay.
func isBelow(set origin.Value) bool {
	if !set.IsArgument || set.Set != nil || ArgumentOf(set) != nil {
		return false
	}
	outer, ok := set.Argument.Owner.Parent().(*nixparse.Lambda)
	return ok && outer.Formals == nil
}

// AlwaysGetsStdenv reports whether a plain parameter is given a stdenv by every call of its function,
// all of which are in its file.
func (p *Planner) AlwaysGetsStdenv(file *origin.File, value origin.Value) bool {
	if !value.IsArgument || value.Kind != origin.Unknown || ArgumentOf(value) != nil || file.IsEntry(lambdaOf(value)) {
		return false
	}
	return p.holdsTrue(question{value.Argument.Decl, "stdenv"}, func() bool {
		calls := p.LocalCalls(file, lambdaOf(value))
		return len(calls) > 0 && !slices.ContainsFunc(calls, func(call callers.Call) bool {
			return call.Kind != callers.Direct || !file.Of(call.Args).IsStdenv()
		})
	})
}

// GetsLiteral reports whether a call in the same file gives an argument something written out there,
// which then is not what the argument's name suggests.
func (p *Planner) GetsLiteral(file *origin.File, value origin.Value) bool {
	if value.Argument == nil || file.IsEntry(lambdaOf(value)) {
		return false
	}
	return p.holdsTrue(question{value.Argument.Decl, "literal"}, func() bool {
		_, isFormal := value.Argument.Decl.(*nixparse.Formal)
		return slices.ContainsFunc(p.LocalCalls(file, lambdaOf(value)), func(call callers.Call) bool {
			if !isFormal {
				return call.Args != nil && value.IsArgument && file.Of(call.Args).Kind == origin.Literal
			}
			return slices.ContainsFunc(p.Arguments(call).Passes(value.Argument.Name), func(pass callers.Pass) bool {
				return pass.Value().Kind == origin.Literal
			})
		})
	})
}
