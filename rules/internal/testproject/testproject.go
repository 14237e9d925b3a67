// Package testproject holds a few files in memory, for the tests of the packages below rules.
package testproject

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/origin"
)

// Root is the folder of every project.
const Root = "/project"

// Project is a callers.Project. Every file counts as a referrer of every other, which the interface allows.
type Project struct {
	files map[string]*origin.File
	// File and Marked are the file and the outermost node that stand «in guillemets».
	File   *origin.File
	Marked nixparse.Node
}

// New parses a project. Its text is that of default.nix, and then each further file after a line `-- name --`.
func New(tb testing.TB, text string) *Project {
	tb.Helper()
	p := &Project{files: map[string]*origin.File{}}
	for part := range strings.SplitSeq("default.nix --\n"+text, "\n-- ") {
		name, source, _ := strings.Cut(part, " --\n")
		before, rest, isMarked := strings.Cut(source, "«")
		marked, after, _ := strings.Cut(rest, "»")
		tree, err := nixparse.Parse(before + marked + after)
		if err != nil {
			tb.Fatalf("%s: %v", name, err)
		}
		file := origin.New(rewrite.NewFile(Root+"/"+name, tree))
		p.files[file.Path] = file
		nixparse.Walk(tree.Root, func(n nixparse.Node) bool {
			if isMarked && p.Marked == nil && int(n.Span().Start) == len(before) && tree.Text(n) == marked {
				p.File, p.Marked = file, n
			}
			return true
		})
	}
	if p.Marked == nil {
		tb.Fatalf("no node is marked in\n%s", text)
	}
	return p
}

// Open returns a file, or nil.
func (p *Project) Open(path string) *origin.File { return p.files[path] }

// Referrers returns every file.
func (p *Project) Referrers(string) (files []*origin.File, broken []string) {
	return p.Mentioning(""), nil
}

// LinkedPaths knows no links.
func (*Project) LinkedPaths(string) []string { return nil }

// Mentioning returns the files whose text holds a word, by their paths.
func (p *Project) Mentioning(word string) []*origin.File {
	var files []*origin.File
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if strings.Contains(p.files[path].Source, word) {
			files = append(files, p.files[path])
		}
	}
	return files
}

// MentioningIf is Mentioning, less the files whose text fails a test.
func (p *Project) MentioningIf(word string, test func(text string) bool) []*origin.File {
	return slices.DeleteFunc(p.Mentioning(word), func(file *origin.File) bool { return !test(file.Source) })
}

// Edition never changes.
func (*Project) Edition() int { return 0 }

// Nixpkgs is the root if the project has nixpkgs' list of packages.
func (p *Project) Nixpkgs() string {
	if p.files[Root+"/pkgs/top-level/all-packages.nix"] != nil {
		return Root
	}
	return ""
}

// Display spells a path from the root.
func (*Project) Display(path string) string { return strings.TrimPrefix(path, Root+"/") }
