package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/report"
	"tflint/cmd/tflint/internal/scan"
	"tflint/rules/catalog"
)

func (a *app) componentsCommand() *cobra.Command {
	var s selection
	format := newChoice("text", "json")
	command := &cobra.Command{
		Use:   "components PATH",
		Short: "List the CUDA components that a package's sources need",
		Long: `Read a source folder, a tar or zip archive, a wheel or an ELF file, and print
the CUDA components that it needs, with the evidence and the inputs to paste.
Nothing is run or unpacked to disk. The target is that of the working folder.

Exit code: 0 with a list, be it complete or not; 2 on a wrong call, an I/O
error or an archive that is damaged or past a limit.`,
		Example: `  tflint components .
  tflint components --format json package-1.0.tar.gz`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) != 1 {
				return errors.New("components takes one path: a source folder, an archive, a wheel or an ELF file")
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			return a.components(command.Context(), &s, command.Flags().Arg(0), format.value)
		},
	}
	// Of the shared flags it takes those that choose the target.
	var shared cobra.Command
	s.addFlags(&shared)
	command.Flags().SortFlags = false
	for _, name := range []string{"nixpkgs", "cuda", "config"} {
		command.Flags().AddFlag(shared.Flag(name))
	}
	s.addPkgsFlag(command)
	// An input of a flake is one of the project that is being written, not of the sources.
	withPkgs := command.RunE
	command.RunE = func(command *cobra.Command, _ []string) error { return withPkgs(command, nil) }
	command.Flag("cuda").Usage = "answer for this CUDA `VERSION`: X.Y or default"
	command.Flags().Var(format, "format", "`FORMAT` of the output: text or json")
	completeWith(command, "format", format.complete)
	return command
}

func (a *app) components(ctx context.Context, s *selection, path, format string) error {
	w, err := newWork(s)
	if err != nil {
		return err
	}
	// A pin among the sources is their authors'. The list is for the expression that is being written here.
	if err := w.take(nil, nil); err != nil {
		return err
	}
	target := w.resolve.settings(filepath.Join(w.dir, "default.nix")).Target
	facts := target.Facts.AtLeast(catalog.CUDAPackagesBegin)
	cuda := cmp.Or(target.CUDA, facts.CUDA.Default)
	if first := catalog.FirstRedistCUDA(); !(catalog.VersionRange{From: first}).Contains(cuda) {
		return fmt.Errorf("CUDA %v does not come as components; choose %v or later with --cuda", cuda, first)
	}
	found, err := scan.Path(ctx, path, scan.Options{})
	if err != nil {
		return err
	}
	inference := &report.Inference{
		Target: w.targets[0], CUDA: cuda, Set: target.CUDA.Attribute(),
		Needs: facts.Needs(found.Evidence, cuda), Unseen: found.Unseen,
	}
	// The list has put its questions to the nixpkgs of --pkgs, and the answers may raise more.
	for isNew := w.job.Learn != nil; isNew; inference.Needs = facts.Needs(found.Evidence, cuda) {
		if isNew, err = w.job.Learn(ctx); err != nil {
			return err
		}
	}
	if format == "json" {
		a.stdout().ComponentsJSON(inference)
	} else {
		a.stdout().Components(inference)
	}
	return nil
}
