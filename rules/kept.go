package rules

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/suppress"
)

// isValueKept reports whether a comment suppresses another rule's finding on the value that a name is
// bound to, or on a variable that it uses. A fix that takes the binding away would undo what the comment
// is for. The other rule need not be selected.
func (p *pass) isValueKept(name *nixparse.Attr) bool {
	if len(p.suppressions.Comments) == 0 {
		return false
	}
	value := []nixparse.Node{name}
	if assign, ok := name.Parent().(*nixparse.Assign); ok {
		value[0] = assign.Value
	}
	for _, ref := range p.file.FreeReferences(value[0]) {
		if binding := p.file.Scopes.Resolve(ref).Binding; binding != nil && !p.file.OfBinding(binding).Is() {
			value = append(value, binding.Decl)
			if definition := origin.Definition(binding); definition != nil {
				value = append(value, definition)
			}
		}
	}
	return slices.ContainsFunc(p.silenced(), func(finding Finding) bool {
		return finding.Rule != p.rule && slices.ContainsFunc(value, func(n nixparse.Node) bool { return n.Span().Contains(finding.Span) })
	})
}

// silenced returns the findings of all rules that the file's comments suppress.
func (c *fileCheck) silenced() []Finding {
	if c.hidden == nil {
		bare := *c
		bare.rules, bare.suppressions, bare.findings = all, &suppress.Set{}, []Finding{}
		bare.skipped, bare.otherReleases = nil, nil
		bare.run(false)
		c.hidden = slices.DeleteFunc(bare.findings, func(f Finding) bool { return !c.suppressions.Covers(f.Rule.Name, f.Span) })
	}
	return c.hidden
}
