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
	// Mentioning lists the files whose text holds a word.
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
	if known := v.files[path]; known == nil || known.File != file {
		v.files[path] = origin.New(file)
	}
	return v.files[path]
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
	var files []*origin.File
	for _, path := range v.Project.Mentioning(word) {
		if file := v.Open(path); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// InputRelease is that of FlakeLocks, and knows nothing for any other project.
func (v *projectView) InputRelease(flake, input string) (catalog.Release, bool) {
	if locks, ok := v.Project.(FlakeLocks); ok {
		return locks.InputRelease(flake, input)
	}
	return 0, false
}
