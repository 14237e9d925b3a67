package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tflint/corpus/testenv"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tflint": main, "tflint-unprivileged": mainUnprivileged})
}

// mainUnprivileged lets a test meet file permissions, which root does not.
func mainUnprivileged() {
	const nobody = 65534
	if os.Geteuid() == 0 {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(nobody), syscall.Setuid(nobody)); err != nil {
			log.Fatal(err)
		}
	}
	main()
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: *update,
		Setup:         setUp,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"needs": needs,
			"write": writeFile,
		},
	})
}

func setUp(env *testscript.Env) error {
	for dir := env.WorkDir; strings.HasPrefix(filepath.Dir(dir), filepath.Clean(os.TempDir())); dir = filepath.Dir(dir) {
		_ = os.Chmod(dir, 0o755) // for tflint-unprivileged, whose scripts fail if this mattered
	}
	env.Values[testKey{}] = env.T()
	env.Vars = append(env.Vars,
		"HOME="+env.WorkDir, "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	return nil
}

// exits CODE PROGRAM ARG... runs a program and asserts its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// needs PROGRAM skips the script where the program is absent, and fails in CI.
func needs(ts *testscript.TestScript, _ bool, args []string) {
	testenv.Program(ts.Value(testKey{}).(testing.TB), args[0])
}

type testKey struct{}

// write FILE [COUNT*]TEXT... writes what txtar cannot hold. FILE and each TEXT take Go's escapes.
func writeFile(ts *testscript.TestScript, _ bool, args []string) {
	unescape := func(text string) string {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		return text
	}
	var text strings.Builder
	for _, part := range args[1:] {
		digits, rest, _ := strings.Cut(part, "*")
		count, err := strconv.Atoi(digits)
		if err != nil {
			count, rest = 1, part
		}
		text.WriteString(strings.Repeat(unescape(rest), count))
	}
	path := ts.MkAbs(unescape(args[0]))
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(text.String()), 0o644))
}
