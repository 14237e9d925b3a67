package scan

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// A reader reads one file after another, for one goroutine.
type reader struct {
	tree   *tree
	buffer bytes.Buffer
	// known remembers the catalog's answers, since a tree includes the same headers over and over.
	known map[catalog.EvidenceKind]map[string]bool
	// isStrict makes a damaged binary an error. Within a tree it is only out of view.
	isStrict bool
	note     note
}

// A note is what one file says.
type note struct {
	file     string
	evidence []found
	unseen   []catalog.Unseen
	// unseenData says why the file could not be read, where that matters only if it is no test's data.
	unseenData string
	// expected are the folders that should hold other projects' code.
	expected []expectedFolder
	// optional are the folders that are built only under a condition.
	optional []string
}

// A found is evidence, with what is needed to tell whether it means a file of the tree's own.
type found struct {
	catalog.Evidence
	isQuoted bool
}

type expectedFolder struct {
	folder  string
	ifEmpty catalog.Unseen
}

func newReader(t *tree) *reader {
	return &reader{tree: t, known: map[catalog.EvidenceKind]map[string]bool{}}
}

func (r *reader) read(name string, content io.Reader) error {
	r.note = note{file: name}
	r.buffer.Reset()
	lang := languageOf(name)
	limit := int64(maxText + 1)
	if lang == nil {
		limit = int64(len(elfMagic))
	}
	if _, err := r.buffer.ReadFrom(io.LimitReader(content, limit)); err != nil {
		return err
	}
	switch text := r.buffer.Bytes(); {
	case bytes.HasPrefix(text, []byte(elfMagic)):
		if err := r.readELF(content); err != nil {
			return err
		}
	case lang != nil:
		r.readText(lang, bytes.TrimPrefix(text, []byte("\ufeff")))
	case isArchive(name):
		r.note.unseenData = "this archive is not opened"
	}
	return r.tree.take(&r.note, r.isCopy(name))
}

// isCopy reports whether a file has the name of one of CUDA's headers or libraries, or is the template of one.
func (r *reader) isCopy(file string) bool {
	if name := path.Base(file); strings.HasPrefix(name, "lib") && r.isEvidence(catalog.ByLibraryFile, []byte(name)) {
		return true
	}
	if languageOf(file) != cLanguage && path.Ext(file) != "" {
		return false
	}
	for tail := range tailsOf(strings.TrimSuffix(file, ".in")) {
		// Only a name that the catalog lists with a folder can have one.
		if r.isEvidence(catalog.ByInclude, []byte(tail)) {
			return true
		}
	}
	return false
}

func (r *reader) readText(lang *language, text []byte) {
	if len(text) > maxText {
		r.note.unseen = append(r.note.unseen, catalog.Unseen{File: r.note.file, Why: fmt.Sprintf("only the first %d MiB of this file are read", maxText>>20)})
	}
	if isCUDASource(r.note.file) {
		r.add(catalog.Evidence{Kind: catalog.ByCUDASource, Name: path.Base(r.note.file)})
	}
	s := &source{reader: r, text: text}
	// Nearly all files name nothing of CUDA even in a comment, and are spared the search for comments.
	if lang.isCommon {
		if lang.find(s); len(s.hits) == 0 {
			return
		}
		s.hits = nil
	}
	if lang.comments != nil {
		lang.comments.blank(text)
	}
	if lang.branches != nil {
		s.branches = lang.branches(text)
	}
	lang.find(s)

	slices.SortStableFunc(s.hits, func(a, b hit) int { return a.at - b.at })
	for _, h := range s.hits {
		h.Line = s.lineAt(h.at)
		switch s.branches.at(h.Line) {
		case never:
			continue
		case sometimes:
			h.Mark = catalog.InOption
		case always:
		}
		r.addFound(h.found)
	}
}

func (r *reader) isEvidence(kind catalog.EvidenceKind, name []byte) bool {
	is, ok := r.known[kind][string(name)]
	if !ok {
		if r.known[kind] == nil || len(r.known[kind]) > maxEvidence {
			r.known[kind] = map[string]bool{}
		}
		text := string(name)
		is = catalog.IsEvidence(kind, text)
		r.known[kind][text] = is
	}
	return is
}

func (r *reader) add(e catalog.Evidence) { r.addFound(found{Evidence: e}) }

// addFound keeps one place for each name in a file: the first, unless a later one has no mark.
func (r *reader) addFound(f found) {
	f.File = r.note.file
	i := slices.IndexFunc(r.note.evidence, func(old found) bool { return old.Kind == f.Kind && old.Name == f.Name })
	if i < 0 {
		r.note.evidence = append(r.note.evidence, f)
	} else if r.note.evidence[i].Mark != "" && f.Mark == "" {
		r.note.evidence[i] = f
	}
}

// A source is a text in which a language looks for names.
type source struct {
	*reader
	text     []byte
	branches branches
	hits     []hit
	// The last place whose line was asked for.
	counted, linesBefore int
}

type hit struct {
	found
	at int
}

// try takes a name at an offset as evidence if the catalog knows it, and returns it for its marks to be set.
func (s *source) try(kind catalog.EvidenceKind, name []byte, at int) (h *hit, ok bool) {
	if !s.isEvidence(kind, name) {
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
	s.note.expected = append(s.note.expected, expectedFolder{s.beside(folder), s.place(at, why)})
}

func (s *source) beside(name string) string { return path.Join(path.Dir(s.note.file), name) }
