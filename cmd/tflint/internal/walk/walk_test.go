package walk

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// tree makes the entries in a new working directory, and returns it. An entry is "path",
// "path=text", "path->link" or "folder/".
func tree(tb testing.TB, entries ...string) string {
	tb.Helper()
	root, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	tb.Chdir(root)
	tb.Setenv("HOME", filepath.Join(root, ".home"))
	tb.Setenv("XDG_CONFIG_HOME", "")
	tb.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	add(tb, entries...)
	return root
}

func add(tb testing.TB, entries ...string) {
	tb.Helper()
	for _, entry := range entries {
		path, text, _ := strings.Cut(entry, "=")
		path, link, isLink := strings.Cut(path, "->")
		must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		if isLink {
			must(tb, os.Symlink(link, path))
		} else if !strings.HasSuffix(path, "/") {
			must(tb, os.WriteFile(path, []byte(text), 0o644))
		}
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func shown(files []File) []string {
	var names []string
	for _, file := range files {
		names = append(names, file.Shown)
	}
	return names
}

// wantFound takes the paths and the expected files as lists with spaces between.
func wantFound(t *testing.T, paths, want string) {
	t.Helper()
	files, errs := New().Find(strings.Fields(paths), nil)
	if got := strings.Join(shown(files), " "); got != want || errs != nil {
		t.Errorf("Find(%s) = %s, %v; want %s", paths, got, errs, want)
	}
}

func TestFind(t *testing.T) {
	root := tree(t, "a.nix", "a/b.nix", "a-b/c.nix", ".dot.nix", "notes.txt", "dir.nix/d.nix",
		".hidden/h.nix", ".hidden/.deeper/x.nix", "result->a", "link.nix->a.nix", ".#a.nix->nowhere",
		"outside.nix->.hidden/h.nix", "a/deep/", "jump->a/deep")
	must(t, syscall.Mkfifo("fifo.nix", 0o644))
	must(t, syscall.Mkfifo(".gitignore", 0o644))
	for paths, want := range map[string]string{
		".":                                ".dot.nix a-b/c.nix a.nix a/b.nix dir.nix/d.nix",
		"./a/ a-b":                         "a-b/c.nix a/b.nix",
		"a a/b.nix result ./a":             "a/b.nix",
		"link.nix a.nix":                   "link.nix",
		"result":                           "result/b.nix",
		".hidden notes.txt":                ".hidden/h.nix notes.txt",
		root + "/a a":                      root + "/a/b.nix",
		"../" + filepath.Base(root) + "/a": "../" + filepath.Base(root) + "/a/b.nix",
	} {
		wantFound(t, paths, want)
	}
	for path, want := range map[string]string{"link.nix": "a.nix", "result": "a/b.nix", "jump/../b.nix": "a/b.nix"} {
		if files, _ := New().Find([]string{path}, nil); len(files) != 1 || files[0].Path != filepath.Join(root, want) {
			t.Errorf("Find(%s) = %v, want the path %s", path, files, want)
		}
	}
}

func TestFindReportsWhatItCannotTake(t *testing.T) {
	root := tree(t, "a.nix", "dangling.nix->nowhere", "open/b.nix", "open/locked/c.nix")
	must(t, syscall.Mkfifo("fifo.nix", 0o644))
	must(t, os.Chmod("open/locked", 0))
	t.Cleanup(func() { must(t, os.Chmod("open/locked", 0o755)) })
	if os.Geteuid() == 0 {
		must(t, os.Chmod(filepath.Dir(root), 0o755))
		must(t, syscall.Seteuid(65534))
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
	}
	files, errs := New().Find([]string{"missing", "fifo.nix", "a.nix", "dangling.nix", "open", "open"}, nil)
	want := "[dangling.nix: no such file or directory fifo.nix: not a regular file or a folder " +
		"missing: no such file or directory open/locked: permission denied]"
	if got := fmt.Sprint(errs); got != want {
		t.Errorf("errors = %s\nwant %s", got, want)
	}
	if got := shown(files); !slices.Equal(got, []string{"a.nix", "open/b.nix"}) {
		t.Errorf("files = %v", got)
	}
}

func TestSkipHoldsForNamedPathsToo(t *testing.T) {
	tree(t, "a.nix", "old.nix", "old/b.nix", "sub/old/c.nix", "sub/old.nix")
	files, _ := New().Find([]string{".", "old.nix", "old"}, func(abs string, isDir bool) bool {
		return isDir && filepath.Base(abs) == "old" || !isDir && filepath.Base(abs) == "old.nix"
	})
	if got := shown(files); !slices.Equal(got, []string{"a.nix"}) {
		t.Errorf("files = %v", got)
	}
}

func BenchmarkFindTree(b *testing.B) {
	tree(b, ".gitignore=*~\nresult\nresult-*\n/doc/*.html\n/pkgs/*/tmp/\n")
	for i := range 2000 {
		add(b, fmt.Sprintf("pkgs/%d/%d/default.nix", i%40, i))
	}
	for b.Loop() {
		New().Find([]string{"."}, nil)
	}
}

func BenchmarkFindOneFile(b *testing.B) {
	tree(b, ".git/", "pkgs/a/b/default.nix")
	for b.Loop() {
		New().Find([]string{"pkgs/a/b/default.nix"}, nil)
	}
}
