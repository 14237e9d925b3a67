// Package git runs git, on repositories that the user has not necessarily vetted.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Client runs git in one folder.
type Client struct {
	Dir string
	// KeepHookEnv hands on the variables of a git hook, so that git sees the index of the commit under way.
	KeepHookEnv bool
}

// Run returns the output of a git command. If git fails, the error wraps an *exec.ExitError.
func (c Client) Run(ctx context.Context, args ...string) (string, error) {
	return c.RunWithInput(ctx, "", args...)
}

// RunWithInput is Run with a text for the command's standard input.
func (c Client) RunWithInput(ctx context.Context, input string, args ...string) (string, error) {
	// A query must not take the index's lock from another git, nor start a file system monitor,
	// which is a program that the repository's configuration names.
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor="}, args...)...)
	cmd.Dir, cmd.Stdin = c.Dir, strings.NewReader(input)
	if !c.KeepHookEnv {
		cmd.Env = EnvironOutsideHook()
	}
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is needed, and is not on PATH")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		return "", fmt.Errorf("git %s: %s (%w)", args[0], cmp.Or(string(said), "failed"), err)
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

// EnvironOutsideHook returns the environment without the variables by which, in a git hook, every
// git command would reach the hook's repository and index.
func EnvironOutsideHook() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
}
