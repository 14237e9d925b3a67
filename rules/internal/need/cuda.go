package need

import (
	"cmp"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// SetOf returns simple code, valid at a place, for the package set that holds a use of a CUDA package,
// so that what is taken from it has the same version. With components set, it must have redist components.
func (p *Planner) SetOf(fix *rewrite.Fix, at nixparse.Node, use resolve.Use, value origin.Value, components bool) (string, error) {
	file, place := p.Code.File, p.PlaceAt(at, value)
	pkg, _ := value.Package()
	formal := value.Formal()
	switch {
	case value.Chosen, value.Lookalike:
		return "", fmt.Errorf("it is not written here which package set this `%s` comes from; take it from one `cudaPackages`, then fix again", pkg.Family)
	case value.Overridden:
		return "", fmt.Errorf("this `%s` is overridden, which the parts of cudaPackages would not be; use `cudaPackages.overrideScope`", pkg.Family)
	case formal != nil && formal.Name == pkg.Family && slices.Contains(derivation.CUDAArguments, formal.Name):
		return p.setByArgument(fix, place, formal, components)
	case formal != nil && formal.Name != value.Name():
		return "", fmt.Errorf("callers may choose another `%s`; take `cudaPackages` as the argument instead", formal.Name)
	case pkg.InSet && value.Holder.Expr != nil:
		code, ok := file.Spell(value.Holder, place.At)
		if !ok {
			return "", fmt.Errorf("the package set that this `%s` comes from is not in scope at %s", pkg.Family, p.Where(file, place.At))
		}
		if components {
			return code, p.haveComponents(fix, place, value.Holder)
		}
		return code, nil
	}
	choice, err := p.pinOf(use, value)
	if err != nil {
		return "", err
	}
	// The package itself stays, and with it its own version.
	choice.at, choice.own = place.At, catalog.Version{}
	chosen, moved, err := p.settle([]pin{choice}, components)
	if err != nil {
		return "", err
	}
	if moved && !components {
		// The package stays in use, so what is asked about it must wait until its own pin has moved.
		return "", pinError(fmt.Sprintf("it would speak of another version than %s, which is not moved", p.describe(chosen)))
	} else if moved {
		if err := p.mayMove(file, use.Node); err != nil {
			return "", err
		}
		chosen.cuda, chosen.followsSet = p.CUDA, false
	}
	return p.Name(fix, place, chosen.setName())
}

// haveComponents sees to it that a package set is of a CUDA version that comes as components.
func (p *Planner) haveComponents(fix *rewrite.Fix, place Place, holder origin.Ref) error {
	set := place.File.OfRef(holder)
	if own := newPin(place.File, place.At, set); !hasComponents(own.cuda) {
		return p.tooOld(own)
	}
	for _, source := range p.Resolver.Thoroughly(resolve.UseOf(place.File, holder)) {
		if source.Definition.Node != nil && !hasComponents(source.CUDA()) {
			return p.tooOld(pin{cuda: source.CUDA(), source: source})
		}
	}
	formal := set.Formal()
	if formal == nil {
		return nil
	}
	return p.once(fix, question{formal, "components"}, func(fix *rewrite.Fix) error {
		for _, choice := range p.callerPins(place.File, set, maxLevels) {
			name, isPassed := choice.at.(*nixparse.Attr)
			if hasComponents(choice.cuda) {
				continue
			}
			if !p.MovePins || !isPassed {
				return p.tooOld(choice)
			}
			if err := cmp.Or(p.editable(choice.file, name), p.mayMove(choice.file, name), p.mayMove(place.File, place.File.UsesOf(formal)...)); err != nil {
				return err
			}
			code, err := p.Name(fix, Place{File: choice.file, At: name, Near: choice.value}, p.CUDA.Attribute())
			if err != nil {
				return err
			}
			fix.In(choice.file.File).Redefine(name, name.Name, rewrite.Binding(name.Name, code))
		}
		return nil
	})
}

func (p *Planner) setByArgument(fix *rewrite.Fix, place Place, formal *nixparse.Formal, components bool) (string, error) {
	file, fn := place.File, callers.FunctionOf(place.File, formal)
	visible := file.Scopes.Lookup(place.At, "cudaPackages").Binding
	isHidden := visible != nil && visible.Owner != fn.Lambda && fn.Lambda.Span().Contains(visible.Owner.Span())
	if isHidden || !fn.Lambda.Body.Span().Contains(place.At.Span()) {
		return "", fmt.Errorf("an argument `cudaPackages` would not be in scope at %s", p.Where(file, place.At))
	}
	if err := p.pinsHold(fn, components); err != nil {
		return "", err
	}
	fix.In(file.File).DropIfUnused(formal.Name)
	return "cudaPackages", p.once(fix, question{formal, fmt.Sprint("set", components)}, func(fix *rewrite.Fix) error {
		// The toolkit can go alone, keeping its version. A library takes the others along, lest they differ.
		names := []string{formal.Name}
		if formal.Name != "cudatoolkit" {
			names = declaredArguments(fn)
		}
		return p.convert(fix, fn, conversion{names: names, wanted: true, components: components})
	})
}

// pinsHold returns the reason, if there is one, why the versions that callers pin for a function's
// CUDA arguments cannot be kept. Half a migration of such a function would only cost a rebuild.
func (p *Planner) pinsHold(fn callers.Function, components bool) error {
	err := p.once(new(rewrite.Fix), question{fn.Lambda, fmt.Sprint("pins", components)}, func(fix *rewrite.Fix) error {
		return p.convert(fix, fn, conversion{names: declaredArguments(fn), wanted: true, components: components})
	})
	if IsPin(err) {
		return err
	}
	return nil
}

func declaredArguments(fn callers.Function) []string {
	return slices.DeleteFunc(slices.Clone(derivation.CUDAArguments), func(name string) bool { return fn.Formal(name) == nil })
}
