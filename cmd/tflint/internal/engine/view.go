package engine

import (
	"errors"
	"slices"

	"tflint/rewrite"
	"tflint/rules"
	"tflint/rules/catalog"
)

// projectView is a worker as the rules' Project.
type projectView struct{ *worker }

func (v projectView) Nixpkgs() string            { return v.project().Nixpkgs }
func (v projectView) Display(path string) string { return v.Job.Display(path) }

var _ rules.FlakeLocks = projectView{}

// InputRelease needs no other Nix file, so an isolated worker answers it too.
func (v projectView) InputRelease(flake, input string) (catalog.Release, bool) {
	if v.Job.InputRelease == nil {
		return 0, false
	}
	return v.Job.InputRelease(flake, input)
}

var _ rules.Sources = projectView{}

// ScanSource needs no other Nix file either.
func (v projectView) ScanSource(source rules.Source) (*catalog.Scan, error) {
	if v.Job.ScanSource == nil {
		return nil, rules.ErrNoSource
	}
	return v.Job.ScanSource(source)
}

// errLacksProject unwinds the rules of a worker that givesUp.
var errLacksProject = errors.New("the rules need other files")

// lacks reports whether the worker is isolated, and notes that the rules wanted more.
func (v projectView) lacks() bool {
	if v.lackedProject = v.isolated; v.isolated && v.givesUp {
		panic(errLacksProject)
	}
	return v.isolated
}

func (v projectView) Open(path string) *rewrite.File {
	if v.lacks() {
		return nil
	}
	return v.open(v.realPath(path))
}

func (v projectView) Referrers(path string) []string {
	if v.lacks() {
		return nil
	}
	found, building := v.indexOf(v.project()).referrers(path)
	slices.Sort(found)
	// One that names the file is opened anyway, and need not be parsed twice.
	building = slices.DeleteFunc(building, func(file string) bool { _, names := slices.BinarySearch(found, file); return names })
	found = append(found, v.loadersAmong(building)...)
	slices.Sort(found)
	return v.openAhead(slices.Compact(found))
}

var _ rules.Links = projectView{}

func (v projectView) LinkedPaths(path string) []string {
	if v.lacks() {
		return nil
	}
	return v.indexOf(v.project()).links.pathsTo(path)
}

func (v projectView) Edition() int {
	if !v.lacks() {
		v.project()
	}
	return v.edition
}

func (v projectView) Mentioning(word string) []string { return v.mentioning(word, nil) }

var _ rules.TextSearch = projectView{}

func (v projectView) MentioningIf(word string, test func(text string) bool) []string {
	return v.mentioning(word, func(path, text string) bool {
		if changed, isChanged := v.changed[path]; isChanged {
			text = changed
		}
		return test(text)
	})
}

func (v projectView) mentioning(word string, test func(path, text string) bool) []string {
	if v.lacks() {
		return nil
	}
	if v.changedWords == nil {
		v.changedWords = wordsOfTexts(v.changed)
	}
	paths := slices.Concat(v.indexOf(v.project()).words().mentioning(word, test), v.changedWords.mentioning(word, test))
	slices.Sort(paths)
	return v.openAhead(slices.Compact(paths))
}

func (v projectView) Locked(path string, rule *rules.Rule) string {
	switch {
	case v.fixesAlone && path != v.current:
		// The second phase plans the fix anew, so the rest of this plan would be wasted.
		v.wantedOtherFile = true
		return "that file waits for the second phase"
	case v.refused[path]:
		return "a fix failed in that file"
	case v.isNamed(path):
	case v.Excluded != nil && v.Excluded(path):
		return "that file is excluded by the configuration"
	default:
		return "that file lies outside the named paths; name it too"
	}
	if !slices.Contains(v.Settings(path).Rules, rule) {
		return "the rule is turned off for that file"
	}
	if file := v.open(path); file != nil && v.isOffLimits(file) {
		return "that file is generated; pass --include-generated"
	}
	return ""
}
