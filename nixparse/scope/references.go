package scope

import "tflint/nixparse"

// Name returns the name of a *Var or an *Attr, and "" for any other node.
func Name(ref nixparse.Node) string {
	switch ref := ref.(type) {
	case *nixparse.Var:
		return ref.Name
	case *nixparse.Attr:
		return ref.Name
	}
	return ""
}

// isInherited reports whether attr is a name of a plain inherit, and so also a reference.
func isInherited(attr *nixparse.Attr) bool {
	inherit, ok := attr.Parent().(*nixparse.Inherit)
	return ok && inherit.From == nil
}

// References returns every *Var, and every *Attr that a plain inherit names, in source order.
// Like those of Uses and Named, the slice is the table's own and must not be changed.
func (t *Table) References() []nixparse.Node {
	if t.references != nil {
		return t.references
	}
	vars := t.file.Vars
	refs := make([]nixparse.Node, 0, len(vars)+len(vars)/8)
	for _, attr := range t.file.Attrs {
		if !isInherited(attr) {
			continue
		}
		for ; len(vars) > 0 && vars[0].Span().Start < attr.Span().Start; vars = vars[1:] {
			refs = append(refs, vars[0])
		}
		refs = append(refs, attr)
	}
	for _, variable := range vars {
		refs = append(refs, variable)
	}
	t.references = refs
	return refs
}

// Uses returns the references that resolve to b, in source order.
func (t *Table) Uses(b *Binding) []nixparse.Node {
	if refs, ok := t.uses[b]; ok || t.allUses || b == nil {
		return refs
	}
	if t.allUses = len(t.uses) == fewNames; t.allUses || t.uses == nil {
		t.uses = map[*Binding][]nixparse.Node{}
	}
	if t.allUses {
		for _, ref := range t.References() {
			if binding := t.Resolve(ref).Binding; binding != nil {
				t.uses[binding] = append(t.uses[binding], ref)
			}
		}
		return t.uses[b]
	}
	var refs []nixparse.Node
	for _, ref := range t.Named(b.Name) {
		if t.Resolve(ref).Binding == b {
			refs = append(refs, ref)
		}
	}
	t.uses[b] = refs
	return refs
}

// fewNames is how many names Named and Uses search for one by one before they index them all.
const fewNames = 12

// Named returns the references with that name, whatever they resolve to, in source order.
func (t *Table) Named(name string) []nixparse.Node {
	if refs, ok := t.named[name]; ok || t.allNamed {
		return refs
	}
	if t.allNamed = len(t.named) == fewNames; t.allNamed || t.named == nil {
		t.named = map[string][]nixparse.Node{}
	}
	if t.allNamed {
		for _, ref := range t.References() {
			t.named[Name(ref)] = append(t.named[Name(ref)], ref)
		}
		return t.named[name]
	}
	var refs []nixparse.Node
	for _, ref := range t.References() {
		if Name(ref) == name {
			refs = append(refs, ref)
		}
	}
	t.named[name] = refs
	return refs
}
