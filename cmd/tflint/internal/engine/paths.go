package engine

import (
	"path"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// This file finds the paths in a text without parsing it.

// pathUse is a path that a file names.
type pathUse struct {
	target string
	// extended is set for a folder to which the code may append.
	extended bool
	// floating is set if the path starts with a computed part, as `root + "/a.nix"` does. The
	// target is then what follows that part.
	floating bool
}

// anyPath is the use of a file that may build any path.
var anyPath = pathUse{target: "/", extended: true, floating: true}

// pathsIn finds what looks like the path of a Nix file or of a folder. The filter of the text's words may be nil.
func pathsIn(text, dir string, words wordFilter) []pathUse {
	var uses []pathUse
	scan := floatingScan{text: text}
	// The folder may come from anywhere.
	if takesFolder(text) || (words == nil || words.admits(hashOf("append"))) && holdsAt(text, "path", ".append") {
		uses = append(uses, anyPath)
	}
	for end := 0; ; {
		slash := strings.IndexByte(text[end:], '/')
		if slash < 0 {
			return uses
		}
		start := end + slash
		for end = start; end < len(text) && (isPathByte[text[end]] || text[end] == '/'); {
			end++
		}
		for start > 0 && isPathByte[text[start-1]] {
			start--
		}
		written := text[start:end]
		if written[0] == '/' && followsFlake(text[:start]) {
			// The flake's folder is one of those above.
			for above := dir; len(above) > 1; above = path.Dir(above) {
				uses = append(uses, pathUse{target: path.Join(above, written), extended: true})
			}
		}
		if written[0] == '/' {
			uses = scan.appendUses(uses, start, end)
		}
		if !isCodePath(text[:start], written) {
			continue
		}
		if strings.HasPrefix(text[end:], "${") {
			written = path.Dir(written)
		}
		rest := isSpace.trimLeft(text[end:])
		extended := rest != "" && strings.IndexByte("+$};)", rest[0]) >= 0 && !strings.HasSuffix(written, ".nix")
		uses = append(uses, pathUse{target: absolute(written, dir), extended: extended})
	}
}

// absolute returns a path as it stands for a file in a folder. It shares no memory with the file's text.
func absolute(written, dir string) string {
	if path.IsAbs(written) {
		return strings.Clone(path.Clean(written))
	}
	return abspath.Join(dir, written)
}

// floatingScan picks the floating paths that may lead to Nix code from the many that lead into packages.
type floatingScan struct {
	text string
	// The text is searched at most once for each of these.
	loads, listsFolders lazyTest
}

// lazyTest remembers the result of a test from its first use.
type lazyTest struct{ ran, passed bool }

func (l *lazyTest) on(text string, test func(string) bool) bool {
	if !l.ran {
		l.ran, l.passed = true, test(text)
	}
	return l.passed
}

// appendUses adds the uses of the part of the text that starts with a slash, if it goes on from something computed.
func (s *floatingScan) appendUses(uses []pathUse, start, end int) []pathUse {
	before, written, after := s.text[:start], s.text[start:end], s.text[end:]
	isAdded := strings.HasSuffix(opensOperand.trimRight(before), "+")
	isInterpolated := strings.HasSuffix(before, "}")
	isNix := strings.HasSuffix(written, ".nix")
	// A string of its own may be added to a folder elsewhere.
	if !isAdded && !isInterpolated && (!isNix || !strings.HasSuffix(before, `"`)) {
		return uses
	}
	goesOn := strings.HasPrefix(after, "${") || strings.HasPrefix(closesOperand.trimLeft(after), "+")
	if !isNix && !s.mayLoad(start, end, isAdded, goesOn) {
		return uses
	}
	written = strings.Clone(written)
	if goesOn {
		uses = append(uses, pathUse{target: path.Dir(written), extended: true, floating: true})
	}
	return append(uses, pathUse{target: path.Clean(written), floating: true})
}

// mayLoad reports whether the code around a path could import it.
func (s *floatingScan) mayLoad(start, end int, isAdded, goesOn bool) bool {
	if isAdded || s.listsFolders.on(s.text, listsFolders) {
		return true
	}
	const reach = 120
	before, after := s.text[max(0, start-reach):start], s.text[end:min(len(s.text), end+reach)]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ = strings.Cut(after, `"`)
	startsString := strings.Contains(before, `"${`) && !strings.Contains(after, " ")
	return goesOn && strings.HasSuffix(after, ".nix") || startsString && s.loads.on(s.text, mentionsLoading)
}

// takesFolder reports whether a text has a function that takes in all the files below a folder.
func takesFolder(text string) bool {
	// This runs on every file, and one search rules out nearly all.
	return strings.Contains(text, "Recursive") && (strings.Contains(text, "DirectoryRecursive") || strings.Contains(text, "FilesRecursive"))
}

func listsFolders(text string) bool { return holdsAt(text, "read", "Dir") }

func mentionsLoading(text string) bool {
	return holdsAt(text, "all", "Package") || holdsAt(text, "i", "mport")
}

// holdsAt reports whether a text holds head and tail together. It searches for the tail, which is
// several times as fast if that starts with a rarer byte.
func holdsAt(text, head, tail string) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], tail)
		if at < 0 {
			return false
		}
		if from += at; strings.HasSuffix(text[:from], head) {
			return true
		}
	}
}

// followsFlake reports whether a string goes on from a flake's self: `${self}/…` or `self + "/…"`.
func followsFlake(before string) bool {
	before = strings.TrimSuffix(followsBase.trimRight(before), ".outPath")
	return strings.HasSuffix(before, "self")
}

// isCodePath tells a path that may lead to Nix code from the many in URLs, shell code and lists of patches.
func isCodePath(before, written string) bool {
	if before != "" && isJoined[before[len(before)-1]] {
		return false
	}
	if written[0] == '.' {
		return !strings.HasSuffix(written, ".patch") && !strings.HasSuffix(written, ".sh")
	}
	before = opensArgument.trimRight(before)
	return strings.HasSuffix(written, ".nix") ||
		strings.HasSuffix(before, "import") || strings.HasSuffix(before, "Package") || strings.HasSuffix(before, "Packages")
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

var (
	isNameByte = byteSet(nameBytes)
	isPathByte = byteSet(nameBytes + ".+")
	// isJoined holds the bytes after which a slash goes on with a URL or a string.
	isJoined = byteSet(`:$"}`)

	isSpace       = byteSet(" \t\r\n")
	opensOperand  = byteSet(" \t\r\n\"(")
	closesOperand = byteSet(" \t\r\n\"")
	opensArgument = byteSet(" (")
	followsBase   = byteSet(`}" +`)
)

// byteTable is a set of bytes. Package strings would build its own for each call, which is a sixth of the time of pathsIn.
type byteTable [256]bool

func byteSet(members string) (set byteTable) {
	for _, member := range []byte(members) {
		set[member] = true
	}
	return set
}

func (t *byteTable) trimLeft(text string) string {
	for text != "" && t[text[0]] {
		text = text[1:]
	}
	return text
}

func (t *byteTable) trimRight(text string) string {
	for text != "" && t[text[len(text)-1]] {
		text = text[:len(text)-1]
	}
	return text
}
