// Package nixpkgs takes the facts of the target from the nixpkgs that the user names, or works in. It finds that tree, has
// Nix answer the rules' questions in bulk, and keeps the answers for a tree that cannot change.
package nixpkgs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tflint/cmd/tflint/internal/git"
	"tflint/cmd/tflint/internal/nix"
	"tflint/cmd/tflint/internal/verify/scratch"
	"tflint/rules/catalog"
)

// Options name a nixpkgs.
type Options struct {
	// Name is a folder or file, <name>, the name of an input of the project's flake, or a flake reference.
	Name string
	// Project is a folder of the project, from which its flake is looked for upwards.
	Project string
	// Args are --arg and --argstr flags for the nixpkgs, with their names and values.
	Args []string
	// Store is a Nix store. Without one, Nix's own is used if it works, else a throwaway one.
	Store string
}

// Tree is one nixpkgs. Nix is started only for what is not known yet. It is for one goroutine, but its facts are for any.
type Tree struct {
	options Options
	source  source
	facts   *catalog.Facts
	record  record
	// cache is the file that keeps the record, or "" for a tree that may change.
	cache string

	scratch string
	nix     *nix.Nix
	aliases *aliases
}

// Find locates a nixpkgs. The caller closes it, even after an error.
func Find(ctx context.Context, options Options) (*Tree, error) {
	t := &Tree{options: options}
	return t, t.explain(t.locate(ctx))
}

// Facts returns what the tree holds. Their answers grow with each Learn.
func (t *Tree) Facts(ctx context.Context) (*catalog.Facts, error) {
	if t.facts != nil {
		return t.facts, nil
	}
	if t.cache = t.cacheFile(); !t.load() {
		if err := t.survey(ctx); err != nil {
			return nil, t.explain(err)
		}
		t.save()
	}
	t.facts = t.record.facts()
	return t.facts, nil
}

// Learn has Nix answer the questions that are open, and reports whether there were any.
func (t *Tree) Learn(ctx context.Context) (bool, error) {
	asked := len(t.record.Answers)
	// An answer may name a successor, which the rules would ask about next.
	for len(t.facts.Answers.Open()) > 0 {
		if err := t.ask(ctx); err != nil {
			return false, t.explain(err)
		}
	}
	learnt := len(t.record.Answers) > asked
	if learnt {
		t.save()
	}
	return learnt, nil
}

// Nix returns the Nix that reads the tree. It lasts until Close.
func (t *Tree) Nix(ctx context.Context) (_ *nix.Nix, err error) {
	if t.nix != nil {
		return t.nix, nil
	}
	if t.scratch == "" {
		if t.scratch, err = os.MkdirTemp("", "tflint-nix-"); err != nil {
			return nil, fmt.Errorf("making a scratch folder: %w", err)
		}
	}
	// Nix refuses a store below a symbolic link.
	dir, err := filepath.EvalSymlinks(t.scratch)
	if err != nil {
		return nil, err
	}
	config := nix.Config{Scratch: filepath.Join(dir, "nix"), Store: t.options.Store, Env: git.EnvironOutsideHook()}
	if err := os.MkdirAll(config.Scratch, 0o700); err != nil {
		return nil, err
	}
	t.nix, err = nix.Open(ctx, config)
	return t.nix, err
}

// Close removes the scratch files, and with them a tree that was fetched into a throwaway store.
func (t *Tree) Close() error {
	if t == nil || t.scratch == "" {
		return nil
	}
	return scratch.Remove(t.scratch)
}

// ErrUnusable marks the error for something that Nix cannot evaluate as a nixpkgs.
var ErrUnusable = errors.New("cannot be used as a nixpkgs")

func (t *Tree) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--pkgs %s: %w", t.options.Name, err)
}
