package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tflint/cmd/tflint/internal/nixpkgs"
	"tflint/cmd/tflint/internal/verify"
	"tflint/rules/catalog"
)

// pkgsFlag is --pkgs, and while the command runs the nixpkgs that it names. It is no part of
// config.Options, since a repository must never make us evaluate code.
type pkgsFlag struct {
	name string
	// evaluation is that of a command that can verify.
	evaluation *verify.Options

	tree *nixpkgs.Tree
	// facts is nil without the flag, and for a package set that only verification can use.
	facts *catalog.Facts
}

// addPkgsFlag adds the flag, and has the command run with that nixpkgs open.
func (s *selection) addPkgsFlag(command *cobra.Command) {
	command.Flags().Func("pkgs", "have Nix take the target and its facts from\nthis `NIXPKGS`: a folder, '<nixpkgs>', a flake\nreference, or an input of your flake",
		func(name string) error {
			if s.pkgs.name = name; name == "" {
				return errors.New("no nixpkgs is named")
			}
			return nil
		})
	run := command.RunE
	command.RunE = func(command *cobra.Command, paths []string) (err error) {
		if s.pkgs.name == "" {
			return run(command, paths)
		}
		// Nix must end with us, and its scratch files go.
		ctx, stop := catchInterrupts(command.Context())
		defer stop()
		command.SetContext(ctx)
		verifies := command.Name() == "verify" || command.Flags().Changed("verify")
		if err = s.openPkgs(ctx, paths, verifies); err == nil {
			err = run(command, paths)
		}
		if _, isTold := errors.AsType[*interruptError](err); err != nil && !isTold {
			err = causeOf(ctx, err)
		}
		return errors.Join(err, s.pkgs.tree.Close())
	}
}

func (s *selection) openPkgs(ctx context.Context, paths []string, verifies bool) (err error) {
	p := &s.pkgs
	options := nixpkgs.Options{Name: p.name, Project: projectFolder(slices.Concat(paths, []string{s.stdinName}))}
	if verifies {
		p.evaluation.Pkgs, options.Store = p.name, p.evaluation.Store
		for flag, args := range map[string][]verify.Arg{"--arg": p.evaluation.Args, "--argstr": p.evaluation.ArgStrs} {
			for _, arg := range args {
				options.Args = append(options.Args, flag, arg.Name, arg.Value)
			}
		}
		if err := p.evaluation.Validate(); err != nil {
			return err
		}
	}
	if p.tree, err = nixpkgs.Find(ctx, options); err != nil {
		return err
	}
	facts, err := p.tree.Facts(ctx)
	disagrees := err == nil && s.Nixpkgs != 0 && s.Nixpkgs != facts.Release
	switch {
	case verifies && (disagrees || errors.Is(err, nixpkgs.ErrUnusable)):
		// Verification takes any set with a callPackage, and tries the fixes for any release on it.
	case disagrees:
		return fmt.Errorf("--nixpkgs says %s, but --pkgs %s is nixpkgs %s; give one of them", s.Nixpkgs, p.name, facts.Release)
	case err != nil:
		return err
	default:
		p.facts = facts
	}
	if !verifies {
		return nil
	}
	p.evaluation.Pkgs, err = p.tree.Path(ctx)
	return err
}

// projectFolder returns the folder of the first path that is on disk, or else the working folder.
func projectFolder(paths []string) string {
	folder := "."
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			if folder = path; !info.IsDir() {
				folder = filepath.Dir(path)
			}
			break
		}
	}
	folder, _ = filepath.Abs(folder) // newWork reports a working folder that is gone
	return folder
}
