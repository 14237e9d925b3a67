package verify

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/jobs"
	"tflint/rules"
)

// target is a value to evaluate, which may be a set of packages.
type target struct {
	jobs.Job
	origin origin
}

// origin says why a target is evaluated, and so what it means if it fails.
type origin uint8

const (
	implied origin = iota // an entry point, or a file for --pkgs
	named                 // by the user, so it must exist and evaluate
	guessed               // by us, so it is dropped unless it exists
)

// addTarget adds a job as it is, and if asked with CUDA off and on. Nix tells which of these apply.
func (v *verification) addTarget(job jobs.Job, from origin, bothWays bool) {
	v.targets = append(v.targets, target{job, from})
	if bothWays {
		for _, on := range []bool{false, true} {
			job.CUDASupport = &on
			v.targets = append(v.targets, target{job, from})
		}
	}
}

func (v *verification) addNamed(attr string, job jobs.Job, bothWays bool) (err error) {
	job.Name = cmp.Or(attr, job.Name)
	job.Path, err = splitAttr(attr)
	v.addTarget(job, named, bothWays)
	return err
}

// splitAttr splits an attribute path as Nix does: at each dot outside double quotes.
func splitAttr(attr string) ([]string, error) {
	if attr == "" {
		return nil, nil
	}
	path := []string{""}
	parts := strings.Split(attr, `"`)
	if len(parts)%2 == 0 {
		return nil, fmt.Errorf("the attribute path %s lacks a closing quote", attr)
	}
	for i, part := range parts {
		names := []string{part}
		if i%2 == 0 {
			names = strings.Split(part, ".")
		}
		path[len(path)-1] += names[0]
		path = append(path, names[1:]...)
	}
	return path, nil
}

// addEntries chooses the targets in the entry points, which have these names.
func (v *verification) addEntries(names []string, inNixpkgs bool) error {
	bothWays := v.opts.Paths || slices.ContainsFunc(v.changes, concernsCUDA)
	for _, attr := range v.opts.Attrs {
		if err := v.addNamed(attr, jobs.Job{Name: names[0]}, bothWays); err != nil {
			return err
		}
	}
	switch {
	case len(v.opts.Attrs) > 0:
	case inNixpkgs:
		v.addPackages(names[0])
	default:
		for i, name := range names {
			v.addTarget(jobs.Job{Name: name, File: i}, implied, bothWays)
		}
	}
	return nil
}

// addCalls makes each file a target of callPackage.
func (v *verification) addCalls() {
	for _, path := range v.inQuestion() {
		v.addTarget(jobs.Job{Name: v.display(path), Call: v.copy.Path(path)}, implied, true)
	}
}

// inQuestion returns the changed files, and with --paths all others that may hold a dead path.
func (v *verification) inQuestion() []string {
	var paths []string
	for _, change := range v.changes {
		paths = append(paths, change.Path)
	}
	if v.opts.Paths {
		paths = append(paths, v.cudaFiles()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// cudaFiles returns those of the run's files that name a CUDA package, be they fixed or not.
func (v *verification) cudaFiles() []string {
	return slices.DeleteFunc(slices.Clone(v.opts.Files), func(path string) bool {
		text, _ := os.ReadFile(path) // the engine has reported a file that cannot be read
		return !hasAny(string(text), "cudaPackages", "cudatoolkit", "cuda_", "cudnn", "nccl")
	})
}

func hasAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func namesCUDA(code string) bool { return hasAny(code, "cuda", "Cuda", "CUDA", "cudnn", "nccl") }

// concernsCUDA reports whether a switch for CUDA may bear on a change.
func concernsCUDA(change engine.Change) bool {
	return namesCUDA(change.Before) || namesCUDA(change.After)
}

func isMigration(change engine.Change) bool { return hasFix(change, rules.Migration) }

func hasFix(change engine.Change, class rules.Class) bool {
	for rule := range change.Fixed {
		if rule.Class == class {
			return true
		}
	}
	return false
}

// checkArguments refuses an argument that no function on the way to a target takes, since Nix drops it in silence.
func (v *verification) checkArguments(ctx context.Context) error {
	unused := v.opts.argumentNames()
	if len(unused) == 0 {
		return nil
	}
	var inspections []jobs.Job
	for i := range max(1, len(v.entry.Files)) {
		inspections = append(inspections, jobs.Job{File: i, Name: "the entry point", Inspect: true})
	}
	for _, t := range v.targets {
		if t.origin == named && t.CUDASupport == nil {
			for i := range t.Path {
				inspections = append(inspections, jobs.Job{Name: t.Name, Path: t.Path[:i+1], Inspect: true})
			}
		}
	}
	answers, err := jobs.NewSession(v.nix, v.entry, func() {}).Evaluate(ctx, inspections)
	if err != nil {
		return err
	}
	for _, answer := range answers {
		if answer.Kind == jobs.Failed {
			return nil // It may take anything, and its error will be reported.
		}
		unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(answer.Takes, name) })
	}
	if len(unused) > 0 {
		return fmt.Errorf("the entry point takes no argument %s, so Nix would ignore it", someOf(unused))
	}
	return nil
}
