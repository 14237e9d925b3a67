package walk

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/git"
)

// repository is a git work tree. Its configuration and its index are read by git itself;
// where git is absent or refuses, the ignore files alone decide.
type repository struct {
	root     string
	excludes *ignoreFile
	// tracked lists the index in order, relative to the root. Most runs never need it.
	tracked func() []string
}

func (w *Walker) repository(root string) *repository {
	return w.repositories.get(root, func() *repository { return openRepository(root) })
}

func openRepository(root string) *repository {
	r := &repository{root: root}
	r.excludes = r.excludes.withFile(r.excludesFile(), root).withFile(join(r.commonDir(), "info/exclude"), root)
	r.tracked = sync.OnceValue(func() []string {
		return strings.Split(strings.TrimSuffix(r.git("ls-files", "-z"), "\x00"), "\x00")
	})
	return r
}

// tracks says whether the index holds path or something below it.
func (r *repository) tracks(path string) bool {
	tracked, relative := r.tracked(), abspath.Below(r.root, path)
	if _, found := slices.BinarySearch(tracked, relative); found {
		return true
	}
	i, _ := slices.BinarySearch(tracked, relative+"/")
	return i < len(tracked) && abspath.Holds(relative, tracked[i])
}

// excludesFile gives the path of the user's own ignore file.
func (r *repository) excludesFile() string {
	if path, set := strings.CutSuffix(r.git("config", "--path", "core.excludesFile"), "\n"); set {
		return relativeTo(r.root, path)
	}
	return join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), join(os.Getenv("HOME"), ".config")), "git/ignore")
}

// commonDir gives the folder with info/exclude. In a submodule or a linked work tree,
// .git is a file that points towards it.
func (r *repository) commonDir() string {
	dir := join(r.root, ".git")
	if text, err := ReadSmall(dir); err == nil {
		dir = relativeTo(r.root, strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
	}
	if text, err := ReadSmall(join(dir, "commondir")); err == nil {
		dir = relativeTo(dir, strings.TrimSpace(string(text)))
	}
	return dir
}

// git returns the output of a git command, or nothing if it fails.
func (r *repository) git(args ...string) string {
	out, _ := git.Client{Dir: r.root}.Run(context.Background(), args...)
	return out
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return join(dir, path)
}
