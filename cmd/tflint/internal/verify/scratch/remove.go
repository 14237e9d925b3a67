package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Deleting mostly waits for the disk, and a store of all nixpkgs has some 100,000 files.
const removers = 64

// Remove deletes dir, though a Nix store in it has read-only folders. It follows no link.
func Remove(dir string) error {
	var group errgroup.Group
	group.SetLimit(removers)
	var folders [][]string // by depth
	// Whatever fails on the way, RemoveAll tries again and reports.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
			depth := strings.Count(path[len(dir):], "/")
			if depth == len(folders) {
				folders = append(folders, nil)
			}
			folders[depth] = append(folders[depth], path)
		} else {
			group.Go(func() error { return os.Remove(path) })
		}
		return nil
	})
	for _, level := range slices.Backward(folders) {
		_ = group.Wait()
		// The folders in one parent would only wait for each other, and spin as they do.
		siblings := map[string][]string{}
		for _, path := range level {
			siblings[filepath.Dir(path)] = append(siblings[filepath.Dir(path)], path)
		}
		for _, paths := range siblings {
			group.Go(func() error {
				for _, path := range paths {
					_ = os.Remove(path)
				}
				return nil
			})
		}
	}
	_ = group.Wait()
	return os.RemoveAll(dir)
}
