package scratch

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/git"
)

// OfFlake copies into dir what Nix would see of the flake in the folder flake, and returns a reference
// to the copy. In a git repository that is the tracked files, unless untracked asks for all.
func OfFlake(ctx context.Context, dir, flake string, untracked bool, skipped []string) (*Copy, string, error) {
	c := &Copy{base: flake, dir: dir, flake: flake, skipped: skipped}
	location := (&url.URL{Path: dir}).EscapedPath()
	if !untracked {
		c.base = repositoryOf(flake)
	}
	if untracked || c.base == "" {
		c.base = flake
		return c, "path:" + location, c.copyTree(ctx, flake)
	}
	if err := c.copyTracked(ctx); err != nil {
		return nil, "", err
	}
	if _, err := os.Lstat(c.Path(filepath.Join(flake, "flake.nix"))); err != nil {
		return nil, "", fmt.Errorf("git does not track %s/flake.nix, so Nix cannot see it: run git add", flake)
	}
	if c.base != flake {
		// Only a git reference can name a flake in a subfolder, and keep the files around it in reach.
		_, err := git.Client{Dir: dir}.Run(ctx, "init", "--template=")
		if err == nil {
			_, err = git.Client{Dir: dir}.Run(ctx, "add", "--force", "--intent-to-add", ".")
		}
		subfolder := (&url.URL{Path: strings.TrimPrefix(flake, c.base+"/")}).EscapedPath()
		return c, "git+file://" + location + "?dir=" + subfolder, err
	}
	// Both sides get the same revision, so that a version made from it does not show as a change.
	if rev, err := (git.Client{Dir: flake}).Run(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		location += "?rev=" + strings.TrimSpace(rev)
	}
	return c, "path:" + location, nil
}

// repositoryOf returns the root of the git work tree that holds dir, or "".
func repositoryOf(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

func (c *Copy) copyTracked(ctx context.Context) error {
	list, err := git.Client{Dir: c.base}.Run(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	// A file in conflict is listed more than once.
	for _, name := range slices.Compact(strings.Split(list, "\x00")) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		path := filepath.Join(c.base, name)
		info, err := os.Lstat(path)
		if err != nil {
			continue // deleted from the work tree
		}
		if err := os.MkdirAll(filepath.Dir(c.Path(path)), 0o755); err != nil {
			return err
		}
		if err := c.copyEntry(path, info.Mode().Type()); err != nil {
			return err
		}
	}
	return nil
}
