package engine

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// index says which files of a project name which others. It reads text and parses nothing, so it
// may name too many: a path in a comment counts too.
type index struct {
	build sync.Once
	files []string
	texts []string
	// named maps a file or folder to the files that hold a path to it; extended, a folder to those
	// that may append to such a path.
	named, extended map[string][]string

	mu       sync.Mutex
	mentions map[string][]string
}

func (ws *workspace) indexOf(project Project) *index {
	ws.mu.Lock()
	ix := ws.indexes[project.Root]
	if ix == nil {
		ix = &index{}
		ws.indexes[project.Root] = ix
	}
	ws.mu.Unlock()
	ix.build.Do(func() { ix.fill(ws, project.Files()) })
	return ix
}

func (ix *index) fill(ws *workspace, files []string) {
	ix.files, ix.texts = files, make([]string, len(files))
	ix.named, ix.extended, ix.mentions = make(map[string][]string, len(files)), map[string][]string{}, map[string][]string{}
	names := make(map[string]bool, len(files))
	for _, file := range files {
		for ; len(file) > 1; file = path.Dir(file) {
			names[path.Base(file)] = true
		}
	}
	found := make([][]pathUse, len(files))
	var group sync.WaitGroup
	for first := range ws.workers {
		group.Go(func() {
			for i := first; i < len(files); i += ws.workers {
				// A file that cannot be read names nothing.
				ix.texts[i], _ = ws.source(files[i])
				found[i] = pathsIn(ix.texts[i], path.Dir(files[i]), names)
			}
		})
	}
	group.Wait()
	add := func(to map[string][]string, target, file string) {
		if known := to[target]; len(known) == 0 || known[len(known)-1] != file {
			to[target] = append(known, file)
		}
	}
	for i, uses := range found {
		for _, use := range uses {
			add(ix.named, use.target, files[i])
			if use.extended {
				add(ix.extended, use.target, files[i])
			}
		}
	}
}

func (ix *index) referrers(file string) []string {
	found := slices.Clone(ix.named[file])
	if path.Base(file) == "default.nix" {
		found = append(found, ix.named[path.Dir(file)]...)
	}
	for dir := path.Dir(file); len(dir) > 1; dir = path.Dir(dir) {
		found = append(found, ix.extended[dir]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// mentioning returns, sorted, the files that hold a word.
func (ix *index) mentioning(word string) []string {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	found, ok := ix.mentions[word]
	if !ok {
		for i, text := range ix.texts {
			if holdsWord(text, word) {
				found = append(found, ix.files[i])
			}
		}
		slices.Sort(found)
		ix.mentions[word] = found
	}
	return found
}

func holdsWord(text, word string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		start := from + at
		from = start + len(word)
		if (start == 0 || !isNameByte(text[start-1])) && (from == len(text) || !isNameByte(text[from])) {
			return true
		}
	}
}

type pathUse struct {
	target   string
	extended bool
}

// pathsIn finds what looks like a path literal and ends in one of the names.
func pathsIn(text, dir string, names map[string]bool) []pathUse {
	var uses []pathUse
	for end := 0; ; {
		slash := strings.IndexByte(text[end:], '/')
		if slash < 0 {
			return uses
		}
		start := end + slash
		for end = start; end < len(text) && (isPathByte(text[end]) || text[end] == '/'); {
			end++
		}
		for start > 0 && isPathByte(text[start-1]) {
			start--
		}
		// Most slashes are in URLs and shell code.
		if start > 0 && strings.IndexByte(`:$"}`, text[start-1]) >= 0 {
			continue
		}
		written, rest := text[start:end], strings.TrimLeft(text[end:], " \t\r\n")
		if strings.HasPrefix(text[end:], "${") {
			written = path.Dir(written)
		}
		last := written[strings.LastIndexByte(written, '/')+1:]
		if last != "." && last != ".." && !names[last] {
			continue
		}
		if !path.IsAbs(written) {
			written = dir + "/" + written
		}
		extended := rest != "" && strings.IndexByte("+$};)", rest[0]) >= 0 && !strings.HasSuffix(last, ".nix")
		uses = append(uses, pathUse{path.Clean(written), extended})
	}
}

func isNameByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' || b == '_' || b == '-'
}

func isPathByte(b byte) bool { return isNameByte(b) || b == '.' || b == '+' }
