package scan

import (
	"bytes"
	"path"

	"tflint/rules/catalog"
)

// A source is a text in which a language looks for names.
type source struct {
	*reader
	text     []byte
	branches branches
	// hits are evidence, and mentions what may be.
	hits, mentions []hit
	// The last place whose line was asked for.
	counted, linesBefore int
}

type hit struct {
	found
	at int
}

// try takes a name at an offset as evidence if the catalog knows it, and returns it for its marks to be set.
func (s *source) try(kind catalog.EvidenceKind, name []byte, at int) (h *hit, ok bool) {
	if len(s.hits) > maxEvidence || !s.isEvidence(kind, name) {
		return nil, false
	}
	s.hits = append(s.hits, hit{found{Evidence: catalog.Evidence{Kind: kind, Name: string(name)}}, at})
	return &s.hits[len(s.hits)-1], true
}

// tryMarked is try for a name that is optional by its nature.
func (s *source) tryMarked(kind catalog.EvidenceKind, name string, at int, isOptional bool) {
	if h, ok := s.try(kind, []byte(name), at); ok && isOptional {
		h.Mark = catalog.InOption
	}
}

func (s *source) lineAt(offset int) int {
	if offset < s.counted {
		s.counted, s.linesBefore = 0, 0
	}
	s.linesBefore += bytes.Count(s.text[s.counted:offset], []byte("\n"))
	s.counted = offset
	return s.linesBefore + 1
}

func (s *source) place(at int, why string) catalog.Unseen {
	return catalog.Unseen{File: s.note.file, Line: s.lineAt(at), Why: why}
}

// outOfView notes that the text at an offset brings in code which cannot be read.
func (s *source) outOfView(at int, why string) {
	if place := s.place(at, why); s.branches.at(place.Line) != never {
		s.note.unseen = append(s.note.unseen, place)
	}
}

// expects notes a folder, relative to the file, that is out of view unless it holds something.
func (s *source) expects(at int, folder, why string) {
	s.note.expected = append(s.note.expected, expected{s.beside(folder), s.place(at, why)})
}

func (s *source) beside(name string) string { return path.Join(path.Dir(s.note.file), name) }
