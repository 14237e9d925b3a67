package need

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// pin is one place's choice of a CUDA package or package set, by version or not.
type pin struct {
	file  *origin.File
	at    nixparse.Node
	value origin.Value
	// cuda is zero for the default; own is the version of the library itself, if one is named.
	cuda, own catalog.Version
	// source is set if an overlay, a scope or a merged set makes the choice, and not the place itself.
	source resolve.Source
	// followsSet is set if that gives `cudaPackages` the same version.
	followsSet bool
}

// setName is the attribute that holds the package set of the choice.
func (choice pin) setName() string {
	if choice.followsSet {
		return "cudaPackages"
	}
	return choice.cuda.Attribute()
}

func newPin(file *origin.File, at nixparse.Node, value origin.Value) pin {
	choice := pin{file: file, at: at, value: value}
	if pkg, ok := value.Package(); ok {
		choice.cuda, choice.own = pkg.CUDA, pkg.Own
	} else {
		choice.cuda, _ = value.IsCUDASet()
	}
	return choice
}

func (p *Planner) describe(choice pin) string {
	if definition := choice.source.Definition; definition.Node != nil {
		choice.file, choice.at, choice.value = definition.File, definition.Node, choice.source.Value
	}
	return fmt.Sprintf("`%s` at %s", strings.Join(choice.value.Path, "."), p.Where(choice.file, choice.at))
}

// Offered says which CUDA versions the target has.
func (p *Planner) Offered() string {
	offer := p.Facts.CUDA
	return fmt.Sprintf("nixpkgs %s offers CUDA %s (default %s)", p.Facts.Release, offer, offer.Default)
}

// MoveAdvice tells the user how to settle a pin.
const MoveAdvice = "pass `--cuda X.Y` or `--cuda default` to move it"

func (p *Planner) unsettled(format string, choices ...pin) error {
	places := make([]string, len(choices))
	for i, choice := range choices {
		places[i] = p.describe(choice)
	}
	return pinError(fmt.Sprintf(format, strings.Join(places, " and ")) + "; " + p.Offered() + "; " + MoveAdvice)
}

// settle returns the pin that stands for all, or with moved set, that they go to the user's choice.
func (p *Planner) settle(pins []pin, needsComponents bool) (chosen pin, moved bool, err error) {
	chosen = pins[0]
	if i := slices.IndexFunc(pins, func(other pin) bool { return other.value.IsToolkit() }); i >= 0 {
		chosen = pins[i]
	}
	for _, other := range pins {
		if other.cuda.HasMinor && !chosen.cuda.HasMinor || chosen.cuda.IsZero() && !other.cuda.IsZero() {
			chosen = other
		}
	}
	agrees := func(other pin) bool {
		if other.cuda.IsZero() {
			return chosen.cuda.IsZero() && sameHolder(chosen, other) || chosen.cuda.Matches(p.Facts.CUDA.Default)
		}
		return other.cuda.Matches(chosen.cuda)
	}
	library := slices.IndexFunc(pins, func(other pin) bool { return !other.own.IsZero() })
	switch odd := slices.IndexFunc(pins, func(other pin) bool { return !agrees(other) }); {
	case odd >= 0:
		err = p.unsettled("the CUDA versions of %s disagree", chosen, pins[odd])
	case !chosen.cuda.IsZero() && !p.Facts.Has(catalog.TopLevel, chosen.cuda.Attribute()):
		err = p.unsettled("CUDA "+chosen.cuda.String()+" is pinned by %s, and the target lacks it", chosen)
	case needsComponents && !hasComponents(chosen.cuda):
		err = p.tooOld(chosen)
	case library >= 0:
		err = pinError(fmt.Sprintf("the version that %s pins would be lost with the argument; nixpkgs %s offers cuDNN %s; "+
			"choose one with `cudaPackages.overrideScope`, or %s", p.describe(pins[library]), p.Facts.Release, p.Facts.CuDNN, MoveAdvice))
	}
	if err != nil && p.MovePins {
		return chosen, true, nil
	}
	return chosen, false, err
}

func hasComponents(cuda catalog.Version) bool {
	return cuda.IsZero() || catalog.VersionRange{From: catalog.FirstRedistCUDA()}.Contains(cuda)
}

func (p *Planner) tooOld(choice pin) error {
	return p.unsettled("redist components need CUDA "+catalog.FirstRedistCUDA().String()+", but %s pins "+choice.cuda.String(), choice)
}

// sameHolder reports whether two unversioned choices are not from two sets of different names.
func sameHolder(a, b pin) bool {
	setOf := func(choice pin) string {
		if pkg, _ := choice.value.Package(); !pkg.InSet || choice.value.Holder.Expr == nil {
			return ""
		}
		span := choice.value.Holder.Span()
		return strings.TrimPrefix(choice.file.Source[span.Start:span.End], "pkgs.")
	}
	return setOf(a) == "" || setOf(b) == "" || setOf(a) == setOf(b)
}

// callerPins returns the choices that callers and overrides pass for an argument, through any number of levels.
func (p *Planner) callerPins(file *origin.File, value origin.Value, hops int) []pin {
	formal := value.Formal()
	if formal == nil || hops == 0 {
		return nil
	}
	var pins []pin
	for _, call := range p.WithOverrides(p.Calls(file, callers.FunctionOf(file, formal).Lambda), formal.Name) {
		arguments := p.Arguments(call).AllNamed(formal.Name)
		if len(arguments) == 0 && call.Kind != callers.Override {
			pins = append(pins, newPin(file, formal, value))
		}
		for _, argument := range arguments {
			if passed := argument.Value(); passed.IsArgument {
				pins = append(pins, p.callerPins(argument.Set.File, passed, hops-1)...)
			} else {
				pins = append(pins, newPin(argument.Set.File, argument.Name, passed))
			}
		}
	}
	return pins
}

// maxLevels bounds a cycle of callers.
const maxLevels = 8
