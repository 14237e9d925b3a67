package callers

import (
	"path"
	"slices"
	"strings"

	"tflint/nixparse"
	"tflint/rules/internal/origin"
)

// pathRef is an expression whose value is, or may be, the path of a file.
type pathRef struct {
	node nixparse.Expr
	// shared is set if it may be the path of other files too, and weak if it is more likely data than code.
	shared, weak bool
	// listed is set if the value is a list that holds the path.
	listed bool
	// byDirectory is set if the node is a call of packagesFromDirectoryRecursive that calls the file.
	byDirectory bool
	// floats is set if the start of the path is unknown, and isVague if the rest would fit nearly any file.
	floats, isVague bool
}

// pathsTo returns the expressions of a file that name another, or the folder that stands for it.
func (f *Finder) pathsTo(file *origin.File, target string) []pathRef {
	index := f.pathIndexOf(file)
	var refs []pathRef
	for _, name := range f.namesOf(target) {
		refs = f.appendRefs(refs, index, name)
		if path.Base(name) == "default.nix" {
			refs = f.appendRefs(refs, index, path.Dir(name))
		}
		for _, folder := range index.folders {
			if slices.ContainsFunc(f.foldersOf(file, folder), func(text pathText) bool { return f.takesIn(index, folder, text, name) }) {
				refs = append(refs, pathRef{node: folder.call, shared: true, weak: true, listed: !folder.byDirectory, byDirectory: folder.byDirectory})
			}
		}
	}
	return refs
}

// namesOf returns a path, and those that lead to it through links. The same path is asked about for
// each of its referrers in turn, so the latest answer is kept.
func (f *Finder) namesOf(target string) []string {
	f.forgetOldEdition()
	if len(f.traced.latestNames) == 0 || f.traced.latestNames[0] != target {
		f.traced.latestNames = append([]string{target}, f.LinkedPaths(target)...)
	}
	return f.traced.latestNames
}

// appendRefs adds the expressions of a file that may evaluate to the absolute path name.
func (f *Finder) appendRefs(refs []pathRef, index *pathIndex, name string) []pathRef {
	isOwnFolder := len(index.file.Path) > len(name) && index.file.Path[len(name)] == '/' && strings.HasPrefix(index.file.Path, name)
	for _, ref := range index.exact[name] {
		ref.weak = isOwnFolder
		refs = append(refs, ref)
	}
	for _, pattern := range index.patterns {
		if index.matches(pattern.text, name) {
			refs = append(refs, pathRef{node: pattern.node, shared: true, weak: true})
		}
	}
	for _, candidates := range [][]builtPath{index.built[path.Base(name)], index.builtPatterns} {
		for _, built := range candidates {
			// The callers are asked for the base only if the rest fits.
			if !index.mayEndWith(built.tail, name) {
				continue
			}
			bases := f.basesOf(index.file, built.base)
			for _, base := range bases {
				if text := base.followedBy(built.tail).cleaned(); index.matches(text, name) {
					isGuess := text.computed || text.floating
					refs = append(refs, pathRef{
						node: built.node, shared: isGuess || len(bases) > 1, weak: isGuess || isOwnFolder,
						floats: text.floating, isVague: text.floating && text.isVague(),
					})
				}
			}
		}
	}
	return refs
}

// matches reports whether a path may be that of a file or folder.
func (index *pathIndex) matches(text pathText, name string) bool {
	if !text.floating {
		return index.fits(text, name)
	}
	for i := range len(name) {
		if name[i] == '/' && index.fits(text, name[i:]) && (!text.isVague() || index.knowsFolder(name[:i])) {
			return true
		}
	}
	return false
}

// mayEndWith reports whether some base and the tail make up a name.
func (index *pathIndex) mayEndWith(tail pathText, name string) bool {
	tail = tail.cleaned()
	for i := len(name) - 1; i >= 0 && strings.HasSuffix(name, tail.suffix); i-- {
		// Of `a + b` nothing shows that it is a path, unless the file spells one that fits.
		if name[i] == '/' && index.fits(tail, name[i:]) && (tail.prefix != "" || tail.suffix != "" || index.spells(name[i:])) {
			return true
		}
	}
	return false
}

// fits compares a path with a name from their starts. Each computed part is taken to be one name,
// or else a string that the file spells out.
func (index *pathIndex) fits(text pathText, name string) bool {
	if !text.computed {
		return text.prefix == name
	}
	rest, starts := strings.CutPrefix(name, text.prefix)
	middle, ends := strings.CutSuffix(rest, text.suffix)
	return starts && ends && (strings.Count(strings.TrimPrefix(middle, "/"), "/") <= text.slashes || index.spells(middle))
}

// knowsFolder reports whether the file lies in a folder or names it. `dir + "/${name}"` with an unknown dir
// would fit every file of the project, so only such folders are tried as dir.
func (index *pathIndex) knowsFolder(dir string) bool {
	return strings.HasPrefix(index.file.Path, dir+"/") || len(index.exact[dir]) > 0
}

// takesIn reports whether listFilesRecursive or packagesFromDirectoryRecursive, given a folder, comes to a file.
func (f *Finder) takesIn(index *pathIndex, use folderUse, folder pathText, file string) bool {
	if folder.floating && (folder.prefix == "" || folder.isVague()) || !folder.floating && !strings.HasPrefix(file, folder.prefix) {
		return false
	}
	for dir := path.Dir(file); len(dir) > 1; dir = path.Dir(dir) {
		// Of a folder with a package.nix, packagesFromDirectoryRecursive calls that file alone.
		if only := dir + "/package.nix"; use.byDirectory && only != file && f.Open(only) != nil {
			return false
		}
		if index.matches(folder, dir) {
			return true
		}
	}
	return false
}
