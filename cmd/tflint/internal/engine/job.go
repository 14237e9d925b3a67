// Package engine runs the rules over files: once to check, or in rounds to plan fixes.
// It reads files and never writes one.
package engine

import (
	"context"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules"
	"tflint/rules/catalog"
)

// Job is the input of Check and Fix. All its paths are absolute, with symbolic links resolved.
// Its functions are called from several goroutines.
type Job struct {
	// Files are the files to work on, each once, in the order of the results.
	// No other file is ever changed.
	Files []string
	// Settings gives a file's target and rules.
	Settings func(path string) Settings
	// Project gives the project that holds a file. It is asked only when callers matter.
	Project func(path string) Project
	// Excluded tells a file that the configuration leaves out from one that was not named.
	// It may be nil.
	Excluded func(path string) bool
	// InputRelease gives the nixpkgs release to which the flake.nix at a path has an input locked.
	// It may be nil.
	InputRelease func(flake, input string) (catalog.Release, bool)
	// Learn, if not nil, has the open questions of the targets' facts answered, and reports whether there
	// were any. The rules then run again. It is called from one goroutine, while no rule runs.
	Learn func(context.Context) (bool, error)
	// ScanSource is that of rules.Sources. It may be nil, and then no fix has sources in view.
	ScanSource func(rules.Source) (*catalog.Scan, error)
	// Display spells a path for a message.
	Display func(path string) string
	// Unsaved holds texts that stand in for what is on disk.
	Unsaved map[string]string

	IncludeGenerated bool
	EquivalentOnly   bool
	// QuickFixes, if not nil, picks the findings for which Check fills in QuickFix.
	QuickFixes func(path string, span nixparse.Span) bool
	// OmitSources spares Check the memory of each Report's Source.
	OmitSources bool
	// Workers is the number of goroutines; zero means one for each processor.
	Workers int
}

// Settings is what may differ from file to file.
type Settings struct {
	Target rules.Target
	// Rules are the selected rules. The rule syntax runs whether it is listed or not.
	Rules []*rules.Rule
}

// Project is the tree in which a file's callers are looked for.
type Project struct {
	// Root identifies the project: equal roots are searched once.
	Root string
	// Nixpkgs is the root of the nixpkgs checkout around the file, if there is one.
	Nixpkgs string
	// Files lists the project's Nix files in a stable order, excluded ones too.
	Files func() []string
	// Links lists the project's symbolic links. It may be nil.
	Links func() []Link
	// Neighbours lists the trees beside and around the project. It may be nil.
	Neighbours func() []Neighbour
}

// Link is a symbolic link to a folder or a Nix file.
type Link struct {
	// Path is where the link lies, and Target what it leads to in the end.
	Path, Target string
}

// Neighbour is a tree outside a project. Its files count as the project's only if one of them
// holds a path into the project, since its overlays and overrides say nothing otherwise.
type Neighbour struct {
	Root  string
	Files []string
	Links []Link
	// Owns is set if the project is a submodule of it, and so a part of it whatever its files hold.
	Owns bool
}

// Report is what was found in one file.
type Report struct {
	Path   string
	Source string
	// Findings are in source order.
	Findings []Finding
}

// Finding is one place that a rule reports.
type Finding struct {
	Rule       *rules.Rule
	Severity   rules.Severity
	Span       nixparse.Span
	Start, End nixparse.Position
	// Message says what is wrong, and Help what to do.
	Message, Help string
	// Fatal is that of a rules.Finding.
	Fatal bool
	// Fixable says that the rule will try a fix, which it may yet decline.
	Fixable bool
	// Declined says why the fix was not made, if one was tried.
	Declined string
	// QuickFix mends this finding alone, callers included. See Job.QuickFixes.
	QuickFix []FileEdits
}

// Skipped is a use that draws no finding because the package is the project's own.
type Skipped struct {
	Path       string
	Rule       *rules.Rule
	Start, End nixparse.Position
	// Name is the package or attribute, and Evidence says why it is the project's.
	Name, Evidence string
	// DefinitionPath and DefinitionLine are where the project defines it.
	DefinitionPath string
	DefinitionLine int
}

// FileEdits are sorted, disjoint edits to the Source of one file.
type FileEdits struct {
	Path, Source string
	Edits        []rewrite.Edit
}

// Failure is a file that could not be handled: unreadable, past a limit, or hit by a bug of ours.
// Nothing is changed in it, and the run ends with exit code 2.
type Failure struct {
	Path string
	Err  error
}

// Result is the outcome of Check. Files without findings have no Report.
type Result struct {
	Reports []Report
	// Skipped is in the order of the job's files, and within a file in source order.
	Skipped  []Skipped
	Failures []Failure
}

// Plan is the outcome of Fix.
type Plan struct {
	Units []Unit
	// Left holds the findings that remain. Their places are in the text after the changes.
	Left []Report
	// Skipped is as in Result, with places in the text after the changes.
	Skipped  []Skipped
	Failures []Failure
}

// Unit is a set of changes that must be written together or not at all.
type Unit []Change

// Change is the new text of one file.
type Change struct {
	Path          string
	Before, After string
	// Fixed counts the findings mended in this file; it is empty for a mere caller.
	Fixed map[*rules.Rule]int
	// Added and Dropped name the changes to the file's argument lists.
	Added, Dropped []string
	// Notes are what the user must know of the change, such as a hash that may be stale.
	Notes []string
}

func (j *Job) learn(ctx context.Context) (bool, error) {
	if j.Learn == nil {
		return false, nil
	}
	return j.Learn(ctx)
}
