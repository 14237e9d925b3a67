package corpus_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tflint/corpus/testenv"
)

// evaluator is one nix repl for the whole run. Unlike nix-instantiate it outlives any error
// in an expression, so thousands of questions cost one process and share one store.
// It answers through builtins.trace, which prints at once and without a prompt.
var evaluator struct {
	sync.Mutex
	cmd       *exec.Cmd
	input     io.WriteCloser
	pipe      *os.File
	output    *bufio.Reader
	questions int
}

const (
	answerMark = "@answer "
	endMark    = "@end"
	// patience ends a question that would otherwise hang every test.
	patience = 2 * time.Minute
)

func startEvaluator(t *testing.T) {
	t.Helper()
	must(t, dependOn("model", "probe.nix"))
	store := fmt.Sprintf("local?store=%[1]s/store&state=%[1]s/var&log=%[1]s/log", scratch)
	args := []string{"--extra-experimental-features", "nix-command", "repl", "--quiet", "--store", store}
	for option, value := range map[string]string{
		"substituters": "", //nolint:misspell // Nix's name for it.
		"sandbox":      "false", "build-users-group": "", "builders": "",
		"fsync-metadata": "false", "keep-build-log": "false", "max-jobs": "2", "system": "x86_64-linux",
	} {
		args = append(args, "--option", option, value)
	}
	cmd := exec.Command(testenv.Program(t, "nix"), args...)
	reader, writer, err := os.Pipe()
	must(t, err)
	cmd.Env, cmd.Stderr = childEnv(), writer
	evaluator.input, err = cmd.StdinPipe()
	must(t, errors.Join(err, cmd.Start(), writer.Close()))
	evaluator.cmd, evaluator.pipe, evaluator.output = cmd, reader, bufio.NewReader(reader)
}

func stopEvaluator() {
	if evaluator.cmd != nil {
		// It may be dead already, and how it ends says nothing of the tests.
		_ = evaluator.cmd.Process.Kill()
		_ = evaluator.cmd.Wait()
		_ = evaluator.pipe.Close()
		evaluator.cmd = nil
	}
}

// world is the model as one question sees it.
type world struct {
	release                   string
	cuda                      bool
	poisonCuda, fatalWarnings bool
}

func (w world) String() string {
	if w.cuda {
		return w.release + " with CUDA on"
	}
	return w.release + " with CUDA off"
}

// eval gives the value of expr as JSON, or Nix's error. The names of probe.nix are in scope,
// and relative paths start at dir.
func (w world) eval(t *testing.T, dir, expr string) (string, error) {
	t.Helper()
	probe := filepath.Join(testenv.Root(t), "corpus", "probe.nix")
	evaluator.Lock()
	defer evaluator.Unlock()
	if evaluator.cmd == nil {
		startEvaluator(t)
	}

	// Nix remembers a file by its path, so each question gets a new one.
	evaluator.questions++
	path := filepath.Join(dir, fmt.Sprintf(".question%d", evaluator.questions))
	question := fmt.Sprintf("with import %q { release = %q; cudaSupport = %t; poisonCuda = %t; fatalWarnings = %t; };\n%s\n",
		probe, w.release, w.cuda, w.poisonCuda, w.fatalWarnings, expr)
	must(t, os.WriteFile(path, []byte(question), 0o600))
	defer func() { must(t, os.Remove(path)) }()

	printed, err := converse(fmt.Sprintf("builtins.trace (%q + builtins.toJSON (import %q)) null", answerMark, path))
	if err != nil {
		stopEvaluator()
		t.Fatalf("nix repl: %v, asked\n%s\n%s", err, question, printed)
	}
	_, answer, answered := strings.Cut(printed, "trace: "+answerMark)
	if !answered {
		return "", errors.New(strings.TrimSpace(printed))
	}
	return strings.TrimSpace(answer), nil
}

// converse sends a line to the evaluator and returns all that it prints in return.
func converse(line string) (string, error) {
	if err := evaluator.pipe.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return "", err
	}
	if _, err := fmt.Fprintf(evaluator.input, "%s\nbuiltins.trace %q null\n", line, endMark); err != nil {
		return "", err
	}
	var printed strings.Builder
	for {
		next, err := evaluator.output.ReadString('\n')
		if err != nil || strings.HasSuffix(next, "trace: "+endMark+"\n") {
			return printed.String(), err
		}
		printed.WriteString(next)
	}
}

// value is eval for an expression that must evaluate.
func (w world) value(t *testing.T, dir, expr string) string {
	t.Helper()
	answer, err := w.eval(t, dir, expr)
	if err != nil {
		t.Fatalf("on %v, %s\n%v", w, expr, err)
	}
	return answer
}

// reaches tells whether, once built, a store path in the value of expr has the file below it.
func (w world) reaches(t *testing.T, dir, expr, file string) bool {
	t.Helper()
	return w.value(t, dir, fmt.Sprintf("reaches (%s) %q", expr, file)) == "true"
}

// wantParsed fails unless Nix parses the files and finds no undefined variable in them.
func wantParsed(t *testing.T, files tree) {
	t.Helper()
	// As the body of a function, a text is parsed and its names are bound, but nothing is evaluated.
	dir := files.mapNix(func(text string) string { return "_: " + text }).write(t)
	for _, path := range files.paths() {
		if _, err := (world{release: "legacy"}).eval(t, dir, fmt.Sprintf("builtins.typeOf (import %q)", filepath.Join(dir, path))); err != nil {
			t.Fatalf("Nix refuses the result: %v", err)
		}
	}
}
