// Package scratch makes the copy of a project that Nix evaluates.
//
// One copy serves both sides: it is evaluated, changed in place and evaluated again. So every path
// that can reach a derivation is the same before and after, and only the changes show.
package scratch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// A larger file is linked to, not copied: it is data, such as a model's weights, and no fix changes it.
const maxCopied = 64 << 20

// Copy is a copy of some of the user's folders. All paths of the user's are absolute, with
// symbolic links resolved.
type Copy struct {
	// The user's folder base stands at dir.
	base, dir string
	// flake is the user's folder that holds flake.nix, if the copy is of a flake.
	flake string
	// trees are the user's folders that are copied whole.
	trees []string
	// skipped are folders never to copy, such as the one that holds the copy.
	skipped []string
	// mirrored are the folders outside the trees that have a real folder in the copy. See Mirror.
	mirrored map[string]bool
	// relocating says that absolute paths into the trees are pointed at the copy.
	relocating bool
}

// OfTrees copies trees into dir, each under its own absolute path, so that base names stay and a
// relative path that leaves a tree still finds what it did.
func OfTrees(ctx context.Context, dir string, trees, skipped []string) (*Copy, error) {
	c := &Copy{base: "/", dir: dir, skipped: skipped, mirrored: map[string]bool{}, relocating: true}
	for _, tree := range slices.Sorted(slices.Values(trees)) {
		if !c.inTree(tree) {
			c.trees = append(c.trees, tree)
		}
	}
	for _, tree := range c.trees {
		if _, err := c.Mirror(filepath.Dir(tree)); err != nil {
			return nil, err
		}
		if err := c.copyTree(ctx, tree); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// InPlace stands for the user's own files, where there is no change to write.
func InPlace() *Copy { return &Copy{base: "/", dir: "/"} }

// Dir returns the folder that holds the copy.
func (c *Copy) Dir() string { return c.dir }

// Path returns where one of the user's paths is in the copy.
func (c *Copy) Path(original string) string {
	relative, _ := filepath.Rel(c.base, original) // both are absolute
	return filepath.Join(c.dir, relative)
}

// Restore spells the copy's paths in text as the user knows them.
func (c *Copy) Restore(text string) string {
	if c.dir == c.base {
		return text
	}
	return strings.ReplaceAll(text, c.dir, strings.TrimSuffix(c.base, "/"))
}

// Write sets the text of a file in the copy. A file that was not copied stays absent.
func (c *Copy) Write(original, text string) error {
	if !abspath.Holds(c.base, original) {
		return nil
	}
	path := c.Path(original)
	// Whatever links the copy holds, a Root lets no write leave it.
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	name := strings.TrimPrefix(path, c.dir+"/")
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := root.WriteFile(name, []byte(c.Relocate(text)), 0o644); err != nil {
		return err
	}
	// A flake's lastModified is the time of its newest file.
	return root.Chtimes(name, info.ModTime(), info.ModTime())
}

func (c *Copy) inTree(path string) bool {
	return slices.ContainsFunc(c.trees, func(tree string) bool { return abspath.Holds(tree, path) })
}

func (c *Copy) copyTree(ctx context.Context, tree string) error {
	return filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return unlessUnreadable(err)
		case entry.Name() == ".git":
			return c.copyRepository(ctx, path, entry)
		case !entry.IsDir():
			return c.copyEntry(path, entry.Type())
		case slices.Contains(c.skipped, path):
			return fs.SkipDir
		}
		return os.MkdirAll(c.Path(path), 0o755)
	})
}

// copyRepository gives the copy a git folder of its own, since git writes to it even when only asked.
// The objects, which are the bulk, are borrowed. A work tree's .git file leads back to the user's
// folder, and is left out.
func (c *Copy) copyRepository(ctx context.Context, dir string, entry fs.DirEntry) error {
	if !entry.IsDir() || !c.relocating {
		return skip(entry)
	}
	info := filepath.Join(c.Path(dir), "objects", "info")
	if err := os.MkdirAll(info, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(info, "alternates"), []byte(dir+"/objects\n"), 0o644); err != nil {
		return err
	}
	for _, name := range []string{"HEAD", "config", "index", "packed-refs", "refs", "reftable", "shallow"} {
		if err := c.copyTree(ctx, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return fs.SkipDir
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// copyEntry copies a file or a link. Nix has no use for a socket or a pipe.
func (c *Copy) copyEntry(path string, kind fs.FileMode) error {
	switch {
	case kind.IsRegular():
		return c.copyFile(path)
	case kind&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		if err != nil {
			return unlessUnreadable(err)
		}
		return os.Symlink(c.RelocatePath(target), c.Path(path))
	}
	return nil
}

func (c *Copy) copyFile(path string) error {
	from, err := os.Open(path)
	if err != nil {
		return unlessUnreadable(err)
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	isNix := strings.HasSuffix(path, ".nix")
	if info.Size() > maxCopied && !isNix && c.relocating {
		return os.Symlink(path, c.Path(path))
	}
	var content io.Reader = from
	if isNix {
		text, err := io.ReadAll(from)
		if err != nil {
			return err
		}
		content = strings.NewReader(c.Relocate(string(text)))
	}
	// Of the mode, Nix sees only whether the owner may execute.
	to, err := os.OpenFile(c.Path(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|info.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, content)
	return errors.Join(err, to.Close())
}

// unlessUnreadable drops the error of a file that Nix could not have read either.
func unlessUnreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
