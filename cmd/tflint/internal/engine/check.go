package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules"
)

// Check reports the findings in the job's files. It fails only if ctx ends first, or the job's Learn fails.
//
// It reads each file once and lets go of it. The few whose findings depend on other files wait for
// a second turn, when the first has noted the paths that all files name. Those that rest on the
// target's facts get another whenever Nix has answered more.
func Check(ctx context.Context, job *Job) (Result, error) {
	ws := newWorkspace(job)
	// Most files leave nothing to say, and have nil.
	outcomes := make([]*outcome, len(job.Files))
	waits, asks := make([]bool, len(job.Files)), make([]bool, len(job.Files))
	digests := make([]digest, len(job.Files))
	ws.collectGarbage()
	ws.each(ctx, len(job.Files), ws.workers, func(w *worker, i int) {
		// The longest files of nixpkgs sort last. Left to the end, they would keep the other workers waiting.
		i = len(job.Files) - 1 - i
		// With Nix at hand the rules go on, so that it gets as many questions as possible at once.
		w.isolated, w.lackedProject, w.givesUp = true, false, job.Learn == nil
		o := w.check(job.Files[i], &digests[i])
		outcomes[i], waits[i], asks[i] = o.orNil(), w.lackedProject, o.asks
	})
	ws.digests.ofJob = digests
	ws.collectGarbage()
	for isFirst := true; ctx.Err() == nil; isFirst = false {
		learnt, err := job.learn(ctx)
		if err != nil {
			return Result{}, err
		}
		if !learnt && !isFirst {
			break
		}
		var again []int
		for i, wait := range waits {
			if wait || learnt && asks[i] {
				again = append(again, i)
			}
		}
		// They mostly share their callers, which each worker would parse again.
		const filesPerWorker = 256
		ws.each(ctx, len(again), min(ws.workers, 1+len(again)/filesPerWorker), func(w *worker, i int) {
			outcomes[again[i]] = w.check(job.Files[again[i]], nil).orNil()
		})
	}
	var result Result
	for _, o := range outcomes {
		if o != nil {
			o.addTo(&result)
		}
	}
	return result, ctx.Err()
}

// outcome is what there is to say of one file.
type outcome struct {
	Report
	skipped []Skipped
	// asks is set if the findings rest on the answers of Nix.
	asks bool
	// names is nil unless they were asked for.
	names wordFilter
	err   error
}

func (o outcome) orNil() *outcome {
	if o.err == nil && len(o.Findings) == 0 && len(o.skipped) == 0 {
		return nil
	}
	return new(o)
}

func (o outcome) addTo(result *Result) {
	if o.err != nil {
		result.Failures = append(result.Failures, Failure{o.Path, o.err})
		return
	}
	if len(o.Findings) > 0 {
		result.Reports = append(result.Reports, o.Report)
	}
	result.Skipped = append(result.Skipped, o.skipped...)
}

// contain turns a panic into the failure of one file, unless it only cuts the first turn short.
func contain(err *error) {
	if cause := recover(); cause != nil && cause != errLacksProject { //nolint:errorlint // a panic is not wrapped
		*err = fmt.Errorf("%w: %v\n%s", errBug, cause, debug.Stack())
	}
}

var errBug = errors.New("this is a bug in tflint, and the file was left as it is; please report it")

// check runs the rules on a file. It fills in the digest, if there is one.
func (w *worker) check(path string, d *digest) (o outcome) {
	o.Path = path
	defer contain(&o.err)
	// In a later turn the file may be open already, as the caller of another.
	file := w.opened[path]
	if file != nil {
		o.Source = file.Source
	} else {
		file, o = w.load(path, d != nil)
	}
	if d != nil {
		*d = digest{paths: pathsIn(o.Source, abspath.Parent(path), o.names), words: o.names}
	}
	if w.OmitSources {
		o.Source = ""
	}
	if file == nil {
		return o
	}
	found := w.examine(file, &o)
	if len(found) == 0 {
		return outcome{skipped: o.skipped, asks: o.asks}
	}
	for i, finding := range found {
		if w.QuickFixes != nil && !w.lackedProject && finding.Fixable() && w.QuickFixes(path, finding.Span) {
			o.Findings[i].QuickFix, o.Findings[i].Declined = w.quickFix(file, finding)
		}
	}
	return o
}

// load reads and parses a file, and if asked lists its names. If that fails, the outcome says why.
func (w *worker) load(path string, listNames bool) (*rewrite.File, outcome) {
	o := outcome{Report: Report{Path: path}}
	if o.Source, o.err = w.sourceForTurn(path); o.err != nil {
		return nil, o
	}
	w.beginTurn(o.Source)
	parser := w.parserFor(o.Source)
	if listNames && len(o.Source) <= vastSource {
		o.names = newFilter(o.Source)
		parser.OnName = o.names.add
	}
	tree, err := parser.Parse(o.Source)
	parser.OnName = nil
	var syntax *nixparse.Error
	switch {
	case err == nil:
		return rewrite.NewFile(path, tree), o
	case errors.As(err, &syntax) && !errors.Is(err, nixparse.ErrLimit):
		lines := nixparse.NewLines(o.Source)
		o.Findings = []Finding{{
			Rule: rules.Syntax, Severity: rules.Error,
			Span: syntax.Span, Start: lines.Position(syntax.Span.Start), End: lines.Position(syntax.Span.End),
			Message: syntax.Message, Help: "mend the syntax; until then the file is neither checked nor rewritten",
		}}
	default:
		o.err = err
	}
	return nil, o
}

// examine runs the rules on a file, and notes in the outcome what they say.
func (w *worker) examine(file *rewrite.File, o *outcome) []rules.Finding {
	w.current = file.Path
	settings := w.Settings(file.Path)
	result := w.checker.Examine(file, settings.Target, settings.Rules)
	o.asks = result.AsksNix
	o.Findings, o.skipped = describe(file, result.Findings), describeSkipped(file, result.Skipped)
	return result.Findings
}

// describeSkipped detaches skipped uses from the file's text, whose buffer the next file may take over.
func describeSkipped(file *rewrite.File, uses []rules.Skipped) []Skipped {
	var skipped []Skipped
	for _, use := range uses {
		skipped = append(skipped, Skipped{
			Path: file.Path, Rule: use.Rule, Start: file.Position(use.Span.Start), End: file.Position(use.Span.End),
			Name: strings.Clone(use.Name), Evidence: strings.Clone(use.Evidence),
			DefinitionPath: use.DefinitionPath, DefinitionLine: use.DefinitionLine,
		})
	}
	return skipped
}

// describe detaches findings from the syntax tree.
func describe(file *rewrite.File, found []rules.Finding) []Finding {
	if len(found) == 0 {
		return nil
	}
	findings := make([]Finding, len(found))
	for i, f := range found {
		findings[i] = Finding{
			Rule: f.Rule, Severity: f.Severity,
			Span: f.Span, Start: file.Position(f.Span.Start), End: file.Position(f.Span.End),
			Message: f.Message, Help: f.Help, Fatal: f.Fatal, Fixable: f.Fixable(),
		}
	}
	return findings
}

// quickFix makes one fix alone, or says why it cannot.
func (w *worker) quickFix(file *rewrite.File, finding rules.Finding) (edits []FileEdits, declined string) {
	fix, err := w.plan(file, finding)
	if err != nil {
		return nil, err.Error()
	}
	var batch rewrite.Batch
	batch.Add(fix)
	for _, touched := range batch.Files() {
		result, err := batch.Apply(touched, new(nixparse.Parser))
		if err != nil {
			return nil, w.unsafeReason(touched.Path, err)
		}
		if changes := rewrite.LineEdits(touched.Source, result.File.Source); len(changes) > 0 {
			edits = append(edits, FileEdits{Path: touched.Path, Source: touched.Source, Edits: changes})
		}
	}
	return edits, ""
}

// maxNamesToFix keeps the old tree, the new one and the check between them within 4 GB.
const maxNamesToFix = 3_000_000

var errTooLarge = errors.New("the file has more than 3 million names, which is the limit for rewriting")

// plan plans a finding's fix, if the job allows one.
func (w *worker) plan(file *rewrite.File, finding rules.Finding) (*rewrite.Fix, error) {
	if w.EquivalentOnly && finding.Rule.Class != rules.Equivalent {
		return nil, errors.New("its fix is a migration, which --equivalent-only leaves out")
	}
	if w.isOffLimits(file) {
		return nil, errors.New("the file is generated; mend its generator, or pass --include-generated")
	}
	if len(file.Vars)+len(file.Attrs) > maxNamesToFix {
		return nil, errTooLarge
	}
	w.current = file.Path
	fix, err := finding.Fix()
	if err != nil {
		return nil, err
	}
	// The rules ask before they change a caller. This makes sure of it.
	for _, other := range fix.Files() {
		if other.Path != file.Path {
			if reason := (projectView{w}).Locked(other.Path, finding.Rule); reason != "" {
				return nil, fmt.Errorf("%s would have to change too, but %s", w.Display(other.Path), reason)
			}
		}
	}
	return fix, nil
}

func (w *worker) unsafeReason(path string, err error) string {
	return fmt.Sprintf("the fix failed its check in %s, so nothing is written: %v", w.Display(path), err)
}
