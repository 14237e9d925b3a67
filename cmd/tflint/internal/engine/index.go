package engine

import (
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
)

// index says which files of a project name which others. It reads text and parses nothing, so it
// may name too many: a path in a comment counts too.
type index struct {
	build sync.Once
	words func() *wordIndex
	links linkTable
	// tables share the files between them, so that they can be filled side by side.
	tables []pathTable
}

// filesPerTable is how many files are worth one more table.
const filesPerTable = 4096

// pathTable holds the paths that some files name.
type pathTable struct {
	// named maps a file or folder to the files that hold a path to it; extended, a folder to those
	// that may append to such a path.
	named, extended holders
	// The same for floating paths, by their known end.
	floating, floatingExtended holders
}

// holders maps a path to the files that hold it.
type holders map[string][]string

// add takes the file as a list of one. Most paths have no other holder, and share that list.
func (h holders) add(target string, file []string) {
	if known := h[target]; known == nil {
		h[target] = file
	} else if known[len(known)-1] != file[0] {
		h[target] = append(known, file[0])
	}
}

// ofEnds appends the holders of each end of a path: for /a/b, those of /a/b and of /b.
func (h holders) ofEnds(found []string, name string) []string {
	for i := range len(name) {
		if name[i] == '/' {
			found = append(found, h[name[i:]]...)
		}
	}
	return found
}

func (ws *workspace) indexOf(project Project) *index {
	ws.mu.Lock()
	ix := ws.indexes[project.Root]
	if ix == nil {
		ix = &index{}
		ws.indexes[project.Root] = ix
	}
	ws.mu.Unlock()
	ix.build.Do(func() { ix.fill(ws, project) })
	return ix
}

// pathsOf returns the paths that each of some files names. It notes them if they may be asked for again.
func (ws *workspace) pathsOf(files []string, links linkTable, again bool) [][]pathUse {
	found := make([][]pathUse, len(files))
	// A check of most of the files has their words. If it comes to need them, the rest are not read again.
	withWords := !ws.keepsSources && 2*len(ws.Files) > len(files)
	ws.eachFile(files, func(i int, read func() string) {
		d, known := ws.noted(files[i])
		dir := abspath.Parent(files[i])
		linked := links.pathsTo(dir)
		if known && len(linked) == 0 {
			found[i] = d.paths
			return
		}
		text := read()
		d.paths = pathsIn(text, dir, nil)
		if withWords && d.words == nil {
			d.words = filterOfFile(text)
		}
		if again || withWords {
			ws.note(files[i], d)
		}
		found[i] = slices.Clip(d.paths)
		// Nix takes ../ from the path by which it came to the file.
		for _, dir := range linked {
			if strings.Contains(text, "../") {
				found[i] = append(found[i], pathsIn(text, dir, nil)...)
			}
		}
	})
	return found
}

func (ix *index) fill(ws *workspace, project Project) {
	var files []string
	files, ix.links = ws.withNeighbours(project)
	ix.words = sync.OnceValue(func() *wordIndex { return ws.wordsOf(files) })
	// Only projects with neighbours share files.
	uses := ws.pathsOf(files, ix.links, project.Neighbours != nil)
	count := min(ws.workers, 1+len(files)/filesPerTable)
	ix.tables = make([]pathTable, count)
	shareOut(count, count, func(share iter.Seq[int]) {
		for i := range share {
			from, to := len(files)*i/count, len(files)*(i+1)/count
			ix.tables[i] = tableOf(files[from:to], uses[from:to], project.Nixpkgs)
		}
	})
}

// tableOf takes the paths of each file, and the root of the nixpkgs that they lie in, if there is one.
func tableOf(files []string, uses [][]pathUse, nixpkgs string) pathTable {
	t := pathTable{make(holders, len(files)), holders{}, holders{}, holders{}}
	library := nixpkgs + "/lib/"
	for i, file := range files {
		for _, use := range uses[i] {
			named, extended := t.named, t.extended
			if use.floating {
				// nixpkgs' lib builds paths for whoever calls it, and its functions are known by name where they are called.
				if nixpkgs != "" && strings.HasPrefix(file, library) {
					continue
				}
				named, extended = t.floating, t.floatingExtended
			}
			named.add(use.target, files[i:i+1:i+1])
			if use.extended {
				extended.add(use.target, files[i:i+1:i+1])
			}
		}
	}
	return t
}

// referrers returns the files that name a file or a folder above it, and those that only build a
// path which could end up there. The lists are in no order, and may hold a file twice.
func (ix *index) referrers(file string) (naming, building []string) {
	names := append(ix.links.pathsTo(file), file)
	for _, t := range ix.tables {
		building = append(building, t.floatingExtended[anyPath.target]...)
		for _, name := range names {
			naming = append(naming, t.named[name]...)
			if path.Base(name) == "default.nix" {
				naming = append(naming, t.named[path.Dir(name)]...)
				building = t.floating.ofEnds(t.floating.ofEnds(building, name), path.Dir(name))
			} else {
				naming = t.floating.ofEnds(naming, name)
			}
			for dir := abspath.Parent(name); len(dir) > 1; dir = abspath.Parent(dir) {
				naming = append(naming, t.extended[dir]...)
				building = t.floatingExtended.ofEnds(building, dir)
			}
		}
	}
	return naming, building
}
