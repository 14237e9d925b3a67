package resolve

import (
	"slices"

	"tflint/nixparse"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/origin"
)

// Index remembers what the resolvers of a project's files would each have to find again. It is for one goroutine.
type Index struct {
	finder *callers.Finder
	// lockedRelease gives the release to which a flake has an input locked.
	lockedRelease func(flake, input string) (catalog.Release, bool)

	edition      int
	calls        map[*nixparse.Lambda][]callers.Call
	applications map[*nixparse.Lambda][]callers.Application
	overlays     map[string][]looseOverlay
	byKind       map[searchKind]*results
	// listed is nil until listedOverlays is asked.
	listed []layer
}

// NewIndex returns the index of a project.
func NewIndex(finder *callers.Finder, lockedRelease func(flake, input string) (catalog.Release, bool)) *Index {
	return &Index{finder: finder, lockedRelease: lockedRelease}
}

func (ix *Index) forgetOldEdition() {
	if edition := ix.finder.Edition(); edition != ix.edition || ix.calls == nil {
		ix.edition, ix.listed = edition, nil
		ix.calls, ix.applications, ix.overlays = map[*nixparse.Lambda][]callers.Call{}, map[*nixparse.Lambda][]callers.Application{}, map[string][]looseOverlay{}
		ix.byKind = map[searchKind]*results{}
	}
}

// The tree of the file that is being checked is soon reused for another, so the index keeps nothing about it.

func (s *search) callsOf(file *origin.File, function *nixparse.Lambda) []callers.Call {
	certain := func() []callers.Call {
		return slices.DeleteFunc(s.finder.Calls(file, function), func(call callers.Call) bool { return call.IsGuess })
	}
	switch {
	case s.reach == withinFile:
		return s.finder.LocalCalls(file, function)
	case file == s.file:
		return certain()
	}
	s.forgetOldEdition()
	if _, known := s.calls[function]; !known {
		s.calls[function] = certain()
	}
	return s.calls[function]
}

func (s *search) applicationsOf(file *origin.File, function *nixparse.Lambda) []callers.Application {
	switch {
	case s.reach == withinFile:
		return nil
	case file == s.file:
		return s.finder.Applications(file, function)
	}
	s.forgetOldEdition()
	if _, known := s.applications[function]; !known {
		s.applications[function] = s.finder.Applications(file, function)
	}
	return s.applications[function]
}

// open returns a file of the project, or nil. The one that is being checked may be newer than the project's.
func (s *search) open(path string) *origin.File {
	switch {
	case path == s.file.Path:
		return s.checkedFile()
	case s.reach == withinFile:
		return nil
	}
	return s.finder.Open(path)
}

// current returns the file that is being checked in the place of the project's copy of it.
func (s *search) current(file *origin.File) *origin.File {
	if file != nil && file.Path == s.file.Path {
		return s.checkedFile()
	}
	return file
}
