package scan

import (
	"bytes"
	"iter"
	"strings"

	"tflint/rules/catalog"
)

// This file finds the names that several languages share. Each search starts from a fixed
// string, which is many times faster than a regular expression.

func occurrences(text []byte, anchor string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			at := bytes.Index(text[from:], []byte(anchor))
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(anchor)
		}
	}
}

func isLetter(c byte) bool     { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isIdentifier(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }
func isFileName(c byte) bool   { return isIdentifier(c) || c == '-' || c == '.' || c == '+' }

// longestWord bounds the work on a text that is one long word.
const longestWord = 200

// wordAround returns the bounds of the run of such bytes that holds the offsets from start to end.
func wordAround(text []byte, start, end int, belongs func(byte) bool) (int, int) {
	for least := max(0, start-longestWord); start > least && belongs(text[start-1]); {
		start--
	}
	for most := min(len(text), end+longestWord); end < most && belongs(text[end]); {
		end++
	}
	return start, end
}

// wordsFrom yields the words that begin with a prefix.
func wordsFrom(text []byte, prefix string, belongs func(byte) bool) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := range occurrences(text, prefix) {
			if start, end := wordAround(text, at, at+len(prefix), belongs); start == at && !yield(at, text[at:end]) {
				return
			}
		}
	}
}

// words yields each run of the bytes that file names have.
func words(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := 0; at < len(text); at++ {
			if isFileName(text[at]) {
				_, end := wordAround(text, at, at, isFileName)
				if !yield(at, text[at:end]) {
					return
				}
				at = end
			}
		}
	}
}

// argumentsAt returns the text from an offset to the end of its line, or to that of a bracket which is open there.
func argumentsAt(text []byte, start int) []byte {
	const longest = 4096
	text = text[start:min(len(text), start+longest)]
	depth := 0
	for i, c := range text {
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			if depth--; depth <= 0 {
				return text[:i+1]
			}
		case '\n':
			if depth == 0 {
				return text[:i]
			}
		}
	}
	return text
}

func (s *source) findIncludes() {
	for at := range occurrences(s.text, "#") {
		rest, isDirective := bytes.CutPrefix(bytes.TrimLeft(s.text[at+1:], " \t"), []byte("include"))
		before := bytes.TrimRight(s.text[:at], " \t\f")
		// The slash ends a comment that has not been blanked, and the bracket is autoconf's quote.
		// In a string it is code that the program compiles as it runs.
		if !isDirective || len(before) > 0 && !strings.ContainsRune("\n\r/[\"(", rune(before[len(before)-1])) {
			continue
		}
		rest = bytes.TrimLeft(bytes.TrimPrefix(rest, []byte("_next")), " \t\\\r\n")
		if len(rest) == 0 || rest[0] != '<' && rest[0] != '"' {
			continue
		}
		name := rest[1:min(len(rest), longestWord)]
		if end := bytes.IndexAny(name, ">\"\n"); end >= 0 {
			header := withoutToolkitFolder(name[:end])
			if h, ok := s.try(catalog.ByInclude, header, at); ok {
				h.mayBeBeside = rest[0] == '"' && len(header) == end
			}
		}
	}
}

// withoutToolkitFolder drops the way to a toolkit: /usr/local/cuda-12.2/include/, or Bazel's third_party/gpus/cuda/include/.
func withoutToolkitFolder(header []byte) []byte {
	if folder, within, ok := bytes.Cut(header, []byte("/include/")); ok && bytes.Contains(folder, []byte("cuda")) {
		return within
	}
	return header
}

func (s *source) findLinkFlags() {
	for at, flag := range wordsFrom(s.text, "-l", isFileName) {
		s.try(catalog.ByLinkFlag, flag, at)
	}
}

// sharedLibraries yields names such as libcublas.so.12.
func sharedLibraries(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for at := range occurrences(text, ".so") {
			start, end := wordAround(text, at, at, isFileName)
			isName := bytes.HasPrefix(text[start:at], []byte("lib")) && (end == at+len(".so") || text[at+len(".so")] == '.')
			if isName && !yield(start, text[start:end]) {
				return
			}
		}
	}
}

// findLoadedLibraries finds the sonames that start a string or end a path, as those for dlopen do and those in messages do not.
func (s *source) findLoadedLibraries() {
	for at, name := range sharedLibraries(s.text) {
		if at > 0 && strings.ContainsRune(`"'/`, rune(s.text[at-1])) {
			s.try(catalog.ByLibraryFile, bytes.TrimRight(name, "."), at)
		}
	}
}

func (s *source) findLibraryFiles() {
	for at, name := range sharedLibraries(s.text) {
		s.try(catalog.ByLibraryFile, bytes.TrimRight(name, "."), at)
	}
	for at, name := range wordsFrom(s.text, "lib", isFileName) {
		if bytes.HasSuffix(name, []byte(".a")) {
			s.try(catalog.ByLibraryFile, name, at)
		}
	}
}

// findTools finds the programs that a build may run. The toolkit's others are for people.
func (s *source) findTools() {
	s.findWords(catalog.ByPath, "nvcc", "ptxas", "fatbinary", "cuobjdump", "nvdisasm", "nvprune")
}

// findWords finds whole words. A path is that of a program.
func (s *source) findWords(kind catalog.EvidenceKind, names ...string) {
	for _, name := range names {
		for at, word := range wordsFrom(s.text, name, isIdentifier) {
			if len(word) != len(name) {
				continue
			}
			if kind == catalog.ByPath {
				word = []byte("bin/" + name)
			}
			s.try(kind, word, at)
		}
	}
}

// findListed finds the libraries and headers among the arguments that follow some anchors.
func (s *source) findListed(anchors ...string) {
	for _, anchor := range anchors {
		next := 0
		for at := range occurrences(s.text, anchor) {
			if at >= next {
				arguments := argumentsAt(s.text, at)
				s.tryListed(arguments, at)
				next = at + len(arguments)
			}
		}
	}
}

// tryListed takes words as names of libraries or headers. A project has its own cublas_utils
// or nccl-tests, so such a word must be plain, and a folder or a variable is no library.
func (s *source) tryListed(arguments []byte, offset int) {
	for at, word := range words(arguments) {
		end := at + len(word)
		plain := bytes.TrimSuffix(bytes.TrimSuffix(word, []byte("_static")), []byte("-ml"))
		isPart := at > 0 && strings.ContainsRune("/{$", rune(arguments[at-1])) || end < len(arguments) && strings.ContainsRune("/:", rune(arguments[end]))
		switch {
		case bytes.HasSuffix(word, []byte(".h")):
			s.try(catalog.ByInclude, word, offset+at)
		case !isPart && !bytes.ContainsAny(plain, "_-.") && !bytes.HasSuffix(arguments[:at], []byte("::")):
			s.try(catalog.ByLinkFlag, word, offset+at)
		}
	}
}
