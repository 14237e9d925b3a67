package rules

import (
	"errors"

	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
)

// Project gives the rules the files around the one being checked. Paths are absolute.
type Project interface {
	// Open returns a file of the project, the same for as long as its text is, or nil if it cannot be parsed.
	Open(path string) *rewrite.File
	// Referrers lists the files that may hold a path to this one. It may list too many.
	Referrers(path string) []string
	// Mentioning lists the files whose text holds a word. It may leave out those that have it only
	// in a comment, or as a part of a string.
	Mentioning(word string) []string
	// Edition changes whenever the answers of Open or Mentioning may.
	Edition() int
	// Nixpkgs is the root of the nixpkgs checkout that the project is, or "".
	Nixpkgs() string
	// Locked says why a rule's fix must not change a file, as a clause, or is "".
	Locked(path string, rule *Rule) string
	// Display spells a path for a message.
	Display(path string) string
}

// FlakeLocks is a Project that also knows what its flakes have locked.
type FlakeLocks interface {
	// InputRelease returns the nixpkgs release to which the flake.nix at a path has an input locked.
	InputRelease(flake, input string) (catalog.Release, bool)
}

// Links is a Project that also knows its symbolic links. Its Open follows them, and returns the
// file under its real path.
type Links interface {
	// LinkedPaths returns the other paths by which links lead to a file or folder.
	LinkedPaths(path string) []string
}

// TextSearch is a Project that can pick files by their text, which spares parsing the others.
type TextSearch interface {
	// MentioningIf is Mentioning, less the files whose text fails a test. The test may run on several goroutines.
	MentioningIf(word string, test func(text string) bool) []string
}

// Sources is a Project that can also read what its packages are built from. It is asked only when a fix is planned.
type Sources interface {
	// ScanSource returns what some sources say of CUDA. Its error tells the user why they are not in view, and what to do.
	ScanSource(source Source) (*catalog.Scan, error)
}

// ErrNoSource is what ScanSource wraps if nothing has led it to any files.
var ErrNoSource = errors.New("the sources say which components are needed, and are not in view")

// Source says where the sources of a derivation are, or some of them.
// With neither Path nor Expression, the derivation has no `src`.
type Source struct {
	// File holds the derivation, and Package is its name, as far as that is written there.
	File, Package string
	// Path is a folder or an archive on this machine.
	Path string
	// Only, unless it is empty, lists the files and folders below Path that count, and Except those that do not.
	Only, Except []string
	// SkipsIgnored is set if the files that git ignores do not count, as in a flake.
	SkipsIgnored bool
	// Expression is a Nix function from nixpkgs to the sources, if they are no Path.
	// The paths in it are relative to the folder of File.
	Expression string
	// IsExtra is set for a Path that the expression names besides its `src`, such as a patch.
	IsExtra bool
}

// projectView is the project as the analyses see it.
type projectView struct {
	Project
	files map[string]*origin.File
}

func (v *projectView) Open(path string) *origin.File {
	file := v.Project.Open(path)
	if file == nil {
		return nil
	}
	known := v.files[file.Path]
	if known == nil || known.File != file {
		known = origin.New(file)
		v.files[file.Path] = known
	}
	return known
}

func (v *projectView) Referrers(path string) (files []*origin.File, broken []string) {
	for _, referrer := range v.Project.Referrers(path) {
		if file := v.Open(referrer); file != nil {
			files = append(files, file)
		} else {
			broken = append(broken, referrer)
		}
	}
	return files, broken
}

func (v *projectView) Mentioning(word string) []*origin.File {
	return v.openAll(v.Project.Mentioning(word))
}

// MentioningIf is that of TextSearch. For any other project it skips the test.
func (v *projectView) MentioningIf(word string, test func(text string) bool) []*origin.File {
	if search, ok := v.Project.(TextSearch); ok {
		return v.openAll(search.MentioningIf(word, test))
	}
	return v.Mentioning(word)
}

func (v *projectView) openAll(paths []string) []*origin.File {
	var files []*origin.File
	for _, path := range paths {
		if file := v.Open(path); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// LinkedPaths is that of Links, and knows none for any other project.
func (v *projectView) LinkedPaths(path string) []string {
	if links, ok := v.Project.(Links); ok {
		return links.LinkedPaths(path)
	}
	return nil
}

// InputRelease is that of FlakeLocks, and knows nothing for any other project.
func (v *projectView) InputRelease(flake, input string) (catalog.Release, bool) {
	if locks, ok := v.Project.(FlakeLocks); ok {
		return locks.InputRelease(flake, input)
	}
	return 0, false
}

// scanSource is ScanSource of Sources, and has none in view for any other project.
func (v *projectView) scanSource(source derivation.Source) (*catalog.Scan, error) {
	if sources, ok := v.Project.(Sources); ok {
		return sources.ScanSource(Source(source))
	}
	return nil, ErrNoSource
}
