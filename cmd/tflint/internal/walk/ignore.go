package walk

import (
	"path/filepath"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
)

// ignores are git's ignore rules as they stand in one folder.
type ignores struct {
	innermost *ignoreFile
	// repository is nil outside git.
	repository *repository
	// trackedOnly is set in an ignored folder, where no negation can bring a file back.
	trackedOnly bool
}

// ignoreFile is one source of patterns. It overrules those outside it.
type ignoreFile struct {
	dir      string
	patterns []pattern
	outer    *ignoreFile
}

// withFile adds the patterns at path, which apply in dir. Like git, it goes on without
// a file that it cannot read.
func (f *ignoreFile) withFile(path, dir string) *ignoreFile {
	text, err := ReadSmall(path)
	if err != nil {
		return f
	}
	return &ignoreFile{dir, parsePatterns(string(text)), f}
}

func (f *ignoreFile) ignores(path string, isDir bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; f != nil; f = f.outer {
		for i := range slices.Backward(f.patterns) {
			if p := &f.patterns[i]; p.mayMatch(name) && p.matches(p.subject(abspath.Below(f.dir, path), name), isDir) {
				return !p.negated
			}
		}
	}
	return false
}

// judge says whether git ignores an entry of the folder, and gives the rules that reach into it.
func (r ignores) judge(path string, isDir bool) (inner ignores, ignored bool) {
	if !r.trackedOnly && !r.innermost.ignores(path, isDir) {
		return r, false
	}
	r.trackedOnly = true
	return r, r.repository == nil || !r.repository.tracks(path)
}

func (r ignores) leavesOut(file string) bool {
	_, ignored := r.judge(file, false)
	return ignored
}

// enter adds the rules that dir itself brings. A nested repository starts afresh.
func (w *Walker) enter(rules ignores, dir string, marks Marks) ignores {
	if marks&Git != 0 {
		repo := w.repository(dir)
		rules = ignores{innermost: repo.excludes, repository: repo}
	}
	if marks&gitignore != 0 {
		rules.innermost = rules.innermost.withFile(join(dir, ".gitignore"), dir)
	}
	return rules
}

// ignoresAbove gives the rules that reach start from the folders above it, up to the project's root.
func (w *Walker) ignoresAbove(start string) ignores {
	var rules ignores
	dir := w.place(start).outermost()
	for dir != "" && dir != start {
		rules = w.enter(rules, dir, w.Marks(dir))
		name, _, _ := strings.Cut(abspath.Below(dir, start), "/")
		dir = filepath.Join(dir, name)
		if rules.innermost.ignores(dir, true) {
			// The user asks for what these rules shut out, so they have no say.
			rules.innermost = nil
		}
	}
	return rules
}
