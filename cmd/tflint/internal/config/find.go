package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/walk"
	"tflint/rules"
)

// FileName is the name of the file that is looked for upward from each Nix file.
const FileName = ".tflint-nix.toml"

// File is a configuration file.
type File struct {
	Options
	// Name is the file's path as messages spell it.
	Name string
	// Err says why the file is unusable. Such a file excludes nothing.
	Err error

	// bases are the folders that globs start from; the first is the file's own.
	bases          []string
	exclude        []glob
	perFileIgnores []perFileIgnore
}

type perFileIgnore struct {
	glob  glob
	rules []*rules.Rule
}

// RulesFor returns the selected rules less those that per-file-ignores turns off for the path.
func (f *File) RulesFor(path string, selected []*rules.Rule) []*rules.Rule {
	for _, ignore := range f.perFileIgnores {
		if ignore.glob.matches(f.bases, path, false) {
			selected = slices.DeleteFunc(slices.Clone(selected), func(rule *rules.Rule) bool {
				return slices.Contains(ignore.rules, rule)
			})
		}
	}
	return selected
}

// Finder tells which file governs a folder. It is safe for concurrent use. The paths that its
// methods take are absolute, with symbolic links resolved.
type Finder struct {
	workDir string
	display func(path string) string
	walker  *walk.Walker
	named   *File
	none    File

	mu    sync.Mutex
	byDir map[string]*File
}

// NewFinder returns a Finder that searches upward or, if named is not empty, takes that file for
// every folder. It asks the walker, which knows of a walked folder without a system call.
func NewFinder(named, workDir string, walker *walk.Walker, display func(path string) string) (*Finder, error) {
	f := &Finder{workDir: workDir, display: display, walker: walker, byDir: map[string]*File{}}
	if named == "" {
		return f, nil
	}
	abs := named
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(workDir, abs)
	}
	dir := filepath.Dir(abs)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	f.named = load(named, named, dir, workDir)
	return f, f.named.Err
}

// Find returns the nearest file at or above dir, or one with no options if there is none.
func (f *Finder) Find(dir string) *File {
	if f.named != nil {
		return f.named
	}
	dir = f.walker.NearestMarked(dir)
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.search(dir)
}

func (f *Finder) search(dir string) *File {
	if file, ok := f.byDir[dir]; ok {
		return file
	}
	file := &f.none
	if f.walker.Marks(dir)&walk.Config != 0 {
		path := filepath.Join(dir, FileName)
		file = load(path, f.display(path), dir)
	} else if parent := filepath.Dir(dir); parent != dir {
		file = f.search(parent)
	}
	f.byDir[dir] = file
	return file
}

// Excluded reports whether the configuration leaves out a file or folder.
func (f *Finder) Excluded(path string, isDir bool) bool {
	for {
		file := f.Find(abspath.Parent(path))
		if slices.ContainsFunc(file.exclude, func(g glob) bool { return g.matches(file.bases, path, isDir) }) {
			return true
		}
		if file == f.named || len(file.bases) == 0 {
			return false
		}
		// A walk from the working folder never enters an excluded folder, whatever configuration
		// that holds. A file that is named must fare the same.
		path, isDir = file.bases[0], true
		if path == f.workDir || !abspath.Holds(f.workDir, path) {
			return false
		}
	}
}

func load(path, name string, bases ...string) *File {
	file := &File{Name: name, bases: bases}
	text, err := walk.ReadSmall(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return &File{Err: fmt.Errorf("%s: %w", name, err)}
	}
	if err := file.decode(text); err != nil {
		return &File{Err: err}
	}
	return file
}
