package need

import (
	"cmp"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// SetOfNVCC returns code for the one package set that some uses of nvcc come from. near is a value of nixpkgs at the place.
func (p *Planner) SetOfNVCC(fix *rewrite.Fix, uses []*derivation.PackageUse, at nixparse.Node, near origin.Value) (string, error) {
	file := p.Code.File
	for _, use := range uses {
		versions := p.Code.VersionsOf(use)
		if !slices.EqualFunc(versions, p.Code.VersionsOf(uses[0]), catalog.Version.Matches) {
			return "", fmt.Errorf("the nvcc at %s and that at %s are of different CUDA versions; choose the `backendStdenv` of one",
				p.Where(file, uses[0].Expr), p.Where(file, use.Expr))
		}
		if at := slices.IndexFunc(versions, func(cuda catalog.Version) bool { return !p.Facts.CUDA.Has(cuda) }); at >= 0 {
			return "", p.unsettled("CUDA "+versions[at].String()+" is pinned for %s, and the target lacks it", newPin(file, use.Expr, use.Value))
		}
		if err := p.Code.Obstacle(p.Code.AboutPackage(use.Expr)); err != nil {
			return "", fmt.Errorf("of the nvcc at %s: %w", p.Where(file, use.Expr), err)
		}
	}
	var first error
	for _, use := range uses {
		set, ok := p.setFromOutside(use, at, near)
		if ok {
			return set, nil
		}
		err := (&request{Planner: p}).try(fix, func(fix *rewrite.Fix) (err error) {
			set, err = p.SetOf(fix, at, resolve.Use{File: file, Node: use.Expr}, use.Value, false)
			return err
		})
		if err == nil {
			return set, nil
		}
		first = cmp.Or(first, err)
	}
	return "", first
}

// setFromOutside names a package's set at a place that is outside the `with pkgs;` or the `targetPkgs = pkgs:` that it was taken under.
func (p *Planner) setFromOutside(use *derivation.PackageUse, at nixparse.Node, near origin.Value) (string, bool) {
	file, root := p.Code.File, use.Value.Root
	if root.Expr == nil || use.Value.Overridden || use.InSet && file.OfRef(use.Value.Holder).Overridden {
		return "", false
	}
	_, isInside := file.Spell(use.Value.Holder, at)
	isRedefined := slices.ContainsFunc(p.Code.Sources(p.Code.AboutPackage(use.Expr)), func(s resolve.Source) bool { return s.Definition.Node != nil })
	if isInside || isRedefined && !use.InSet {
		return "", false
	}
	name := use.CUDA.Attribute()
	if code, ok := p.InScope(p.PlaceAt(at, use.Value), name); ok {
		return code, true
	}
	if set := file.OfRef(root); set.IsArgument {
		if lambda, ok := set.Argument.Owner.(*nixparse.Lambda); ok && origin.BuilderOf(lambda) != nil {
			return p.InScope(p.PlaceAt(at, near), name)
		}
	}
	return "", false
}

// DropUnused removes an argument, or a name that a let inherits, if some nodes are all its uses. An
// argument that callers out of view may pass stays.
func (p *Planner) DropUnused(fix *rewrite.Fix, binding nixparse.Node, gone []nixparse.Node) {
	formal, isFormal := binding.(*nixparse.Formal)
	if attr, isAttr := binding.(*nixparse.Attr); isAttr {
		p.edit(fix).DropIfUnused(attr.Name)
	}
	if isFormal && !slices.ContainsFunc(p.Code.File.UsesOf(formal), func(use nixparse.Node) bool { return !slices.Contains(gone, use) }) {
		_ = (&request{Planner: p}).try(fix, func(fix *rewrite.Fix) error { return p.DropArgument(fix, p.Code.File, formal) })
	}
}
