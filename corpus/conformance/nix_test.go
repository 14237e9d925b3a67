package conformance

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/nixparse"
)

var (
	mutants = flag.Int("mutants", 100, "how many mutated files to compare with Nix")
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

// askNix runs nix-instantiate on source. The text is its output or, if it fails, its message.
func askNix(t *testing.T, source string, flags ...string) (verdict, string) {
	t.Helper()
	var stdout, stderr strings.Builder
	args := append([]string{"--store", "dummy://", "-"}, flags...)
	nix := exec.CommandContext(t.Context(), testenv.Program(t, "nix-instantiate"), args...)
	nix.Stdin, nix.Stdout, nix.Stderr = strings.NewReader(source), &stdout, &stderr
	err := nix.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return accepted, stdout.String()
	case !exited:
		t.Fatal(err)
	case !exit.Exited():
		return noAnswer, err.Error()
	case strings.Contains(stderr.String(), "error: undefined variable"):
		return undefined, stderr.String()
	}
	return refused, stderr.String()
}

// compare holds the parser and the resolver to Nix on one input, and says how that went.
func compare(t *testing.T, name, source string) (outcome string) {
	t.Helper()
	ours, file := ourVerdict(source)
	theirs, text := askNix(t, source, "--parse")
	if ours != theirs {
		if reason := versionDifference(source, file, theirs, text); reason != "" {
			return "older Nix " + reason
		}
		t.Errorf("%s: %s here, %s in Nix: %.300s\n%.3000q", name, ours, theirs, text, source)
		return "other verdict"
	}
	if ours == accepted {
		if _, grouped := askNix(t, parenthesised(file), "--parse"); !slices.Equal(words(grouped), words(text)) {
			t.Errorf("%s: Nix reads %.3000q as\n%.3000s\nbut with our grouping as\n%.3000s", name, source, text, grouped)
			return "other tree"
		}
	}
	return string(ours)
}

// words sorts the words of a tree as Nix prints it, since Nix 2.8 orders bindings and formals by
// their address in memory. The parentheses cling to the words, so the grouping still shows.
func words(printed string) []string {
	return slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(printed, ",", " ")))
}

// parenthesised puts parentheses around each expression. If the tree is right, they change nothing.
func parenthesised(file *nixparse.File) string {
	marks := map[int32]string{}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		attr, inAttr := n.Parent().(*nixparse.Attr)
		isName := inAttr && attr.Span() == n.Span() || file.Text(n) == "or"
		if _, isExpr := n.(nixparse.Expr); isExpr && !isName {
			marks[n.Span().Start] += "("
			marks[n.Span().End] = ")" + marks[n.Span().End]
		}
		return true
	})
	var out strings.Builder
	var done int32
	for _, offset := range slices.Sorted(maps.Keys(marks)) {
		out.WriteString(file.Source[done:offset] + marks[offset])
		done = offset
	}
	return out.String() + file.Source[done:]
}

func TestMutantsAgainstNix(t *testing.T) {
	var sources []string
	root := *tree
	if root == "" {
		root = testenv.Shared(t, "conformance/nix-lang/accept")
		for _, c := range syntaxCases(t) {
			sources = append(sources, c.Source)
		}
	}
	for _, path := range nixFiles(t, root) {
		sources = append(sources, read(t, path))
	}
	random, tally := rand.New(rand.NewPCG(*seed, 0)), map[string]int{}
	for i := range *mutants {
		tally[compare(t, fmt.Sprint("mutant ", i), mutate(random, sources[random.IntN(len(sources))]))]++
	}
	t.Log(tally)
}

// Random strings are made of the bytes that matter to escapes and indentation.
func TestStringValuesAgainstNix(t *testing.T) {
	bits := []string{" ", " ", "  ", "\n", "\n ", "\r", "\t", "'", "''", "$", "{", `\`, `''\`, `"`, "n", "x"}
	random := rand.New(rand.NewPCG(*seed, 0))
	var sources, ours, theirs []string
	for len(sources) < 5000 {
		quotes := []string{`"`, "''", "''"}[random.IntN(3)]
		body := make([]string, random.IntN(14))
		for i := range body {
			body[i] = bits[random.IntN(len(bits))]
		}
		source := quotes + strings.Join(body, "") + quotes
		if file, err := nixparse.Parse(source); err != nil {
			continue
		} else if literal, ok := file.Root.(*nixparse.String); ok {
			if value, constant := literal.Constant(); constant {
				sources, ours = append(sources, source), append(ours, value)
			}
		}
	}
	_, text := askNix(t, "[ "+strings.Join(sources, " ")+" ]", "--eval", "--strict", "--json")
	if err := json.Unmarshal([]byte(text), &theirs); err != nil || len(theirs) != len(ours) {
		t.Fatalf("%v: %.300s", err, text)
	}
	for i, source := range sources {
		if ours[i] != theirs[i] {
			t.Errorf("%q is %q here and %q in Nix", source, ours[i], theirs[i])
		}
	}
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
