package verify

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/jobs"
	"tflint/nixparse"
)

// givesNixpkgs reports whether the project is a nixpkgs, and all of it is what the entry point gives.
func (v *verification) givesNixpkgs(ctx context.Context) (bool, error) {
	if v.opts.Nixpkgs == "" || len(v.opts.Attrs) > 0 {
		return false, nil
	}
	answers, err := jobs.NewSession(v.nix, v.entry, func() {}).Evaluate(ctx, []jobs.Job{{Name: "the entry point"}})
	return err == nil && answers[0].IsNixpkgs, err
}

// addPackages chooses the targets in nixpkgs: the packages of the fixed files. Equivalent fixes promise
// that nothing at all changes, so the whole top level is taken too, unless they only go along with a migration.
// Nothing is proven by this choice alone: Nix must be seen to read each file.
func (v *verification) addPackages(entry string) {
	migrates := slices.ContainsFunc(v.changes, isMigration)
	whole := slices.ContainsFunc(v.changes, func(c engine.Change) bool {
		return !migrates || len(c.Fixed) > 0 && !isMigration(c) && !concernsCUDA(c)
	})
	index := newPackageIndex(v.opts.Nixpkgs, v.changes)
	bothWays := map[string]bool{}
	for _, change := range v.changes {
		for _, attr := range index.packagesOf(change.Path) {
			bothWays[attr] = bothWays[attr] || migrates && concernsCUDA(change)
		}
	}
	if v.opts.Paths || len(v.changes) == 0 {
		for _, path := range v.cudaFiles() {
			for _, attr := range index.packagesOf(path) {
				bothWays[attr] = true
			}
		}
	}
	if whole {
		v.addTarget(jobs.Job{Name: entry}, implied, false)
	}
	for _, attr := range slices.Sorted(maps.Keys(bothWays)) {
		if path := strings.Split(attr, "."); !whole || len(path) > 1 || bothWays[attr] {
			v.addTarget(jobs.Job{Name: attr, Path: path, Shallow: true}, guessed, bothWays[attr])
		}
	}
}

// packageLists are the files in pkgs/top-level that call packages, each with the set that it fills.
var packageLists = map[string]string{"all-packages.nix": "", "python-packages.nix": "python3Packages."}

// packageIndex tells which attributes of a nixpkgs are made from a file.
type packageIndex struct {
	root string
	// byFile has the attributes that name a file, and byFolder those that name one in a folder.
	byFile, byFolder map[string][]string
}

func newPackageIndex(root string, changes []engine.Change) packageIndex {
	index := packageIndex{root, map[string][]string{}, map[string][]string{}}
	for name, set := range packageLists {
		path := filepath.Join(root, "pkgs", "top-level", name)
		data, _ := os.ReadFile(path) // without the list, its packages stay unproven
		change := engine.Change{Before: string(data), After: string(data)}
		if at := slices.IndexFunc(changes, func(c engine.Change) bool { return c.Path == path }); at >= 0 {
			change = changes[at]
		}
		if file, err := nixparse.Parse(change.After); err == nil {
			index.addList(path, set, file)
			// Of a list itself, the packages are those that are edited.
			for _, edit := range editedCode(change, file) {
				index.byFile[path] = append(index.byFile[path], attributesAround(edit, set)...)
			}
		}
	}
	return index
}

func (index packageIndex) addList(list, set string, file *nixparse.File) {
	dir := filepath.Dir(list)
	nixparse.Walk(file.Root, func(node nixparse.Node) bool {
		literal, ok := node.(*nixparse.Path)
		if !ok {
			return true
		}
		path := filepath.Join(dir, file.Source[literal.Span().Start:literal.Span().End])
		if !strings.HasSuffix(path, ".nix") {
			path = filepath.Join(path, "default.nix")
		}
		// The other files beside the list hold whole sets.
		if folder := filepath.Dir(path); folder != dir {
			attrs := attributesAround(literal, set)
			index.byFile[path] = append(index.byFile[path], attrs...)
			index.byFolder[folder] = append(index.byFolder[folder], attrs...)
		}
		return false
	})
}

// attributesAround returns what the outermost binding of a set around a node declares.
func attributesAround(node nixparse.Node, set string) []string {
	var declared []*nixparse.Attr
	for ; node != nil; node = node.Parent() {
		binding, isBinding := node.(nixparse.Binding)
		if _, inSet := node.Parent().(*nixparse.Set); isBinding && inSet {
			declared = binding.Declares()
		}
	}
	var attrs []string
	for _, attr := range declared {
		if !attr.Dynamic {
			attrs = append(attrs, set+attr.Name)
		}
	}
	return attrs
}

// packagesOf returns the attributes that name a file, or else one in the nearest folder around it.
func (index packageIndex) packagesOf(path string) []string {
	if !abspath.Holds(index.root, path) {
		return nil
	}
	name := abspath.Below(index.root, path)
	attrs := index.byFile[path]
	if parts := strings.Split(name, "/"); len(parts) > 4 && strings.HasPrefix(name, "pkgs/by-name/") {
		return slices.Concat(attrs, parts[3:4])
	}
	if strings.HasPrefix(name, "pkgs/development/cuda-modules/") {
		return []string{"cudaPackages"}
	}
	for dir := filepath.Dir(path); attrs == nil && dir != index.root; dir = filepath.Dir(dir) {
		attrs = index.byFolder[dir]
	}
	return attrs
}
