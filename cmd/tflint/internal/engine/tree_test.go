package engine

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"tflint/rules"
)

// root is where the trees of these tests pretend to lie.
const root = "/tflint-test/"

// tree is a project in memory: the text of each file, by its path below root.
type tree map[string]string

// job returns a job that runs every rule on every file of the tree, for nixpkgs 26.05.
func (files tree) job() *Job {
	unsaved := make(map[string]string, len(files))
	for name, text := range files {
		unsaved[root+name] = text
	}
	job := jobFor(root, slices.Sorted(maps.Keys(unsaved)))
	job.Unsaved = unsaved
	return job
}

func jobFor(dir string, paths []string) *Job {
	return &Job{
		Files:    paths,
		Settings: everyRule(rules.Target{Release: 2605}),
		Project:  func(string) Project { return Project{Root: dir, Files: func() []string { return paths }} },
		Display:  func(path string) string { return strings.TrimPrefix(path, dir) },
	}
}

func everyRule(target rules.Target) func(string) Settings {
	settings := Settings{Target: target, Rules: rules.All()}
	return func(string) Settings { return settings }
}

// after returns the tree with a plan's changes made.
func (files tree) after(plan Plan) tree {
	changed := maps.Clone(files)
	for _, change := range slices.Concat(plan.Units...) {
		changed[strings.TrimPrefix(change.Path, root)] = change.After
	}
	return changed
}

func (files tree) String() string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		out.WriteString("-- " + name + " --\n" + strings.TrimSuffix(files[name], "\n") + "\n")
	}
	return out.String()
}

func mustCheck(tb testing.TB, job *Job) Result {
	tb.Helper()
	result, err := Check(tb.Context(), job)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func mustFix(tb testing.TB, job *Job) Plan {
	tb.Helper()
	plan, err := Fix(tb.Context(), job)
	if err != nil {
		tb.Fatal(err)
	}
	return plan
}

// reasons returns why fixes were declined.
func reasons(plan Plan) []string {
	var all []string
	for _, report := range plan.Left {
		for _, finding := range report.Findings {
			if finding.Declined != "" {
				all = append(all, finding.Declined)
			}
		}
	}
	return all
}
