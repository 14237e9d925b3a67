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

// prepareFiles copies the project for --file or --pkgs.
func (v *verification) prepareFiles(ctx context.Context) error {
	name := cmp.Or(v.opts.Pkgs, v.opts.File, "default.nix")
	entry, err := v.findEntry(ctx, name)
	if err != nil {
		return err
	}
	if v.copy, err = v.copyProject(ctx, entry); err != nil {
		return fmt.Errorf("copying the project: %w", err)
	}
	v.entry = jobs.Entry{Args: v.arguments(), Dir: v.copy.Path(v.workDir), Env: v.searchPath()}
	if v.opts.Pkgs != "" {
		v.entry.Pkgs, v.targets = v.copy.Path(entry), v.calls()
		return nil
	}
	v.entry.File = v.copy.Path(entry)
	if len(v.opts.Attrs) == 0 {
		v.targets = []jobs.Job{{Name: name}}
	}
	for _, attr := range v.opts.Attrs {
		if err := v.addTarget(attr, cmp.Or(attr, name)); err != nil {
			return err
		}
	}
	return nil
}

func (v *verification) copyProject(ctx context.Context, entry string) (*scratch.Copy, error) {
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
	for _, dir := range []string{v.workDir, filepath.Dir(entry)} {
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
		return "", fmt.Errorf("%s does not exist: say what to evaluate with --file FILE, --pkgs NIXPKGS or --flake .#ATTR", path)
	}
	return resolved, err
}

// prepareFlake copies the flake that all of --flake name.
func (v *verification) prepareFlake(ctx context.Context) error {
	var folder string
	var untracked bool
	for _, flake := range v.opts.Flakes {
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
		if err := v.addTarget(attr, cmp.Or(attr, flake)); err != nil {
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

func (v *verification) addTarget(attr, name string) error {
	path, err := splitAttr(attr)
	if !slices.ContainsFunc(v.targets, func(job jobs.Job) bool { return job.Name == name }) {
		v.targets = append(v.targets, jobs.Job{Name: name, Path: path})
	}
	return err
}

// splitAttr splits an attribute path as Nix does: at each dot outside double quotes.
func splitAttr(attr string) ([]string, error) {
	if attr == "" {
		return nil, nil
	}
	path := []string{""}
	parts := strings.Split(attr, `"`)
	if len(parts)%2 == 0 {
		return nil, fmt.Errorf("the attribute path %s lacks a closing quote", attr)
	}
	for i, part := range parts {
		names := []string{part}
		if i%2 == 0 {
			names = strings.Split(part, ".")
		}
		path[len(path)-1] += names[0]
		path = append(path, names[1:]...)
	}
	return path, nil
}

// calls lists each changed file three ways. Nix tells which of them apply.
func (v *verification) calls() []jobs.Job {
	var all []jobs.Job
	for _, change := range v.changes {
		name, file := v.display(change.Path), v.copy.Path(change.Path)
		all = append(all,
			jobs.Job{Name: name, Call: file},
			jobs.Job{Name: name + " (cudaSupport = false)", Call: file, CUDASupport: new(false)},
			jobs.Job{Name: name + " (cudaSupport = true)", Call: file, CUDASupport: new(true)})
	}
	slices.SortFunc(all, func(a, b jobs.Job) int { return cmp.Compare(a.Name, b.Name) })
	return all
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
