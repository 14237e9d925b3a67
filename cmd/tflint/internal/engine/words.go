package engine

import (
	"strings"
	"sync"
)

// wordIndex says which files hold a word.
type wordIndex struct {
	files, texts []string

	mu       sync.Mutex
	mentions map[string][]string
	// complete is set once mentions has every plain word of the texts.
	complete bool
}

func (ws *workspace) wordsOf(files []string) *wordIndex {
	ix := &wordIndex{files: files, texts: make([]string, len(files))}
	ws.eachFile(files, func(i int) {
		// A file that cannot be read holds no word.
		if text, _ := ws.source(files[i]); len(text) <= vastSource {
			ix.texts[i] = text
		}
	})
	return ix
}

// fewWords is how many words are searched for one by one. An index of all costs about as much as that.
const fewWords = 64

// mentioning returns the files that hold a word, in their order.
func (ix *wordIndex) mentioning(word string) []string {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if !ix.complete && len(ix.mentions) == fewWords {
		ix.indexAll()
	}
	found, known := ix.mentions[word]
	if known || word == "" || ix.complete && !strings.ContainsFunc(word, endsWord) {
		return found
	}
	anchor := rarestByte(word)
	for i, text := range ix.texts {
		if holdsWord(text, word, anchor) {
			found = append(found, ix.files[i])
		}
	}
	if ix.mentions == nil {
		ix.mentions = map[string][]string{}
	}
	ix.mentions[word] = found
	return found
}

func (ix *wordIndex) indexAll() {
	ix.mentions, ix.complete = map[string][]string{}, true
	for i, text := range ix.texts {
		for word := range strings.FieldsFuncSeq(text, endsWord) {
			if known := ix.mentions[word]; len(known) == 0 || known[len(known)-1] != ix.files[i] {
				ix.mentions[word] = append(known, ix.files[i])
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
