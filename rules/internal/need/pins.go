package need

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// pin is one place's choice of a CUDA package or package set, by version or not.
type pin struct {
	file  *origin.File
	at    nixparse.Node
	value origin.Value
	// cuda is zero for the default; own is the version of the library itself, if one is named.
	cuda, own catalog.Version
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
	return fmt.Sprintf("`%s` at %s", strings.Join(choice.value.Path, "."), p.Where(choice.file, choice.at))
}

// Offered says which CUDA versions the target has.
func (p *Planner) Offered() string {
	offer := catalog.CUDAOn(p.Release)
	return fmt.Sprintf("nixpkgs %s offers CUDA %s (default %s)", p.Release, offer, offer.Default)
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
			return chosen.cuda.IsZero() && sameHolder(chosen, other) || chosen.cuda.Matches(catalog.CUDAOn(p.Release).Default)
		}
		return other.cuda.Matches(chosen.cuda)
	}
	library := slices.IndexFunc(pins, func(other pin) bool { return !other.own.IsZero() })
	switch odd := slices.IndexFunc(pins, func(other pin) bool { return !agrees(other) }); {
	case odd >= 0:
		err = p.unsettled("the CUDA versions of %s disagree", chosen, pins[odd])
	case !chosen.cuda.IsZero() && !catalog.Has(catalog.TopLevel, chosen.cuda.Attribute(), p.Release):
		err = p.unsettled("CUDA "+chosen.cuda.String()+" is pinned by %s, and the target lacks it", chosen)
	case needsComponents && !hasComponents(chosen.cuda):
		err = p.tooOld(chosen)
	case library >= 0:
		err = pinError(fmt.Sprintf("the version that %s pins would be lost with the argument; nixpkgs %s offers cuDNN %s; "+
			"choose one with `cudaPackages.overrideScope`, or %s", p.describe(pins[library]), p.Release, catalog.CuDNNOn(p.Release), MoveAdvice))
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

// overlayPins returns the versions to which the project's overlays set some top-level names.
func (p *Planner) overlayPins(names ...string) []pin {
	var pins []pin
	for _, name := range names {
		for _, pass := range p.Overlaid(name) {
			if choice := newPin(pass.Set.File, pass.Name, pass.Value()); !choice.cuda.IsZero() || !choice.own.IsZero() {
				pins = append(pins, choice)
			}
		}
	}
	return pins
}

// callerPins returns the choices that callers make for an argument, through any number of levels.
// Overrides count only if asked for, since finding them takes a search of every file's text.
func (p *Planner) callerPins(file *origin.File, value origin.Value, overrides bool, hops int) []pin {
	formal := ArgumentOf(value)
	if formal == nil || hops == 0 {
		return nil
	}
	calls := p.Calls(file, FunctionOf(file, formal).Lambda)
	if overrides {
		calls = p.WithOverrides(calls, formal.Name)
	}
	var pins []pin
	for _, call := range calls {
		passes := p.Arguments(call).AllPasses(formal.Name)
		if len(passes) == 0 && call.Kind != callers.Override {
			pins = append(pins, newPin(file, formal, value))
		}
		for _, pass := range passes {
			if passed := pass.Value(); passed.IsArgument {
				pins = append(pins, p.callerPins(pass.Set.File, passed, overrides, hops-1)...)
			} else {
				pins = append(pins, newPin(pass.Set.File, pass.Name, passed))
			}
		}
	}
	return pins
}

// ArgumentOf returns the named argument that a value is, or nil.
func ArgumentOf(value origin.Value) *nixparse.Formal {
	if !value.IsArgument {
		return nil
	}
	formal, _ := value.Argument.Decl.(*nixparse.Formal)
	return formal
}

// maxLevels bounds a cycle of callers.
const maxLevels = 8

// Versions returns the CUDA versions that a package may have: one for each caller that decides it.
// Zero stands for the default.
func (p *Planner) Versions(file *origin.File, value origin.Value) []catalog.Version {
	own := newPin(file, nil, value)
	if pkg, _ := value.Package(); pkg.InSet && value.Holder.Expr != nil {
		value = file.OfRef(value.Holder)
	}
	if !own.cuda.IsZero() && !value.IsArgument {
		return []catalog.Version{own.cuda}
	}
	key := question{what: value.Name()}
	if formal := ArgumentOf(value); formal != nil {
		key.about = formal
	}
	if known, ok := p.versions[key]; ok {
		return known
	}
	var versions []catalog.Version
	for _, choice := range p.callerPins(file, value, false, maxLevels) {
		versions = append(versions, choice.cuda)
	}
	if len(versions) == 0 {
		versions = []catalog.Version{own.cuda}
	}
	if overlaid := p.overlayPins(value.Name()); len(overlaid) == 1 {
		for i := range versions {
			if versions[i].IsZero() {
				versions[i] = overlaid[0].cuda
			}
		}
	}
	if p.versions == nil {
		p.versions = map[question][]catalog.Version{}
	}
	p.versions[key] = versions
	return versions
}

// IsDecided reports whether the code in view says which version a package set has.
func (p *Planner) IsDecided(file *origin.File, set origin.Value) bool {
	if formal := ArgumentOf(set); formal != nil {
		return !slices.ContainsFunc(p.Calls(file, FunctionOf(file, formal).Lambda), func(call callers.Call) bool {
			return call.Kind == callers.Assumed || p.Arguments(call).Unseen
		})
	}
	return !set.Overridden && set.Holder.Expr != nil && file.OfRef(set.Holder).Is()
}
