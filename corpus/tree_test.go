package corpus_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree holds the text of each file, by its path with slashes.
type tree map[string]string

func (files tree) paths() []string { return slices.Sorted(maps.Keys(files)) }

// write lays the files out in a new folder, which is the root of an empty git repository.
func (files tree) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	all := tree{".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": ""}
	maps.Copy(all, files)
	for name, text := range all {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

// readTree returns the regular files below dir, without those of git.
func readTree(t *testing.T, dir string) tree {
	t.Helper()
	files := tree{}
	root := os.DirFS(dir)
	must(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := fs.ReadFile(root, path)
		files[path] = string(text)
		return err
	}))
	return files
}

// changedFrom returns the files that are new or differ from those in old.
func (files tree) changedFrom(old tree) tree {
	changed := maps.Clone(files)
	maps.DeleteFunc(changed, func(path, text string) bool {
		oldText, existed := old[path]
		return existed && oldText == text
	})
	return changed
}

// mapNix returns the tree with f applied to the text of each Nix file.
func (files tree) mapNix(f func(string) string) tree {
	mapped := maps.Clone(files)
	for path, text := range files {
		if strings.HasSuffix(path, ".nix") {
			mapped[path] = f(text)
		}
	}
	return mapped
}

func (files tree) String() string {
	var b strings.Builder
	for _, path := range files.paths() {
		b.WriteString("-- " + path + " --\n" + files[path])
	}
	return b.String()
}

func wantSameTree(t *testing.T, fault string, got, want tree) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("%s\ngot:\n%s\nwant:\n%s", fault, got.changedFrom(want), want.changedFrom(got))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
