package engine

import (
	"path/filepath"
	"slices"

	"tflint/cmd/tflint/internal/abspath"
)

// linkTable maps a file or folder to the symbolic links that lead to it.
type linkTable map[string][]string

func (t linkTable) add(links []Link) {
	for _, link := range links {
		if at, known := slices.BinarySearch(t[link.Target], link.Path); !known {
			t[link.Target] = slices.Insert(t[link.Target], at, link.Path)
		}
	}
}

// A link to a folder above itself gives paths without end. Past the first link on the way, these bound them.
const (
	maxLinksOnTheWay = 4
	maxLinkedPaths   = 256
)

// pathsTo returns the other paths by which links lead to a file or folder.
func (t linkTable) pathsTo(target string) []string {
	if len(t) == 0 {
		return nil
	}
	var found []string
	latest := []string{target}
	for passed := 0; passed < maxLinksOnTheWay && len(latest) > 0; passed++ {
		first := len(found)
		for _, name := range latest {
			for dir := name; len(dir) > 1 && (passed == 0 || len(found) < maxLinkedPaths); dir = abspath.Parent(dir) {
				for _, link := range t[dir] {
					found = append(found, link+name[len(dir):])
				}
			}
		}
		latest = found[first:]
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// realPath follows the links in a path, so that a file has one tree however it is reached.
func (w *worker) realPath(name string) string {
	if _, isOpen := w.opened[name]; isOpen || w.isNamed(name) {
		return name
	}
	resolved, known := w.realPaths[name]
	if !known {
		var err error
		if resolved, err = filepath.EvalSymlinks(name); err != nil {
			resolved = name
		}
		w.realPaths[name] = resolved
	}
	return resolved
}
