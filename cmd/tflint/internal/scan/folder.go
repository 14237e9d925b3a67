package scan

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// folderEntries lists the files below a folder.
func (t *tree) folderEntries(root string, options Options) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		root, err := filepath.Abs(root)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err != nil {
			yield(entry{}, err)
			return
		}
		_ = filepath.WalkDir(root, func(file string, found fs.DirEntry, err error) error { // an error has been yielded
			name := cmp.Or(abspath.Below(root, file), ".")
			switch {
			case err != nil:
				yield(entry{}, fmt.Errorf("%s: %w", name, causeOf(err)))
				return fs.SkipAll
			case file == root:
				return nil
			case found.IsDir():
				if isLeftOut(name) || options.Keep != nil && !options.Keep(name, true) {
					return fs.SkipDir
				}
				return nil
			case options.Keep != nil && !options.Keep(name, false):
				return nil
			case found.Type().IsRegular(), found.Type() == fs.ModeSymlink && t.followsLink(root, file, name):
				if !yield(entry{name, func() (io.ReadCloser, error) { return os.Open(file) }}, nil) {
					return fs.SkipAll
				}
			}
			return nil
		})
	}
}

// followsLink reports whether to read the file that a link leads to. A binary within is read under its own name.
// A folder elsewhere may be of any size, so it is only noted.
func (t *tree) followsLink(root, link, name string) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		if languageOf(name) != nil {
			t.noteUnseen(name, "the link "+name+" leads nowhere")
		}
		return false
	}
	info, err := os.Stat(target)
	switch {
	case err != nil, isBuildResult(name):
		return false
	case abspath.Holds(root, target):
		return info.Mode().IsRegular() && languageOf(name) != nil
	case info.IsDir():
		t.noteUnseen(name, "the link "+name+" leads to a folder outside")
	}
	return info.Mode().IsRegular()
}

// isBuildResult knows the links that Nix and Bazel leave.
func isBuildResult(link string) bool {
	name := filepath.Base(link)
	return name == "result" || strings.HasPrefix(name, "result-") || strings.HasPrefix(name, "bazel-")
}
