package need

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
)

// This file is what `--cuda` turns on: it moves versions that the target lacks to the user's choice.

// MovePin moves a versioned name. The other CUDA pins of its derivation go with it, so that two versions are not mixed.
func (p *Planner) MovePin(fix *rewrite.Fix, pin derivation.AttributeUse) error {
	versioned, _ := catalog.ParseVersioned(pin.Name)
	d := p.Code.DerivationOf(pin.Node)
	if d == nil {
		return cmp.Or(p.moveSetOf(fix, pin), p.moveOne(fix, pin))
	}
	// The callers choose the CUDA of a set that is an argument, and a cuDNN version alone says nothing of CUDA.
	isCallersChoice := pin.Set.IsArgument && (pin.Scope != catalog.TopLevel || versioned.CUDA.IsZero())
	if isCallersChoice || versioned.CUDA.IsZero() && p.CUDA.IsZero() {
		return p.moveOne(fix, pin)
	}
	err := p.Shared(fix, d.Call, "pins", func(fix *rewrite.Fix) error { return p.moveAll(fix, p.Code.AttributeUsesIn(d)) })
	if err != nil || pin.Scope == catalog.TopLevel && !versioned.CUDA.IsZero() {
		return err
	}
	return p.moveOne(fix, pin)
}

// moveSetOf moves the package set that a library is selected from, as in `cudaPackages_11.cudnn_8_6`.
func (p *Planner) moveSetOf(fix *rewrite.Fix, library derivation.AttributeUse) error {
	holder := library.Holder.Expr
	if library.Scope != catalog.CUDAPackages || holder == nil || !holder.Span().Contains(library.Span()) || p.CUDA.IsZero() {
		return nil
	}
	sets := slices.Clone(origin.Within(p.Code.AttributeUses(), holder))
	return p.moveAll(fix, slices.DeleteFunc(sets, func(set derivation.AttributeUse) bool { return p.Suppressed(set.Node) }))
}

// moveAll moves every choice of CUDA among some uses. The arguments go first, since a unit of
// arguments takes along all that its calls pass; what is left is then replaced where it stands.
func (p *Planner) moveAll(fix *rewrite.Fix, uses []derivation.AttributeUse) error {
	pins := slices.DeleteFunc(slices.Clone(uses), func(use derivation.AttributeUse) bool { return !p.choosesCUDA(use) })
	// An inner function's argument comes before that of the function around it.
	rank := func(pin derivation.AttributeUse) int32 {
		if _, isFormal := pin.Node.(*nixparse.Formal); isFormal {
			return pin.Parent().Parent().Span().End
		}
		return math.MaxInt32
	}
	slices.SortStableFunc(pins, func(a, b derivation.AttributeUse) int { return cmp.Compare(rank(a), rank(b)) })
	moved := map[nixparse.Node]bool{}
	for _, pin := range pins {
		if moved[pin.Node] {
			continue
		}
		if p.Suppressed(pin.Node) {
			return fmt.Errorf("a comment keeps `%s` at %s, which this would be mixed with", pin.Name, p.Where(p.Code.File, pin.Node))
		}
		nodes, err := p.move(fix, pin)
		if err != nil {
			return err
		}
		for _, n := range nodes {
			moved[n] = true
		}
	}
	return nil
}

// choosesCUDA reports whether a use picks a CUDA version other than the one that pins move to.
func (p *Planner) choosesCUDA(use derivation.AttributeUse) bool {
	versioned, isVersioned := catalog.ParseVersioned(use.Name)
	chooses := !versioned.CUDA.IsZero()
	if _, isFormal := use.Node.(*nixparse.Formal); !isVersioned {
		// A name without a version picks the default, but as an argument it leaves the choice to the callers.
		chooses = (use.Name == "cudaPackages" || use.Name == "cudatoolkit") && !isFormal && !p.CUDA.IsZero()
	}
	isOther := chooses && use.Scope == catalog.TopLevel && use.Name != p.CUDA.Attribute()
	return isOther && p.Code.Matters(use) && p.Code.IsNixpkgs(p.Code.AboutAttribute(use))
}

func (p *Planner) moveOne(fix *rewrite.Fix, pin derivation.AttributeUse) error {
	_, err := p.move(fix, pin)
	return err
}

// move moves one pin. For an argument, it returns the arguments and the names in calls that have moved with it.
func (p *Planner) move(fix *rewrite.Fix, pin derivation.AttributeUse) ([]nixparse.Node, error) {
	uses, _ := p.LiveUses(new(rewrite.Fix), pin)
	if err := cmp.Or(p.Code.Obstacle(p.Code.AboutAttribute(pin)), p.mayMove(p.Code.File, uses...)); err != nil {
		return nil, err
	}
	versioned, _ := catalog.ParseVersioned(pin.Name)
	family, path := cmp.Or(versioned.Family, pin.Name), p.CUDA.Attribute()
	switch {
	case pin.Scope != catalog.TopLevel && family == "cudaPackages":
		return nil, errors.New("a package set is taken from another here; take it from `pkgs`, then fix again")
	case pin.Scope == catalog.CUDAPackages:
		path = p.Facts.MemberName(family)
	case family != "cudaPackages":
		path += "." + p.Facts.MemberName(family)
	}
	p.edit(fix).Note(fmt.Sprintf("--cuda moved the pin %s to %s", pin.Name, path))
	formal, isFormal := pin.Node.(*nixparse.Formal)
	if !isFormal {
		return nil, p.Replace(fix, pin, catalog.Replacement{Successor: catalog.Successor{Scope: pin.Scope, Path: path}})
	}
	u, err := p.newUnit(callers.FunctionOf(p.Code.File, formal), formal.Name)
	if err == nil {
		err = u.includeReceivers()
	}
	if err != nil {
		return nil, err
	}
	if err := u.mayAllMove(); err != nil {
		return nil, err
	}
	return u.nodes(), u.rename(fix, Rename{Path: path})
}

// shapesDownload reports whether n is in the arguments of a fetcher, or is given another source.
func (p *Planner) shapesDownload(n nixparse.Node) bool {
	for ; n != nil; n = n.Parent() {
		if isDownloadInput(p.Code.File, n) {
			return true
		}
	}
	return false
}
