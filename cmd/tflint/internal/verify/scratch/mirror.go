package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tflint/nixparse"
)

// Mirror gives a folder outside the trees, and each above it, a real folder in the copy. Its Nix
// files are copied and all else is linked to: Nix follows a link before it resolves a file's relative
// paths, so those of a linked file would lead back to the user's tree. Mirror reports whether the
// folder is new.
func (c *Copy) Mirror(dir string) (bool, error) {
	if c.mirrored[dir] || c.inTree(dir) || !c.relocating {
		return false, nil
	}
	c.mirrored[dir] = true
	if _, err := c.Mirror(filepath.Dir(dir)); err != nil {
		return false, err
	}
	// The parent has linked to it.
	if err := os.Remove(c.Path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err := os.Mkdir(c.Path(dir), 0o755); err != nil {
		return false, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return true, unlessUnreadable(err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git" || c.inTree(path):
		case entry.Type()&fs.ModeSymlink != 0, entry.Type().IsRegular() && strings.HasSuffix(path, ".nix"):
			err = c.copyEntry(path, entry.Type())
		default:
			err = os.Symlink(path, c.Path(path))
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// RelocatePath points an absolute path into one of the trees at the copy, and returns any other as it is.
func (c *Copy) RelocatePath(path string) string {
	if !c.relocating || !filepath.IsAbs(path) {
		return path
	}
	if c.inTree(path) {
		return c.dir + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && c.inTree(resolved) {
		return c.dir + resolved
	}
	return path
}

var pathLiteral = regexp.MustCompile(`^[A-Za-z0-9._+/-]+$`)

// Relocate points the absolute path literals in Nix code that lead into the trees at the copy.
func (c *Copy) Relocate(code string) string {
	mentioned := func(tree string) bool { return strings.Contains(code, tree) }
	if !c.relocating || !slices.ContainsFunc(c.trees, mentioned) || !pathLiteral.MatchString(c.dir) {
		return code
	}
	file, err := nixparse.Parse(code)
	if err != nil {
		return code
	}
	var starts []int
	nixparse.Walk(file.Root, func(node nixparse.Node) bool {
		if path, ok := node.(*nixparse.Path); ok {
			if head, ok := path.Parts[0].(*nixparse.Text); ok && c.inTree(head.Raw) {
				starts = append(starts, int(path.Span().Start))
			}
		}
		return true
	})
	var moved strings.Builder
	done := 0
	for _, start := range starts {
		moved.WriteString(code[done:start] + c.dir)
		done = start
	}
	return moved.String() + code[done:]
}
