// Package corpus_test judges the tflint command from outside, with real Nix. See README.md.
package corpus_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "record the sections findings, reasons and want/ of each case that keeps its promises")

// scratch holds what all tests share: the binary, the Nix store and an empty home.
var scratch string

func TestMain(m *testing.M) {
	code, err := runInScratch(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runInScratch(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "tflint-corpus-")
	if err != nil {
		return 0, err
	}
	// Nix refuses a store below a symbolic link.
	if scratch, err = filepath.EvalSymlinks(dir); err != nil {
		return 0, err
	}
	code := m.Run()
	stopEvaluator()
	return code, removeReadOnly(scratch)
}

// removeReadOnly removes a tree that holds a Nix store, whose folders are not writable.
func removeReadOnly(dir string) error {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// dependOn makes Go's test cache depend on files that only child processes read.
// The cache notices the files that the test process itself has looked at.
func dependOn(paths ...string) error {
	for _, path := range paths {
		err := filepath.WalkDir(path, func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// childEnv is the environment of child processes: none of the user's settings reach them.
func childEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "GIT_CONFIG_NOSYSTEM=1", "NO_COLOR=1"}
}
