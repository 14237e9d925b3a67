package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/report"
	"tflint/cmd/tflint/internal/write"
)

type fixFlags struct {
	selection
	evaluation              evaluationFlags
	write, verify, exitZero bool
}

func (a *app) fixCommand() *cobra.Command {
	f := &fixFlags{}
	command := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Print the fixes as a diff, or write them",
		Long: `Print the fixes for every .nix file below the paths (default .) as a diff that
git apply takes. For -, read the standard input and print its whole new text.

Exit code: 0 with nothing to do or all fixed, 1 if a diff was printed or
findings remain, 2 on a wrong call or I/O error.`,
		RunE: func(command *cobra.Command, paths []string) error {
			if name := f.evaluation.firstGiven(); name != "" && !f.verify {
				return fmt.Errorf("--%s needs --write --verify; see also `tflint verify`", name)
			}
			if f.verify && (!f.write || f.readsStdin(paths)) {
				return errors.New("--verify needs --write and files; `tflint verify` verifies without writing")
			}
			return a.fix(command.Context(), f, paths)
		},
	}
	command.Flags().BoolVar(&f.write, "write", false, "write the fixes instead of printing a diff")
	command.Flags().BoolVar(&f.exitZero, "exit-zero", false, "exit 0 even if a diff is printed or findings\nremain, as a formatter would")
	f.addFlags(command)
	f.addFixFlags(command)
	f.sources.addTo(command)
	f.addStdinFlag(command)
	command.Flags().BoolVar(&f.verify, "verify", false, "write only if verification passes; takes\nthe flags of tflint verify")
	f.evaluation.addTo(command, &f.pkgs, true)
	return command
}

func (a *app) fix(ctx context.Context, f *fixFlags, paths []string) error {
	if err := f.evaluation.Validate(); err != nil {
		return err
	}
	if f.write && !f.readsStdin(paths) {
		return a.fixFiles(ctx, f, paths)
	}
	w, err := a.prepareFixes(&f.selection, paths)
	if err != nil {
		return err
	}
	plan, err := a.planFixes(ctx, &f.selection, w)
	if err != nil {
		return err
	}
	fixes := report.Fixes{Units: plan.Units, Applied: w.stdin != ""}
	switch {
	case w.stdin == "":
		fixes.ApplyIn = a.printDiff(w, plan)
	case len(plan.Units) == 0:
		a.echoStdin()
	default:
		a.answered = true
		a.stdout().Source(plan.Units[0][0].After) // the job has one file
	}
	return a.finishFix(f, w, plan, fixes)
}

// prepareFixes refuses a missing path outright, where check goes on without it: the files that
// were meant may be callers of the others.
func (a *app) prepareFixes(s *selection, paths []string) (*work, error) {
	w, err := a.prepare(s, paths)
	if err == nil && errors.Is(errors.Join(w.errs...), fs.ErrNotExist) {
		err = errors.Join(w.errs...)
	}
	return w, err
}

func (a *app) fixFiles(ctx context.Context, f *fixFlags, paths []string) error {
	ctx, stop := catchInterrupts(ctx)
	defer stop()
	w, err := a.prepareFixes(&f.selection, paths)
	if err != nil {
		return err
	}
	plan, err := a.planFixes(ctx, &f.selection, w)
	if err != nil {
		return nothingWritten(ctx, err)
	}
	if f.verify && (len(plan.Units) > 0 || f.evaluation.Paths) {
		passed, err := a.verifyPlan(ctx, &f.evaluation, w, plan, "text")
		if err != nil {
			return nothingWritten(ctx, err)
		}
		if !passed {
			a.exit = exitFindings
			a.stderr().Say("Verification failed, so nothing was written.")
			w.run(nil, plan.Failures)
			return errors.Join(w.errs...)
		}
	}
	outcome := write.Units(ctx, plan.Units)
	fixes := report.Fixes{Units: outcome.Written, Applied: true, Verified: f.verify, Unwritten: outcome.NotAttempted}
	for _, failed := range outcome.Failed {
		fixes.Unwritten = append(fixes.Unwritten, failed.Unit)
		w.errs = append(w.errs, fmt.Errorf("cannot write %s: %w", w.display(failed.Path), failed.Err))
	}
	err = a.finishFix(f, w, plan, fixes)
	if len(outcome.NotAttempted) > 0 && ctx.Err() != nil {
		err = errors.Join(err, fmt.Errorf("%w; the files under \"Not written\" are wholly old, and the others wholly new", context.Cause(ctx)))
	}
	return err
}

func nothingWritten(ctx context.Context, err error) error {
	return fmt.Errorf("%w; nothing was written", causeOf(ctx, err))
}

func (a *app) finishFix(f *fixFlags, w *work, plan engine.Plan, fixes report.Fixes) error {
	run := w.run(plan.Left, plan.Failures)
	run.Skipped = plan.Skipped
	if isPending := len(plan.Left) > 0 || len(plan.Units) > 0 && !fixes.Applied; isPending && !f.exitZero {
		a.exit = exitFindings
	}
	// What was written is told even if nobody reads stdout.
	if !a.readerLeft() || fixes.Applied && w.stdin == "" {
		a.stderr().FixSummary(run, fixes)
	}
	return errors.Join(w.errs...)
}
