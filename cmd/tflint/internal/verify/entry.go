package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/verify/jobs"
	"tflint/cmd/tflint/internal/verify/scratch"
)

// prepare copies the project for a start, and chooses the targets.
func (v *verification) prepare(ctx context.Context, from start) error {
	v.entry, v.targets = jobs.Entry{OwnsNixpkgs: v.opts.Nixpkgs != ""}, nil
	if len(from.flakes) > 0 {
		return v.prepareFlake(ctx, from.flakes)
	}
	return v.prepareFiles(ctx, from.files)
}

// prepareFiles copies the project for some entry points, or for the nixpkgs of --pkgs.
func (v *verification) prepareFiles(ctx context.Context, names []string) (err error) {
	entries := make([]string, len(names))
	for i, name := range names {
		if entries[i], err = v.findEntry(ctx, name); err != nil {
			return err
		}
	}
	if v.copy, err = v.copyProject(ctx, entries); err != nil {
		return fmt.Errorf("copying the project: %w", err)
	}
	v.entry.Args, v.entry.Dir, v.entry.Env = v.arguments(), v.copy.Path(v.workDir), v.searchPath()
	if v.opts.Pkgs != "" {
		v.entry.Pkgs = v.copy.Path(entries[0])
		v.addCalls()
		return nil
	}
	for _, entry := range entries {
		v.entry.Files = append(v.entry.Files, v.copy.Path(entry))
	}
	inNixpkgs, err := v.givesNixpkgs(ctx)
	if err != nil {
		return err
	}
	return v.addEntries(names, inNixpkgs)
}

func (v *verification) copyProject(ctx context.Context, entries []string) (*scratch.Copy, error) {
	if len(v.changes) == 0 {
		return scratch.InPlace(), nil
	}
	root, err := resolve(v.opts.Root)
	if err != nil {
		return nil, err
	}
	trees := []string{root}
	for _, change := range v.changes {
		trees = append(trees, filepath.Dir(change.Path))
	}
	c, err := scratch.OfTrees(ctx, filepath.Join(v.dir, "copy"), trees, v.notCopied())
	if err != nil {
		return nil, err
	}
	// Relative paths in the entry point and in --arg must lead into the copy.
	dirs := []string{v.workDir}
	for _, entry := range entries {
		dirs = append(dirs, filepath.Dir(entry))
	}
	for _, dir := range dirs {
		if _, err := c.Mirror(dir); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// findEntry resolves a file, a folder that stands for its default.nix, or <name>.
func (v *verification) findEntry(ctx context.Context, name string) (string, error) {
	path := name
	if inner, ok := strings.CutPrefix(name, "<"); ok && strings.HasSuffix(inner, ">") {
		var err error
		if path, err = v.nix.FindFile(ctx, strings.TrimSuffix(inner, ">")); err != nil {
			return "", err
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "default.nix")
	}
	resolved, err := resolve(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist: %s", path, sayWhat)
	}
	return resolved, err
}

// prepareFlake copies the flake that all of --flake name.
func (v *verification) prepareFlake(ctx context.Context, flakes []string) error {
	var folder string
	var untracked bool
	for _, flake := range flakes {
		ref, attr, _ := strings.Cut(flake, "#")
		ref, untracked = strings.CutPrefix(ref, "path:")
		dir, err := resolve(ref)
		if err == nil {
			_, err = os.Stat(filepath.Join(dir, "flake.nix"))
		}
		if err != nil {
			return fmt.Errorf("--flake %s must name a folder that holds flake.nix, as .#ATTR does: %w", flake, err)
		}
		if folder = cmp.Or(folder, dir); dir != folder {
			return errors.New("every --flake must name the same flake")
		}
		if attr == "" {
			v.addTarget(jobs.Job{Name: flake}, implied, false)
			v.addTarget(jobs.Job{Name: "devShells", Path: []string{"devShells"}}, guessed, false)
		} else if err := v.addNamed(attr, jobs.Job{}, false); err != nil {
			return err
		}
	}
	var err error
	v.copy, v.entry.Flake, err = scratch.OfFlake(ctx, filepath.Join(v.dir, "source"), folder, untracked, v.notCopied())
	if err != nil {
		return fmt.Errorf("copying the flake: %w", err)
	}
	v.nix.LockFlake(ctx, v.entry.Flake)
	return nil
}

func (v *verification) arguments() []string {
	var flags []string
	for _, arg := range v.opts.Args {
		flags = append(flags, "--arg", arg.Name, v.copy.Relocate(arg.Value))
	}
	for _, arg := range v.opts.ArgStrs {
		flags = append(flags, "--argstr", arg.Name, v.copy.RelocatePath(arg.Value))
	}
	return flags
}

// searchPath points the entries of NIX_PATH that lie in the project at the copy.
func (v *verification) searchPath() []string {
	value, ok := os.LookupEnv("NIX_PATH")
	if !ok {
		return nil
	}
	entries := strings.Split(value, ":")
	for i, entry := range entries {
		start := strings.IndexByte(entry, '=') + 1
		entries[i] = entry[:start] + v.copy.RelocatePath(entry[start:])
	}
	return []string{"NIX_PATH=" + strings.Join(entries, ":")}
}

// store returns --store, with a relative folder made absolute: Nix works in another directory.
func (v *verification) store() string {
	uri := v.opts.Store
	folder, _, _ := strings.Cut(uri, "?")
	if strings.Contains(folder, ":") || filepath.IsAbs(folder) || slices.Contains([]string{"", "auto", "daemon", "local"}, folder) {
		return uri
	}
	return filepath.Join(v.workDir, uri)
}

// notCopied lists the folders of ours that may lie in the project.
func (v *verification) notCopied() []string {
	return []string{v.dir, v.nix.Store().RealDir}
}
