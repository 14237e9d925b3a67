package write

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tflint/cmd/tflint/internal/engine"
)

const (
	oldText, newText = "old\n", "the new text\n"
	nobody           = 65534
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// plan gives the unit that changes the named files in dir from oldText to newText.
func plan(dir string, names ...string) (unit engine.Unit) {
	for _, name := range names {
		unit = append(unit, engine.Change{Path: filepath.Join(dir, name), Before: oldText, After: newText})
	}
	return unit
}

// create makes the files, and returns their plan.
func create(tb testing.TB, dir string, names ...string) engine.Unit {
	tb.Helper()
	unit := plan(dir, names...)
	for _, change := range unit {
		must(tb, cmp.Or(os.MkdirAll(filepath.Dir(change.Path), 0o755), os.WriteFile(change.Path, []byte(oldText), 0o644)))
	}
	return unit
}

// wantFiles compares all that is in dir, temporary files included, with a list such as "a=old b=new".
func wantFiles(t *testing.T, dir, want string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		got = append(got, name+"="+cmp.Or(map[string]string{oldText: "old", newText: "new"}[string(text)], string(text)))
		return err
	}))
	if got := strings.Join(got, " "); got != want {
		t.Errorf("files are %.200s, want %s", got, want)
	}
}

func wantFailure(t *testing.T, outcome Outcome, name string, cause error) {
	t.Helper()
	if len(outcome.Failed) != 1 {
		t.Fatalf("%d units failed, want 1", len(outcome.Failed))
	}
	if f := outcome.Failed[0]; filepath.Base(f.Path) != name || !errors.Is(f.Err, cause) || strings.Contains(f.Err.Error(), "/") {
		t.Errorf("failure is %s: %v, want %s: %v", f.Path, f.Err, name, cause)
	}
}

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info
}

// unprivilegedDir gives a folder to a user for whom permissions hold, and acts as that user.
func unprivilegedDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if os.Geteuid() == 0 {
		must(t, cmp.Or(os.Chmod(filepath.Dir(dir), 0o755), os.Chown(dir, nobody, nobody), syscall.Seteuid(nobody)))
		t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
	}
	return dir
}

func TestKeepsModeEvenIfReadOnly(t *testing.T) {
	dir := unprivilegedDir(t)
	long := strings.Repeat("n", 255)
	unit := create(t, dir, "a", "b", long)
	modes := []fs.FileMode{0o444, 0o775, 0o600}
	for i, mode := range modes {
		must(t, os.Chmod(unit[i].Path, mode))
	}
	if outcome := Units(t.Context(), []engine.Unit{unit}); len(outcome.Written) != 1 {
		t.Fatalf("%+v", outcome)
	}
	wantFiles(t, dir, "a=new b=new "+long+"=new")
	for i, want := range modes {
		if got := stat(t, unit[i].Path).Mode(); got != want {
			t.Errorf("mode is %v, want %v", got, want)
		}
	}
}

func TestKeepsOwner(t *testing.T) {
	unit := create(t, t.TempDir(), "a")
	if os.Geteuid() == 0 {
		must(t, os.Chown(unit[0].Path, nobody, nobody))
	}
	before := stat(t, unit[0].Path)
	Units(t.Context(), []engine.Unit{unit})
	after := stat(t, unit[0].Path)
	if b, a := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t); a.Uid != b.Uid || a.Gid != b.Gid {
		t.Errorf("owner is %d:%d, want %d:%d", a.Uid, a.Gid, b.Uid, b.Gid)
	}
	if os.SameFile(before, after) {
		t.Error("the file was not replaced by a rename")
	}
}

func TestLeavesAnUnchangedFileUntouched(t *testing.T) {
	unit := create(t, t.TempDir(), "a")
	unit[0].After = oldText
	before := stat(t, unit[0].Path)
	Units(t.Context(), []engine.Unit{unit})
	if !os.SameFile(before, stat(t, unit[0].Path)) {
		t.Error("the file was replaced")
	}
}

func TestUnwritableFolderCostsItsUnitOnly(t *testing.T) {
	dir := unprivilegedDir(t)
	units := []engine.Unit{create(t, dir, "a", "locked/b"), create(t, dir, "c")}
	must(t, os.Chmod(dir+"/locked", 0o555))
	t.Cleanup(func() { must(t, os.Chmod(dir+"/locked", 0o755)) })
	wantFailure(t, Units(t.Context(), units), "b", fs.ErrPermission)
	wantFiles(t, dir, "a=old c=new locked/b=old")
}

func TestChangedSinceRead(t *testing.T) {
	for name, c := range map[string]struct {
		change func(path string) error
		want   string
	}{
		"same size":    {func(path string) error { return os.WriteFile(path, []byte("mine"), 0o644) }, "a=old b=mine"},
		"longer":       {func(path string) error { return os.WriteFile(path, []byte("longer"), 0o644) }, "a=old b=longer"},
		"removed":      {os.Remove, "a=old"},
		"now a link":   {func(path string) error { return cmp.Or(os.Remove(path), os.Symlink("a", path)) }, "a=old"},
		"now a FIFO":   {func(path string) error { return cmp.Or(os.Remove(path), syscall.Mkfifo(path, 0o644)) }, "a=old"},
		"now a folder": {func(path string) error { return cmp.Or(os.Remove(path), os.Mkdir(path, 0o755)) }, "a=old"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			unit := create(t, dir, "a", "b")
			must(t, c.change(unit[1].Path))
			wantFailure(t, Units(t.Context(), []engine.Unit{unit}), "b", errChanged)
			wantFiles(t, dir, c.want)
		})
	}
}

// commitAfter stages the files a, b and c, lets meddle at them, and commits, which must fail.
func commitAfter(t *testing.T, dir string, meddle func(files []*stagedFile) error) *Failure {
	t.Helper()
	tx := transaction{unit: create(t, dir, "a", "b", "c")}
	defer tx.discard()
	if failure := tx.stage(t.Context()); failure != nil {
		t.Fatal(failure.Err)
	}
	must(t, meddle(tx.files))
	failure := tx.commit()
	if failure == nil {
		t.Fatal("the commit went through")
	}
	return failure
}

func TestChangedWhileStaged(t *testing.T) {
	dir := t.TempDir()
	failure := commitAfter(t, dir, func(files []*stagedFile) error { return os.WriteFile(files[2].path, []byte("edited"), 0o644) })
	wantFailure(t, Outcome{Failed: []Failure{*failure}}, "c", errChanged)
	wantFiles(t, dir, "a=old b=old c=edited")
}

func TestFailedRenameRollsBack(t *testing.T) {
	dir := t.TempDir()
	failure := commitAfter(t, dir, func(files []*stagedFile) error { return os.Remove(files[2].next) })
	wantFailure(t, Outcome{Failed: []Failure{*failure}}, "c", fs.ErrNotExist)
	wantFiles(t, dir, "a=old b=old c=old")
}

func TestFailedRollBackIsTold(t *testing.T) {
	dir := t.TempDir()
	failure := commitAfter(t, dir, func(files []*stagedFile) error {
		return cmp.Or(os.Remove(files[2].next), os.Remove(files[0].backup))
	})
	if !strings.HasSuffix(failure.Err.Error(), "taken back from "+dir+"/a") {
		t.Errorf("error is %v", failure.Err)
	}
	wantFiles(t, dir, "a=new b=old c=old")
}

func TestRefusesTheNixStore(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("NIX_STORE_DIR", dir+"/store")
	wantFailure(t, Units(t.Context(), []engine.Unit{create(t, dir, "store/a"), create(t, dir, "stores/b")}), "a", errInStore)
	wantFiles(t, dir, "store/a=old stores/b=new")
}

func BenchmarkThousandFiles(b *testing.B) {
	dir := b.TempDir()
	var units []engine.Unit
	for i := range 1000 {
		units = append(units, create(b, dir, fmt.Sprintf("%d/default.nix", i)))
	}
	for b.Loop() {
		if outcome := Units(b.Context(), units); len(outcome.Written) != len(units) {
			b.Fatal(outcome.Failed)
		}
		for _, unit := range units {
			unit[0].Before, unit[0].After = unit[0].After, unit[0].Before
		}
	}
}
