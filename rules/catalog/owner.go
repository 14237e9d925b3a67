package catalog

import (
	"path"
	"strings"
)

// An Owner is the component that holds a file of the old toolkit tree.
type Owner struct {
	Component *Component
	// CUDA is the versions for which that is so. It is open where the file never moved between components.
	CUDA   VersionRange
	Source Source
}

// An ownerRow lists files of a component in one folder.
type ownerRow struct {
	component string
	folder    string
	// names are separated by spaces. A name stands for all below it too, and a last "*" for any ending.
	names  string
	cuda   VersionRange
	source Source
}

func (r ownerRow) files() []string {
	files := strings.Fields(r.names)
	for i, name := range files {
		files[i] = path.Join(r.folder, name)
	}
	return files
}

func (r ownerRow) has(file string) bool {
	rest, ok := strings.CutPrefix(file, r.folder)
	if !ok || r.folder != "" && !strings.HasPrefix(rest, "/") {
		return false
	}
	return matchesAny(r.names, strings.TrimPrefix(rest, "/"))
}

// matchesAny reports whether one of a row's names stands for a text.
func matchesAny(names, text string) bool {
	for name := range strings.FieldsSeq(names) {
		if prefix, open := strings.CutSuffix(name, "*"); open && strings.HasPrefix(text, prefix) || under(text, name) {
			return true
		}
	}
	return false
}

// OwnerOf returns the component that holds a path of the toolkit tree, such as "bin/nvcc" or
// "lib64/libcublas.so.11", in a CUDA version. With no version it answers for CUDA 12.
// A folder that many components share, such as "include", has no owner.
func OwnerOf(file string, cuda Version) (Owner, bool) {
	if cuda.IsZero() {
		cuda = series(12)
	}
	file = strings.TrimPrefix(file, "/")
	if moved, ok := MovedPath(file); ok {
		if moved.Component != nil {
			return Owner{Component: moved.Component, Source: moved.Source}, true
		}
		file = moved.Path
	}
	file = path.Clean(file)
	for _, row := range ownerRows {
		if row.cuda.Contains(cuda) && row.has(file) {
			return Owner{componentIndex[row.component], row.cuda, row.source}, true
		}
	}
	return Owner{}, false
}
