package conformance

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/nixparse"
)

var (
	mutants = flag.Int("mutants", 150, "how many mutated files to compare with Nix")
	seed    = flag.Uint64("seed", 1, "the seed of the mutations")
	tree    = flag.String("tree", "", "the folder of Nix files to mutate (default: the conformance files)")
)

type verdict string

const (
	accepted  verdict = "accepted"
	undefined verdict = "undefined variable"
	refused   verdict = "refused"
	noAnswer  verdict = "no answer"
)

func ourVerdict(source string) (verdict, *nixparse.File) {
	file, err := nixparse.Parse(source)
	switch {
	case err != nil:
		return refused, nil
	case hasUndefined(file):
		return undefined, file
	}
	return accepted, file
}

// nixVerdict returns what nix-instantiate --parse makes of source, with its message.
func nixVerdict(t *testing.T, dir, source string) (verdict, string) {
	t.Helper()
	path := filepath.Join(dir, "input.nix")
	if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	nix := exec.CommandContext(t.Context(), testenv.Program(t, "nix-instantiate"), "--store", "dummy://", "--parse", path)
	nix.Stderr = &stderr
	err := nix.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return accepted, ""
	case !exited:
		t.Fatal(err)
	case !exit.Exited():
		return noAnswer, err.Error()
	case strings.Contains(stderr.String(), "error: undefined variable"):
		return undefined, stderr.String()
	}
	return refused, stderr.String()
}

func TestMutantsAgainstNix(t *testing.T) {
	root := *tree
	if root == "" {
		root = testenv.Shared(t, "conformance/nix-lang/accept")
	}
	paths, dir, random := nixFiles(t, root), t.TempDir(), rand.New(rand.NewPCG(*seed, 0))
	tally := map[string]int{}
	for range *mutants {
		path := paths[random.IntN(len(paths))]
		source := mutate(random, read(t, path))
		ours, file := ourVerdict(source)
		theirs, message := nixVerdict(t, dir, source)
		if ours == theirs {
			tally["both: "+string(ours)]++
		} else if reason := versionDifference(source, file, theirs, message); reason != "" {
			tally["older Nix: "+reason]++
		} else {
			t.Errorf("a mutant of %s is %s here and %s in Nix: %s\n%q", path, ours, theirs, message, source)
		}
	}
	t.Log(tally)
}

// versionDifference names the known way in which a Nix before 2.26 differs on this input, if there is one.
// The file is nil if it is refused here.
func versionDifference(source string, file *nixparse.File, theirs verdict, message string) string {
	switch {
	case theirs == noAnswer:
		return "crashes"
	case file == nil:
		if _, err := nixparse.Parse(source); strings.Contains(err.Error(), "cannot hold a NUL") {
			return "takes NUL in a string"
		}
	case theirs == refused && has(file, isPipe):
		return "has no pipes"
	case theirs == refused && strings.Contains(message, "already defined") && has(file, mergesLiteralDeeply(file)):
		return "merges literals one level deep"
	case theirs == undefined && strings.Contains(message, "variable 'break'"):
		return "has no break"
	case theirs == accepted && has(file, isEmptyInherit):
		return "ignores an inherit without names"
	}
	return ""
}

func has(file *nixparse.File, match func(nixparse.Node) bool) (found bool) {
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		found = found || match(n)
		return !found
	})
	return found
}

func isPipe(n nixparse.Node) bool {
	operation, ok := n.(*nixparse.Operation)
	return ok && (operation.Op == nixparse.PipeInto || operation.Op == nixparse.PipeFrom)
}

func isEmptyInherit(n nixparse.Node) bool {
	inherit, ok := n.(*nixparse.Inherit)
	return ok && inherit.From != nil && len(inherit.Names) == 0
}

// mergesLiteralDeeply matches a name in a set literal that merges with one outside that literal.
func mergesLiteralDeeply(file *nixparse.File) func(nixparse.Node) bool {
	deep := map[nixparse.Node]bool{}
	for _, names := range file.Merges {
		for _, name := range names[1:] {
			deep[name] = name.Parent().Parent().Span().Start > names[0].Span().Start
		}
	}
	return func(n nixparse.Node) bool { return deep[n] }
}
