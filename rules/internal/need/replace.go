package need

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// This file has a use of an old attribute take its successor.

// Replace has an attribute use, and what is bound to it, take a successor.
func (p *Planner) Replace(fix *rewrite.Fix, u derivation.AttributeUse, to catalog.Replacement) error {
	if to.Scope == catalog.CUDAPackages && u.Scope == catalog.TopLevel {
		set, err := p.setOfDerivation(u)
		if err != nil {
			return err
		}
		to.Scope, to.Path = catalog.TopLevel, set+"."+to.Path
	}
	if u.Scope == catalog.Toolkit && p.MovePins && p.shapesDownload(u.Node) {
		return errors.New("the version goes into a download, whose hash would not follow a move; change it by hand")
	}
	needsFallback := p.Assumed && to.Since > OldestAssumed
	if formal, ok := u.Node.(*nixparse.Formal); ok {
		if needsFallback {
			return fmt.Errorf("`%s` is new in %s and an argument can have no fallback; pass `--nixpkgs` if that is your release", to.Path, to.Since)
		}
		if head, _, _ := strings.Cut(to.Path, "."); p.Code.IsHidden(u, head) {
			return fmt.Errorf("as an argument, `%s` would be the Python package of that name; take `pkgs.%s` by hand", head, to.Path)
		}
		return p.RenameArgument(fix, p.Code.File, formal, Rename{Path: to.Path})
	}
	if head, _, _ := strings.Cut(to.Path, "."); to.Scope == u.Scope && p.Code.IsInOwnDefinition(u, head) {
		return p.takeFromBelow(fix, u, to.Path)
	}
	if to.Scope == u.Scope && to.Through == "" && !needsFallback && p.renameInPlace(fix, u, to.Path) {
		return nil
	}
	// The new code may repeat the name of the set, which another fix may be about to change.
	if u.Holder.Expr != nil {
		p.edit(fix).Keep(u.Holder.Expr)
	}
	code, form, err := p.spellSuccessor(fix, u, to)
	if err != nil {
		return err
	}
	if needsFallback {
		if code, err = p.spellBelow(u, to.Path, true); err != nil {
			return err
		}
		old, _ := p.spellBelow(u, u.Name, false)
		code, form = code+" or "+old, rewrite.Fallback
	}
	return p.putInstead(fix, u, code, form)
}

// setOfDerivation returns the package set for a package that named no version: that which the rest of its derivation pins.
func (p *Planner) setOfDerivation(u derivation.AttributeUse) (string, error) {
	d := p.Code.DerivationOf(u.Node)
	// An alias that still works has the default version, and keeps it.
	if d == nil || p.Code.Status(u).Evaluates() {
		return "cudaPackages", nil
	}
	if p.pinnedCUDA == nil {
		p.pinnedCUDA = map[*derivation.Derivation][]catalog.Version{}
		for _, pkg := range p.Code.Packages() {
			owner, cuda := p.Code.DerivationOf(pkg.Expr), p.pinnedBy(p.Code.AboutPackage(pkg.Expr)[0], pkg.Value)
			if !cuda.IsZero() && !slices.ContainsFunc(p.pinnedCUDA[owner], cuda.Matches) {
				p.pinnedCUDA[owner] = append(p.pinnedCUDA[owner], cuda)
			}
		}
	}
	switch pins := p.pinnedCUDA[d]; {
	case len(pins) == 1 && p.Facts.Has(catalog.TopLevel, pins[0].Attribute()):
		return pins[0].Attribute(), nil
	case len(pins) == 0, p.MovePins:
		return "cudaPackages", nil
	default:
		return "", fmt.Errorf("the same derivation pins CUDA %s, which this would be mixed with; %s; %s", pins[0], p.Offered(), MoveAdvice)
	}
}

// takeFromBelow selects a path from the set below an overlay, where final would recurse for ever.
func (p *Planner) takeFromBelow(fix *rewrite.Fix, u derivation.AttributeUse, path string) error {
	if outer, ok := u.Set.Argument.Owner.(*nixparse.Lambda); ok {
		if inner, ok := outer.Body.(*nixparse.Lambda); ok && p.Code.File.Scopes.Lookup(u.Node, inner.Param.Name).Binding.Owner == inner {
			return p.putInstead(fix, u, inner.Param.Name+"."+path, rewrite.Simple)
		}
	}
	return errors.New("the overlay would define the new name by itself; take it from the overlay's second argument")
}

// renameInPlace changes just the name, where that is enough.
func (p *Planner) renameInPlace(fix *rewrite.Fix, u derivation.AttributeUse, path string) bool {
	edit := p.edit(fix)
	attr, isAttr := u.Node.(*nixparse.Attr)
	if !isAttr || origin.IsReference(attr) {
		return false
	}
	if _, isSelected := attr.Parent().(*nixparse.Select); isSelected {
		// A name that a variable holds is changed there, if the variable is for nothing else.
		if constant := p.Code.SoleConstant(attr); constant != nil && !strings.Contains(path, ".") {
			edit.Replace(constant, `"`+path+`"`, rewrite.Simple)
			return true
		}
		edit.Splice(attr.Span(), path)
		if attr.Dynamic {
			DropAliases(fix, p.Code.File, attr)
		}
		return true
	}
	let, inLet := attr.Parent().Parent().(*nixparse.Let)
	if !inLet || strings.Contains(path, ".") || !p.Code.File.IsFree(path) || !p.Claim(let, path, u.Name) {
		return false
	}
	edit.Splice(attr.Span(), path)
	for _, use := range p.Code.File.Scopes.Uses(p.Code.File.Scopes.Declared(let, attr.Name)) {
		ReplaceReference(edit, use, path)
	}
	return true
}

func (p *Planner) spellSuccessor(fix *rewrite.Fix, u derivation.AttributeUse, to catalog.Replacement) (code string, form rewrite.Form, err error) {
	place := p.PlaceAt(u.Node, u.Set)
	if own := p.Code.File.Scopes.Declared(u.Parent().Parent(), u.Name); own != nil && own.Decl == u.Node && to.Path == u.Name {
		place.Outside = own.Owner
	}
	switch to.Scope {
	case u.Scope:
		code, err = p.spellBelow(u, to.Path, false)
	case catalog.TopLevel:
		code, err = p.Name(fix, place, to.Path)
	default:
		code, err = p.SetOf(fix, u.Node, resolve.UseOf(p.Code.File, u.Holder), u.Set, false)
		code += "." + to.Path
	}
	if u.Holder.Expr != nil && to.Scope != u.Scope {
		DropAliases(fix, p.Code.File, u.Holder.Expr)
	}
	if err != nil || to.Through == "" {
		return code, rewrite.Simple, err
	}
	lib, err := p.Lib(fix, u.Node, u.Set)
	return lib + "." + to.Through + " " + code, rewrite.Call, err
}

// spellBelow returns code for a path in the use's own set. It is a bare name under the set's
// with, unless it has to be qualified.
func (p *Planner) spellBelow(u derivation.AttributeUse, path string, qualified bool) (string, error) {
	head, _, _ := strings.Cut(path, ".")
	if with := p.Code.File.Scopes.Lookup(u.Node, head).With; with != nil && origin.IsReference(u.Node) && !qualified {
		if value := p.Code.File.Lookup(u.Node, head); with.Subject == u.Holder.Expr || value.Holder == u.Holder && !value.Doubtful && !p.Code.IsHidden(u, head) {
			return path, nil
		}
	}
	holder, ok := p.Code.File.Spell(u.Holder, u.Node)
	if !ok {
		return "", errors.New("the set that it comes from has no name here; bind it in a let, then fix again")
	}
	return holder + "." + path, nil
}

// putInstead replaces a use, with the set that it is selected from, by code.
func (p *Planner) putInstead(fix *rewrite.Fix, u derivation.AttributeUse, code string, form rewrite.Form) error {
	edit := p.edit(fix)
	attr, isAttr := u.Node.(*nixparse.Attr)
	selection, isSelected := u.Parent().(*nixparse.Select)
	isLast := isSelected && selection.Path[len(selection.Path)-1] == attr
	switch {
	case !isAttr:
		variable, _ := u.Node.(*nixparse.Var)
		edit.Replace(variable, code, form)
	case !isSelected && code == u.Name && !p.Code.File.OfRef(p.Code.File.Lookup(attr.Parent().Parent(), u.Name).Holder).Is():
		Reinherit(edit, attr)
	case !isSelected && form == rewrite.Simple:
		edit.Rebind(u.Name)
		edit.Redefine(attr, u.Name, rewrite.Binding(u.Name, code))
	case !isSelected:
		if own := p.Code.File.Scopes.Declared(attr.Parent().Parent(), u.Name); own != nil && strings.HasSuffix(code, " "+u.Name) {
			return errors.New("the old name would refer to itself; select it from its set, then fix again")
		}
		edit.Rebind(u.Name)
		edit.Redefine(attr, u.Name, u.Name+" = "+code+";")
	// Only a selection can have an `or`, and what is none needs none.
	case isLast && (selection.Default == nil || form == rewrite.Call || !strings.Contains(code, ".")):
		edit.Replace(selection, code, form)
	default:
		if form != rewrite.Simple && !isLast {
			code = "(" + code + ")"
		}
		edit.ReplacePrefix(nixparse.Span{Start: selection.Span().Start, End: attr.Span().End}, code)
	}
	return nil
}

// LiveUses returns the code that takes a use's value: the uses of what it binds, or else itself.
// The fix gets the removal of the null tests that an argument's absence settles.
func (p *Planner) LiveUses(fix *rewrite.Fix, u derivation.AttributeUse) (uses []nixparse.Node, binds bool) {
	uses, binds = p.Code.UsesOf(u)
	if _, isFormal := u.Node.(*nixparse.Formal); isFormal {
		uses = guard.DropNullTests(p.edit(fix), p.Code.File, uses)
	}
	return uses, binds
}

// MayChangeUses returns the reason, if there is one, why the uses of an old CUDA argument must stay as they are.
func (p *Planner) MayChangeUses(value origin.Value) error {
	formal := value.Formal()
	if formal == nil || !slices.Contains(derivation.CUDAArguments, formal.Name) {
		return nil
	}
	fn := callers.FunctionOf(p.Code.File, formal)
	return p.Shared(new(rewrite.Fix), formal, "argument", func(*rewrite.Fix) error {
		// callPackage vouches for a file's arguments, but nothing does for an inner function's.
		if !p.Code.File.IsEntry(fn.Lambda) {
			for _, call := range p.Calls(p.Code.File, fn.Lambda) {
				if call.Kind == callers.Opaque {
					return p.NotUnderstood(call)
				}
			}
		}
		return p.pinsHold(fn, false)
	})
}
