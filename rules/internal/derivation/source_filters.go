package derivation

import (
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/usage"
)

// This file sees through the functions that give a part of a folder. Where it cannot tell which part,
// it keeps more than they do: a spare component costs a download, and a missing one a build.

func (r *sourceReader) ofCall(file *origin.File, call *nixparse.Apply) ([]Source, error) {
	first, last := call.Args[0], call.Args[len(call.Args)-1]
	sets, _ := usage.Sets(file, last)
	member := func(name string) ([]Source, error) { return r.ofName(file, usage.Member(file, sets, name)) }
	switch origin.FunctionName(call) {
	case "cleanSource", "cleanCargoSource", "filterSource", "toString", "fromSource", "maybeMissing", "fileFilter", "optional", "optionals":
		return r.of(file, last)
	case "sourceByRegex", "sourceFilesBySuffices", "sourceByGlobs":
		return r.of(file, first)
	case "cleanSourceWith":
		return member("src")
	case "path":
		return member("path")
	case "filter", "nix-filter":
		return member("root")
	case "gitignoreSource", "gitTracked", "gitTrackedWith":
		sources, err := r.of(file, last)
		for i := range sources {
			sources[i].SkipsIgnored = true
		}
		return sources, err
	case "unions", "union":
		return r.ofAll(file, call.Args...)
	case "intersection":
		return r.intersection(file, first, last)
	case "difference":
		sources, err := r.of(file, first)
		for i := range sources {
			sources[i].Except = slices.Concat(sources[i].Except, r.surelyIn(file, last))
		}
		return sources, err
	case "toSource":
		roots, err := member("root")
		if parts, unread := member("fileset"); err == nil && unread == nil && len(roots) == 1 {
			return rootedAt(roots[0], parts), nil
		}
		return roots, err
	}
	return nil, errNotLocal
}

// rootedAt makes the parts of a file set one source, since a part is read as a file of the whole:
// by its name, and with the folders above it.
func rootedAt(root Source, parts []Source) []Source {
	isTracked := true
	for _, part := range parts {
		root.Only = append(root.Only, part.Path)
		isTracked = isTracked && part.SkipsIgnored
		for _, left := range part.Except {
			// What one part leaves out, another may bring in.
			if !slices.ContainsFunc(parts, func(other Source) bool {
				return (holds(other.Path, left) || holds(left, other.Path)) && !slices.Contains(other.Except, left)
			}) {
				root.Except = append(root.Except, left)
			}
		}
	}
	root.SkipsIgnored = root.SkipsIgnored || isTracked
	return []Source{root}
}

func (r *sourceReader) intersection(file *origin.File, one, other nixparse.Expr) ([]Source, error) {
	// Either side alone holds all that is in both.
	these, _ := r.of(file, one)
	those, err := r.of(file, other)
	switch {
	case these == nil:
		return those, err
	case those == nil:
		return these, nil
	}
	var both []Source
	for _, a := range these {
		for _, b := range those {
			common := Source{Path: a.Path, Except: slices.Concat(a.Except, b.Except), SkipsIgnored: a.SkipsIgnored || b.SkipsIgnored}
			if holds(a.Path, b.Path) {
				common.Path = b.Path
			} else if !holds(b.Path, a.Path) {
				continue
			}
			both = append(both, common)
		}
	}
	return both, nil
}

// surelyIn returns the paths of which a file set has every file.
func (r *sourceReader) surelyIn(file *origin.File, e nixparse.Expr) []string {
	if r.steps--; r.steps < 0 {
		return nil
	}
	var parts []nixparse.Expr
	switch e := file.Expand(e).(type) {
	case *nixparse.Path:
		if sources, err := r.of(file, e); err == nil {
			return []string{sources[0].Path}
		}
	case *nixparse.List:
		parts = e.Items
	case *nixparse.Apply:
		if name := origin.FunctionName(e); name == "unions" || name == "union" || name == "maybeMissing" {
			parts = e.Args
		}
	}
	var paths []string
	for _, part := range parts {
		paths = append(paths, r.surelyIn(file, part)...)
	}
	return paths
}

// holds reports whether a path is a folder, or lies below it.
func holds(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}
