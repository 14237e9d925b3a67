package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/verify/drvdiff"
	"tflint/cmd/tflint/internal/verify/jobs"
)

// attribute is one thing that gets a Result.
type attribute struct {
	name          string
	before, after jobs.Answer
}

// compare gives each attribute its outcome.
func (v *verification) compare(ctx context.Context, before, after side) ([]Result, error) {
	attributes, err := v.attributes(before, after)
	if err != nil {
		return nil, err
	}
	edits := make([]drvdiff.Edit, len(v.changes))
	for i, change := range v.changes {
		edits[i] = drvdiff.Edit{Before: v.copy.Relocate(change.Before), After: v.copy.Relocate(change.After)}
	}
	store := v.nix.Store()
	differ := drvdiff.New(store.Dir, store.RealDir, edits, v.copy.Restore)
	differ.Copies(before.flakeSource, after.flakeSource)

	results := make([]Result, len(attributes))
	for i, a := range attributes {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		r := Result{Attr: a.name, Outcome: outcomeOf(a), DrvBefore: a.before.Drv, DrvAfter: a.after.Drv}
		switch r.Outcome {
		case Repaired:
			r.Error = v.errorOf(before, a.before)
		case Broken, Failing:
			r.Error = v.errorOf(after, a.after)
		case Changed:
			if r.Causes, err = causesOf(differ, a); err != nil {
				return nil, err
			}
			r.SelfHash = len(r.Causes) == 0
		}
		results[i] = r
	}
	return results, nil
}

// attributes pairs the answers of both sides. A target that is a set stands for its packages.
func (v *verification) attributes(before, after side) ([]attribute, error) {
	var all []attribute
	for i, target := range v.targets {
		a := attribute{target.Name, before.targets[i], after.targets[i]}
		if a.is(jobs.Package) {
			all = append(all, a)
			continue
		}
		members := membersOf(target, a, before.members[i], after.members[i])
		switch {
		case len(members) > 0 || a.is(jobs.Inapplicable):
			all = append(all, members...)
		case isWhole(target) && outcomeOf(a) == Failing:
			// With nothing to compare, a pass would mislead.
			return nil, fmt.Errorf("%s gives no package, before or after the fixes: %s", a.name, v.errorOf(after, a.after))
		default:
			all = append(all, a)
		}
	}
	return all, nil
}

// is reports whether either side is of the kind.
func (a attribute) is(kind jobs.Kind) bool { return a.before.Kind == kind || a.after.Kind == kind }

// membersOf returns the members of a set that are packages on one side at least, or may be: of one
// that fails, nobody can tell.
func membersOf(target jobs.Job, set attribute, before, after map[string]jobs.Answer) []attribute {
	names := slices.Concat(set.before.Members, set.after.Members)
	slices.Sort(names)
	var members []attribute
	for _, name := range slices.Compact(names) {
		a := attribute{memberName(target, name), before[name], after[name]}
		if !a.is(jobs.Package) && !a.is(jobs.Failed) {
			continue
		}
		a.before, a.after = orMissing(a.before, set.before, name), orMissing(a.after, set.after, name)
		members = append(members, a)
	}
	return members
}

// orMissing explains a member that one side lacks.
func orMissing(member, set jobs.Answer, name string) jobs.Answer {
	switch {
	case member.Kind != "":
		return member
	case set.Kind == jobs.Failed:
		return set
	}
	return jobs.Answer{Kind: jobs.Failed, Error: "attribute '" + name + "' missing"}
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

// errorOf says why an answer is no package, with paths as the user knows them.
func (v *verification) errorOf(s side, answer jobs.Answer) string {
	if answer.Kind != jobs.Failed {
		return "it is not a derivation, and holds none"
	}
	text := answer.Error
	if source := s.flakeSource; source != "" {
		text = strings.NewReplacer(v.nix.Store().Locate(source), v.copy.Dir(), source, v.copy.Dir()).Replace(text)
	}
	return v.copy.Restore(text)
}

func causesOf(differ *drvdiff.Differ, a attribute) ([]*drvdiff.Cause, error) {
	causes, err := differ.Compare(a.before.Drv, a.after.Drv)
	if a.before.Output != a.after.Output {
		chosen := drvdiff.Variable{Name: "(output)", Before: &a.before.Output, After: &a.after.Output}
		causes = slices.Concat([]*drvdiff.Cause{{Name: a.name, Variables: []drvdiff.Variable{chosen}}}, causes)
	}
	return causes, err
}
