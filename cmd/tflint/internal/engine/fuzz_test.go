package engine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tflint/corpus/testenv"
	"tflint/nixparse"
	"tflint/nixparse/scope"
	"tflint/rules"
	"tflint/rules/catalog"
)

var targets = []rules.Target{
	{Release: 2605},
	{Release: 2605, MovePins: true},
	{Release: 2411},
	{Release: 2411, MovePins: true},
	{Release: 2009},
	{Release: 2305},
	{Release: 2505, MovePins: true, CUDA: version("12.4")},
	{Release: catalog.Newest, Assumed: true},
}

func version(text string) catalog.Version {
	parsed, _ := catalog.ParseVersion(text)
	return parsed
}

// seeds holds the inputs of the corpus.
type seeds struct {
	trees []tree
	texts []string
}

func readSeeds(tb testing.TB) seeds {
	tb.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(tb), "corpus/cases/*/*.txtar"))
	if len(paths) == 0 {
		tb.Fatal("the corpus has no cases")
	}
	var s seeds
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		files := tree{}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".nix") && !strings.HasPrefix(file.Name, "want/") {
				files[file.Name], s.texts = string(file.Data), append(s.texts, string(file.Data))
			}
		}
		s.trees = append(s.trees, files)
	}
	return s
}

func (s seeds) mutant(c choices) (tree, rules.Target) {
	files, target := pick(&c, s.trees), pick(&c, targets)
	return mutate(files, &c, s.texts), target
}

func randomChoices(seed uint64) choices {
	random := rand.New(rand.NewPCG(seed, 0))
	c := make(choices, 4+random.IntN(48))
	for i := range c {
		c[i] = byte(random.Uint32())
	}
	return c
}

func FuzzFix(f *testing.F) {
	s := readSeeds(f)
	for seed := range uint64(500) {
		f.Add([]byte(randomChoices(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		files, target := s.mutant(data)
		if err := brokenPromise(t, files, target); err != nil {
			t.Fatalf("%v\nfor %+v and\n%s", err, target, files)
		}
	})
}

// brokenPromise fixes a tree twice, and returns what is wrong with the outcome.
func brokenPromise(tb testing.TB, files tree, target rules.Target) error {
	tb.Helper()
	fix := func(files tree) (Plan, error) {
		job := files.job()
		job.Settings, job.Workers = everyRule(target), 1
		plan := mustFix(tb, job)
		return plan, ourFault(plan)
	}
	first, err := fix(files)
	if err != nil || len(first.Units) == 0 {
		return err
	}
	for _, change := range slices.Concat(first.Units...) {
		was, _ := unboundNames(change.Before)
		now, err := unboundNames(change.After)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(now, func(name string) bool { return !slices.Contains(was, name) }); i >= 0 {
			return fmt.Errorf("`%s` is unbound in\n%s", now[i], change.After)
		}
	}
	fixed := files.after(first)
	second, err := fix(fixed)
	if err == nil && len(second.Units) > 0 {
		err = fmt.Errorf("a second run changes\n%sto\n%s", fixed, fixed.after(second))
	}
	return err
}

// ourFault returns a panic, or a fix that only the engine's own checks stopped.
func ourFault(plan Plan) error {
	if len(plan.Failures) > 0 {
		return plan.Failures[0].Err
	}
	for _, reason := range reasons(plan) {
		if strings.Contains(reason, "failed its check") || strings.Contains(reason, "bug in tflint") {
			return errors.New(reason)
		}
	}
	return nil
}

func unboundNames(source string) ([]string, error) {
	file, err := nixparse.Parse(source)
	if err != nil {
		return nil, err
	}
	var names []string
	scopes := scope.New(file)
	for _, ref := range scopes.References() {
		if scopes.Resolve(ref).Undefined() {
			names = append(names, scope.Name(ref))
		}
	}
	return names, nil
}
