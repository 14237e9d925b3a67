package lsp

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"tflint/corpus/testenv"
)

// serverVariable holds the path of the test binary, which is the server wherever it is set.
const serverVariable = "TFLINT_TEST_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverVariable) == "" {
		os.Exit(m.Run())
	}
	if err := Serve(context.Background(), os.Stdin, os.Stdout, "test", jobFor); err != nil {
		log.Fatal(err)
	}
}

func TestNeovim(t *testing.T) {
	dir := project(t, "two.nix", twoFindings, "callee.nix", callee, "caller.nix", caller)
	script, err := filepath.Abs("testdata/session.lua")
	must(t, err)
	server, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, testenv.Program(t, "nvim"), "--headless", "--clean", "-n", "-S", script)
	cmd.Dir = dir
	home := t.TempDir()
	cmd.Env = append(os.Environ(), serverVariable+"="+server, "GORACE=atexit_sleep_ms=0",
		"XDG_CACHE_HOME="+home, "XDG_DATA_HOME="+home, "XDG_STATE_HOME="+home)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, want := range map[string]string{
		"two.nix":    "{ lib, stdenv }:\r\n[ \"😀é\" lib.id\r\n  lib.max\r\n  lib.const ]\r\n",
		"callee.nix": fixedCallee,
		"caller.nix": fixedCaller,
	} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
}
