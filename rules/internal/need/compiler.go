package need

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// BackendStdenv returns code for the stdenv that suits the nvcc of some builds, followed by a suffix such
// as ".cc". It is to stand at a place, where near is a value of nixpkgs. If nvcc is there only under a
// condition, the code is a choice that gives otherwise without it, so that a build without CUDA stays as it is.
func (p *Planner) BackendStdenv(fix *rewrite.Fix, builds []*derivation.Build, at nixparse.Node, near origin.Value, suffix, otherwise string) (string, rewrite.Form, error) {
	var nvcc []*derivation.PackageUse
	var conditions []string
	for _, build := range builds {
		missing, _ := p.Code.OnlyWithNVCC(build, at)
		condition, err := p.Condition(missing, at)
		if err != nil {
			return "", 0, err
		}
		nvcc, conditions = append(nvcc, build.NVCC...), append(conditions, condition)
	}
	if len(slices.Compact(conditions)) > 1 {
		return "", 0, errors.New("the builds that share it have nvcc under different conditions; give each its own compiler, then fix again")
	}
	set, err := p.setOfNVCC(fix, nvcc, at, near)
	if err != nil {
		return "", 0, err
	}
	code := set + ".backendStdenv" + suffix
	if conditions[0] == "" {
		return code, rewrite.Simple, nil
	}
	return fmt.Sprintf("if %s then %s else %s", conditions[0], code, otherwise), rewrite.Open, nil
}

// Condition returns code that holds at a place when some conditions all do, or "" for none.
func (p *Planner) Condition(conditions []guard.Condition, at nixparse.Node) (string, error) {
	file := p.Code.File
	var all []string
	for _, condition := range conditions {
		code, ok := file.Spell(origin.Ref{Expr: condition.Expr}, at)
		if !ok {
			return "", fmt.Errorf("the condition at %s cannot be repeated at %s; change it by hand", p.Where(file, condition.Expr), p.Where(file, at))
		}
		if condition.Negated {
			code = "!" + code
		} else if len(conditions) == 1 {
			code = file.Text(condition.Expr)
		}
		all = append(all, code)
	}
	return strings.Join(all, " && "), nil
}

// setOfNVCC returns code for the one package set that some uses of nvcc come from.
func (p *Planner) setOfNVCC(fix *rewrite.Fix, uses []*derivation.PackageUse, at nixparse.Node, near origin.Value) (string, error) {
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
