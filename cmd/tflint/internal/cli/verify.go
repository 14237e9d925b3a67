package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify"
)

// evaluationFlags say what verification evaluates.
type evaluationFlags struct {
	verify.Options
	set *pflag.FlagSet
}

// addTo adds the flags to verify, or else to fix, whose help leaves them out.
func (e *evaluationFlags) addTo(command *cobra.Command, pkgs *pkgsFlag, forFix bool) {
	e.Writes = forFix
	command.PreRun = func(_ *cobra.Command, paths []string) { e.Named = paths }
	pkgs.evaluation = &e.Options
	e.set = pflag.NewFlagSet("", pflag.ContinueOnError)
	e.set.SortFlags = false
	e.set.StringVar(&e.File, "file", "", "evaluate this `FILE` (default: default.nix,\nshell.nix or the flake)")
	e.set.StringArrayVarP(&e.Attrs, "attr", "A", nil, "evaluate this `ATTR` of the file; may be\nrepeated (default: every top-level package)")
	e.set.Func("arg", "pass `NAME EXPR` to the file or nixpkgs", addArg(&e.Args))
	e.set.Func("argstr", "pass `NAME TEXT` as a string", addArg(&e.ArgStrs))
	e.set.StringArrayVar(&e.Flakes, "flake", nil, "evaluate the flake output `DIR#ATTR`; may be\nrepeated")
	e.set.BoolVar(&e.Strict, "strict", false, "fail if any fixed file is unproven")
	e.set.BoolVar(&e.Paths, "paths", false, "fail on any dead CUDA path, even with nothing\nto fix")
	e.set.StringVar(&e.Store, "store", "", "the Nix store's `URL` (default: Nix's own, or\na throwaway one)")
	e.set.Func("timeout", "give up after this `TIME`, such as 90s or 10m", e.setTimeout)
	e.set.BoolVar(&e.AllowIFD, "allow-ifd", false, "allow import from derivation, which builds")
	e.set.VisitAll(func(flag *pflag.Flag) { flag.Hidden = forFix })
	command.Flags().AddFlagSet(e.set)
}

func (e *evaluationFlags) setTimeout(text string) (err error) {
	if e.Timeout, err = time.ParseDuration(text); err != nil {
		e.Timeout, err = time.ParseDuration(text + "s") // Nix counts in seconds
	}
	if err != nil || e.Timeout < 0 {
		return fmt.Errorf("%q is not a time; write seconds, or as in 90s or 10m", text)
	}
	return nil
}

func addArg(to *[]verify.Arg) func(string) error {
	return func(pair string) error {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return errors.New("takes a name and a value")
		}
		*to = append(*to, verify.Arg{Name: name, Value: value})
		return nil
	}
}

// joinArgPairs turns Nix's --arg NAME VALUE into --arg=NAME=VALUE, since a flag of ours takes
// one word.
func joinArgPairs(args []string) []string {
	joined := []string{} // never nil, which cobra takes for os.Args
	for len(args) > 0 && args[0] != "--" {
		if (args[0] == "--arg" || args[0] == "--argstr") && len(args) > 2 && !strings.Contains(args[1], "=") {
			joined, args = append(joined, strings.Join(args[:3], "=")), args[3:]
		} else {
			joined, args = append(joined, args[0]), args[1:]
		}
	}
	return append(joined, args...)
}

// firstGiven returns the name of one of these flags that the user gave, or "".
func (e *evaluationFlags) firstGiven() (name string) {
	e.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && name == "" {
			name = flag.Name
		}
	})
	return name
}

type verifyFlags struct {
	selection
	evaluation evaluationFlags
	format     *choice
}

func (a *app) verifyCommand() *cobra.Command {
	f := &verifyFlags{format: newChoice("text", "json")}
	command := &cobra.Command{
		Use:   "verify [PATH...]",
		Short: "Have Nix show what the fixes do to the derivations",
		Long: `Apply the fixes to a scratch copy, instantiate before and after with your Nix,
and compare the derivations. Nothing is built, and your files stay as they are.
Paths into CUDA packages that lead nowhere are reported too.

Exit code: 0 if it passes, 1 if the fixes do harm or nothing proves them, 2 on
a wrong call, an I/O error or without Nix.`,
		Example: `  tflint verify --file release.nix -A tensorflow pkgs
  tflint verify --pkgs ~/nixpkgs pkgs/tensorflow
  tflint verify --flake .#tensorflow
  tflint verify --paths`,
		RunE: func(command *cobra.Command, paths []string) error { return a.verify(command.Context(), f, paths) },
	}
	command.Flags().SortFlags = false
	f.evaluation.addTo(command, &f.pkgs, false)
	command.Flags().Var(f.format, "format", "`FORMAT` of the output: text or json")
	completeWith(command, "format", f.format.complete)
	f.addFlags(command)
	f.addFixFlags(command)
	f.sources.addTo(command)
	return command
}

func (a *app) verify(ctx context.Context, f *verifyFlags, paths []string) error {
	if f.readsStdin(paths) {
		return errors.New("verify needs files on disk; it cannot read the standard input")
	}
	if err := f.evaluation.Validate(); err != nil {
		return err
	}
	w, err := a.prepareFixes(&f.selection, paths)
	if err != nil {
		return err
	}
	plan, err := a.planFixes(ctx, &f.selection, w)
	if err != nil {
		return err
	}
	ctx, stop := catchInterrupts(ctx)
	defer stop()
	passed, err := a.verifyPlan(ctx, &f.evaluation, w, plan, f.format.value)
	if err != nil {
		return causeOf(ctx, err)
	}
	if !passed {
		a.exit = exitFindings
	}
	run := w.run(plan.Left, plan.Failures)
	if !a.readerLeft() && f.format.value == "text" {
		a.stderr().VerifySummary(run)
	}
	return errors.Join(w.errs...)
}

// verifyPlan evaluates the plan and prints the results.
func (a *app) verifyPlan(ctx context.Context, e *evaluationFlags, w *work, plan engine.Plan, format string) (passed bool, err error) {
	options := e.Options
	project := engine.Project{Root: w.dir}
	if len(plan.Units) > 0 {
		project = w.job.Project(plan.Units[0][0].Path)
	} else if len(w.job.Files) > 0 {
		project = w.job.Project(w.job.Files[0])
	}
	options.Root, options.Nixpkgs, options.Files = project.Root, project.Nixpkgs, w.job.Files
	options.Progress = func(done, total int) { a.stderr().Progress(fmt.Sprintf("Evaluated %d of %d", done, total)) }
	results, err := verify.Run(ctx, options, plan)
	a.stderr().Progress("")
	if err != nil {
		return false, err
	}
	if format == "json" {
		err = results.WriteJSON(os.Stdout)
	} else {
		err = results.WriteText(os.Stdout, a.screen(os.Stdout).Color)
	}
	return results.Passed(), outputError(err)
}
