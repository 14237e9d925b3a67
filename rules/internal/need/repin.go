package need

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// repin has one call pass a cudaPackages in the place of the packages that it passed.
// Outer holds the choices of the calls that this one supplies a part to.
func (c *conversion) repin(fix *rewrite.Fix, args callers.Arguments, outer []pin) error {
	arguments := args.Named(c.names...)
	var pins []pin
	for _, argument := range arguments {
		file, value := argument.Set.File, argument.Value()
		pkg, isPackage := value.Package()
		switch {
		case value.Kind == origin.Null, value.MayBeNull:
			return fmt.Errorf("the call at %s passes null for `%s`, which makes it a switch; give the package a flag for that, then fix again",
				c.Where(file, argument.Name), argument.Name.Name)
		case !isPackage, value.Chosen, value.Lookalike:
			return fmt.Errorf("it is not in view which `%s` the call at %s passes; have it pass `cudaPackages` by hand", argument.Name.Name, c.Where(file, argument.Name))
		case value.Overridden || !value.IsBare() || pkg.Family != argument.Name.Name && pkg.Family != "lib"+argument.Name.Name:
			return fmt.Errorf("the call at %s passes a `%s` that no cudaPackages holds as it is; put it in one with `cudaPackages.overrideScope`",
				c.Where(file, argument.Name), argument.Name.Name)
		}
		choice, err := c.pinOf(resolve.Use{File: file, Node: argument.Name}, value)
		if err != nil {
			return err
		}
		pins = append(pins, choice)
	}
	if len(arguments) > 0 {
		if err := c.replaceArguments(fix, args, arguments, pins, outer); err != nil {
			return err
		}
	}
	for _, via := range args.Via {
		if err := c.repin(fix, via, slices.Concat(outer, pins)); err != nil {
			return err
		}
	}
	return nil
}

// inherited returns the choices that hold for the arguments which a call does not pass itself: those
// of its callPackage's scope, or of the calls that an override may be of.
func (c *conversion) inherited(call unitCall) ([]pin, error) {
	left := slices.DeleteFunc(c.formals(call.callee), func(formal *nixparse.Formal) bool { return len(call.AllNamed(formal.Name)) > 0 })
	if call.Call.Kind != callers.Override {
		return c.scopePins(call.Call, left)
	}
	var pins []pin
	for _, formal := range left {
		for _, argument := range c.baseArguments(call.callee, formal.Name) {
			if pkg, ok := argument.Value().Package(); ok && (pkg.InSet || !pkg.CUDA.IsZero()) {
				pins = append(pins, newPin(argument.Set.File, argument.Name, argument.Value()))
			}
		}
	}
	return pins, nil
}

// baseArguments returns where the calls of a function that are no overrides pass a name.
func (c *conversion) baseArguments(fn callers.Function, name string) []callers.Argument {
	var arguments []callers.Argument
	for _, call := range c.calls {
		if call.Call.Kind != callers.Override && call.callee == fn {
			arguments = append(arguments, call.Named(name)...)
		}
	}
	return arguments
}

func (c *conversion) replaceArguments(fix *rewrite.Fix, args callers.Arguments, arguments []callers.Argument, pins, outer []pin) error {
	sets := args.Named("cudaPackages")
	all := slices.Concat(pins, outer)
	for _, set := range sets {
		all = append(all, newPin(set.Set.File, set.Name, set.Value()))
	}
	_, moved, err := c.settle(all, c.components)
	if err != nil {
		return err
	}
	if moved {
		fix.In(args.Call.File.File).Note("--cuda moved pins that calls in this file passed to " + c.CUDA.Attribute())
		for _, argument := range args.Named(derivation.CUDAArguments...) {
			sources := c.Resolver.Of(resolve.Use{File: argument.Set.File, Node: argument.Name})
			if source, _ := sources.Verdict(c.Facts.Release); source.Owner == resolve.Project {
				return pinError(fmt.Sprintf("the project's own `%s` at %s was made for the CUDA that %s pins; move the two together by hand",
					argument.Name.Name, c.Where(argument.Set.File, argument.Name), c.describe(pins[0])))
			}
		}
		if err := c.mayPinsMove(all); err != nil {
			return err
		}
	}
	if moved && len(sets) > 0 {
		pins, arguments = all, slices.Concat(arguments, sets)
	}
	if err := c.withdrawAll(fix, arguments); err != nil {
		return err
	}
	if len(sets) > 0 && !moved {
		return nil
	}
	// Each set that passed a package passes the package set, since they may be alternatives.
	for i, argument := range arguments {
		if i > 0 && arguments[i-1].Set == argument.Set {
			continue
		}
		code := "cudaPackages"
		if !slices.ContainsFunc(arguments, func(other callers.Argument) bool { return c.source(other) != nil }) {
			if code, err = c.setFor(fix, pins, argument.Set.Set); err != nil {
				return err
			}
		} else if i := slices.IndexFunc(arguments, func(other callers.Argument) bool { return c.source(other) == nil }); i >= 0 && !c.MovePins {
			return c.unsettled("%s is passed beside an argument whose version the callers choose", pins[i])
		}
		bindInstead(fix.In(argument.Set.File.File), argument, "cudaPackages", code)
	}
	return nil
}

// mayPinsMove returns the reason, if there is one, why some pins must stay: in the calls, or in the functions that get them.
func (c *conversion) mayPinsMove(pins []pin) error {
	for _, choice := range pins {
		if err := c.mayMove(choice.file, choice.at); err != nil {
			return err
		}
	}
	return c.mayAllMove()
}

// mayAllMove returns the reason, if there is one, why one of the unit's functions depends on the very version that it gets.
func (u *unit) mayAllMove() error {
	// One walk serves all, since they hand the pin on to each other.
	walk := pinWalk{Planner: u.Planner, seen: map[nixparse.Node]bool{}}
	for _, fn := range u.functions {
		for _, formal := range u.formals(fn) {
			if err := walk.followAll(fn.File, fn.File.UsesOf(formal), false); err != nil {
				return err
			}
		}
	}
	return nil
}

// setFor returns code for the package set that some choices, all in one file, agree on.
func (c *conversion) setFor(fix *rewrite.Fix, pins []pin, at nixparse.Node) (string, error) {
	chosen, moved, err := c.settle(pins, c.components)
	if err != nil {
		return "", err
	}
	file := chosen.file
	if pkg, _ := chosen.value.Package(); pkg.InSet && !moved {
		if code, ok := file.Spell(chosen.value.Holder, at); ok {
			return code, nil
		}
		return "", fmt.Errorf("the package set of %s is not in scope where it is passed", c.describe(chosen))
	}
	if moved {
		if err := c.mayPinsMove(pins); err != nil {
			return "", err
		}
		chosen.cuda, chosen.followsSet = c.CUDA, false
	}
	code, err := c.name(fix, Place{File: file, At: at, Near: chosen.value}, chosen.setName())
	if err != nil {
		return "", fmt.Errorf("the call at %s would have to pass `%s`, but %w", c.Where(file, at), chosen.setName(), err)
	}
	return code, nil
}

// complete has a call pass cudaPackages where it left the old arguments to their defaults or to callPackage.
func (c *conversion) complete(fix *rewrite.Fix, call unitCall) error {
	if !c.takesSet[call.callee] || call.Call.Kind == callers.Override {
		return nil
	}
	passed := call.AllNamed(c.names...)
	if call.Call.Kind == callers.Direct {
		if c.tested[call.callee] && len(passed) < len(c.formals(call.callee)) && len(call.Forwards) == 0 {
			return fmt.Errorf("the call at %s leaves an argument null that the function tests, which makes it a switch",
				c.Where(call.Call.File, call.Call.Node))
		}
		if len(passed) > 0 && len(call.Via) > 0 {
			return c.NotUnderstood(call.Call)
		}
	}
	if len(passed) > 0 || len(call.AllNamed("cudaPackages")) > 0 {
		return nil
	}
	if call.Call.Kind == callers.Direct {
		if formal := c.formals(call.callee)[0]; formal.Default != nil && call.callee.File.Of(formal.Default).Kind == origin.Nixpkgs {
			return nil
		}
		return c.supply(fix, call.Call, "cudaPackages")
	}
	return c.keepScopePin(fix, call)
}

// keepScopePin carries over the version that a scope or an overlay gave to callPackage by the old names.
func (c *conversion) keepScopePin(fix *rewrite.Fix, call unitCall) error {
	pins, err := c.inherited(call)
	if err != nil || len(pins) == 0 {
		return err
	}
	if !slices.ContainsFunc(pins, func(choice pin) bool { return !choice.followsSet }) {
		_, _, err := c.settle(pins, c.components)
		return err
	}
	args, isLiteral := nixparse.Unparen(call.Call.Args).(*nixparse.Set)
	// A pin that is copied into another file would no longer follow its original.
	isHere := !slices.ContainsFunc(pins, func(choice pin) bool { return choice.source.Definition.File != call.Call.File })
	if !isLiteral || !isHere || call.Call.Shared {
		return c.pinnedElsewhere(pins[0])
	}
	code, err := c.setFor(fix, pins, args)
	if err != nil {
		return err
	}
	fix.In(call.Call.File.File).BindIn(args, "cudaPackages", rewrite.Binding("cudaPackages", code))
	return c.editable(call.Call.File, args)
}
