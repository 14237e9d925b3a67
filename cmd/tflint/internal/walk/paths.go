package walk

import (
	"os"
	"path/filepath"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// join is filepath.Join without the cleaning.
func join(dir, name string) string {
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// CommonFolder returns dir, or the nearest folder above it, that holds the path.
func CommonFolder(dir, path string) string {
	for !abspath.Holds(dir, path) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// Exists says whether there is anything at path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
