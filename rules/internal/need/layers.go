package need

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// This file finds the pins that a place does not spell: those of the overlays, scopes and merged sets on the way to it.

// pinOf returns the choice of CUDA that some code makes, given what the file shows of its value.
func (p *Planner) pinOf(use resolve.Use, value origin.Value) (pin, error) {
	choice, sources := newPin(use.File, use.Node, value), p.Resolver.Thoroughly(use)
	if err := sources.Obstacle(p.Facts.Release); err != nil {
		return choice, fmt.Errorf("of %s: %w", p.describe(choice), err)
	}
	// An argument is its callers' choice, and what is taken from a CUDA set keeps that set.
	if pkg, _ := value.Package(); value.IsArgument || pkg.InSet || value.Root.Expr == nil {
		return choice, nil
	}
	return p.throughLayers(choice, sources, p.Resolver.Attribute(use.File, value.Root, "cudaPackages"))
}

// pinnedBy returns the CUDA version that a use of a package pins, by its name or through the
// layers over its set. It is zero if the `cudaPackages` beside it will do.
func (p *Planner) pinnedBy(use resolve.Use, value origin.Value) catalog.Version {
	if pkg, _ := value.Package(); !pkg.CUDA.IsZero() {
		return pkg.CUDA
	}
	if choice, err := p.pinOf(use, value); err == nil && !choice.followsSet {
		return choice.cuda
	}
	return catalog.Version{}
}

// throughLayers completes the choice of a top-level name from its sources, and from those of the `cudaPackages` beside it.
func (p *Planner) throughLayers(choice pin, sources, set resolve.Answer) (pin, error) {
	pkg, _ := choice.value.Package()
	versions := sources.Versions()
	agrees := slices.Equal(versions, set.Versions()) && set.Obstacle(p.Facts.Release) == nil
	at := slices.IndexFunc(sources, func(source resolve.Source) bool { return source.Definition.Node != nil })
	if at < 0 && (agrees || !pkg.IsToolkit() || !pkg.CUDA.IsZero()) {
		return choice, nil
	}
	if at < 0 {
		return choice, fmt.Errorf("%s is not of the `cudaPackages` beside it; take it from the set that is meant, then fix again", p.describe(choice))
	}
	source := sources[at]
	defined, _ := source.Value.Package()
	choice.cuda, choice.own, choice.followsSet, choice.source = defined.CUDA, defined.Own, agrees, source
	switch {
	case slices.ContainsFunc(sources, func(source resolve.Source) bool { return source.Definition.Node != nil && source.Modified }):
		return choice, fmt.Errorf("%s is overridden, which the parts of cudaPackages would not be; use `cudaPackages.overrideScope`", p.describe(choice))
	case !agrees && (len(versions) > 1 || defined.CUDA.IsZero()):
		return choice, p.pinnedElsewhere(choice)
	}
	return choice, nil
}

func (p *Planner) pinnedElsewhere(choice pin) error {
	if p.MovePins && p.CUDA.IsZero() && !choice.cuda.IsZero() && !p.Facts.Has(catalog.TopLevel, choice.cuda.Attribute()) {
		return pinError(fmt.Sprintf("%s must move first; name its file too", p.describe(choice)))
	}
	return pinError(fmt.Sprintf("a scope or overlay may pin the version, by %s; have it set `cudaPackages` too; %s", p.describe(choice), p.Offered()))
}

// scopePins returns the choices that the scope of a callPackage makes for some arguments, by defining them.
func (p *Planner) scopePins(call callers.Call, formals []*nixparse.Formal) ([]pin, error) {
	if call.Kind != callers.Filled {
		return nil, nil
	}
	var pins []pin
	for _, formal := range formals {
		sources := p.Resolver.Supplied(call, formal.Name)
		if sources == nil {
			continue
		}
		choice := newPin(call.File, call.Node, origin.Value{Kind: origin.Nixpkgs, Path: []string{formal.Name}})
		if err := sources.Obstacle(p.Facts.Release); err != nil {
			return nil, fmt.Errorf("of %s: %w", p.describe(choice), err)
		}
		set := p.Resolver.Supplied(call, "cudaPackages")
		if set == nil {
			// A scope without it is given one.
			set = resolve.Answer{{Release: p.Facts.Release}}
		}
		choice, err := p.throughLayers(choice, sources, set)
		if err != nil {
			return nil, err
		}
		definition, isDefined := choice.source.Definition.Node.(*nixparse.Attr)
		if isDefined && choice.source.Definition.File == call.File {
			choice.at, choice.value = definition, call.File.OfDefinition(definition)
		}
		if isDefined {
			pins = append(pins, choice)
		}
	}
	return pins, nil
}

// isSupplied reports whether a callPackage gives nixpkgs' own attribute to an argument that it does not pass.
func (p *Planner) isSupplied(call callers.Call, name string) bool {
	sources := p.Resolver.Supplied(call, name)
	return sources != nil && !slices.ContainsFunc(sources, func(source resolve.Source) bool {
		return source.Owner == resolve.Project || source.Owner == resolve.InDoubt && source.Definition.Node != nil
	})
}
