package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
)

// successorOf returns what a mention is called on the target, if it has been renamed there.
func (p *pass) successorOf(m mention) (catalog.Replacement, bool) {
	release := p.target.Release
	if versioned, ok := catalog.ParseVersioned(m.name); ok {
		if m.scope != catalog.TopLevel || versioned.CUDA.IsZero() || p.status(m).Evaluates() || versioned.Family == "cudaPackages" {
			return catalog.Replacement{}, false
		}
		// The same versions, under the package set of that CUDA.
		member := p.memberName(versioned.Family)
		if !versioned.Own.IsZero() {
			member = versioned.Family + "_" + strings.ReplaceAll(versioned.Own.String(), ".", "_")
		}
		set := versioned.CUDA.Attribute()
		return catalog.Replacement{Successor: catalog.Successor{Path: set + "." + member}, Verified: true},
			catalog.Has(catalog.TopLevel, set, release) && catalog.Has(catalog.CUDAPackages, member, release)
	}
	row, ok := catalog.Lookup(m.scope, m.name)
	if !ok || !row.Outdated(release) {
		return catalog.Replacement{}, false
	}
	return row.Replacement(release)
}

// memberName is what the target's package sets call a family of packages.
func (p *pass) memberName(family string) string {
	if component, ok := catalog.ComponentNamed(family); ok {
		return component.NameOn(p.target.Release)
	}
	return family
}

// replaceMention has a mention, and what is bound to it, take a successor.
func (p *pass) replaceMention(fix *rewrite.Fix, m mention, to catalog.Replacement) error {
	if to.Scope == catalog.CUDAPackages && m.scope == catalog.TopLevel {
		set, err := p.setOfBuild(m)
		if err != nil {
			return err
		}
		to.Scope, to.Path = catalog.TopLevel, set+"."+to.Path
	}
	if m.scope == catalog.Toolkit && p.target.MovePins && p.shapesDownload(m.Node) {
		return errors.New("the version goes into a download, whose hash would not follow a move; change it by hand")
	}
	needsFallback := p.target.Assumed && to.Since > oldestAssumed
	if formal, ok := m.Node.(*nixparse.Formal); ok {
		if needsFallback {
			return fmt.Errorf("`%s` is new in %s and an argument can have no fallback; pass `--nixpkgs` if that is your release", to.Path, to.Since)
		}
		return p.need().RenameArgument(fix, p.file, formal, need.Rename{Path: to.Path})
	}
	if head, _, _ := strings.Cut(to.Path, "."); to.Scope == m.scope && p.defines(m, head) {
		return p.takeFromBelow(fix, m, to.Path)
	}
	if to.Scope == m.scope && to.Through == "" && !needsFallback && p.renameInPlace(fix, m, to.Path) {
		return nil
	}
	// The new code may repeat the name of the set, which another fix may be about to change.
	if m.holder.Expr != nil {
		p.edit(fix).Keep(m.holder.Expr)
	}
	code, form, err := p.spellSuccessor(fix, m, to)
	if err != nil {
		return err
	}
	if needsFallback {
		if code, err = p.spellBelow(m, to.Path, true); err != nil {
			return err
		}
		old, _ := p.spellBelow(m, m.name, false)
		code, form = code+" or "+old, rewrite.Fallback
	}
	return p.putInstead(fix, m, code, form)
}

// setOfBuild returns the package set for a package that named no version: that which the rest of its build pins.
func (p *pass) setOfBuild(m mention) (string, error) {
	b := p.buildOf(m.Node)
	if b == nil {
		return "cudaPackages", nil
	}
	if p.buildPins == nil {
		p.buildPins = map[*build][]catalog.Version{}
		for _, pkg := range p.cuda().packages {
			owner, cuda := p.buildOf(pkg.Expr), p.need().PinnedCUDA(p.aboutPackage(pkg.Expr)[0], pkg.value)
			if !cuda.IsZero() && !slices.ContainsFunc(p.buildPins[owner], cuda.Matches) {
				p.buildPins[owner] = append(p.buildPins[owner], cuda)
			}
		}
	}
	switch pins := p.buildPins[b]; {
	case len(pins) == 1 && catalog.Has(catalog.TopLevel, pins[0].Attribute(), p.target.Release):
		return pins[0].Attribute(), nil
	case len(pins) == 0, p.target.MovePins:
		return "cudaPackages", nil
	default:
		return "", fmt.Errorf("the same derivation pins CUDA %s, which this would be mixed with; %s; %s", pins[0], p.need().Offered(), need.MoveAdvice)
	}
}

// defines reports whether a mention of an overlay's final set goes into that overlay's own definition of a name.
func (p *pass) defines(m mention, name string) bool {
	if !m.subject.IsArgument {
		return false
	}
	overlay, ok := m.subject.Argument.Owner.(*nixparse.Lambda)
	if !ok || !p.file.IsOverlay(overlay) {
		return false
	}
	inner, _ := overlay.Body.(*nixparse.Lambda)
	for _, part := range origin.Parts(inner.Body) {
		member := p.file.Member(part, name)
		if member == nil {
			continue
		}
		reached := p.file.Reach(member.Parent())
		for n := m.Node; n != nil; n = n.Parent() {
			if reached[n] {
				return true
			}
		}
	}
	return false
}

// takeFromBelow selects a path from the set below an overlay, where final would recurse for ever.
func (p *pass) takeFromBelow(fix *rewrite.Fix, m mention, path string) error {
	if outer, ok := m.subject.Argument.Owner.(*nixparse.Lambda); ok {
		if inner, ok := outer.Body.(*nixparse.Lambda); ok && p.file.Scopes.Lookup(m.Node, inner.Param.Name).Binding.Owner == inner {
			return p.putInstead(fix, m, inner.Param.Name+"."+path, rewrite.Simple)
		}
	}
	return errors.New("the overlay would define the new name by itself; take it from the overlay's second argument")
}

// renameInPlace changes just the name, where that is enough.
func (p *pass) renameInPlace(fix *rewrite.Fix, m mention, path string) bool {
	edit := p.edit(fix)
	attr, isAttr := m.Node.(*nixparse.Attr)
	if !isAttr || origin.IsReference(attr) {
		return false
	}
	if _, isSelected := attr.Parent().(*nixparse.Select); isSelected {
		// A name that a variable holds is changed there, if the variable is for nothing else.
		if constant := p.soleConstant(attr); constant != nil && !strings.Contains(path, ".") {
			edit.Replace(constant, `"`+path+`"`, rewrite.Simple)
			return true
		}
		edit.Splice(attr.Span(), path)
		if attr.Dynamic {
			need.DropAliases(fix, p.file, attr)
		}
		return true
	}
	let, inLet := attr.Parent().Parent().(*nixparse.Let)
	if !inLet || strings.Contains(path, ".") || !p.file.IsFree(path) || !p.need().Claim(let, path, m.name) {
		return false
	}
	edit.Splice(attr.Span(), path)
	for _, use := range p.file.Scopes.Uses(p.file.Scopes.Declared(let, attr.Name)) {
		need.ReplaceReference(edit, use, path)
	}
	return true
}

// soleConstant returns the string that `${variable}` stands for, if every use of the variable is such a name.
func (p *pass) soleConstant(attr *nixparse.Attr) nixparse.Expr {
	variable, ok := attr.Expr.(*nixparse.Var)
	if !ok {
		return nil
	}
	binding := p.file.Scopes.Resolve(variable).Binding
	constant, ok := origin.Definition(binding).(*nixparse.String)
	if !ok {
		return nil
	}
	for _, use := range p.file.Scopes.Uses(binding) {
		if _, isName := use.Parent().(*nixparse.Attr); !isName {
			return nil
		}
	}
	return constant
}

func (p *pass) spellSuccessor(fix *rewrite.Fix, m mention, to catalog.Replacement) (code string, form rewrite.Form, err error) {
	place := p.place(m.Node, m.subject)
	if own := p.file.Scopes.Declared(m.Parent().Parent(), m.name); own != nil && own.Decl == m.Node && to.Path == m.name {
		place.Outside = own.Owner
	}
	switch to.Scope {
	case m.scope:
		code, err = p.spellBelow(m, to.Path, false)
	case catalog.TopLevel:
		code, err = p.need().Name(fix, place, to.Path)
	default:
		code, err = p.setOf(fix, m.Node, resolve.UseOf(p.file, m.holder), m.subject, false)
		code += "." + to.Path
	}
	if m.holder.Expr != nil && to.Scope != m.scope {
		need.DropAliases(fix, p.file, m.holder.Expr)
	}
	if err != nil || to.Through == "" {
		return code, rewrite.Simple, err
	}
	lib, err := p.lib(fix, m.Node, m.subject)
	return lib + "." + to.Through + " " + code, rewrite.Call, err
}

// spellBelow returns code for a path in the mention's own set. It is a bare name under the set's
// with, unless it has to be qualified.
func (p *pass) spellBelow(m mention, path string, qualified bool) (string, error) {
	head, _, _ := strings.Cut(path, ".")
	if with := p.file.Scopes.Lookup(m.Node, head).With; with != nil && origin.IsReference(m.Node) && !qualified {
		if value := p.file.Lookup(m.Node, head); with.Subject == m.holder.Expr || value.Holder == m.holder && !value.Doubtful {
			return path, nil
		}
	}
	holder, ok := p.file.Spell(m.holder, m.Node)
	if !ok {
		return "", errors.New("the set that it comes from has no name here; bind it in a let, then fix again")
	}
	return holder + "." + path, nil
}

// putInstead replaces a mention, with the set that it is selected from, by code.
func (p *pass) putInstead(fix *rewrite.Fix, m mention, code string, form rewrite.Form) error {
	edit := p.edit(fix)
	attr, isAttr := m.Node.(*nixparse.Attr)
	selection, isSelected := m.Parent().(*nixparse.Select)
	isLast := isSelected && selection.Path[len(selection.Path)-1] == attr
	switch {
	case !isAttr:
		variable, _ := m.Node.(*nixparse.Var)
		edit.Replace(variable, code, form)
	case !isSelected && code == m.name && !p.file.OfRef(p.file.Lookup(attr.Parent().Parent(), m.name).Holder).Is():
		need.Reinherit(edit, attr)
	case !isSelected && form == rewrite.Simple:
		edit.Rebind(m.name)
		edit.Redefine(attr, m.name, rewrite.Binding(m.name, code))
	case !isSelected:
		if own := p.file.Scopes.Declared(attr.Parent().Parent(), m.name); own != nil && strings.HasSuffix(code, " "+m.name) {
			return errors.New("the old name would refer to itself; select it from its set, then fix again")
		}
		edit.Rebind(m.name)
		edit.Redefine(attr, m.name, m.name+" = "+code+";")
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
