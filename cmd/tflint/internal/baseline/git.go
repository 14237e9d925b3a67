package baseline

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/git"
	"tflint/cmd/tflint/internal/walk"
)

// repository is a git work tree and the revision in it. Its paths are absolute.
type repository struct {
	root, commit string
	// files are the job's files that lie in it.
	files map[string]bool
	// blobs gives the object of each Nix file, and each file of the job, in the revision.
	blobs map[string]string
}

// open returns the repositories that hold the job's files.
func open(ctx context.Context, revision string, job *engine.Job) ([]*repository, error) {
	var all []*repository
	byDir := map[string]*repository{}
	var around func(dir string) *repository
	around = func(dir string) *repository {
		repo, ok := byDir[dir]
		switch parent := filepath.Dir(dir); {
		case ok:
		case walk.Exists(filepath.Join(dir, ".git")):
			repo = &repository{root: dir, files: map[string]bool{}, blobs: map[string]string{}}
			all = append(all, repo)
		case parent != dir:
			repo = around(parent)
		}
		byDir[dir] = repo
		return repo
	}
	for _, path := range job.Files {
		repo := around(filepath.Dir(path))
		if repo == nil {
			return nil, fmt.Errorf("%s is not in a git repository", job.Display(path))
		}
		repo.files[path] = true
	}
	// A submodule's revision is the commit that the repository around it had for it.
	var resolve func(repo *repository) error
	resolve = func(repo *repository) (err error) {
		if repo.commit != "" {
			return nil
		}
		if outer := around(filepath.Dir(repo.root)); outer != nil && outer != repo && len(outer.files) > 0 {
			if err := resolve(outer); err != nil {
				return err
			}
			if repo.commit = outer.blobs[repo.root]; repo.commit == "" {
				return nil // all of it is new
			}
			return repo.list(ctx)
		}
		if repo.commit, err = repo.find(ctx, revision); err != nil {
			return err
		}
		return repo.list(ctx)
	}
	for _, repo := range all {
		if err := resolve(repo); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (r *repository) find(ctx context.Context, revision string) (string, error) {
	out, err := r.git().Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", fmt.Errorf("git knows no revision %q in %s; a shallow clone may have to fetch it first", revision, r.root)
	}
	return strings.TrimSpace(out), err
}

func (r *repository) list(ctx context.Context) error {
	out, err := r.git().Run(ctx, "ls-tree", "-r", "-z", "--full-tree", r.commit)
	for entry := range strings.SplitSeq(out, "\x00") {
		head, name, _ := strings.Cut(entry, "\t") // MODE TYPE OBJECT <tab> NAME
		const link, submodule = "120000", "160000"
		mode, _, _ := strings.Cut(head, " ")
		path := filepath.Join(r.root, name)
		if mode == submodule || mode != link && (strings.HasSuffix(name, ".nix") || r.files[path]) {
			r.blobs[path] = head[strings.LastIndexByte(head, ' ')+1:]
		}
	}
	return err
}

// changedTexts returns the revision's text of each file that differs on disk, and of the others.
func (r *repository) changedTexts(ctx context.Context, others []string) (map[string]string, error) {
	texts := map[string]string{}
	if r.commit == "" {
		return texts, nil
	}
	out, err := r.git().Run(ctx, "diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules", r.commit, "--")
	if err != nil {
		return nil, err
	}
	changed := others
	for name := range strings.SplitSeq(out, "\x00") {
		changed = append(changed, filepath.Join(r.root, name))
	}
	var paths []string
	var request strings.Builder
	for _, path := range changed {
		if blob := r.blobs[path]; blob != "" {
			paths = append(paths, path)
			request.WriteString(blob + "\n")
		}
	}
	if out, err = r.git().RunWithInput(ctx, request.String(), "cat-file", "--batch=%(objectsize)"); err != nil {
		return nil, err
	}
	for _, path := range paths {
		header, rest, _ := strings.Cut(out, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read the old text of %s: %s", path, header)
		}
		texts[path], out = rest[:size], rest[size+1:]
	}
	return texts, nil
}

func (r *repository) git() git.Client { return git.Client{Dir: r.root, KeepHookEnv: true} }
