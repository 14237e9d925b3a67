package scan

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"tflint/rules/catalog"
)

var errTooMuchEvidence = fmt.Errorf("over %d places use CUDA, which is the limit; name a part of the sources", maxEvidence)

// A tree gathers what the files of a folder or an archive say.
type tree struct {
	isArchive bool
	// isExtra is that of Options.
	isExtra bool

	mu sync.Mutex
	// hasCode is set once a source file or a binary has been read.
	hasCode bool
	// all has the notes' lists, joined.
	all        note
	unseenData []catalog.Unseen
	// folders are those with a file somewhere below them, and optional those that are built only under a condition.
	folders, optional map[string]bool
	// crates are those that the tree defines.
	crates map[string]bool
	// copies are the files with a name of CUDA's.
	copies map[string]bool
	// builds are the components that these are the sources of.
	builds map[*catalog.Component]bool
	// tops are the first two names at the top.
	tops []string
}

func newTree() *tree {
	return &tree{
		folders: map[string]bool{".": true}, optional: map[string]bool{}, crates: map[string]bool{},
		copies: map[string]bool{}, builds: map[*catalog.Component]bool{},
	}
}

func (t *tree) take(n *note) error {
	isCopy := hasCUDAName(n.file)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hasCode = t.hasCode || n.isCode
	t.all.evidence = append(t.all.evidence, n.evidence...)
	t.all.unseen = append(t.all.unseen, n.unseen...)
	t.all.expected = append(t.all.expected, n.expected...)
	t.all.mentions = append(t.all.mentions, n.mentions...)
	t.all.cudaCrates = append(t.all.cudaCrates, n.cudaCrates...)
	t.crates[n.crate] = true
	if n.unseenData != "" {
		t.unseenData = append(t.unseenData, catalog.Unseen{File: n.file, Why: n.unseenData})
	}
	for _, folder := range n.optional {
		t.optional[folder] = true
	}
	if header, isTemplate := strings.CutSuffix(n.file, ".in"); isCopy {
		t.copies[header] = true
		// Whoever writes the header of a library that is released apart from the toolkit is that library.
		if component := catalog.ComponentOf(catalog.ByInclude, path.Base(header)); isTemplate && component != nil && component.Separate {
			t.builds[component] = true
		}
	}
	// A submodule that was never checked out may still have the file that points to its history.
	for folder := range foldersAbove(n.file) {
		if t.folders[folder] || path.Base(n.file) == ".git" {
			break
		}
		t.folders[folder] = true
	}
	if top, _, _ := strings.Cut(n.file, "/"); len(t.tops) < 2 && !slices.Contains(t.tops, top) {
		t.tops = append(t.tops, top)
	}
	if len(t.all.evidence)+len(t.all.unseen)+len(t.all.expected)+len(t.all.mentions)+len(t.all.cudaCrates) > maxEvidence {
		return errTooMuchEvidence
	}
	return nil
}

// hasCUDAName reports whether a file has the name of one of CUDA's headers or libraries, or is the template of one.
func hasCUDAName(file string) bool {
	if name := path.Base(file); strings.HasPrefix(name, "lib") && (strings.Contains(name, ".so") || path.Ext(name) == ".a") {
		return catalog.IsEvidence(catalog.ByLibraryFile, name)
	}
	if languageOf(file) != cLanguage && path.Ext(file) != "" {
		return false
	}
	for tail := range tailsOf(strings.TrimSuffix(file, ".in")) {
		if catalog.IsEvidence(catalog.ByInclude, tail) {
			return true
		}
	}
	return false
}

func (t *tree) noteUnseen(file, why string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.all.unseen = append(t.all.unseen, catalog.Unseen{File: file, Why: why})
}

// settle gives the result, once every file has been read.
func (t *tree) settle() *catalog.Scan {
	scan := &catalog.Scan{Unseen: t.all.unseen}
	for i, unseen := range scan.Unseen {
		scan.Unseen[i].Mark = t.markOf(unseen.File)
	}
	bundled := t.bundled()
	var file string
	var mark catalog.Mark
	for _, f := range t.all.evidence {
		if f.File != file {
			file, mark = f.File, t.markOf(f.File)
		}
		if beside := path.Join(path.Dir(f.File), f.Name); f.mayBeBeside && t.copies[beside] && beside != f.File {
			continue // the compiler looks there first
		}
		if len(t.builds) > 0 && t.builds[catalog.ComponentOf(f.Kind, f.Name)] {
			continue
		}
		f.Mark = cmp.Or(mark, f.Mark)
		if bundled[f.Name] {
			f.Mark = catalog.InVendored
		}
		scan.Evidence = append(scan.Evidence, f.Evidence)
	}
	scan.Unseen = append(scan.Unseen, t.unexplained(scan.Evidence)...)
	for _, folder := range t.all.expected {
		if !t.folders[folder.name] {
			scan.Unseen = append(scan.Unseen, folder.ifAbsent)
		}
	}
	for _, crate := range t.all.cudaCrates {
		if !t.crates[crate.name] {
			scan.Unseen = append(scan.Unseen, crate.ifAbsent)
		}
	}
	for _, data := range t.unseenData {
		if !t.isAside(data.File) {
			scan.Unseen = append(scan.Unseen, data)
		}
	}
	if !t.hasCode && !t.isExtra {
		scan.Unseen = append(scan.Unseen, catalog.Unseen{File: ".", Why: "there is no source file or binary of a kind that is read"})
	}
	slices.SortFunc(scan.Evidence, func(a, b catalog.Evidence) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	slices.SortFunc(scan.Unseen, func(a, b catalog.Unseen) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Why, b.Why))
	})
	scan.Unseen = slices.Compact(scan.Unseen)
	return scan
}

// bundled returns the names by which the tree's copies of CUDA's headers and libraries can be asked for.
// Whether the build takes the copy is not known. A header among a project's code, or one that includes
// its namesake, is the project's own and no copy.
func (t *tree) bundled() map[string]bool {
	wrappers := map[string]bool{}
	for _, f := range t.all.evidence {
		if f.Kind == catalog.ByInclude && path.Base(f.File) == path.Base(f.Name) {
			wrappers[f.File] = true
		}
	}
	names := map[string]bool{}
	for file := range t.copies {
		for tail := range tailsOf(file) {
			folder := path.Base(strings.TrimSuffix(file, tail))
			isFound := folder == "include" || languageOf(file) == nil || t.markOf(file) == catalog.InVendored
			names[tail] = names[tail] || isFound && !wrappers[file]
		}
	}
	return names
}

// foldersAbove yields a/b and a for a/b/c.
func foldersAbove(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := strings.LastIndexByte(file, '/'); end > 0 && yield(file[:end]); {
			end = strings.LastIndexByte(file[:end], '/')
		}
	}
}

// tailsOf yields a/b/c, b/c and c.
func tailsOf(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest, hasMore := file, true; hasMore && yield(rest); {
			_, rest, hasMore = strings.Cut(rest, "/")
		}
	}
}
