// Package nix runs the user's Nix to answer many questions at once, and finds the files it wrote.
package nix

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed runner.nix
var runner []byte

// runnerPath names the runner through the search path, so that no path is spliced into Nix code.
const runnerPath = "<tflint-nix/runner.nix>"

// Config says how to run Nix.
type Config struct {
	// Scratch is an empty folder for Nix's files. The caller removes it.
	Scratch string
	// Store is a store's URI or folder. Without one, Open chooses.
	Store    string
	AllowIFD bool
	// Env is the user's environment.
	Env []string
}

// Nix is an installation of Nix with a store that works.
type Nix struct {
	instantiate string
	nix         string // the nix command, if there is one
	config      Config
	store       Store
}

// Open finds Nix and settles on a store.
func Open(ctx context.Context, config Config) (*Nix, error) {
	instantiate, err := exec.LookPath("nix-instantiate")
	if err != nil {
		return nil, errors.New("this needs Nix, but nix-instantiate is not on PATH: " +
			"install it from https://nixos.org/download, or with your package manager (Debian: apt install nix-bin)")
	}
	n := &Nix{instantiate: instantiate, config: config}
	// The nix command beside it is of the same version; one further along PATH may not be.
	n.nix, _ = exec.LookPath(filepath.Join(filepath.Dir(instantiate), "nix"))
	if err := os.WriteFile(filepath.Join(config.Scratch, "runner.nix"), runner, 0o600); err != nil {
		return nil, err
	}
	if err := n.chooseStore(ctx); err != nil {
		return nil, err
	}
	return n, nil
}

// Store returns the store that holds the derivations.
func (n *Nix) Store() Store { return n.store }

// FindFile looks a name up in Nix's search path, as <name> does.
func (n *Nix) FindFile(ctx context.Context, name string) (string, error) {
	return n.askForPath(ctx, "--find-file", name)
}

// LockFlake brings the lock file of a scratch flake up to date, as `nix build` would and, in some
// versions, getFlake will not. If it cannot, evaluating the flake gives the reason.
func (n *Nix) LockFlake(ctx context.Context, ref string) {
	if n.nix != "" {
		_ = n.command(ctx, n.nix, "flake", "lock", ref).Run()
	}
}

// askForPath runs nix-instantiate for the one path that it prints.
func (n *Nix) askForPath(ctx context.Context, args ...string) (string, error) {
	path, err := n.output(ctx, args...)
	if err == nil && !filepath.IsAbs(path) {
		return "", failure(nil, nil)
	}
	return path, err
}

// output runs nix-instantiate, and returns what it prints.
func (n *Nix) output(ctx context.Context, args ...string) (string, error) {
	return outputOf(n.command(ctx, n.instantiate, args...))
}

func outputOf(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", failure(strings.Split(stripColor(stderr.String()), "\n"), err)
	}
	return strings.TrimSpace(string(out)), nil
}

// command prepares a run of Nix that ends with ctx, children and all.
func (n *Nix) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, slices.Concat(args, n.store.flags, []string{
		"-I", "tflint-nix=" + n.config.Scratch,
		"--option", "allow-import-from-derivation", strconv.FormatBool(n.config.AllowIFD),
		"--option", "extra-experimental-features", "nix-command flakes",
		"--option", "show-trace", "false",
	})...)
	// Nothing is built, so nixpkgs' refusals protect nobody, and CUDA is unfree. Of two values of
	// a variable the later holds, which leaves the last word to the user.
	cmd.Env = slices.Concat(
		[]string{"NIXPKGS_ALLOW_UNFREE=1", "NIXPKGS_ALLOW_BROKEN=1", "NIXPKGS_ALLOW_INSECURE=1"},
		n.config.Env,
		[]string{"NO_COLOR=1", "TMPDIR=" + n.config.Scratch},
	)
	if n.store.throwaway {
		// Nix's caches describe the contents of a store, and the home folder may be read-only.
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+filepath.Join(n.config.Scratch, "cache"))
	}
	cmd.WaitDelay = time.Second
	endWithChildren(cmd)
	return cmd
}

// failure explains why a run of Nix gave nothing.
func failure(output []string, exit error) error {
	if text := errorText(output); text != "" {
		return errors.New(text)
	}
	if exit == nil {
		return errors.New("nix ended without an answer")
	}
	return fmt.Errorf("nix ended without an answer: %w", exit)
}
