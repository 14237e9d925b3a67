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
	words func() *wordIndex
	// named maps a file or folder to the files that hold a path to it; extended, a folder to those
	// that may append to such a path.
	named, extended map[string][]string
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

// notePaths records the paths that a file names.
func (ws *workspace) notePaths(file, text string) {
	uses := pathsIn(text, path.Dir(file))
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.paths[file] = uses
}

// eachFile does something for the numbers of some files, in parallel.
func (ws *workspace) eachFile(files []string, do func(i int)) {
	var group sync.WaitGroup
	for first := range ws.workers {
		group.Go(func() {
			for i := first; i < len(files); i += ws.workers {
				do(i)
			}
		})
	}
	group.Wait()
}

func (ix *index) fill(ws *workspace, files []string) {
	ix.words = sync.OnceValue(func() *wordIndex { return ws.wordsOf(files) })
	ix.named, ix.extended = make(map[string][]string, len(files)), map[string][]string{}
	found := make([][]pathUse, len(files))
	ws.eachFile(files, func(i int) {
		ws.mu.Lock()
		uses, known := ws.paths[files[i]]
		ws.mu.Unlock()
		if !known {
			// A file that cannot be read names nothing.
			text, _ := ws.source(files[i])
			uses = pathsIn(text, path.Dir(files[i]))
		}
		found[i] = uses
	})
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

type pathUse struct {
	target   string
	extended bool
}

// pathsIn finds what looks like the path of a Nix file or of a folder.
func pathsIn(text, dir string) []pathUse {
	var uses []pathUse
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
				uses = append(uses, pathUse{path.Join(above, written), true})
			}
		}
		if !isCodePath(text[:start], written) {
			continue
		}
		if strings.HasPrefix(text[end:], "${") {
			written = path.Dir(written)
		}
		if !path.IsAbs(written) {
			written = dir + "/" + written
		}
		rest := strings.TrimLeft(text[end:], " \t\r\n")
		extended := rest != "" && strings.IndexByte("+$};)", rest[0]) >= 0 && !strings.HasSuffix(written, ".nix")
		uses = append(uses, pathUse{strings.Clone(path.Clean(written)), extended})
	}
}

// followsFlake reports whether a string goes on from a flake's self: `${self}/…` or `self + "/…"`.
func followsFlake(before string) bool {
	before = strings.TrimSuffix(strings.TrimRight(before, `}" +`), ".outPath")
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
	before = strings.TrimRight(before, " (")
	return strings.HasSuffix(written, ".nix") ||
		strings.HasSuffix(before, "import") || strings.HasSuffix(before, "Package") || strings.HasSuffix(before, "Packages")
}

const nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

var (
	isNameByte = byteSet(nameBytes)
	isPathByte = byteSet(nameBytes + ".+")
	// isJoined holds the bytes after which a slash goes on with a URL or a string.
	isJoined = byteSet(`:$"}`)
)

func byteSet(members string) (set [256]bool) {
	for _, member := range []byte(members) {
		set[member] = true
	}
	return set
}
