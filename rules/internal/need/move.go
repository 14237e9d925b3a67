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

// MovePin moves a versioned name. So that two versions are not mixed, every other choice of CUDA in its
// derivation moves too, even one that is on offer, and so do those of each derivation that it is handed to.
func (p *Planner) MovePin(fix *rewrite.Fix, pin derivation.AttributeUse) error {
	versioned, _ := catalog.ParseVersioned(pin.Name)
	d := p.Code.DerivationOf(pin.Node)
	if d == nil {
		return cmp.Or(p.moveSetOf(fix, pin), p.newMove(fix).pin(p, pin))
	}
	// The callers choose the CUDA of a set that is an argument, and a cuDNN version alone says nothing of CUDA.
	isCallersChoice := pin.Set.IsArgument && (pin.Scope != catalog.TopLevel || versioned.CUDA.IsZero())
	if isCallersChoice || versioned.CUDA.IsZero() && p.CUDA.IsZero() {
		return p.newMove(fix).pin(p, pin)
	}
	err := p.Shared(fix, d.Call, "pins", func(fix *rewrite.Fix) error { return p.newMove(fix).derivation(p, d) })
	if err != nil || pin.Scope == catalog.TopLevel && !versioned.CUDA.IsZero() {
		return err
	}
	return p.newMove(fix).pin(p, pin)
}

// moveSetOf moves the package set that a library is selected from, as in `cudaPackages_11.cudnn_8_6`.
func (p *Planner) moveSetOf(fix *rewrite.Fix, library derivation.AttributeUse) error {
	holder := library.Holder.Expr
	if library.Scope != catalog.CUDAPackages || holder == nil || !holder.Span().Contains(library.Span()) || p.CUDA.IsZero() {
		return nil
	}
	sets := slices.Clone(origin.Within(p.Code.AttributeUses(), holder))
	return p.newMove(fix).all(p, slices.DeleteFunc(sets, func(set derivation.AttributeUse) bool { return p.Suppressed(set.Node) }))
}

// move is the plan that takes some pins to one version. Its methods are given the planner of the file that they work in.
type move struct {
	fix *rewrite.Fix
	// moved holds the arguments, the names in calls and the derivations that have been seen to.
	moved    map[nixparse.Node]bool
	planners map[*origin.File]*Planner
}

func (p *Planner) newMove(fix *rewrite.Fix) *move {
	return &move{fix: fix, moved: map[nixparse.Node]bool{}, planners: map[*origin.File]*Planner{p.Code.File: p}}
}

// plannerFor returns a planner like p for another file.
func (m *move) plannerFor(p *Planner, file *origin.File) *Planner {
	if m.planners[file] == nil {
		m.planners[file] = &Planner{
			Finder: p.Finder, Resolver: p.Resolver, Facts: p.Facts, Assumed: p.Assumed, MovePins: p.MovePins, CUDA: p.CUDA, Locked: p.Locked,
			Code:       &derivation.Analysis{File: file, Facts: p.Facts, Finder: p.Finder, Resolver: p.Resolver},
			Suppressed: func(n nixparse.Node) bool { return p.Locked(file, n) != "" },
		}
	}
	return m.planners[file]
}

func (m *move) derivation(p *Planner, d *derivation.Derivation) error {
	if d == nil || m.moved[d.Call] {
		return nil
	}
	m.moved[d.Call] = true
	return m.all(p, p.Code.AttributeUsesIn(d))
}

// all moves every choice of CUDA among some uses. The arguments go first, since a unit of
// arguments takes along all that its calls pass; what is left is then replaced where it stands.
func (m *move) all(p *Planner, uses []derivation.AttributeUse) error {
	pins := slices.DeleteFunc(slices.Clone(uses), func(use derivation.AttributeUse) bool { return !p.choosesCUDA(use) })
	// An inner function's argument comes before that of the function around it.
	rank := func(pin derivation.AttributeUse) int32 {
		if _, isFormal := pin.Node.(*nixparse.Formal); isFormal {
			return pin.Parent().Parent().Span().End
		}
		return math.MaxInt32
	}
	slices.SortStableFunc(pins, func(a, b derivation.AttributeUse) int { return cmp.Compare(rank(a), rank(b)) })
	for _, pin := range pins {
		if m.moved[pin.Node] {
			continue
		}
		if p.Suppressed(pin.Node) {
			return fmt.Errorf("a comment keeps `%s` at %s, which this would be mixed with", pin.Name, p.Where(p.Code.File, pin.Node))
		}
		if err := m.pin(p, pin); err != nil {
			return err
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

func (m *move) pin(p *Planner, pin derivation.AttributeUse) error {
	uses, _ := p.LiveUses(new(rewrite.Fix), pin)
	if err := cmp.Or(p.Code.Obstacle(p.Code.AboutAttribute(pin)), p.mayMove(p.Code.File, uses...)); err != nil {
		return err
	}
	versioned, _ := catalog.ParseVersioned(pin.Name)
	family, path := cmp.Or(versioned.Family, pin.Name), p.CUDA.Attribute()
	switch {
	case pin.Scope != catalog.TopLevel && family == "cudaPackages":
		return errors.New("a package set is taken from another here; take it from `pkgs`, then fix again")
	case pin.Scope == catalog.CUDAPackages:
		path = p.Facts.MemberName(family)
	case family != "cudaPackages":
		path += "." + p.Facts.MemberName(family)
	}
	m.moved[pin.Node] = true
	p.edit(m.fix).Note(fmt.Sprintf("--cuda moved the pin %s to %s", pin.Name, path))
	if formal, ok := pin.Node.(*nixparse.Formal); ok {
		return m.argument(p, formal, path)
	}
	return p.Replace(m.fix, pin, catalog.Replacement{Successor: catalog.Successor{Scope: pin.Scope, Path: path}})
}

// argument moves a pin in every function that takes it and every call that passes it, and then the derivations of those functions.
func (m *move) argument(p *Planner, formal *nixparse.Formal, path string) error {
	u, err := p.newUnit(callers.FunctionOf(p.Code.File, formal), formal.Name)
	if err != nil {
		return err
	}
	if err := u.includeReceivers(); err != nil {
		return err
	}
	if err := cmp.Or(u.mayAllMove(), u.rename(m.fix, Rename{Path: path})); err != nil {
		return err
	}
	for _, n := range u.nodes() {
		m.moved[n] = true
	}
	for _, fn := range u.functions[1:] {
		other := m.plannerFor(p, fn.File)
		for _, taken := range u.formals(fn) {
			if err := m.derivation(other, other.Code.DerivationOf(taken)); err != nil {
				return err
			}
		}
	}
	return nil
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
