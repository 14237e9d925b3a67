package verify

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/drvdiff"
	"tflint/cmd/tflint/internal/verify/jobs"
)

// compare gives each attribute its outcome.
func (v *verification) compare(ctx context.Context, attributes []attribute, before, after side) (results []Result, err error) {
	var edits []drvdiff.Edit
	for _, change := range v.changes {
		edits = append(edits, drvdiff.Edit{Before: v.copy.Relocate(change.Before), After: v.copy.Relocate(change.After)})
	}
	if before.flakeLock != after.flakeLock {
		edits = append(edits, drvdiff.Edit{Before: before.flakeLock, After: after.flakeLock})
	}
	differ := drvdiff.New(v.nix.Store(), edits, v.copy.Restore)
	differ.Copies(before.flakeSource, after.flakeSource)

	for _, a := range attributes {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		r := Result{Attr: a.String(), Outcome: outcomeOf(a), DrvBefore: a.before.Drv, DrvAfter: a.after.Drv}
		switch r.Outcome {
		case Repaired:
			r.Error = v.errorOf(before, a.before)
		case Broken:
			r.Error = v.errorOf(after, a.after)
		case Failing:
			r.Error = v.errorOf(after, a.after)
			r.NewError = v.isBrought(v.errorOf(before, a.before), r.Error)
		case Changed:
			if r.Causes, err = causesOf(differ, a); err != nil {
				return nil, err
			}
			r.SelfHash = len(r.Causes) == 0
		}
		results = append(results, r)
	}
	return results, nil
}

func outcomeOf(a attribute) Outcome {
	before, after := a.before, a.after
	switch {
	case before.Kind == jobs.Package && after.Kind == jobs.Package:
		if before.Drv == after.Drv && before.Output == after.Output {
			return Identical
		}
		return Changed
	case before.Kind == jobs.Package, before.Kind != jobs.Failed && after.Kind == jobs.Failed:
		return Broken
	case after.Kind == jobs.Package, before.Kind == jobs.Failed && after.Kind != jobs.Failed:
		return Repaired
	}
	return Failing
}

const noPackage = "it is not a derivation, and holds none"

// errorOf says why a value is no package, with paths as the user knows them.
func (v *verification) errorOf(s side, answer value) string {
	if answer.Kind != jobs.Failed {
		return noPackage
	}
	text := answer.Error
	if source := s.flakeSource; source != "" {
		text = strings.NewReplacer(v.nix.Store().Locate(source), v.copy.Dir(), source, v.copy.Dir()).Replace(text)
	}
	return v.copy.Restore(text)
}

// nameError matches the errors that a wrong edit of names gives, in the words of Nix and of callPackage.
var nameError = regexp.MustCompile(
	`(undefined variable|without required argument|with unexpected argument|^attribute) \\?['"]([\w'-]+?)\\?['"](?:[^\w'-]|'?$)`)

// isBrought reports whether an attribute that failed before now fails on a name that the changes wrote or
// took away. Any other new error was hidden behind the old one.
func (v *verification) isBrought(before, after string) bool {
	now := nameError.FindStringSubmatch(after)
	if was := nameError.FindStringSubmatch(before); now == nil || was != nil && slices.Equal(was[1:], now[1:]) {
		return false
	}
	return slices.ContainsFunc(v.changes, func(change engine.Change) bool {
		// A name is looked up in the file of the error. An argument may also be a caller's doing.
		if !strings.HasSuffix(now[1], "argument") && !strings.Contains(after, change.Path) {
			return false
		}
		removes, writes := editsOfWord(change, now[2])
		return writes || removes && now[1] != "attribute"
	})
}

func causesOf(differ *drvdiff.Differ, a attribute) ([]*drvdiff.Cause, error) {
	causes, err := differ.Compare(a.before.Drv, a.after.Drv)
	if a.before.Output != a.after.Output {
		chosen := drvdiff.Variable{Name: "(output)", Before: &a.before.Output, After: &a.after.Output}
		causes = slices.Concat([]*drvdiff.Cause{{Name: a.Name, Variables: []drvdiff.Variable{chosen}}}, causes)
	}
	return causes, err
}
