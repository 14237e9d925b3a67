package write

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"tflint/cmd/tflint/internal/engine"
)

// childDir names the variable that tells a test that it is the child, and where to write.
const childDir = "TFLINT_TEST_WRITE_DIR"

// child prepares to run the current test in a process of its own.
func child(t *testing.T, dir string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childDir+"="+dir, "GORACE=atexit_sleep_ms=0")
	return cmd
}

const pairCount = 100

func pairNames(i int) []string { return []string{strconv.Itoa(i) + "-a", strconv.Itoa(i) + "-b"} }

// flipUntilInterrupted writes pairs of files from old to new and back, and ends
// by printing how many it has left new.
func flipUntilInterrupted(t *testing.T, dir string) {
	t.Helper()
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	defer stop()
	var units []engine.Unit
	for i := range pairCount {
		units = append(units, plan(dir, pairNames(i)...))
	}
	left := 0
	for deadline := time.Now().Add(time.Minute); ctx.Err() == nil && time.Now().Before(deadline); {
		outcome := Units(ctx, units)
		if len(outcome.Written)+len(outcome.NotAttempted) != pairCount {
			t.Fatal(outcome.Failed)
		}
		for _, unit := range outcome.Written {
			left += map[string]int{newText: 1, oldText: -1}[unit[0].After]
			for i := range unit {
				unit[i].Before, unit[i].After = unit[i].After, unit[i].Before
			}
		}
	}
	must(t, os.WriteFile(dir+"/count", fmt.Append(nil, left), 0o644))
}

// signalWhileWriting returns the folder in which a child got the signal, and the texts of each pair.
func signalWhileWriting(t *testing.T, sig os.Signal) (dir string, pairs [][2]string) {
	t.Helper()
	dir = t.TempDir()
	for i := range pairCount {
		create(t, dir, pairNames(i)...)
	}
	cmd := child(t, dir)
	must(t, cmd.Start())
	for deadline := time.Now().Add(time.Minute); len(temporaries(t, dir)) == 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the child never wrote", cmd.Process.Kill())
		}
	}
	must(t, cmd.Process.Signal(sig))
	if err := cmd.Wait(); (err == nil) != (sig == os.Interrupt) {
		t.Fatalf("the child ended with %v", err)
	}
	for i := range pairCount {
		a, errA := os.ReadFile(filepath.Join(dir, pairNames(i)[0]))
		b, errB := os.ReadFile(filepath.Join(dir, pairNames(i)[1]))
		must(t, cmp.Or(errA, errB))
		pairs = append(pairs, [2]string{string(a), string(b)})
	}
	return dir, pairs
}

func temporaries(t *testing.T, dir string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, tempPattern))
	must(t, err)
	return names
}

func TestCtrlCLeavesEveryUnitWhole(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		flipUntilInterrupted(t, dir)
		return
	}
	dir, pairs := signalWhileWriting(t, os.Interrupt)
	written := 0
	for _, pair := range pairs {
		if pair == [2]string{newText, newText} {
			written++
		} else if pair != [2]string{oldText, oldText} {
			t.Errorf("a unit is %q", pair)
		}
	}
	if told, _ := os.ReadFile(dir + "/count"); string(told) != strconv.Itoa(written) {
		t.Errorf("%d units are new, but the outcome says %s", written, told)
	}
	if left := temporaries(t, dir); left != nil {
		t.Errorf("%v remain", left)
	}
}

func TestKillLeavesEveryFileWhole(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		flipUntilInterrupted(t, dir)
		return
	}
	_, pairs := signalWhileWriting(t, os.Kill)
	for _, pair := range pairs {
		for _, text := range pair {
			if text != oldText && text != newText {
				t.Errorf("a file holds %q", text)
			}
		}
	}
}
