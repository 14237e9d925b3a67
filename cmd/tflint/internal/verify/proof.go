package verify

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"tflint/cmd/tflint/internal/verify/jobs"
)

// prove finds out what the results say of each fixed file. It marks the files, and evaluates once more
// the attributes that evaluate after the fixes. Nix reads a file only once, so with failing attributes
// in the same run nobody could tell for whom it did.
func (v *verification) prove(ctx context.Context, attributes []attribute, report *Report) error {
	if len(v.changes) == 0 {
		return nil
	}
	entry := v.entry
	entry.Mark = rand.Text() + " "
	files := make([]markedFile, len(v.changes))
	for i, change := range v.changes {
		var err error
		if files[i], err = mark(change, entry.Mark, i); err == nil {
			err = v.copy.Write(change.Path, files[i].text)
		}
		if err != nil {
			return fmt.Errorf("marking %s in the scratch copy: %w", v.display(change.Path), err)
		}
	}

	var differing, identical []jobs.Job
	for _, a := range attributes {
		if outcomeOf(a) == Identical {
			identical = append(identical, a.Job)
		} else if a.after.Kind == jobs.Package {
			differing = append(differing, a.Job)
		}
	}
	seen := map[string]bool{}
	// Those that differ are few, and as a rule they settle everything.
	for _, batch := range [][]jobs.Job{differing, identical} {
		if !slices.ContainsFunc(files, func(f markedFile) bool { return !seen[f.body] || f.isSwitchedOff(seen, len(differing) > 0) }) {
			break
		}
		v.total = v.done + len(batch)
		answers, err := jobs.NewSession(v.nix, entry, v.progress).Evaluate(ctx, batch)
		if err != nil {
			return err
		}
		for _, answer := range answers {
			maps.Copy(seen, answer.Marks)
		}
	}

	for i, change := range v.changes {
		if !seen[files[i].body] {
			report.Unread = append(report.Unread, v.display(change.Path))
			continue
		}
		// A mere caller is no proof of the fix that changed it.
		report.readsAFix = report.readsAFix || len(change.Fixed) > 0
		if concernsCUDA(change) && files[i].isSwitchedOff(seen, len(differing) > 0) {
			report.SwitchedOff = append(report.SwitchedOff, v.display(change.Path))
		}
	}
	slices.Sort(report.Unread)
	slices.Sort(report.SwitchedOff)
	return nil
}

// isSwitchedOff reports whether a condition kept a file's migration out of every derivation: Nix
// evaluated none of its edits, or only some and to no effect.
func (f markedFile) isSwitchedOff(seen map[string]bool, anyDiffers bool) bool {
	unseen := len(slices.DeleteFunc(slices.Clone(f.edits), func(edit string) bool { return seen[edit] }))
	return unseen > 0 && (unseen == len(f.edits) || !anyDiffers)
}
