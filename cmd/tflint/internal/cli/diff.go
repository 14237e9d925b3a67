package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/walk"
	"tflint/rewrite"
)

// printDiff prints the plan as one diff. It names the real files, since git apply follows no
// link. Git also refuses a path that leads out of its folder, so if a file lies outside the
// working folder, the diff is for another one, which printDiff returns.
func (a *app) printDiff(w *work, plan engine.Plan) (applyIn string) {
	changes := slices.Concat(plan.Units...)
	if len(changes) == 0 {
		return ""
	}
	slices.SortFunc(changes, func(a, b engine.Change) int { return cmp.Compare(a.Path, b.Path) })
	base := w.dir
	if all := folderOfAll(changes); walk.CommonFolder(w.dir, all) != w.dir {
		applyIn = cmp.Or(w.gitRoot(all), walk.CommonFolder(w.dir, all))
		base = applyIn
	} else if root := w.gitRoot(w.dir); root != "" && misleadsGit(root, w.dir, changes) {
		base = root
	}
	for _, change := range changes {
		a.stdout().Diff(rewrite.Diff(abspath.Below(base, change.Path), change.Before, change.After))
	}
	return applyIn
}

// misleadsGit reports whether git apply, run in dir, would take a path from there for one from
// the root. It guesses so when the path begins with dir's own, as pkgs/x.nix does inside pkgs.
func misleadsGit(root, dir string, changes []engine.Change) bool {
	prefix := abspath.Below(root, dir) + "/"
	if prefix == "a/" || prefix == "b/" {
		return false // the guesses for the diff's a/ and b/ side differ, and git drops both
	}
	return slices.ContainsFunc(changes, func(change engine.Change) bool {
		return strings.HasPrefix(abspath.Below(dir, change.Path), prefix)
	})
}

// gitRoot returns the top of the git work tree that holds dir, or "".
func (w *work) gitRoot(dir string) string {
	for w.walker.Marks(dir)&walk.Git == 0 {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func folderOfAll(changes []engine.Change) string {
	dir := filepath.Dir(changes[0].Path)
	for _, change := range changes {
		dir = walk.CommonFolder(dir, change.Path)
	}
	return dir
}
