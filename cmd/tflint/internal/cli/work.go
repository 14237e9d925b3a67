package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/config"
	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/report"
	"tflint/cmd/tflint/internal/target"
	"tflint/cmd/tflint/internal/walk"
	"tflint/rules/catalog"
)

// work is a job for the engine, with all that is needed to report on it.
type work struct {
	job     engine.Job
	dir     string // the working folder, resolved
	walker  *walk.Walker
	resolve *resolver
	// shown holds the files that were named otherwise than from the working folder.
	shown   map[string]string
	targets []report.Target
	// stdin is the path that the standard input stands for, if it was read.
	stdin string
	// errs are the paths that could not be handled. The run goes on without them.
	errs []error
}

// prepare finds the files that the arguments name, or reads the standard input.
func (a *app) prepare(s *selection, paths []string) (*work, error) {
	paceCollector()
	w, err := newWork(s)
	if err != nil {
		return nil, err
	}
	if s.readsStdin(paths) {
		if slices.ContainsFunc(paths, func(path string) bool { return path != "-" }) {
			return nil, errors.New("the standard input cannot be mixed with paths; pass - alone")
		}
		if err := a.readStdin(); err != nil {
			return nil, err
		}
		name := cmp.Or(s.stdinName, "<stdin>")
		if w.stdin = name; !filepath.IsAbs(name) {
			w.stdin = filepath.Join(w.dir, name)
		}
		w.stdin = walk.ResolveLinks(w.stdin)
		w.job.Unsaved = map[string]string{w.stdin: a.input}
		return w, w.takeOne(w.stdin, filepath.Clean(name))
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var files []walk.File
	files, w.errs = w.walker.Find(paths, w.resolve.configs.Excluded)
	if len(files) == 0 && len(w.errs) > 0 {
		return nil, errors.Join(w.errs...)
	}
	return w, w.take(files, paths)
}

func newWork(s *selection) (*work, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working folder: %w", err)
	}
	w := &work{dir: dir, walker: walk.New()}
	configs, err := config.NewFinder(s.configFile, dir, w.walker, w.display)
	if err != nil {
		return nil, err
	}
	w.resolve = &resolver{
		flags: s.Options, facts: s.pkgs.facts, configs: configs, targets: &target.Finder{Walker: w.walker},
		byDir: map[string]*folder{}, shared: map[folderKey]*folder{},
	}
	w.job = engine.Job{
		Settings:         w.resolve.settings,
		Excluded:         func(path string) bool { return configs.Excluded(path, false) },
		InputRelease:     new(target.Locks).InputRelease,
		Display:          w.display,
		IncludeGenerated: s.includeGenerated,
		EquivalentOnly:   s.equivalentOnly,
	}
	if s.pkgs.facts != nil {
		w.job.Learn = s.pkgs.tree.Learn
	}
	return w, nil
}

// takeOne makes a file that need not exist on disk the job, unless it is excluded.
func (w *work) takeOne(path, shown string) error {
	if w.job.Excluded(path) {
		return w.take(nil, nil)
	}
	return w.take([]walk.File{{Path: path, Shown: shown}}, []string{filepath.Dir(path)})
}

// take makes the files the job. Its error is a fault in their settings.
func (w *work) take(files []walk.File, named []string) error {
	w.job.Project = func(path string) engine.Project { return w.walker.Project(path, named) }
	w.job.Files = make([]string, len(files))
	w.shown = map[string]string{}
	for i, file := range files {
		w.job.Files[i] = file.Path
		if !abspath.Holds(w.dir, file.Path) || abspath.Below(w.dir, file.Path) != file.Shown {
			w.shown[file.Path] = file.Shown
		}
	}
	paths := w.job.Files
	if len(paths) == 0 {
		// A run with no files still names a target, and still refuses a broken configuration.
		paths = []string{filepath.Join(w.dir, "default.nix")}
	}
	index := map[target.Found]int{}
	for _, path := range paths {
		f := w.resolve.folderOf(path)
		if f.err != nil {
			return f.err
		}
		if _, ok := index[f.found]; !ok {
			index[f.found] = len(w.targets)
			w.targets = append(w.targets, report.Target{Release: f.found.Release, Assumed: f.found.Assumed, FromNix: w.resolve.facts != nil, Source: f.found.Source})
		}
		w.targets[index[f.found]].Files++
	}
	slices.SortStableFunc(w.targets, func(a, b report.Target) int { return b.Files - a.Files })
	return nil
}

// display spells a path as it was named, else from the working folder, unless that is longer.
func (w *work) display(path string) string {
	if shown, ok := w.shown[path]; ok {
		return shown
	}
	if rel, err := filepath.Rel(w.dir, path); err == nil && len(rel) <= len(path) {
		return rel
	}
	return path
}

// fromRoot spells a path from the root of its repository, and outside of one as display does.
func (w *work) fromRoot(path string) string {
	if root := w.walker.Repository(abspath.Parent(path)); root != "" {
		return abspath.Below(root, path)
	}
	return w.display(path)
}

// run notes the failures, and gives what the printers need.
func (w *work) run(reports []engine.Report, failures []engine.Failure) *report.Run {
	for _, failure := range failures {
		w.errs = append(w.errs, w.describe(failure))
	}
	return &report.Run{
		Reports: reports, Files: len(w.job.Files) - len(failures), Failed: len(w.errs),
		Targets: w.targets, Display: w.display, FromRoot: w.fromRoot,
		ReleaseOf: func(path string) catalog.Release { return w.resolve.folderOf(path).found.Release },
	}
}

// describe names the file once. The report of a bug holds a stack, whose lines stay lines.
func (w *work) describe(failure engine.Failure) error {
	cause := failure.Err
	if pathErr, ok := cause.(*fs.PathError); ok && pathErr.Path == failure.Path { //nolint:errorlint // a wrapper's words must stay
		cause = pathErr.Err
	}
	first, stack, _ := strings.Cut(cause.Error(), "\n")
	lines := []error{fmt.Errorf("%s: %s", w.display(failure.Path), first)}
	for line := range strings.Lines(stack) {
		lines = append(lines, errors.New("  "+strings.TrimSpace(line)))
	}
	return errors.Join(lines...)
}
