package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// This file turns what a search found into sources.

func (s *search) judge(use Use) Answer {
	terms := s.termsOf(use)
	isLookalike := use.Tentative
	if e, ok := use.Node.(nixparse.Expr); ok && use.Question == Package {
		isLookalike = isLookalike || use.File.OfRef(origin.Ref{Expr: e, Depth: use.Depth}).Lookalike
	}
	var answer Answer
	switch use.Question {
	case Package:
		answer = s.sources(terms, func(t term) bool { return t.value().IsKnown() })
	case Function:
		answer = s.sources(terms, func(term) bool { return true })
	case Name:
		answer = s.sourcesOfName(use, terms)
	case Stdenv:
		answer = s.sourcesOfStdenv(terms, isLookalike)
	}
	if isLookalike {
		answer = s.asLookalike(use, answer)
	}
	if len(answer) == 0 {
		// Null, an empty set and a cycle say nothing of an owner.
		return Answer{{Release: s.target, Assumed: true}}
	}
	return answer
}

func (s *search) termsOf(use Use) []term {
	switch n := use.Node.(type) {
	case *nixparse.Formal:
		return s.variable(use.File, use.File.Scopes.Declared(n.Parent().Parent(), n.Name))
	case *nixparse.Param:
		return s.variable(use.File, use.File.Scopes.Declared(n.Parent(), n.Name))
	case *nixparse.Attr:
		if selection, ok := n.Parent().(*nixparse.Select); ok {
			return s.prefix(use.File, selection, slices.Index(selection.Path, n)+1)
		}
		return s.definition(use.File, n)
	case nixparse.Expr:
		return s.code(use.File, origin.Ref{Expr: n, Depth: use.Depth})
	}
	return nil
}

// sources returns the source that each term stands for. A part of nixpkgs that a test refuses is in doubt.
func (s *search) sources(terms []term, isExpected func(term) bool) Answer {
	var answer Answer
	var own, doubt *Source
	mayBeOwn := false
	for _, t := range terms {
		source, ok := s.source(t, isExpected)
		if !ok {
			continue
		}
		if source.Owner == Project {
			own, mayBeOwn = &source, mayBeOwn || t.has(perhaps)
		}
		if t.kind == doubtful && t.has(perhaps) {
			doubt = &source
		}
		answer = append(answer, source)
	}
	// Beside a package of the project's own, what lies out of view is as likely to be that.
	for i, source := range answer {
		if own != nil && source.Owner == Nixpkgs && (source.Unseen || mayBeOwn) {
			answer[i].Owner, answer[i].At = InDoubt, own.At
			answer[i].Evidence = "it may be the project's own: " + own.Evidence
		} else if doubt != nil && source.Owner == Nixpkgs {
			answer[i].Owner, answer[i].At, answer[i].Evidence = InDoubt, doubt.At, doubt.Evidence
		}
	}
	return answer
}

func (s *search) source(t term, isExpected func(term) bool) (Source, bool) {
	source := Source{
		Owner: InDoubt, Variant: t.variant, At: t.at, Definition: t.defined,
		Assumed: t.has(assumed), Unseen: t.has(unseen), Open: t.has(open), UnderUnread: t.stack.hasUnread(),
		Modified: t.has(modified), FromCUDAScope: t.has(fromCUDAScope),
	}
	if t.has(ofCheckout) {
		source.Definition = Place{}
	}
	switch {
	case t.kind == null, t.kind == absent, t.isEmptySet():
		return source, false
	case t.kind == inNixpkgs && isExpected(t):
		source.Owner, source.Value, source.Release = Nixpkgs, t.value(), cmp.Or(t.release, s.target)
	case t.kind == inNixpkgs && t.holder().IsPythonSet():
		source.Owner = Nobody
	case t.kind == inNixpkgs:
		source.Evidence = fmt.Sprintf("it is not in view what `%s` is%s", t.path, s.passedBy(t))
	case t.kind == stacked && len(t.stack.base) > 0:
		// What is laid over a set or a package leaves it whose it was.
		base := t.stack.base[0]
		base.flags, base.defined = base.flags|t.flags|modified, t.defined
		return s.source(base, isExpected)
	case t.kind == doubtful, t.kind == foreign:
		source.Evidence = t.doubt
	case t.kind == unknown, t.kind == unlisted:
		source.Evidence = fmt.Sprintf("it is not in view what the code at %s gives%s", s.Where(t.at), s.passedBy(t))
	default:
		source.Owner = Project
		source.At = cmp.Or(t.defined, t.at)
		source.Evidence = s.definedAt(source.At, t)
	}
	return source, true
}

func (s *search) definedAt(at Place, t term) string {
	if t.has(perhaps) {
		return fmt.Sprintf("an overlay that may apply defines it at %s", s.Where(at))
	}
	return fmt.Sprintf("it is defined at %s%s", s.Where(at), s.passedBy(t))
}

func (s *search) passedBy(t term) string {
	if t.passed.Node == nil {
		return ""
	}
	return fmt.Sprintf(", and the call at %s passes it", s.Where(t.passed))
}

// sourcesOfName gives to the project every route on which nixpkgs is not asked for the name.
func (s *search) sourcesOfName(use Use, terms []term) Answer {
	name := scope.Name(use.Node)
	switch n := use.Node.(type) {
	case *nixparse.Formal:
		name = n.Name
	case *nixparse.Attr:
		name, _ = use.File.NameOf(n)
	}
	isOther := func(t term) bool {
		return t.kind == inNixpkgs && t.passed.Node != nil && !t.has(assumed) && (t.defined.Node == nil || t.has(ofCheckout)) && !s.isNameOrSuccessor(t, name)
	}
	// A caller that passes another part of nixpkgs under the name makes it a mere parameter.
	if asked := slices.DeleteFunc(slices.Clone(terms), isOther); len(asked) > 0 || len(terms) == 0 {
		terms = asked
	} else {
		return Answer{{Owner: Nobody}}
	}
	for i, t := range terms {
		// nixpkgs' own definitions are those of the release that is being left, unless they stand in this very file.
		if t.defined.Node != nil && (!t.has(ofCheckout) || t.defined.File.Path == use.File.Path) {
			terms[i].kind = built
		}
	}
	return s.sources(terms, func(t term) bool { return s.isNameOrSuccessor(t, name) })
}

// isNameOrSuccessor reports whether a part of nixpkgs goes by a name, or is what that was renamed to.
func (s *search) isNameOrSuccessor(t term, name string) bool {
	value := t.value()
	// Every stdenv has one path, and so has every package set.
	if value.IsStdenv() || value.IsPackageSet() {
		return t.variant == "" || t.variant == name
	}
	// linuxPackages has a nvidia_x11, which says nothing of the top level's.
	if t.passed.Node != nil && !t.holder().IsPackageSet() {
		return false
	}
	if value.Name() == name {
		return true
	}
	return s.isOfInterest(name) && slices.ContainsFunc([]catalog.Scope{catalog.TopLevel, catalog.CUDAPackages, catalog.Python}, func(in catalog.Scope) bool {
		if _, isPin := catalog.ParseVersioned(name); isPin {
			return false
		}
		to, isRenamed := s.factsOf(t.release).Successor(in, name)
		return isRenamed && to.Path == value.Name()
	})
}

func (s *search) sourcesOfStdenv(terms []term, isLookalike bool) Answer {
	var answer Answer
	for _, t := range terms {
		switch source, _ := s.source(t, func(t term) bool { return t.value().IsStdenv() }); {
		case t.kind == null, t.isEmptySet():
		case source.Owner == Nixpkgs, t.kind == written, t.kind == nested, isLookalike:
			answer = append(answer, source)
		default:
			answer = append(answer, Source{Release: s.target, Unseen: true})
		}
	}
	return answer
}

// asLookalike asks for more of a use that the file does not show to be a package: its name alone makes it nobody's.
func (s *search) asLookalike(use Use, answer Answer) Answer {
	for i, source := range answer {
		if source.Owner == Nixpkgs && source.Unseen {
			answer[i].Owner, answer[i].Evidence = InDoubt, "it is not in view where it comes from"
		}
	}
	isPackage := func(t term) bool { return t.kind == built && use.Question == Package }
	if !slices.ContainsFunc(answer, func(s Source) bool { return s.Owner == Nixpkgs || s.Owner == InDoubt && !use.Tentative }) &&
		(slices.ContainsFunc(answer, func(s Source) bool { return s.Owner == InDoubt }) || !slices.ContainsFunc(s.termsOf(use), isPackage)) {
		return Answer{{Owner: Nobody}}
	}
	return answer
}
