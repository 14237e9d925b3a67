package rules

import (
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/guard"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
)

// mention is a place that asks a set of nixpkgs for a name with a history: an attribute of a
// selection or an inherit, a variable under a with, or an argument.
type mention struct {
	nixparse.Node
	name  string
	scope catalog.Scope
	// subject is the set, and holder its code. An argument has neither.
	subject origin.Value
	holder  origin.Ref
}

var allScopes = []catalog.Scope{catalog.TopLevel, catalog.CUDAPackages, catalog.Python, catalog.Toolkit, catalog.CuDNN}

func hasHistory(name string) bool {
	_, versioned := catalog.ParseVersioned(name)
	return versioned || slices.ContainsFunc(allScopes, func(scope catalog.Scope) bool {
		_, ok := catalog.Lookup(scope, name)
		return ok
	})
}

// mentions returns those of the file, in source order.
func (s *survey) mentions() []mention {
	if s.mentioned != nil || !s.cuda().relevant {
		return s.mentioned
	}
	s.mentioned = []mention{}
	for _, attr := range s.file.Attrs {
		if name, ok := s.file.NameOf(attr); !ok || !hasHistory(name) {
			continue
		} else if subject, holder, ok := s.file.Subject(attr); ok {
			s.addMention(mention{Node: attr, name: name, subject: subject, holder: holder})
		} else if origin.IsReference(attr) {
			s.addReference(attr, name)
		}
	}
	for _, variable := range s.file.Vars {
		if hasHistory(variable.Name) {
			s.addReference(variable, variable.Name)
		}
	}
	for _, formal := range s.cuda().formals {
		if hasHistory(formal.Name) {
			s.addFormal(formal)
		}
	}
	slices.SortFunc(s.mentioned, func(a, b mention) int { return int(a.Span().Start - b.Span().Start) })
	return s.mentioned
}

func (s *survey) addReference(ref nixparse.Node, name string) {
	if s.file.Scopes.Resolve(ref).With == nil {
		return
	}
	if value := s.file.Lookup(ref, name); value.Name() == name && value.Holder.Expr != nil && !value.Doubtful && !s.outerWithHas(value.Holder.Expr, name) {
		s.addMention(mention{Node: ref, name: name, subject: s.file.OfRef(value.Holder), holder: value.Holder})
	}
}

// outerWithHas reports whether a name that is gone from the set of one with is found in a with around it.
func (s *survey) outerWithHas(inner nixparse.Expr, name string) bool {
	statusIn := func(subject nixparse.Expr) catalog.Status {
		set := s.file.Of(subject)
		if _, isSet := set.IsCUDASet(); isSet {
			return catalog.StatusOf(catalog.CUDAPackages, name, s.target.Release)
		} else if set.Is() {
			return catalog.StatusOf(catalog.TopLevel, name, s.target.Release)
		}
		return catalog.Unknown
	}
	with, ok := inner.Parent().(*nixparse.With)
	if !ok || statusIn(inner) != catalog.Missing {
		return false
	}
	for with = s.file.Scopes.EnclosingWith(with); with != nil; with = s.file.Scopes.EnclosingWith(with) {
		if statusIn(with.Subject) == catalog.Present {
			return true
		}
	}
	return false
}

func (s *survey) addMention(m mention) {
	pkg, isPackage := m.subject.Package()
	_, isSet := m.subject.IsCUDASet()
	switch {
	case m.subject.Foreign, m.subject.Set != nil && s.file.Member(m.subject.Set, m.name) != nil:
		return
	case isSet:
		m.scope = catalog.CUDAPackages
	case m.subject.IsPythonSet():
		m.scope = catalog.Python
	case isPackage && pkg.IsToolkit():
		m.scope = catalog.Toolkit
	case isPackage && pkg.Family == "cudnn":
		m.scope = catalog.CuDNN
	case !m.subject.Is():
		return
	case m.subject.IsArgument && need.ArgumentOf(m.subject) == nil && s.isSurelyPython(m.name):
		// An overlay does not say which set it is for.
		m.scope = catalog.Python
	}
	s.mentioned = append(s.mentioned, m)
}

// isSurelyPython reports whether a name is a Python package's, and not one that the top level may have too.
func (s *survey) isSurelyPython(name string) bool {
	row, ok := catalog.Lookup(catalog.Python, name)
	return ok && (row.Throws != 0 || row.Gone != 0)
}

func (s *survey) addFormal(formal *nixparse.Formal) {
	m := mention{Node: formal, name: formal.Name}
	fn := need.FunctionOf(s.file, formal)
	_, isPython := catalog.Lookup(catalog.Python, m.name)
	_, isTopLevel := catalog.Lookup(catalog.TopLevel, m.name)
	versioned, isVersioned := catalog.ParseVersioned(m.name)
	switch {
	case formal.Default != nil && s.file.Of(formal.Default).Kind != origin.Null:
		return
	case isPython && (s.isSurelyPython(m.name) || fn.Formal("buildPythonPackage") != nil):
		m.scope = catalog.Python
	case isVersioned && !versioned.CUDA.IsZero(), isTopLevel && !slices.Contains(need.CUDAArguments, m.name):
	default:
		m.scope = catalog.CUDAPackages
	}
	s.mentioned = append(s.mentioned, m)
}

// spelling is where a mention's name is spelled: for `${name}`, in the string that the variable holds.
func (p *pass) spelling(m mention) nixparse.Span {
	if attr, ok := m.Node.(*nixparse.Attr); ok {
		if constant := p.soleConstant(attr); constant != nil {
			return constant.Span()
		}
	}
	return m.Span()
}

// status says what the mention gets on the target.
func (p *pass) status(m mention) catalog.Status {
	return catalog.StatusOf(m.scope, m.name, p.target.Release)
}

// isNixpkgs reports whether a mention gets its value from nixpkgs, in code that the rules speak about.
func (p *pass) isNixpkgs(m mention) bool {
	isGeneral := (m.scope == catalog.TopLevel || m.scope == catalog.Python) && !catalog.IsCUDAName(m.name)
	if isGeneral && p.buildOf(m.Node) == nil || p.hasFallback(m) {
		return false
	}
	switch formal, isFormal := m.Node.(*nixparse.Formal); {
	case isFormal && m.scope == catalog.CUDAPackages && (!catalog.OnlyInCUDAScope(m.name) && !p.need().IsInCUDAScope(need.FunctionOf(p.file, formal)) ||
		p.finder.HasOwnCUDASet()):
		return false
	case isFormal:
		value := p.file.Lookup(need.FunctionOf(p.file, formal).Lambda.Body, m.name)
		return !p.need().IsOwn(p.file, value) && len(p.finder.Overlaid(m.name)) == 0 && !p.need().GetsLiteral(p.file, value) && p.need().GetsFromNixpkgs(p.file, formal)
	case m.scope == catalog.Toolkit, m.scope == catalog.CuDNN:
		return !p.isOwn(m.subject)
	}
	return !p.need().IsDefinedFor(p.file, m.Node, m.name, m.subject)
}

// hasFallback reports whether the code already deals with the name's absence.
func (p *pass) hasFallback(m mention) bool {
	missing := p.status(m) == catalog.Missing
	if selection, ok := m.Parent().(*nixparse.Select); ok && selection.Default != nil && selection.Subject != m.Node && missing {
		return true
	}
	for n := m.Node; n.Parent() != nil; n = n.Parent() {
		if selection, ok := n.Parent().(*nixparse.Select); ok && selection.Default == n && p.selects(selection) {
			return true
		}
		for _, condition := range guard.On(n) {
			if test, ok := nixparse.Unparen(condition.Expr).(*nixparse.HasAttr); ok && !condition.Negated == (test.Path[0].Name == m.name) {
				return missing || condition.Negated
			} else if missing && !condition.Negated && strings.Contains(p.file.Text(condition.Expr), "? "+m.name) {
				return true
			}
		}
	}
	return false
}

// selects reports whether a selection finds its attribute on the target, so that its default is not evaluated.
func (p *pass) selects(selection *nixparse.Select) bool {
	last := selection.Path[len(selection.Path)-1]
	inner := origin.Within(p.mentions(), last)
	return len(inner) == 0 || p.status(inner[0]) != catalog.Missing
}

// fateOf says what has become of a mention on the target.
func (p *pass) fateOf(m mention) string {
	name, fate := m.name, "does not exist"
	if pkg, ok := m.subject.Package(); ok {
		name = pkg.Family + "." + name
	} else if m.scope == catalog.CUDAPackages {
		name = "cudaPackages." + name
	}
	switch p.status(m) {
	case catalog.Aliased:
		fate = "is only an alias"
	case catalog.Warns:
		fate = "prints a warning"
	case catalog.Throws:
		fate = "throws"
	default:
	}
	return fmt.Sprintf("`%s` %s on %s", name, fate, p.target.Release)
}
