// Package verify shows what a plan of fixes does to derivations. It has the user's Nix
// instantiate a scratch copy of the project before and after the changes, and compares the results.
package verify

import (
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
	nix          *nix.Nix
	proof        proof

	// These belong to the start that is being evaluated.
	copy    *scratch.Copy
	entry   jobs.Entry
	targets []target

	// done and total count evaluations, for Options.Progress, which was last called at told.
	done, total int
	told        time.Time
}

// findings are what one start shows.
type findings struct {
	start   start
	results []Result
	// unfulfilled are the attributes that the user named, and that give no derivation after the changes.
	unfulfilled []string
	triedCUDA   bool
	// empty says why there is nothing to compare, if that is so.
	empty error
}

func (v *verification) run(ctx context.Context, dir string) (Report, error) {
	if err := v.open(ctx, dir); err != nil {
		return Report{}, err
	}
	var all []findings
	for i, start := range v.starts() {
		found := findings{start: start}
		if err := v.prepare(ctx, start); err != nil && (i == 0 || ctx.Err() != nil) {
			return Report{}, err
		} else if err != nil {
			// The files beside this flake may prove enough.
			found.empty, found.results = err, []Result{{Attr: start.String(), Outcome: Failing, Error: err.Error()}}
		} else if err := v.evaluateStart(ctx, &found); err != nil {
			return Report{}, err
		}
		all = append(all, found)
	}
	// With nothing to compare, the call was wrong.
	if !slices.ContainsFunc(all, func(f findings) bool { return f.empty == nil }) {
		return Report{}, all[0].empty
	}
	return v.report(all), nil
}

// open starts Nix's store, and marks the fixed files.
func (v *verification) open(ctx context.Context, dir string) (err error) {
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
	v.proof, err = newProof(v.changes)
	return err
}

// evaluateStart compares both sides of the start that was prepared.
func (v *verification) evaluateStart(ctx context.Context, found *findings) error {
	if err := v.checkArguments(ctx); err != nil {
		return err
	}
	before, after, traced, err := v.evaluateBoth(ctx)
	if err != nil {
		return err
	}
	attributes, err := v.attributes(before, after, found)
	if err != nil {
		return err
	}
	if found.results, err = v.compare(ctx, attributes, before, after); err != nil {
		return err
	}
	if err := v.examine(ctx, found.results); err != nil {
		return err
	}
	return v.prove(ctx, attributes, found.results, traced)
}

func (v *verification) report(all []findings) Report {
	report := Report{ChangedFiles: len(v.changes), EquivalentOnly: !slices.ContainsFunc(v.changes, isMigration), opts: v.opts}
	for _, found := range all {
		for _, result := range found.results {
			// A flake often has the same names as the files beside it.
			if len(all) > 1 && len(found.start.flakes) > 0 && result.Attr != found.start.String() {
				result.Attr = found.start.String() + "#" + result.Attr
			}
			report.Results = append(report.Results, result)
		}
		report.unfulfilled = append(report.unfulfilled, found.unfulfilled...)
		report.triedCUDA = report.triedCUDA || found.triedCUDA
	}
	for i, change := range v.changes {
		switch v.proof.evidence[i] {
		case unread:
			report.Unread = append(report.Unread, v.display(change.Path))
		case switchedOff:
			report.SwitchedOff = append(report.SwitchedOff, v.display(change.Path))
		case proven:
		}
		// A mere caller is no proof of the fix that changed it.
		if len(change.Fixed) > 0 {
			report.best = max(report.best, v.proof.evidence[i])
		}
	}
	slices.Sort(report.Unread)
	slices.Sort(report.SwitchedOff)
	report.hasNoCUDA = v.opts.Paths && len(report.Results) == 0 && len(v.cudaFiles()) == 0
	return report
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
