// Package testenv finds what some of this module's tests need from the machine.
// A test skips where that is absent, except in CI, where it fails.
package testenv

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Program returns the path of the named program, such as nix-instantiate.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		unavailable(tb, name+" is not on PATH")
	}
	return path
}

// Root returns the folder that holds go.mod.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("no go.mod above the working directory")
	return ""
}

// Shared returns the path of name in the reference material, the folder shared beside the checkout.
func Shared(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		unavailable(tb, "../shared/"+name+" is absent")
	}
	return path
}

var treesFlag = flag.String("trees", "", "the folder of real trees that corpus/README.md lists; the default is $TFLINT_TREES")

// RealTree returns the path of a tree in the folder of real trees. Without that folder the test
// skips, in CI too, since the trees are far too large to keep there.
func RealTree(tb testing.TB, name string) string {
	tb.Helper()
	folder := cmp.Or(*treesFlag, os.Getenv("TFLINT_TREES"))
	if folder == "" {
		tb.Skip("needs the folder of real trees: pass -trees, or set TFLINT_TREES")
	}
	dir, err := filepath.Abs(filepath.Join(folder, name))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		tb.Fatalf("the folder of real trees lacks %s: %v", name, err)
	}
	return dir
}

func unavailable(tb testing.TB, cause string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatal(cause + ", and CI must run this test")
	}
	tb.Skip(cause)
}
