package engine

import "math/bits"

// wordFilter is a Bloom filter of the words of a text. At a sixteenth of the text's size, it rules
// out all but about one in a hundred of the words that the text lacks.
type wordFilter []uint64

// bytesPerBlock is how much text one element of a filter stands for.
const bytesPerBlock = 128

// newFilter returns an empty filter for a text.
func newFilter(text string) wordFilter { return make(wordFilter, 1+len(text)/bytesPerBlock) }

// filterOf returns the filter of a text that is not being parsed. For one that is, adding the
// names that the parser meets is faster.
func filterOf(text string) wordFilter {
	filter := newFilter(text)
	// The edges of the words are noted without a branch, which the processor could not foresee.
	var edges [512]int
	count, inWord := 0, byte(0)
	for at := 0; at < len(text); {
		for end := min(len(text), at+len(edges)-2); at < end; at++ {
			isName := nameBits[text[at]]
			edges[count] = at
			count, inWord = count+int(isName^inWord), isName
		}
		for i := 1; i < count; i += 2 {
			filter.add(text[edges[i-1]:edges[i]])
		}
		// The last word may go on.
		edges[0], count = edges[max(count-1, 0)], count%2
	}
	if count > 0 {
		filter.add(text[edges[0]:])
	}
	return filter
}

// nameBits is isNameByte as ones and zeros.
var nameBits = func() (bits [256]byte) {
	for _, b := range []byte(nameBytes) {
		bits[b] = 1
	}
	return bits
}()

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

// hashOf reads only the length and four bytes of a word that is not empty, since it runs for every name of every file.
// Words that differ in nothing else make the filter admit a few more files.
func hashOf(word string) uint64 {
	last := uint64(len(word) - 1)
	sample := last<<32 | uint64(word[0])<<24 | uint64(word[last/2])<<16 | uint64(word[last*3/4])<<8 | uint64(word[last])
	return sample * 0x9e3779b97f4a7c15
}

// firstWord returns the word that a text starts with, or "".
func firstWord(text string) string {
	length := 0
	for length < len(text) && isNameByte[text[length]] {
		length++
	}
	return text[:length]
}
