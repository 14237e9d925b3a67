package resolve

import (
	"tflint/rules/catalog"
	"tflint/rules/internal/origin"
)

// A thousand packages may all take their pkgs from one file, which has a thousand callers or
// overlays. So what a search works out about other files is kept in the Index for the next.
// Only complete results are kept, so that no answer depends on the order in which files are checked.

// result is what a node or a lookup evaluates to.
type result struct {
	terms []term
	// isPrivate is set while it is being worked out. It stays set if a cycle or a bound cut that
	// short, or if it led back to the file that is being checked.
	isPrivate bool
}

// results holds what has been worked out.
type results struct {
	values  map[Place]result
	lookups map[lookup]result
}

func newResults() *results {
	return &results{values: map[Place]result{}, lookups: map[lookup]result{}}
}

// searchKind is what searches must have in common to share their results.
type searchKind struct {
	reach       depth
	target      catalog.Release
	answers     *catalog.Answers
	definitions catalog.Definitions
}

// sharedResults returns the results that hold for every file's search, or nil if those about a file must not be shared.
func (s *search) sharedResults(about *origin.File) *results {
	if s.reach == withinFile || about == nil || about == s.file {
		return nil
	}
	if s.stored == nil {
		s.stored = s.finder.Open(s.file.Path)
	}
	if s.stored == nil {
		return nil
	}
	if s.shared == nil {
		s.forgetOldEdition()
		s.shared = newResults()
		// If a fix has changed this file, the other searches do not see what this one does.
		if kind := (searchKind{s.reach, s.target, s.facts.Answers, s.facts.Definitions}); s.stored.Source != s.file.Source {
			s.stored = s.file
		} else if s.byKind[kind] != nil {
			s.shared = s.byKind[kind]
		} else {
			s.byKind[kind] = s.shared
		}
	}
	return s.shared
}

// checkedFile returns the file that is being checked. Its tree is soon reused, so a result that may be shared gets the project's copy.
func (s *search) checkedFile() *origin.File {
	if s.sharing > 0 {
		return s.stored
	}
	s.privateSteps++
	return s.file
}

// recall works out the terms for a key once. A cycle finds none, which adds no route. It reports
// false if the key lies too deep. The shared map may be nil.
func recall[K comparable](s *search, own, shared map[K]result, key K, workOut func() []term) ([]term, bool) {
	known, isKnown := own[key]
	if !isKnown {
		known, isKnown = shared[key]
	}
	if isKnown || s.nesting >= maxNesting {
		if known.isPrivate || !isKnown {
			s.privateSteps++
		}
		return known.terms, isKnown
	}
	if shared != nil {
		s.sharing++
		defer func() { s.sharing-- }()
	}
	s.nesting++
	own[key] = result{isPrivate: true}
	before := s.privateSteps
	terms := workOut()
	own[key] = result{terms, s.privateSteps > before}
	s.nesting--
	if shared != nil && s.privateSteps == before {
		shared[key] = own[key]
	}
	return terms, true
}

// isNear reports whether a term has come by way of a file.
func (t term) isNear(file *origin.File) bool { return t.defined.File == file || t.passed.File == file }
