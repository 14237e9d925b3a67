package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// This file takes an attribute from a set.

// manner is the way in which a set is asked for a name.
type manner uint8

const (
	// selecting is `set.name`. The code expects the name to be there, so a part of nixpkgs is taken to have it.
	selecting manner = iota
	// probing is `with set;` and the right side of `//`, where another set may supply the name.
	probing
	// asArgument is probing in what a call passes, which hands a value on and does not define it.
	asArgument
	// filling is what the set's callPackage does, which goes on to the sets around it.
	filling
)

// anyName stands for a name that is computed.
const anyName = ""

type lookup struct {
	set  term
	name string
	manner
}

// attribute evaluates `set.name`.
func (s *search) attribute(sets []term, name string) []term {
	return each(sets, func(set term) []term {
		return slices.DeleteFunc(slices.Clone(s.presuming(s.find(set, name, selecting), name)), func(t term) bool { return t.kind == absent })
	})
}

// fill evaluates what the callPackage of some sets gives for a name.
func (s *search) fill(scopes []term, name string) []term {
	return each(scopes, func(set term) []term { return s.presuming(s.find(set, name, filling), name) })
}

// members evaluates an attribute of those sets that are in view and have it.
func (s *search) members(sets []term, name string) []term {
	return each(sets, func(set term) []term {
		if set.kind == inNixpkgs {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(s.find(set, name, asArgument)), func(t term) bool { return t.kind == absent || t.kind == unlisted })
	})
}

// presuming takes a set that is not in view for nixpkgs, if it is asked for a name of nixpkgs.
func (s *search) presuming(terms []term, name string) []term {
	return each(terms, func(t term) []term {
		if t.kind != unlisted {
			return []term{t}
		}
		set := topLevel(open)
		if t.has(assumed) {
			set = topLevel(0)
		}
		path, _ := origin.Step(nil, name)
		if isKnown := (origin.Value{Kind: origin.Nixpkgs, Path: path}).IsKnown(); !isKnown && !s.isOfInterest(name) && !isFiller(name) && name != "legacyPackages" {
			return []term{{at: t.at, flags: t.flags & assumed}}
		}
		return changed(s.find(set, name, filling), func(t *term) {
			if t.has(filler) && !set.has(open) {
				return
			}
			if t.flags |= unseen; t.has(filler) {
				t.flags |= anySet
			}
		})
	})
}

// anyAttribute evaluates `set.${name}` for a name that is computed, which is mostly a system.
func (s *search) anyAttribute(set term, at Place) []term {
	switch {
	case set.kind == generated, set.kind == perSystem && set.path != "", set.kind == doubtful, set.kind == foreign:
		return s.find(set, anyName, selecting)
	case set.kind == inNixpkgs && (set.path == "legacyPackages" || set.path == "pkgsCross"):
		return s.find(set, anyName, selecting)
	}
	return []term{{at: at, flags: set.flags & assumed}}
}

// find looks for a name in one set.
func (s *search) find(set term, name string, how manner) []term {
	var shared map[lookup]result
	if set.kind == stacked && !set.isNear(s.file) {
		if all := s.sharedResults(set.at.File); all != nil {
			shared = all.lookups
		}
	}
	terms, ok := recall(s, s.own.lookups, shared, lookup{set, name, how}, func() []term {
		terms := s.look(set, name, how)
		if inherited := set.flags & perhaps; inherited != 0 || set.passed.Node != nil {
			terms = changed(terms, func(t *term) { t.flags, t.passed = t.flags|inherited, cmp.Or(t.passed, set.passed) })
		}
		return withDefaultCUDA(terms, set, name)
	})
	switch {
	case ok:
		return terms
	case set.at.Node == nil:
		// A part of nixpkgs leads no deeper, and has no place at which the way could be said to be lost.
		return s.look(set, name, how)
	}
	return []term{{kind: unlisted, at: set.at}}
}

// withDefaultCUDA hands on a default CUDA to what was found in a set. The pkgs of a CUDA set has that set as its default.
func withDefaultCUDA(found []term, set term, name string) []term {
	cuda := set.defaultCUDA
	if name == "pkgs" {
		if version, _ := set.value().IsCUDASet(); !version.IsZero() {
			cuda = set.path
		}
	}
	if cuda == "" {
		return found
	}
	return changed(found, func(t *term) {
		t.defaultCUDA = cmp.Or(t.defaultCUDA, cuda)
		switch {
		case t.kind != inNixpkgs:
		case t.path == "cudaPackages":
			t.path = cuda
		case t.path == "cudatoolkit":
			t.path = cuda + ".cudatoolkit"
		}
	})
}

func (s *search) look(set term, name string, how manner) []term {
	switch set.kind {
	case inNixpkgs:
		return s.inNixpkgs(set, name, how)
	case written:
		if literal, ok := set.at.Node.(*nixparse.Set); ok {
			names := set.at.File.Members(literal, name)
			if len(names) == 0 && how == probing && s.isOfInterest(name) && hasComputedName(literal) && s.feeds(set.at, name) {
				return []term{{kind: unlisted, at: set.at}}
			}
			return s.inLiteral(set.at.File, names, how)
		}
		return []term{{kind: absent}}
	case nested:
		return s.inLiteral(set.at.File, set.at.File.Below(*set.names, name), how)
	case generated:
		return s.inGenerated(set, name, how)
	case perSystem:
		return s.inPerSystem(set, name, how)
	case ownFlake:
		return s.inOwnFlake(set.at.File, name, how)
	case built:
		return s.inDerivation(set, name, how)
	case stacked:
		return s.inStack(set, name, how)
	case arguments:
		lambda, _ := set.at.Node.(*nixparse.Lambda)
		return s.passedToAll(callers.Function{File: set.at.File, Lambda: lambda}, name)
	case doubtful, foreign:
		if how == probing || how == asArgument {
			return []term{{kind: unlisted, at: set.at}}
		}
		if set.kind == foreign && namesCUDA(name) {
			set.flags |= aboutCUDA
		}
		return []term{set}
	case null, absent:
		return []term{{kind: absent}}
	default:
		return []term{{kind: unlisted, at: set.at, flags: set.flags & (assumed | unreadable)}}
	}
}

// inLiteral evaluates an attribute of a set that is written out, given the places that define it.
func (s *search) inLiteral(file *origin.File, names []*nixparse.Attr, how manner) []term {
	terms := s.definitions(file, names)
	if len(names) == 0 || how == asArgument {
		return terms
	}
	return changed(terms, func(t *term) { t.defined, t.flags = Place{file, names[0]}, t.flags&^(gone|ofCheckout) })
}

// inDerivation looks into something that the project builds. All of it is the project's, but for what it only hands on.
func (s *search) inDerivation(made term, name string, how manner) []term {
	call, ok := made.at.Node.(*nixparse.Apply)
	if ok && origin.IsBuilder(origin.FunctionName(call)) && !origin.IsPackageItself(name) {
		attrs := s.result(s.evaluate(made.at.File, call.Args[0]))
		if found := s.members(s.members(attrs, "passthru"), name); len(found) > 0 {
			return found
		}
		if found := s.members(attrs, name); len(found) > 0 {
			return found
		}
	}
	if how != selecting || strings.HasPrefix(name, "cudaPackages") {
		return []term{{kind: unlisted, at: made.at}}
	}
	return []term{made}
}

// isFiller reports whether a package set's function of this name hands the set, or things from it, to another function.
func isFiller(name string) bool {
	return origin.IsCallPackage(name) && !strings.HasSuffix(name, "With") || name == "newScope" || strings.HasPrefix(name, "buildFHS")
}

func (s *search) inNixpkgs(set term, name string, how manner) []term {
	value := set.value()
	_, isCUDASet := value.IsCUDASet()
	if isFiller(name) && (how == selecting || how == filling || value.IsPackageSet()) {
		return []term{set.with(filler)}
	}
	holds := s.holds(set, name)
	switch {
	case how == filling && isCUDASet && name == "cudaPackages":
		if s.factsOf(set.release).Release < catalog.SetHoldsItselfBegins {
			return s.find(s.around(set), name, filling)
		}
		return []term{set.with(fromCUDAScope)}
	case how == filling && !value.Is() && holds != origin.Surely:
		return union(s.fromLooseOverlays(set, name), s.find(s.around(set), name, filling))
	case how == filling, how == selecting, holds == origin.Surely:
	case holds == origin.Perhaps && set.has(assumed|unseen):
		// It is only the name of an argument, and may be any set.
		return []term{{kind: unlisted, at: set.at}}
	default:
		return []term{{kind: absent}}
	}
	path, ok := origin.Step(value.Path, name)
	if !ok {
		return []term{{at: set.at}}
	}
	if _, isPackage := value.Package(); (isPackage || value.IsDriver()) && origin.IsPackageItself(name) {
		return []term{set}
	}
	if len(path) == 0 && set.stack != nil {
		return []term{s.around(set)}
	}
	found := term{kind: inNixpkgs, path: dotted(path), release: set.release, stack: set.stack, flags: set.flags & open}
	found.variant = variantOf(found, set, name)
	if !value.Is() {
		found.flags |= set.flags & (assumed | unseen)
	}
	if set.has(anySet) {
		found.flags |= unseen
	}
	if how == filling && isCUDASet {
		found.flags |= fromCUDAScope
	}
	if s.isOfInterest(name) && statusIn(value, name, s.factsOf(set.release), how) == catalog.Missing {
		found.flags |= gone
	}
	if body, ok := set.at.Node.(nixparse.Expr); ok && set.has(ofCheckout) {
		for _, part := range origin.Parts(body) {
			if member := set.at.File.Member(part, name); member != nil {
				// A name that the file publishes from a smaller set is defined by it too, so the place goes along.
				found.at, found.defined, found.flags = set.at, Place{set.at.File, member}, found.flags|ofCheckout
			}
		}
	}
	return append(s.fromLooseOverlays(set, name), found)
}

// variantOf returns the variant of what a part of nixpkgs has under a name.
func variantOf(found, set term, name string) string {
	switch _, isPython := origin.InterpreterVersion(name); {
	case isPython && set.value().IsPackageSet(), set.value().Is() && found.value().IsStdenv():
		return name
	case set.value().Is(), found.value().Is():
		return ""
	}
	return set.variant
}

// holds says whether a part of nixpkgs has a name. The conventions know few members of the smaller
// sets, such as Python's, so a real nixpkgs is asked for the others.
func (s *search) holds(set term, name string) origin.Certainty {
	value, facts := set.value(), s.factsOf(set.release)
	holds := origin.Holds(value.Path, name)
	if facts.Answers == nil || holds == origin.Surely || value.Is() || !s.isOfInterest(name) {
		return holds
	}
	status := statusIn(value, name, facts, probing)
	if !value.IsPackageSet() {
		status = facts.Answers.Get(catalog.Question{Set: set.path, Name: name}).Status
	}
	if status == catalog.Unknown || status == catalog.Missing {
		return holds
	}
	return origin.Surely
}

// around returns the top level that a part of nixpkgs was taken from, with the overlays that lie over it.
func (s *search) around(part term) term {
	if part.stack != nil {
		return term{kind: stacked, stack: part.stack}
	}
	return term{kind: inNixpkgs, release: part.release, flags: part.flags & open}
}

func statusIn(set origin.Value, name string, facts *catalog.Facts, how manner) catalog.Status {
	_, isCUDASet := set.IsCUDASet()
	switch {
	case isCUDASet:
		return facts.Status(catalog.CUDAPackages, name)
	case set.IsPythonSet():
		return facts.Status(catalog.Python, name)
	case set.Is() && how == filling && catalog.OnlyInCUDAScope(name):
		return catalog.Missing
	case set.Is():
		return facts.Status(catalog.TopLevel, name)
	}
	return catalog.Unknown
}

// fromWith evaluates a name that no binding supplies, under a with and those around it.
func (s *search) fromWith(file *origin.File, innermost *nixparse.With, name string) []term {
	var probe probe
	var guess []term
	for with := innermost; with != nil && !probe.isDone; with = file.Scopes.EnclosingWith(with) {
		if file.Text(with.Subject) == "builtins" {
			continue
		}
		sets := s.evaluate(file, with.Subject)
		found := each(sets, func(set term) []term { return s.find(set, name, probing) })
		if slices.ContainsFunc(found, func(t term) bool { return t.kind == unlisted }) {
			guess = sets
		}
		probe.add(Place{file, with.Subject}, found)
	}
	switch terms := probe.terms(); {
	case len(terms) > 0 && probe.hidden.Node != nil:
		return s.inDoubt(terms, name, probe.hidden, "the `with` at %s may supply another `%s`")
	case len(terms) > 0:
		return terms
	case guess != nil:
		// Only one set can supply it, or the outermost is the likeliest.
		return s.attribute(guess, name)
	}
	return s.attribute(s.evaluate(file, innermost.Subject), name)
}

// probe gathers what several sets have under one name, from the one that wins to the one that yields.
type probe struct {
	found []term
	// lacking holds the attributes that nixpkgs once had. They count only if no other set has the name.
	lacking []term
	// hidden is the first set on the way whose attributes are not in view.
	hidden Place
	// unlisted holds the code, in all such sets, that cannot be followed.
	unlisted []term
	// isDone is set once a set has the name on every route.
	isDone bool
}

func (p *probe) add(set Place, terms []term) {
	p.isDone = len(terms) > 0
	for _, t := range terms {
		switch {
		case t.kind == unlisted:
			p.isDone, p.hidden = false, cmp.Or(p.hidden, set)
			p.unlisted = append(p.unlisted, term{kind: unlisted, at: cmp.Or(t.at, set)})
		case t.kind == absent:
			p.isDone = false
		case t.has(gone):
			p.isDone, p.lacking = false, append(p.lacking, t)
		default:
			p.found = append(p.found, t)
		}
	}
}

func (p *probe) terms() []term {
	if p.isDone {
		return distinct(p.found)
	}
	return union(p.found, p.lacking)
}

// inDoubt replaces nixpkgs' attribute by the doubt that a set which is not in view may hide it.
func (s *search) inDoubt(terms []term, name string, hidden Place, format string) []term {
	if !s.isOfInterest(name) {
		return terms
	}
	return changed(terms, func(t *term) {
		if t.kind == inNixpkgs {
			*t = term{kind: doubtful, at: hidden, doubt: fmt.Sprintf(format, s.Where(hidden), name)}
		}
	})
}
