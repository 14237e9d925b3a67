package need

import (
	"fmt"
	"slices"

	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
)

// This file changes what an override passes to a package of nixpkgs.

// PassSet has an override pass cudaPackages in the place of some CUDA packages, at the version that they pin.
func (p *Planner) PassSet(fix *rewrite.Fix, args callers.Arguments, names []string) error {
	return p.once(fix, question{args.Call.Node, "set"}, func(fix *rewrite.Fix) error {
		arguments := args.AllNamed(names...)
		if err := p.areItsOwn(arguments); err != nil {
			return err
		}
		// The packages may be arguments of the function around the call, which then takes the set too.
		for _, argument := range arguments {
			formal := argument.Value().Formal()
			if formal == nil || !slices.Contains(derivation.CUDAArguments, formal.Name) {
				continue
			}
			if argument.Set.File != p.Code.File || formal.Name != argument.Name.Name {
				return fmt.Errorf("callers choose the `%s` passed at %s; take `cudaPackages` as the argument, and pass that", formal.Name, p.Where(argument.Set.File, argument.Name))
			}
			if _, err := p.setByArgument(fix, p.PlaceAt(argument.Set.Set, argument.Value()), formal, false); err != nil {
				return err
			}
		}
		c := conversion{unit: &unit{request: &request{Planner: p}, names: names}, names: names}
		return c.repin(fix, args, nil)
	})
}

// Withhold has an override no longer pass a name.
func (p *Planner) Withhold(fix *rewrite.Fix, args callers.Arguments, name string) error {
	arguments := args.AllNamed(name)
	if err := p.areItsOwn(arguments); err != nil {
		return err
	}
	return (&unit{request: &request{Planner: p}}).withdrawAll(fix, arguments)
}

// areItsOwn returns the reason, if there is one, why some arguments may serve other calls too.
func (p *Planner) areItsOwn(arguments []callers.Argument) error {
	for _, argument := range arguments {
		if argument.Set.Shared {
			return fmt.Errorf("other code has the set at %s too; change it by hand", p.Where(argument.Set.File, argument.Set.Set))
		}
	}
	return nil
}
