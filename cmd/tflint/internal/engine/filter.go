package engine

import "math/bits"

// wordFilter is a Bloom filter of the words of a text. At a sixteenth of the text's size, it rules
// out all but about one in a hundred of the words that the text lacks.
type wordFilter []uint64

// bytesPerBlock is how much text one element of a filter stands for.
const bytesPerBlock = 128

// filterOf returns the filter of a text.
func filterOf(text string) wordFilter {
	filter := make(wordFilter, 1+len(text)/bytesPerBlock)
	for at := 0; at < len(text); at++ {
		if isNameByte[text[at]] {
			hash, length := hashFirstWord(text[at:])
			block, mask := filter.place(hash)
			filter[block] |= mask
			at += length
		}
	}
	return filter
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

// hashFirstWord hashes the word that a text starts with. Finding the word's end and hashing it
// are one loop, since it runs over all the text of a project.
func hashFirstWord(text string) (hash uint64, length int) {
	for length < len(text) && isNameByte[text[length]] {
		hash = 33*hash + uint64(text[length])
		length++
	}
	// Fibonacci hashing spreads a short word over the high bits.
	return hash * 0x9e3779b97f4a7c15, length
}
