package engine

import (
	"path"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// withNeighbours returns the files in which a project's callers are looked for, and the links
// among them. A neighbour joins if it leads into the project, or into a neighbour that has joined.
func (ws *workspace) withNeighbours(project Project) ([]string, linkTable) {
	files, links := project.Files(), linkTable{}
	if project.Links != nil {
		links.add(project.Links())
	}
	if project.Neighbours == nil {
		return files, links
	}
	waiting := slices.Clone(project.Neighbours())
	for _, neighbour := range waiting {
		links.add(neighbour.Links)
	}
	var joined []string
	for roots := []string{project.Root}; len(roots) > 0 && len(waiting) > 0; roots = roots[1:] {
		ways := links.waysInto(roots[0])
		waiting = slices.DeleteFunc(waiting, func(neighbour Neighbour) bool {
			if !neighbour.Owns && !ws.leadsInto(neighbour, ways, links) {
				return false
			}
			joined, roots = append(joined, neighbour.Files...), append(roots, neighbour.Root)
			return true
		})
	}
	if len(joined) > 0 {
		files = slices.Concat(files, joined)
		slices.Sort(files)
		files = slices.Compact(files)
	}
	return files, links
}

// waysInto returns a folder, its paths through links, and the links that lead to something within it.
func (t linkTable) waysInto(root string) []string {
	ways := append(t.pathsTo(root), root)
	for target, links := range t {
		if abspath.Holds(root, target) {
			ways = append(ways, links...)
		}
	}
	return ways
}

// leadsInto reports whether a file of the neighbour holds a path that goes one of the ways.
func (ws *workspace) leadsInto(neighbour Neighbour, ways []string, links linkTable) bool {
	isInner := slices.ContainsFunc(ways, func(way string) bool { return way != neighbour.Root && abspath.Holds(way, neighbour.Root) })
	for i, uses := range ws.pathsOf(neighbour.Files, links, true) {
		file := neighbour.Files[i]
		for _, use := range uses {
			// A repository within another does not lead into that one by naming its own files.
			if isInner && !use.floating && abspath.Holds(neighbour.Root, use.target) {
				continue
			}
			if slices.ContainsFunc(ways, func(way string) bool { return ws.goes(file, use, way) }) {
				return true
			}
		}
	}
	return false
}

func (ws *workspace) goes(file string, use pathUse, way string) bool {
	switch {
	case use.floating:
		return strings.Contains(use.target+"/", "/"+path.Base(way)+"/")
	case abspath.Holds(way, use.target):
		return true
	case !use.extended || !abspath.Holds(use.target, way):
		return false
	}
	// A folder above is mostly a source, as in `src = ./.;`, unless the code lists it or names the way.
	text, _ := ws.source(file)
	isListed := use.target == path.Dir(way) && strings.Contains(text, "readDir") || takesFolder(text)
	return isListed || holdsWord(text, path.Base(way), 0)
}
