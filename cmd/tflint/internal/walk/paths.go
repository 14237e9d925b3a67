package walk

import (
	"os"
	"path/filepath"
	"strings"
)

// join is filepath.Join without the cleaning.
func join(dir, name string) string {
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Parent is filepath.Dir for a path that is absolute and clean, at a fraction of the cost.
func Parent(path string) string {
	return path[:max(1, strings.LastIndexByte(path, '/'))]
}

// Below gives the part of path after dir, which must hold it.
func Below(dir, path string) string {
	return strings.TrimPrefix(path[len(dir):], "/")
}

// Holds says whether path is dir, which is clean, or lies below it.
func Holds(dir, path string) bool {
	return strings.HasPrefix(path, dir) && (len(path) == len(dir) || dir == "/" || path[len(dir)] == '/')
}

// CommonFolder returns dir, or the nearest folder above it, that holds the path.
func CommonFolder(dir, path string) string {
	for !Holds(dir, path) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// Exists says whether there is anything at path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
