// Package cli is the command line: it turns flags and configuration into a job for the engine,
// and the engine's results into output and an exit code.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tflint/cmd/tflint/internal/config"
)

// The exit codes. An interrupted run ends with 128 plus the signal's number.
const (
	exitClean    = 0
	exitFindings = 1
	exitTrouble  = 2
)

// app is the state of one run.
type app struct {
	streams
	version string
	// exit is the code of a command that returns no error.
	exit int
}

// Main runs the command that the arguments name, and returns the exit code.
func Main(version string, args []string) int {
	a := &app{version: cmp.Or(version, builtVersion())}
	a.color = newChoice("auto", "always", "never")
	survivePipe()
	root := a.rootCommand()
	root.SetArgs(shieldFileNames(joinArgPairs(args)))
	command, err := root.ExecuteC()
	if command.Name() == "fix" && mentionsStdin(args) && err != nil {
		a.echoStdin()
	}
	if err = errors.Join(err, a.flushStdout()); err != nil {
		a.stderr().Error(err)
		a.exit = exitTrouble
	}
	if interrupt, ok := errors.AsType[*interruptError](err); ok {
		a.exit = 128 + int(interrupt.signal)
	}
	_ = a.stderr().Flush() // there is nowhere left to report it
	return a.exit
}

func builtVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "tflint",
		Long: `tflint finds what breaks in TensorFlow and CUDA expressions when nixpkgs moves
on, and migrates them. It is no relation of the Terraform linter.`,
		Example: `  tflint check pkgs
  tflint fix pkgs
  tflint fix --write --nixpkgs 26.05 pkgs`,
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE:          a.noCommand,
	}
	root.SetVersionTemplate("tflint {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	root.PersistentFlags().Var(a.color, "color", "use colour: `WHEN` is auto, always or never")
	completeWith(root, "color", a.color.complete)
	root.AddCommand(a.checkCommand(), a.fixCommand(), a.verifyCommand(), a.componentsCommand(), a.rulesCommand(), a.explainCommand(), a.lspCommand())
	addCompletionCommand(root)
	return root
}

// noCommand fails, so that a CI job that forgot the command does not pass.
func (a *app) noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		a.exit = exitTrouble
		root.SetOut(os.Stderr)
		return root.Help()
	}
	meant := "check " + args[0]
	if _, err := os.Stat(args[0]); err != nil {
		var names []string
		for _, command := range root.Commands() {
			names = append(names, command.Name())
		}
		meant = config.Nearest(args[0], names)
	}
	return fmt.Errorf("unknown command %q; did you mean `tflint %s`?", args[0], meant)
}

func flagError(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		// A far guess at a flag, such as --write for --format, does harm if it is followed.
		if wrong, meant := unknown.GetSpecifiedName(), config.Nearest(unknown.GetSpecifiedName(), names); levenshtein.ComputeDistance(wrong, meant) <= 2 {
			return fmt.Errorf("unknown flag --%s; did you mean --%s? `%s --help` lists them", wrong, meant, command.CommandPath())
		}
	}
	return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
}

// shieldFileNames keeps files whose names begin with a dash from being read as flags.
// pre-commit names files with no "--" before them.
func shieldFileNames(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && arg != "-" && arg != "--" {
			if info, err := os.Lstat(arg); err == nil && (info.IsDir() || strings.HasSuffix(arg, ".nix")) {
				args[i] = "./" + arg
			}
		}
	}
	return args
}

// mentionsStdin goes by the raw arguments, since it must answer for those that did not parse.
func mentionsStdin(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return arg == "-" || strings.HasPrefix(arg, "--stdin-filename") })
}
