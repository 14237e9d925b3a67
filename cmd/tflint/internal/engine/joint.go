package engine

import (
	"context"
	"slices"

	"tflint/nixparse"
	"tflint/rewrite"
	"tflint/rules"
)

// jointRounds is the second phase of Fix: the rounds in which a fix may change several files.
type jointRounds struct {
	*worker
	drafts []*draft
	byPath map[string]*draft
	failed []failure
}

type failure struct {
	*draft
	reason string
}

func newJointRounds(ws *workspace, drafts []*draft) *jointRounds {
	j := &jointRounds{worker: newWorker(ws), drafts: drafts, byPath: make(map[string]*draft, len(drafts))}
	j.changed, j.refused = map[string]string{}, map[string]bool{}
	for _, d := range drafts {
		j.byPath[d.Path] = d
		if d.refused != "" || d.err != nil {
			j.refused[d.Path] = true
		}
		if d.err == nil && d.Source != d.change.Before {
			j.changed[d.Path] = d.Source
		}
	}
	return j
}

func (j *jointRounds) run(ctx context.Context) {
	for round := 1; ctx.Err() == nil && j.round(); round++ {
		if round%maxRounds == 0 {
			for _, d := range j.drafts {
				if d.joint && slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Fixable && f.Declined == "" }) {
					j.refuseUnit(d, "its fixes do not come to an end, which is a bug in tflint")
				}
			}
		}
	}
}

// checked is a file's findings in one round.
type checked struct {
	*draft
	file  *rewrite.File
	found []rules.Finding
	// isDeep is set if the file lies at the end of a long chain of callers.
	isDeep bool
	// callees lists the files with fixes that it calls, if they are many.
	callees []string
}

// round makes the fixes of the first rule that has any, and reports whether there were some.
func (j *jointRounds) round() bool {
	var files []checked
	for _, d := range j.drafts {
		if d.joint && d.err == nil {
			c := checked{draft: d, file: j.open(d.Path)}
			j.safely(d, func() { c.found = j.examine(c.file, &d.outcome) })
			c.countWaited()
			files = append(files, c)
		}
	}
	j.order(files)
	for _, rule := range rules.All() {
		var batch rewrite.Batch
		waiting := map[string]bool{}
		for _, c := range files {
			if waiting[c.Path] {
				c.waited = waited{rule, c.findingsOf(rule)}
			} else {
				j.safely(c.draft, func() { j.gather(&batch, c, rule, waiting) })
			}
		}
		j.apply(&batch)
		if j.takeBackFailed() || len(batch.Files()) > 0 {
			return true
		}
	}
	return false
}

// gather puts one file's fixes of a rule in the batch, and joins the files they touch into a unit.
func (j *jointRounds) gather(batch *rewrite.Batch, c checked, rule *rules.Rule, waiting map[string]bool) {
	for _, fix := range j.planAll(c.draft, c.file, c.found, rule) {
		if !batch.Add(fix) {
			continue
		}
		c.count(rule, 1)
		c.holdBack(waiting, fix)
		for _, file := range fix.Files() {
			if other := j.byPath[file.Path]; other.first() != c.first() {
				other.first().unit = c.first()
			}
		}
	}
}

func (j *jointRounds) apply(batch *rewrite.Batch) {
	for _, file := range batch.Files() {
		d := j.byPath[file.Path]
		if d.change.Before == "" {
			d.Source, d.change.Before = file.Source, file.Source
		}
		j.safely(d, func() {
			result, err := batch.Apply(file, new(nixparse.Parser))
			if err != nil {
				j.failed = append(j.failed, failure{d, j.unsafeReason(d.Path, err)})
				return
			}
			d.take(result)
			d.joint = true
			j.replace(d.Path, result.File)
		})
	}
}

func (j *jointRounds) safely(d *draft, do func()) {
	defer func() {
		if d.err != nil && d.refused == "" {
			j.failed = append(j.failed, failure{d, "the fix needs a change in " + j.Display(d.Path) + ", where tflint failed"})
		}
	}()
	defer contain(&d.err)
	do()
}

// takeBackFailed undoes the unit of each file that failed, and reports whether any did.
func (j *jointRounds) takeBackFailed() bool {
	failed := j.failed
	j.failed = nil
	for _, f := range failed {
		j.refuseUnit(f.draft, f.reason)
	}
	return len(failed) > 0
}

func (j *jointRounds) refuseUnit(member *draft, reason string) {
	for _, d := range j.drafts {
		if d.first() == member.first() && d.refused == "" {
			d.refuse(reason)
			j.replace(d.Path, nil)
			j.refused[d.Path] = true
		}
	}
}
