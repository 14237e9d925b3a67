package engine

import (
	"cmp"
	"context"
	"slices"

	"tflint/rewrite"
	"tflint/rules"
)

// Fix works in two phases. Most fixes concern one file, so first every file goes through its
// rounds alone, in parallel, reading its callers as they are on disk. A file that needs a change
// in another, or has a finding left that such a change might settle, stops there. Those files then
// go through rounds together, on one goroutine, so that the result never depends on timing.
//
// A round makes the fixes of one rule only, the first in the list that has any. That spares the
// rules from knowing of each other.

// maxRounds is far more than the rules need; it ends a loop that a bug would keep going.
const maxRounds = 100

// Fix plans the fixes for the job's files. It fails only if ctx ends first, or the job's Learn fails.
func Fix(ctx context.Context, job *Job) (Plan, error) {
	for {
		plan, err := fixOnce(ctx, job)
		if err != nil {
			return plan, err
		}
		// There are only so many names in the files, so the questions come to an end.
		if learnt, err := job.learn(ctx); err != nil || !learnt {
			return plan, err
		}
	}
}

func fixOnce(ctx context.Context, job *Job) (Plan, error) {
	ws := newWorkspace(job)
	drafts := make([]*draft, len(job.Files))
	ws.keepsSources = true
	ws.each(ctx, len(job.Files), ws.workers, func(w *worker, i int) { drafts[i] = w.fixAlone(job.Files[i]) })
	if ctx.Err() != nil {
		return Plan{}, ctx.Err()
	}
	newJointRounds(ws, drafts).run(ctx)
	return planOf(drafts), ctx.Err()
}

// draft is one file on its way through the rounds. Its outcome holds the current text and findings.
type draft struct {
	outcome
	change Change
	// joint is set if the file takes part in the second phase.
	joint bool
	// refused, once set, is why no fix may touch the file.
	refused string
	// unit links the files that must be written together; it is nil for the first of them.
	unit   *draft
	waited waited
}

func (w *worker) fixAlone(path string) (d *draft) {
	d = &draft{outcome: outcome{Report: Report{Path: path}}, change: Change{Path: path}}
	defer func() {
		// Should the file turn out to be a caller, the second phase fills these in again.
		if d.err != nil || d.Source == d.change.Before && len(d.Findings) == 0 {
			d.Source, d.change.Before = "", ""
		}
	}()
	defer contain(&d.err)
	var file *rewrite.File
	file, d.outcome = w.load(path, false)
	d.change.Before = d.Source
	w.fixesAlone, w.wantedOtherFile = true, false
	for round := 0; file != nil; round++ {
		found := w.examine(file, &d.outcome)
		var fixes []*rewrite.Fix
		var rule *rules.Rule
		for _, rule = range fixingRules(found) {
			if fixes = w.planAll(d, file, found, rule); len(fixes) > 0 || w.wantedOtherFile {
				break
			}
		}
		reachesOut := func(fix *rewrite.Fix) bool { return !slices.Equal(fix.Files(), []*rewrite.File{file}) }
		if len(fixes) == 0 || w.wantedOtherFile || slices.ContainsFunc(fixes, reachesOut) || round == maxRounds {
			// The second phase holds all its trees at once, so a vast file joins only for a fix in hand.
			d.joint = len(fixes) > 0 || w.wantedOtherFile || len(file.Source) <= vastSource && len(found) > 0
			return d
		}
		var batch rewrite.Batch
		made := addAll(&batch, fixes)
		result, err := batch.Apply(file, w.parserFor(file.Source))
		if err != nil {
			d.refuse(w.unsafeReason(path, err))
			return d
		}
		d.count(rule, made)
		d.take(result)
		file = result.File
	}
	return d
}

// fixingRules returns the rules that offer a fix for any of the findings, in the order of the list.
func fixingRules(found []rules.Finding) []*rules.Rule {
	if len(found) == 0 {
		return nil
	}
	return slices.DeleteFunc(rules.All(), func(rule *rules.Rule) bool {
		return !slices.ContainsFunc(found, func(f rules.Finding) bool { return f.Rule == rule && f.Fixable() })
	})
}

// planAll plans the fixes of one rule, and notes in the draft why the others are declined.
func (w *worker) planAll(d *draft, file *rewrite.File, found []rules.Finding, rule *rules.Rule) []*rewrite.Fix {
	var fixes []*rewrite.Fix
	for i, finding := range found {
		if finding.Rule != rule || !finding.Fixable() {
			continue
		}
		if d.refused != "" {
			d.Findings[i].Declined = d.refused
		} else if fix, err := w.plan(file, finding); err != nil {
			d.Findings[i].Declined = err.Error()
		} else {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// addAll puts in the batch those fixes that fit, and returns how many did.
func addAll(batch *rewrite.Batch, fixes []*rewrite.Fix) int {
	made := 0
	for _, fix := range fixes {
		if batch.Add(fix) {
			made++
		}
	}
	return made
}

func (d *draft) count(rule *rules.Rule, made int) {
	if d.change.Fixed == nil {
		d.change.Fixed = map[*rules.Rule]int{}
	}
	d.change.Fixed[rule] += made
}

// take moves the draft on to the result of a round.
func (d *draft) take(result rewrite.Outcome) {
	d.Source = result.File.Source
	c := &d.change
	for _, name := range result.Dropped {
		if at := slices.Index(c.Added, name); at >= 0 {
			c.Added = slices.Delete(c.Added, at, at+1)
		} else {
			c.Dropped = appendNew(c.Dropped, name)
		}
	}
	c.Added = appendNew(c.Added, result.Added...)
	c.Notes = appendNew(c.Notes, result.Notes...)
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// refuse takes back all changes to the file. The second phase then lists its findings with the reason.
func (d *draft) refuse(reason string) {
	d.Source, d.change = d.change.Before, Change{Path: d.Path, Before: d.change.Before}
	d.refused, d.joint = reason, true
}

func (d *draft) first() *draft {
	for d.unit != nil {
		// Halve the way for the next time.
		d.unit = cmp.Or(d.unit.unit, d.unit)
		d = d.unit
	}
	return d
}

func planOf(drafts []*draft) Plan {
	var plan Plan
	var left Result
	units := map[*draft]int{}
	for _, d := range drafts {
		d.addTo(&left)
		if d.err != nil || d.Source == d.change.Before {
			continue
		}
		at, ok := units[d.first()]
		if !ok {
			at = len(plan.Units)
			units[d.first()] = at
			plan.Units = append(plan.Units, nil)
		}
		d.change.After = d.Source
		plan.Units[at] = append(plan.Units[at], d.change)
	}
	plan.Left, plan.Skipped, plan.Failures = left.Reports, left.Skipped, left.Failures
	return plan
}
