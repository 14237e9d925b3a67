package walk

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
)

// Callers may lie outside a project: in the repository around it, below the working folder, or
// behind a link. Those places may as well be vast and unrelated, as a home folder with a
// repository of dotfiles is. So they are surveyed within a bound, and the engine takes only those
// that lead into the project.

// maxSurveyedFolders bounds a survey. It goes by levels, so what it leaves out is what lies deepest.
const maxSurveyedFolders = 2000

// neighbours returns the trees outside a project in which its callers may lie.
func (w *Walker) neighbours(root string, own contents, names *namedPaths) []engine.Neighbour {
	var found []engine.Neighbour
	inGit := w.place(root).git != ""
	owned := true
	for inner := w.place(root).git; inner != ""; {
		outer := w.repositoryAround(inner)
		if outer == "" {
			break
		}
		owned = owned && isSubmodule(outer, inner)
		for _, neighbour := range w.survey(outer, false) {
			neighbour.Owns = owned && neighbour.Root == outer
			found = append(found, neighbour)
		}
		inner = outer
	}
	for dir := root; dir != filepath.Dir(dir); {
		// The run walks a named folder anyway.
		if dir = filepath.Dir(dir); names.folders[dir] {
			found = append(found, w.survey(dir, true)...)
		}
	}
	if here := names.workingTree; here != "" && (here != root || !inGit) {
		found = append(found, w.survey(here, !inGit && w.place(here).git == "" && !holdsHome(here))...)
	}
	for _, link := range own.links {
		switch {
		case link.ignored || abspath.Holds(root, link.Target) || abspath.Holds(link.Target, root):
		case link.toFolder:
			found = append(found, w.survey(link.Target, false)...)
		default:
			found = append(found, engine.Neighbour{Root: link.Target, Files: []string{link.Target}})
		}
	}
	// In git, the project's own search has been everywhere that a survey goes.
	return slices.DeleteFunc(found, func(neighbour engine.Neighbour) bool { return inGit && abspath.Holds(root, neighbour.Root) })
}

// repositoryAround returns the root of the git work tree around another, or "".
func (w *Walker) repositoryAround(inner string) string {
	if parent := filepath.Dir(inner); parent != inner {
		return w.place(parent).git
	}
	return ""
}

// isSubmodule reports whether a repository lists another as its submodule.
func isSubmodule(outer, inner string) bool {
	text, _ := ReadSmall(join(outer, ".gitmodules")) // Without the file there are none.
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" && strings.Trim(value, "\" \t\r\n") == abspath.Below(outer, inner) {
			return true
		}
	}
	return false
}

func holdsHome(dir string) bool {
	home, err := os.UserHomeDir()
	return dir == "/" || err == nil && abspath.Holds(dir, ResolveLinks(home))
}

// survey returns the Nix files and links below a folder, by the repository or flake that they lie in.
// Unless it is full, it ends after maxSurveyedFolders, but has all that the folder's repository tracks.
func (w *Walker) survey(dir string, full bool) []engine.Neighbour {
	known := &w.surveys
	if full {
		known = &w.fullSurveys
	}
	return known.get(dir, func() []engine.Neighbour {
		s := survey{walker: w, top: dir, byRoot: map[string]*engine.Neighbour{}}
		if w.place(dir).nixpkgs == "" {
			s.walk(full)
		}
		var neighbours []engine.Neighbour
		for _, neighbour := range s.byRoot {
			slices.Sort(neighbour.Files)
			neighbour.Files = slices.Compact(neighbour.Files)
			neighbours = append(neighbours, *neighbour)
		}
		slices.SortFunc(neighbours, func(a, b engine.Neighbour) int { return cmp.Compare(a.Root, b.Root) })
		return neighbours
	})
}

type survey struct {
	walker *Walker
	top    string
	byRoot map[string]*engine.Neighbour
}

func (s *survey) walk(full bool) {
	type folder struct {
		path  string
		rules ignores
	}
	w := s.walker
	queue := []folder{{s.top, w.ignoresAbove(s.top)}}
	// Those of a home folder hold caches and the state of programs.
	withHidden := !holdsHome(s.top)
	for done := 0; done < len(queue) && (full || done < maxSurveyedFolders); done++ {
		dir := queue[done]
		list := w.list(dir.path)
		// Nixpkgs calls nothing outside itself.
		if w.place(dir.path).nixpkgs != "" {
			continue
		}
		rules := w.enter(dir.rules, dir.path, list.marks)
		s.add(dir.path, list.files, rules.follow(list.links))
		folders := list.folders
		if withHidden {
			folders = slices.Concat(folders, list.hidden)
		}
		for _, path := range folders {
			if inner, ignored := rules.judge(path, true); !ignored && !abspath.Holds("/nix/store", path) {
				queue = append(queue, folder{path, inner})
			}
		}
	}
	if w.Marks(s.top)&Git != 0 && (!withHidden || !full && len(queue) > maxSurveyedFolders) {
		s.addTracked()
	}
}

// addTracked makes up for the folders that the walk left out.
func (s *survey) addTracked() {
	for _, name := range s.walker.repository(s.top).tracked() {
		if !strings.HasSuffix(name, ".nix") {
			continue
		}
		path := join(s.top, name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && s.walker.place(filepath.Dir(path)).nixpkgs == "" {
			s.add(filepath.Dir(path), []string{path}, nil)
		}
	}
}

func (s *survey) add(dir string, files []string, links []link) {
	if len(files)+len(links) == 0 {
		return
	}
	root := cmp.Or(s.walker.place(dir).outermost(), s.top)
	if s.byRoot[root] == nil {
		s.byRoot[root] = &engine.Neighbour{Root: root}
	}
	neighbour := s.byRoot[root]
	neighbour.Files = append(neighbour.Files, files...)
	neighbour.Links = append(neighbour.Links, engineLinks(links)...)
}
