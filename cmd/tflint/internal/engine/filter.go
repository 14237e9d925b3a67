package engine

import (
	"hash/maphash"
	"math/bits"
)

// wordFilter is a Bloom filter of the words of a text. At a sixteenth of the text's size, it rules
// out all but about one in a hundred of the words that the text lacks.
type wordFilter []uint64

// bytesPerBlock is how much text one element of a filter stands for.
const bytesPerBlock = 128

// newFilter returns an empty filter for a text.
func newFilter(text string) wordFilter { return make(wordFilter, 1+len(text)/bytesPerBlock) }

// filterOf returns the filter of a text that is not being parsed. For one that is, adding the
// names that the parser meets takes a quarter of the time.
func filterOf(text string) wordFilter {
	filter := newFilter(text)
	for at := 0; at < len(text); at++ {
		if word := firstWord(text[at:]); word != "" {
			filter.add(word)
			at += len(word)
		}
	}
	return filter
}

func (f wordFilter) add(word string) {
	block, mask := f.place(hashOf(word))
	f[block] |= mask
}

// filterOfFile returns the filter of a file on disk. That of a vast one is empty, and admits no word.
func filterOfFile(text string) wordFilter {
	if len(text) > vastSource {
		return wordFilter{}
	}
	return filterOf(text)
}

// admits reports whether the text may hold the word with a hash.
func (f wordFilter) admits(hash uint64) bool {
	if len(f) == 0 {
		return false
	}
	block, mask := f.place(hash)
	return f[block]&mask == mask
}

// place returns the three bits that stand for a word, all in one element.
func (f wordFilter) place(hash uint64) (block, mask uint64) {
	block, _ = bits.Mul64(hash, uint64(len(f)))
	return block, 1<<(hash>>24&63) | 1<<(hash>>30&63) | 1<<(hash>>36&63)
}

var wordSeed = maphash.MakeSeed()

func hashOf(word string) uint64 { return maphash.String(wordSeed, word) }

// firstWord returns the word that a text starts with, or "".
func firstWord(text string) string {
	length := 0
	for length < len(text) && isNameByte[text[length]] {
		length++
	}
	return text[:length]
}
