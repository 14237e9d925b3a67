// Package abspath compares and cuts paths that are absolute and clean, without touching the file system.
package abspath

import (
	"path"
	"strings"
)

// Parent is filepath.Dir, at a fraction of the cost.
func Parent(path string) string {
	return path[:max(1, strings.LastIndexByte(path, '/'))]
}

// Join is filepath.Join for a relative path. A leading ./ or ../ is resolved first, since cleaning it away would copy the path twice.
func Join(dir, relative string) string {
	for relative = strings.TrimPrefix(relative, "./"); strings.HasPrefix(relative, "../"); relative = relative[len("../"):] {
		dir = Parent(dir)
	}
	return path.Clean(dir + "/" + relative)
}

// Below gives the part of path after dir, which must hold it.
func Below(dir, path string) string {
	return strings.TrimPrefix(path[len(dir):], "/")
}

// Holds says whether path is dir or lies below it.
func Holds(dir, path string) bool {
	return strings.HasPrefix(path, dir) && (len(path) == len(dir) || dir == "/" || path[len(dir)] == '/')
}
