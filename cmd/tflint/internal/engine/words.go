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
	for i, text := range ix.texts {
		if holdsWord(text, word) {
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

func holdsWord(text, word string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		start := from + at
		from = start + len(word)
		if (start == 0 || !isNameByte[text[start-1]]) && (from == len(text) || !isNameByte[text[from]]) {
			return true
		}
	}
}
