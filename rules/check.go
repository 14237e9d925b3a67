package rules

import (
	"cmp"
	"errors"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/callers"
	"tflint/rules/internal/derivation"
	"tflint/rules/internal/origin"
	"tflint/rules/internal/resolve"
	"tflint/rules/internal/suppress"
)

// Finding is one place that a rule reports.
type Finding struct {
	Rule     *Rule
	Severity Severity
	Span     nixparse.Span
	// Message says what is wrong, and Help what to do.
	Message, Help string
	// Fatal says that the TensorFlow cannot work on the target at all, whatever else is fixed.
	Fatal bool

	// about holds the uses of nixpkgs that the finding rests on. Whose they are decides what becomes of it.
	about []resolve.Use
	plan  func(*rewrite.Fix) error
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
	index   *resolve.Index
	// ofCallers holds the suppressions of the files that fixes have asked to change, by path.
	ofCallers map[string]*suppress.Set
	// spare is the memory of a check that no finding refers to. Most files have none, and so share one.
	spare *fileCheck
}

// NewChecker returns a Checker for a project.
func NewChecker(project Project) *Checker {
	view := &projectView{Project: project, files: map[string]*origin.File{}}
	finder := callers.NewFinder(view)
	return &Checker{project: view, finder: finder, index: resolve.NewIndex(finder, view.InputRelease), ofCallers: map[string]*suppress.Set{}}
}

// Skipped is a use that a rule would report if it were of nixpkgs' package, and not of the project's own.
type Skipped struct {
	Rule *Rule
	Span nixparse.Span
	// Name is the package or attribute, and Evidence says why it is the project's.
	Name, Evidence string
	// DefinitionPath and DefinitionLine are where the project defines it.
	DefinitionPath string
	DefinitionLine int
}

// Result is what the rules make of one file. Both lists are in source order.
type Result struct {
	Findings []Finding
	Skipped  []Skipped
	// AsksNix is set if further answers of the real nixpkgs in the target's facts may change the result.
	AsksNix bool
}

// Check returns the findings of the rules in a file, in source order, less those that comments suppress.
func (c *Checker) Check(file *rewrite.File, target Target, rules []*Rule) []Finding {
	return c.Examine(file, target, rules).Findings
}

// Examine is Check, and also returns the uses that were skipped as the project's own.
func (c *Checker) Examine(file *rewrite.File, target Target, rules []*Rule) Result {
	known := c.project.files[file.Path]
	if known == nil || known.File != file {
		known = origin.New(file)
	}
	if target.Facts == nil {
		target.Facts = catalog.BuiltIn(target.Release)
	}
	resolver, suppressions := resolve.New(c.index, known, target.Facts), suppress.Read(file, isRule)
	against := func(target Target) fileCheck {
		code := derivation.Analysis{File: known, Facts: target.Facts, Finder: c.finder, Resolver: resolver}
		return fileCheck{Checker: c, file: known, code: code, target: target, facts: target.Facts, rules: rules, suppressions: suppressions}
	}
	main := c.takeSpare()
	*main = against(target)
	if target.Checkout != nil && main.code.IsRelevant() {
		target.Facts = target.Checkout.Facts()
		resolver = resolve.New(c.index, known, target.Facts)
		*main = against(target)
	}
	main.run(false)
	for _, release := range main.releasesBeside() {
		// What comes from a further nixpkgs is judged against the release of that one.
		other := against(Target{Release: release, Facts: catalog.BuiltIn(release)})
		other.isSecondary = true
		other.run(false)
		main.findings = append(main.findings, slices.DeleteFunc(other.findings, func(f Finding) bool {
			return slices.ContainsFunc(main.findings, func(known Finding) bool { return known.Span == f.Span && known.Rule == f.Rule })
		})...)
	}
	main.run(true)

	slices.SortStableFunc(main.findings, func(a, b Finding) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	slices.SortStableFunc(main.skipped, func(a, b Skipped) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	// Two ways can lead to one place, such as two joins of one list.
	result := Result{
		AsksNix:  target.Facts.Answers != nil && main.code.IsRelevant(),
		Findings: slices.CompactFunc(main.findings, func(a, b Finding) bool { return a.Span == b.Span && a.Message == b.Message }),
		Skipped:  slices.CompactFunc(main.skipped, func(a, b Skipped) bool { return a.Span == b.Span }),
	}
	if len(result.Findings) == 0 {
		*main, c.spare = fileCheck{}, main
	}
	return result
}

func (c *Checker) takeSpare() *fileCheck {
	spare := c.spare
	if c.spare = nil; spare == nil {
		return new(fileCheck)
	}
	return spare
}

// run runs either the selected rules that run last, or the others, in the order of the list.
func (c *fileCheck) run(last bool) {
	for _, rule := range all {
		isDue := rule.check != nil && rule.runsLast == last && (rule.checksEveryFile || c.code.IsRelevant())
		if isDue && slices.Contains(c.rules, rule) {
			rule.check(&pass{fileCheck: c, rule: rule})
		}
	}
}
