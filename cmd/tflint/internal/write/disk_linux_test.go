package write

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"tflint/cmd/tflint/internal/engine"
)

// writeTooMuch writes a unit whose second file takes a megabyte.
func writeTooMuch(t *testing.T, dir string, cause error) {
	t.Helper()
	unit := create(t, dir, "a", "b")
	unit[1].After = strings.Repeat("x", 1<<20)
	wantFailure(t, Units(t.Context(), []engine.Unit{unit}), "b", cause)
	wantFiles(t, dir, "a=old b=old")
}

// The disk is a small tmpfs, mounted in namespaces that end with the child.
func TestFullDisk(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=512k"); err != nil {
			t.Skip(err)
		}
		writeTooMuch(t, dir, syscall.ENOSPC)
		return
	}
	cmd := child(t, t.TempDir())
	cmd.Args = append(cmd.Args, "-test.v")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("this system allows no private mount; TestFileSizeLimit covers a write cut short: %v\n%s", err, out)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestFileSizeLimit(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 512 << 10, Max: 512 << 10}))
		writeTooMuch(t, dir, syscall.EFBIG)
		return
	}
	if out, err := child(t, t.TempDir()).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
