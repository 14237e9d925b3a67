package rules

import (
	"tflint/rewrite"
	"tflint/rules/catalog"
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
