// Package walk finds the Nix files below some paths, and the project around a file.
package walk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
)

// Walker remembers the folders it has read, so it serves one run and sees no later change.
// It is safe for concurrent use.
type Walker struct {
	listings     memo[*listing]
	marks        memo[Marks]
	places       memo[place]
	repositories memo[*repository]
	// surveys and fullSurveys hold the neighbours below a folder.
	surveys, fullSurveys memo[[]engine.Neighbour]

	mu    sync.Mutex
	named *namedPaths
}

// File is a file to work on.
type File struct {
	// Path is absolute, with symbolic links resolved.
	Path string
	// Shown is the path as the user would name it.
	Shown string
}

// New returns a Walker that has read nothing yet.
func New() *Walker { return &Walker{} }

// Find returns the files among paths and the Nix files below the folders among them, each once,
// sorted by Shown. A path that is named is taken even if it is hidden, ignored by git or a link.
// Only skip, which may be nil and is called from several goroutines, can leave it out.
func (w *Walker) Find(paths []string, skip func(abs string, isDir bool) bool) (files []File, errs []error) {
	for _, path := range paths {
		abs, isDir, err := resolve(path)
		switch {
		case err != nil:
			errs = append(errs, pathError(path, err))
		case skip != nil && skip(abs, isDir):
		case isDir:
			s := w.search(abs, skip, false)
			shown := respell(abs, filepath.Clean(path))
			files = slices.Grow(files, len(s.found))
			for _, found := range s.found {
				files = append(files, File{found, shown(found)})
			}
			for _, f := range s.unreadable {
				errs = append(errs, pathError(shown(f.path), f.err))
			}
		default:
			files = append(files, File{abs, filepath.Clean(path)})
		}
	}
	if len(paths) > 1 {
		files = firstOfEach(files, func(f File) string { return f.Path })
		errs = firstOfEach(errs, error.Error)
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.Shown, b.Shown) })
	slices.SortFunc(errs, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return files, errs
}

var errNotRegular = errors.New("not a regular file or a folder")

// resolve gives the real path of a file or folder.
func resolve(path string) (abs string, isDir bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", false, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", false, errNotRegular
	}
	if !filepath.IsAbs(path) {
		cwd, err := os.Getwd()
		if err != nil {
			return "", false, err
		}
		// filepath.Abs would fold ".." into a link before it, and so name another folder.
		path = join(cwd, path)
	}
	abs, err = filepath.EvalSymlinks(path)
	return abs, info.IsDir(), err
}

// ResolveLinks follows the links in as much of an absolute path as exists.
// It is for a buffer, whose file may not have been saved yet.
func ResolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(ResolveLinks(dir), filepath.Base(path))
	}
	return path
}

// respell returns a function that spells a path in dir as a path in name.
func respell(dir, name string) func(string) string {
	return func(path string) string {
		switch {
		case path == dir:
			return name
		case name == ".":
			return abspath.Below(dir, path)
		case strings.HasSuffix(dir, name):
			// The two spellings share their memory.
			return path[len(dir)-len(name):]
		}
		return join(name, abspath.Below(dir, path))
	}
}

// pathError names the path as the user knows it, and leaves out the system call.
func pathError(shown string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", shown, err)
}

func firstOfEach[T any](items []T, key func(T) string) []T {
	seen := make(map[string]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		again := seen[k]
		seen[k] = true
		return again
	})
}
