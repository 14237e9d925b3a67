package verify

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/verify/jobs"
)

// evidence is what the attributes that evaluate say of a fixed file. More is greater.
type evidence uint8

const (
	unread      evidence = iota
	switchedOff          // read, but not as far as its migration
	proven
)

// proof collects the evidence for each change, in their order.
type proof struct {
	// prefix opens every trace of a mark.
	prefix   string
	files    []markedFile
	evidence []evidence
	seen     map[string]bool
	// anyEffect says that the changes make a real difference to some derivation.
	anyEffect bool
}

func newProof(changes []engine.Change) (proof, error) {
	p := proof{prefix: rand.Text() + " ", evidence: make([]evidence, len(changes)), seen: map[string]bool{}}
	for i, change := range changes {
		file, err := mark(change, p.prefix, i)
		if err != nil {
			return proof{}, fmt.Errorf("marking %s: %w", change.Path, err)
		}
		p.files = append(p.files, file)
	}
	return p, nil
}

func (p *proof) isComplete() bool {
	return !slices.ContainsFunc(p.evidence, func(e evidence) bool { return e != proven })
}

// add takes in the marks that some packages evaluated.
func (p *proof) add(traced answers) {
	for _, answer := range traced {
		maps.Copy(p.seen, answer.Marks)
	}
	for i, file := range p.files {
		unseen := len(slices.DeleteFunc(slices.Clone(file.edits), func(edit string) bool { return p.seen[edit] }))
		switch {
		case !p.seen[file.body]:
		case unseen > 0 && (unseen == len(file.edits) || !p.anyEffect):
			// Nix evaluated none of its edits, or only some and to no effect.
			p.evidence[i] = switchedOff
		default:
			p.evidence[i] = proven
		}
	}
}

// trace evaluates jobs on the marked files.
func (v *verification) trace(ctx context.Context, wanted []jobs.Job) (answers, error) {
	traced := answers{}
	if len(wanted) == 0 {
		return traced, nil
	}
	if _, err := v.write(func(i int) string { return v.proof.files[i].text }); err != nil {
		return nil, err
	}
	entry := v.entry
	entry.Mark = v.proof.prefix
	return traced, v.ask(ctx, jobs.NewSession(v.nix, entry, v.progress), wanted, traced)
}

// prove finds out what the attributes that evaluate after the changes say of each fixed file. Most were traced already.
func (v *verification) prove(ctx context.Context, attributes []attribute, results []Result, traced answers) error {
	v.proof.anyEffect = v.proof.anyEffect || slices.ContainsFunc(results, func(r Result) bool { return r.Outcome == Repaired || len(r.Causes) > 0 })
	// Nix evaluates a value only once, so a job that failed may have taken the marks of others with it.
	if slices.ContainsFunc(slices.Collect(maps.Values(traced)), func(a jobs.Answer) bool { return a.Kind == jobs.Failed }) {
		traced = nil
	}
	if v.proof.add(traced); v.proof.isComplete() {
		return nil
	}
	var rest []jobs.Job
	for _, a := range attributes {
		if _, done := traced[a.Key()]; !done && a.after.Kind == jobs.Package {
			rest = append(rest, a.Job)
		}
	}
	traced, err := v.trace(ctx, rest)
	v.proof.add(traced)
	return err
}
