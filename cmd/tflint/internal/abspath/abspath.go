// Package abspath compares and cuts paths that are absolute and clean, without touching the file system.
package abspath

import "strings"

// Parent is filepath.Dir, at a fraction of the cost.
func Parent(path string) string {
	return path[:max(1, strings.LastIndexByte(path, '/'))]
}

// Below gives the part of path after dir, which must hold it.
func Below(dir, path string) string {
	return strings.TrimPrefix(path[len(dir):], "/")
}

// Holds says whether path is dir or lies below it.
func Holds(dir, path string) bool {
	return strings.HasPrefix(path, dir) && (len(path) == len(dir) || dir == "/" || path[len(dir)] == '/')
}
