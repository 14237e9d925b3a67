package rules

import (
	"cmp"
	"errors"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/internal/callers"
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

// Finding is one place that a rule reports.
type Finding struct {
	Rule     *Rule
	Severity Severity
	Span     nixparse.Span
	// Message says what is wrong, and Help what to do.
	Message, Help string

	plan func(*rewrite.Fix) error
}

// Fixable reports whether the rule will try a fix.
func (f Finding) Fixable() bool { return f.plan != nil }

// Fix plans the fix, or says why it is declined. It may search the project.
func (f Finding) Fix() (*rewrite.Fix, error) {
	if f.plan == nil {
		return nil, errors.New(f.Help)
	}
	fix := new(rewrite.Fix)
	return fix, f.plan(fix)
}

// Checker runs rules. It remembers what it learns of the project, and is for one goroutine.
type Checker struct {
	project *projectView
	finder  *callers.Finder
	// ofCallers holds the suppressions of the files that fixes have asked to change, by path.
	ofCallers map[string]*suppressions
}

// NewChecker returns a Checker for a project.
func NewChecker(project Project) *Checker {
	view := &projectView{Project: project, files: map[string]*origin.File{}}
	return &Checker{project: view, finder: callers.NewFinder(view), ofCallers: map[string]*suppressions{}}
}

// Check returns the findings of the rules in a file, in source order, less those that comments suppress.
func (c *Checker) Check(file *rewrite.File, target Target, rules []*Rule) []Finding {
	known := c.project.files[file.Path]
	if known == nil || known.File != file {
		known = origin.New(file)
	}
	shared := &survey{Checker: c, file: known, target: target, rules: rules, suppressions: readSuppressions(file)}
	// In the order of the list, which ends with the rule that looks at what the others suppressed.
	for _, rule := range all {
		if rule.check != nil && slices.Contains(rules, rule) {
			rule.check(&pass{survey: shared, rule: rule})
		}
	}
	slices.SortStableFunc(shared.findings, func(a, b Finding) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	// Two ways can lead to one place, such as two joins of one list.
	return slices.CompactFunc(shared.findings, func(a, b Finding) bool { return a.Span == b.Span && a.Message == b.Message })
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
