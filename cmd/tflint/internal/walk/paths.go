package walk

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// join is filepath.Join without the cleaning.
func join(dir, name string) string {
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// compareAsFolders orders two paths as those of the files in them: a-b/ comes before a/.
func compareAsFolders(a, b string) int {
	if len(a) > len(b) {
		return -compareAsFolders(b, a)
	}
	if len(a) < len(b) && strings.HasPrefix(b, a) {
		return cmp.Compare('/', b[len(a)])
	}
	return strings.Compare(a, b)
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
