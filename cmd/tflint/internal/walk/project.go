package walk

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
)

// place holds the nearest roots at or above a folder. Nothing above a git root counts.
type place struct{ git, nixpkgs, flake string }

func (p place) outermost() string { return cmp.Or(p.git, p.nixpkgs, p.flake) }

func (w *Walker) place(dir string) place {
	return w.places.get(dir, func() (p place) {
		marks := w.Marks(dir)
		if marks&Git != 0 {
			p.git = dir
		} else if parent := filepath.Dir(dir); parent != dir {
			p = w.place(parent)
		}
		if marks&flake != 0 {
			p.flake = dir
		}
		if isNixpkgs(dir, marks) {
			p.nixpkgs = dir
		}
		return p
	})
}

func isNixpkgs(dir string, marks Marks) bool {
	hasVersion := marks&version != 0 || marks&libFolder != 0 && Exists(join(dir, "lib/.version"))
	// Other projects have a .version too, and a copy of nixpkgs' library alone has all that is in lib.
	return hasVersion && (Exists(join(dir, "pkgs/top-level")) ||
		Exists(join(dir, "lib/minver.nix")) && (marks&version != 0 || Exists(join(dir, "pkgs"))))
}

// Nixpkgs gives the root of the nixpkgs checkout that holds dir, or "" if there is none.
func (w *Walker) Nixpkgs(dir string) string { return w.place(dir).nixpkgs }

// Repository gives the root of the git work tree that holds dir, or "" if there is none.
func (w *Walker) Repository(dir string) string { return w.place(dir).git }

// Project gives the tree in which to look for the callers of the file at path, which is absolute
// and resolved, in a run on the named paths. That is the nixpkgs or else the git work tree around
// the file. A flake in a subfolder does not end the search, since the files around it can import
// its files, and a caller that is missed gets broken. Outside git it is the flake, unless a named
// folder holds that; else the named paths, where a file stands for its folder. What lies
// further out is left to the project's neighbours.
func (w *Walker) Project(path string, named []string) engine.Project {
	names, dir := w.resolveNamed(named), filepath.Dir(path)
	p := w.place(dir)
	root := cmp.Or(p.nixpkgs, p.git)
	if root == "" && anyAbove(names.loose, cmp.Or(p.flake, dir)) {
		return names.looseProject
	}
	root = cmp.Or(root, p.flake, dir)
	return names.projects.get(root, func() engine.Project { return w.newProject(root, []string{root}, names) })
}

// newProject returns the project of some folders, which reads nothing until it is asked.
func (w *Walker) newProject(root string, folders []string, names *namedPaths) engine.Project {
	own := sync.OnceValue(func() contents { return w.gather(folders, names.paths) })
	project := engine.Project{
		Root:  root,
		Files: func() []string { return own().files },
		Links: func() []engine.Link { return engineLinks(own().links) },
	}
	if w.place(root).nixpkgs == root {
		project.Nixpkgs = root
	} else {
		project.Neighbours = func() []engine.Neighbour { return w.neighbours(root, own(), names) }
	}
	return project
}

// contents are the Nix files of a project, and its links, both sorted.
type contents struct {
	files []string
	links []link
}

// namedPaths is what Project derives from the named paths, once for all files.
type namedPaths struct {
	given []string
	paths []namedPath
	// loose are the named folders that lie under no root. Together they make one project.
	loose        map[string]bool
	looseProject engine.Project
	projects     memo[engine.Project]
	// folders are the named paths that are folders.
	folders map[string]bool
	// workingTree is the working folder, or the repository or flake around it.
	workingTree string
}

// namedPath is a resolved path, and the folder that it is or is in.
type namedPath struct{ path, dir string }

func (w *Walker) resolveNamed(given []string) *namedPaths {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.named != nil && slices.Equal(w.named.given, given) {
		return w.named
	}
	names := &namedPaths{given: slices.Clone(given), loose: map[string]bool{}, folders: map[string]bool{}}
	if here, _, err := resolve("."); err == nil {
		names.workingTree = cmp.Or(w.place(here).outermost(), here)
	}
	var loose []string
	var looseRoot string
	for _, name := range given {
		path, isDir, err := resolve(name)
		if err != nil {
			continue // Find reports it
		}
		dir := path
		if isDir {
			names.folders[dir] = true
		} else {
			dir = filepath.Dir(path)
		}
		names.paths = append(names.paths, namedPath{path, dir})
		if w.place(dir).outermost() == "" && !names.loose[dir] {
			names.loose[dir] = true
			loose = append(loose, dir)
			looseRoot = CommonFolder(cmp.Or(looseRoot, dir), dir)
		}
	}
	if loose != nil {
		names.looseProject = w.newProject(looseRoot, loose, names)
	}
	w.named = names
	return names
}

// anyAbove says whether dirs has dir or a folder above it.
func anyAbove(dirs map[string]bool, dir string) bool {
	for !dirs[dir] {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return true
}

// gather lists the Nix files below the roots, and the named ones there. A named path that is
// hidden or ignored brings its surroundings along, since its callers are likely to be there.
func (w *Walker) gather(roots []string, named []namedPath) contents {
	var files []string
	var links []link
	searched, isRoot := map[string]bool{}, map[string]bool{}
	add := func(dir string) {
		if !searched[dir] {
			searched[dir] = true
			s := w.search(dir, nil, true)
			files, links = append(files, s.found...), append(links, s.links...)
		}
	}
	for _, root := range roots {
		isRoot[root] = true
		add(root)
	}
	slices.Sort(files)
	usual := slices.Clip(files)
	for _, n := range named {
		// A folder has been searched if it holds a file that was found.
		_, found := slices.BinarySearch(usual, n.path)
		if n.path == n.dir {
			at, _ := slices.BinarySearch(usual, join(n.dir, ""))
			found = at < len(usual) && abspath.Holds(n.dir, usual[at])
		}
		if found || !anyAbove(isRoot, n.dir) {
			continue
		}
		add(n.dir)
		if flake := w.place(n.dir).flake; flake != "" && anyAbove(isRoot, flake) {
			add(flake)
		}
		if n.path != n.dir {
			files = append(files, n.path)
		}
	}
	if len(files) > len(usual) {
		slices.Sort(files)
	}
	slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.Path, b.Path) })
	return contents{slices.Compact(files), slices.Compact(links)}
}
