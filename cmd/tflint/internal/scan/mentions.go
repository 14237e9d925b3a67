package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// No scanner knows every way to use a library: a macro may name the header, a loop the flag, and the language
// may be Fortran. So each file is also searched for mere mentions of the toolkit's libraries. A mention is too
// weak to put a component in the list, but a list that lacks the component is not complete.

// findMentions finds headers, the calls that start a library, and the libraries' names. In a program
// such a name must start a string, since it may as well be a variable.
func (s *source) findMentions(isProgram bool) {
	for _, prefix := range []string{"cu", "nv", "npp"} {
		// The first letters are too common to search for.
		for second := range occurrences(s.text, prefix[1:]) {
			at := second - 1
			if at < 0 || s.text[at] != prefix[0] {
				continue
			}
			before := bytes.TrimSuffix(bytes.TrimSuffix(s.text[:at], []byte("lib")), []byte("-l"))
			previous := byte(' ')
			if len(before) > 0 {
				previous = before[len(before)-1]
			}
			if isIdentifier(previous) {
				continue
			}
			_, end := wordAround(s.text, at, at, isIdentifier)
			if rest, ok := bytes.CutPrefix(s.text[end:], []byte(".h")); ok && (len(rest) == 0 || !isIdentifier(rest[0])) {
				end += len(".h")
			}
			meaning := s.meaningOf(s.text[at:end])
			isQuoted := previous == '"' || previous == '\'' || bytes.HasSuffix(s.text[:at], []byte("-l"))
			if meaning.Kind != "" && (meaning.Kind != catalog.ByLinkFlag || !isProgram || isQuoted) && len(s.mentions) < maxEvidence {
				s.mentions = append(s.mentions, hit{found{Evidence: meaning}, at})
			}
		}
	}
}

// meaningOf returns a word as the evidence that it would be, or with no kind.
func (r *reader) meaningOf(word []byte) catalog.Evidence {
	meaning, isKnown := r.meanings[string(word)]
	if isKnown {
		return meaning
	}
	if len(r.meanings) > maxEvidence {
		clear(r.meanings)
	}
	name := string(word)
	if _, isLibrary := catalog.LibraryIn(name); isLibrary {
		meaning = catalog.Evidence{Kind: catalog.ByLinkFlag, Name: name}
	} else if strings.HasSuffix(name, ".h") && catalog.IsEvidence(catalog.ByInclude, name) {
		meaning = catalog.Evidence{Kind: catalog.ByInclude, Name: name}
	} else if catalog.IsEvidence(catalog.BySymbol, name) {
		meaning = catalog.Evidence{Kind: catalog.BySymbol, Name: name}
	}
	r.meanings[name] = meaning
	return meaning
}

// noteMentions keeps the first mention of each name that a build can reach.
func (s *source) noteMentions() {
	slices.SortFunc(s.mentions, func(a, b hit) int { return a.at - b.at })
	for _, m := range s.mentions {
		if slices.ContainsFunc(s.note.mentions, func(known catalog.Evidence) bool { return known.Name == m.Name }) {
			continue
		}
		if m.File, m.Line = s.note.file, s.lineAt(m.at); s.branches.at(m.Line) != never {
			s.note.mentions = append(s.note.mentions, m.Evidence)
		}
	}
}

// unexplained returns the first mention of each component of the toolkit that no evidence leads to.
func (t *tree) unexplained(evidence []catalog.Evidence) (unseen []catalog.Unseen) {
	isExplained := catalog.ComponentsOf(evidence)
	// A header of that name among the sources may be what is meant.
	isOwn := map[string]bool{}
	for file := range t.copies {
		for tail := range tailsOf(file) {
			isOwn[tail] = true
		}
	}
	slices.SortFunc(t.all.mentions, func(a, b catalog.Evidence) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	components := map[string]*catalog.Component{}
	for _, m := range t.all.mentions {
		if components[m.Name] == nil {
			components[m.Name] = catalog.ComponentOf(m.Kind, m.Name)
		}
		component := components[m.Name]
		if isExplained[component] || component.Separate || isOwn[m.Name] || t.isAside(m.File) {
			continue
		}
		isExplained[component] = true
		unseen = append(unseen, catalog.Unseen{
			File: m.File, Line: m.Line, Component: component,
			Why: "the sources name " + m.Name + ", but no include or flag shows whether they need " + component.Name,
		})
	}
	return unseen
}
