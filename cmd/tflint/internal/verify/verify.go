// Package verify shows what a plan of fixes does to derivations. It has the user's Nix
// instantiate a scratch copy of the project before and after the changes, and compares the results.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/git"
	"tflint/cmd/tflint/internal/nix"
	"tflint/cmd/tflint/internal/verify/jobs"
	"tflint/cmd/tflint/internal/verify/scratch"
)

// Run evaluates both sides of the plan. It writes nothing to the project and builds nothing.
// When ctx ends, so does Nix, and the scratch files are gone before Run returns.
func Run(ctx context.Context, opts Options, plan engine.Plan) (report Report, err error) {
	if err := opts.Validate(); err != nil {
		return Report{}, err
	}
	if opts.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, opts.Timeout, fmt.Errorf("timed out after %s (--timeout)", opts.Timeout))
		defer cancel()
	}
	dir, err := os.MkdirTemp("", "tflint-nix-")
	if err != nil {
		return Report{}, fmt.Errorf("making a scratch folder: %w", err)
	}
	defer func() {
		if removal := scratch.Remove(dir); removal != nil {
			err = errors.Join(err, fmt.Errorf("removing the scratch folder: %w", removal))
		}
	}()

	v := &verification{opts: opts, changes: slices.Concat(plan.Units...)}
	report, err = v.run(ctx, dir)
	// Whatever went wrong with a Nix that was being killed is beside the point.
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		err = cause
	}
	return report, err
}

// verification is the state of one Run.
type verification struct {
	opts    Options
	changes []engine.Change
	// workDir is the working directory, and dir the scratch folder, with links resolved.
	workDir, dir string

	nix     *nix.Nix
	copy    *scratch.Copy
	entry   jobs.Entry
	targets []target
	// done and total count evaluations, for Options.Progress, which was last called at told.
	done, total int
	told        time.Time
}

func (v *verification) run(ctx context.Context, dir string) (Report, error) {
	if err := v.prepare(ctx, dir); err != nil {
		return Report{}, err
	}
	if err := v.checkArguments(ctx); err != nil {
		return Report{}, err
	}
	before, after, err := v.evaluateBoth(ctx)
	if err != nil {
		return Report{}, err
	}
	attributes, unfulfilled, err := v.attributes(before, after)
	if err != nil {
		return Report{}, err
	}
	report := Report{
		ChangedFiles: len(v.changes), EquivalentOnly: !slices.ContainsFunc(v.changes, isMigration), opts: v.opts, unfulfilled: unfulfilled,
	}
	for i, t := range v.targets {
		kind := after.values[i].Kind
		report.triedCUDA = report.triedCUDA || t.CUDASupport != nil && *t.CUDASupport && (kind == jobs.Package || kind == jobs.Set)
	}
	if report.Results, err = v.compare(ctx, attributes, before, after); err != nil {
		return Report{}, err
	}
	if err := v.examine(ctx, report.Results); err != nil {
		return Report{}, err
	}
	if err := v.prove(ctx, attributes, &report); err != nil {
		return Report{}, err
	}
	return report, nil
}

// prepare starts Nix's store and makes the copy.
func (v *verification) prepare(ctx context.Context, dir string) (err error) {
	if v.workDir, err = resolve("."); err != nil {
		return err
	}
	if v.dir, err = resolve(dir); err != nil {
		return err
	}
	config := nix.Config{
		Scratch: filepath.Join(v.dir, "nix"), Store: v.store(), AllowIFD: v.opts.AllowIFD, Env: git.EnvironOutsideHook(),
	}
	if err := os.Mkdir(config.Scratch, 0o700); err != nil {
		return err
	}
	if v.nix, err = nix.Open(ctx, config); err != nil {
		return err
	}
	switch {
	case len(v.opts.Flakes) > 0:
		return v.prepareFlake(ctx, v.opts.Flakes)
	case v.opts.Pkgs != "" || v.opts.File != "":
		return v.prepareFiles(ctx, []string{cmp.Or(v.opts.Pkgs, v.opts.File)})
	}
	files, flake := v.discover()
	if flake == "" {
		return v.prepareFiles(ctx, files)
	}
	flakes := []string{flake}
	if len(v.opts.Attrs) > 0 {
		flakes = nil
	}
	for _, attr := range v.opts.Attrs {
		flakes = append(flakes, flake+"#"+attr)
	}
	return v.prepareFlake(ctx, flakes)
}

// resolve makes a path absolute and follows its links.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// display spells a path of the user's for a message.
func (v *verification) display(path string) string {
	if short, err := filepath.Rel(v.workDir, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}
