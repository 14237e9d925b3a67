package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tflint/rules"
)

// FileName is the name of the file that is looked for upward from each Nix file.
const FileName = ".tflint-nix.toml"

const maxFileSize = 16 << 20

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
	named   *File
	none    File
	byDir   sync.Map // folder to func() *File
}

// NewFinder returns a Finder that searches upward or, if named is not empty, takes that file for
// every folder.
func NewFinder(named, workDir string, display func(path string) string) (*Finder, error) {
	f := &Finder{workDir: workDir, display: display}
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
	find, ok := f.byDir.Load(dir)
	if !ok {
		find, _ = f.byDir.LoadOrStore(dir, sync.OnceValue(func() *File { return f.search(dir) }))
	}
	return find.(func() *File)() //nolint:forcetypeassert // the map holds nothing else
}

func (f *Finder) search(dir string) *File {
	path := filepath.Join(dir, FileName)
	if _, err := os.Lstat(path); err == nil {
		// Opening a FIFO that nobody named would wait for ever.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return &File{Err: fmt.Errorf("%s: not a regular file", f.display(path))}
		}
		return load(path, f.display(path), dir)
	}
	if parent := filepath.Dir(dir); parent != dir {
		return f.Find(parent)
	}
	return &f.none
}

// Excluded reports whether the configuration leaves out a file or folder.
func (f *Finder) Excluded(path string, isDir bool) bool {
	for {
		file := f.Find(filepath.Dir(path))
		if slices.ContainsFunc(file.exclude, func(g glob) bool { return g.matches(file.bases, path, isDir) }) {
			return true
		}
		if file == f.named || len(file.bases) == 0 {
			return false
		}
		// A walk from the working folder never enters an excluded folder, whatever configuration
		// that holds. A file that is named must fare the same.
		path, isDir = file.bases[0], true
		if _, ok := below(f.workDir, path); !ok {
			return false
		}
	}
}

func load(path, name string, bases ...string) *File {
	file := &File{Name: name, bases: bases}
	text, err := readFile(path)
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

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("larger than %d MiB, the limit for a configuration file", maxFileSize>>20)
	}
	return text, err
}
