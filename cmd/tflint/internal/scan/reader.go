package scan

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"

	"tflint/rules/catalog"
)

// A reader reads one file after another, for one goroutine.
type reader struct {
	tree   *tree
	buffer bytes.Buffer
	// known remembers the catalog's answers, since a tree includes the same headers over and over.
	known map[catalog.EvidenceKind]map[string]bool
	// meanings does the same for mentions.
	meanings map[string]catalog.Evidence
	// readsAnyText is set for a file that the build is known to read.
	readsAnyText bool
	// isStrict makes a damaged binary an error. Within a tree it is only out of view.
	isStrict bool
	note     note
	// places says where the note has each name.
	places map[catalog.Evidence]int
}

// A note is what one file says.
type note struct {
	file     string
	isCode   bool
	evidence []found
	mentions []catalog.Evidence
	unseen   []catalog.Unseen
	// unseenData says why the file could not be read, where that matters only if it is no test's data.
	unseenData string
	// expected are the folders that should hold other projects' code.
	expected []expected
	// crate is the one that the file defines, and cudaCrates those that it asks for a CUDA feature.
	crate      string
	cudaCrates []expected
	// optional are the folders that are built only under a condition.
	optional []string
}

// A found is evidence, with what is needed to tell whether it means a file of the tree's own.
type found struct {
	catalog.Evidence
	// mayBeBeside is set for an include in quotes.
	mayBeBeside bool
}

// An expected is a folder or a crate whose code is out of view, unless the tree has it.
type expected struct {
	name     string
	ifAbsent catalog.Unseen
}

func newReader(t *tree) *reader {
	return &reader{
		tree: t, known: map[catalog.EvidenceKind]map[string]bool{},
		meanings: map[string]catalog.Evidence{}, places: map[catalog.Evidence]int{},
	}
}

func (r *reader) read(name string, content io.Reader) error {
	r.note = note{file: name}
	r.buffer.Reset()
	clear(r.places)
	lang := languageOf(name)
	r.note.isCode = lang != nil
	lang, err := r.load(content, lang)
	if err != nil {
		return err
	}
	text := r.buffer.Bytes()
	isBinary := bytes.HasPrefix(text, []byte(elfMagic))
	r.note.isCode = r.note.isCode || isBinary
	switch {
	case isBinary:
		if err := r.readELF(content); err != nil {
			return err
		}
	case isArchive(name), isPackage(name):
		r.note.unseenData = "this archive is not opened"
	case lang != nil:
		if err := r.readText(lang, bytes.TrimPrefix(text, []byte("\ufeff"))); err != nil {
			return err
		}
	}
	return r.tree.take(&r.note)
}

// load fills the buffer with a text, or with enough of another file to tell a binary. It returns the
// language to read it in, or nil. Of a text in no known language it takes only the start, since a larger one is data.
func (r *reader) load(content io.Reader, lang *language) (*language, error) {
	const start, usualText = 512, 1 << 20
	if lang == nil {
		_, err := r.buffer.ReadFrom(io.LimitReader(content, start))
		if err != nil || bytes.IndexByte(r.buffer.Bytes(), 0) >= 0 {
			return nil, err
		}
		if lang = otherLanguageOf(r.note.file); r.readsAnyText {
			lang = cmp.Or(lang, otherLanguage)
		}
		if lang != nil {
			_, err = r.buffer.ReadFrom(io.LimitReader(content, usualText))
		}
		return lang, err
	}
	n, err := r.buffer.ReadFrom(io.LimitReader(content, usualText))
	if err == nil && n == usualText {
		r.buffer.Grow(maxText) // doubling would leave as much again to the collector
		_, err = r.buffer.ReadFrom(io.LimitReader(content, maxText+1-usualText))
	}
	return lang, err
}

func (r *reader) readText(lang *language, text []byte) error {
	if len(text) > maxText {
		r.note.unseen = append(r.note.unseen, catalog.Unseen{File: r.note.file, Why: fmt.Sprintf("only the first %d MiB of this file are read", maxText>>20)})
	}
	if isCUDASource(r.note.file) {
		r.add(catalog.Evidence{Kind: catalog.ByCUDASource, Name: path.Base(r.note.file)})
	}
	s := &source{reader: r, text: text}
	// Nearly all files name nothing of CUDA even in a comment, and are spared the search for comments.
	if lang.isCommon {
		if lang.search(s); len(s.hits)+len(s.mentions) == 0 {
			return nil
		}
		s.hits, s.mentions = nil, nil
	}
	if lang.comments != nil {
		lang.comments.blank(text)
	}
	if lang.branches != nil {
		s.branches = lang.branches(text)
	}
	if lang.search(s); len(s.hits) > maxEvidence {
		return errTooMuchEvidence
	}
	s.noteMentions()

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
	return nil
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
	name := catalog.Evidence{Kind: f.Kind, Name: f.Name}
	if i, isKnown := r.places[name]; !isKnown {
		r.places[name] = len(r.note.evidence)
		r.note.evidence = append(r.note.evidence, f)
	} else if r.note.evidence[i].Mark != "" && f.Mark == "" {
		r.note.evidence[i] = f
	}
}
