package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// wordIndex says which files hold a word. It keeps no text, only a filter for each file, and reads
// again the few files whose filter admits the word.
type wordIndex struct {
	workspace *workspace
	files     []string
	filters   []wordFilter

	mu       sync.Mutex
	mentions map[string][]string
	// complete is set once mentions has every plain word of the texts.
	complete bool
}

func (ws *workspace) wordsOf(files []string) *wordIndex {
	ix := &wordIndex{workspace: ws, files: files, filters: make([]wordFilter, len(files)), mentions: map[string][]string{}}
	ws.eachFile(files, func(i int, read func() string) {
		if d, _ := ws.noted(files[i]); d.words != nil {
			ix.filters[i] = d.words
		} else {
			ix.filters[i] = filterOfFile(read())
		}
	})
	return ix
}

// wordsOfTexts returns the index of texts that are in memory, by path, however large they are.
func wordsOfTexts(texts map[string]string) *wordIndex {
	ws := newWorkspace(&Job{Unsaved: texts, Workers: 1})
	for file, text := range texts {
		ws.note(file, digest{words: filterOf(text)})
	}
	return ws.wordsOf(slices.Sorted(maps.Keys(texts)))
}

// fewWords is how many words are searched for one by one. Each search asks every filter, so past
// that an index of all words keeps the work from growing with words times files.
const fewWords = 256

// mentioning returns the files that hold a word and pass a test, in their order. The test may be nil.
func (ix *wordIndex) mentioning(word string, test func(path, text string) bool) []string {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if !ix.complete && len(ix.mentions) == fewWords {
		ix.indexAll()
	}
	found, known := ix.mentions[word]
	known = known || word == "" || ix.complete && !strings.ContainsFunc(word, endsWord)
	if known && test == nil {
		return found
	} else if !known {
		found = ix.admitting(word)
	}
	holding, passing, anchor := make([]string, len(found)), make([]string, len(found)), rarestByte(word)
	ix.workspace.eachFile(found, func(i int, read func() string) {
		if text := read(); known || holdsWord(text, word, anchor) {
			if holding[i] = found[i]; test == nil || test(found[i], text) {
				passing[i] = found[i]
			}
		}
	})
	if !known {
		ix.mentions[word] = withoutEmpty(holding)
	}
	return withoutEmpty(passing)
}

func withoutEmpty(files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// admitting returns the files whose filter admits a word.
func (ix *wordIndex) admitting(word string) []string {
	// A name such as `x'` is one word to the parser, but several to filterOf.
	first := firstWord(word)
	hash, hashOfFirst := hashOf(word), hashOf(cmp.Or(first, word))
	var admitted []string
	for i, filter := range ix.filters {
		if filter.admits(hash) || filter.admits(hashOfFirst) || first == "" && len(filter) > 0 {
			admitted = append(admitted, ix.files[i])
		}
	}
	return admitted
}

func (ix *wordIndex) indexAll() {
	ix.mentions, ix.complete = map[string][]string{}, true
	for i, file := range ix.files {
		if len(ix.filters[i]) == 0 {
			continue
		}
		text, _ := ix.workspace.source(file) // A file that cannot be read holds no word.
		for word := range strings.FieldsFuncSeq(text, endsWord) {
			if known := ix.mentions[word]; len(known) == 0 || known[len(known)-1] != file {
				ix.mentions[word] = append(known, file)
			}
		}
	}
}

func endsWord(r rune) bool { return r > 0x7f || !isNameByte[r] }

// rarestByte is the index of the byte at which a search for the word stops least often.
func rarestByte(word string) int {
	const commonestFirst = "eatisnorlpcdmhugbf-1v02kwy_xjz"
	rank := func(i int) uint { return uint(strings.IndexByte(commonestFirst, word[i])) }
	rarest := 0
	for i := range len(word) - 1 {
		if rank(i) > rank(rarest) {
			rarest = i
		}
	}
	return rarest
}

func holdsWord(text, word string, anchor int) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], word[anchor:])
		if at < 0 {
			return false
		}
		from += at
		before, starts := strings.CutSuffix(text[:from], word[:anchor])
		end := from + len(word) - anchor
		if starts && (before == "" || !isNameByte[before[len(before)-1]]) && (end == len(text) || !isNameByte[text[end]]) {
			return true
		}
	}
}
