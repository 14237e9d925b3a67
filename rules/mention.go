package rules

import (
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/need"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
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

// mentions returns those of the file, in source order.
func (s *survey) mentions() []mention {
	if s.mentioned != nil || !s.cuda().relevant {
		return s.mentioned
	}
	s.mentioned = []mention{}
	for _, attr := range s.file.Attrs {
		if name, ok := s.file.NameOf(attr); !ok || !catalog.HasHistory(name) {
			continue
		} else if subject, holder, ok := s.file.Subject(attr); ok {
			s.addMention(mention{Node: attr, name: name, subject: subject, holder: holder})
		} else if origin.IsReference(attr) {
			s.addReference(attr, name)
		}
	}
	for _, variable := range s.file.Vars {
		if catalog.HasHistory(variable.Name) {
			s.addReference(variable, variable.Name)
		}
	}
	for _, formal := range s.cuda().formals {
		if catalog.HasHistory(formal.Name) {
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
	if value := s.file.Lookup(ref, name); value.Name() == name && value.Holder.Expr != nil && !s.outerWithHas(value.Holder.Expr, name) {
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

// scopeOf returns the part of the catalog that has the attributes of a value.
func scopeOf(set origin.Value) (catalog.Scope, bool) {
	pkg, isPackage := set.Package()
	_, isCUDASet := set.IsCUDASet()
	switch {
	case isCUDASet:
		return catalog.CUDAPackages, true
	case set.IsPythonSet():
		return catalog.Python, true
	case isPackage && pkg.IsToolkit():
		return catalog.Toolkit, true
	case isPackage && pkg.Family == "cudnn":
		return catalog.CuDNN, true
	}
	return catalog.TopLevel, set.Is()
}

func (s *survey) addMention(m mention) {
	var ok bool
	if m.scope, ok = scopeOf(m.subject); !ok {
		return
	}
	if m.scope == catalog.TopLevel && m.subject.IsArgument && need.ArgumentOf(m.subject) == nil {
		m.scope = s.scopeOfParameter(m)
	}
	s.mentioned = append(s.mentioned, m)
}

// scopeOfParameter says which set an overlay's parameter is. The overlay itself does not say: that shows where it is applied.
func (s *survey) scopeOfParameter(m mention) catalog.Scope {
	if s.isSurelyPython(m.name) {
		return catalog.Python
	}
	sources := s.resolver.Of(resolve.UseOf(s.file, m.holder))
	if slices.ContainsFunc(sources, func(source resolve.Source) bool { _, isCUDASet := source.Value.IsCUDASet(); return !isCUDASet }) {
		return catalog.TopLevel
	}
	return catalog.CUDAPackages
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
	case formal.Default != nil && s.file.Of(formal.Default).Kind == origin.Nixpkgs:
		// The default is the mention.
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

// matters reports whether a mention is evaluated on the target, in code that the rules speak about.
// Python and Bazel names matter only in a derivation that uses CUDA, so that other packages stay quiet.
func (p *pass) matters(m mention) bool {
	isGeneral := (m.scope == catalog.TopLevel || m.scope == catalog.Python) && !catalog.IsCUDAName(m.name)
	if isGeneral && p.buildOf(m.Node) == nil || p.hasFallback(m) {
		return false
	}
	formal, isFormal := m.Node.(*nixparse.Formal)
	if !isFormal {
		return true
	}
	if formal.Default != nil && !p.file.IsNone(formal.Default) && p.status(m) == catalog.Missing {
		return false
	}
	// Callers pass names such as cudaVersion by hand, so those are a CUDA set's only where one fills them in.
	return m.scope != catalog.CUDAPackages || catalog.OnlyInCUDAScope(m.name) || p.sourcesOf(p.aboutMention(m)).IsFromCUDAScope()
}

// aboutMention is the subject of a finding on a name: the name itself, or the package that it is an attribute of.
func (p *pass) aboutMention(m mention) []resolve.Use {
	if m.scope == catalog.Toolkit || m.scope == catalog.CuDNN {
		return []resolve.Use{resolve.UseOf(p.file, m.holder)}
	}
	return []resolve.Use{{File: p.file, Node: m.Node, Question: resolve.Name}}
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
